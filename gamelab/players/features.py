"""Features for a game that offers none: the numbers and words in a view, and a move's words."""

import re
import zlib
from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from gamelab.jit.compiler import kernel
from gamelab.players.notes import FEATURES, Notes, note_as

_MARKS = 16  # 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
WIDTH = _MARKS + 2  # features that one number takes
WORD, END = 1, 2  # in a description; 0 is a number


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
    return zlib.crc32(f"{within} {key}".encode(errors="replace"))


def describe(value: Any, place: int, seat: int, seats: int, parts: list[Any]) -> None:
    """Add to `parts` three numbers for each thing in a view: its sort, its place and its value."""
    kind = type(value)
    if kind is int or kind is float or kind is bool:
        parts += (0, place, min(max(value, -1e29), 1e29)) if value else ()
    elif kind is str or value is None:
        parts += WORD, place_of(place, value), 1
    elif kind is dict or isinstance(value, Mapping):
        for key, item in value.items():
            describe(item, place_of(place, _word(key)), seat, seats, parts)
    elif kind is list or isinstance(value, tuple | set | frozenset):
        _describe_all(value, place, seat, seats, parts)
    elif isinstance(value, np.ndarray | np.generic):
        describe(value.tolist(), place, seat, seats, parts)
    elif isinstance(value, Real):
        describe(float(value), place, seat, seats, parts)
    elif hasattr(value, "__dict__") and not hasattr(value, "_name_") and not callable(value):
        describe(_fields(value), place, seat, seats, parts)
    else:
        describe(_word(value), place, seat, seats, parts)


def _word(value: Any) -> Any:
    return value if type(value) in (str, int) else re.sub(r" at 0x\w+", "", str(value))


def _fields(thing: Any) -> dict[str, Any]:
    """Only one level of an object, which may point back at the game."""

    def shallow(part: Any) -> Any:
        return part if isinstance(part, Real | np.ndarray) else _word(part)

    return {
        name: [*map(shallow, part)] if isinstance(part, list | tuple) else shallow(part)
        for name, part in vars(thing).items()
    }


def _describe_all(items: Any, place: int, seat: int, seats: int, parts: list[Any]) -> None:
    """By place, from one's own if there is one for each seat. Words are also counted, as cards."""
    ordered = not isinstance(items, set | frozenset)
    items = list(items) if ordered else sorted(map(_word, items), key=str)
    if len(items) == seats and ordered:
        items = items[seat:] + items[:seat]
    counts: dict[Any, int] = {}
    for index, item in enumerate(items):
        if ordered:
            describe(item, place_of(place, index), seat, seats, parts)
        if type(item) is str or not ordered:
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
