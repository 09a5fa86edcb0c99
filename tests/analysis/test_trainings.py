"""Intervals that cover the luck of training, and the tools that rest on them."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from pupils import Drill, stand_in
from scipy.special import expit, logit, ndtri, stdtrit

import gamelab as gl
from gamelab.analysis import metagame, quantiles
from gamelab.games import rulebook
from gamelab.inputs.errors import Caution
from gamelab.runs.plan import WINDOW

RATE = "first_seat_win_rate"
QUIET = {"jobs": 1, "progress": False}
MORE = r"needs more trainings, as in learner\(trainings=20\)"


@pytest.fixture(autouse=True)
def played(monkeypatch):
    return stand_in(monkeypatch)


def sweep(bots="pupil", rules=Drill, **options):
    return gl.sweep(rules, bots=bots, **QUIET | options)


def tune(targets, vary, **options):
    return gl.tune(Drill, vary=vary, targets=targets, **QUIET | options)


def deals_of(played, bot, **knobs):
    return sum(
        n for setting, lineup, n in played if bot in lineup and knobs.items() <= setting.items()
    )


def test_intervals_cover_the_luck_of_training(monkeypatch):
    p, spread = 0.02, 0.6
    monkeypatch.setattr(quantiles, "_BUNDLES", 12)  # for speed
    monkeypatch.setattr(quantiles, "_STEPS", 200)
    draws, rules = spread * ndtri((np.arange(1000) + 0.5) / 1000), rulebook(Drill)
    before, after = (expit(logit(one) + draws).mean() for one in (p, p + 0.02))
    metrics, truth = [RATE, "mean_length", "median_length"], [before, 20, 20, after - before, 0, 0]
    covered, bounded = [], []
    for seed in range(80):
        knobs = {"p": p, "spread": spread}
        run = sweep(rules=rules, vary={"lift": [0, 0.02]}, knobs=knobs, deals=1500, seed=seed)
        own = run.summary(metrics, where={"lift": 0})
        paired = run.compare(metrics, baseline={"lift": 0}, where={"lift": 0.02})
        low, high = (np.append(own[end], paired[end]) for end in ("low", "high"))
        bounded.append(np.isfinite(high - low).all())
        covered.append((low <= truth) & (truth <= high))
    assert np.mean(covered, 0).min() >= 0.9 and np.mean(bounded) >= 0.9


@pytest.mark.parametrize(
    ("lineups", "units"), [([["pupil"]], 6), ([["pupil"], ["pupil(trainings=9)"], ["style"]], 3)]
)
def test_a_mean_takes_students_t_over_the_trainings(lineups, units):
    run = sweep(None, lineups=lineups, deals=WINDOW + 2)  # a multiple of 6, in two windows
    each = run.games.groupby(run.games.deal % units).length.mean()
    row = run.summary("mean_length").iloc[0]
    assert row.high - row.estimate == pytest.approx(stdtrit(units - 1, 0.975) * each.sem())


def test_no_interval_is_narrower_than_the_deals_own():
    for seed in range(2):
        options = {"vary": {"p": [0.01, 0.5]}, "knobs": {"spread": 0}, "deals": 120, "seed": seed}
        runs = [sweep(f"pupil(trainings={count})", **options) for count in (6, 0)]
        for ask in (gl.Run.summary, lambda run: run.compare(baseline={"p": 0.5})):
            trained, plain = map(ask, runs)
            assert_frame_equal(*(one.drop(columns=["low", "high"]) for one in (trained, plain)))
            assert (trained.low <= plain.low).all() and (trained.high >= plain.high).all()


@pytest.mark.parametrize("metric", [RATE, "mean_length", "median_length"])
def test_too_few_trainings_are_warned_of(metric):
    with pytest.warns(Caution, match="leaves out the luck of training"):
        sweep("pupil(trainings=1)", deals=50).summary(metric)
    run = sweep(None, lineups=[["pupil(trainings=8)"], ["pupil(trainings=9)"]], deals=300)
    with pytest.warns(Caution, match="leaves out the luck of training"):
        run.compare(metric, baseline={"bot_0": "pupil(trainings=8)"})
    with pytest.warns(Caution, match="fewer deals than its 40 trainings"):
        sweep("pupil(trainings=40)", deals=30).summary(metric)


def test_the_metagame_is_no_surer_than_its_trainings(monkeypatch):
    monkeypatch.setattr(metagame, "_RESAMPLES", 50)
    # Nobody is better, though any six trainings are surely better or worse than the style.
    run = sweep(["style", "pupil"], deals=20_000, knobs={"spread": 1})
    table = gl.metagame(run)
    assert not table.dominated.any() and list(table.high - table.low) == [1, 1]
    run.plan = replace(run.plan, cells=[replace(one, trainings=0) for one in run.plan.cells])
    assert gl.metagame(run).dominated.any()


def test_precision_stops_at_a_width_that_only_trainings_could_give():
    for metric in (RATE, "median_length"):
        with pytest.warns(Caution, match=MORE):
            assert sweep(precision={metric: 0.001}).plan.deals < 30_000
    row = sweep(precision={RATE: 0.02}, knobs={"spread": 0.005}).summary(RATE).iloc[0]
    assert row.high - row.low <= 0.02


def test_a_scorecard_says_when_trainings_leave_it_unsure(recwarn):
    band = {RATE: (0.48, 0.52)}
    assert list(sweep(deals=600, knobs={"spread": 0}).scorecard(band).verdict) == ["unsure"]
    assert not recwarn
    with pytest.warns(Caution, match=MORE):
        assert list(sweep(deals=20_000).scorecard(band).verdict) == ["unsure"]


def test_the_tuner_says_when_trainings_are_too_few_and_chases_no_deals(played, tmp_path):
    found = tune({RATE: (0.45, 0.55)}, {"p": [0.9]}, bots="pupil")
    assert found.best is None and "needs more trainings, as in learner(" in str(found)
    page = gl.report(found, tmp_path / "tuned.html").read_text("utf-8")
    assert "afresh more times, such as 20" in page and "as in learner(" not in page
    assert found.table.deals.max() < 20_000
    assert "trainings" not in str(tune({RATE: (0.01, 0.05)}, {"p": [0.9]}, bots="pupil"))


def test_the_race_drops_hopeless_settings_early(played):
    found = tune(
        {RATE: (0.3, 0.7)}, {"p": [0.12, 0.15, 0.5]}, bots="pupil", knobs={"p": 0.1}, deals=6400
    )
    assert found.changes == {"p": 0.5}
    assert max(deals_of(played, "pupil", p=p) for p in (0.12, 0.15)) <= 200


BOTH = {
    RATE: [{"band": (0.45, 0.55), "bots": ["pupil"]}, (0.35, 0.45)],
    "median_length": {"low": 19, "high": 21, "bots": "pupil"},
}
NAMES = [f"{RATE} (pupil)", RATE, "median_length (pupil)"]


def test_one_tuning_holds_goals_for_the_styles_and_the_learner(played):
    vary = {"p": [0.3, 0.4, 0.6], "lift": [-0.1, 0.1, 0.2]}
    found = tune(BOTH, vary, bots="style", knobs={"spread": 0.02}, deals=3000)
    assert found.changes == {"p": 0.4, "lift": 0.1}
    assert {lineup for _, lineup, _ in played} == {("style", "style"), ("pupil", "pupil")}
    trained = {setting["p"] for setting, lineup, _ in played if "pupil" in lineup}
    assert trained == {0.4, 0.5}  # the current rules are always measured in full
    assert found.games == sum(count for *_, count in played)
    best = found.table[found.table.rules == "best"]
    assert list(best.metric) == NAMES == list(found.tried)[-3:]
    assert list(best.estimate) == pytest.approx([0.5, 0.4, 20], abs=0.06)
    assert NAMES[0] in str(found)
    assert "(pupil)" in gl.plot.tradeoff(found, x=NAMES[0], y=RATE).get_xlabel()


def test_a_goals_line_ups_follow_the_seats_and_none_is_played_in_vain(played):
    goal = {"mean_length": {"band": (0, 1), "bots": ["pupil", "random"]}}
    tune(goal, {"chairs": [3]}, lineups=[["style"]], deals=20)
    lineups = {lineup for _, lineup, _ in played}
    assert len(lineups) == 4 + 8 and not deals_of(played, "style")


def test_goals_from_a_file(tmp_path):
    (path := tmp_path / "t.toml").write_text(
        'game = "lien"\nbots = ["style"]\ndeals = 2000\n[knobs]\nspread = 0\np = 0.4\n'
        f"[vary]\nlift = [0.1]\n[targets]\n{RATE} = "
        '[{ band = [0.45, 0.55], bots = ["pupil"] }, [0.35, 0.45], { high = "60%" }]\n'
    )
    found = gl.tune_file(path, game=Drill, **QUIET)
    assert found.changes == {"lift": 0.1}
    assert [one.metric for one in found.targets] == [NAMES[0], RATE, f"{RATE} #2"]


def test_a_scorecard_picks_each_goals_line_ups():
    knobs = {"p": 0.3, "lift": 0.2, "spread": 0}
    run = sweep(None, lineups=[["style"], ["pupil"]], knobs=knobs, deals=3000)
    table = run.scorecard(BOTH)
    assert list(table.metric) == NAMES == list(table.attrs["targets"])
    assert list(table.verdict) == ["met"] * 3
    assert len(gl.plot.scorecard(table).get_xticklabels()) == 3


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"band": (0, 1), "bots": ["pupil"]}, "needs a line-up of only pupil"),
        ({"band": (0, 1), "bots": ["pupl"]}, "Did you mean 'pupil'"),
        ({"band": (0, 1), "bots": []}, "bots of first_seat_win_rate must be a list"),
        ({"band": (0, 1), "bot": ["pupil"]}, "Did you mean 'bots'"),
        ([(0, 1), 0.5], "must be .low, high."),
    ],
)
def test_a_bad_goal_is_named(goal, message):
    with pytest.raises(gl.InputError, match=message):
        sweep(None, lineups=[["pupil", "style"]], deals=2).scorecard({RATE: goal})
