"""The card report, on a small game whose cards are worth what they cost, less those planted."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright import sync_api as playwright

import gamelab as gl
from gamelab.inputs.errors import Caution
from gamelab.players import practice
from gamelab.tools.card_trial import CardTrial

pytestmark = pytest.mark.filterwarnings("ignore::gamelab.inputs.errors.Caution")

CHROMIUM = shutil.which(os.environ.get("CHROMIUM") or "chromium")
ODD = "</td><script>$1+$2"
POINTS = {"Well": 2, "Mine": 3, "Gold Mine": 4, ODD: 5}
PLANTED = {"cards.Gold Mine.cost": 0, "cards.Mine.cost": 6}
QUIET = {"jobs": 1, "progress": False}


class Fair(gl.Game):
    """Twice, roll coins and buy a card, or not. Coins left score, as does each card, if played."""

    cards = gl.CsvKnob(key="name")
    shop = gl.Pile()
    hand = gl.Pile(each_seat=True, seen_by="owner")
    shown = gl.Pile(each_seat=True)
    box = gl.Pile(seen_by="nobody")

    def start(self):
        self.shop.add(self.cards.deck)
        self.turn = 0
        self.roll()

    def roll(self):
        self.coins = int(self.rng.integers(1, 9))
        self.scores[self.to_act] += self.coins

    def legal_actions(self):
        if self.turn < 4:
            yield from (("buy", card) for card in self.shop.kinds() if card.cost <= self.coins)
        else:
            yield from (("show", card) for card in self.hand[self.to_act].kinds())
        yield "go_on"

    @gl.verb
    def buy(self, card):
        self.shop.move(card, self.hand[self.to_act])
        self.scores[self.to_act] -= card.cost
        self.count("bought", self.to_act, card=card)
        self.go_on()

    @gl.verb
    def show(self, card):
        self.hand[self.to_act].move(card, self.shown[self.to_act])
        self.scores[self.to_act] += card.points
        self.count("shows", self.to_act, card=card)

    @gl.verb
    def go_on(self):
        self.turn, self.to_act = self.turn + 1, 1 - self.to_act
        if self.turn < 4:
            self.roll()
        elif self.turn == 6:
            first, second = self.scores
            self.finish(None if first == second else int(second > first))


def shopper(view, actions, rng):
    """Buys what gains most, give or take a whim, and shows all."""

    def gain(move):
        card = move.arguments[0] if move.arguments else None
        return 9 if move.verb == "show" else card.points - card.cost + rng.random() if card else 0

    return max(actions, key=gain)


class Listed(gl.Game):
    """With no piles or verbs: each seat takes one card into a list, and the better card wins."""

    cards = gl.CsvKnob(key="name")

    def start(self):
        self.owned = [[], []]

    def legal_actions(self):
        return [f"take {card}" for card in self.cards]

    def play(self, action):
        card = self.cards[action.removeprefix("take ")]
        self.keep(card)
        self.scores[self.to_act] = card.points + self.rng.random() / 2
        self.to_act += 1
        if self.to_act == 2:
            self.finish(int(self.scores[1] > self.scores[0]))

    def keep(self, card):
        self.owned[self.to_act].append(card)


class Tallied(Listed):
    def start(self):
        self.owned = {seat: dict.fromkeys(self.cards, 0) for seat in (0, 1)}

    def keep(self, card):
        self.owned[self.to_act][card] += 1


class Unlisted(Listed):
    def keep(self, card):
        pass


class Numbered(gl.Game):
    """Only its own count says what was played."""

    cards = gl.CsvKnob(key="name")

    def start(self):
        pass

    def legal_actions(self):
        return ["0", "1"]

    def play(self, action):
        self.count("played", 0, card=list(self.cards)[int(action)])
        self.finish(int(action))


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    path = tmp_path_factory.mktemp("cards") / "fair.csv"
    rows = [f"{name},{points},{points},4" for name, points in POINTS.items()]
    path.write_text("\n".join(["name,cost,points,copies", *rows]))
    return path


def sweep(sheet, game=Fair, bots=(shopper,), deals=50, knobs=(), **options):
    knobs = {"cards": sheet, **dict(knobs)}
    return gl.sweep(game, knobs=knobs, bots=bots, deals=deals, **QUIET, **options)


def judged(run, **options):
    return gl.card_report(run, **QUIET | {"reprice": False} | options).set_index("card")


@pytest.fixture(scope="module")
def planted(sheet):
    run = sweep(sheet, knobs=PLANTED)
    return run, gl.card_report(run, **QUIET)


def test_a_bargain_is_first_and_a_dud_last_and_neither_is_flagged_once_mended(planted, sheet):
    _, table = planted
    ends = table.iloc[[0, -1]]
    assert list(ends["card"]) == ["Gold Mine", "Mine"]
    assert list(ends["flag"]) == ["always right", "never right"]
    assert set(table["flag"][1:-1]) == {""}
    fair = {f"cards.{row.card}.cost": row.fair_cost for row in ends.itertuples()}
    assert fair == {"cards.Gold Mine.cost": 4, "cards.Mine.cost": 3}
    assert set(judged(sweep(sheet, knobs=fair))["flag"]) == {""}


def test_the_loss_is_that_of_a_sweep_with_the_card_denied(planted, sheet):
    denied = gl.without(shopper, "Gold Mine")
    lineups = [(shopper, shopper), (denied, shopper), (shopper, denied)]
    seats = sweep(sheet, bots=None, lineups=lineups, knobs=PLANTED).seats
    mirror = seats.groupby("game_id")["bot"].transform("nunique") == 1
    loss = seats[mirror]["won"].mean() - seats[seats["bot"] != "shopper"]["won"].mean()
    first = planted[1].iloc[0]
    assert first["loss_low"] < first["loss"] == pytest.approx(loss)


def test_what_is_observed_equals_what_the_game_counts_itself(sheet):
    table = judged(run := sweep(sheet, bots=["random"], deals=60))
    counted = {
        "taken": "bought",
        "played": "shows",
        "dead": gl.rate("bought > 0 and shows == 0", per="bought > 0"),
        "win_with": gl.rate("won and bought > 0", per="bought > 0"),
        "win_without": gl.rate("won and bought == 0", per="bought == 0"),
    }
    for name, metric in counted.items():
        own = run.summary(metric, by="card").set_index("card").loc[table.index]
        found = table[[name, f"{name}_low", f"{name}_high"]]
        assert np.allclose(found, own[["estimate", "low", "high"]]), name
    assert (table.attrs["taking"], table.attrs["playing"]) == (["buy"], ["show"])


def test_a_card_that_cannot_be_afforded_or_is_not_in_the_game_was_never_offered(sheet):
    table = judged(sweep(sheet, deals=20, knobs={"cards.Well.cost": 9, "cards.Mine.copies": 0}))
    assert dict(table["seen"][table["flag"] == "never offered"]) == {"Mine": 0, "Well": 1}
    assert list(table["offered"] > 0) == [True, True, False, False]


@pytest.mark.parametrize("game", [Listed, Tallied, Unlisted])
def test_moves_that_are_only_text_name_their_cards(sheet, game):
    free = {f"cards.{card}.cost": 0 for card in POINTS}
    table = judged(sweep(sheet, game, ["random"], deals=150, knobs=free), deals=150)
    assert list(table.index) == list(reversed(POINTS)) and table.loc["Well", "flag"] == "a trap"
    # With one card of four barred, a win rate of 1/2 becomes the mean of the other three's.
    for place, card in enumerate(POINTS):
        exact = 1 / 2 - (2 - (place + 0.5) / 4) / 3
        assert table.loc[card, "loss_low"] < exact < table.loc[card, "loss_high"]
    assert table["taken"].sum() == pytest.approx(1) and table["dead"].isna().all()
    assert table.attrs["taking"] == ["take"]


def test_a_games_own_count_stands_in_where_no_move_names_a_card(sheet):
    run = sweep(sheet, Numbered, ["random"], deals=40)
    with pytest.warns(Caution, match="No move offers a choice of a card by its name"):
        table = judged(run)
    own = run.summary("played", by="card").set_index("card")["estimate"]
    assert dict(table["played"][own.index]) == dict(own) and table["loss"].isna().all()


def test_a_stored_learner_is_denied_cards_with_no_new_training(sheet, tmp_path, monkeypatch):
    bots = ["random", "learner(practice=400, trainings=3)"]
    sweep(sheet, Listed, bots, deals=20, out=tmp_path)
    monkeypatch.setattr(practice, "train", None)
    table = judged(gl.load(tmp_path), using=[Listed])
    assert table.attrs["bot"] == bots[1] and table["loss"].idxmax() == ODD
    page = gl.report(gl.load(tmp_path), tmp_path / "r.html", metrics="win_rate").read_text("utf-8")
    assert "The cards could not be judged" in page and "using=[listed]" in page


def test_a_bot_that_cannot_do_without_a_card_does_not_stop_the_report(sheet, tmp_path):
    run = sweep(sheet, Listed, [lambda view, actions, rng: actions[3]], deals=3)
    page = gl.report(run, tmp_path / "r.html", metrics="win_rate").read_text("utf-8")
    assert "The cards could not be judged" in page and "IndexError" in page


def test_one_setting_is_judged_and_the_reader_is_told_which(sheet):
    run = sweep(sheet, deals=10, vary={"cards.Well.cost": [1, 2]})
    with pytest.warns(Caution, match="judged at cards.Well.cost=2"):
        assert judged(run).loc["Well", "cost"] == 2
    assert judged(run, where={"cards.Well.cost": 1}).loc["Well", "cost"] == 1


@pytest.mark.parametrize(
    "options, message",
    [
        ({"reprice": "Wel"}, "Did you mean 'Well'"),
        ({"cost": "name"}, "holds no numbers"),
        ({"cost": "cots"}, "Did you mean 'cost'"),
        ({"where": {"seat": 0}}, "seat is not one"),
        ({"bot": "lerner"}, "Did you mean 'learner'"),
    ],
)
def test_bad_input_is_explained(planted, options, message):
    with pytest.raises(gl.InputError, match=message):
        judged(planted[0], **options)


def test_a_game_with_no_sheet_is_refused():
    with pytest.raises(gl.InputError, match="forecast has no sheet of cards"):
        judged(gl.sweep("forecast", deals=2, **QUIET))


def test_the_chart_gives_each_flag_and_fair_cost(planted):
    texts = [text.get_text() for text in gl.plot.card_report(planted[1]).texts]
    assert {"always right; fair at 4", "never right; fair at 3"} <= {*texts}
    with pytest.raises(gl.InputError, match=r"the table that gl\.card_report returns"):
        gl.plot.card_report(pd.DataFrame())


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no chromium")
def test_the_reports_table_sorts_in_a_browser_with_no_network(planted, tmp_path):
    run, table = planted
    path = gl.report(run, tmp_path / "cards.html", metrics="win_rate", cards=table)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(offline=True)
        page.goto(path.as_uri())

        def after_clicking(heading):
            page.get_by_role("button", name=heading).first.click()
            return page.locator(".cards td:first-child").all_inner_texts()

        assert page.locator(".cards td:first-child").all_inner_texts() == list(table["card"])
        by_cost = list(table.sort_values("cost", ascending=False)["card"])
        assert (after_clicking("cost"), after_clicking("cost")) == (by_cost, by_cost[::-1])
        assert after_clicking("card") == sorted(POINTS)
        assert page.locator("script").count() == 1
        said = page.locator("#conclusion p").all_inner_texts()
        assert said[0] == "Change Gold Mine and Mine." and said[1].endswith("cost from 0 to 4.")
        browser.close()


LEARNER = "learner(practice=400, trainings=3)"


def test_an_unsettled_learner_flags_no_card(sheet, strength, tmp_path):
    strength.is_weak = lambda bot, setting: True
    run = sweep(sheet, Listed, [LEARNER], deals=20)
    with pytest.warns(Caution, match="unsettled: a best response gains 30 points"):
        table = gl.card_report(run, **QUIET)
    assert not table["flag"].any() and table["fair_cost"].isna().all()
    assert table["loss"].notna().any() and table["rests_on"].all() and len(strength.asked) == 1
    assert any("unsettled" in text.get_text() for text in gl.plot.card_report(table).texts)


def test_no_fair_cost_rests_on_an_unsettled_learner(planted, monkeypatch):
    def unsettled(trial, known=None):
        return "It is unsettled." * (trial.knobs["cards.Gold Mine.cost"] == 4)

    monkeypatch.setattr(CardTrial, "unsettled", unsettled)
    with pytest.warns(Caution, match="Gold Mine could not be judged at 4. It is unsettled"):
        assert judged(planted[0], reprice=["Gold Mine"])["fair_cost"].isna().all()
