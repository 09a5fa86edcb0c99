import re
from dataclasses import replace
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.cli import main
from gamelab.reports.of_run import RunReport
from gamelab.tools.race import Race

QUIETLY = {"jobs": 1, "progress": False}
EVEN = {"mean_score": {"by": "guild", "band": (19.5, 20.5)}}
GAME = '''
import gamelab as gl


class Guilds(gl.Game):
    """A guild scores the worth of its tools."""

    tools = gl.CsvKnob("tools.csv", key="name")
    guild = gl.Faction(["Smiths", "Weavers", "Coopers"], cards="tools")

    def start(self):
        self.scores = [sum(tool.worth for tool in guild.deck) for guild in self.guild]

    def legal_actions(self):
        return ["work"]

    def play(self, action):
        self.scores = [score + self.rng.random() - 0.5 for score in self.scores]
        self.finish(self.scores.index(max(self.scores)))
'''


@pytest.fixture
def guilds(tmp_path, monkeypatch):
    """Each guild would score 20, with an anvil worth 4 and a loom worth 3."""

    def written(anvil, loom):
        rows = [f"Anvil,{anvil},3,,", f"Loom,{loom},,4,", "Adze,2,,,6", "Lamp,1,2,2,2"]
        rows += [f"Peg {number},1,1,1,1" for number in range(6)]
        Path("tools.csv").write_text("\n".join(["name,worth,smiths,weavers,coopers", *rows]))
        return "guilds.py:Guilds"

    monkeypatch.chdir(tmp_path)
    Path("guilds.py").write_text(GAME)
    return written


def test_a_column_is_tuned_in_the_fewest_changes_and_read_as_patch_notes(guilds):
    game = guilds(anvil=6, loom=2)
    found = gl.tune(game, vary="tools.worth", targets=EVEN, deals=36, **QUIETLY)
    assert found.best == {"tools.Anvil.worth": 4, "tools.Loom.worth": 3}
    assert found.notes == ["Anvil: worth 6 to 4", "Loom: worth 2 to 3"]
    assert len(found.tried) < 70
    smiths = found.before_and_after().set_index("for").loc["guild Smiths"]
    assert [round(float(smiths[when].split()[0])) for when in ("before", "after")] == [26, 20]
    page = Path(gl.report(found, "tuned.html")).read_text("utf-8")
    for said in (*found.notes, smiths["before"], smiths["after"]):
        assert said in str(found) and said in page
    run = gl.sweep(game, knobs=found.best, deals=60, **QUIETLY)
    assert list(run.scorecard(EVEN)["verdict"]) == ["met"]


def test_one_card_that_is_far_out_is_moved_all_the_way(guilds, capsys):
    guilds(anvil=7, loom=3)
    Path("tune.toml").write_text(
        'game = "guilds.py:Guilds"\nvary = "tools.worth"\ndeals = 36\njobs = 1\n'
        '[targets]\nmean_score = { by = "guild", band = [19.5, 20.5] }\n'
    )
    assert main(["tune", "tune.toml"]) == 0
    assert "found:\n  Anvil: worth 7 to 4\nOn fresh deals" in capsys.readouterr().out


def test_a_column_with_values_keeps_to_them_and_to_max_changes(guilds):
    options = {"vary": {"tools.worth": [3, 4]}, "targets": EVEN, "deals": 24, **QUIETLY}
    found = gl.tune(guilds(anvil=6, loom=2), max_changes=1, **options)
    assert found.best is None and found.notes == ["Anvil: worth 6 to 4"]
    assert found.tried["knobs_changed"].max() == 1


class Clash(gl.Game):
    first = gl.Knob("red", choices=["red", "blue"])
    bonus = gl.Knob(2, low=0, high=4)
    armour = gl.Knob(2, low=0, high=4)

    def start(self):
        for seat, side in enumerate([self.first, "blue"]):
            self.count("games", seat, side=side)
            self.scores[seat] = 2 * self.rng.random() + (self.bonus + self.armour) * (side == "red")

    def legal_actions(self):
        return ["fight"]

    def play(self, action):
        self.finish(self.scores.index(max(self.scores)))


@pytest.mark.parametrize("vary", [["first", "bonus", "armour"], {"first": ["blue"], "bonus": [0]}])
def test_a_setting_that_loses_a_row_misses_the_target(vary):
    targets = {"win_rate": {"by": "side", "band": (0.35, 0.65)}}
    found = gl.tune(Clash, vary=vary, targets=targets, deals=200, **QUIETLY)
    assert found.best == ({"bonus": 0, "armour": 0} if "armour" in vary else None)
    assert "first" not in found.changes


