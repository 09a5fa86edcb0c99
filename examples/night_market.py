"""A small deck-builder. Its cards are in night_market.csv."""

import gamelab as gl


def showman(view, actions, rng, saves_until=4):
    """Goes for coins in the first nights, and then for fame."""
    early = view["night"] <= saves_until

    def appeal(move):
        if move.verb == "close":
            return 0
        card = move.arguments[0]
        coins, fame = card.coins or 0, card.fame or 0
        if move.verb == "play_card":
            return 100 + 20 * (card.stalls or 0) + (2 * coins + fame if early else coins + 2 * fame)
        return card.cost + (coins if early else fame)

    return max(actions, key=appeal)


@gl.compiled
class NightMarket(gl.Game):
    """Each night, draw a hand, put cards on your stalls, and spend their coins on one new card.

    A card earns its fame each time that it is played. After the last night, most fame wins.
    """

    cards = gl.CsvKnob("night_market.csv", key="name")
    players = gl.Knob(2, low=2, high=4)
    nights = gl.Knob(16, low=1, high=30)
    hand_size = gl.Knob(4, low=1, high=8)
    on_sale = gl.Knob(4, low=1, high=12)
    stalls = gl.Knob(2, low=1, high=5, doc="Cards that may be played in a night. Some add more.")

    stock = gl.Pile(seen_by="nobody")
    market = gl.Pile()
    unsold = gl.Pile()
    deck = gl.Pile(each_seat=True, seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    played = gl.Pile(each_seat=True)
    discard = gl.Pile(each_seat=True)

    seats = "players"
    bots = [showman]
    length_unit = "nights"

    def start(self):
        self.stock.add(self.cards.deck)
        self.stock.shuffle()
        self.stock.draw(self.market, self.on_sale)
        for seat in range(self.players):
            for card in self.cards:
                self.deck[seat].add([card] * (card.start or 0))
            self.deck[seat].shuffle()
            self.deck[seat].draw(self.hand[seat], self.hand_size)
        self.night, self.coins, self.free_stalls = 1, 0, self.stalls

    def legal_actions(self):
        hand = self.hand[self.to_act]
        if self.free_stalls and hand:
            for card in hand.kinds():
                yield "play_card", card
        else:
            yield "close"
            for card in self.market.kinds():
                if card.cost <= self.coins:
                    yield "buy", card

    @gl.verb
    def play_card(self, card):
        me = self.to_act
        self.hand[me].move(card, self.played[me])
        self.coins += card.coins or 0
        self.scores[me] += card.fame or 0
        self.free_stalls += (card.stalls or 0) - 1
        self.deck[me].draw(self.hand[me], card.draws or 0, refill=self.discard[me])

    @gl.verb
    def buy(self, card):
        self.market.move(card, self.discard[self.to_act])
        self.count("bought", self.to_act, card=card)
        self.close()

    @gl.verb
    def close(self):
        me = self.to_act
        self.count("takings", me, amount=self.coins, night=self.night)
        self.log(f"ends night {self.night} with {self.scores[me]} fame")
        self.market.move_all(self.unsold)
        self.stock.draw(self.market, self.on_sale, refill=self.unsold)
        self.played[me].move_all(self.discard[me])
        self.hand[me].move_all(self.discard[me])
        self.deck[me].draw(self.hand[me], self.hand_size, refill=self.discard[me])
        self.to_act, self.coins, self.free_stalls = (me + 1) % self.players, 0, self.stalls
        if self.to_act == 0 and self.night == self.nights:
            self.length, most = self.night, max(self.scores)
            self.finish([seat for seat in range(self.players) if self.scores[seat] == most])
        elif self.to_act == 0:
            self.night += 1
