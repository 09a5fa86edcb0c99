"""Reports, read as the person who is sent one would read them."""

import html
import io
import os
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from playwright import sync_api as playwright
from pypdf import PdfReader

import gamelab as gl
from gamelab.cli import main
from gamelab.reports.of_run import RunReport
from gamelab.studies.noble_flood.reporting import page_of

CHROMIUM = shutil.which(os.environ.get("CHROMIUM") or "chromium")
EXPERIMENTS = Path(__file__).parents[2] / "experiments"
RUDE = "<img src=x onerror=alert(1)></script>$a$ & b"

_GUEST = "guest_win_rate", {}
_CONTRACTS = "contract_chance", {"by": "contract", "pool": "players"}
# What each title asks for. The least and the greatest of it must be in the answer.
ASKED = {
    "dilemma_bar_and_noise": ("forfeit_rate", {}),
    "dilemma_defector": ("loss_rate", {"by": "opponent", "where": {"seat": 0}}),
    "dilemma_rule_checks": ("draw_rate", {"where": {"bot_0": "cooperator"}}),
    "holdem_button": ("first_seat_win_rate", {"by": "bot"}),
    "holdem_match_length": ("win_rate", {"by": "opponent", "where": {"bot": "tight"}}),
    "holdem_rule_checks": ("split_rate", {}),
    "liars_dice_edge": ("win_rate", {"by": "opponent", "where": {"bot": "odds"}}),
    "liars_dice_opening": ("first_seat_win_rate", {"by": "bot"}),
    "liars_dice_rule_checks": ("opener_game_rate", {"where": {"dice": 2}}),
    **dict.fromkeys(
        [
            *("lien_chips", "lien_draw_size", "lien_face_values", "lien_first_draw"),
            *("lien_first_rules", "lien_guest_bias", "lien_hand_limit", "lien_heart_draw"),
            *("lien_hold_size", "lien_shipped"),
        ],
        _GUEST,
    ),
    "noble_flood_as_written": _CONTRACTS,
    "noble_flood_planner": ("win_rate", {"by": "bot"}),
    "noble_flood_published": _CONTRACTS,
    "noble_flood_rulebook": (_CONTRACTS[0], _CONTRACTS[1] | {"where": {"bot_0": "random"}}),
    "noble_flood_sets": ("contract_success", {"pool": "players"}),
    "noble_flood_versions": ("moves_per_turn", {"pool": "players"}),
}


class Raffle(gl.Game):
    """The first seat holds `tickets` of 100."""

    tickets = gl.Knob(50, low=0, high=100, doc="The first seat's share.")
    prize = gl.Knob("cup", choices=("cup", RUDE), doc="What is won.")

    def start(self):
        self.to_act = 0

    def legal_actions(self):
        return ["draw"]

    def play(self, action):
        self.finish(int(self.rng.integers(100) >= self.tickets))


@pytest.fixture(scope="module")
def run():
    vary = {"tickets": [30, 45, 90], "prize": ["cup", RUDE]}
    return gl.sweep(Raffle, vary=vary, deals=300, title=RUDE, progress=False)


def answer_of(path):
    """The words above the first chart."""
    page, chart, _ = Path(path).read_text("utf-8").partition("</style>")[2].partition("<img ")
    assert chart
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def percent(run, metric, **where):
    row = run.summary(metric, where=where).iloc[0]
    return f"{row.estimate:.1%} ({row.low:.1%} to {row.high:.1%})"


@pytest.mark.filterwarnings("ignore::gamelab.inputs.errors.Caution")
@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.toml")), ids=lambda path: path.stem)
def test_each_experiments_report_opens_with_what_its_title_asks(
    path, workspace, capsys, monkeypatch
):
    # Every chart is still built. Turning them into pixels would be most of the time.
    monkeypatch.setattr(plt.Figure, "savefig", lambda self, png, **_: png.write(b"png"))
    if ASKED.get(path.stem) == _GUEST and path.stem != "lien_guest_bias":  # the rest are alike
        monkeypatch.setattr("gamelab.reports.of_run.more_charts", lambda *_: [])
    if "\n[targets]" in path.read_text("utf-8"):
        found = gl.tune_file(path, vary={"chips": [45]}, deals=100, progress=False)
        answer = answer_of(gl.report(found, "tuned.html"))
        assert answer.startswith("Lien: the smallest change") and str(found)[:15] in answer
        assert re.search(r"guest win rate.* current rules .* at \d+\.\d%", answer)
        return
    monkeypatch.setattr("gamelab.analysis.question._BUDGET", 1)
    assert main(["run", str(path), "--deals", "30", "--report", "report.html"]) == 0
    run, (metric, options) = gl.sweep_file(path, deals=30, progress=False), ASKED[path.stem]
    figures = run.summary(metric, **options)["estimate"]
    is_rate = run.plan.schema.metrics[metric].kind == "rate"
    for text in (answer_of("report.html"), " ".join(capsys.readouterr().out.split())):
        answer = text.partition(run.plan.title)[2].partition("Bots played")
        assert answer[1]
        if "contract" in options.get("by", ""):  # which opens with those to rescore
            assert re.search(r"[Rr]escore \d+ of the \d+ contracts", answer[0])
            assert not [one for one in run.plan.keys[0]["contract"] if "_" in one and one in text]
            continue
        said = re.findall(rf"(\d[\d.]*){'%' * is_rate} \(", answer[0])
        for figure in (figures.min(), figures.max()):
            wanted = pytest.approx(figure * 100**is_rate, abs=0.051)
            assert wanted in [float(number) for number in said], answer[0]


