"""Metrics written after the run, splits on how a game went, and counts with keys."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from markets import PRICES, Stall, dearest
from toys import Coin

import gamelab as gl
from gamelab.charts.text import counts_text
from gamelab.inputs.errors import Caution

pytestmark = pytest.mark.filterwarnings("ignore::gamelab.inputs.errors.Caution")

FIGURES = ["estimate", "low", "high", "n", "deals"]
LATER = {
    "rich": gl.rate("score >= 8 and end == 'win'", per="rounds > 2"),
    "with_it": gl.rate("won and bought > 0", per="bought > 0"),
    "spent": gl.mean("score", per="coins"),
}


class Foreseen(Stall):
    name = "stall"
    metrics = LATER


def sweep(game, **options):
    design = {"vary": {"rounds": [3, 4]}, "bots": ["random", dearest], "deals": 150}
    return gl.sweep(game, jobs=1, progress=False, **design | options)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    sweep(Stall, out=(folder := tmp_path_factory.mktemp("stall")))
    return gl.load(folder)


@pytest.fixture(scope="module")
def seats(run):
    return run.seats.merge(run.games, on="game_id")


@pytest.fixture(scope="module")
def lien():
    return gl.sweep("lien", vary={"chips": [40, 60]}, bots=["builder"], deals=400, progress=False)


def same(one, other):
    pd.testing.assert_frame_equal(*(t[FIGURES].reset_index(drop=True) for t in (one, other)))


def test_a_metric_written_afterwards_equals_the_same_one_declared(run):
    declared = sweep(Foreseen)
    for name, by in [("rich", "bot"), ("with_it", "card"), ("spent", ["turn", "seat"])]:
        later = {name: LATER[name]}
        assert run.summary(later, by=by).equals(declared.summary(name, by=by))
        options = {"by": by, "baseline": {"rounds": 3}}
        assert run.compare(later, **options).equals(declared.compare(name, **options))
    card = run.scorecard({"rich": {"metric": LATER["rich"], "band": (0, 0.5)}})
    assert card.equals(declared.scorecard({"rich": (0, 0.5)}))


def test_so_does_one_of_a_built_in_games_tallies(lien):
    own = lien.plan.schema.metrics["dead_card_rate"]
    later = gl.rate(own.counts, per=own.per)
    same(lien.summary(later, by="suit"), lien.summary("dead_card_rate", by="suit"))


def test_the_tools_take_a_written_metric():
    later, options = gl.rate("hits", per="tries"), {"deals": 300, "progress": False}
    vary = {"lift": [0, 4, 8]}
    moved = [gl.sensitivity(Coin, vary=vary, metrics=m, **options) for m in (later, "hit_rate")]
    same(*moved)
    tuned = [
        gl.tune(Coin, vary=vary, targets={m: (0.6, 0.8)}, **options) for m in (later, "hit_rate")
    ]
    assert tuned[0].best == {"lift": 8}
    same(tuned[0].table, tuned[1].table)
    panel = gl.explore(Coin, metrics={"lucky": later}, deals=100)
    panel.close()
    assert "lucky" in panel._table.value


def test_a_split_on_a_count_is_the_ratio_written_out(lien):
    table = lien.summary("win_rate", by="longest_chain", pool="chips")
    assert list(table["longest_chain"]) == sorted(set(lien.seats["longest_chain"]))
    written = gl.rate("won and longest_chain == 3", per="longest_chain == 3")
    same(table[table["longest_chain"] == 3], lien.summary(written, pool="chips"))


def test_many_values_are_binned_alike_for_every_setting(run, seats):
    table = run.summary("win_rate", by="coins")
    assert 4 <= table["coins"].nunique() <= 8 and table["n"].sum() == len(seats)
    for row in table.itertuples():
        ends = list(map(int, row.coins.split(" to ")))
        own = seats[seats["coins"].between(ends[0], ends[-1]) & (seats["rounds"] == row.rounds)]
        assert (row.estimate, row.n) == (pytest.approx(own["won"].mean()), len(own))
    again = run.summary("win_rate", where={"coins": row.coins, "rounds": row.rounds})
    same(again, table.tail(1))


@pytest.mark.parametrize(
    "where, query",
    [
        ({"end": "DRAW"}, "end == 'draw'"),
        ({"won": True, "forges": [0, 2]}, "won and forges in (0, 2)"),
        ({"coins": range(5, 9)}, "5 <= coins <= 8"),
        ({"coins": {"low": 15}}, "coins >= 15"),
        ({"coins": ["at most 6", "20 to 21"]}, "coins <= 6 or 20 <= coins <= 21"),
        ({"card": "forge"}, "forges > 0"),
    ],
)
def test_where_takes_how_a_game_went(run, seats, where, query):
    (row,) = run.summary("mean_score", where=where, pool="rounds").itertuples()
    own = seats.query(query)
    assert (row.estimate, row.n) == (pytest.approx(own["score"].mean()), len(own))


def test_a_metric_of_the_whole_game_counts_it_once_and_quantiles_are_split_too(lien):
    long = lien.seats.groupby("game_id")["longest_chain"].max() >= 4
    games = lien.games[lien.games["game_id"].map(long)].groupby("chips")["length"]
    where = {"longest_chain": "at least 4"}
    medians = games.agg(lambda own: np.quantile(own, 0.5, method="inverted_cdf"))
    table = lien.summary("median_length", where=where)
    assert list(table["n"]) == list(games.size()) and list(table["estimate"]) == list(medians)
    change = lien.compare("median_length", where=where, baseline={"chips": 40}).iloc[1]
    assert change["low"] <= change["estimate"] == medians[60] - medians[40] <= change["high"]


def test_the_caution_is_given_once_and_a_chart_gives_it_in_its_caption(run):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", Caution)
        run.summary(["win_rate", "mean_score"], by=["end", "forges"])
        ax = gl.plot.sweep(run, "win_rate", by="forges")
        run.summary("bought", by="card")
    assert sum("no experiment" in str(one.message) for one in said) == 1
    assert any("no experiment" in " ".join(text.get_text().split()) for text in ax.texts)


def test_a_count_with_keys_is_one_metric(run, seats):
    options = {"where": {"rounds": 4}}
    cards = run.summary("bought", by="card", **options).set_index("card")["estimate"]
    own = seats[seats["rounds"] == 4]
    assert cards["Forge"] == pytest.approx(own["forges"].mean())
    assert sum(cards[name] * PRICES[name] for name in PRICES) == pytest.approx(own["score"].mean())
    both = run.summary("bought", by=["card", "turn"], **options)
    assert dict(both.groupby("card")["estimate"].sum()) == pytest.approx(dict(cards))
    turns = run.summary("coins", by="turn").set_index(["rounds", "turn"])["estimate"]
    assert turns[3, 4] == 0 and turns[4, 4] == pytest.approx(3.5, abs=0.2)


def test_counts_with_different_keys_meet_on_those_that_they_share(run):
    where = {"rounds": 4, "turn": 2}
    share = run.summary(gl.mean("bought", per="coins"), by="card", where=where)["estimate"]
    bought = run.summary("bought", by="card", where=where)["estimate"]
    coins = run.summary("coins", where=where)["estimate"].item()
    assert list(share) == pytest.approx(list(bought / coins))


def test_words_make_a_ranking_and_numbers_a_curve(run, tmp_path):
    ax = gl.plot.bars(run, "bought", by="card", where={"bot": "random"}, pool="rounds")
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(PRICES)
    assert gl.plot.sweep(run, "coins", by="turn").get_xlabel() == "turn"
    page = gl.report(run, tmp_path / "r.html", metrics=[{"rich": LATER["rich"]}, "bought"])
    text = page.read_text("utf-8")
    assert all(f'alt="{t}"' in text for t in ("Rich by rounds", "Bought by card", "Bought by turn"))
    assert "rich" not in run.plan.schema.metrics
    first = run.summary("bought", by="card", where={"rounds": 4}).nlargest(1, "estimate")
    ranking = rf"bought by card\. For 4 rounds\.\n.*\n +{first['card'].item()} .* #{{24}}\n"
    assert re.search(ranking, "\n".join(counts_text(run)))


def test_the_terminal_shows_a_label_as_it_was_typed():
    candidates = {"$4 a $go": {"rounds": 4}, "other": {"rounds": 5}}
    run = gl.sweep(Stall, candidates=candidates, bots=["random"], deals=20, progress=False)
    assert "$4 a $go" in counts_text(run)[0]


def test_the_explorer_sets_a_ranking_beside_the_one_at_the_start():
    panel = gl.explore(Stall, bots=["random"], deals=40)
    panel._metric.value = "bought", "card"
    panel._controls["rounds"].parts[0].value = 12
    while worker := panel._worker:
        worker.join()
    ax = panel._charts._axes[0]
    panel.close()
    start, now = (bars.lines[0].get_ydata() for bars in ax.containers)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list(PRICES)
    assert list(now) == sorted(panel.run.summary("bought", by="card")["estimate"], reverse=True)
    assert sum(now) > 2 * sum(start)


@pytest.mark.parametrize(
    "metric, options, message",
    [
        (gl.rate("forge > 1"), {}, "Did you mean 'forges'"),
        (gl.rate("forges == 'two'"), {}, "a number, with text"),
        ({"x": "forges > 1"}, {}, "with gl.rate or gl.mean"),
        ([{"x": gl.mean("coins")}, {"x": gl.mean("score")}], {}, "Two different metrics"),
        ("bought", {"where": {"card": "Froge"}}, "Did you mean 'Forge'"),
        ("win_rate", {"where": {"end": "drawn"}}, "Did you mean 'draw'"),
        ("win_rate", {"where": {"coins": "lots"}}, "coins"),
        ("win_rate", {"where": {"coins": {"low": 9, "high": 2}}}, "in that order"),
        ("win_rate", {"by": "turn"}, "a key of coins and bought|a key of bought and coins"),
    ],
)
def test_a_bad_question_is_explained(run, metric, options, message):
    with pytest.raises(gl.InputError, match=message):
        run.summary(metric, **options)


@pytest.mark.parametrize("ask", [gl.metagame, gl.plot.lengths])
def test_an_end_that_no_game_had_is_refused_beyond_summaries_too(run, ask):
    with pytest.raises(gl.InputError, match="Did you mean 'draw'"):
        ask(run, where={"end": "drawn"})


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_division_by_zero_and_an_end_that_no_game_had_are_pointed_out(run):
    with pytest.warns(Caution, match="divides by zero in some games"):
        run.summary(gl.mean("score / forges"))
    with pytest.warns(Caution, match="the end 'drawn', which no game had"):
        run.summary(gl.rate("end == 'drawn'"))
