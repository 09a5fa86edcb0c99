"""Three card games as three designers would write them, and a short, tuned bot for each.

No game lists its bot in `bots`, so the learner never meets it in practice.
"""

import gamelab as gl

COLOURS = ["red", "blue", "green", "gold"]


def mason(
    view, actions, rng, hope=0.03, trust=0.82, slack=1.7, roof=0.06, gift=0.6, want=4.5, busy=1.6
):
    """Makes the move that most raises what its towers promise, and scraps little that helps."""
    me, turns = view["seat"], (len(view["deck"]) + 1) // 2
    hand, mine, theirs = view["hand"][me], view["built"][me], view["built"][1 - me]
    yards = [view["red_yard"], view["blue_yard"], view["green_yard"], view["gold_yard"]]
    seen = [card for pile in [hand, mine, theirs, *yards] for card in pile]

    def heights(cards, colour):
        return [card.height for card in cards if card.colour == colour]

    piles = {c: (heights(mine, c), heights(hand, c), heights(seen, c)) for c in COLOURS}
    waiting = sum(h > built[-1] for built, held, _ in piles.values() if built for h in held)
    used = min(trust, turns / (waiting + slack))

    def promise(built, held, gone):
        top, points = max(built, default=0), sum(built) - 14
        for height in range(top + 1, 10):
            points += height * (used if height in held else hope * turns * (height not in gone))
        if top == 10:
            return 2 * (points - 10)
        doubling = used if 10 in held else roof * turns * (2 - gone.count(10))
        return points * (1 + min(doubling, used)) if points > 0 else points * bool(built)

    def gain(move):
        if move == "draw":
            return want if waiting < busy * turns else -1.0  # a salvage makes the game longer
        card = move.arguments[0]
        built, held, gone = piles[card.colour]
        before, rest = promise(built, held, gone), [h for h in held if h != card.height]
        if move.verb == "salvage":
            return promise(built, [*held, card.height], gone) - before
        if move.verb == "build":
            return promise([*built, card.height], rest, gone) - before
        helps = max(heights(theirs, card.colour), default=99) < card.height
        after = promise(built, held if held.count(card.height) > 1 else rest, gone)
        return after - before - card.height * (0.02 + gift * helps)

    return max(actions, key=gain)


@gl.compiled
class Towers(gl.Game):
    """Build or scrap a card, then draw one or salvage a scrapped one. A colour's tower must rise.

    When the deck runs out, each tower pays its points less its footing, and double under a roof.
    """

    cards = gl.CsvKnob("towers.csv", key="name")
    footing = gl.Knob(14, low=0, high=40, doc="What it costs to start a tower.")
    carts = gl.Knob(5, low=0, high=20, doc="Times that a player may salvage.")

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    built = gl.Pile(each_seat=True)
    red_yard = gl.Pile()
    blue_yard = gl.Pile()
    green_yard = gl.Pile()
    gold_yard = gl.Pile()

    def start(self):
        self.deck.add(self.cards.deck)
        self.deck.shuffle()
        self.deck.deal(self.hand, 6)
        self.carts_left = [self.carts, self.carts]
        self.drawing, self.scrapped = False, None

    def yard(self, colour):
        yards = [self.red_yard, self.blue_yard, self.green_yard, self.gold_yard]
        return yards[COLOURS.index(colour)]

    def tower(self, seat, colour):
        return [card for card in self.built[seat] if card.colour == colour]

    def legal_actions(self):
        me = self.to_act
        if self.drawing:
            yield "draw"
            for colour in COLOURS:
                if self.carts_left[me] and self.yard(colour) and colour != self.scrapped:
                    yield "salvage", self.yard(colour)[-1]
            return
        for card in self.hand[me].kinds():
            tower = self.tower(me, card.colour)
            if not tower or card.height > tower[-1].height:
                yield "build", card
            yield "scrap", card

    @gl.verb
    def build(self, card):
        self.hand[self.to_act].move(card, self.built[self.to_act])
        self.drawing = True

    @gl.verb
    def scrap(self, card):
        self.hand[self.to_act].move(card, self.yard(card.colour))
        self.drawing, self.scrapped = True, card.colour

    @gl.verb
    def draw(self):
        self.deck.draw(self.hand[self.to_act])
        self.end_turn()

    @gl.verb
    def salvage(self, card):
        self.yard(card.colour).draw(self.hand[self.to_act])
        self.carts_left[self.to_act] -= 1
        self.end_turn()

    def end_turn(self):
        self.to_act, self.drawing, self.scrapped = 1 - self.to_act, False, None
        if self.deck:
            return
        for seat in (0, 1):
            for colour in COLOURS:
                if tower := self.tower(seat, colour):
                    points = sum(card.points for card in tower) - self.footing
                    self.scores[seat] += points * (2 if tower[-1].kind == "roof" else 1)
        self.finish([seat for seat in (0, 1) if self.scores[seat] == max(self.scores)])


