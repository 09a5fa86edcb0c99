"""What a seat sees of a match, a match imagined from that, and what it is worth."""

from gamelab.engine.state import NOBODY
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.layout import seen_by
from gamelab.games.holdem.rules import all_in, deal
from gamelab.games.holdem.state import State, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into
from gamelab.players.search import UNSETTLED, by_result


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
def appraise(match: State, knobs: Knobs, view: View) -> float:
    """A playout stops with the hand. If the match goes on, it is worth the share of the chips."""
    if match.to_act == NOBODY:
        return by_result(match, knobs, view)
    if match.hand.number == view.hand.number:
        return UNSETTLED
    return all_in(match.hand, view.seat) / (all_in(match.hand, 0) + all_in(match.hand, 1))
