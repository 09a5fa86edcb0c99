"""The built-in games. Each is a folder whose `GAME` describes it, imported when first asked for."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from gamelab.backends.kernels.variants import Variant, rulebook_of
from gamelab.backends.python.class_state import undo_play
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.bots import COMPILED_MARK
from gamelab.engine.dependencies import is_built_in
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.versions import fingerprint, version_of
from gamelab.inputs import python_file
from gamelab.inputs.errors import InputError, brief, find
from gamelab.kit.game import Game

NAMES = ("lien", "noble_flood", "holdem", "dilemma", "liars_dice", "forecast")


GameLike = (
    str | type[Game] | Game | Variant | Rulebook
)  # text is a built-in's name, or `file.py:Class`


def rulebook(game: Any, folder: Path | None = None) -> Rulebook:
    """A game from its name, a variant, its `gl.Game` class, or `file.py:name`."""
    source = ""
    if isinstance(game, str) and python_file.is_reference(game):
        game, source = python_file.load(game, folder)
    elif isinstance(game, str):
        game = import_module(f"{__name__}.{find('game', game, NAMES)}").GAME
    if isinstance(game, Rulebook):
        return game
    if isinstance(game, Variant):
        (made := rulebook_of(game)).source = source
        return made
    game = type(game) if isinstance(game, Game) else game
    if not isinstance(game, type) or not issubclass(game, Game):
        raise InputError(
            f"A game is a name, a variant, or a class that extends gl.Game, not {brief(game)}."
        )
    undo_play(game)
    is_marked = getattr(game, COMPILED_MARK, False)
    rules = _adapted(game, is_marked, version_of(game), fingerprint(game.bots))  # type: ignore[arg-type]
    rules.source = source
    return rules


# The versions are in the keys so that editing a helper of the game, or a bot, takes effect.
@lru_cache(maxsize=128)  # a compiled one takes seconds to make again
def _adapted(game: type[Game], is_marked: bool, version: str, bots_version: str) -> Rulebook:
    if is_built_in(game.start) and not is_marked:  # such as OpenSpiel's
        return PlainRulebook(game, version)
    from gamelab.backends.llvm.rulebook import CompiledRulebook  # built-in games never load it

    return CompiledRulebook(game, version)
