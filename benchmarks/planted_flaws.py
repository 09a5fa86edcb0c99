"""Whether a default review finds flaws of many kinds that were planted in five sound games."""

import sys
import time
from pathlib import Path

from planted_cards import Siege

import gamelab as gl

BOUQUET = f"{Path(__file__).parent.parent / 'examples' / 'bouquet.py'}:Bouquet"


@gl.compiled
class Ferry(gl.Game):
    """Row as far as you dare, and moor to keep it. A wave loses the turn's rowing."""

    shore = gl.Knob(50, low=10, high=100)
    head_start = gl.Knob(3, low=0, high=40, doc="The second seat's.")
    turn_cap = gl.Knob(60, low=2, high=200)
    current = gl.Knob(0, low=0, high=1000, doc="The most that the river adds, at the very start.")
    length_unit = "turns"

    def start(self):
        self.scores, self.rowed = [0, self.head_start], 0
        lucky = int(self.rng.integers(2))
        self.scores[lucky] += self.current

    def legal_actions(self):
        return ["row", "moor"] if self.rowed else ["row"]

    @gl.verb
    def row(self):
        die = int(self.rng.integers(1, 7))
        self.rowed = 0 if die == 1 else self.rowed + die
        if not self.rowed or self.scores[self.to_act] + self.rowed >= self.shore:
            self.moor()

    @gl.verb
    def moor(self):
        self.scores[self.to_act] += self.rowed
        self.rowed, self.length = 0, self.length + 1
        if self.scores[self.to_act] >= self.shore:
            self.finish(self.to_act, end="landed")
        elif self.length >= self.turn_cap:
            self.finish(None, end="turn cap")
        else:
            self.to_act = 1 - self.to_act


