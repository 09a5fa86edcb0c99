"""A user's own games, bots and variant, as the stored files beside this one knew them."""

from dataclasses import dataclass
from typing import Annotated

import gamelab as gl
from gamelab.games.lien.state import CHAIN, verb_of

LIMITS = {"patience": 3}


def grudge(view, actions, rng, memory, mercy=0.25):
    """Defects for a while after falling behind."""
    mine, theirs = view["points"][view["seat"]], view["points"][1 - view["seat"]]
    memory["sulk"] = LIMITS["patience"] if mine < theirs else max(memory.get("sulk", 0) - 1, 0)
    return "defect" if memory["sulk"] and rng.random() > mercy else "cooperate"


@gl.compiled(every_move=True)
def patient(view, actions, rng, memory, wait=3):
    memory["waited"] = memory.get("waited", 0) + 1
    for move in actions:
        if verb_of(move) == CHAIN and memory["waited"] > wait:
            memory["waited"] = 0
            return move
    return rng.choice(actions)


def bar(knobs, rounds):
    return (2.0 if knobs.mood == "kind" else 2.5) * rounds


moody = gl.variant(
    "dilemma",
    "moody",
    rules={"bar": bar},
    knobs={"mood": gl.Knob("kind", choices=["stern", "kind"])},
)


@dataclass
class Stride:
    name: str

    def __post_init__(self):
        self.most = 5 if self.name == "leap" else 0


def greedy(view, actions, rng):
    return actions[-1]


def note_stumble(game, seat):
    game.count("stumbles", seat)


class Race(gl.Game):
    """First to the goal."""

    goal = gl.Knob(12, low=1, high=99)
    bots = [greedy]
    mechanics = {"leaping": lambda view, action: action == "leap"}

    def start(self):
        self.turn = 0

    def legal_actions(self):
        return ["step", "leap"]

    def play(self, action):
        me, most = self.to_act, Stride(action).most
        gain = int(self.rng.integers(0, most)) if most else 2
        self.count("strides", me, amount=gain, turn=self.turn // 2, kind=action)
        if not gain:
            note_stumble(self, me)
        self.scores[me] += gain
        self.to_act, self.turn = 1 - me, self.turn + 1
        if self.scores[me] >= self.goal:
            self.finish(me)


def dearest(view, actions, rng):
    return max(actions, key=lambda move: move.arguments[0].points)


@gl.compiled
class Tricks(gl.Game):
    """Each seat lays a card, and the highest takes the points of all."""

    cards = gl.CsvKnob("cards.csv", key="name")
    seats = 3
    bots = [dearest]
    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    trick = gl.Pile()
    taken = gl.Pile()

    def start(self):
        self.deck.add(self.cards.deck)
        self.deck.shuffle()
        self.deck.deal(self.hand, 3)

    def legal_actions(self):
        for card in self.hand[self.to_act].kinds():
            yield "lay", card

    @gl.verb
    def lay(self, card):
        self.count("laid", self.to_act, card=card)
        self.hand[self.to_act].move(card, self.trick)
        self.to_act = (self.to_act + 1) % 3
        if len(self.trick) == 3:
            best = max(range(3), key=lambda seat: self.trick[seat].power)
            self.scores[best] += sum(one.points for one in self.trick)
            self.count("tricks")
            self.trick.move_all(self.taken)
        if not self.hand[self.to_act]:
            self.finish([seat for seat in range(3) if self.scores[seat] == max(self.scores)])


@gl.compiled
class Twenty(gl.Game):
    """In the style that lists its actions."""

    actions = ("one", "two")
    total: int
    turns: Annotated[list[int], 2]

    def start(self):
        pass

    def is_legal(self, action):
        return action == "one" or self.total < 19

    def play(self, action):
        self.total += 1 if action == "one" else 2
        self.turns[self.to_act] += 1
        if self.total == 20:
            self.finish(self.to_act)
        self.to_act = 1 - self.to_act
