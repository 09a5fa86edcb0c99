"""A user's own games and bots, as the stored files beside this one knew them."""

from typing import Annotated

import gamelab as gl
from gamelab.engine.cards import SPADES, rank, suit
from gamelab.games.lien.state import CHAIN, lead_of, verb_of

LIMITS = {"patience": 3}


def grudge(view, actions, rng, memory, mercy=0.25):
    """Defects for a while after falling behind."""
    mine, theirs = view["points"][view["seat"]], view["points"][1 - view["seat"]]
    memory["sulk"] = LIMITS["patience"] if mine < theirs else max(memory.get("sulk", 0) - 1, 0)
    return "defect" if memory["sulk"] and rng.random() > mercy else "cooperate"


@gl.compiled
def closer(view, actions, rng):
    for move in actions:
        if verb_of(move) == CHAIN and suit(lead_of(move)) == SPADES and rank(lead_of(move)) > 8:
            return move
    return rng.choice(actions)


def greedy(view, actions, rng):
    return actions[-1]


class Race(gl.Game):
    """First to the goal."""

    goal = gl.Knob(12, low=1, high=99)
    bots = [greedy]
    seat_counts = ["leaps"]
    metrics = {"leaps_a_game": gl.mean("leaps")}

    def start(self):
        self.leaps = [0, 0]

    def legal_actions(self):
        return ["step", "leap"]

    def play(self, action):
        me = self.to_act
        self.leaps[me] += action == "leap"
        self.scores[me] += int(self.rng.integers(0, 5)) if action == "leap" else 2
        self.to_act = 1 - me
        if self.scores[me] >= self.goal:
            self.finish(me)


@gl.compiled
class FastRace(gl.Game):
    goal = gl.Knob(12, low=1, high=99)
    actions = ("step", "leap")
    seat_counts = ["leaps"]

    leaps: Annotated[list[int], 2]

    def start(self):
        pass

    def play(self, action):
        me = self.to_act
        self.leaps[me] += action == "leap"
        self.scores[me] += self.rng.integers(0, 5) if action == "leap" else 2
        self.to_act = 1 - me
        if self.scores[me] >= self.goal:
            self.finish(me)
