"""The same call resumes, a larger one extends, and any other is refused."""

import json

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.games import rulebook

BASE = {
    "game": "dilemma",
    "vary": {"noise": [0, 0.1]},
    "bots": ["generous", "random"],
    "deals": 30,
    "seed": 3,
    "progress": False,
}
GAME = """
import gamelab as gl
class Toss(gl.Game):
    def start(self): pass
    def legal_actions(self): return ["a", "b"]
    def play(self, action): self.finish(int(self.rng.random() < 0.5))
"""


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def refused(folder, cause, **call):
    before = contents(folder)
    with pytest.raises(gl.InputError, match=cause):
        gl.sweep(**call, out=folder)
    assert contents(folder) == before


def test_the_same_call_plays_and_writes_nothing(tmp_path, played):
    first = gl.sweep(**BASE, out=tmp_path)
    before = contents(tmp_path)
    played.clear()
    assert_frame_equal(gl.sweep(**BASE, out=tmp_path).games, first.games)
    assert not played and contents(tmp_path) == before


@pytest.mark.parametrize(
    ("more", "new_games"),
    [
        ({"deals": 50}, 2 * 4 * 20),
        ({"vary": {"noise": [0.2, 0.1, 0]}}, 4 * 30),
        ({"vary": {"noise": [0, 0.1], "bar": [1, 2]}}, 2 * 4 * 30),
        ({"bots": ["pavlov", "random", "generous"]}, 2 * 5 * 30),
        ({"bots": ["generous(forgive=0.9)", "random", "generous"], "deals": 31}, 2 * (279 - 120)),
    ],
)
def test_extending_plays_only_what_is_new(tmp_path, played, more, new_games):
    first = gl.sweep(**BASE, out=tmp_path)
    pieces = contents(tmp_path / "games")
    played.clear()
    gl.sweep(**BASE | more, out=tmp_path)
    assert sum(played) == new_games
    assert pieces.items() < contents(tmp_path / "games").items()
    loaded, fresh = gl.load(tmp_path), gl.sweep(**BASE | more)
    assert_frame_equal(loaded.games, fresh.games)
    assert_frame_equal(loaded.seats, fresh.seats)
    assert set(first.games.game_id) < set(loaded.games.game_id)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 4}, "seed is 3 there and 4 here"),
        ({"duplicate": True}, "duplicate is False there and True here"),
        ({"deals": 29}, "deals is 30 there and only 29 here"),
        ({"vary": {"noise": [0, 0.2]}}, "it has noise = 0.1"),
        ({"knobs": {"bar": 1}}, "it has bar = 2.0, where the nearest setting here has 1.0"),
        ({"knobs": {"generous.forgive": 0.9}}, "generous.forgive is set here only"),
        ({"bots": ["generous", "pavlov"]}, "line-up generous v random"),
        ({"game": "forecast", "vary": None, "bots": None}, "game is dilemma there and forecast"),
    ],
)
def test_any_other_change_is_refused_by_name(tmp_path, change, cause):
    gl.sweep(**BASE, out=tmp_path)
    refused(tmp_path, cause, **BASE | change)


def test_a_moved_default_is_refused(tmp_path, monkeypatch):
    gl.sweep(**BASE, out=tmp_path)
    monkeypatch.setattr(rulebook("dilemma").knobs["bar"], "default", 1.0)
    refused(tmp_path, "it has bar = 2.0", **BASE)


def test_edited_files_are_refused_and_their_text_is_kept(workspace):
    bot = "def mine(view, actions, rng): return actions[0]\n"
    (workspace / "toss.py").write_text(GAME)
    (workspace / "bot.py").write_text(bot)
    call = {"game": "toss.py:Toss", "bots": ["bot.py:mine"], "deals": 3, "progress": False}
    out = workspace / "run"
    gl.sweep(**call, out=out)
    assert json.loads((out / "manifest.json").read_text())["files"] == {
        "game": GAME,
        "bot mine": bot,
    }
    (workspace / "bot.py").write_text(bot.replace("[0]", "[1]"))
    refused(out, "the version of the bot mine", **call)
    (workspace / "bot.py").write_text("# Only a comment.\n" + bot)
    (workspace / "toss.py").write_text(GAME.replace("0.5", "0.6"))
    refused(out, "the version of the rules", **call)
    (workspace / "toss.py").write_text(GAME)
    assert gl.sweep(**call, out=out).finished
    assert json.loads((out / "manifest.json").read_text())["files"]["bot mine 1"] == bot


