"""Which scene shows which game."""

from importlib import import_module

from gamelab import games
from gamelab.charts.table.scene import Scene
from gamelab.runs.sittings import Sitting

_SCENES = {
    "lien": ("lien", "LienScene"),
    "noble_flood": ("flood", "FloodScene"),
    "holdem": ("arena", "HoldemScene"),
    "liars_dice": ("arena", "DiceScene"),
    "dilemma": ("arena", "DilemmaScene"),
}


def scene_for(sitting: Sitting) -> Scene:
    name = sitting.game.name
    # A user's game may share its name with a built-in one, but not its views.
    if name not in _SCENES or sitting.game is not games.rulebook(name):
        return Scene(sitting)
    module, scene = _SCENES[name]
    return getattr(import_module(f"{__package__}.{module}"), scene)(sitting)
