"""The moves open to a seat: all of them, a short list, and the mechanics that each one uses."""

from gamelab.engine.state import LEGAL, offer
from gamelab.games.liars_dice.knobs import Knobs
from gamelab.games.liars_dice.rules import counting_as, dice_in_play, refusal
from gamelab.games.liars_dice.state import LIAR, View, bid_of, face_of, quantity_of
from gamelab.jit.compiler import inlined, kernel

MECHANICS = {
    "bluff": "Bidding a face that none of one's own dice counts as.",
    "jump": "Bidding more of a face than the least that is legal.",
    "liar": "Calling liar while a higher bid is left.",
}
BLUFFING, JUMPING, CALLING = 1, 2, 4


@inlined
def least_quantity(view: View, face: int) -> int:
    """The fewest of this face that beat the standing bid. It may be more than there are dice."""
    bid = view.table.bidding.bid
    return max(1, quantity_of(bid) + (face <= face_of(bid)))


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    if refusal(view.table, knobs, move) != LEGAL:
        return 0
    if move == LIAR:
        return CALLING if least_quantity(view, knobs.faces) <= dice_in_play(view.table) else 0
    used = 0 if counting_as(knobs, view.cup, face_of(move)) else BLUFFING
    return used | (JUMPING if quantity_of(move) > least_quantity(view, face_of(move)) else 0)


@kernel
def _up_to(view: View, knobs: Knobs, moves: list[int], most: int) -> int:
    count = 0
    for quantity in range(quantity_of(view.table.bidding.bid), most + 1):
        for face in range(1, knobs.faces + 1):
            if refusal(view.table, knobs, bid_of(quantity, face)) == LEGAL:
                count = offer(moves, count, bid_of(quantity, face))
    return offer(moves, count, LIAR) if refusal(view.table, knobs, LIAR) == LEGAL else count


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    return _up_to(view, knobs, moves, dice_in_play(view.table))


@kernel
def candidates(view: View, knobs: Knobs, moves: list[int]) -> int:
    """Liar, and the bids that add at most two to the quantity."""
    return _up_to(view, knobs, moves, quantity_of(view.table.bidding.bid) + 2)
