"""What is measured of hold'em, and the counting that the rules call for it."""

from gamelab.engine.metrics import SHARED_METRICS, mean, rate
from gamelab.engine.state import NOBODY
from gamelab.games.arena import payouts
from gamelab.games.holdem.state import CALL, CHECK, FOLD, REMEMBERED_HANDS, REMEMBERED_MOVES, State
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import copy_into

METRICS = {
    "first_seat_win_rate": SHARED_METRICS["first_seat_win_rate"],
    "bust_rate": rate("end == 'bust'", doc="Matches that ended with a seat out of chips."),
    "draw_rate": rate("end == 'draw'", doc="Matches that ended with equal chips."),
    "blinds_per_hand": mean(
        "(score - chips) / big_blind", per="length", doc="Big blinds that a seat gained a hand."
    ),
    "showdown_rate": rate("showdowns", per="length", doc="Hands that reached a showdown."),
    "split_rate": rate("splits", per="length", doc="Hands whose pot was split."),
    "fold_rate": rate("folds", per="length", doc="Hands that a seat folded."),
    "raise_rate": rate("raises", per="decisions", doc="A seat's moves that were bets or raises."),
    **payouts(),
}


@inlined
def count_move(match: State, move: int) -> None:
    hand, counts = match.hand, match.result.seats[match.to_act]
    counts.decisions += 1
    counts.folds += move == FOLD
    counts.raises += move != FOLD and move != CALL and move != CHECK
    hand.log[hand.moves % REMEMBERED_MOVES] = move * 8 + hand.street * 2 + match.to_act
    hand.moves += 1
    match.settled_count = 0


@inlined
def count_hand(match: State, winner: int, won: int, folded: bool) -> None:
    hand, last = match.hand, match.last_hand
    match.result.showdowns += not folded
    match.result.splits += winner == NOBODY
    last.stacks[0], last.stacks[1] = hand.stacks[0], hand.stacks[1]
    last.number, last.cards, last.street = hand.number, match.cards, hand.street
    last.folded, last.winner, last.won = folded, winner, 0 if winner == NOBODY else won
    if match.settled_count < REMEMBERED_HANDS:
        copy_into(match.settled[match.settled_count], last)
        match.settled_count += 1
