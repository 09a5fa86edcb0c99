"""Copying a plain game, or a view of it, so that the copy shares nothing with it."""

import copy
import gc
import random
import types
from collections import deque
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from gamelab.engine.dependencies import contents
from gamelab.engine.rng import DECK, child_seed, generator
from gamelab.inputs.errors import InputError
from gamelab.inputs.ownership import code_at
from gamelab.kit.game import Game
from gamelab.kit.piles import Box, Cards, Piles
from gamelab.kit.plain_data import ATOMS
from gamelab.kit.secrets import Secrets

_GENERATORS = np.random.Generator | np.random.RandomState | random.Random
_TUPLES = (tuple, Piles)

# From Python 3.14, deepcopy gives a function back without looking in its memo, where `Copier` has
# put a copy. This has it look there first, as it used to, and changes nothing else.
if _atomic := vars(copy).get("_atomic_types"):
    _functions = {types.FunctionType, types.BuiltinFunctionType}
    vars(copy)["_deepcopy_dispatch"].update(dict.fromkeys(_functions, lambda one, memo: one))
    vars(copy)["_atomic_types"] = _atomic - _functions


def fresh(value: Any) -> Any:
    """A copy, so that a bot cannot change the game through its view. Quicker than deepcopy."""
    if (kind := type(value)) is dict:
        clone = {**value}
        for key in value:
            if (kind := type(item := value[key])) is list:
                clone[key] = item = item[:]
                for inner in item:
                    if type(inner) not in ATOMS:
                        clone[key] = fresh(item)
                        break
            elif kind not in ATOMS:
                clone[key] = fresh(item)
        return clone
    if kind in ATOMS:
        return value
    if kind is list or kind is Cards or kind is Secrets:
        for item in value:
            if type(item) not in ATOMS:
                return [fresh(item) for item in value]
        return list(value)
    return tuple([fresh(item) for item in value]) if kind in _TUPLES else deepcopy(value)


def parts_of(roots: Iterable[Any], known: Iterable[int] = ()) -> Iterator[Any]:
    """Every object that these hold, through closures too, but not through classes or modules."""
    seen, waiting = set(known), deque(roots)
    while waiting:
        if type(part := waiting.popleft()) in ATOMS or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, types.FunctionType):
            waiting += [
                *map(contents, part.__closure__ or ()),
                part.__defaults__,
                part.__kwdefaults__,
            ]
        elif not isinstance(part, type | types.ModuleType | types.CodeType | _GENERATORS):
            waiting += gc.get_referents(part)


def refuse_generators(game: Game, parts: Iterable[Any]) -> None:
    for one in parts:
        if type(one) is types.GeneratorType:
            names = [name for name, value in vars(game).items() if value is one]
            raise InputError(
                f"{type(game).__name__} keeps a generator{''.join(f' in {n}' for n in names[:1])}"
                f"{code_at(one.gi_code)}, so it cannot be copied. For a choice in the middle of "
                "an effect, call self.ask, and put what follows it in self.later. For anything "
                "else, keep a list."
            )


class Copier:
    """Copies of one position. deepcopy alone would leave a lambda working on the original."""

    def __init__(self, game: Game, unchanging: Iterable[Any]) -> None:
        self._game, self._shared = game, {id(value): value for value in unchanging}
        # Piles hold nothing that deepcopy needs help with, and are slow to look through.
        piles = [part for part in vars(game).values() if type(part) is Box]
        skipped = [id(part) for box in piles for part in (box, *box.piles)]
        parts = list(parts_of([game], [*self._shared, *skipped]))
        refuse_generators(game, parts)
        self._shared |= {id(one): one for one in parts if isinstance(one, types.ModuleType)}
        self._functions = [one for one in parts if isinstance(one, types.FunctionType)]
        self._methods = [one for one in parts if isinstance(one, types.BuiltinMethodType)]
        self._generators = [one for one in parts if isinstance(one, _GENERATORS)]
        self.generators = len(self._generators)

    def copy(self, seed: int | None = None) -> Any:
        """With `seed`, every generator starts afresh, as where it stood would tell the future."""
        memo: dict[int, Any] = dict(self._shared)
        if seed is not None:
            for number, own in enumerate(self._generators, 1):
                memo[id(own)] = _like(own, generator(child_seed(seed, number), DECK))
            memo[id(self._game.rng)] = generator(seed, DECK)
        cells: dict[int, tuple[Any, Any]] = {}
        for one in self._functions:
            pairs = [cells.setdefault(id(c), (c, types.CellType())) for c in one.__closure__ or ()]
            closure = tuple(new for _, new in pairs)
            memo[id(one)] = types.FunctionType(one.__code__, one.__globals__, None, None, closure)
        for method in self._methods:
            if not isinstance(method.__self__, type | types.ModuleType | None):
                memo[id(method)] = getattr(deepcopy(method.__self__, memo), method.__name__)
        clone = deepcopy(self._game, memo)
        for old, new in cells.values():
            new.cell_contents = deepcopy(contents(old), memo)
        for one in self._functions:
            for part in ("__defaults__", "__kwdefaults__", "__dict__"):
                setattr(memo[id(one)], part, deepcopy(getattr(one, part), memo))
        return clone


def _like(own: Any, rng: np.random.Generator) -> Any:
    if isinstance(own, np.random.Generator):
        return rng
    clone = deepcopy(own)
    clone.seed(int(rng.integers(2**32)))
    return clone
