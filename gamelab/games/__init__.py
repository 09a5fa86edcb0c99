"""The built-in games. Each is a folder whose `GAME` describes it, imported when first asked for."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from gamelab.engine import user_code
from gamelab.engine.errors import InputError, brief, find
from gamelab.engine.game import Game
from gamelab.engine.rulebook import Rulebook

NAMES = ("lien", "noble_flood", "holdem", "dilemma", "liars_dice", "forecast")


def rulebook(game: Any, folder: Path | None = None) -> Rulebook:
    """A game from its name, its `gl.Game` class, or `file.py:Class`."""
    source = ""
    if isinstance(game, str) and user_code.is_reference(game):
        game, source = user_code.load(game, folder)
    elif isinstance(game, str):
        game = import_module(f"{__name__}.{find('game', game, NAMES)}").GAME
    if isinstance(game, Rulebook):
        return game
    game = type(game) if isinstance(game, Game) else game
    if not isinstance(game, type) or not issubclass(game, Game):
        raise InputError(f"A game is a name, or a class that extends gl.Game, not {brief(game)}.")
    rules = _adapted(game, user_code.version_of(game), user_code.fingerprint(game.bots))  # type: ignore[arg-type]
    rules.source = source
    return rules


@lru_cache(maxsize=16)
def _adapted(game: type[Game], version: str, bots_version: str) -> Rulebook:
    """The versions are in the key so that editing a helper of the game, or a bot, takes effect."""
    if getattr(game, user_code.COMPILED_MARK, False):
        from gamelab.engine.compiled_class import CompiledClass

        return CompiledClass(game, version)
    from gamelab.engine.python_game import PythonGame

    return PythonGame(game, version)
