"""The dilemma's table."""

from gamelab.engine.registry import register

register("dilemma", table_config="gamelab.studies.dilemma.scene:TABLE_CONFIG")
