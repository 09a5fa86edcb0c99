"""What can be found out about a plain game by watching some random play."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.knobs import Setting
from gamelab.engine.rng import NOISE, generator
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import FAILURES
from gamelab.kit.game import Game
from gamelab.kit.plain_data import as_data

_STEADY_MOVES, _COUNTED_MOVES = 60, 5000


def _random_play(rules: Rulebook, setting: Setting, moves: int) -> Iterator[Any]:
    """The table before each move, through as many games as that takes."""
    table, rng = rules.table(setting, 0), generator(0, NOISE)
    for _ in range(moves):
        if table.over:
            table = rules.table(setting, int(rng.integers(2**31)))
        yield table
        actions = table.legal_actions()
        table.make(actions[rng.integers(len(actions))])


def watch_counts(rules: Rulebook) -> None:
    """A game's counts are noted as they are made."""
    with suppress(*FAILURES):  # the game's own turn to fail will come
        for _ in _random_play(rules, rules.setting(), _COUNTED_MOVES):
            pass


def is_steady(rules: Rulebook, setting: Setting) -> bool:
    """Whether listing a game's moves changes nothing, so that a move need not be checked twice;
    and whether reading a view changes nothing, as reading a defaultdict would."""
    with suppress(*FAILURES):
        for table in _random_play(rules, setting, _STEADY_MOVES):
            before = _state(table.game)
            table.legal_actions()
            if _state(table.game) != before or not _is_plain(table.game.view(table.to_act)):
                return False
        return True
    return False


def _state(game: Game) -> str:
    return repr((as_data(vars(game)), game.rng.bit_generator.state))


def _is_plain(part: Any) -> bool:
    if type(part) in (dict, list, tuple):
        return all(map(_is_plain, part.values() if type(part) is dict else part))
    return isinstance(part, str | Real | Enum | set | frozenset | np.ndarray | np.bool_ | None)
