"""The table for liar's dice."""

from gamelab.engine.registry import register

register("liars_dice", table_config="gamelab.studies.liars_dice.scene:TABLE_CONFIG")
