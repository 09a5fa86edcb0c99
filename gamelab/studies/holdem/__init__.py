"""The table and hand histories of hold'em."""

from gamelab.engine.registry import register

register(
    "holdem",
    table_config="gamelab.studies.holdem.scene:TABLE_CONFIG",
    witness="gamelab.studies.holdem.scene:settled",
    hand_histories="gamelab.studies.holdem.phh:file_text",
)
