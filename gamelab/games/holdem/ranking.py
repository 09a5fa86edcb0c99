"""The strength of the best five of up to seven cards, as a number that is higher when better.

A set of cards has four bits a rank, so shifting it gives each suit's ranks, and a few `&`s on those
find the pairs, trips and runs with no table to look up.
"""

from collections.abc import Iterable

from gamelab.engine.cards import ACE, DIAMONDS, NAMES, card_set, of_rank, of_suit
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits, highest_bit

KINDS = (
    "high card",
    "pair",
    "two pair",
    "trips",
    "straight",
    "flush",
    "full house",
    "quads",
    "straight flush",
)
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)

_RANKS = of_suit(DIAMONDS)
_ACES = of_rank(ACE)


@inlined
def aces_high(cards: int) -> int:
    """The set with twos in the lowest four bits and aces in the highest."""
    return cards >> 4 | (cards & _ACES) << 48


@inlined
def ranks_of(cards: int) -> int:
    """One bit for each rank among the cards, aces high."""
    cards = aces_high(cards)
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & _RANKS


@inlined
def kind_of(value: int) -> int:
    return value >> 57


def ranks_in(value: int) -> tuple[int, int, int]:
    """Its first rank, its second and its best kicker, counting from the two."""
    return value >> 53 & 15, value >> 49 & 15, (value & (1 << 49) - 1 | 1).bit_length() - 1 >> 2


@inlined
def _value(kind: int, first: int, second: int, kickers: int) -> int:
    """`first` and `second` count by their highest rank, and `kickers` by all of theirs."""
    first, second = highest_bit(first | 1) >> 2, highest_bit(second | 1) >> 2
    return kind << 57 | first << 53 | second << 49 | kickers


@inlined
def _highest(ranks: int, count: int) -> int:
    for _ in range(count_bits(ranks) - count):
        ranks &= ranks - 1
    return ranks


@inlined
def _runs(ranks: int) -> int:
    """A bit for each run of five, in which an ace may also be low."""
    ranks = ranks << 4 | ranks >> 48
    return ranks & ranks >> 4 & ranks >> 8 & ranks >> 12 & ranks >> 16


@kernel
def strength(cards: int) -> int:
    ranks, cards = ranks_of(cards), aces_high(cards)
    a, b, c, d = cards & _RANKS, cards >> 1 & _RANKS, cards >> 2 & _RANKS, cards >> 3 & _RANKS
    # Seven cards that hold a flush cannot also hold a full house or quads.
    for suit in range(4):
        suited = cards >> suit & _RANKS
        if count_bits(suited) >= 5:
            if _runs(suited):
                return _value(STRAIGHT_FLUSH, _runs(suited), 0, 0)
            return _value(FLUSH, 0, 0, _highest(suited, 5))
    quads = a & b & c & d
    trips = (a & b & (c | d)) | (c & d & (a | b))
    pairs = (a & b) | (c & d) | ((a | b) & (c | d))  # with the trips
    if quads:
        return _value(QUADS, quads, 0, _highest(ranks - quads, 1))
    if trips and count_bits(pairs) > 1:
        return _value(FULL_HOUSE, trips, pairs - _highest(trips, 1), 0)
    if _runs(ranks):
        return _value(STRAIGHT, _runs(ranks), 0, 0)
    if trips:
        return _value(TRIPS, trips, 0, _highest(ranks - trips, 2))
    if count_bits(pairs) > 1:
        pairs = _highest(pairs, 2)
        return _value(TWO_PAIR, pairs, pairs & -pairs, _highest(ranks - pairs, 1))
    if pairs:
        return _value(PAIR, pairs, 0, _highest(ranks - pairs, 3))
    return _value(HIGH_CARD, 0, 0, _highest(ranks, 5))


def strength_of(names: Iterable[str]) -> int:
    """`strength`, for cards as a view names them."""
    return strength(card_set(map(NAMES.index, names)))
