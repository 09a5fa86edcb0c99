"""The built-in games. Each is a folder whose `GAME` describes it, imported when first asked for."""

from importlib import import_module
from pathlib import Path
from typing import Any

from gamelab.engine.errors import find
from gamelab.engine.rulebook import Rulebook

NAMES = ("lien", "noble_flood", "holdem", "dilemma", "liars_dice")


def rulebook(game: Any, folder: Path | None = None) -> Rulebook:
    """A game from its name."""
    if isinstance(game, Rulebook):
        return game
    return import_module(f"{__name__}.{find('game', game, NAMES)}").GAME
