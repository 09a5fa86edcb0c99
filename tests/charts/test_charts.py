import io
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text

import gamelab as gl
from gamelab.analysis.display import figure_text
from gamelab.charts import fonts
from gamelab.charts.style import sureness
from gamelab.cli import main


@pytest.fixture(scope="module")
def run():
    vary = {"chips": [40, 50], "guest_first_draw": [False, True]}
    return gl.sweep("lien", vary=vary, deals=50, progress=False)


DEFAULTS = {"chips": 50, "guest_first_draw": False}


@pytest.mark.parametrize(
    "chart", ["sweep", "heatmap", "bars", "matchups", "mirrors", "comebacks", "lengths", "cards"]
)
def test_each_chart_draws_on_the_axes_it_is_given(run, chart):
    ax = plt.subplots()[1]
    assert getattr(gl.plot, chart)(run, ax=ax) is ax
    assert ax.get_title(loc="left") and "95%" in " ".join(text.get_text() for text in ax.texts)


def bars_of(ax):
    return np.array([bar for drawn in ax.containers for bar in drawn.lines[2][0].get_segments()])


def test_a_sweep_chart_shows_the_summary(run):
    ax = gl.plot.sweep(run, "guest_win_rate", level=0.8)
    table = run.summary("guest_win_rate", level=0.8).sort_values(["guest_first_draw", "chips"])
    assert bars_of(ax)[:, :, 1] == pytest.approx(table[["low", "high"]].to_numpy())
    assert len({drawn.lines[0].get_marker() for drawn in ax.containers}) == 2


def test_a_forest_plot_shows_the_paired_differences(run):
    options = {"baseline": {"guest_first_draw": False}, "simultaneous": True}
    table = run.compare("guest_win_rate", **options).query("guest_first_draw")
    assert bars_of(gl.plot.forest(run, **options))[:, :, 0] == pytest.approx(
        table[["low", "high"]].to_numpy()
    )


def test_the_card_grid_puts_each_card_in_its_place_at_the_default_rules(run):
    grid = gl.plot.cards(run).collections[0].get_array()
    rates = run.summary("dead_card_rate", by="card", where=DEFAULTS).set_index("card")["estimate"]
    assert grid.shape == (4, 13)
    assert (grid[0, 1], grid[1, 4], grid[3, 2]) == (rates["2S"], rates["5H"], rates["3C"])


def test_each_candidate_gets_a_grid_of_cards():
    candidates = {"usual": {}, "tight": {"hand_limit": 3}}
    run = gl.sweep("lien", candidates=candidates, bots=["turtle"], deals=20, progress=False)
    ax = gl.plot.cards(run)
    rates = run.summary("dead_card_rate", where={"card": "2S"})["estimate"]
    assert list(ax.collections[0].get_array()[[1, 6], 1]) == list(rates)
    assert [text.get_text() for text in ax.texts[-3:-1]] == list(candidates)


def test_the_match_up_grid_has_bots_down_and_opponents_across(run):
    grid = gl.plot.matchups(run).collections[0].get_array()
    where = DEFAULTS | {"bot": "builder", "opponent": "turtle"}
    assert grid[2, 1] == run.summary("win_rate", where=where)["estimate"].item()


def test_lengths_are_drawn_against_the_target(run):
    assert "target, 10 to 15" in gl.plot.lengths(run).get_legend().get_texts()[0].get_text()


def test_a_target_far_from_every_row_is_still_on_the_chart():
    run = gl.sweep("dilemma", bots=["pavlov"], deals=5, progress=False)
    assert gl.plot.sweep(run, "mean_length", band=(900, 950)).get_xlim()[1] >= 950


def test_users_text_is_never_read_as_mathematics():
    def bot(view, actions, rng):
        return "defect"

    bot.__name__ = r"_$\broken{$"
    run = gl.sweep(
        "dilemma", bots=[bot, "random"], vary={"noise": [0, 0.1]}, deals=5, progress=False
    )
    lines = gl.plot.sweep(run, "win_rate", by="bot")
    assert len(lines.get_legend().get_texts()) == 2
    for ax in (
        lines,
        gl.plot.matchups(run),
        gl.plot.mirrors(run),
        gl.plot.metagame(gl.metagame(run)),
    ):
        ax.get_figure().savefig(io.BytesIO(), dpi=20)


