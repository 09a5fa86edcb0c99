import numpy as np
import pytest
from scipy import stats
from toys import Coin, Throw, thrower

import gamelab as gl


def sweep(game=Coin, **options):
    return gl.sweep(game, **{"jobs": 1, "progress": False} | options)


def test_the_estimator_is_the_one_in_the_manual():
    run = sweep("lien", deals=60, duplicate=True)
    seats = run.seats.merge(run.games[["game_id", "deal", "length"]])
    totals = seats.groupby("deal")[["passes", "break_throughs"]].sum()
    y, x = totals["passes"], totals["break_throughs"]
    ratio = y.sum() / x.sum()
    size = ratio * (1 - ratio) / (60 / 59 * (((y - ratio * x) / x.sum()) ** 2).sum())
    z = stats.norm.ppf(0.995)
    ends = np.roots([1 + z * z / size, -2 * ratio - z * z / size, ratio**2])
    row = run.summary("pass_rate", level=0.99).iloc[0]
    assert list(row["estimate":]) == pytest.approx([ratio, ends.min(), ends.max(), x.sum(), 60])
    lengths = run.games.groupby("deal")["length"].mean()
    expected = stats.t.interval(0.95, 59, lengths.mean(), stats.sem(lengths))
    assert list(run.summary("mean_length").iloc[0][["low", "high"]]) == pytest.approx(expected)
    for metric, share in (("median_length", 0.5), ("p90_length", 0.9)):
        exact = np.quantile(run.games["length"], share, method="inverted_cdf")
        assert run.summary(metric)["estimate"].item() == exact


def test_windows_of_deals_add_up():
    run = sweep(deals=40_000)
    lengths = run.games["length"]
    expected = stats.t.interval(0.95, 39_999, lengths.mean(), stats.sem(lengths))
    assert list(run.summary("mean_length").iloc[0][["low", "high"]]) == pytest.approx(expected)


def covered(tables, metric, truth):
    rows = [table[table["metric"] == metric].iloc[-1] for table in tables]
    return np.mean([row["low"] <= truth <= row["high"] for row in rows])


