"""What the learner is told of a match."""

from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.rules import bar, payoff, points
from gamelab.games.dilemma.state import COOPERATE, DEFECT, AgentState, View
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import count_bits
from gamelab.players.buffer import RolloutBuffer, add_feature, add_one_hot


@kernel
def position_features(view: View, knobs: Knobs, agent: AgentState, buffer: RolloutBuffer) -> None:
    rounds, me, rival = view.rounds, view.me, view.rival
    mine = points(knobs, rounds, view.both_defected, me, rival)
    theirs = points(knobs, rounds, view.both_defected, rival, me)
    unit = abs(payoff(knobs, DEFECT, COOPERATE) - payoff(knobs, COOPERATE, DEFECT)) + 1e-9
    war = payoff(knobs, DEFECT, DEFECT) * (knobs.max_rounds - rounds)
    add_one_hot(buffer, (me.recent & 3) * 4 + (rival.recent & 3), 16)
    add_feature(buffer, count_bits(me.recent & 255) / 4)
    add_feature(buffer, count_bits(rival.recent & 255) / 4)
    add_feature(buffer, 2 * rounds / knobs.max_rounds)
    add_feature(buffer, 1.0 * (rounds + 1 >= knobs.min_rounds))
    add_feature(buffer, max(min((mine - theirs) / unit / 2, 3.0), -3.0))
    for total, by in ((max(mine, theirs), rounds), (max(mine, theirs) + war, knobs.max_rounds)):
        add_feature(buffer, max(min((total - bar(knobs, by)) / unit / 4, 3.0), -3.0))


@kernel
def move_features(
    view: View, knobs: Knobs, agent: AgentState, move: int, buffer: RolloutBuffer
) -> int:
    add_feature(buffer, 1.0)
    return move
