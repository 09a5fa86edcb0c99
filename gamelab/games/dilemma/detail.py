"""What a table of moves says of each one, beyond its text."""

from gamelab.engine.recording import NO_CATEGORY
from gamelab.engine.records import Record
from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.rules import points
from gamelab.games.dilemma.state import MOVES, State
from gamelab.jit.compiler import kernel

WORDS = {"answering": MOVES}


class Detail(Record):
    answering: int  # the other seat's move of the round before, as it arrived


@kernel
def describe(match: State, knobs: Knobs, move: int, detail: Detail) -> None:
    detail.answering = match.seats[1 - match.to_act].recent & 1 if match.rounds else NO_CATEGORY


@kernel
def score(match: State, knobs: Knobs, seat: int) -> float:
    me, rival = match.seats[seat], match.seats[1 - seat]
    return points(knobs, match.rounds, match.both_defected, me, rival)
