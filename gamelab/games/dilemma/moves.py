"""The moves open to a seat, and the mechanics that each one uses."""

from gamelab.engine.state import offer
from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.state import COOPERATE, DEFECT, View
from gamelab.jit.compiler import kernel

MECHANICS = {
    "defect": "Defecting at all.",
    "first_strike": "Defecting when the other seat's last move did not arrive as a defection.",
    "forgiveness": "Cooperating when the other seat's last move arrived as a defection.",
}
DEFECTING, STRIKING, FORGIVING = 1, 2, 4


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    provoked = view.rival.recent & 1
    if move == DEFECT:
        return DEFECTING if provoked else DEFECTING | STRIKING
    return FORGIVING if provoked else 0


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    return offer(moves, offer(moves, 0, COOPERATE), DEFECT)
