"""Cards as numbers from 0 to 51, and sets of cards as the bits of one number.

Cards are ordered by rank, ace low, and within a rank diamond, heart, club, spade.
"""

from collections.abc import Iterable

from gamelab.inputs.errors import brief
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import members

DIAMONDS, HEARTS, CLUBS, SPADES = range(4)
ACE, JACK, QUEEN, KING = 1, 11, 12, 13

SUITS = "DHCS"
SUIT_SYMBOLS = "♦♥♣♠"
SUIT_WORDS = ("diamonds", "hearts", "clubs", "spades")
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)

FULL_DECK = (1 << 52) - 1
_ALL_DIAMONDS = FULL_DECK // 15

_SPELLINGS = str.maketrans(SUIT_SYMBOLS + "♢♡♧♤", SUITS * 2, "\ufe0e\ufe0f")
_NUMBERS = {name: card for card, name in enumerate(NAMES)}


@inlined
def rank(card: int) -> int:
    """From 1 for an ace to 13 for a king."""
    return (card >> 2) + 1


@inlined
def suit(card: int) -> int:
    return card & 3


@inlined
def card_of(card_rank: int, card_suit: int) -> int:
    return (card_rank - 1) * 4 + card_suit


@inlined
def only(card: int) -> int:
    """The set that holds just this card."""
    return 1 << card


@inlined
def of_suit(card_suit: int) -> int:
    return _ALL_DIAMONDS << card_suit


@inlined
def of_rank(card_rank: int) -> int:
    return 15 << (card_rank - 1) * 4


def read_suit(text: str) -> int | None:
    letter = text.strip().upper().translate(_SPELLINGS)
    return SUITS.index(letter) if len(letter) == 1 and letter in SUITS else None


def read_card(text: object, error: type[ValueError]) -> int:
    """A card written as `10H`, `th` or `10♥`. Anything else raises `error`."""
    name = str(text).strip().upper().translate(_SPELLINGS)
    card = _NUMBERS.get("10" + name[1:] if name.startswith("T") else name)
    if card is None:
        raise error(f"{brief(text)} is not a card. Write the rank, then the suit: AS, 10H, QD, 2C.")
    return card


def read_cards(cards: object, error: type[ValueError]) -> list[int]:
    """A list of cards, or text with spaces between them."""
    items = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    if not isinstance(items, list | tuple):
        raise error(f"{brief(cards)} is not a list of cards.")
    return [read_card(item, error) for item in items]


def card_set(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


def names(cards: int) -> list[str]:
    return [NAMES[card] for card in members(cards)]
