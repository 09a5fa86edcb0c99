"""What a seat sees of a match, a match imagined from that, and what it is worth."""

from gamelab.engine.state import anyone_won, has_won
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.layout import seen_by
from gamelab.games.holdem.rules import all_in, deal
from gamelab.games.holdem.state import State, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into

_MATCH = 0.1


@inlined
def observe(match: State, knobs: Knobs, seat: int, view: View) -> None:
    view.to_act, view.winner = match.to_act, match.result.winner
    copy_into(view.hand, match.hand)
    view.hole, view.cards = match.holes[seat], seen_by(match.cards, seat, match.hand.street)
    last = match.last_hand
    copy_into(view.last_hand, last)
    if last.folded:
        view.last_hand.cards = seen_by(last.cards, seat, last.street)


@kernel
def imagine(view: View, knobs: Knobs, match: State) -> None:
    match.to_act = view.to_act
    copy_into(match.hand, view.hand)
    copy_into(match.last_hand, view.last_hand)
    deal(match, view.cards)


@kernel
def settled(match: State, view: View) -> bool:
    return match.hand.number != view.hand.number


@kernel
def appraise(match: State, view: View, seat: int, seats: int, aim: int) -> float:
    """The share of all the chips that a hand gained, and a little for winning the match."""
    after = all_in(match.hand, seat) - all_in(match.hand, 1 - seat)
    before = all_in(view.hand, seat) - all_in(view.hand, 1 - seat)
    won = has_won(match.result, seat) - 0.5 if anyone_won(match.result) else 0.0
    return (after - before) / 2 / (all_in(match.hand, 0) + all_in(match.hand, 1)) + _MATCH * won
