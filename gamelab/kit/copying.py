"""A plain game's state: as data, and copied so that the copy shares nothing with it."""

import gc
import random
import re
import types
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from gamelab.engine.luck import DECK, branch, generator
from gamelab.engine.reach import contents
from gamelab.kit.piles import Box, Cards
from gamelab.kit.secrets import Secrets
from gamelab.kit.sheets import Card
from gamelab.kit.verbs import Move

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_ATOMS = frozenset({str, int, float, bool, type(None), Card, Move})
_GENERATORS = np.random.Generator | np.random.RandomState | random.Random


def as_data(value: Any, inside: tuple[Any, ...] = ()) -> Any:
    """`inside` holds the objects that this one is a part of, as it may point back at them."""
    if type(value) in _ATOMS:
        return value
    if type(value) is list and all(type(item) in _ATOMS for item in value):
        return value.copy()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str | int | float):
        return value
    if any(value is outer for outer in inside):
        return f"<{type(value).__name__}>"
    inside = (*inside, value)
    if isinstance(value, Mapping):
        return {
            k if isinstance(k, str | int) else str(k): as_data(v, inside) for k, v in value.items()
        }
    if isinstance(value, set | frozenset):
        return sorted((as_data(item, inside) for item in value), key=repr)
    if isinstance(value, Sequence):
        return [as_data(item, inside) for item in value]
    is_object = type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__")
    return as_data(vars(value), inside) if is_object else _ADDRESS.sub("", repr(value))


def fresh(value: Any) -> Any:
    """A copy, so that a bot cannot change the game through its view. Quicker than deepcopy."""
    if (kind := type(value)) is dict:
        twin = {**value}
        for key in value:
            if (kind := type(item := value[key])) is list:
                twin[key] = item = item[:]
                for inner in item:
                    if type(inner) not in _ATOMS:
                        twin[key] = fresh(item)
                        break
            elif kind not in _ATOMS:
                twin[key] = fresh(item)
        return twin
    if kind in _ATOMS:
        return value
    if kind is list or kind is Cards or kind is Secrets:
        for item in value:
            if type(item) not in _ATOMS:
                return [fresh(item) for item in value]
        return list(value)
    return tuple([fresh(item) for item in value]) if kind is tuple else deepcopy(value)


def parts_of(roots: Iterable[Any], known: Iterable[int] = ()) -> Iterator[Any]:
    """Every object that these hold, through closures too, but not through classes or modules."""
    seen, waiting = set(known), deque(roots)
    while waiting:
        if type(part := waiting.popleft()) in _ATOMS or id(part) in seen:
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


class Copier:
    """Copies of one position. deepcopy alone would leave a lambda working on the original."""

    def __init__(self, game: Any, unchanging: Iterable[Any]) -> None:
        self._game, self._shared = game, {id(value): value for value in unchanging}
        # Piles hold nothing that deepcopy needs help with, and are slow to look through.
        piles = [part for part in vars(game).values() if type(part) is Box]
        skipped = [id(part) for box in piles for part in (box, *box.piles)]
        parts = list(parts_of([game], [*self._shared, *skipped]))
        self._shared |= {id(one): one for one in parts if isinstance(one, types.ModuleType)}
        self._functions = [one for one in parts if isinstance(one, types.FunctionType)]
        self._methods = [one for one in parts if isinstance(one, types.BuiltinMethodType)]
        self._generators = [one for one in parts if isinstance(one, _GENERATORS)]
        self.generators = len(self._generators)

    def copy(self, luck: int | None = None) -> Any:
        """With `luck`, every generator starts afresh, as where it stood would tell the future."""
        memo: dict[int, Any] = dict(self._shared)
        if luck is not None:
            for number, own in enumerate(self._generators, 1):
                memo[id(own)] = _like(own, generator(branch(luck, number), DECK))
            memo[id(self._game.rng)] = generator(luck, DECK)
        cells: dict[int, tuple[Any, Any]] = {}
        for one in self._functions:
            pairs = [cells.setdefault(id(c), (c, types.CellType())) for c in one.__closure__ or ()]
            closure = tuple(new for _, new in pairs)
            memo[id(one)] = types.FunctionType(one.__code__, one.__globals__, None, None, closure)
        for method in self._methods:
            if not isinstance(method.__self__, type | types.ModuleType | None):
                memo[id(method)] = getattr(deepcopy(method.__self__, memo), method.__name__)
        twin = deepcopy(self._game, memo)
        for old, new in cells.values():
            new.cell_contents = deepcopy(contents(old), memo)
        for one in self._functions:
            for part in ("__defaults__", "__kwdefaults__", "__dict__"):
                setattr(memo[id(one)], part, deepcopy(getattr(one, part), memo))
        return twin


def _like(own: Any, rng: np.random.Generator) -> Any:
    if isinstance(own, np.random.Generator):
        return rng
    twin = deepcopy(own)
    twin.seed(int(rng.integers(2**32)))
    return twin