def test_a_row_that_only_fresh_deals_show_to_be_lost_is_named(monkeypatch, tmp_path):
    judge = Race._judge

    def expecting_nothing(race, *given):
        stages = [[replace(one, expected={}) for one in stage] for stage in race.stages]
        judge(replace(race, stages=stages), *given)

    monkeypatch.setattr(Race, "_judge", expecting_nothing)
    targets = {"win_rate": {"by": "side", "band": (0.35, 0.65)}}
    found = gl.tune(Clash, vary={"first": ["blue"]}, targets=targets, deals=100, **QUIETLY)
    assert found.best is None and "no games" in str(found)
    assert (
        "missed, as no game has side red" in Path(gl.report(found, tmp_path / "t.html")).read_text()
    )


class Banned(gl.Game):
    players = gl.Knob(3, low=2, high=3)
    seats = "players"
    guilds = gl.Knob(3, low=2, high=4)
    luck = gl.Knob(1, low=1, high=9)

    def start(self):
        for seat in range(self.players):
            self.count("games", seat, guild="ABCD"[self.rng.integers(self.guilds)])
            self.scores[seat] = self.luck * (self.rng.random() - 0.5)

    def legal_actions(self):
        return ["work"]

    def play(self, action):
        self.finish(0)


@pytest.mark.parametrize(
    "goal",
    [
        {"by": "guild"},
        {"by": ["seat", "guild"]},
        {"by": "guild", "where": {"guild": "C"}},
        {"by": "guild", "metric": gl.mean("score * games", per="games")},
    ],
)
def test_a_scorecard_counts_a_lost_row_as_the_tuner_does(goal, tmp_path):
    targets = {"mean_score": goal | {"band": (-1, 1)}}
    run = gl.sweep(Banned, vary={"guilds": [2, 3]}, deals=100, **QUIETLY)
    card = run.scorecard(targets)
    assert list(card["verdict"]) == ["missed", "met"] and card["guild"][0] == "C"
    page = gl.report(card, tmp_path / "card.html").read_text("utf-8")
    assert re.search("With 2 guilds, no game has (seat 0, )?guild C, which misses", page)


def test_a_row_is_not_lost_by_the_usual_rules_nor_by_a_smaller_table():
    band = {"band": (-1, 1)}
    run = gl.sweep(Banned, vary={"guilds": [4, 3], "players": [2, 3]}, deals=100, **QUIETLY)
    card = run.scorecard({"mean_score": [band | {"by": by} for by in ("guild", "seat")]})
    assert set(card["verdict"]) == {"met"}
    targets = {"mean_score": band | {"by": "seat"}, "players": {"metric": gl.mean("seats")}}
    targets["players"]["band"] = None, 2
    found = gl.tune(Banned, vary={"players": [2]}, targets=targets, deals=50, **QUIETLY)
    assert found.best == {"players": 2}


def test_a_lost_row_stays_lost_when_a_report_plays_more(tmp_path):
    run = gl.sweep(Banned, vary=[{"luck": 1}, {"guilds": 2, "luck": 9}], deals=100, **QUIETLY)
    targets = {"mean_score": [{"by": "guild", "band": (-2, 2)}, (-0.2, 0.2)]}
    page = RunReport(run, {"targets": targets}).page
    assert "More games" in str(page) and page.tables["Targets"]["verdict"][2] == "missed"


@pytest.mark.parametrize("others", [{}, {"mean_length": (0, 9)}])
def test_a_split_target_that_no_game_has_a_row_for_is_unsure(others, tmp_path):
    targets = {"mean_score": {"by": "guild", "where": {"guild": "Z"}, "band": (-1, 1)}} | others
    card = gl.sweep(Banned, deals=20, **QUIETLY).scorecard(targets)
    assert card["verdict"][0] == "unsure"
    assert "o game gives a figure" in gl.report(card, tmp_path / "r.html").read_text("utf-8")
    found = gl.tune(Banned, vary={"luck": [2]}, targets=targets, deals=20, **QUIETLY)
    assert found.best is None and "no games" in str(found)
    assert "no game has a figure" in gl.report(found, tmp_path / "r.html").read_text("utf-8")
