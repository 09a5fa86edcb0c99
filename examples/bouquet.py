"""A small draft, for 2 to 5. Its cards are in bouquet.csv."""

import gamelab as gl

POSY = ("red", "yellow", "blue")


def florist(view, actions, rng):
    """Goes for beauty, and for the colour that its next posy lacks."""
    colours = [card.colour for card in view["vase"][view["seat"]]]
    wanted = min(POSY, key=colours.count)

    def appeal(move):
        card = move.arguments[0]
        return card.beauty + 0.6 * card.scent + 2 * (card.colour == wanted)

    return max(actions, key=appeal)


@gl.compiled
class Bouquet(gl.Game):
    """Everyone picks a flower at once, and passes the rest on, until none is left.

    A vase then scores its beauty, and a bonus for each posy of a red, a yellow and a blue flower.
    The sweetest vases win a prize. After the last day, most points wins.
    """

    cards = gl.CsvKnob("bouquet.csv", key="name")
    players = gl.Knob(3, low=2, high=5)
    days = gl.Knob(3, low=1, high=3)
    hand_size = gl.Knob(7, low=2, high=7)
    posy_bonus = gl.Knob(4, low=0, high=10)
    scent_prize = gl.Knob(5, low=0, high=12, doc="Shared by the vases with the most scent.")

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    vase = gl.Pile(each_seat=True)
    sold = gl.Pile()

    seats = "players"
    bots = [florist]

    def start(self):
        self.deck.add(self.cards.deck)
        self.deck.shuffle()
        self.day = 0
        self.new_day()

    def new_day(self):
        self.day += 1
        self.deck.deal(self.hand, self.hand_size)
        self.offer()

    def offer(self):
        self.ask(range(self.players), self.pick, self.hand)
        self.later(self.pass_on)

    @gl.verb
    def pick(self, card):
        """Pick a flower for your vase."""
        self.hand[self.to_act].move(card, self.vase[self.to_act])

    def pass_on(self):
        if self.hand[0]:
            self.hand.rotate(1 if self.day % 2 else -1)
            self.offer()
        else:
            self.end_day()

    def end_day(self):
        self.sell()
        if self.day < self.days:
            self.new_day()
        else:
            most = max(self.scores)
            self.finish([seat for seat in range(self.players) if self.scores[seat] == most])

    def sell(self):
        scents = [sum(card.scent for card in vase) for vase in self.vase]
        for seat, vase in enumerate(self.vase):
            colours = [card.colour for card in vase]
            posies = min(colours.count(colour) for colour in POSY)
            self.scores[seat] += sum(card.beauty for card in vase) + posies * self.posy_bonus
            if scents[seat] == max(scents):
                self.scores[seat] += self.scent_prize // scents.count(scents[seat])
            self.count("posies", seat, amount=posies)
            vase.move_all(self.sold)
