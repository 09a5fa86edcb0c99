"""Moving cards about. A set of cards is one number, with a bit for each."""

from gamelab.engine.cards import (
    ACE,
    FULL_DECK,
    JACK,
    card_of,
    of_rank,
    only,
)
from gamelab.engine.rng import shuffle
from gamelab.games.lien.state import (
    MAX_LAID,
    Laid,
    Seat,
    State,
)
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits, lowest_bit, members

FACES = FULL_DECK & -only(card_of(JACK, 0))
ACES = of_rank(ACE)


@inlined
def players(table: State, seat: int) -> tuple[Seat, Seat]:
    """The player in this seat, and the other. The mask spares every use a bounds check."""
    return table.seats[seat & 1], table.seats[~seat & 1]


@kernel
def refill_deck(table: State, cards: int) -> None:
    table.deck_size = count_bits(cards)
    for place in range(table.deck_size):
        table.deck[place] = lowest_bit(cards)
        cards &= cards - 1
    shuffle(table.rng, table.deck, table.deck_size)


@inlined
def lay(laid: Laid, cards: int, value: int) -> None:
    # Only the first draft can fill the row, with stacks whose faces have all left them. More
    # then join the newest.
    if laid.count < MAX_LAID:
        laid.cards[laid.count] = laid.values[laid.count] = 0
        laid.count += 1
    laid.cards[laid.count - 1] |= cards
    laid.values[laid.count - 1] += value
    laid.total += value


@inlined
def pick_up(laid: Laid) -> int:
    cards = laid.cards[0] if laid.count else 0
    while laid.count > 1:
        laid.count -= 1
        cards |= laid.cards[laid.count]
    laid.count = laid.total = 0
    return cards


@inlined
def has(cards: int, card: int) -> int:
    return cards >> card & 1


@inlined
def less(cards: int, others: int) -> int:
    return cards & ~others


@inlined
def top_card(table: State) -> int:
    """Take it off the deck."""
    table.deck_size -= 1
    return table.deck[table.deck_size]


@inlined
def discard_oldest(table: State, laid: Laid, count: int) -> None:
    for place in range(count):
        laid.total -= laid.values[place]
        table.discards |= laid.cards[place]
    laid.count -= count
    for place in range(laid.count):
        laid.cards[place] = laid.cards[place + count]
        laid.values[place] = laid.values[place + count]


@inlined
def knock_off(table: State, player: Seat, faces: int) -> None:
    table.discards |= player.board & faces
    player.board &= ~faces


@inlined
def stack_deck(table: State, cards: int, top: int) -> None:
    """Swap these cards into the places below `top`, leaving the rest of the shuffle as it was."""
    for card in members(cards):
        place, top = 0, top - 1
        while table.deck[place] != card:
            place += 1
        table.deck[place], table.deck[top] = table.deck[top], card
