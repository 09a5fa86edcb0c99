"""No part of a file goes unused without a word, and no file is written over another's."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.cli import main
from gamelab.engine.knobs import label
from gamelab.games.noble_flood.contract_sets import read_set
from gamelab.inputs.tables import write_table
from gamelab.studies.noble_flood import score_tables
from gamelab.studies.noble_flood.printing import _cards

EXPERIMENT = 'game = "forecast"\nbots = ["last"]\ndeals = 12\n'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return Path(name)


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 3, "jobs": 1, "progress": False} | options)


@pytest.mark.parametrize("line", ["deal: 7", "rounds: 9", "duplicat: true", "bot: [last]"])
def test_a_mistyped_setting_is_not_a_title(line):
    with pytest.raises(gl.InputError, match=re.escape(line)):
        gl.sweep_file(saved("one.toml", f"{line}\n{EXPERIMENT}"))


def test_a_title_is_passed_over_aloud():
    with pytest.warns(UserWarning, match="line 1: 'Study: long windows' is taken for a title"):
        assert len(gl.sweep_file(saved("one.toml", f"Study: long windows\n{EXPERIMENT}"))) == 12


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("contract,cards\n#tag,2\nduo,2", "line 2: '#tag,2' starts with #"),
        ("My set\ncontract,cards\nduo,2", "line 1: 'My set' is taken for a title"),
        ("contract,,cards\nduo,9,2", "line 2: '9' has no header"),
        ("contract,cards,adds_up_to\nduo,2,21", "contracts have no adds_up_to"),
        ("contract\npair\n\ntrio", "line 4: 'trio' follows an empty cell"),
    ],
)
def test_what_a_table_leaves_unused_is_named(text, said):
    with pytest.warns(UserWarning, match=said):
        read_set(saved("set.csv", text))


def test_a_series_may_stop_short_of_its_neighbour_with_a_warning():
    rows = "".join(f"{n},{n if n < 28 else ''}\n" for n in range(30))
    with pytest.warns(UserWarning, match="column short, the last 2 cells are empty"):
        sweep(
            "forecast", knobs={"series": saved("s.csv", f"long,short\n{rows}"), "column": "short"}
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "ods"])
def test_exported_scores_print_the_cards_that_their_table_does(suffix):
    knobs = {"top_number": 13, "penalty": 1.0, "decks": 2, "contracts": "retired"}
    scores = gl.score_contracts(
        sweep("noble_flood", knobs=knobs, vary={"players": [2, 3]}, deals=12)
    )
    scores.loc[0, "penalty"] = 77
    gl.export_contracts(scores, path := f"scores.{suffix}")
    again = pd.read_csv(path) if suffix == "csv" else path
    cards = [
        [one.keywords for one in _cards(each, 0, True, None)[:9]] for each in (scores, path, again)
    ]
    assert cards[0] == cards[1] == cards[2] and cards[0][0]["penalty"] == 77
    assert len(_cards(path, 0, True, None)) == len(scores) + 1 + 104


def test_an_export_opens_in_excel_with_its_accents():
    write_table(pd.DataFrame({"name": ["café"]}), "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfname")


def test_experiments_of_one_name_keep_their_own_reports():
    for folder in ("a", "b", "a"):
        assert (
            main(["run", str(saved(f"{folder}/one.toml", f'title = "Of {folder}"\n{EXPERIMENT}'))])
            == 0
        )
    titles = {page.name: "Of a" in page.read_text() for page in Path("reports").iterdir()}
    assert titles == {"one.html": True, "one-2.html": False}


def test_no_output_replaces_a_file_of_another_kind(capsys):
    path, run = saved("one.toml", EXPERIMENT), sweep("forecast", out="run")
    assert main(["run", "one.toml", "--report", "one.toml"]) == 2
    assert "would be lost" in capsys.readouterr().err
    replay = run.replay(run.games.game_id[0])
    for write in (partial(gl.report, run), replay.export, partial(write_table, run.games)):
        for target in (path, "run/manifest.json"):
            with pytest.raises(gl.InputError, match="would be lost"):
                write(target)
    assert path.read_text() == EXPERIMENT and gl.load("run").finished
    assert gl.report(run, "page.htm") == gl.report(run, "page.htm")


class Solo(gl.Game):
    seats = 1
    faction = gl.Knob(np.str_("red"))
    side = gl.Knob("left", choices=np.array(["left", "right"]))
    quick = gl.Knob(np.False_)
    size = gl.Knob(np.int64(3))
    share = gl.Knob(0.5)
    cards = gl.CsvKnob()
    counts = ["even"]

    def start(self):
        self.even = np.bool_(self.size % 2 == 0)

    def legal_actions(self):
        return ["go"]

    def play(self, action):
        self.scores[0] = sum(self.cards.numbers()) if self.cards else 0
        self.finish(0)


def test_numpys_values_and_whole_floats_are_taken():
    vary = {
        "faction": np.array(["red", "blue"]),
        "side": np.array(["right"]),
        "quick": np.array([True]),
    }
    sweep(
        Solo,
        vary=vary | {"size": [np.float32(4), 50.0]},
        bots=np.array(["random"]),
        deals=2.0,
        out="run",
    )
    table = gl.load("run").summary("mean_length", where={"size": "50.0", "quick": np.True_})
    assert list(table.faction) == ["red", "blue"]
    assert main(["run", str(saved("one.toml", EXPERIMENT)), "--deals", "3.0"]) == 0


@pytest.mark.parametrize(
    "values", [np.arange(0, 1, 0.1), np.linspace(0, 1, 7), np.float32([0.1, 0.7])]
)
def test_where_takes_any_float_that_was_swept(values):
    run = sweep(Solo, vary={"share": values}, deals=1)
    assert all(len(run.summary("mean_length", where={"share": value})) == 1 for value in values)


@pytest.mark.parametrize("as_list", [False, True])
def test_two_sheets_may_share_a_name(as_list):
    paths = [
        saved(f"{folder}/cards.csv", f"cost\n{cost}") for folder, cost in (("old", 1), ("new", 2))
    ]
    vary = [{"cards": path} for path in paths] if as_list else {"cards": paths}
    table = sweep(Solo, vary=vary, out="run").summary("mean_score")
    assert dict(zip(table.cards, table.estimate, strict=True)) == {
        "old/cards.csv": 1,
        "new/cards.csv": 2,
    }


def test_scoring_contracts_looks_at_each_setting_a_fixed_number_of_times(monkeypatch):
    looks = []
    monkeypatch.setattr(score_tables, "label", lambda value: looks.append(1) or label(value))

    def cost(settings):
        run = sweep("noble_flood", vary={"penalty": np.arange(settings) / 10}, deals=1)
        looks.clear()
        gl.score_contracts(run)
        return len(looks)

    assert cost(12) == 3 * cost(4)
