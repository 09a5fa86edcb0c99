"""What the end of a game is worth to a seat, which is what search and the learner play for."""

from types import SimpleNamespace
from typing import Any

from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.jit.compiler import kernel

WIN, WIN_TOGETHER, SCORE = range(3)  # together: one seat's gain need not be another's loss
# Score moves a win's worth of 1, or a loss's of 0, by less than this.
TIE_BREAK = 0.01


def aim_of(game: Rulebook) -> int:
    if game.objective == "score":
        return SCORE
    return WIN if game.outline.zero_sum else WIN_TOGETHER


@kernel
def worth_of(aim: int, won: bool, anyone_won: bool, results: Any, seats: int, seat: int) -> float:
    """With no winner, those level at the top share a win, and the others have lost."""
    own = results[seat].score
    if aim == SCORE:
        return float(own)
    lead, level, beaten = float(own), 0, False
    for other in range(seats):
        level += results[other].score == own
        beaten = beaten or results[other].score > own
        if aim == WIN and other != seat:
            lead -= results[other].score / (seats - 1)
    worth = 1.0 if won else 0.0
    if not anyone_won and seats == 2:
        worth = 0.5
    elif not anyone_won and aim == WIN and level > 1 and not beaten:
        worth = 1 / level
    return worth + TIE_BREAK * lead / (20 + abs(lead))


def worth_at(table: Table, aim: int) -> list[float]:
    """Of a finished game, to each seat."""
    winners, seats = table.winners, table.seats
    results = [SimpleNamespace(score=score) for score in table.scores()]
    return [worth_of(aim, s in winners, bool(winners), results, seats, s) for s in range(seats)]
