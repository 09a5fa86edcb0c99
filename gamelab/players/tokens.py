"""A view and its moves as a list of whole numbers, from which `features.py` makes features.

This, and what it calls, also runs compiled. Each part of a view has a `key`, which is its index or
its name, and a `path`, which is a hash of all the rest of the way to it.
"""

import re
import zlib
from array import array
from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.dependencies import is_users
from gamelab.jit.compiler import pure

# A token is its kind, a path, a key and a value. A PILE's value is its size. Then come how many of
# its cards are known, whether the last of those is on top, and each one's `card_address`.
NUMBER, WORD, PILE, END = range(4)
ROOT = 0  # the path of a view's own entries
SEAT = 1 << 20  # the key of one's own place in a list by seat. Below it are indexes.
WORDS = 1 << 32  # the least key of a word
ONE = 1024  # numbers are in these parts
NO_RANK = -(1 << 45)
LARGEST_PILE = 64  # of a larger one, only the top is looked at

_MOST = 10**9
_FEW = 4  # moves, whose order may then mean more than their words
_LONGEST_WORD = 24  # any longer is a card's wording, and not its suit or type
_LONGEST_NAME = 12  # of a card that is only text
_PLAYING_CARD = re.compile(r"(10|[2-9TJQKA])([CDHScdhs♣♦♥♠])")
_COURT = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}


class Seen:
    """A pile, as far as one seat knows it."""

    def __init__(self, size: int, cards: list[Any], has_top: bool) -> None:
        self.size, self.cards, self.has_top = size, cards, has_top


def tokens_of(view: object, seat: int, seats: int, moves: list[str]) -> list[int]:
    tokens = [seat, seats]
    if type(view) is dict:
        for name, value in view.items():
            _add(tokens, value, ROOT, key_of(name), False)
    else:
        _add(tokens, view, ROOT, WORDS, False)
    tokens += END, 0, 0, 0
    for place, move in enumerate(moves):
        tokens.append(place if len(moves) <= _FEW else _FEW)
        tokens += move_tokens(move) if type(move) is str else verb_tokens(move)
    return tokens


def _add(tokens: list[int], value: Any, path: int, key: int, has_seat: bool) -> None:
    kind: Any = type(value)
    if kind is int and -_MOST < value < _MOST:
        tokens += NUMBER, path, key, value * ONE
    elif kind is int or kind is float or kind is bool:
        number = min(max(value, -_MOST), _MOST) if value == value else 0  # which nan is not
        tokens += NUMBER, path, key, int(number * ONE)
    elif kind is Seen:
        _add_pile(tokens, value.size, value.cards, value.has_top, path, key)
    elif _is_card(value):
        tokens += PILE, path, key, 1, 1, 1, card_address(value)
    elif value is None or kind is str:
        tokens += WORD, path, key, key_of(value)
    elif kind is list or kind is tuple:
        _add_items(tokens, value, path, key, has_seat)
    elif kind is dict and key >= SEAT:
        for name in value:
            _add(tokens, value[name], within(path, key), key_of(name), has_seat)
    elif kind is dict or is_object(kind):  # such as a unit, which a move picks by its index
        parts = value if kind is dict else _fields(value)
        for name in parts:
            _add(tokens, parts[name], within(path, key_of(name)), key, has_seat)
    else:
        plainer = list(value) if issubclass(kind, Sequence) else simpler(value)
        _add(tokens, plainer, path, key, has_seat)


def _add_items(tokens: list[int], items: Any, path: int, key: int, has_seat: bool) -> None:
    """By index, from one's own if there is one for each seat. Cards and dice are also a pile."""
    seat, seats = tokens[0], tokens[1]
    is_by_seat = len(items) == seats and not has_seat
    inner, cards, dice = within(path, key), [], 0
    for index in range(len(items)):
        own_path, own_key, item = inner, index, items[index]
        if is_by_seat:
            own_key = SEAT + (index - seat) % seats
            if path != ROOT:
                own_path, own_key = within(path, own_key), key
        if type(item) is int and -_MOST < item < _MOST:
            tokens += NUMBER, own_path, own_key, item * ONE
            dice += 0 < item < 100
        elif type(item) is Seen:
            _add_pile(tokens, item.size, item.cards, item.has_top, own_path, own_key)
        elif _is_card(item):
            cards.append(item)
            if is_by_seat:
                _add(tokens, item, own_path, own_key, True)
            else:
                tokens += WORD, own_path, own_key, key_of(item)
        else:
            _add(tokens, item, own_path, own_key, has_seat or is_by_seat)
    if cards or not is_by_seat:
        _add_pile(tokens, len(items), items if dice == len(items) else cards, True, path, key)


def _add_pile(tokens: list[int], size: int, cards: Any, has_top: bool, path: int, key: int) -> None:
    cards = cards if len(cards) <= LARGEST_PILE else cards[-1:] if has_top else []
    if size or cards:
        tokens += PILE, path, key, size, len(cards), 1 if has_top else 0
    for card in cards:
        tokens.append(card_address(card))


