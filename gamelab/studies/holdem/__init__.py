"""The table and hand histories of hold'em."""

from gamelab.engine.registry import register

register(
    "holdem",
    house="gamelab.studies.holdem.scene:HOUSE",
    witness="gamelab.studies.holdem.scene:settled",
    hand_histories="gamelab.studies.holdem.phh:file_text",
)
