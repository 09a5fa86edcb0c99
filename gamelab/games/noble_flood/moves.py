"""The moves open to a player, and the mechanics that each one uses."""

from gamelab.engine.jit import kernel
from gamelab.engine.machine import lowest_bit
from gamelab.engine.state import NOBODY, offer
from gamelab.games.noble_flood.grid import cell_at, just, move_to
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.placement import fitting_cells
from gamelab.games.noble_flood.rules import count_owned, may_pass, wildcard_count
from gamelab.games.noble_flood.state import (
    CALL,
    CALLING,
    DISCARD,
    NO_WILD,
    PASS,
    PICKING,
    PLACE,
    TAKE,
    WILD_NUMBER,
    View,
    column_of,
    move_of,
    row_of,
    subject_of,
    verb_of,
)

MECHANICS = {
    "suit_call": "Calling a suit wild.",
    "number_call": "Calling a number wild.",
    "extra_contracts": "Taking more than one contract in a round.",
    "wildcard": "Laying a card where only the wildcard lets it go.",
}
SUIT_CALL, NUMBER_CALL, EXTRA_CONTRACTS, WILDCARD = (1 << n for n in range(len(MECHANICS)))


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    verb = verb_of(move)
    if verb == CALL:
        return SUIT_CALL if subject_of(move) <= WILD_NUMBER else NUMBER_CALL
    if verb == TAKE and count_owned(view.public.row, view.seat):
        return EXTRA_CONTRACTS
    if verb == PLACE:
        plain = fitting_cells(view.map, knobs, subject_of(move), NO_WILD)
        return 0 if plain & just(cell_at(row_of(move), column_of(move))) else WILDCARD
    return 0


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    public, options, count = view.public, view.options, 0
    if public.phase == CALLING:
        for wild in range(wildcard_count(knobs)):
            count = offer(moves, count, move_of(CALL, wild))
    elif public.phase == PICKING:
        for place in range(public.row.count):
            if public.row.offers[place].owner == NOBODY:
                count = offer(moves, count, move_of(TAKE, public.row.offers[place].contract))
        if may_pass(public, knobs, view.seat):
            count = offer(moves, count, move_of(PASS, 0))
    for place in range(options.count):
        card, cells = options.cards[place], options.cells[place]
        if not options.moves:
            count = offer(moves, count, move_of(DISCARD, card))
        while cells:
            count = offer(moves, count, move_to(view.map, card, lowest_bit(cells)))
            cells ^= just(lowest_bit(cells))
    return count
