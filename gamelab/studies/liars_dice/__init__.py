"""The table for liar's dice."""

from gamelab.engine.registry import register

FIRST_SEAT = "Opening the match"  # as a report speaks of it

register(
    "liars_dice",
    first_seat="gamelab.studies.liars_dice:FIRST_SEAT",
    table_config="gamelab.studies.liars_dice.scene:TABLE_CONFIG",
)