SUITS = ["sun", "moon", "star", "wave"]
TOP_RANK = 7


def trick_power(card, led, trumps):
    suit, rank = card
    return rank + 20 if suit == trumps else rank + 10 if suit == led else 0


def navigator(view, actions, rng, trump=0.55, slow=0.6, side=0.65, fade=0.25, bonus=3.8, ruff=0.75):
    """Gives each card a chance of a trick, and plays for the best odds of making its bid."""
    me, trick, trumps = view["seat"], view["trick"], view["turned"][0][0]
    hand = view["hand"][me]
    seen = [*hand, *trick, *view["gone"], *view["turned"]]
    chances = {}
    for suit, rank in hand:
        above = TOP_RANK - rank - sum(s == suit and r > rank for s, r in seen)
        strong = trump + (1 - trump) * slow**above
        chances[suit, rank] = strong if suit == trumps else side * fade**above

    def worth(need, without):
        odds = [1.0]  # of each number of tricks
        for card, chance in chances.items():
            if card != without:
                odds = [
                    a * (1 - chance) + b * chance
                    for a, b in zip([*odds, 0.0], [0.0, *odds], strict=True)
                ]
        return sum(p * (tricks + bonus * (tricks == need)) for tricks, p in enumerate(odds))

    def value(move):
        if move.verb == "bid":
            return worth(move.arguments[0], None)
        card, need = move.arguments[0], view["bids"][me] - view["tricks"][me]
        led = trick[0][0] if trick else card[0]
        if any(trick_power(other, led, trumps) > trick_power(card, led, trumps) for other in trick):
            return worth(need, card)
        wins = chances[card] ** (1 - len(trick) / 2)
        wins = wins if card[0] == led else max(wins, ruff)
        return wins * (1 + worth(need - 1, card)) + (1 - wins) * worth(need, card)

    return max(actions, key=value)


@gl.compiled
class Tides(gl.Game):
    """Bid how many tricks you will take, and follow suit. The turned card's suit is trumps.

    A trick is a point, and an exact bid earns a bonus. Each of the three players leads one hand.
    """

    hand_size = gl.Knob(7, low=1, high=9)
    bonus = gl.Knob(5, low=0, high=20, doc="Points for an exact bid.")

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    turned = gl.Pile()
    trick = gl.Pile()
    gone = gl.Pile()

    seats = 3

    def start(self):
        self.deck.add([(suit, rank) for suit in SUITS for rank in range(1, TOP_RANK + 1)])
        self.hands_played = 0
        self.new_hand()

    def new_hand(self):
        self.gone.move_all(self.deck)
        self.turned.move_all(self.deck)
        self.deck.shuffle()
        self.deck.deal(self.hand, self.hand_size)
        self.deck.draw(self.turned)
        self.bids, self.tricks, self.to_act = [None] * 3, [0] * 3, self.hands_played

    def legal_actions(self):
        if self.bids[self.to_act] is None:
            return [("bid", tricks) for tricks in range(self.hand_size + 1)]
        hand = sorted(self.hand[self.to_act])
        following = [card for card in hand if self.trick and card[0] == self.trick[0][0]]
        return [("lay", card) for card in following or hand]

    @gl.verb
    def bid(self, tricks):
        self.bids[self.to_act] = tricks
        self.to_act = (self.to_act + 1) % 3

    @gl.verb
    def lay(self, card):
        self.hand[self.to_act].move(card, self.trick)
        self.to_act = (self.to_act + 1) % 3
        if len(self.trick) < 3:
            return
        powers = [trick_power(laid, self.trick[0][0], self.turned[0][0]) for laid in self.trick]
        self.to_act = (self.to_act + powers.index(max(powers))) % 3
        self.tricks[self.to_act] += 1
        self.trick.move_all(self.gone)
        if not self.hand[0]:
            self.score_hand()

    def score_hand(self):
        for seat in range(3):
            exact = self.tricks[seat] == self.bids[seat]
            self.scores[seat] += self.tricks[seat] + self.bonus * exact
        self.hands_played += 1
        if self.hands_played < 3:
            self.new_hand()
        else:
            self.finish([seat for seat in range(3) if self.scores[seat] == max(self.scores)])


