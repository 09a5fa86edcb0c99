"""Files as people save them, stated limits, and users' text."""

import itertools
from types import SimpleNamespace

import pandas as pd
import pytest

import gamelab as gl
from gamelab.games.noble_flood.contract_sets import read_set
from gamelab.inputs import files
from gamelab.inputs.numbers import read_number
from gamelab.inputs.tables import read_table, write_table
from gamelab.kit.sheets import sheet_of
from gamelab.tools.sweeps import read_experiment

EXPERIMENT = """game = "dilemma"
deals = 2000
duplicate = true
bots = ["generous", "random"]
[vary]
noise = [0.02, 0.04]
"""
SERIES = "date,price\n2024-01-01,1001.5\n2024-01-02,-0.25\n2024-01-03,7\n"
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "title": lambda text: f"Café figures, as of today\n\n{text}".encode("cp1252"),
    "upper case": lambda text: text.upper().encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def plan(saved):
    return lambda text: read_experiment(saved(text, "file.toml"), {})[0].plan


@pytest.fixture
def series(saved):
    return lambda text: sheet_of(gl.CsvKnob().check(saved(text))).numbers()


@pytest.mark.parametrize("way", SAVED)
def test_a_file_means_the_same_however_it_is_saved(plan, series, way):
    found = plan(SAVED[way](EXPERIMENT))
    assert [setting["noise"] for setting in found.settings] == [0.02, 0.04]
    assert (found.deals, found.duplicate, found.cells) == (2000, True, plan(EXPERIMENT).cells)
    assert series(SAVED[way](SERIES)) == (1001.5, -0.25, 7)


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ("{from = 0.02, to = 0.06, step = 0.01}", [0.02, 0.03, 0.04, 0.05, 0.06]),
        ("{From = 0,02, To = 0,04, Step = 0,01}", [0.02, 0.03, 0.04]),
        ("{from = 3%, to = 1%, step = -1%}", [0.03, 0.02, 0.01]),
        ("[47.7%, 4 %]", [0.477, 0.04]),
        ("[“0.1”, ‘0.2’]", [0.1, 0.2]),
        ("[0,1]", [0, 1]),
    ],
)
def test_values_and_ranges(plan, values, meant):
    found = plan(f'game = "dilemma"\n[vary]\nnoise = {values}')
    assert [setting["noise"] for setting in found.settings] == meant


def test_a_range_stops_short_of_an_end_that_it_would_pass(plan):
    found = plan('game = "lien"\nvary.chips = {from = 20, to = 100, step = 30}')
    assert [setting["chips"] for setting in found.settings] == [20, 50, 80]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("deals = 10.000", "line 2: 10.000 could be 10 or 10000"),
        ("deals = 10,000", "could be 10000 or 10"),
        ("vary.bar = [0,5, 1,25]", "could be a decimal mark"),
        ("vary.noise = [0,02,0,04]", "could be a decimal mark"),
        ("vary.bar = {from = 3, to = 1}", "never gets from"),
        ("[vary]\nbar = [1, 2]\nSeed = 4", r"Seed is under \[vary\]"),
        ("seed = 1\nSeed = 2", "sets seed twice"),
        ("[knobs]\nbar = 1\nBar = 2", "bar is set twice"),
        ("deal = 5", "Did you mean 'deals'"),
        ('out = "runs\\bias"', "with / in it"),
        ('out = "C:\\Users"', "Write a path with /"),
    ],
)
def test_an_unclear_experiment_is_refused_with_its_cause(plan, lines, cause):
    with pytest.raises(gl.InputError, match=cause):
        plan(f'game = "dilemma"\n{lines}')


def test_a_mistyped_first_line_is_not_taken_for_a_title(plan):
    with pytest.raises(gl.InputError, match="The line is: deals: 500"):
        plan('deals: 500\ngame = "dilemma"')


def test_a_long_seed_in_quotes_is_exact(plan):
    assert plan(f'game = "dilemma"\nseed = "{2**60 + 1}"').seed == 2**60 + 1


