"""The table for liar's dice."""

from gamelab.engine.registry import register

register("liars_dice", house="gamelab.studies.liars_dice.scene:HOUSE")
