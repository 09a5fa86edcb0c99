"""What can be found out about a plain game by watching some random play."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from inspect import isgeneratorfunction
from itertools import islice
from numbers import Real
from types import FunctionType, GeneratorType
from typing import Any

import numpy as np

from gamelab.backends.python.copying import parts_of, refuse_generators
from gamelab.engine.dependencies import Dependencies
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import NOISE, child_seed, generator
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table, kind_of
from gamelab.inputs.errors import FAILURES
from gamelab.inputs.source import source_of
from gamelab.kit.game import Game
from gamelab.kit.plain_data import as_data

_STEADY_MOVES, _COUNTED_MOVES, _RIVALS_MOVES, _HANDS_MOVES = 60, 5000, 5000, 280
_NAMED_MOVES = 10_000
_RIVALS_GAMES = 8  # that each have a winner and a loser, for that to settle it
_LONGEST, _BIASED_MOVES = 5000, 100  # of one game


def varied_play(
    table: Table, number: int, biased: int = _BIASED_MOVES
) -> Iterator[tuple[list[str], str]]:
    """Play a game out at random, giving the legal moves and the one that it is about to make.

    An odd-numbered game favours some kinds of move for its first `biased` moves, to reach what even
    chances seldom do.
    """
    rng = generator(number, NOISE)
    weights = defaultdict[str, float](lambda: rng.lognormal(0, 5))
    for made in range(_LONGEST):
        if table.over:
            return
        actions = table.legal_actions()
        if number % 2 and made < biased:
            totals = np.cumsum([weights[kind_of(action)] for action in actions])
            move = actions[totals.searchsorted(rng.random() * totals[-1])]
        else:
            move = actions[rng.integers(len(actions))]
        yield actions, move
        table.make(move)


def has_rivals(rules: Rulebook, setting: Setting) -> bool:
    """Whether one seat can win as another loses, in a game that all cannot both win and lose."""
    number = moves = 0
    shares = set[float]()  # of the seats, that won
    while moves < _RIVALS_MOVES:
        moves, number = moves + 10, number + 1  # for the deal
        with suppress(*FAILURES):  # the game's own turn to fail will come
            table = rules.table(setting, child_seed(0, number))
            for _ in varied_play(table, number):
                moves += 1
            if table.over:
                shares.add(len(table.winners) / table.seats)
        if number >= _RIVALS_GAMES and shares and not shares & {0, 1}:
            break
    return bool(shares - {0, 1}) and not shares >= {0, 1}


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


def move_names(rules: Rulebook, setting: Setting) -> list[str]:
    """The kinds of move that were ever legal, and then the moves."""
    moves = set[str]()
    with suppress(*FAILURES):  # the game's own turn to fail will come
        for table in _random_play(rules, setting, _NAMED_MOVES):
            moves.update(table.legal_actions())
    return sorted({*map(kind_of, moves)}) + sorted(" ".join(move.split()) for move in moves)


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


def check_generators(rules: Rulebook, setting: Setting) -> None:
    """Refuse a game that keeps one, before some tool first needs to copy it."""
    functions = Dependencies(rules.users_code).functions
    names = {one.__name__ for one in functions if isgeneratorfunction(one)}
    if not names or names.isdisjoint(name for one in functions for name in _calls_kept(one)):
        return
    game = None
    with suppress(*FAILURES):
        games = (table.game for table in _random_play(rules, setting, _HANDS_MOVES))
        game = next(one for one in games if GeneratorType in map(type, vars(one).values()))
    if game is not None:
        refuse_generators(game, vars(game).values())


def _calls_kept(function: FunctionType) -> Iterator[str]:
    """The name of each function whose result it assigns to an attribute."""
    source = source_of(function.__code__)
    for node in ast.walk(source.node) if source else ():
        match node:
            case ast.Assign([ast.Attribute(), *_], ast.Call(called)):
                yield ast.unparse(called).rpartition(".")[2]


def pile_on_show(rules: Rulebook, setting: Setting) -> str:
    """The name of a hidden pile that a game's own `view` always gives whole to every seat.

    One that only some seats get is taken as meant, as in Hanabi.
    """
    always: dict[str, bool] = {}
    with suppress(*FAILURES):
        for table in _random_play(rules, setting, _STEADY_MOVES):
            game, seats = table.game, range(table.seats)
            views = [list(parts_of([game.view(seat)], [id(game), id(game.box_)])) for seat in seats]
            for pile in game.box_.piles:
                if any(None in pile.seen(seat) for seat in seats):
                    is_shown = all(any(part is pile for part in view) for view in views)
                    always[pile.name] = always.get(pile.name, True) and is_shown
    return next(filter(always.get, always), "")


def plays_others_hands(rules: Rulebook, setting: Setting) -> bool:
    """Whether seats often choose among cards that only others see, as they do where hands are
    passed by an offset. A game may do so now and then, to look at a hand and take a card."""
    found: list[bool] = []
    with suppress(*FAILURES):
        for table in islice(_random_play(rules, setting, _HANDS_MOVES), 0, None, 7):
            own, world = set(table.legal_actions()), table.determinized(table.to_act, len(found))
            is_blind = own != set(world.legal_actions())
            for real, pile in zip(table.game.box_.piles, world.game.box_.piles, strict=True):
                if pile.seers:  # so that only the decks stay dealt again
                    pile.cards = real.cards.copy()
            found.append(is_blind and own == set(world.legal_actions()))
    return 4 * sum(found) > max(len(found), 4)


def _state(game: Game) -> str:
    return repr((as_data(vars(game)), game.rng.bit_generator.state))


def _is_plain(part: Any) -> bool:
    if type(part) in (dict, list, tuple):
        return all(map(_is_plain, part.values() if type(part) is dict else part))
    return isinstance(part, str | Real | Enum | set | frozenset | np.ndarray | np.bool_ | None)