@gl.compiled
class Orchard(gl.Game):
    """Each day, see what three jobs would yield, and do one. Fruit or honey wins a ribbon, and
    pruning adds to all later yields. Both seats get as many days."""

    fruit_goal = gl.Knob(40, low=5, high=400)
    honey_goal = gl.Knob(40, low=5, high=400)
    pruning = gl.Knob(1, low=0, high=5)
    pick_bonus = gl.Knob(0, low=0, high=30)
    windfall = gl.Knob(0, low=0, high=30, doc="Fruit for each earlier pruning, in one shake.")
    blind = gl.Knob(False, doc="Every job yields the same, by the throw of a die.")
    length_unit = "days"

    def start(self):
        self.fruit, self.honey, self.pruned = [0, 0], [0, 0], [0, 0]
        self.dawn()

    def dawn(self):
        self.yields = [int(self.rng.integers(0, 9)) for _ in range(2)]

    def legal_actions(self):
        return ["pick", "tend", "prune"] + ["shake"] * (self.windfall > 0)

    @gl.verb
    def pick(self):
        self.fruit[self.to_act] += self.yields[0] + self.pruned[self.to_act] + self.pick_bonus
        self.dusk()

    @gl.verb
    def tend(self):
        self.honey[self.to_act] += self.yields[1] + self.pruned[self.to_act]
        self.dusk()

    @gl.verb
    def prune(self):
        self.pruned[self.to_act] += self.pruning
        self.dusk()

    @gl.verb
    def shake(self):
        self.fruit[self.to_act] += self.windfall * self.pruned[self.to_act] ** 2
        self.pruned[self.to_act] = 0
        self.dusk()

    def dusk(self):
        me = self.to_act
        if self.blind:
            self.fruit[me], self.honey[me] = self.scores[me] + int(self.rng.integers(9)), 0
        self.scores[me] = max(self.fruit[me], self.honey[me] * self.fruit_goal // self.honey_goal)
        self.to_act, self.length = 1 - me, self.length + me
        self.dawn()
        best = max(self.scores)
        if me and best >= self.fruit_goal and min(self.scores) < best:
            winner = self.scores.index(best)
            if self.fruit[winner] == best:
                self.finish(winner, end="fruit")
            else:
                self.finish(winner, end="honey")
        elif self.length >= 200:
            self.finish(None, end="turn cap")


@gl.compiled
class Lockpick(gl.Game):
    """Two partners take turns to set a pin or pass it by, each seeing only their own die. They
    win by setting five pins that add up to enough."""

    needed = gl.Knob(21, low=5, high=30)

    def start(self):
        self.total, self.pins, self.passes = 0, 0, 4
        self.die = int(self.rng.integers(1, 7))

    def legal_actions(self):
        return ["set", "pass"] if self.passes else ["set"]

    def play(self, action):
        if action == "set":
            self.total, self.pins = self.total + self.die, self.pins + 1
        else:
            self.passes -= 1
        self.die, self.to_act = int(self.rng.integers(1, 7)), 1 - self.to_act
        if self.pins == 5:
            self.finish([0, 1] if self.total >= self.needed else None)


THREE = {"players": 3}
# Under strong play, the two cards in which Siege's decks differ are worth 10 points to the South.
SAME_DECKS = {f"cards.{card}.south": 2 for card in ("Slinger", "Sappers")}
SAME_DECKS |= {f"cards.{card}.south": 1 for card in ("Scout", "Masons")}
SOUND = [(Ferry, {}), (Orchard, {}), (Lockpick, {}), (Siege, SAME_DECKS), (BOUQUET, THREE)]
# Each flaw, its game, the knobs that plant it, and the kind and subject of the finding that it is.
PLANTED = [
    ("an unfair seat", Ferry, {"head_start": 25}, "seats", "seat_gap"),
    ("too many draws", Ferry, {"turn_cap": 6}, "ending", "no_winner_rate"),
    ("the deal decides", Ferry, {"current": 44}, "skill", "luck"),
    ("one move wins", Orchard, {"pick_bonus": 4, "fruit_goal": 60}, "strategy", "pick"),
    ("an end out of reach", Orchard, {"honey_goal": 300}, "ending", "honey"),
    ("a useless move", Orchard, {"pruning": 0}, "strategy", "prune"),
    ("a rush", Orchard, {"windfall": 10}, "strategy", "shake"),
    ("no skill", Orchard, {"blind": True}, "skill", "win_rate"),
    ("too easy", Lockpick, {"needed": 12}, "ending", "win_rate"),
    ("a strong faction", Siege, {}, "faction", "South"),
    ("a bargain", Siege, {"cards.Trebuchet.cost": 2}, "card", "Trebuchet"),
    ("a dud", BOUQUET, THREE | {"cards.Iris.beauty": -3}, "card", "Iris"),
    ("a missed target", Ferry, {"shore": 20}, "target", "median_length"),
]
TARGETS = {Ferry: {"median_length": (7, 16)}}


def flaws(game: object, knobs: dict[str, object]) -> tuple[list[tuple[str, str, object]], str]:
    began = time.process_time()
    found = gl.review(game, knobs=knobs, targets=TARGETS.get(game), progress=False).findings
    rows = found[found["verdict"] == "flaw"]
    listed = [*zip(rows["kind"], rows["subject"], rows["repair"], strict=True)]
    return listed, f"{time.process_time() - began:.0f} s"


def main(parts: list[str]) -> None:
    """The parts are `sound`, and the numbers of the planted flaws."""
    print("| game | found | flaws, with any repairs | CPU |\n| --- | --- | --- | --- |")
    for game, knobs in SOUND if "sound" in parts else ():
        found, seconds = flaws(game, knobs)
        name = game.rpartition(":")[2] if isinstance(game, str) else game.__name__
        print(f"| sound {name} | | {found} | {seconds} |", flush=True)
    for number, (name, game, knobs, wanted, subject) in enumerate(PLANTED):
        if str(number) in parts:
            found, seconds = flaws(game, knobs)
            is_found = any(kind == wanted and subject in about for kind, about, _ in found)
            print(f"| {name} | {'yes' if is_found else 'NO'} | {found} | {seconds} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["sound", *map(str, range(len(PLANTED)))])
