"""Which cards a move names, and which a value holds. This code also runs compiled."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from gamelab.engine.table import kind_of
from gamelab.kit.game import Game
from gamelab.kit.piles import Cards
from gamelab.kit.verbs import Move
from gamelab.players.tokens import is_object

_RIDDANCE = ("discard", "trash", "scrap", "pass", "drop", "burn", "mulligan")
_MOST = 100  # copies in one place: a dict by card may hold prices, and not counts
_DEEPEST = 4  # of lists and objects within each other
remembered = lru_cache(maxsize=1 << 16, typed=True)


@dataclass(frozen=True, eq=False)
class CardMoves:
    """A game's cards, the kinds of move that name them, and the attributes that hold them."""

    names: tuple[str, ...]
    taking: tuple[str, ...] = ()
    playing: tuple[str, ...] = ()
    riddance: tuple[str, ...] = ()
    own: tuple[str, ...] = ()  # attributes with a part for each seat, less hands that pass round
    hands: tuple[str, ...] = ()  # those of them that cards are played from
    is_market: bool = False  # whether seats get their cards by choice, as they do in a draft too
    offers_one: bool = False  # whether the choice is of one card or none

    @property
    def choosing(self) -> tuple[str, ...]:
        """The choice that matters is whether to take a card; or, if few are taken, to play it."""
        return self.taking if self.is_market else self.playing


@cache
def says_riddance(kind: str) -> bool:
    return kind.lower().startswith(_RIDDANCE)


@remembered
def is_card(cards: CardMoves, text: str) -> bool:
    return text in cards.names


@remembered
def cards_named(cards: CardMoves, move: str) -> tuple[str, ...]:
    """As arguments; or, in a move that is only text, as whole words that are not part of a longer
    card's name."""
    if isinstance(move, Move):
        given = [part for one in move.arguments for part in (one if type(one) is tuple else [one])]
    else:
        names = sorted((card for card in cards.names if card in move), key=len, reverse=True)
        given = re.findall(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", move)
    return tuple(str(one) for one in given if isinstance(one, str) and one in cards.names)


@remembered
def kind_of_move(cards: CardMoves, move: str) -> str:
    """A move that is only a card's name has no word of its own."""
    is_name = not hasattr(move, "verb") and move.startswith(cards_named(cards, move))
    return "" if is_name else kind_of(move)


@remembered
def cards_used(cards: CardMoves, move: str) -> tuple[str, ...]:
    """The cards that a move names, unless it gets rid of them."""
    kind = kind_of_move(cards, move)
    return () if kind in cards.riddance or says_riddance(kind) else cards_named(cards, move)


@remembered
def names_used(cards: CardMoves, move: str) -> tuple[str, ...]:
    """What a move can be denied by: its cards, its kind, and its own text."""
    own = [name for name in (kind_of(move), " ".join(move.split())) if name not in cards.names]
    return (*cards_used(cards, move), *own)


def cards_in(cards: CardMoves, value: Any, found: list[str], depth: int = 0) -> list[str]:
    """Add those that are anywhere in a value. A dict may give how many there are of each."""
    kind: Any = type(value)
    if value is None or kind is int or depth > _DEEPEST:
        return found
    if isinstance(value, str):
        if is_card(cards, value):
            found.append(value)
    elif kind is set:
        found += [card for card in cards.names if card in value]
    elif isinstance(value, dict):
        for key, part in value.items():
            if type(part) is int and isinstance(key, str) and is_card(cards, key):
                found += [key] * min(part, _MOST)
            cards_in(cards, part, found, depth + 1)
    elif kind is Cards or isinstance(value, (list, tuple)):
        for part in value:
            cards_in(cards, part, found, depth + 1)
    elif is_object(kind) and not isinstance(value, Game):
        for part in vars(value).values():
            cards_in(cards, part, found, depth + 1)
    return found


def cards_by_seat(cards: CardMoves, game: Any, value: Any) -> list[list[str]]:
    """Those in an attribute; or nothing, unless it has a part for each seat."""
    parts = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(parts, (list, tuple)) or len(parts) != len(game.scores):
        return []
    if any(isinstance(part, str) for part in parts):  # such as a market that has two cards left
        return []
    return [cards_in(cards, part, []) for part in parts]