def test_the_answer_says_what_changed_how_much_and_whether_the_target_is_met(run, tmp_path):
    metric, where = "first_seat_win_rate", {"prize": "cup"}
    asked = {"metrics": [metric], "where": where, "baseline": {"tickets": 45}}
    path = gl.report(run, tmp_path / "r.html", **asked, targets={metric: (0.8, 1)}, notes=RUDE)
    answer = answer_of(path)
    rise = run.compare(metric, baseline={"tickets": 45}, where=where)["estimate"].max()
    assert "higher for 90 tickets and lower for 30 tickets" in answer
    assert f"The rise is {rise * 100:.1f} percentage points" in answer
    assert percent(run, metric, tickets=90, **where) in answer
    assert re.search("Met for 90 tickets. Missed for 30 and 45 tickets", answer)
    assert answer.count(RUDE) == 2
    assert "The first seat&#39;s share. Here: 30, 45, 90. The default is 50." in path.read_text()


def test_a_users_figures_and_replays_are_added(run, tmp_path):
    game = run.games["game_id"][0]
    own = {"figures": {"Mine <b>": plt.subplots()[1]}, "replays": {"A quick one": game}}
    page = gl.report(run, tmp_path / "r.html", **own).read_text("utf-8")
    assert "<figcaption>Mine &lt;b&gt;" in page
    assert str(run.replay(game)) in html.unescape(page.partition("A quick one")[2])


def test_a_tuning_a_scorecard_and_contract_scores_make_reports(run, tmp_path):
    metric, path = "first_seat_win_rate", tmp_path / "r.html"
    targets = {metric: (0.8, 1)}
    found = gl.tune(Raffle, vary={"tickets": [70, 90]}, targets=targets, progress=False)
    answer = answer_of(gl.report(found, path))
    assert "90 tickets" in answer and "current rules it is missed" in answer
    answer = answer_of(gl.report(run.scorecard(targets), path, notes="For the printer."))
    assert "Met for 90 tickets" in answer and "For the printer." in answer
    flood = gl.sweep("noble_flood", vary={"players": [2, 5]}, deals=20, progress=False)
    scores = gl.score_contracts(flood)
    worst = scores.nsmallest(1, "flag_rank").iloc[0]
    assert f"“{worst['name']}”: {worst.flag}" in answer_of(gl.report(scores, path))
    assert "Touching Two-Suit Pair" in path.read_text("utf-8")
    with pytest.raises(gl.InputError, match="Only the report of a run takes by"):
        gl.report(scores, path, by="bot")
    with pytest.raises(gl.InputError, match="not another table"):
        gl.report(run.games, path)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('metric = "win_rate"', "Did you mean 'metrics'"),
        ('metrics = ["win_rat"]', "Did you mean 'win_rate'"),
        ("baseline = { chips = 45 }", "45"),
        ("notes = 3", "notes must be text"),
    ],
)
def test_a_bad_report_table_is_refused_before_any_play(table, cause, workspace):
    text = f'game = "lien"\nout = "run"\n[vary]\nchips = [40, 50]\n[report]\n{table}\n'
    Path("bad.toml").write_text(text)
    with pytest.raises(gl.InputError, match=cause):
        gl.sweep_file("bad.toml")
    assert not Path("run").exists()


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no chromium")
def test_the_controls_work_offline_on_a_phone_and_text_stays_text(run, tmp_path):
    path, metric = gl.report(run, tmp_path / "r.html"), "first_seat_win_rate"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(offline=True, viewport={"width": 390, "height": 800})
        trouble = []
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda what: trouble.append(what))
        page.goto(path.as_uri())
        readout = playwright.expect(page.locator("#readout"))
        readout.to_contain_text(percent(run, metric, tickets=45, prize="cup"))
        page.get_by_label("show").select_option("first seat win rate")
        drawn = page.evaluate("document.getElementById('plot').data[0].y")
        assert drawn == list(run.summary(metric, where={"prize": "cup"})["estimate"])
        page.locator("#plot .point").last.click(force=True)
        readout.to_contain_text(percent(run, metric, tickets=90, prize="cup"))
        page.get_by_label("tickets", exact=True).select_option("30")
        page.get_by_label("prize", exact=True).select_option(RUDE)
        readout.to_contain_text(percent(run, metric, tickets=30, prize=RUDE))
        page.get_by_label("along the bottom").select_option("prize")
        playwright.expect(page.locator("#plot .xtick")).to_have_text(["cup", RUDE])
        assert page.locator("h1").inner_text() == RUDE
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert not trouble and not page.locator("img[src=x]").count()
        browser.close()


