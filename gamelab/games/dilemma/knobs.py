"""The dilemma's knobs."""

from gamelab.engine.knobs import Knob, Setting
from gamelab.games.arena import ArenaKnobs, check_not_above

MAX_ROUNDS = 1000


class Knobs(ArenaKnobs):
    min_rounds = Knob(40, low=1, high=MAX_ROUNDS, doc="The shortest match.")
    max_rounds = Knob(60, low=1, high=MAX_ROUNDS, doc="The longest match.")
    noise = Knob(0.04, low=0, high=1, doc="The chance that a move flips in transit.")
    bar = Knob(2.0, low=-1000, high=1000, doc="Points a round that the higher total must reach.")
    reward = Knob(3.0, low=-1000, high=1000, doc="Points each when both cooperate.")
    temptation = Knob(5.0, low=-1000, high=1000, doc="Points for defecting on a cooperator.")
    sucker = Knob(0.0, low=-1000, high=1000, doc="Points for cooperating with a defector.")
    punishment = Knob(1.0, low=-1000, high=1000, doc="Points each when both defect.")


def check(setting: Setting) -> None:
    check_not_above(setting, "min_rounds", "max_rounds")
