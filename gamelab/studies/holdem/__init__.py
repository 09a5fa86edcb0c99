"""The table and hand histories of hold'em."""

from gamelab.engine.registry import register

FIRST_SEAT = "Having the first button"  # as a report speaks of it

register(
    "holdem",
    first_seat="gamelab.studies.holdem:FIRST_SEAT",
    table_config="gamelab.studies.holdem.scene:TABLE_CONFIG",
    witness="gamelab.studies.holdem.scene:settled",
    hand_histories="gamelab.studies.holdem.phh:file_text",
)
