"""The dilemma's table."""

from gamelab.engine.registry import register

register("dilemma", house="gamelab.studies.dilemma.scene:HOUSE")
