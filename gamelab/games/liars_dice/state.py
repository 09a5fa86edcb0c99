"""A match, what one seat sees of it, and a move as one number."""

from typing import Annotated

import numpy as np

from gamelab.engine.records import Record
from gamelab.engine.rng import Stream
from gamelab.engine.state import BaseAgentState, BaseResult, BaseSeatResult, BaseState, BaseView
from gamelab.games.liars_dice.knobs import MAX_DICE, MAX_FACES
from gamelab.jit.compiler import inlined

ENDS = ("win",)


# Lists of narrow numbers are padded to whole words, or the fields after them would not align.
class Cup(Record):
    """One seat's dice, as the number that show each face."""

    showing: Annotated[list[Annotated[int, np.int8]], MAX_FACES + 4]


class Bidding(Record):
    bid: int  # the standing bid, or NO_BID
    count: int
    # For each quantity, a bit for each face bid. Bids only rise, so this gives their order too.
    made: Annotated[list[Annotated[int, np.int32]], 2 * MAX_DICE + 2]


class Call(Record):
    """The last call of liar, when everything was shown."""

    bid: int
    caller: int
    loser: int
    cups: Annotated[list[Cup], 2]


class Tabletop(Record):
    """What both seats know."""

    game: int  # from 1
    rounds: int  # finished, in the whole match
    opener: int
    dice: Annotated[list[int], 2]
    games_won: Annotated[list[int], 2]
    bidding: Bidding
    last_call: Call


class Result(BaseResult):
    games: int
    bids: int
    true_bids: int  # of those called
    opener_rounds: int
    opener_games: int
    # The same, over each game's first round only.
    first_round_bids: int
    first_round_true_bids: int
    opener_first_rounds: int
    seats: Annotated[list[BaseSeatResult], 2]


class State(BaseState):
    result: Result
    table: Tabletop
    cups: Annotated[list[Cup], 2]
    shake: Stream


class View(BaseView):
    table: Tabletop
    cup: Cup


class AgentState(BaseAgentState):
    stretch: float
    trust: int
    bluff: float


# A move is LIAR or a bid. A higher bid is a higher number.
LIAR = -1
NO_BID = 0
MOST_IN_A_BID = 255


@inlined
def bid_of(quantity: int, face: int) -> int:
    return quantity << 8 | face


@inlined
def quantity_of(bid: int) -> int:
    return bid >> 8


@inlined
def face_of(bid: int) -> int:
    return bid & MOST_IN_A_BID
