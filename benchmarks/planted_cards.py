"""Whether a default card report finds faults that were planted in a market, a draft and a duel.

Each faulty sheet has one card that is too good and one that is too poor. The report's limits were
set on the first two sheets of each game, and the last two were kept to confirm them.
"""

import sys
import warnings
from pathlib import Path

import gamelab as gl

EXAMPLES = Path(__file__).parent.parent / "examples"
SOUND_SEEDS = 4


def captain(view, actions, rng):
    """Plays its dearest card that it can."""
    return max(actions, key=lambda move: move.arguments[0].cost if move.arguments else -1)


@gl.compiled
class Siege(gl.Game):
    """Spend a growing purse on cards. A blow lands at once, and a battery on each later turn, less
    the rival's walls. The first castle to fall loses."""

    cards = gl.CsvKnob("siege.csv", key="name", copies=None)
    side = gl.Faction(["North", "South"], cards="cards")
    deck = gl.Pile(each_seat=True, seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    field = gl.Pile(each_seat=True)
    bots = [captain]

    def start(self):
        self.scores, self.turn, self.purse = [24, 27], 1, 1
        for seat in (0, 1):
            self.deck[seat].add(self.side[seat].deck)
            self.deck[seat].shuffle()
            self.deck[seat].draw(self.hand[seat], 4)

    def legal_actions(self):
        hand = self.hand[self.to_act].kinds()
        return [("send", card) for card in hand if card.cost <= self.purse] + ["halt"]

    @gl.verb
    def send(self, card):
        me = self.to_act
        self.hand[me].move(card, self.field[me])
        self.deck[me].draw(self.hand[me], card.draws)
        self.purse -= card.cost
        self.scores[me] += card.mend
        self.strike(card.blow)

    @gl.verb
    def halt(self):
        self.turn += self.to_act
        self.to_act = me = 1 - self.to_act
        self.purse = min(self.turn, 8)
        self.deck[me].draw(self.hand[me])
        walls = sum(card.wall for card in self.field[1 - me])
        hunger = max(self.turn - 12, 0)
        self.strike(max(sum(card.battery for card in self.field[me]) - walls, 0) + hunger)

    def strike(self, amount):
        self.scores[1 - self.to_act] -= amount
        if self.scores[1 - self.to_act] <= 0:
            self.finish(self.to_act)


# By game, each sheet's edits: the card that is made too good, and the one that is made too poor.
PLANTS = {
    f"{EXAMPLES / 'night_market.py'}:NightMarket": [
        ({"Drummer.cost": 2}, {"Juggler.cost": 7}),
        ({"Noodle Pot.fame": 5}, {"Fire Eater.fame": 1}),
        ({"Dragon Dance.cost": 4}, {"Errand Boy.cost": 7}),
        ({"Porter.fame": 4}, {"Puppet Show.fame": 0, "Puppet Show.coins": 1}),
    ],
    f"{EXAMPLES / 'bouquet.py'}:Bouquet": [
        ({"Poppy.beauty": 8}, {"Lily.beauty": -3}),
        ({"Jasmine.beauty": 7}, {"Iris.beauty": -3}),
        ({"Freesia.beauty": 6}, {"Daisy.beauty": -2}),
        ({"Cornflower.beauty": 8}, {"Rose.beauty": -4}),
    ],
    Siege: [
        ({"Trebuchet.cost": 2}, {"Archers.cost": 8}),
        ({"Sally.blow": 10}, {"Ballista.battery": 0}),
        ({"Tower.cost": 1}, {"Sappers.cost": 8}),
        ({"Scout.battery": 2}, {"Ram.blow": 1}),
    ],
}


def flags(game: object, edits: dict[str, int], seed: int) -> dict[str, str]:
    knobs = {f"cards.{cell}": value for cell, value in edits.items()}
    with warnings.catch_warnings(action="ignore"):
        run = gl.sweep(game, knobs=knobs, seed=seed, progress=False)
        table = gl.card_report(run, reprice=False, progress=False)
    return {row.card: row.flag for row in table.itertuples() if row.flag}


def main(parts: list[str]) -> None:
    """The parts are `tuning`, `confirming` and `sound`."""
    print("| game | sheet | too good | too poor | other flags |\n| --- | --- | --- | --- | --- |")
    for game, sheets in PLANTS.items():
        name = game.rpartition(":")[2] if isinstance(game, str) else game.__name__
        for number, (good, poor) in enumerate(sheets):
            if (part := "tuning" if number < 2 else "confirming") in parts:
                found = flags(game, good | poor, number)
                cards = (next(iter(edits)).partition(".")[0] for edits in (good, poor))
                verdicts = " | ".join(f"{card}: {found.pop(card, 'MISSED')}" for card in cards)
                print(f"| {name} | {part} | {verdicts} | {found or ''} |", flush=True)
        for seed in range(SOUND_SEEDS * ("sound" in parts)):
            print(f"| {name} | sound | | | {flags(game, {}, seed) or ''} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["tuning", "confirming", "sound"])
