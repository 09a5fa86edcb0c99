"""What a plain game keeps on its class, which would otherwise pass from one game to the next."""

import types
from collections import deque
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gamelab.backends.python.copying import parts_of
from gamelab.engine.dependencies import is_built_in, is_users
from gamelab.engine.knobs import Knob
from gamelab.engine.metrics import Metric
from gamelab.kit.components import Pile
from gamelab.kit.factions import Faction

_MISSING = object()
_DECLARATIONS = types.FunctionType | staticmethod | classmethod | property
_DECLARATIONS |= Knob | Metric | Pile | Faction

# For each class, how to take back what the last game that was begun has done to it.
_undo: WeakKeyDictionary[type, list[Callable[[], None]]] = WeakKeyDictionary()


class ClassState:
    """The class's attributes as they are now, and the insides of each, to be put back in place."""

    def __init__(self, game: type) -> None:
        self._game = game
        classes = [one for one in game.__mro__ if one is not object and not is_built_in(one)]
        self._attributes = {one: dict(vars(one)) for one in classes}
        values = [
            value
            for own in self._attributes.values()
            for name, value in own.items()
            if not name.startswith("__")
            and name not in ("bots", "metrics", "mechanics")
            and not isinstance(value, _DECLARATIONS)
        ]
        parts = list(parts_of(values))
        parts += [
            vars(one)
            for one in parts
            if hasattr(one, "__dict__") and not callable(one) and is_users(type(one))
        ]
        self._holders = [
            (one, copy(one))
            for one in parts
            if isinstance(one, list | dict | set | deque | np.ndarray)
        ]

    def restore(self) -> None:
        for undo in self._changes():
            undo()
        _undo.pop(self._game, None)

    def note_changes(self) -> None:
        """So that `undo_play` can tell what a game did from what its designer does afterwards."""
        _undo[self._game] = self._changes()

    def _changes(self) -> list[Callable[[], None]]:
        changes = [partial(_refill, *pair) for pair in self._holders if not _same(*pair)]
        for owner, kept in self._attributes.items():
            if not _same(now := dict(vars(owner)), kept):
                names = (n for n in kept | now if now.get(n, _MISSING) is not kept.get(n, _MISSING))
                changes += [
                    partial(_rebind, owner, n, kept.get(n, _MISSING))
                    for n in names
                    if not n.startswith("__")
                ]
        return list(changes)


def undo_play(game: type) -> None:
    for undo in _undo.pop(game, ()):
        undo()


def _same(now: Any, kept: Any) -> bool:
    try:
        return bool(np.array_equal(now, kept) if isinstance(now, np.ndarray) else now == kept)
    except ValueError:  # an array in it was replaced
        return False


def _refill(holder: Any, kept: Any) -> None:
    if isinstance(holder, np.ndarray):
        holder[...] = kept
        return
    holder.clear()
    (holder.update if isinstance(holder, dict | set) else holder.extend)(kept)


def _rebind(owner: type, name: str, value: object) -> None:
    if value is not _MISSING:
        setattr(owner, name, value)
    elif name in vars(owner):
        delattr(owner, name)