@pytest.mark.parametrize("duplicate", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_intervals_cover_at_their_level(duplicate):
    # Under duplicate, the four line-ups play the very same game, and add nothing.
    truths = {
        "first_seat_win_rate": 0.3,
        "hit_rate": 0.3,
        "mean_length": 500.5,
        "median_length": 500,
    }
    options = {"bots": ["random", "lambda"], "knobs": {"span": 1000}, "duplicate": duplicate}
    tables = [
        sweep(deals=150, seed=n, **options).summary(list(truths), level=0.9) for n in range(400)
    ]
    for metric, truth in truths.items():
        assert covered(tables, metric, truth) == pytest.approx(0.9, abs=0.045), metric  # 3 SE


def test_differences_cover_at_their_level():
    truths = {"first_seat_win_rate": 0.2, "hit_rate": 0.2, "mean_length": 200, "median_length": 200}
    vary = [{"lift": 0, "span": 600}, {"lift": 4, "span": 1000}]
    tables = [
        sweep(vary=vary, deals=80, seed=n).compare(list(truths), baseline=vary[0], level=0.9)
        for n in range(300)
    ]
    for metric, truth in truths.items():
        assert covered(tables, metric, truth) == pytest.approx(0.9, abs=0.052), metric  # 3 SE


def test_settings_that_never_differed_are_equal_but_not_certainly():
    with pytest.warns(UserWarning, match="mean_length.*the same in every game"):
        table = sweep(vary={"idle": [0, 1]}, deals=300).compare(baseline={"idle": 0})
    assert len(table) == 16 and (table["estimate"] == 0).all()
    assert (table.query("idle == 0")[["low", "high"]] == 0).all(axis=None)
    row = table.query("idle == 1 and metric == 'hit_rate'").iloc[0]
    assert row["high"] == -row["low"] == pytest.approx(3.8415 / 303.8415, rel=1e-4)


def test_pairing_narrows_a_difference_and_other_knobs_are_matched():
    run = sweep(vary={"tilt": [0, 1], "lift": [0, 4]}, deals=2000)
    each = run.summary("first_seat_win_rate")
    paired = run.compare("first_seat_win_rate", baseline={"tilt": 0})
    assert list(paired) == list(each)
    expected = each["estimate"].to_numpy()[2:] - each["estimate"].to_numpy()[:2]
    assert paired["estimate"].to_numpy()[2:] == pytest.approx(expected)
    assert (paired["high"] - paired["low"]).max() < (each["high"] - each["low"]).min() / 3


def test_a_baseline_that_was_not_played_is_refused():
    run = sweep(vary=[{"tilt": 0}, {"tilt": 1, "lift": 1}], deals=5)
    with pytest.raises(gl.InputError, match="no games at"):
        run.compare("hit_rate", baseline={"tilt": 0})


def test_simultaneous_intervals_share_out_the_risk():
    run = sweep(vary={"lift": range(5)}, deals=100)
    assert run.summary("hit_rate", simultaneous=True).equals(run.summary("hit_rate", level=0.99))


def test_pooling_settings_that_share_their_luck_adds_no_certainty():
    run = sweep(vary={"idle": range(5)}, deals=100)
    pooled, one = run.summary("hit_rate", pool="idle"), run.summary("hit_rate", where={"idle": 0})
    assert pooled["n"].item() == 5 * one["n"].item()
    assert pooled["low"].item() == pytest.approx(one["low"].item())


def test_edges_give_missing_values_not_false_certainty():
    never = sweep(deals=50).summary("no_winner_rate").iloc[0]
    assert (never["estimate"], never["low"]) == (0, 0)
    assert never["high"] == pytest.approx(1.96**2 / (50 + 1.96**2), rel=1e-3)
    alone = sweep(deals=1).summary(["hit_rate", "mean_length", "median_length"])
    assert alone["estimate"].notna().all() and alone[["low", "high"]].isna().all(axis=None)
    empty = sweep(Throw, bots=[thrower("rock")], deals=5).summary("first_seat_win_rate").iloc[0]
    assert empty["n"] == 0 and empty[["estimate", "low", "high"]].isna().all()


def test_win_rate_by_bot_alone_leaves_out_mirrors():
    run = sweep(Throw, bots=[thrower("rock"), thrower("paper")], deals=4)
    assert run.summary("win_rate", by="bot")["estimate"].tolist() == [0, 1]
    assert run.summary("win_rate", where={"bot": "paper"})["estimate"].item() == 1
    assert run.summary("win_rate", by=["bot", "opponent"])["estimate"].tolist() == [0, 0, 1, 0]
    assert run.summary("no_winner_rate", by="bot")["n"].tolist() == [12, 12]


def test_the_comeback_curve_agrees_with_the_rows_at_every_gap():
    run = sweep("lien", knobs={"chips": 30}, deals=100)
    curve = run.summary("comeback_rate", by="gap").set_index("gap")
    for gap in (1, 12, 37):
        behind = run.seats[run.seats["worst_deficit"] >= gap]
        assert list(curve.loc[gap, ["estimate", "n"]]) == pytest.approx(
            [behind["won"].mean(), len(behind)]
        )
    assert run.summary("comeback_rate")["estimate"].item() == curve.loc[12, "estimate"]


@pytest.mark.parametrize(
    ("metric", "width"), [("hit_rate", 0.02), ("mean_length", 1), ("median_length", 4)]
)
def test_precision_sizes_the_run(metric, width):
    table = sweep(vary={"lift": [0, 4]}, precision={metric: width}).summary(metric)
    assert width / 3 < (table["high"] - table["low"]).max() <= width


def test_a_precision_out_of_reach_is_refused_after_the_pilot():
    with pytest.raises(gl.InputError, match="needs about"):
        sweep(precision={"hit_rate": 1e-7})
