"""The moves open to a seat: those listed, a short list, and the mechanics that each one uses."""

from gamelab.engine.state import offer
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.rules import all_in, least_raise, may_raise, to_call
from gamelab.games.holdem.state import CALL, CHECK, FOLD, View
from gamelab.jit.compiler import inlined, kernel

MECHANICS = {
    "fold": "Folding.",
    "raise": "Betting or raising.",
    "all_in": "Raising by everything that either seat has left.",
}
FOLDING, RAISING, SHOVING = 1, 2, 4


@inlined
def at_stake(view: View) -> int:
    """The highest total that both seats can reach on this street."""
    return min(all_in(view.hand, 0), all_in(view.hand, 1))


@inlined
def pot_after_calling(view: View) -> int:
    hand = view.hand
    return hand.pot + 2 * (hand.bets[view.seat] + to_call(hand, view.seat))


@inlined
def sized_raise(view: View, knobs: Knobs, pots: float) -> int:
    """The legal raise nearest to this multiple of the pot."""
    total = view.hand.bets[1 - view.seat] + int(pots * pot_after_calling(view))
    return max(least_raise(view.hand, knobs, view.seat), min(total, all_in(view.hand, view.seat)))


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    if move < 0:
        return FOLDING if move == FOLD else 0
    return RAISING | SHOVING if move >= at_stake(view) else RAISING


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    """Of the raises, the least and the greatest. Every whole number between them plays too."""
    hand, seat = view.hand, view.seat
    if to_call(hand, seat):
        count = offer(moves, offer(moves, 0, FOLD), CALL)
    else:
        count = offer(moves, 0, CHECK)
    if may_raise(hand, seat):
        count = offer(moves, count, least_raise(hand, knobs, seat))
        if all_in(hand, seat) > least_raise(hand, knobs, seat):
            count = offer(moves, count, all_in(hand, seat))
    return count


@kernel
def candidates(view: View, knobs: Knobs, moves: list[int]) -> int:
    """The listed moves, and raises of half the pot and the whole pot."""
    count = legal(view, knobs, moves)
    if may_raise(view.hand, view.seat):
        smaller = least_raise(view.hand, knobs, view.seat)
        for halves in range(1, 3):
            total = sized_raise(view, knobs, halves / 2)
            if smaller < total < at_stake(view):
                count, smaller = offer(moves, count, total), total
    return count
