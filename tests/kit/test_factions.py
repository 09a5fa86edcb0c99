from collections import Counter
from itertools import permutations
from math import perm
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.engine.matchups import deal_factions
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.games import rulebook

pytestmark = pytest.mark.filterwarnings("error::gamelab.inputs.errors.Caution")

BEASTS = ["Heron", "Otter", "Pike"]
QUIETLY = {"progress": False, "jobs": 1}


class Pond(gl.Game):
    """Each beast beats the next, three times in four."""

    players = gl.Knob(2, low=1, high=6)
    seats = "players"
    beast = gl.Faction(BEASTS)

    def start(self):
        self.count("splashes", 0, beast=self.beast[0])

    def legal_actions(self):
        return ["dive"]

    def play(self, action):
        first, last = (BEASTS.index(self.beast[seat]) for seat in (0, -1))
        chance = [0.5, 0.75, 0.25][(last - first) % 3]
        self.finish(0 if self.rng.random() < chance else self.players - 1)


@pytest.fixture(scope="module")
def run():
    return gl.sweep(Pond, deals=1200, **QUIETLY)


def dealt(seed, factions, seats, deals):
    parent, found = lineup_seed(seed, numbered=True), []
    for deal in range(deals):
        deal_factions(child_seed(parent, deal), factions, seats, places := [0] * seats)
        found.append(tuple(places))
    return found


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 4))
def test_each_pass_has_every_match_up_once(seed, factions, seats):
    seats = min(seats, factions)
    size = perm(factions, seats)
    found = dealt(seed, factions, seats, 2 * size)
    assert sorted(found[:size]) == sorted(found[size:]) == [*permutations(range(factions), seats)]


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 12))
def test_a_few_deals_put_every_faction_in_every_seat(seed, factions, seats):
    found = dealt(seed, factions, seats, factions)
    for column in zip(*found, strict=True):
        assert sorted(column) == list(range(factions))
    for one in found:  # and none repeats before it must
        assert max(Counter(one).values()) == -(-seats // factions)


def test_factions_that_repeat_are_dealt_evenly():
    counts = Counter(dealt(0, 3, 4, 144))
    assert len(counts) == 36 and set(counts.values()) == {4}


@pytest.mark.parametrize(("factions", "turns"), [(2, 2), (3, 6), (3, 5), (4, 6), (4, 4)])
def test_every_training_plays_every_match_up_about_as_often(factions, turns):
    size = perm(factions, 2)
    found = dealt(1, factions, 2, 60 * size * turns)
    counts = Counter((deal % turns, one) for deal, one in enumerate(found))
    assert len(counts) == size * turns and 35 < min(counts.values()) <= max(counts.values()) < 85


def test_win_rates_and_the_match_up_table(run):
    assert set(run.games.groupby(["beast_0", "beast_1"]).size()) == {200}
    rates = run.summary("win_rate", by="beast").set_index("beast")
    assert rates["estimate"].to_dict() == run.seats.groupby("beast")["won"].mean().to_dict()
    table = run.summary("win_rate", by=["beast", "opponent_beast"])
    table = table.set_index(["beast", "opponent_beast"])
    assert len(table) == 6 and set(table["n"]) == {400}
    assert table.loc[("Heron", "Otter"), "estimate"] == pytest.approx(0.75, abs=0.07)
    assert "beast" not in run.plan.schema.metrics
    assert list(run.summary("splashes", by="beast")["beast"]) == BEASTS


def test_the_metagame_and_its_charts(run):
    mix = gl.metagame(run, by="beast")
    rates = run.summary("win_rate", by=["beast", "opponent_beast"])["estimate"]
    # In a circle of three, each one's share goes by the margin between the other two.
    margins = rates[rates > 0.5].to_numpy()[[1, 2, 0]] - 0.5
    assert list(mix["beast"]) == BEASTS
    assert list(mix["estimate"]) == pytest.approx(margins / margins.sum(), abs=1e-5)
    assert "Heron" in gl.plot.metagame(mix).get_yticklabels()[0].get_text()
    ax = gl.plot.matchups(run, by="beast")
    assert [one.get_text() for one in ax.get_xticklabels()] == BEASTS
    with pytest.raises(gl.InputError, match="Choose from: bot, beast"):
        gl.metagame(run, by="seat")


def test_a_setup_fixes_a_match_up_or_one_seat():
    mirror = gl.sweep(Pond, setup={"beast": ["pike", "Pike"]}, deals=10, **QUIETLY)
    assert set(mirror.seats["beast"]) == {"Pike"}
    one = gl.sweep(Pond, setup={"beast": [None, "Pike"]}, deals=10, **QUIETLY)
    assert one.seats["beast"].value_counts().to_dict() == {"Pike": 10, "Heron": 5, "Otter": 5}
    for setup, why in ((["Pike", "Oter"], "Did you mean 'Otter'"), (["Pike"], "each of 2 seats")):
        with pytest.raises(gl.InputError, match=why):
            gl.start(Pond, setup={"beast": setup})


def test_partners_are_no_opponents():
    class Pairs(Pond):
        teams = 2

    run = gl.sweep(Pairs, knobs={"players": 3}, setup={"beast": BEASTS}, deals=10, **QUIETLY)
    table = run.summary("win_rate", by=["beast", "opponent_beast"])
    assert list(table["opponent_beast"]) == ["Otter", "Heron", "Pike", "Otter"]


def test_a_stored_run_replays_and_its_seeds_alone_give_its_factions(tmp_path):
    options = {"vary": {"players": [2, 4]}, "duplicate": True, "out": tmp_path / "run", **QUIETLY}
    gl.sweep(Pond, deals=3, **options)
    run = gl.sweep(Pond, deals=6, **options)
    assert_frame_equal(gl.load(tmp_path / "run").games, run.games)
    for game in run.games[run.games["players"] == 2].itertuples():
        assert gl.start(Pond, deal=game.deal).view(0)["beast"] == [game.beast_0, game.beast_1]
        replay = gl.load(tmp_path / "run").replay(game.game_id, using=Pond)
        assert f"seat 1 random as {game.beast_1}" in str(replay)
        replay.export(tmp_path / "match.json")
        assert f"deal {game.deal}" in str(gl.verify(tmp_path / "match.json", game=Pond))


def joust(**options):
    class Joust(gl.Game):
        cards = gl.CsvKnob("cards.csv", key="name")
        house = gl.Faction(**options)
        hand = gl.Pile(each_seat=True, seen_by="owner")

        def start(self):
            for seat in (0, 1):
                self.hand[seat].add(self.house[seat].deck, shown=True)

        def legal_actions(self):
            return [("ride", card) for card in self.hand[self.to_act].kinds()]

        @gl.verb
        def ride(self, card):
            self.scores[self.to_act] += card.power * self.rng.random()
            if self.to_act:
                self.finish(int(self.scores[1] > self.scores[0]))
            self.to_act = 1

    return Joust


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cards.csv").write_text("name,power,Red Rose,Blue\nLance,3,2,\nMace,2,1,1\nFlail,5,,3\n")
    Path("decks.csv").write_text("Card;Red Rose;Blue\nlance;2;\nMace;1;1\nFlail;-;3\n")
    Path("lists").mkdir()
    Path("lists/Red Rose.txt").write_text("2 Lance\n1x Mace\n")
    Path("lists/Blue.csv").write_text("name,copies\nMace,1\nFlail,3\n")
    pd.read_csv("decks.csv", sep=";").to_excel("decks.xlsx", index=False)


def decks_of(game, **knobs):
    rules = rulebook(game)
    return {one: Counter(one.deck) for one in rules.factions(rules.setting(knobs))}


@pytest.mark.parametrize(
    "options",
    [
        {"decks": "decks.csv"},
        {"decks": "decks.xlsx"},
        {"decks": "lists"},
        {"decks": ["lists/Red Rose.txt", "lists/Blue.csv"]},
        {"decks": {"Red Rose": "lists/Red Rose.txt", "Blue": "lists/Blue.csv"}},
        {"names": ["Red Rose", "Blue"]},
    ],
)
def test_deck_lists_in_every_form(files, options):
    if "decks" in options:
        Path("cards.csv").write_text("name,power\nLance,3\nMace,2\nFlail,5\n")
    game = joust(cards="cards", **options)
    assert decks_of(game) == {"Red Rose": {"Lance": 2, "Mace": 1}, "Blue": {"Mace": 1, "Flail": 3}}
    table = gl.start(game, knobs={"cards.Mace.power": 9}, setup={"house": ["Blue", None]})
    assert {card.power for card in table.view(0)["hand"][0]} == {9, 5}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("name,A,B\nLanse,1,1\n", r"decks.csv \(Lanse\), A: Unknown row 'Lanse'.*'Lance'"),
        ("name,A,B\nLance,1,1\nMace,two,1\nFlail,1,1\n", "line 3, a: 'two' is not a number"),
        ("name,A,B\nLance,1.5,1\n", r"\(Lance\), A must be a whole number"),
        ("name,A,B\nLance,1,1\nLance,1,2\n", "line 3: Lance has a row already"),
        ("name,A,B\nLance,1,0\n", "the deck of B has no cards"),
        ("name,A,B,Power\nLance,1,1,3\n", "Power is a column of both"),
        ("name,copies\nLance,1\n", "a column of copies for each deck"),
    ],
)
def test_a_bad_deck_list_is_named(files, text, why):
    Path("decks.csv").write_text(text)
    with pytest.raises(gl.InputError, match=why):
        gl.start(joust(decks="decks.csv", cards="cards"))


