"""What a seat sees of a match, a match determinized from that, and what it is worth."""

from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.layout import seen_by
from gamelab.games.holdem.rules import all_in, deal
from gamelab.games.holdem.state import Hand, State, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into

_SWING = 6.0  # big blinds that a hand is taken to move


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
def determinize(view: View, knobs: Knobs, match: State) -> None:
    match.to_act = view.to_act
    copy_into(match.hand, view.hand)
    copy_into(match.last_hand, view.last_hand)
    deal(match, view.cards)


@kernel
def reshuffle(match: State, knobs: Knobs) -> None:
    street = match.hand.street
    deal(match, seen_by(match.cards, 0, street) | seen_by(match.cards, 1, street))


@kernel
def at_horizon(match: State, view: View) -> bool:
    return match.hand.number != view.hand.number


@kernel
def standing(knobs: Knobs, lead: float, chips: int, hands_left: int) -> float:
    """From -1 to 1, a guess at how a match will end, for a seat with `lead` over half the chips."""
    if not hands_left or 2 * abs(lead) >= chips:
        return 1.0 * (lead > 0) - 1.0 * (lead < 0)
    swing = _SWING * knobs.big_blind
    return lead / (lead * lead + swing * swing * hands_left) ** 0.5


@kernel
def evaluate(
    match: State, knobs: Knobs, view: View, seat: int, seats: int, objective: int
) -> float:
    """What a hand did for the seat's chances in the match."""
    chips, left = all_in(match.hand, 0) + all_in(match.hand, 1), knobs.hands - view.hand.number
    after = standing(knobs, lead_of(match.hand, seat), chips, left)
    return after - standing(knobs, lead_of(view.hand, seat), chips, left + 1)


@inlined
def lead_of(hand: Hand, seat: int) -> float:
    return (all_in(hand, seat) - all_in(hand, 1 - seat)) / 2
