import re
from pathlib import Path

import loose
import pandas as pd
import pytest
import toys

import gamelab as gl
from gamelab import games
from gamelab.explorer.refinement import refinements
from gamelab.runs.experiment import prepare


def rest(panel):
    while worker := panel._worker:
        worker.join()
    return panel


def move(panel, knob, value, part=0):
    panel._controls[knob].parts[part].value = value
    return rest(panel)


@pytest.mark.parametrize("game", [*games.NAMES, toys.Throw, loose.donation])
def test_every_knob_of_every_game_has_a_control(game):
    rules = games.rulebook(game)
    panel = rest(gl.explore(game, bots=rules.default_bots[:1], deals=2))
    assert set(rules.knobs) <= set(panel._controls)
    assert bytes(panel._picture.value[1:4]) == b"PNG" and "2 deals" in panel._status.value
    assert panel.knobs == {}


def test_the_figures_at_rest_are_a_sweeps_at_those_knobs():
    panel = rest(gl.explore("lien", knobs={"hold_size": 2}, deals=120, seed=3))
    picture = panel._picture.value
    panel._controls["face_values"].parts[2].value = 9
    panel._controls["builder.chain"].parts[0].value = 4
    move(panel, "chips", 30)
    assert panel.knobs == {
        "chips": 30,
        "hold_size": 2,
        "face_values": (3, 4, 9),
        "builder.chain": 4,
    }
    assert panel._controls["comeback_gap"].value == 12
    swept = gl.sweep("lien", knobs=panel.knobs, deals=120, seed=3, progress=False).summary()
    pd.testing.assert_frame_equal(panel.run.summary(), swept)
    assert f"<b>{swept['estimate'][0]:.1%}</b>" in panel._table.value
    assert panel._picture.value != picture
    panel._reset(None)
    assert rest(panel).knobs == {"hold_size": 2} and panel._controls["chips"].value == 50


def test_each_step_plays_more_deals_and_the_last_interval_is_the_tightest():
    widths = []
    for run in refinements(prepare("lien", bots=["taker"], deals=2000)):
        row = run.summary("guest_win_rate").iloc[0]
        widths.append(row["high"] - row["low"])
    assert row["deals"] == 2000 and widths[-1] == min(widths) < widths[0] / 3


def test_another_metric_is_filled_in_along_the_curve():
    panel = move(rest(gl.explore("lien", bots=["taker"], deals=20)), "may_pass", False)
    panel._metric.value = "pass_rate"
    rates = [one.figures["estimate"]["pass_rate"] for one in rest(panel)._measured.values()]
    assert rates[0] > rates[1] == 0


def test_a_slider_that_the_browser_snaps_keeps_its_exact_value():
    panel = rest(gl.explore(toys.Throw, knobs={"edge": 0.666}, deals=2))
    knobs = [move(panel, "edge", value).knobs["edge"] for value in (0.67, 0.68, 0.67)]
    assert knobs == [0.666, 0.68, 0.666]


def test_a_setting_that_cannot_be_played_is_explained_and_can_be_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel = rest(gl.explore("forecast", bots=["last"], deals=2))
    assert re.search(
        "gl-refused.*&lt;gone&gt;.csv", move(panel, "series", "<gone>.csv")._status.value
    )
    Path("prices.csv").write_text("price\n" + "\n".join(map(str, range(40))))
    assert "series = prices.csv" in move(panel, "series", "prices.csv")._status.value
    assert panel.run.summary("mean_error")["estimate"][0] == 1


def test_a_bot_that_fails_at_some_setting_is_named():
    def fussy(view, actions, rng, limit=1):
        return actions[limit]

    panel = rest(gl.explore(toys.Throw, bots=[fussy], deals=2))
    assert "The bot fussy" in move(panel, "fussy.limit", 9)._status.value
    assert "gl-refused" not in move(panel, "fussy.limit", 2)._status.value


def test_figures_of_an_earlier_setting_are_marked_and_knobs_stay_with_them():
    panel = rest(gl.explore("lien", bots=["taker"], deals=20))
    panel._widget._view_count = 1
    panel._widget._view_count = 0  # no longer shown, so nothing is played
    move(panel, "chips", 30)
    assert re.search(r"(?s)chips = 30.*figures are for the default rules", panel._status.value)
    assert panel.knobs == {} and panel.run.plan.settings[0]["chips"] == 50
    panel._widget._view_count = 1
    assert rest(panel).knobs == {"chips": 30} and "faded" not in panel._status.value
    assert "gl-earlier" not in panel._figures._dom_classes


def test_a_typed_value_is_kept_whole_or_refused_aloud():
    panel = rest(gl.explore("dilemma", bots=["pavlov"], deals=2))
    for knob, text, value in (("noise", "0.0375", 0.0375), ("max_rounds", "900", 900)):
        panel._controls[knob].boxes[0].value = text
        assert rest(panel).knobs[knob] == value
    move(panel, "noise", 0.04)  # as a browser would snap it
    for text, cause in (("70.5", "whole number"), ("5000", "1,000")):
        panel._controls["max_rounds"].boxes[0].value = text
        assert re.search(f"gl-refused.*{cause}", rest(panel)._status.value)
    assert panel.knobs == {"noise": 0.0375, "max_rounds": 900}
    assert "gl-refused" not in move(panel, "noise", 0.1)._status.value
    assert panel._controls["max_rounds"].boxes[0].value == "900"


def test_controls_use_the_games_words_and_any_metric_has_its_start():
    panel = move(rest(gl.explore("lien", bots=["taker"], deals=20)), "chips", 30)
    names = [part.description for part in panel._controls["face_values"].parts]
    assert names == ["jack", "queen", "king"]
    panel._metric.value = "mean_length"
    start = gl.sweep("lien", bots=["taker"], deals=20, progress=False).summary("mean_length")
    assert f"<td>{start['estimate'][0]:.3g}</td></tr>" in rest(panel)._table.value
    panel = rest(gl.explore("noble_flood", deals=2))
    assert panel._controls["contracts"].parts[0].options == ("base", "all", "retired")
    assert move(panel, "contracts", "all").knobs["contracts"].label == "all"


def test_closing_stops_the_play():
    panel = gl.explore("lien", bots=["taker"], deals=5_000_000, ranges={"chips": (20, 500)})
    panel.close()
    assert panel._worker is None and len(panel.run) < 5_000_000
    assert panel._controls["chips"].parts[0].max == 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": {"chip": (1, 2)}}, "Did you mean 'chips'"),
        ({"ranges": {"chips": (9, 2)}}, "lowest, highest"),
        ({"ranges": {"chips": (0, 2)}}, "from 1 to"),
        ({"ranges": {"may_pass": (0, 1)}}, "no range"),
        ({"metrics": "guest_wins"}, "guest_win_rate"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(gl.InputError, match=message):
        gl.explore("lien", **options)
