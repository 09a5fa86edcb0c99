import loose
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.charts.style import COLOURS

CALL = {"bots": ["pavlov", "defector"], "deals": 40, "progress": False, "jobs": 1}


@pytest.fixture(scope="module")
def run():
    candidates = {"usual": {}, "noisy": {"noise": 0.3}, "gift": loose.donation}
    return gl.sweep("dilemma", candidates=candidates, **CALL)


def test_each_candidate_plays_what_it_would_alone(run):
    alone = {
        "usual": gl.sweep("dilemma", **CALL),
        "noisy": gl.sweep("dilemma", knobs={"noise": 0.3}, **CALL),
        "gift": gl.sweep(loose.donation, **CALL),
    }
    for name, own in alone.items():
        games = run.games[run.games["candidate"] == name]
        scores = run.seats[run.seats["game_id"].isin(games["game_id"])]["score"]
        assert list(scores) == list(own.seats["score"])
        assert run.replay(games["game_id"].iloc[0]).actions
    assert list(run.summary("mean_score")["candidate"]) == list(alone)


def test_a_verdict_goes_by_the_whole_interval(run):
    usual = run.summary("mean_score").iloc[0]
    bands = {
        "met": (usual.low, usual.high),
        "unsure": (usual.estimate, 1e9),
        "missed": (0, usual.low - 1),
    }
    for verdict, band in bands.items():
        card = run.scorecard({"mean_score": band})
        assert (card["candidate"][0], card["verdict"][0]) == ("usual", verdict)
    ax = gl.plot.scorecard(run, {"mean_score": bands["met"], "mean_length": (0, 1)})
    assert [label.get_text() for label in ax.get_yticklabels()] == ["usual", "noisy", "gift"]
    assert sum("missed" in text.get_text() for text in ax.texts) == 5


def test_a_targets_bots_are_heeded_however_the_key_is_typed():
    run = gl.sweep("dilemma", **CALL)

    def judged(**keys):
        return run.scorecard({"mean_score": {"band": (0, 1), **keys}})["estimate"][0]

    assert judged(**{" Bots ": ["defector"]}) == judged(bots=["defector"]) != judged()
    with pytest.raises(gl.InputError, match="one key twice"):
        judged(**{"bots": ["defector"], "Bots": ["pavlov"]})


def colours(ax):
    return [bar.lines[0].get_color() for bar in ax.containers]


def test_a_candidate_keeps_its_colour_when_others_are_left_out(run):
    every = colours(gl.plot.sweep(run, "mean_score"))
    some = colours(gl.plot.sweep(run, "mean_length", where={"candidate": ["noisy", "gift"]}))
    assert len(set(every)) == 3 and some == every[1:]


def test_a_candidate_has_one_colour_whatever_else_splits_the_chart():
    candidates = {"usual": {}, "noisy": {"noise": 0.3}}
    run = gl.sweep("dilemma", candidates=candidates, vary={"bar": [1, 2]}, **CALL)
    lines = gl.plot.sweep(run, "mean_score", by="bot")
    assert colours(lines) == [COLOURS[0]] * 2 + [COLOURS[1]] * 2
    assert (
        len({(bar.lines[0].get_color(), bar.lines[0].get_marker()) for bar in lines.containers})
        == 4
    )
    assert colours(gl.plot.bars(run, "mean_score")) == COLOURS[:2]
    assert colours(gl.plot.forest(run, "mean_score", baseline={"candidate": "usual"})) == [
        COLOURS[1]
    ]
    assert [mark.get_color() for mark in gl.plot.heatmap(run, "mean_score").lines] == COLOURS[:2]


@pytest.mark.parametrize("named", [True, False])
def test_charts_of_one_setting_show_every_one_that_is_listed(named):
    settings = {"usual": {}, "long": {"min_rounds": 60, "max_rounds": 90}, "noisy": {"noise": 0.3}}
    listing = {"candidates": settings} if named else {"vary": list(settings.values())}
    run = gl.sweep("dilemma", **listing, **CALL)
    names = [label.get_text() for label in gl.plot.sweep(run, "mean_score").get_yticklabels()]
    assert len(set(names)) == 3

    ax = gl.plot.lengths(run)
    assert [label.get_text().split("\n")[0] for label in ax.get_yticklabels()] == names
    medians = [drawn.lines[0] for drawn in ax.containers if hasattr(drawn, "lines")][::2]
    assert [dot.get_xdata()[0] for dot in medians] == list(run.summary("median_length").estimate)
    assert [dot.get_color() for dot in medians] == COLOURS[:3]

    ax = gl.plot.matchups(run, "mean_score")
    assert [text.get_text() for text in ax.texts if text.get_text() in names] == names
    assert [marker.get_color() for marker in ax.lines] == COLOURS[:3]
    scores = run.summary("mean_score", by=["bot", "opponent"]).estimate
    assert list(ax.collections[0].get_array().compressed()) == list(scores)


def test_a_chart_that_has_no_room_for_all_says_which_it_shows():
    candidates = {f"bar {bar}": {"bar": bar} for bar in range(13)}
    ax = gl.plot.lengths(gl.sweep("dilemma", candidates=candidates, **CALL))
    assert "For bar 2 (1 of 13 candidates)." in ax.texts[-1].get_text()


def test_candidates_and_setups_are_stored_and_extended(tmp_path):
    late = {"turn": 3, "seats": [{"hand": ["KS"]}, {"stack": 9, "hand": ["2C"]}]}
    candidates = {
        "=usual": {},
        "king": {"setup": {"seats": [{"hand": ["KS"]}]}},
        "late": {"setup": late},
    }
    call = {"candidates": candidates, "bots": ["taker"], "progress": False}
    gl.sweep("lien", deals=3, out=tmp_path, **call)
    gl.sweep("lien", deals=6, out=tmp_path, **call)
    stored = gl.load(tmp_path)
    assert_frame_equal(stored.seats, gl.sweep("lien", deals=6, **call).seats)
    game = stored.games.query("candidate == 'late'")["game_id"].iloc[0]
    stored.replay(game).export(tmp_path / "late.json")
    assert gl.verify(tmp_path / "late.json").ok


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"candidates": [{}]}, "must give each name its knobs"),
        ({"candidates": {"a": {}, "b": {}}}, "'a' and 'b' have the same rules"),
        ({"candidates": {"a": {"nois": 0}}}, "Did you mean 'noise'"),
        ({"candidates": {"a": loose.dice}}, "not a variant of dilemma"),
        ({"candidates": {"a": {"gift": 2}, "b": loose.donation}}, "in the candidate 'a'"),
        ({"candidates": {"a": {"noise": 0}}, "vary": {"noise": [0, 0.1]}}, "both vary and"),
        ({"setup": 3}, "setup must be a dict"),
    ],
)
def test_bad_candidates_are_refused(call, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.sweep("dilemma", **call, **CALL)


def test_lines_through_listed_settings_differ_in_colour():
    vary = [{"noise": noise, "bar": bar} for noise in (0, 0.1, 0.2) for bar in (1, 2, 2.5, 3)][:-1]
    ax = gl.plot.sweep(gl.sweep("dilemma", vary=vary, **CALL), "mean_score", x="bar")
    assert len(set(colours(ax))) == 3
