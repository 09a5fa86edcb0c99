"""A match, what one seat sees of it, and a move as one number. Card sets are bit masks."""

from typing import Annotated

import numpy as np

from gamelab.engine.records import Record
from gamelab.engine.rng import Stream
from gamelab.engine.state import BaseAgentState, BaseResult, BaseSeatResult, BaseState, BaseView

STREETS = ("preflop", "flop", "turn", "river")
PREFLOP, FLOP, TURN, RIVER = range(4)

ENDS = ("bust", "hands", "draw")
BUST, HANDS, DRAW = range(3)

# A move is one of these, or the total to raise to.
FOLD, CHECK, CALL = -1, -2, -3
WORDS = {FOLD: "fold", CHECK: "check", CALL: "call"}

REMEMBERED_MOVES = 32
# Hands in a row with no decision. Each is an all-in, so a longer run takes one chance in 10^9.
REMEMBERED_HANDS = 32


class Hand(Record):
    """What both seats know of the hand in play."""

    number: int  # from 1
    street: int
    board: int
    pot: int  # from earlier streets
    stacks: Annotated[list[int], 2]  # not yet bet
    bets: Annotated[list[int], 2]  # on this street
    largest_raise: int  # on this street
    acted: int  # moves on this street
    moves: int  # in this hand
    # The latest moves, in a ring: each is move * 8 + street * 2 + seat.
    log: Annotated[list[Annotated[int, np.int32]], REMEMBERED_MOVES]


class PaidHand(Record):
    """A finished hand."""

    number: int
    cards: int  # a layout
    street: int
    folded: bool
    winner: int  # NOBODY for a split
    won: int  # from the other seat
    stacks: Annotated[list[int], 2]  # afterwards


class SeatResult(BaseSeatResult):
    decisions: int
    folds: int
    raises: int


class Result(BaseResult):
    showdowns: int
    splits: int
    seats: Annotated[list[SeatResult], 2]


class State(BaseState):
    result: Result
    hand: Hand
    cards: int  # a layout of all nine
    holes: Annotated[list[int], 2]
    shuffle: Stream
    last_hand: PaidHand
    settled_count: int
    settled: Annotated[list[PaidHand], REMEMBERED_HANDS]  # by the last move


class View(BaseView):
    hand: Hand
    hole: int
    cards: int  # a layout of those that it can see
    last_hand: PaidHand


class AgentState(BaseAgentState):
    aggression: float
    bet_size: float
    standard: int
    samples: int
    margin: float
    raise_above: float
    sampled: int  # the learner's: the hand and street that `chance` is for
    chance: float
