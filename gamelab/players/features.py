"""Features for a game that offers none: the numbers and words in a view, and a move's words."""

import re
import zlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.reach import is_users
from gamelab.jit.compiler import kernel, pure
from gamelab.players.notes import FEATURES, Notes, note_as

_MARKS = 16  # 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
WIDTH = _MARKS + 2  # features that one number takes
WORD, END = 1, 2  # in a description; 0 is a number
_FEW = 4  # moves, whose order may then mean more than their words


@kernel
def note_number(notes: Notes, place: int, value: float) -> None:
    """Its size, and the two marks that it lies between, as its effect need not be a line."""
    size = abs(value)
    if not 0 < size < 1e30:
        return
    note_as(notes, 1 + place % (FEATURES - 1), value)
    mark, low, high = 0, 0.0, 1.0
    while high < size and mark < _MARKS - 1:
        mark, low, high = mark + 1, high, high + 1 if mark < 3 else 2 * low
    share = min((size - low) / (high - low), 1.0)
    for step in range(int(mark == 0), 2):
        at = mark + step if value > 0 else WIDTH - 1
        note_as(notes, 1 + (place + at) % (FEATURES - 1), share if step else 1 - share)


@lru_cache(maxsize=1 << 16, typed=True)
def place_of(within: int, key: object) -> int:
    """The same in every process, which Python's own hash is not."""
    return zlib.crc32(
        f"{within} {key if type(key) in (str, int) else _word(key)}".encode(errors="replace")
    )


def description(view: Any, seat: int, seats: int, moves: list[str]) -> list[Any]:
    """Three numbers for each thing in a decision: its sort, its place and its value.

    This, and what it calls, also runs compiled.
    """
    parts: list[Any] = [WORD, place_of(0, seat), 1]
    describe(view, 1, seat, seats, parts)
    parts += END, 0, 0
    for place, move in enumerate(moves):
        parts += move_described(move, place if len(moves) <= _FEW else _FEW)
    return parts


def describe(value: Any, place: int, seat: int, seats: int, parts: list[Any]) -> None:
    kind: Any = type(value)
    if kind is int or kind is float or kind is bool:
        if value:
            parts += 0, place, min(max(value, -1e29), 1e29) if kind is float else value
    elif kind is dict:
        for key in value:
            describe(value[key], place_of(place, key), seat, seats, parts)
    elif kind is list or kind is tuple:
        _describe_all(value, place, seat, seats, parts)
    elif value is None or isinstance(value, str):
        parts += WORD, place_of(place, value), 1
    else:
        is_sequence = issubclass(kind, Sequence)
        plainer = (
            list(value) if is_sequence else _fields(value) if is_object(kind) else simpler(value)
        )
        describe(plainer, place, seat, seats, parts)


@lru_cache(maxsize=1024)
def is_object(kind: type) -> bool:
    """Whether it is a class of the user's whose fields may change."""
    held = issubclass(kind, Mapping | Sequence | Set | np.ndarray) or not kind.__dictoffset__
    return is_users(kind) and not held and kind.__hash__ in (None, object.__hash__)


@pure
def simpler(value: Any) -> Any:
    """Anything else, in lists, dicts, words and numbers."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return dict.fromkeys(sorted(map(_word, value)), 1) | {"how many": len(value)}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Real):
        return float(value)
    is_record = is_dataclass(value) and not isinstance(value, type | Enum)
    return (
        {one.name: getattr(value, one.name) for one in fields(value)} if is_record else _word(value)
    )


def _word(value: Any) -> str:
    return re.sub(r" at 0x\w+", "", str(value))


def _fields(thing: Any) -> dict[str, Any]:
    return {name: _shallow(part) for name, part in vars(thing).items()}


def _shallow(part: Any) -> Any:
    """An object within an object is only named, as it may point back at the game."""
    kind: Any = type(part)
    if kind is list or kind is tuple:
        return [_shallow(one) for one in part]
    if kind is dict:
        return {key: _shallow(one) for key, one in part.items()}
    return kind.__name__ if is_object(kind) else part


def _describe_all(items: Any, place: int, seat: int, seats: int, parts: list[Any]) -> None:
    """By place, from one's own if there is one for each seat. Words are also counted, as cards."""
    if len(items) == seats:
        items = items[seat:] + items[:seat]
    counts: dict[Any, int] = {}
    for index, item in enumerate(items):
        describe(item, place_of(place, index), seat, seats, parts)
        if type(item) is not int and isinstance(item, str):
            counts[item] = counts.get(item, 0) + 1
    for item, count in counts.items():
        parts += 0, place_of(place + 1, item), count
    if len(items) != seats:
        parts += 0, place_of(place, "how many"), len(items)


@lru_cache(maxsize=1 << 14)
def move_described(action: str, listed_at: int) -> tuple[float, ...]:
    """Each text is a kind of move. Its words let what is learnt of one carry over to others."""
    parts: list[Any] = [WORD, place_of(-1, action), 1, WORD, place_of(-1, (listed_at,)), 1]
    if len(words := re.findall(r"\d+|[^\W\d]+", action)) > 1 or action.isdigit():
        for index, word in enumerate(words):
            parts += WORD, place_of(-2 - index, word), 1
            if word.isdecimal() and len(word) < 20:
                parts += 0, place_of(-2 - index, "#"), int(word)
    return (*parts, END, place_of(-1, action), 0)
