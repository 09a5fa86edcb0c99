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

from gamelab.engine.dependencies import is_users
from gamelab.engine.records import Record, dtype_of
from gamelab.jit.compiler import kernel, pure
from gamelab.jit.entry_points import native
from gamelab.jit.machine import records_at
from gamelab.players.buffer import FEATURES, RolloutBuffer, end_vector, set_feature

_KNOTS = 16  # 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
_NEGATIVE = _KNOTS + 1  # the one feature for all knots below zero
NUMBER, WORD, END = range(3)  # kinds of token
_FEW = 4  # moves, whose order may then mean more than their words


class Token(Record):
    kind: float
    place: float  # a hash of where it is in the view
    value: float


_token_at = records_at(dtype_of(Token))


@native
def encode(buffer: RolloutBuffer, tokens: int, moves: int) -> int:
    """Hash the tokens at an address into features, for a position and each of its moves."""
    at = ended = 0
    while ended <= moves:
        token = _token_at(tokens, at)
        place = int(token.place)
        if token.kind == END:
            end_vector(buffer, place)
            ended += 1
        elif token.kind == WORD:
            set_feature(buffer, 1 + place % (FEATURES - 1), 1.0)
        else:
            _add_number(buffer, place, token.value)
        at += 1
    return 0


@kernel
def _add_number(buffer: RolloutBuffer, place: int, value: float) -> None:
    """Itself, and the two knots that it lies between, as its effect need not be a line."""
    size = abs(value)
    if not 0 < size < 1e30:
        return
    set_feature(buffer, 1 + place % (FEATURES - 1), value)
    knot, low, high = 0, 0.0, 1.0
    while high < size and knot < _KNOTS - 1:
        knot, low, high = knot + 1, high, high + 1 if knot < 3 else 2 * low
    share = min((size - low) / (high - low), 1.0)
    for step in range(int(knot == 0), 2):
        at = knot + step if value > 0 else _NEGATIVE
        set_feature(buffer, 1 + (place + at) % (FEATURES - 1), share if step else 1 - share)


def sampled(moves: list[str], count: int, rng: np.random.Generator) -> list[str]:
    """As NumPy's `choice` without replacement draws them, which compiled code lacks."""
    total = len(moves)
    if total > 10_000 and count > total // 50:
        places = list(range(total))
    else:  # Floyd's algorithm
        places, is_taken = [], [False] * total
        for last in range(total - count, total):
            place = int(rng.integers(last + 1))
            places.append(last if is_taken[place] else place)
            is_taken[places[-1]] = True
    for last in range(len(places) - 1, max(len(places) - count, 1) - 1, -1):
        other = rng.integers(last + 1)
        places[last], places[other] = places[other], places[last]
    return [moves[place] for place in places[-count:]]


@lru_cache(maxsize=1 << 16, typed=True)
def place_of(within: int, key: object) -> int:
    """The same in every process, which Python's own hash is not."""
    return zlib.crc32(
        f"{within} {key if type(key) in (str, int) else _word(key)}".encode(errors="replace")
    )


def tokens_of(view: object, seat: int, seats: int, moves: list[str]) -> list[float]:
    """Three numbers for each `Token` of a decision.

    This, and what it calls, also runs compiled.
    """
    tokens: list[float] = [WORD, place_of(0, seat), 1]
    _tokenise(view, 1, seat, seats, tokens)
    tokens += END, 0, 0
    for place, move in enumerate(moves):
        tokens += move_tokens(move, place if len(moves) <= _FEW else _FEW)
    return tokens


def _tokenise(value: Any, place: int, seat: int, seats: int, tokens: list[float]) -> None:
    kind: Any = type(value)
    if kind is int or kind is float or kind is bool:
        if value:
            tokens += NUMBER, place, min(max(value, -1e29), 1e29) if kind is float else value
    elif kind is dict:
        for key in value:
            _tokenise(value[key], place_of(place, key), seat, seats, tokens)
    elif kind is list or kind is tuple:
        _tokenise_all(value, place, seat, seats, tokens)
    elif value is None or isinstance(value, str):
        tokens += WORD, place_of(place, value), 1
    else:
        is_sequence = issubclass(kind, Sequence)
        plainer = (
            list(value) if is_sequence else _fields(value) if is_object(kind) else simpler(value)
        )
        _tokenise(plainer, place, seat, seats, tokens)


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


def _word(value: object) -> str:
    return re.sub(r" at 0x\w+", "", str(value))


def _fields(holder: object) -> dict[str, Any]:
    return {name: _shallow(part) for name, part in vars(holder).items()}


def _shallow(part: Any) -> Any:
    """An object within an object is only named, as it may point back at the game."""
    kind: Any = type(part)
    if kind is list or kind is tuple:
        return [_shallow(one) for one in part]
    if kind is dict:
        return {key: _shallow(one) for key, one in part.items()}
    return kind.__name__ if is_object(kind) else part


def _tokenise_all(items: Any, place: int, seat: int, seats: int, tokens: list[float]) -> None:
    """By place, from one's own if there is one for each seat. Words are also counted, as cards."""
    if len(items) == seats:
        items = items[seat:] + items[:seat]
    counts: dict[Any, int] = {}
    for index, item in enumerate(items):
        _tokenise(item, place_of(place, index), seat, seats, tokens)
        if type(item) is not int and isinstance(item, str):
            counts[item] = counts.get(item, 0) + 1
    for item, count in counts.items():
        tokens += NUMBER, place_of(place + 1, item), count
    if len(items) != seats:
        tokens += NUMBER, place_of(place, "how many"), len(items)


@lru_cache(maxsize=1 << 14)
def move_tokens(action: str, listed_at: int) -> tuple[float, ...]:
    """Each text is a kind of move. Its words let what is learnt of one carry over to others."""
    tokens: list[float] = [WORD, place_of(-1, action), 1, WORD, place_of(-1, (listed_at,)), 1]
    if len(words := re.findall(r"\d+|[^\W\d]+", action)) > 1 or action.isdigit():
        for index, word in enumerate(words):
            tokens += WORD, place_of(-2 - index, word), 1
            if word.isdecimal() and len(word) < 20:
                tokens += NUMBER, place_of(-2 - index, "#"), int(word)
    return (*tokens, END, place_of(-1, action), 0)
