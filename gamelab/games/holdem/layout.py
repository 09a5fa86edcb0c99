"""A hand's nine cards, in order, as one number: seat 0's two, seat 1's two, then the board.

Each place is six bits, holding one more than its card, or 0 for a card not known.
"""

from gamelab.engine.cards import only
from gamelab.engine.rng import Stream, below
from gamelab.jit.compiler import inlined, kernel

BOARD, PLACES = 4, 9
UNKNOWN = -1
NO_CARDS = 0


@inlined
def card_at(layout: int, place: int) -> int:
    return (layout >> 6 * place & 63) - 1


@inlined
def placed(card: int, place: int) -> int:
    return card + 1 << 6 * place


@inlined
def board_size(street: int) -> int:
    return street + 2 if street else 0


@inlined
def cards_in(layout: int, first: int, count: int) -> int:
    """The set of the known cards in `count` places."""
    cards = 0
    for place in range(first, first + count):
        cards |= only(card_at(layout, place) + 1) >> 1
    return cards


@inlined
def seen_by(layout: int, seat: int, street: int) -> int:
    hole = (1 << 12) - 1 << 12 * seat
    board = (1 << 6 * board_size(street)) - 1 << 6 * BOARD
    return layout & (hole | board)


@inlined
def draw(stream: Stream, gone: int) -> int:
    """A card that is not in the set `gone`."""
    while True:
        card = below(stream, 52)
        if not gone & only(card):
            return card


@kernel
def completed(stream: Stream, layout: int) -> int:
    """The layout with a random card in each unknown place."""
    gone = cards_in(layout, 0, PLACES) if layout else 0
    for place in range(PLACES):
        if card_at(layout, place) == UNKNOWN:
            card = draw(stream, gone)
            gone |= only(card)
            layout |= placed(card, place)
    return layout
