"""Small games whose answers are known."""

from array import array

import gamelab as gl
from gamelab.engine.records import dtype_of
from gamelab.jit.record_types import c_record
from gamelab.players.buffer import RolloutBuffer, begin_decision
from gamelab.players.features import encode
from gamelab.players.tokens import tokens_of


@gl.compiled
class Coin(gl.Game):
    """Seat 0 wins with chance 0.3 + lift / 20 + tilt / 100. Length is uniform on 1 to span."""

    lift = gl.Knob(0, low=0, high=12)
    tilt = gl.Knob(0, low=0, high=9)
    span = gl.Knob(101, low=1, high=1000)
    idle = gl.Knob(0, low=0, high=100)
    bots = [gl.compiled(lambda view, actions, rng: "toss")]
    counts = ["tries", "hits"]
    metrics = {"hit_rate": gl.rate("hits", per="tries")}

    def start(self):
        self.tries = self.hits = 0

    def legal_actions(self):
        return ["toss"]

    def play(self, action):
        first_wins = self.rng.random() < 0.3 + self.lift / 20 + self.tilt / 100
        self.length = 1 + int(self.rng.random() * self.span)
        # All the tries of a game hit or miss together, so they are far from independent.
        self.tries = int(self.rng.integers(1, 20))
        self.hits = self.tries if first_wins else 0
        self.finish(0 if first_wins else 1)


class Throw(gl.Game):
    """Rock, paper, scissors, where rock beats scissors only `edge` of the time, and a dud."""

    edge = gl.Knob(1.0, low=0.5, high=1)

    def start(self):
        self.thrown = []

    def legal_actions(self):
        return ["rock", "paper", "scissors", "dud"]

    def view(self, seat):
        return {}

    def play(self, action):
        self.thrown.append(action)
        self.to_act = 1
        if len(self.thrown) == 2:
            wins = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
            first, second = self.thrown
            if first == second:
                return self.finish(None)
            winner = 0 if second == "dud" or wins.get(first) == second else 1
            upset = sorted(self.thrown) == ["rock", "scissors"] and self.rng.random() > self.edge
            self.finish(1 - winner if upset else winner)


def thrower(action):
    def bot(view, actions, rng):
        return action

    bot.__name__ = action
    return bot


@gl.compiled
class HighCard(gl.Game):
    """Each seat has a secret number, and may swap it once for a new one."""

    top = gl.Knob(10, low=2, high=100)
    seat_counts = ["swaps"]
    mechanics = {"swapping": lambda view, action: action == "swap"}

    def fresh(self):
        return int(self.rng.integers(1, self.top + 1))

    def start(self):
        self.cards, self.swaps = [self.fresh(), self.fresh()], [0, 0]

    def legal_actions(self):
        return ["keep", "swap"]

    def play(self, action):
        if action == "swap":
            self.cards[self.to_act] = self.fresh()
            self.swaps[self.to_act] += 1
        self.to_act += 1
        if self.to_act == 2:
            tie = self.cards[0] == self.cards[1]
            self.finish(None if tie else int(self.cards[1] > self.cards[0]))

    def view(self, seat):
        cards = [card * (owner == seat) for owner, card in enumerate(self.cards)]
        return {"seat": seat, "cards": cards, "swaps": self.swaps}

    def redeal(self, seat):
        self.cards[1 - seat] = self.fresh()


_BUFFER = c_record(dtype_of(RolloutBuffer))


def features_of(table, seat=None):
    """Those of a seat's position; or of the position and each move of the seat to act."""
    seat, moves = (table.to_act, table.legal_actions()) if seat is None else (seat, [])
    numbers = array("q", tokens_of(table.noticed(seat), seat, table.seats, moves))
    begin_decision(_BUFFER, False)
    encode(_BUFFER, numbers.buffer_info()[0], len(moves))
    return [
        [(one.feature, one.value) for one in _BUFFER.entries[vector.start : vector.stop]]
        for vector in _BUFFER.vectors[: _BUFFER.vector_count]
    ]
