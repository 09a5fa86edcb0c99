"""Intervals where events or deals are few, and runs that were cut short."""

import warnings
from functools import cache

import numpy as np
import pytest
from toys import Coin

import gamelab as gl
from gamelab.analysis.intervals import Estimate, Moments


@gl.compiled
class Jackpot(gl.Game):
    chance = gl.Knob(0.005, low=0, high=1)
    bots = [gl.compiled(lambda view, actions, rng: "pull")]
    counts = ["prize"]
    metrics = {"mean_prize": gl.mean("prize"), "prize_rate": gl.rate("prize > 0")}

    def start(self):
        self.prize = 0

    def legal_actions(self):
        return ["pull"]

    def play(self, action):
        self.prize = self.rng.integers(5, 16) if self.rng.random() < self.chance else 0
        self.length = self.rng.random()
        self.finish(0)


def sweep(game=Jackpot, **options):
    return gl.sweep(game, **{"jobs": 1, "progress": False} | options)


def outcomes(table_of, truth, trials=200):
    """The shares of seeds whose last row covered the truth, and that missed it with no warning."""
    covered, warned = [], []
    for seed in range(trials):
        with warnings.catch_warnings(record=True, action="always") as cautions:
            row = table_of(seed).iloc[-1]
        covered.append(row["low"] <= truth <= row["high"])
        warned.append(bool(cautions))
    return np.mean(covered), np.mean(~np.array(covered) & ~np.array(warned))


@pytest.mark.parametrize(("kind", "size"), [("rate", 1), ("rate", 16), ("rate", 400), ("mean", 1)])
def test_more_events_never_lower_the_upper_bound(kind, size):
    highs, y, x = [], np.zeros((2000, 1)), np.full((2000, 1), float(size))
    for deal in range(200):
        moments = Moments(2, 1)
        moments.add(2000, y, x)
        moments.add_shape(2000, y, x)
        highs.append(Estimate.of(kind, moments, 2000 * min(size, 16), True).interval(0.95)[1][0])
        y[deal] = 1
    assert (np.diff(highs) >= 0).all() and highs[-1] > highs[0]


@pytest.mark.parametrize(("duplicate", "trials"), [(False, 2000), (True, 500)])
def test_no_events_are_as_sure_as_the_independent_games(duplicate, trials):
    run = sweep(knobs={"chance": 0}, bots=["random", "lambda"], deals=500, duplicate=duplicate)
    assert run.summary("prize_rate")["high"].item() == pytest.approx(
        3.8415 / (trials + 3.8415), 1e-4
    )


@pytest.mark.parametrize("deals", [150, 600, 2000])
def test_a_rare_mean_is_covered_or_warned_of(deals):
    assert outcomes(lambda n: sweep(deals=deals, seed=n).summary("mean_prize"), 0.05)[1] <= 0.06


@pytest.mark.parametrize("deals", [2, 100, 250])
def test_a_difference_that_seldom_shows_is_covered_or_warned_of(deals):
    run = cache(lambda n: sweep(vary={"chance": [0.3, 0.31]}, deals=deals, seed=n))

    def difference(metric):
        return lambda n: run(n).compare(metric, baseline={"chance": 0.3})

    assert outcomes(difference("prize_rate"), 0.01, 100)[0] >= 0.93
    assert outcomes(difference("mean_prize"), 0.1, 100)[1] <= 0.06


@pytest.mark.parametrize("deals", [3, 10, 30, 45])
def test_a_quantile_on_few_deals_is_covered(deals):
    run = cache(lambda n: sweep(deals=deals, seed=n))
    assert outcomes(lambda n: run(n).summary("p90_length"), 0.9, 120)[0] >= 0.9
    assert outcomes(lambda n: run(n).summary("median_length"), 0.5, 120)[0] >= 0.9


def test_precision_does_not_stop_on_a_pilot_that_saw_nothing():
    def table(seed):
        return sweep(precision={"mean_prize": 0.03}, seed=seed).summary("mean_prize")

    assert outcomes(table, 0.05, 60)[0] >= 0.9
    with pytest.warns(UserWarning, match="a rare exception could have been missed"):
        assert len(sweep(knobs={"chance": 0}, precision={"mean_prize": 0.03})) >= 50_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", ["lien", "holdem", "liars_dice", "dilemma"])
def test_an_ordinary_summary_has_no_caution(game):
    assert len(sweep(game, deals=200).summary())


def test_a_report_carries_its_cautions(tmp_path):
    page = gl.report(sweep(knobs={"chance": 0}, deals=50), tmp_path / "report.html").read_text()
    assert "Do not rely on the interval of mean_prize" in page


def test_a_run_cut_short_shows_no_effect_of_a_knob_that_is_never_read():
    played = []

    def tiring(view, actions, rng):
        played.append(1)
        if len(played) == 700:
            raise KeyboardInterrupt
        return "toss"

    with pytest.raises(KeyboardInterrupt) as stopped:
        sweep(Coin, vary={"idle": [0, 1]}, bots=["random", tiring], deals=300)
    with pytest.warns(UserWarning, match="unfinished"):
        table = stopped.value.run.compare(["hit_rate", "median_length"], baseline={"idle": 0})
    assert (table["estimate"] == 0).all() and 60 < table["deals"].min() < 175


def test_a_long_formula_is_summarised():
    class Wordy(Jackpot):
        metrics = {"many": gl.mean(" + ".join(["prize"] * 60)), **Jackpot.metrics}

    many, one = (
        sweep(Wordy, knobs={"chance": 0.5}, deals=99).summary(["many", "mean_prize"]).estimate
    )
    assert many == pytest.approx(60 * one)
