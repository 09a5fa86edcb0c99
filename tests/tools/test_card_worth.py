"""Cards in a draft and in fixed decks, whose worth is known from their points."""

import numpy as np
import pytest

import gamelab as gl
from gamelab import games
from gamelab.analysis.card_flags import limits, spread

QUIET = {"jobs": 1, "progress": False}
# The rarest is the best, so that counting copies would rank them the other way round.
MENU = {"Bun": (1, 9), "Pie": (3, 5), "Roast": (5, 2), "Tea": (0, 4), "Cake": (0, 4)}


def sheet_of(folder, header, rows):
    path = folder / "cards.csv"
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def report(game, sheet, bot="random", **options):
    run = gl.sweep(game, knobs={"cards": sheet}, bots=[bot], deals=options["deals"], **QUIET)
    return gl.card_report(run, **QUIET | {"reprice": False} | options)


def finish(game):
    noisy = [score + 6 * game.rng.random() for score in game.scores]
    game.finish(noisy.index(max(noisy)))


class Feast(gl.Game):
    """A sealed draft of three picks each. Tea with cake scores `pairing`."""

    cards = gl.CsvKnob(key="name")
    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    plate = gl.Pile(each_seat=True)
    pairing = 0

    def start(self):
        self.deck.add(self.cards.deck)
        self.deck.shuffle()
        self.deck.deal(self.hand, 6)
        self.offer()

    def offer(self):
        if len(self.plate[0]) < 3:
            self.hand.rotate(1)
            self.ask([0, 1], self.pick, self.hand)
            return self.later(self.offer)
        for seat, plate in enumerate(self.plate):
            is_paired = "Tea" in plate and "Cake" in plate
            self.scores[seat] = sum(card.points for card in plate) + self.pairing * is_paired
        finish(self)

    @gl.verb
    def pick(self, card):
        self.hand[self.to_act].move(card, self.plate[self.to_act])


class TeaTime(Feast):
    pairing = 9


class Joust(gl.Game):
    """Each side draws three cards of its own deck. It may first compost one, and then plays two."""

    cards = gl.CsvKnob(key="name", copies=None)
    side = gl.Faction(["Red", "Blue"], cards="cards")
    deck = gl.Pile(each_seat=True, seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    heap = gl.Pile()

    def start(self):
        for seat in (0, 1):
            self.deck[seat].add(self.side[seat].deck)
            self.deck[seat].shuffle()
            self.deck[seat].draw(self.hand[seat], 3)
        self.plays = 0

    def legal_actions(self):
        hand = self.hand[self.to_act]
        verbs = ["tilt"] + ["compost"] * (len(hand) == 3)
        return [(verb, card) for verb in verbs for card in hand.kinds()] + ["halt"]

    @gl.verb
    def compost(self, card):
        self.hand[self.to_act].move(card, self.heap)

    @gl.verb
    def tilt(self, card):
        self.hand[self.to_act].move(card, self.heap)
        self.scores[self.to_act] += card.points
        self.plays += 1
        if self.plays == 2:
            self.halt()

    @gl.verb
    def halt(self):
        self.plays, self.to_act = 0, 1 - self.to_act
        if not self.to_act:
            finish(self)


def keen(view, actions, rng):
    tilts = [move for move in actions if move.verb == "tilt"]
    return max(tilts, key=lambda move: move.arguments[0].points, default=actions[0])


def wary(view, actions, rng):
    """It never plays the Lance."""
    return keen(view, [move for move in actions[::-1] if "Lance" not in move], rng)


@pytest.fixture
def menu(tmp_path):
    return sheet_of(tmp_path, "name,points,copies", [(k, *v) for k, v in MENU.items()])


def decks(folder, lance):
    rows = [(f"Knight {n}", 4, 1, 1) for n in range(5)]
    return sheet_of(
        folder, "name,points,red,blue", [*rows, ("Lance", lance, 1, 0), ("Page", 4, 4, 5)]
    )


def test_a_draft_is_ranked_by_one_copy_and_passed_cards_are_not_taken(menu):
    table = report(Feast, menu, deals=60).set_index("card")
    assert list(table.index[:3]) == ["Roast", "Pie", "Bun"]
    assert table["taken"].sum() == pytest.approx(3) and not table.attrs["pairs"]
    assert (
        table.loc[["Tea", "Cake"], "worth_low"].max()
        < table.loc[["Tea", "Cake"], "worth_high"].min()
    )


def test_a_pair_that_scores_together_is_found_and_confirmed(menu):
    table = report(TeaTime, menu, deals=60)
    (pair,) = table.attrs["pairs"]
    assert set(pair["cards"]) == {"Tea", "Cake"} and pair["low"] > 0
    assert table.set_index("card").loc["Tea", "partner"] == "Cake"


def test_a_fixed_deck_is_judged_by_the_draw_for_each_faction(tmp_path):
    table = report(Joust, decks(tmp_path, 12), keen, deals=50, by="side", reprice=True)
    flagged = table[table["flag"] != ""]
    assert flagged[["side", "card", "flag"]].to_numpy().tolist() == [
        ["Red", "Lance", "always right"]
    ]
    assert "Lance" not in set(table["card"][table["side"] == "Blue"])
    assert table.attrs["staples"] == ["Page"] and table.attrs["judged_by"] == "draw"
    (change,) = table.attrs["changes"]
    assert change["knob"] == "cards.Lance.points" and 3 <= change["to"] <= 5
    lance = flagged.iloc[0]
    assert lance["dead"] == 0 and lance["win_drawn"] == lance["win_played"] > 0.9
    assert np.isnan(lance["win_in_hand"]) and lance["drawn"] == pytest.approx(0.3, abs=0.15)


def test_a_card_that_the_judge_never_tries_is_not_called_useless(tmp_path):
    sheet = sheet_of(
        tmp_path,
        "name,points,red,blue",
        [*((f"Knight {n}", 5 + n / 100, 1, 1) for n in range(6)), ("Lance", 5, 3, 3)],
    )
    table = report(Joust, sheet, wary, deals=100).set_index("card")
    assert table.loc["Lance", "chosen"] == 0 and table.loc["Lance", "flag"] == ""
    assert any("Lance looks too poor as wary plays" in note for note in table.attrs["cautions"])


def test_denying_a_card_does_not_forbid_getting_rid_of_it(tmp_path):
    knobs = {"cards": decks(tmp_path, 12)}
    rules = games.rulebook(Joust)
    found = rules.card_moves(rules.setting(knobs))
    assert (found.playing, found.riddance, found.hands) == (("tilt",), ("compost",), ("hand",))
    run = gl.sweep(Joust, knobs=knobs, bots=[gl.without("random", "Page")], deals=30, **QUIET)
    assert {move for move in run.moves()["move"] if "Page" in move} == {"compost Page"}


def test_a_game_with_no_factions_is_not_judged_by_them(menu):
    with pytest.raises(gl.InputError, match=r"This game has no gl\.Faction"):
        report(Feast, menu, deals=2, by="hero")


def test_outliers_do_not_widen_the_limits():
    usual = np.random.default_rng(0).normal(0, 0.03, 2000)
    assert spread(usual) == pytest.approx(0.03, rel=0.12)
    assert spread(np.r_[usual, [0.5] * 200]) == pytest.approx(spread(usual), rel=0.05)
    assert limits(usual[:12], np.full(12, 0.1), 1) == {"least": -0.02, "most": 0.03}
