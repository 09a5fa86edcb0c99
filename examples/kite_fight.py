"""A duel of factions, in which some cards ask questions. The decks are in kite_fight.csv."""

import gamelab as gl


def fierce(view, actions, rng):
    """Flies the card that gains most, lets its weakest cards go, and hides a trap on top."""

    def worth(move):
        card = move.arguments[0]
        return card.cut + card.climb + 2 * (card.effect is not None)

    named = [move for move in actions if move.arguments]
    if not named or named[0].verb in ("hide", "give_way"):
        return actions[0]
    return max(named, key=worth) if named[0].verb in ("fly", "keep") else min(named, key=worth)


@gl.compiled
class KiteFight(gl.Game):
    """Two kites take turns to spend wind on cards. A kite with no height left loses.

    After the last round, the higher kite wins.
    """

    cards = gl.CsvKnob("kite_fight.csv", key="name")
    kite = gl.Faction(["Hawk", "Carp", "Moth"], cards="cards")
    height = gl.Knob([18, 20], low=1, high=60, doc="Each seat's, at the start.")
    breeze = gl.Knob(3, low=1, high=8, doc="Wind to spend in a turn.")
    trap_cut = gl.Knob(3, low=0, high=10, doc="Height lost by drawing a snag.")
    rounds = gl.Knob(20, low=1, high=60)

    deck = gl.Pile(each_seat=True, seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    spotted = gl.Pile(each_seat=True, seen_by="owner")
    discard = gl.Pile(each_seat=True)
    lost = gl.Pile()

    bots = [fierce]

    def start(self):
        self.scores, self.round, self.wind = list(self.height), 1, self.breeze
        for seat in (0, 1):
            self.deck[seat].add(self.kite[seat].deck)
            self.deck[seat].shuffle()
            self.draw(seat, 4)

    def legal_actions(self):
        flyable = [card for card in self.hand[self.to_act].kinds() if card.wind <= self.wind]
        return [("fly", card) for card in flyable] + ["rest"]

    @gl.verb
    def fly(self, card):
        me, rival = self.to_act, 1 - self.to_act
        self.hand[me].move(card, self.discard[me])
        self.wind -= card.wind
        self.scores[me] += card.climb
        self.scores[rival] -= card.cut
        if card.effect == "squall":
            extra = len(self.hand[rival]) - 3
            self.ask(rival, self.drop, self.hand[rival], least=extra, most=extra)
            self.ask(me, self.trash, self.hand[me], least=0, most=2)
            self.later(self.draw_as_many)
        elif card.effect == "tangle":
            self.ask(rival, self.give_way, ["height", "card"] if self.hand[rival] else ["height"])
        elif card.effect == "lookout":
            self.deck[me].draw(self.spotted[me], 3)
            self.ask(me, self.keep, self.spotted[me])
        elif card.effect == "trap":
            self.ask(me, self.hide, range(min(len(self.deck[rival]), 3) + 1))
        self.later(self.see_who_falls)

    @gl.verb
    def drop(self, card):
        """Discard from your hand."""
        self.hand[self.to_act].move(card, self.discard[self.to_act])

    @gl.verb
    def trash(self, card):
        """Trash cards, and draw as many."""
        self.hand[self.to_act].move(card, self.lost)

    def draw_as_many(self):
        self.draw(self.to_act, len(self.answers))

    @gl.verb
    def give_way(self, what):
        """Lose two height, or a card."""
        if what == "height":
            self.scores[self.to_act] -= 2
        else:
            self.ask(self.to_act, self.drop, self.hand[self.to_act])

    @gl.verb
    def keep(self, card):
        """Keep one of these, and discard the rest."""
        self.spotted[self.to_act].move(card, self.hand[self.to_act])
        self.spotted[self.to_act].move_all(self.discard[self.to_act])

    @gl.verb
    def hide(self, depth):
        """Hide a snag in your rival's deck, under so many cards."""
        self.lost.add(self.cards["Snag"])
        self.lost.move("Snag", self.deck[1 - self.to_act], depth=depth)

    @gl.verb
    def rest(self):
        self.draw(self.to_act, 2)
        self.to_act, self.wind = 1 - self.to_act, self.breeze
        self.round += self.to_act == 0
        self.see_who_falls()

    def draw(self, seat, count):
        for card in self.deck[seat].draw(self.hand[seat], count, refill=self.discard[seat]):
            if card == "Snag":
                self.hand[seat].move(card, self.lost)
                self.scores[seat] -= self.trap_cut

    def see_who_falls(self):
        if min(self.scores) <= 0 or self.round > self.rounds:
            self.finish([seat for seat in (0, 1) if self.scores[seat] == max(self.scores)])
