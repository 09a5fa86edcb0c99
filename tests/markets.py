"""A small game that counts and logs."""

import gamelab as gl

PRICES = {"Mine": 1, "Forge": 3, "<b>Bank</b>": 5}


class Ware(str):
    """Text with more to it, as a card is."""


def pay(game, seat, ware):
    game.count("bought", seat, card=Ware(ware), turn=game.turn)
    game.log(f"pays {PRICES[ware]}")


class Stall(gl.Game):
    """Each turn a seat rolls its coins and may buy one ware, which scores its price."""

    rounds = gl.Knob(4, low=1, high=30)
    seat_counts = ["forges"]
    metrics = {"forge_rate": gl.rate("forges > 0")}

    def start(self):
        self.turn, self.forges = 1, [0, 0]
        self.log("The stall opens.")
        self.roll()

    def roll(self):
        self.coins = int(self.rng.integers(1, 7))
        self.count("coins", self.to_act, amount=self.coins, turn=self.turn)
        self.count("rolls")

    def legal_actions(self):
        return ["pass", *(ware for ware, price in PRICES.items() if price <= self.coins)]

    def play(self, action):
        seat = self.to_act
        if action in PRICES:
            pay(self, seat, action)
            self.scores[seat] += PRICES[action]
            self.forges[seat] += action == "Forge"
        else:
            self.count("rich_passes" if self.coins > 3 else "poor_passes", seat)
        self.to_act, self.turn = 1 - seat, self.turn + seat
        if self.turn <= self.rounds:
            return self.roll()
        first, second = self.scores
        self.finish(None if first == second else int(second > first))


def dearest(view, actions, rng):
    return actions[-1]
