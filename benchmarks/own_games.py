"""What a user's game costs: in a sweep beside a loop of their own, and compiled beside plain."""

import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import classics
import numpy as np
import small_games as small
from harness import Row, Work, openspiel_games, race, show

import gamelab as gl
from gamelab import games

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from bouquet import Bouquet
from lighthouse import Lighthouse
from night_market import NightMarket


def steady(view, actions, rng):
    return "hold" if view["pot"] >= 20 else "roll"


def fussy(view, actions, rng):
    """`steady`, written so that gamelab cannot tell that it leaves its view alone."""
    return steady(view, actions, rng)


class LeanPig(small.Pig):
    """With the cheapest view that there could be, which leaves a sweep's costs the most bare."""

    bots = [steady]

    def view(self, seat):
        return {"seat": seat, "pot": self.pot, "scores": self.scores}


class CopiedPig(LeanPig):
    bots = [fussy]


@gl.compiled
class BareDraft(Bouquet):
    """The same rules, with a pile for the sealed picks and a spare one to pass the hands."""

    picked = gl.Pile(each_seat=True, seen_by="owner")
    spare = gl.Pile(seen_by="nobody")

    def offer(self):
        self.to_act = 0

    def legal_actions(self):
        return [("pick", card) for card in self.hand[self.to_act].kinds()]

    @gl.verb
    def pick(self, card):
        self.hand[self.to_act].move(card, self.picked[self.to_act])
        self.to_act += 1
        if self.to_act < self.players:
            return
        for seat in range(self.players):
            self.picked[seat].move_all(self.vase[seat])
        if not self.hand[0]:
            self.end_day()
            return
        hands = self.hand[::-1] if self.day % 2 else self.hand
        hands[0].move_all(self.spare)
        for place in range(1, self.players):
            hands[place].move_all(hands[place - 1])
        self.spare.move_all(hands[-1])
        self.offer()


def uncompiled(game: Any) -> Any:
    own = {name: one for name, one in vars(game).items() if not name.startswith("_")}
    return type(game.__name__, (gl.Game,), own | {"__module__": game.__module__})


def swept(game: Any, deals: int, **knobs: int) -> Work:
    return lambda: len(gl.sweep(game, knobs=knobs, deals=deals, jobs=1, progress=False))


def bare_loop(game: Any, deals: int) -> Work:
    """All games and bots share one generator. Nothing is checked, copied or kept."""
    rules, rng = games.rulebook(game), np.random.default_rng(0)
    setting, bot = rules.setting(), game.bots[0]
    as_moves = rules.verbs.moves if rules.verbs else None

    def play() -> float:
        for _ in range(deals):
            one = rules.unstarted(setting, rng)
            one.start()
            while (seat := one.to_act) is not None:
                actions = as_moves(one.legal_actions()) if as_moves else one.legal_actions()
                one.play(bot(one.view(seat), actions, rng))
        return deals

    return play


def beside_openspiel() -> Iterator[Row]:
    ratios = []
    for game, name in classics.IN_OPENSPIEL.items():
        ours, beside = swept(game, 50_000), f"OpenSpiel `{name}`, `evaluate_bots`"
        yield (row := race(f"{game.__name__}, compiled", ours, beside, openspiel_games(name)))
        ratios.append(row.ratio)
    yield Row("those four", "", "their geometric mean", "", statistics.geometric_mean(ratios), 2.2)


def by_cards() -> Iterator[Row]:
    plain = uncompiled(classics.Collection)
    for cards in (30, 300, 3000):
        ours, theirs = (
            swept(game, deals // cards, cards=cards)
            for game, deals in ((classics.Collection, 1_500_000), (plain, 30_000))
        )
        yield race(f"a game of {cards:,} cards, compiled", ours, "plain", theirs, 1)


def rows() -> Iterator[Row]:
    with mock.patch.dict(os.environ, GAMELAB_AUTO_COMPILE="0"):
        yield from beside_plain()
        yield from by_cards()
    yield from beside_openspiel()


def beside_plain() -> Iterator[Row]:
    market, lighthouse = uncompiled(NightMarket), uncompiled(Lighthouse)
    for name, game, deals in (
        ("Pig to 100", LeanPig, 1500),
        ("Pig to 100 with each view copied", CopiedPig, 1500),
        ("Night Market", market, 150),
    ):
        work = f"{name}, plain, by time taken"
        row = race(work, swept(game, deals), "a bare loop", bare_loop(game, deals))
        row.ratio, row.at_most = 1 / row.ratio, 2
        yield row
    yield race(
        "Night Market, compiled", swept(NightMarket, 15_000), "plain", swept(market, 300), 50
    )
    yield race("Lighthouse, compiled", swept(Lighthouse, 30_000), "plain", swept(lighthouse, 600))
    ours, theirs = swept(Bouquet, 10_000), swept(BareDraft, 10_000)
    yield race("Bouquet, compiled", ours, "the same with a spare pile and no `ask`", theirs)


if __name__ == "__main__":
    show(rows())
