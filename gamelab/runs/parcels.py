"""Sending a game and its bots to other processes."""

import inspect
import pickle
import sys
import types
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from typing import Any

import cloudpickle

from gamelab.engine.bots import Bot
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.versions import is_users, parts
from gamelab.inputs.errors import InputError


@dataclass
class Cast:
    """The game and its bots. Threads share it; it is packed once for any other worker."""

    game: Rulebook
    bots: dict[str, Bot]

    @cached_property
    def _packed(self) -> bytes:
        return _pack(
            (self.game, self.bots),
            [
                self.game.users_code,
                *(b.code for b in self.game.bots.values()),
                *(b.code for b in self.bots.values()),
            ],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._packed, _software())


@dataclass(frozen=True)
class Parcel:
    """A cast as it reaches a worker. It is opened inside the task, so that errors come home."""

    packed: bytes
    software: str


@lru_cache(maxsize=1)
def _software() -> str:
    return f"gamelab {version('gamelab')} on Python {sys.version_info[0]}.{sys.version_info[1]}"


@lru_cache(maxsize=4)
def opened(parcel: Parcel) -> Cast:
    if parcel.software != _software():
        raise InputError(
            f"A worker has {_software()}, but the sweep has {parcel.software}. They must match."
        )
    try:
        return Cast(*pickle.loads(parcel.packed))
    except ImportError as error:
        raise InputError(f"A worker lacks what your code imports: {error}.") from None


def _pack(thing: Any, codes: Iterable[Any]) -> bytes:
    """`thing` for another process, with the users' `codes` in it by value and not by name.

    A worker may lack the user's files, or have imported them before an edit.
    """
    seen: dict[int, Any] = {}
    for code in codes:
        list(parts(code, seen))
    kinds = types.FunctionType | types.ModuleType | type
    homes = {
        inspect.getmodule(part)
        for part in seen.values()
        if isinstance(part, kinds) and is_users(part)
    }
    by_value = cloudpickle.list_registry_pickle_by_value()
    modules = [home for home in homes if home and home.__name__ not in by_value]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise InputError(
            f"Your bot or game cannot be sent to other processes ({error}). Use jobs=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