def test_a_run_with_nothing_to_show_still_has_a_report(tmp_path):
    run = gl.sweep("lien", knobs={"turn_cap": 1}, bots=["taker"], deals=1, progress=False)
    assert "n/a" in gl.report(run, tmp_path / "report.html").read_text("utf-8")


def test_the_run_command_prints_its_table_and_writes_one_file(workspace, capsys):
    assert main(["run", "experiments/lien_guest_bias.toml", "--deals", "20"]) == 0
    assert capsys.readouterr().out.count("%") > 30
    page = (workspace / "reports" / "lien_guest_bias.html").read_text("utf-8")
    assert page.count('px" src="data:image/png') == page.count("<img alt") == 8
    assert "<script src" not in page and "<link " not in page


@pytest.mark.parametrize(
    "command", ["run nowhere.toml", "describe lein", "rn", "run", "report .", ""]
)
def test_bad_input_is_one_line_and_exit_2(command, capsys, workspace):
    assert main(command.split()) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def texts_of(ax):
    return " ".join(text.get_text() for text in ax.figure.findobj(Text)).replace("\n", " ")


def test_four_knobs_make_small_multiples():
    vary = {"noise": [0, 0.1, 0.2], "bar": [0, 1, 2], "min_rounds": [5, 9], "max_rounds": [10, 12]}
    run = gl.sweep("dilemma", vary=vary, bots=["pavlov"], deals=5, progress=False)
    panels = gl.plot.sweep(run, "mean_score").child_axes
    assert [len(panel.containers) for panel in panels] == [3] * 4
    assert len({panel.get_ylim() for panel in panels}) == 1


def test_a_chart_of_one_setting_takes_the_nearest_to_the_defaults():
    run = gl.sweep("lien", vary={"chips": [30, 45]}, deals=2, progress=False)
    assert "For 45 chips." in texts_of(gl.plot.matchups(run))


def test_a_caption_is_in_words_and_gives_the_thinnest_sample(run):
    said = texts_of(
        gl.plot.sweep(run, "comeback_rate", by="gap", where={"gap": 45, "mirror": True})
    )
    assert "one bot in every seat" in said and "guest first draw on" in said
    assert "_" not in said and "True" not in said
    assert sureness(0.95, [400, 90], cases=[7, 800]).endswith(
        "90 deals; the thinnest point rests on 7 cases."
    )
    assert [figure_text(-1e-9, is_rate) for is_rate in (True, False)] == ["0.0%", "0"]


def test_text_falls_back_on_a_font_that_has_its_characters(monkeypatch, recwarn):
    """A stand-in for Chinese, which no font that comes with matplotlib has."""
    own = sorted(map(str, Path(matplotlib.get_data_path(), "fonts/ttf").glob("STIX*.ttf")))
    monkeypatch.setattr(fonts, "_installed", lambda: own)
    name = "\N{MATHEMATICAL FRAKTUR SMALL A}"
    run = gl.sweep("dilemma", candidates={name: {}}, bots=["pavlov"], deals=5, progress=False)
    gl.plot.sweep(run).figure.savefig(io.BytesIO(), dpi=20)
    assert not [one for one in recwarn if "missing from" in str(one.message)]
    with pytest.warns(UserWarning, match="missing from"):
        plt.figure().text(0, 0, name).figure.savefig(io.BytesIO(), dpi=20)


def test_jupyter_shows_rates_as_percentages_and_errors_in_brief(run):
    table = run.summary(["guest_win_rate", "mean_length"])
    assert f"<td>{table['estimate'][0]:.1%}</td>" in table._repr_html_()
    assert table._repr_html_().count("%</td>") == 3 * 4 and table["estimate"][0] < 1
    with pytest.raises(gl.InputError) as raised:
        run.summary("gest_win_rate")
    where, what = raised.value._render_traceback_()
    assert where.endswith('run.summary("gest_win_rate")') and "'guest_win_rate'?" in what


@pytest.mark.parametrize("name", ["lineup", "speed"])
def test_a_suggestion_is_offered_only_when_it_is_near(run, name):
    with pytest.raises(gl.InputError) as raised:
        run.summary("win_rate", by=name)
    assert "Did you mean" not in str(raised.value)