def test_a_series_may_be_saved_another_way_but_not_changed(tmp_path):
    path, out = tmp_path / "series.csv", tmp_path / "run"
    call = {"game": "forecast", "knobs": {"series": path, "window": 2, "rounds": 1}, "deals": 3}
    path.write_text("price\n1.5\n2\n4\n3\n")
    first = gl.sweep(**call, out=out)
    path.write_text("My prices\n\nPrice\n1,5\n2\n4\n3\n")
    assert_frame_equal(gl.sweep(**call, out=out).games, first.games)
    path.write_text("price\n1.5\n2\n4\n5\n")
    refused(out, r"the contents of series \(series.csv\) have changed", **call)
    path.unlink()
    assert gl.load(out).replay(first.games.game_id[0]).actions


def test_a_bot_that_never_finished_a_game_can_be_mended(tmp_path):
    def mine(view, actions, rng):
        return actions[99]

    call = {"game": "forecast", "deals": 5, "out": tmp_path, "progress": False}
    gl.sweep(**call, bots=["last"])
    with pytest.raises(gl.PlayError, match="The bot mine"):
        gl.sweep(**call, bots=["last", mine])
    with pytest.warns(UserWarning, match="unfinished: it has 5 of 20 games"):
        unfinished = gl.load(tmp_path)
    assert not unfinished.finished and "unfinished" in repr(unfinished)
    assert unfinished.summary("mean_length").n[0] == 5
    assert "Unfinished" in gl.report(unfinished, tmp_path / "report.html").read_text()

    def mine(view, actions, rng):
        return actions[0]

    assert len(gl.sweep(**call, bots=["last", mine])) == 20


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    refused(tmp_path, r"is not empty \(thesis.txt\)", **BASE)
    assert len(list(tmp_path.iterdir())) == 1
    with pytest.raises(gl.InputError, match="Cannot store a run in"):
        gl.sweep(**BASE, out=tmp_path / "thesis.txt")
    with pytest.raises(gl.InputError, match=r"has no manifest\.json"):
        gl.load(tmp_path)


def test_loading_runs_no_code(workspace):
    (workspace / "toss.py").write_text(GAME + "open('ran', 'w').close()\n")
    run = gl.sweep("toss.py:Toss", deals=4, out="run", progress=False)
    (workspace / "ran").unlink()
    loaded = gl.load("run")
    assert_frame_equal(loaded.summary(), run.summary())
    with pytest.raises(gl.InputError, match="never runs code"):
        loaded.replay(run.games.game_id[0])
    assert not (workspace / "ran").exists()
    assert loaded.replay(run.games.game_id[0], using="toss.py:Toss").actions


def test_a_run_to_a_precision_resumes(tmp_path, played, monkeypatch):
    from gamelab.runs.store.folder import RunWriter

    call = BASE | {"deals": None, "precision": {"no_winner_rate": 0.02}, "jobs": 1}
    unbroken = gl.sweep(**call)
    usual = RunWriter.add

    def add(self, block):
        usual(self, block)
        if block.deals.stop > 200:  # past the pilot
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
        patch.setattr(RunWriter, "add", add)
        gl.sweep(**call, out=tmp_path)
    played.clear()
    assert_frame_equal(gl.sweep(**call, out=tmp_path).games, unbroken.games)
    assert 0 < sum(played) == len(unbroken) - len(caught.value.run)
    played.clear()
    assert len(gl.sweep(**call, out=tmp_path)) == len(unbroken) and not played