def test_a_users_knob_may_share_its_name_with_a_key(plan, saved):
    saved(
        "import gamelab as gl\nclass Firm(gl.Game):\n    jobs = gl.Knob(1)\n"
        "    start = legal_actions = play = lambda self: None",
        "firm.py",
    )
    assert plan('game = "firm.py:Firm"\nvary.jobs = [1, 2]').varied == ("jobs",)


@pytest.mark.parametrize(
    ("text", "number"),
    [("47.7%", 0.477), ("0,477", 0.477), ("1.234,5", 1234.5), ("1 234", 1234), ("−2e3", -2000)],
)
def test_numbers(text, number):
    assert read_number(text, what="it") == number


@pytest.mark.parametrize(
    "text",
    [
        "price\n1,5\n2\n-3,25",
        "Prices, daily\nprice\n1,5\n2\n-3,25",
        "price,\n1.5,\n2,\n-3.25,",
        "day;price, EUR\nMon;1,5\nTue;2\nWed;-3,25",
        'Report\nExported,2024\n\nday,price\nMon,1.5\n# he said, "hm\nTue,2\n,\nWed,-3.25',
        "sep=;\nday;price\nMon;150%\nday;price\nTue;2\nWed;-3.25",
    ],
)
def test_series(series, text):
    assert series(text) == (1.5, 2, -3.25)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("price\n1,234\n2,345", "line 2, price: '1,234' could be 1234 or 1.234"),
        ("price\n1\n#N/A\n2", "line 3, price: '#N/A' is not a number"),
        ("price\n#DIV/0!\n2", "line 2, price"),
        ("price\nabout 1.5\n2", "line 2, price"),
        ("day,price\nMon,\nTue,2\nWed,3", "line 2, price"),
        ("day,price\nMon,1\nTue,2\nTotal,3", "line 4: 'Total' looks like a total"),
        ('day,price\nMon,1\nTue,"2\nWed,3', "line 3: a quote is never closed"),
        ("day,price\nMon,1\nTue,2\nWed,3,5", "line 4 has 3 cells"),
        ("day,price\nMon,1\nTue,\nWed,", "the last 2 cells are empty"),
        ("low,high\n1,2", "has the columns low, high. Name one"),
        ("1\n2\n3", "needs a header"),
        (b"PK\3\4\0\0", "save it as CSV"),
    ],
)
def test_an_unclear_series_is_refused_with_its_cause(series, text, cause):
    with pytest.raises(gl.InputError, match=cause):
        series(text)


def test_a_hash_is_a_comment_only_where_it_looks_like_one(saved):
    rows = read_table(saved('#,name\n#1,"a\n# b"\n# gone,c\n#old,d\n'), required=["name"])
    assert [row.cells for row in rows] == [{"#": "#1", "name": "a\n# b"}]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"deals": 10**9 + 1}, "from 1 to 1,000,000,000"),
        ({"deals": 10**9}, "the limit is 20,000,000,000"),
        ({"deals": 10**8}, "GB of memory, and 3.0 GB is free"),
        ({"knobs": {"max_rounds": 10**6}}, "from 1 to 1,000"),
        ({"vary": {"bar": itertools.count()}}, "the limit is 20,000"),
        ({"vary": {"bar": {"from": 0, "to": 1, "step": 1e-300}}}, "the limit is 20,000"),
        ({"vary": {"bar": range(200), "reward": range(200)}}, "40,000 settings"),
        ({"vary": {"bar": range(100), "reward": range(100)}}, "the limit is 400,000"),
        ({"bots": itertools.repeat("random")}, "the limit is 400,000"),
        ({"jobs": 5000}, "to 1,024"),
    ],
)
def test_limits_are_refused_before_any_play(monkeypatch, call, cause):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=3 * 10**9))
    monkeypatch.setattr("gamelab.runs.workers.share_out", lambda *_: pytest.fail("it played"))
    with pytest.raises(gl.InputError, match=cause):
        gl.sweep("dilemma", **call)


