import pytest

import gamelab as gl


def rungs(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


def test_the_ladder_plots_the_scores_from_easiest_to_hardest(designers_run):
    scores = gl.score_contracts(designers_run).set_index("name")["chance"]
    ax = gl.plot.contracts(designers_run)
    drawn = {rungs(ax)[round(y)]: x for x, y in ax.containers[0].lines[0].get_xydata()}
    assert drawn == scores.to_dict()
    assert scores[rungs(ax)].is_monotonic_decreasing


def test_the_ladder_marks_each_player_count_or_line_up(designers_run):
    marks = legend(gl.plot.contracts(designers_run, by="players"))
    assert marks == ["3 players", "4 players", "5 players", "6 players", "10 to 90%"]
    run = gl.sweep("noble_flood", lineups=[["random"], ["planner"]], deals=5, progress=False)
    for by in (None, "bot", "lineup"):
        assert legend(gl.plot.contracts(run, "contract_success", by=by))[:2] == [
            "random",
            "planner",
        ]


def test_a_report_has_a_ladder_though_its_candidates_and_line_ups_do_not_fit(tmp_path):
    candidates = {f"penalty {share}": {"penalty": share / 10} for share in range(6)}
    lineups = [["random"], ["planner"]]
    run = gl.sweep("noble_flood", candidates=candidates, lineups=lineups, deals=2, progress=False)
    assert 'alt="Contract chance"' in gl.report(run, tmp_path / "page.html").read_text("utf-8")


def test_a_contracts_name_stays_text(designers_run):
    scores = gl.score_contracts(designers_run).head(1).assign(name=r"$\oops$")
    ax = gl.plot.contracts(scores)
    ax.figure.canvas.draw()
    assert rungs(ax) == [r"\$\oops\$"]


def test_every_chart_calls_a_contract_by_the_name_on_its_card(designers_run):
    asked = {"by": "contract", "where": {"contract": ["pair", "trio_any"]}}
    bars = gl.plot.bars(designers_run, "contract_chance", pool="players", **asked)
    assert set(rungs(bars)) == {"Named Pair", "Three of a Kind"}
    forest = gl.plot.forest(designers_run, "contract_chance", baseline={"players": 3}, **asked)
    said = [*rungs(forest), *(text.get_text() for text in forest.texts)]
    assert "Three of a Kind" in " ".join(said) and "trio_any" not in " ".join(said)


def test_a_map_is_numbered_as_moves_are():
    ax = gl.plot.flood_map(gl.start("noble_flood"))
    assert (rungs(ax), list(ax.get_xticks())) == (["3", "4", "5"], [2, 3, 4, 5, 6])
    assert rungs(gl.plot.flood_map(["7H . 7S", "2H 2D 2S"])) == ["0", "1"]
    with pytest.raises(gl.InputError, match="rows of text"):
        gl.plot.flood_map({"deck": []})
