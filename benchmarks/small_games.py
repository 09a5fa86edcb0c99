"""Small games as a user would write them, with no features, and a known player for each."""

from functools import cache

import numpy as np

import gamelab as gl


@cache
def pig_holds(goal):
    """Whether the optimal player holds, by own score, other's score and pot: value iteration."""
    wins = np.full((goal, goal, goal + 6), 0.5)
    mine, theirs, pot = np.indices(wins.shape)
    done = mine + pot >= goal
    while True:
        wins[done] = 1
        before, after = wins.copy(), 1 - wins[:, :, 0].T
        hold = after[np.minimum(mine + pot, goal - 1), theirs]
        roll = np.zeros_like(wins)
        for held in range(goal - 1, -1, -1):
            roll[:, :, held] = (after + wins[:, :, held + 2 : held + 7].sum(2)) / 6
            best = np.maximum(roll[:, :, held], hold[:, :, held] * (held > 0))
            wins[:, :, held] = np.where(done[:, :, held], 1, best)
        if np.abs(wins - before).max() < 1e-7:
            return done | ((hold > roll) & (pot > 0))


def optimal(view, actions, rng):
    """Pig, solved."""
    mine, theirs = view["scores"][view["seat"]], view["scores"][1 - view["seat"]]
    return "hold" if pig_holds(100)[mine, theirs, view["pot"]] else "roll"


class Pig(gl.Game):
    """Roll to fill a pot, and bank it before you roll a 1. Banking 100 wins."""

    def start(self):
        self.pot = 0

    def legal_actions(self):
        return ["roll", "hold"] if self.pot else ["roll"]

    def play(self, action):
        me = self.to_act
        if action == "hold":
            self.scores[me] += self.pot
        else:
            die = int(self.rng.integers(1, 7))
            if die > 1:
                self.pot += die
                return
        self.pot, self.to_act = 0, 1 - me
        if self.scores[me] >= 100:
            self.finish(me)


@gl.compiled
class CompiledPig(Pig):
    pass


# Each card's cost, coins, cards drawn and points.
CARDS = {
    "penny": (0, 1, 0, 0),
    "hut": (2, 0, 0, 1),
    "shilling": (3, 2, 0, 0),
    "scout": (4, 0, 2, 0),
    "farm": (5, 0, 0, 3),
    "trader": (5, 2, 1, 0),
    "crown": (6, 3, 0, 0),
    "castle": (8, 0, 0, 6),
}


def only_money(view, actions, rng):
    """Buys a castle if it can, and otherwise the best coin."""
    wanted = ("buy castle", "buy crown", "buy shilling", "pass")
    return next(action for action in wanted if action in actions)


class Market(gl.Game):
    """Draw five, buy one card, and shuffle it in. When the castles are gone, most points wins."""

    def start(self):
        self.decks, self.turn, self.castles = [[], []], 0, 8
        self.owned = [["penny"] * 7 + ["hut"] * 3 for _ in range(2)]
        self.draw_hand()

    def draw_hand(self):
        deck, owned = self.decks[self.to_act], self.owned[self.to_act]
        self.coins, draws, hand = 0, 5, []
        while draws and len(hand) < len(owned):
            if not deck:
                deck += owned
                for card in hand:
                    deck.remove(card)
                self.rng.shuffle(deck)
            hand.append(deck.pop())
            self.coins, draws = self.coins + CARDS[hand[-1]][1], draws - 1 + CARDS[hand[-1]][2]

    def legal_actions(self):
        return ["pass", *(f"buy {name}" for name, card in CARDS.items() if card[0] <= self.coins)]

    def play(self, action):
        if name := action.partition(" ")[2]:
            self.owned[self.to_act].append(name)
            self.scores[self.to_act] += CARDS[name][3]
            self.castles -= name == "castle"
        self.turn, self.to_act = self.turn + 1, 1 - self.to_act
        if self.castles and self.turn < 60:
            self.draw_hand()
        else:
            self.finish([seat for seat in range(2) if self.scores[seat] == max(self.scores)])

    def view(self, seat):
        shown = ("coins", "turn", "castles", "scores", "owned")
        return {"seat": seat} | {name: getattr(self, name) for name in shown}