def _is_card(value: Any) -> bool:
    """Text, or a suit with a rank."""
    if type(value) is tuple and len(value) == 2:
        first, second = type(value[0]), type(value[1])
        return (first is str and second is int) or (first is int and second is str)
    return len(value) <= _LONGEST_NAME if type(value) is str else isinstance(value, str)


def within(path: int, key: int) -> int:
    return (path * 65_521 + key * 31 + 1) & (WORDS - 1) | 1


@lru_cache(maxsize=1 << 16, typed=True)
def key_of(name: object) -> int:
    """The same in every process, which Python's own hash is not."""
    if type(name) is int and 0 <= name < SEAT:
        return name
    return WORDS + zlib.crc32(_word(name).encode(errors="replace"))


@pure
def card_address(card: Any) -> int:
    """Of its tokens. A sheet's card is known by its id, as its cost may differ from its equals'."""
    known = id(card) if hasattr(card, "__dict__") else (card, type(card))
    if not (found := _addresses.get(known)):
        if len(_addresses) > 1 << 14:
            _addresses.clear()
        tokens = _card_tokens(card)
        kept = _arrays.setdefault(tokens, array("q", tokens))
        found = _addresses[known] = card, kept.buffer_info()[0]
    return found[1]


_addresses: dict[object, tuple[object, int]] = {}
_arrays: dict[tuple[int, ...], array] = {}  # kept for good, as compiled code remembers them


def _card_tokens(card: Any) -> tuple[int, ...]:
    """Of a card, or any other argument of a move."""
    if not isinstance(card, str) or not hasattr(card, "__dict__") or isinstance(card, Enum):
        return _plain_tokens(card)
    columns = {name: one for name, one in vars(card).items() if one != card and name != "copies"}
    return _described(card, columns)


@lru_cache(maxsize=1 << 14, typed=True)
def _plain_tokens(card: Any) -> tuple[int, ...]:
    parts: Any = []
    if isinstance(card, str):
        playing = _PLAYING_CARD.fullmatch(card)
        words = playing.groups() if playing else re.findall(r"\d{1,9}|[^\W\d]+", card)
        parts = [int(one) if one.isdecimal() else one for one in words]
        if len(parts) == 1 and isinstance(parts[0], str):
            parts = []
    elif isinstance(card, tuple):
        parts = card
    elif is_dataclass(card) and not isinstance(card, type | Enum):
        parts = [getattr(card, one.name) for one in fields(card)]
    elif isinstance(card, Real):
        parts = [card]
    return _described(card, dict(enumerate(parts)))


def _described(card: object, columns: Mapping[Any, Any]) -> tuple[int, ...]:
    """How many traits and suits it has; then a key and a value for each trait; then each suit,
    with its rank in that suit. A suit is any class of cards, and the first is the card itself."""
    words, numbers, traits = [], {}, list[int]()
    for column, value in columns.items():
        value = _COURT.get(value, value) if type(value) is str and len(columns) > 1 else value
        if isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < _MOST:
            numbers[column] = int(float(value) * ONE)
            traits += key_of(f"column {column}"), numbers[column]
        elif value and len(_word(value)) <= _LONGEST_WORD:
            words.append(key_of(value))
            traits += key_of(f"column {column} {_word(value)}"), ONE
    ranks = list(numbers.values()) if len(numbers) <= 2 else []
    suits = [(key_of(card), NO_RANK)]
    if not ranks:
        suits += [(word, NO_RANK) for word in words[:2]]
    elif words:
        suits += [(words[0], ranks[0]), (key_of(ranks[0] // ONE), NO_RANK)]
    elif len(ranks) == 1:
        suits.append((WORDS, ranks[0]))
    else:  # either may be the suit
        suits += [(key_of((at, ranks[at])), ranks[1 - at]) for at in (0, 1)]
    return (len(traits) // 2, len(suits), *traits, *(part for suit in suits for part in suit))


@lru_cache(maxsize=1 << 14)
def move_tokens(text: str) -> tuple[int, ...]:
    """Its key, its verb's and how many arguments it has; and then those."""
    verb, _, rest = text.partition(" ")
    if not verb.isalpha() or _PLAYING_CARD.fullmatch(verb):
        verb, rest = "", text
    arguments: list[Any] = [int(one) if one.isdecimal() else one for one in rest.split()[:3]]
    if len(arguments) > 1 and not all(type(one) is int for one in arguments):
        arguments.insert(0, rest)  # which may be a card's name
    return key_of(text), key_of(verb), len(arguments), *sum(map(_plain_tokens, arguments), ())


@pure
def verb_tokens(move: Any) -> tuple[int, ...]:
    if not hasattr(move, "verb"):
        return move_tokens(str(move))
    if "tokens" not in vars(move):
        arguments = move.arguments[:4]
        head = key_of(str(move)), key_of(move.verb), len(arguments)
        move.tokens = *head, *sum(map(_card_tokens, arguments), ())
    return move.tokens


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
