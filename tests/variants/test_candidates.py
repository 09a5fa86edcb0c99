import loose
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl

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


def colours(ax):
    return [bar.lines[0].get_color() for bar in ax.containers]


def test_a_candidate_keeps_its_colour_when_others_are_left_out(run):
    every = colours(gl.plot.sweep(run, "mean_score"))
    some = colours(gl.plot.sweep(run, "mean_length", where={"candidate": ["noisy", "gift"]}))
    assert len(set(every)) == 3 and some == every[1:]


def test_a_plain_list_of_settings_gets_a_row_each():
    run = gl.sweep("dilemma", vary=[{}, {"noise": 0.3}, {"bar": 1}], **CALL)
    assert len(gl.plot.sweep(run, "mean_score").get_yticklabels()) == 3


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
