"""Four of OpenSpiel's games as a designer would write them, and a game with any number of cards."""

import gamelab as gl


@gl.compiled
class ConnectFour(gl.Game):
    """Drop a disc into one of seven columns. Four in a line wins."""

    def start(self):
        self.columns = [[] for _ in range(7)]

    def legal_actions(self):
        return [("drop", column) for column in range(7) if len(self.columns[column]) < 6]

    def owner(self, column, row):
        if 0 <= column < 7 and 0 <= row < len(self.columns[column]):
            return self.columns[column][row]
        return None

    @gl.verb
    def drop(self, column):
        me, row = self.to_act, len(self.columns[column])
        self.columns[column].append(me)
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            line = 1
            for way in (1, -1):
                step = way
                while self.owner(column + step * across, row + step * up) == me:
                    line += 1
                    step += way
            if line >= 4:
                return self.finish(me)
        if all(len(discs) == 6 for discs in self.columns):
            return self.finish(None)
        self.to_act = 1 - me


@gl.compiled
class Leduc(gl.Game):
    """One card each and one shared, from six. Bets are 2 and then 4, with two raises a round."""

    objective = "score"

    def start(self):
        self.deck = [0, 0, 1, 1, 2, 2]
        self.rng.shuffle(self.deck)
        self.hands = [self.deck.pop(), self.deck.pop()]
        self.board, self.put, self.raises, self.calls = None, [1, 1], 0, 0

    def view(self, seat):
        return {"card": self.hands[seat], "board": self.board, "put": self.put}

    def legal_actions(self):
        moves = ["call"]
        if self.put[0] != self.put[1]:
            moves.append("fold")
        if self.raises < 2:
            moves.append("raise")
        return moves

    def play(self, action):
        me, other = self.to_act, 1 - self.to_act
        self.to_act = other
        if action == "fold":
            self.pay(other)
        elif action == "raise":
            self.put[me] = self.put[other] + (2 if self.board is None else 4)
            self.raises += 1
        else:
            self.put[me] = self.put[other]
            self.calls += 1
            if self.raises or self.calls == 2:
                self.end_round()

    def end_round(self):
        if self.board is None:
            self.board, self.raises, self.calls, self.to_act = self.deck.pop(), 0, 0, 0
            return
        first, second = [card + 3 * (card == self.board) for card in self.hands]
        self.pay(None if first == second else 0 if first > second else 1)

    def pay(self, winner):
        if winner is not None:
            self.scores[winner] = self.put[1 - winner]
            self.scores[1 - winner] = -self.put[1 - winner]
        self.finish(winner)


@gl.compiled
class Nim(gl.Game):
    """Take any number from one heap. Whoever takes the last loses."""

    def start(self):
        self.heaps = [1, 3, 5, 7]

    def legal_actions(self):
        for heap, size in enumerate(self.heaps):
            for count in range(1, size + 1):
                yield "take", heap, count

    @gl.verb
    def take(self, heap, count):
        self.heaps[heap] -= count
        self.to_act = 1 - self.to_act
        if not any(self.heaps):
            self.finish(self.to_act)


SIDE = 5
AROUND = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


@gl.compiled
class Hex(gl.Game):
    """The first seat joins the top to the bottom, and the second the left to the right."""

    def start(self):
        self.board = [[None] * SIDE for _ in range(SIDE)]

    def legal_actions(self):
        for row in range(SIDE):
            for column in range(SIDE):
                if self.board[row][column] is None:
                    yield "place", row, column

    @gl.verb
    def place(self, row, column):
        me = self.to_act
        self.board[row][column] = me
        group = [(row, column)]
        for row, column in group:
            for down, across in AROUND:
                r, c = row + down, column + across
                is_mine = 0 <= r < SIDE and 0 <= c < SIDE and self.board[r][c] == me
                if is_mine and (r, c) not in group:
                    group.append((r, c))
        reached = [cell[me] for cell in group]
        if 0 in reached and SIDE - 1 in reached:
            return self.finish(me)
        self.to_act = 1 - me


IN_OPENSPIEL = {
    ConnectFour: "connect_four",
    Leduc: "leduc_poker",
    Nim: "nim",
    Hex: "hex(board_size=5)",
}


@gl.compiled
class Collection(gl.Game):
    """Draw through a deck of different cards, and keep each or pass it to the other seat."""

    cards = gl.Knob(30)
    deck = gl.Pile(seen_by="nobody")
    kept = gl.Pile(each_seat=True)

    def start(self):
        self.deck.add([f"card {number}" for number in range(self.cards)])
        self.deck.shuffle()
        self.owner = {}

    def legal_actions(self):
        return ["keep", "pass"]

    def play(self, action):
        taker = self.to_act if action == "keep" else 1 - self.to_act
        self.owner[self.deck.draw(self.kept[taker])[0]] = taker
        self.to_act = 1 - self.to_act
        if not self.deck:
            self.finish(self.owner[min(self.owner)])
