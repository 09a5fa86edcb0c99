"""The moves open to a player, and the mechanics that each one uses."""

from gamelab.engine.state import NOBODY, offer
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.grid import cell_at, just, move_to
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.placement import fitting_cells
from gamelab.games.noble_flood.rules import count_owned, may_pass, wildcard_count
from gamelab.games.noble_flood.state import View, move_of, subject_of
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import members

MECHANICS = {
    "suit_call": "Calling a suit wild.",
    "number_call": "Calling a number wild.",
    "extra_contracts": "Taking more than one contract in a round.",
    "wildcard": "Laying a card where only the wildcard lets it go.",
}
SUIT_CALL, NUMBER_CALL, EXTRA_CONTRACTS, WILDCARD = (1 << n for n in range(len(MECHANICS)))


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    verb = state.verb_of(move)
    if verb == state.CALL:
        return SUIT_CALL if subject_of(move) <= state.WILD_NUMBER else NUMBER_CALL
    if verb == state.TAKE and count_owned(view.public.row, view.seat):
        return EXTRA_CONTRACTS
    if verb == state.PLACE:
        plain = fitting_cells(view.map, knobs, subject_of(move), state.NO_WILD)
        return 0 if plain & just(cell_at(state.row_of(move), state.column_of(move))) else WILDCARD
    return 0


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    public, options, count = view.public, view.options, 0
    if public.phase == state.CALLING:
        for wild in range(wildcard_count(knobs)):
            count = offer(moves, count, move_of(state.CALL, wild))
    elif public.phase == state.PICKING:
        for place in range(public.row.count):
            if public.row.offers[place].owner == NOBODY:
                count = offer(moves, count, move_of(state.TAKE, public.row.offers[place].contract))
        if may_pass(public, knobs, view.seat):
            count = offer(moves, count, move_of(state.PASS, 0))
    for place in range(options.count):
        card = options.cards[place]
        if not options.moves:
            count = offer(moves, count, move_of(state.DISCARD, card))
        for cell in members(options.cells[place]):
            count = offer(moves, count, move_to(view.map, card, cell))
    return count