def test_a_bad_declaration_is_refused():
    for given_names, why in (("decks.csv", "decks="), (["A", "a"], "Two factions"), ([], "needs")):
        with pytest.raises(gl.InputError, match=why):
            gl.Faction(given_names)

    class Twice(Pond):
        river = gl.Faction(["Ash", "Elm"])

    with pytest.raises(gl.InputError, match="both beast and river"):
        gl.start(Twice)


def test_decks_are_stored_with_a_run_and_may_be_varied(files):
    game = joust(names=["Red Rose", "Blue"], decks="decks.csv", cards="cards")
    assert decks_of(game, **{"house_decks.Flail.blue": 1})["Blue"] == {"Mace": 1, "Flail": 1}
    run = gl.sweep(game, deals=2, out="run", **QUIETLY)
    Path("decks.csv").unlink()
    assert "ride" in str(gl.load("run").replay(run.games.game_id[0], using=game))


def test_compiled_games_and_their_bots_get_the_same_factions(files):
    options = {"names": ["Red Rose", "Blue"], "cards": "cards"}
    lineups = [["learner(practice=300,trainings=2)", "search(budget=4)"], ["random"]]
    candidates = {"dealt": {}, "mirror": {"setup": {"house": ["Blue", "Blue"]}}}
    plain, compiled = (
        gl.sweep(game, lineups=lineups, candidates=candidates, deals=8, **QUIETLY)
        for game in (joust(**options), gl.compiled(joust(**options)))
    )
    assert_frame_equal(plain.seats, compiled.seats)
    assert list(compiled.seats["house"].value_counts()) == [48, 16]


class Larder(gl.Game):
    """Only the match-up says which food wins."""

    beast = gl.Faction(BEASTS)

    def start(self):
        pass

    def legal_actions(self):
        return ["eat", "fast"]

    def play(self, action):
        is_hunter = (BEASTS.index(self.beast[1]) - BEASTS.index(self.beast[0])) % 3 == 1
        self.finish(int((action == "eat") != is_hunter))


def test_one_learner_learns_every_match_up():
    run = gl.sweep(Larder, bots=["learner(practice=2000,trainings=2)"], deals=60, **QUIETLY)
    assert (run.games["winner"] == 0).mean() > 0.95


def test_an_experiment_file_fixes_a_seat_and_its_report_has_the_match_ups(tmp_path):
    (path := tmp_path / "pond.toml").write_text('game = "lien"\n[setup]\nbeast = ["Pike", ""]\n')
    run = gl.sweep_file(path, game=Pond, deals=20, **QUIETLY)
    assert set(run.games["beast_0"]) == {"Pike"} and set(run.games["beast_1"]) == {"Heron", "Otter"}
    page = Path(gl.report(run, tmp_path / "pond.html")).read_text("utf-8")
    assert "win rate by beast" in page.lower() and "against each opponent beast" in page