PLACES = tuple("012345678")
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@gl.compiled
class Noughts(gl.Game):
    """Noughts and crosses. A cell is 0, or 1 more than the seat that has marked it."""

    def start(self):
        self.cells, self.marks = [0] * 9, 0

    def legal_actions(self):
        return [name for at, name in enumerate(PLACES) if not self.cells[at]]

    def play(self, action):
        me = self.to_act
        self.cells[int(action)], self.marks, self.to_act = me + 1, self.marks + 1, 1 - me
        for a, b, c in LINES:
            if self.cells[a] == self.cells[b] == self.cells[c] == me + 1:
                self.finish(me)
                return
        if self.marks == 9:
            self.finish(None)


@cache
def noughts_worth(cells, mark):
    """To the player about to make `mark`, with perfect play: 1, 0 or -1."""
    if any(cells[a] == cells[b] == cells[c] != 0 for a, b, c in LINES):
        return -1
    return max((worth for worth, _ in noughts_moves(cells, mark)), default=0)


def noughts_moves(cells, mark):
    free = (at for at, cell in enumerate(cells) if not cell)
    return [(-noughts_worth((*cells[:at], mark, *cells[at + 1 :]), 3 - mark), at) for at in free]


def perfect(view, actions, rng):
    """Noughts and crosses, solved. It picks at random among the best moves."""
    moves = noughts_moves(tuple(view["cells"]), view["seat"] + 1)
    return str(rng.choice([at for worth, at in moves if worth == max(moves)[0]]))


@gl.compiled
class ConnectFour(gl.Game):
    """A seat's discs are bits, seven to a column, of which the top one stays empty."""

    def start(self):
        self.discs, self.heights, self.played, self.last = [0, 0], [0] * 7, 0, 0

    def legal_actions(self):
        return [PLACES[column] for column in range(7) if self.heights[column] < 6]

    def play(self, action):
        me, column = self.to_act, int(action)
        self.discs[me] |= 1 << (7 * column + self.heights[column])
        self.heights[column] += 1
        self.played, self.last, self.to_act = self.played + 1, column, 1 - me
        for step in (1, 6, 7, 8):
            pairs = self.discs[me] & self.discs[me] >> step
            if pairs & pairs >> 2 * step:
                self.finish(me)
                return
        if self.played == 42:
            self.finish(None)


@gl.compiled
class Tosses(gl.Game):
    """Each toss of a coin gives a seat a point. All are tossed, and the most points win."""

    tosses = gl.Knob(3, low=1, high=1001)

    def start(self):
        pass

    def legal_actions(self):
        return ["toss"]

    def play(self, action):
        self.scores[self.rng.integers(2)] += 1
        self.to_act = 1 - self.to_act
        if self.scores[0] + self.scores[1] == self.tosses:
            self.finish(int(self.scores[1] > self.scores[0]))


@gl.compiled
class Countdown(gl.Game):
    """Take 1, 2 or 3 counters, and the last wins. A multiple of 4 is lost for the mover."""

    pile = gl.Knob(20, low=1, high=200, doc="Counters at the start.")

    def start(self):
        self.counters = self.pile

    def legal_actions(self):
        return [("take", count) for count in (1, 2, 3) if count <= self.counters]

    @gl.verb
    def take(self, count):
        self.counters -= count
        if self.counters == 0:
            return self.finish(self.to_act)
        self.to_act = 1 - self.to_act


SIGNS = ["rock", "paper", "scissors"]
STAKES = [2, 1, 1]  # what a win with each sign pays
BEST_MIX = {"rock_rate": 0.25, "paper_rate": 0.5, "scissors_rate": 0.25}


@gl.compiled
class Throws(gl.Game):
    """Rock, paper, scissors for unequal stakes. Its one equilibrium is `BEST_MIX`."""

    sign = gl.Secret()

    objective = "score"
    seat_counts = ["thrown"]
    metrics = {f"{name}_rate": gl.rate(f"thrown == {at}") for at, name in enumerate(SIGNS)}

    def start(self):
        self.thrown = [-1, -1]

    def legal_actions(self):
        return [("throw", name) for name in SIGNS]

    @gl.verb
    def throw(self, name):
        self.sign.choose(self.to_act, name, among=SIGNS)
        self.to_act = 1 - self.to_act
        if self.to_act == 0:
            self.show()

    def show(self):
        self.thrown = [SIGNS.index(self.sign[seat]) for seat in (0, 1)]
        if self.thrown[0] == self.thrown[1]:
            return self.finish(None)
        winner = 0 if (self.thrown[0] - self.thrown[1]) % 3 == 1 else 1
        self.scores[winner] = STAKES[self.thrown[winner]]
        self.scores[1 - winner] = -self.scores[winner]
        self.finish(winner)
