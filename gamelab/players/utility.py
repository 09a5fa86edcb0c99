"""What the end of a game is worth to a seat, which is what search and the learner play for."""

from collections.abc import Sequence
from typing import Protocol

from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.jit.compiler import kernel

WIN, WIN_TOGETHER, SCORE = range(3)  # together: one seat's gain need not be another's loss
# Score moves a win's utility of 1, or a loss's of 0, by less than this.
TIE_BREAK = 0.01


class Scored(Protocol):
    score: float


def objective_of(game: Rulebook, setting: Setting) -> int:
    if game.objective == "score":
        return SCORE
    return WIN if game.has_rivals(setting) else WIN_TOGETHER


@kernel
def utility(
    objective: int, won: bool, anyone_won: bool, results: Sequence[Scored], seats: int, seat: int
) -> float:
    """With no winner, those level at the top share a win, and the others have lost."""
    own = results[seat].score
    if objective == SCORE:
        return float(own)
    lead, level, beaten = float(own), 0, False
    for other in range(seats):
        level += results[other].score == own
        beaten = beaten or results[other].score > own
        if objective == WIN and other != seat:
            lead -= results[other].score / (seats - 1)
    value = 1.0 if won else 0.0
    if not anyone_won and seats == 2:
        value = 0.5
    elif not anyone_won and objective == WIN and level > 1 and not beaten:
        value = 1 / level
    return value + TIE_BREAK * lead / (20 + abs(lead))