def test_the_limit_on_a_files_size(saved):
    with pytest.raises(gl.InputError, match="over the limit of 20 MB"):
        gl.sweep_file(saved(b"#" * (files.MAX_FILE_BYTES + 1)))


def test_exported_text_is_never_a_formula(tmp_path):
    texts = ["=1+1", "+1", "-x", "@A1", "plain"]
    write_table(pd.DataFrame({"=name": texts, "value": -1.5}), path := tmp_path / "out.csv")
    assert path.read_text("utf-8-sig").split("\n")[:3] == ["'=name,value", "'=1+1,-1.5", "'+1,-1.5"]
    assert [row["=name"] for row in read_table(path, required=["value"])] == texts


def test_users_text_stays_text_in_the_report_and_its_charts(tmp_path, monkeypatch):
    from matplotlib import mathtext

    text = r"<b>$\oops^$ & $5"

    class Bet(gl.Game):
        name = length_unit = text
        stake = gl.Knob(text)
        metrics = {text: gl.rate("winner == 0", doc=text)}

        def start(self):
            pass

        def legal_actions(self):
            return ["bet"]

        def play(self, action):
            self.finish(int(self.rng.integers(2)))

    def bot(view, actions, rng):
        return actions[0]

    bot.__name__ = f"_{text}"
    monkeypatch.setattr(mathtext.MathTextParser, "parse", lambda _, s, *a, **k: pytest.fail(s))
    vary = {"stake": [text, "$a$"]}
    run = gl.sweep(Bet, bots=[bot, "random"], vary=vary, deals=5, title=text, progress=False)
    page = gl.report(run, tmp_path / "report.html").read_text()
    assert "<b>$" not in page and r"<h1>&lt;b&gt;$\oops^$ &amp; $5</h1>" in page
    assert page.count("<img") == 5


@pytest.fixture(params=["xlsx", "ods"])
def workbook(request, tmp_path):
    engine = {"xlsx": "openpyxl", "ods": "odf"}[request.param]

    def save(**sheets):
        with pd.ExcelWriter(path := tmp_path / f"book.{request.param}", engine=engine) as book:
            for name, rows in sheets.items():
                pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
        return path

    return save


def numbers(path):
    return sheet_of(gl.CsvKnob().check(path)).numbers()


def test_a_workbook_reads_as_its_csv_does(workbook):
    rows = [
        ["Café prices", ""],
        ["", ""],
        ["day", "price"],
        ["Mon", 1.234],
        ["Tue", "2,5"],
        ["Wed", -3],
    ]
    assert numbers(workbook(RolloutBuffer=[["none here"]], Prices=rows)) == (1.234, 2.5, -3)


def test_a_workbook_of_two_tables_needs_its_sheet_named(workbook):
    path = workbook(Old=[["price"], [1]], New=[["price"], [2]])
    with pytest.raises(gl.InputError, match="tables on the sheets 'Old' and 'New'"):
        numbers(path)
    assert numbers(f"{path}#new") == (2,)
    with pytest.raises(gl.InputError, match="Unknown sheet 'Next'"):
        numbers(f"{path}#Next")


def test_an_error_in_a_workbook_is_not_taken_for_a_blank(workbook):
    with pytest.raises(gl.InputError, match=r"sheet Prices, row 3, price: '#.*' is not a number"):
        numbers(workbook(Prices=[["price"], [1], ["#N/A"], [2]]))


def test_contracts_and_published_figures_come_from_workbooks_too(workbook, saved):
    path = workbook(Set=[["contract", "points"], ["pair", 4], ["trio", 7]])
    assert [row["points"] for row in read_set(path).data] == [4, 7]
    path = workbook(Figures=[["metric", "published", "tolerance"], ["mean_length", 50, 5]])
    experiment = saved('game = "dilemma"\nbots = ["pavlov"]\ndeals = 50', "one.toml")
    assert list(gl.reproduce(path, experiment=experiment, progress=False).verdict) == ["matches"]
