"""The table and hand histories of hold'em."""

from gamelab.engine.registry import register

register(
    "holdem",
    house="gamelab.studies.holdem.scene:HOUSE",
    hand_histories="gamelab.studies.holdem.phh:file_text",
)
