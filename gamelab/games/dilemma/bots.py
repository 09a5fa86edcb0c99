"""The dilemma's bots. Each answers what arrived, never what was meant."""

from gamelab.engine.bots import built_in
from gamelab.engine.knobs import Knob
from gamelab.engine.rng import uniform
from gamelab.games.dilemma.knobs import MAX_ROUNDS, Knobs
from gamelab.games.dilemma.moves import uses
from gamelab.games.dilemma.rules import clears_bar, payoff, points
from gamelab.games.dilemma.state import COOPERATE, DEFECT, AgentState, Arrived, View
from gamelab.games.dilemma.views import by_habit
from gamelab.jit.compiler import inlined, kernel

ONE_IN_THREE = 0.333333333333


@inlined
def last(seat: Arrived) -> int:
    """The move that last arrived from a seat. Before the first, it is COOPERATE."""
    return seat.recent & 1


@kernel
def cooperator(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Always cooperates."""
    return COOPERATE


@kernel
def defector(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Always defects."""
    return DEFECT


@kernel
def tit_for_tat(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Plays the move that last arrived from the other seat."""
    return last(view.rival)


@kernel
def generous(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Tit for tat, but answers a defection with cooperation one time in three."""
    return COOPERATE if uniform(agent.rng) < agent.forgive else last(view.rival)


@kernel
def pavlov(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Cooperates if the two moves that last arrived were alike."""
    return COOPERATE if last(view.me) == last(view.rival) else DEFECT


@kernel
def grudger(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Cooperates until a defection arrives, then defects for good."""
    return DEFECT if view.rival.defections > agent.patience else COOPERATE


@kernel
def random(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Tosses a coin."""
    return DEFECT if uniform(agent.rng) < agent.defect else COOPERATE


@kernel
def edger(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Cooperates, as generous does, to clear the bar, and defects late to finish ahead.

    Late is once mutual defection to the longest end would still clear the bar, or once the match
    could end with it not ahead.
    """
    mine = points(knobs, view.rounds, view.both_defected, view.me, view.rival)
    theirs = points(knobs, view.rounds, view.both_defected, view.rival, view.me)
    after_a_war = mine + payoff(knobs, DEFECT, DEFECT) * (knobs.max_rounds - view.rounds)
    safe = clears_bar(knobs, after_a_war - agent.cushion, knobs.max_rounds)
    last_chance = view.rounds + 1 >= knobs.min_rounds and mine <= theirs
    return DEFECT if view.rounds and (safe or last_chance) else generous(view, knobs, agent)


@kernel
def playout(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Search expects the other seat to keep its habits, and itself to go on as an edger."""
    if view.sampled_rival >> view.seat & 1:
        return by_habit(agent.rng, view.rounds, view.me, view.rival)
    agent.forgive = 0.1
    move = edger(view, knobs, agent)
    return 1 - move if uses(view, knobs, move) & agent.denied else move


def _forgive() -> Knob[float]:
    return Knob(ONE_IN_THREE, low=0, high=1, doc="How often it lets a defection go.")


BOTS = (
    built_in(cooperator),
    built_in(defector),
    built_in(tit_for_tat),
    built_in(generous, forgive=_forgive()),
    built_in(pavlov),
    built_in(grudger, patience=Knob(0, low=0, high=MAX_ROUNDS, doc="Defections that it lets go.")),
    built_in(random, defect=Knob(0.5, low=0, high=1, doc="How often it defects.")),
    built_in(
        edger,
        forgive=_forgive(),
        cushion=Knob(0.0, low=-10_000, high=10_000, doc="Spare points that it wants first."),
    ),
)