TREASURE = {"shell": 1, "coin": 2, "pearl": 4, "crown": 7}
REEF = ["shell"] * 8 + ["coin"] * 6 + ["pearl"] * 1 + ["shark"] * 4
WRECK = ["coin"] * 3 + ["pearl"] * 5 + ["crown"] * 3 + ["shark"] * 7


def haul_points(haul):
    """Each treasure's value, and 5 more for every three of a kind."""
    return sum(
        value * haul.count(name) + 5 * (haul.count(name) // 3) for name, value in TREASURE.items()
    )


def diver(view, actions, rng, ahead=6.3, chase=0.1, panic=0.55, first=6.2):
    """Counts cards, and dives where the likely gain beats the likely loss. Bolder when behind."""
    me, haul = view["seat"], list(view["haul"])
    mine, theirs, points = view["scores"][me], view["scores"][1 - me], haul_points(haul)
    if "flee" in actions:
        return "spear"  # saving it for a bigger haul was tried, and loses
    if "surface" in actions and mine + points >= 60:
        return "surface"
    boldness = ahead + chase * (theirs - mine - points) + panic * max(0, theirs - 45)

    def gain(move):
        if move == "surface":
            return 0.0
        cards, spent = (REEF, view["reef_seen"]) if move == "reef" else (WRECK, view["wreck_seen"])
        total = 0.0
        for name in TREASURE:
            better = min(haul_points([*haul, name]), 60 - mine) - points
            total += (cards.count(name) - spent.count(name)) * (better + boldness)
        loss = points if "shark" in haul else first
        total -= (cards.count("shark") - spent.count("shark")) * loss
        return total / (len(cards) - len(spent))

    return max(actions, key=gain)


@gl.compiled
class Dive(gl.Game):
    """Turn cards from the safe reef or the rich wreck, and surface to bank them. 60 points win.

    A second shark takes your haul, unless you spend a spear. An empty deck is shuffled afresh.
    """

    reef = gl.Pile(seen_by="nobody")
    wreck = gl.Pile(seen_by="nobody")
    reef_seen = gl.Pile()
    wreck_seen = gl.Pile()

    def start(self):
        self.reef.add(REEF)
        self.wreck.add(WRECK)
        self.reef.shuffle()
        self.wreck.shuffle()
        self.haul, self.spears, self.dives = [], [2, 2], 0

    def legal_actions(self):
        if self.haul.count("shark") == 2:
            return ["spear", "flee"]
        return ["reef", "wreck", "surface"] if self.haul else ["reef", "wreck"]

    def play(self, action):
        me = self.to_act
        if action == "reef":
            self.turn_card(self.reef, self.reef_seen)
        elif action == "wreck":
            self.turn_card(self.wreck, self.wreck_seen)
        elif action == "spear":
            self.spears[me] -= 1
            self.haul.remove("shark")
        else:
            if action == "surface":
                self.scores[me] += haul_points(self.haul)
            self.end_dive()

    def turn_card(self, deck, seen):
        self.haul += deck.draw(seen)
        if not deck:
            seen.move_all(deck)
            deck.shuffle()
        if self.haul.count("shark") == 2 and not self.spears[self.to_act]:
            self.end_dive()

    def end_dive(self):
        self.haul, self.dives, self.to_act = [], self.dives + 1, 1 - self.to_act
        if max(self.scores) >= 60 or self.dives == 40:
            self.finish([seat for seat in (0, 1) if self.scores[seat] == max(self.scores)])
