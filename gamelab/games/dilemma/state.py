"""A match, and what one seat sees of it."""

from typing import Annotated

from gamelab.engine.records import Record
from gamelab.engine.state import BaseAgentState, BaseResult, BaseSeatResult, BaseState, BaseView
from gamelab.games.dilemma.knobs import MAX_ROUNDS

MOVES = ("cooperate", "defect")
COOPERATE, DEFECT = range(2)

ENDS = ("win", "draw", "forfeit")
WIN, DRAW, FORFEIT = range(3)

PAGE = 64  # moves in one number


class Arrived(Record):
    """One seat's moves as they arrived, a bit each, with the latest in the lowest bit."""

    defections: int
    pages: Annotated[list[int], MAX_ROUNDS // PAGE]  # `recent`, saved each time that it fills
    recent: int  # not beside `defections`, or both are copied as one, which stalls the processor


class SeatResult(BaseSeatResult):
    score: float  # type: ignore[assignment]
    defections: int
    flips: int


class Result(BaseResult):
    seats: Annotated[list[SeatResult], 2]


class State(BaseState):
    result: Result
    last_round: int
    rounds: int  # played so far
    pending: int  # seat 0's move, while seat 1 chooses
    both_defected: int
    sampled_rival: int  # in search's playouts, a bit for the seat that it is playing against
    flips: int  # those to come, from `tosses`
    seats: Annotated[list[Arrived], 2]


class View(BaseView):
    rounds: int
    both_defected: int
    me: Arrived
    rival: Arrived
    sampled_rival: int


class AgentState(BaseAgentState):
    forgive: float
    defect: float
    patience: int
    cushion: float