def test_the_tune_command_writes_a_report(workspace, capsys):
    text = 'game = "dilemma"\nbots = ["pavlov"]\ndeals = 200\n[vary]\nnoise = [0.3]\n[targets]\n'
    Path("noisy.toml").write_text(text + "flip_rate = [0.2, 0.4]\n")
    assert main(["tune", "noisy.toml"]) == 0
    assert "noise 0.3" in answer_of(capsys.readouterr().out.split()[-1])


def findings(run, **asked):
    return " ".join(map(str, RunReport(run, asked).page.findings))


def test_a_verdict_is_about_the_rows_that_the_report_shows(run):
    even, cup = {"win_rate": (0.45, 0.55)}, {"prize": "cup"}
    said = findings(run, metrics="win_rate", by="seat", where=cup | {"tickets": 90}, targets=even)
    assert re.search(r"for each seat, 45% to 55%.\n- Missed, at .* for seat [01]\.", said)
    first = run.summary("win_rate", where=cup | {"seat": 0, "tickets": 30}).iloc[0]
    said = findings(run, where=cup | {"seat": 0, "tickets": 30}, targets=even)
    assert f"Missed, at {first.estimate:.1%}" in said
    metric, pool = "first_seat_win_rate", ["tickets", "prize"]
    pooled = run.summary(metric, pool=pool).estimate[0]
    said = findings(run, metrics=metric, pool=pool, targets={metric: (0.4, 0.7)})
    assert f"It is {pooled:.1%}" in said and f"Met, at {pooled:.1%}" in said


def test_a_band_is_not_shaded_behind_figures_that_it_is_not_about(run):
    def is_shaded(goal):
        asked = {"metrics": "win_rate", "by": "seat", "targets": {"win_rate": goal}}
        return bool(RunReport(run, asked).page.drawings[0]().patches)

    assert is_shaded((0.4, 0.6)) and not is_shaded({"band": (0.4, 0.6), "where": {"seat": 0}})


class Harvest(gl.Game):
    """About `ripe` of a thousand plants bear fruit."""

    ripe = gl.Knob(470, low=0, high=1000)
    counts = ["fruit"]
    metrics = {"yield_rate": gl.rate("fruit", per="1000")}

    def start(self):
        self.fruit = int(self.rng.binomial(1000, self.ripe / 1000))

    def legal_actions(self):
        return ["pick"]

    def play(self, action):
        self.finish(0)


def test_rates_whose_intervals_are_far_apart_differ_on_few_deals():
    run = gl.sweep(Harvest, vary={"ripe": [470, 510]}, deals=30, progress=False)
    assert "is higher" in findings(run)
    (row,) = run.compare("yield_rate", baseline={"ripe": 470}).tail(1).itertuples()
    assert 0.025 < row.low < 0.04 < row.high < 0.055


def test_the_controls_open_on_a_setting_that_the_filter_keeps(run):
    controls = RunReport(run, {"where": {"tickets": 90}}).whole().more["controls"]
    assert controls["start"] in controls["figures"][0]["series"][0][1]
    assert controls["knobs"][controls["bottom"]]["name"] == "prize"


@pytest.mark.parametrize("name", ["a.pdf", "a.DOCX", "a.png"])
def test_a_name_of_another_kind_of_file_is_refused(run, name, workspace, capsys):
    with pytest.raises(gl.InputError, match=r"web page, so name it a\.html"):
        gl.report(run, name)
    assert main(["run", "experiments/lien_chips.toml", "--report", name]) == 2
    assert "games" not in capsys.readouterr().err and not Path(name).exists()


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no chromium")
def test_a_long_table_of_contracts_sorts_and_is_printed_whole(tmp_path):
    flood = gl.sweep("noble_flood", vary={"players": [2, 5]}, deals=20, progress=False)
    scores = gl.score_contracts(flood, pool=[])
    page = page_of(scores)
    page.drawings.clear()
    page.write(tmp_path / "r.html")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(offline=True)
        page.goto((tmp_path / "r.html").as_uri())
        page.get_by_role("button", name="fair points").click()
        shown = page.locator("tbody td:nth-child(5)").all_inner_texts()
        assert list(map(int, shown)) == sorted(scores["points"], reverse=True)
        printed = "".join(one.extract_text() for one in PdfReader(io.BytesIO(page.pdf())).pages)
        assert printed.partition("Terms")[2].count("%)") >= len(scores) > 60
        browser.close()
