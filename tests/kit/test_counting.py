"""`self.count` and `self.log` in a user's game."""

import re
from collections import Counter

import pytest
from cells import run_cell
from markets import PRICES, Stall, dearest

import gamelab as gl


def sweep(game=Stall, **options):
    return gl.sweep(game, **{"deals": 40, "jobs": 1, "progress": False} | options)


def rows(run):
    blocks = [block for own in run.blocks.values() for block in own]
    return {
        block.first_id + deal: batch.row(at)
        for block, batch in ((block, block.read()) for block in blocks)
        for at, deal in enumerate(block.deals)
    }


def one_move(body, **members):
    """A game with no source, whose only move runs `body`."""
    scope = {}
    exec(f"def play(self, action):\n    {body}\n    self.finish(0)", scope)
    usual = {"start": lambda self: None, "legal_actions": lambda self: ["go"]}
    return type("Once", (gl.Game,), usual | {"play": scope["play"]} | members)


def test_counts_are_what_the_moves_did():
    run = sweep()
    for game_id, row in rows(run).items():
        actions = run.replay(game_id).actions
        for seat in (0, 1):
            own = actions[seat::2]
            bought = sorted([ware, n + 1, 1] for n, ware in enumerate(own) if ware in PRICES)
            assert row[f"bought_{seat}"] == bought
            passes = row[f"rich_passes_{seat}"] + row[f"poor_passes_{seat}"]
            assert passes == Counter(own)["pass"]
    assert (run.games["rolls"] == 8).all()


def test_rows_do_not_depend_on_jobs_or_on_how_a_stored_run_grew(tmp_path):
    whole = sweep(deals=60, vary={"rounds": [2, 4]})
    sweep(deals=1, vary={"rounds": [2]}, out=tmp_path)
    sweep(deals=60, vary={"rounds": [2, 4]}, out=tmp_path, jobs=2)
    stored = gl.load(tmp_path)
    assert rows(stored) == rows(whole)
    stored.replay(stored.games["game_id"][7], using=Stall)


def test_an_edit_that_changes_only_a_keyed_count_cannot_extend_a_stored_run(tmp_path):
    game = one_move('self.count("seen", card=self.names[0])', names=["Mine"])
    sweep(game, deals=2, out=tmp_path)
    game.names[0] = "Forge"
    with pytest.raises(gl.InputError, match=r"seen in deal 0 was .*Mine.* now .*Forge"):
        sweep(game, deals=4, out=tmp_path)


def test_what_search_imagines_is_not_counted_and_no_view_holds_a_count():
    run = sweep(lineups=[("search(budget=8)", dearest)], deals=3)
    assert (run.games["rolls"] == 8).all()
    table = gl.start(Stall)
    assert set(table.snapshot()) == {"to_act", "scores", "length", "turn", "forges", "coins"}
    twin = table.copy()
    for one in (twin, table):
        while not one.over:
            one.play("pass")
    assert table.row() == twin.row() and table.row()["rolls"] == 8


def test_logged_lines_are_in_transcripts_and_at_the_table(tmp_path, monkeypatch):
    run = sweep(lineups=[(dearest,)], deals=1)
    replay = run.replay(run.games["game_id"][0])
    lines = str(replay).splitlines()
    assert "The stall opens." in lines[1]
    assert f"pays {PRICES[replay.actions[0]]}" in lines[2]
    monkeypatch.chdir(tmp_path)
    table = gl.play(Stall, against=dearest, seat=0)
    table.play("Mine")
    assert table._scene.log()[:2] == ["The stall opens.", "You: Mine — pays 1"]
    assert re.fullmatch(r"dearest: (pass|.+ — pays \d)", table._scene.log()[2])
    while not table.over:
        table.play("pass")
    (row,) = rows(gl.load(table.path.parent)).values()
    assert row["bought_0"] == [["Mine", 1, 1]]


def test_a_sweep_never_writes_a_logged_line_out():
    class Costly:
        def __str__(self):
            raise AssertionError("written out")

    assert len(sweep(one_move("self.log(self.line)", line=Costly()))) == 40


@pytest.mark.parametrize(
    "body, members",
    [
        ("self.count = 3; self.log = []; self.log.append(1); self.length = self.count", {}),
        ("self.length = self.count + self.log", {"count": gl.Knob(1), "log": gl.Knob(2)}),
        ('self.length = self.count("abc", 0)', {"count": lambda self, text, seat: len(text)}),
        ('self.length = ["ace"].count("ace") + "aaa".count("a", 1)', {}),
    ],
)
def test_a_game_may_use_the_names_for_itself(body, members):
    run = sweep(one_move(body, **members), deals=2)
    assert list(run.games["length"]) == [3, 3]
    assert run.plan.schema.game_counts == {"length": "float"}
    assert run.plan.schema.seat_counts == {"score": "float"}


@pytest.mark.parametrize(
    "call, kept",
    [
        ('self.count("x", None, 2.5)', {"x": 2.5}),
        ('self.count(name="x", seat=max(0, 1), amount=-1)', {"x_0": 0, "x_1": -1}),
        ('[self.count("x", k=len([c for c in w if c])) for w in ("a", "b")]', {"x": [[1, 2]]}),
        ('self.count("x", 0 if action else 1, b=action or "no", a=2.0)', {"x_0": [["go", 2, 1]]}),
        ('self.count("x", a=1, b="t"); self.count("x", b="t", a=1)', {"x": [[1, "t", 2]]}),
        ('for rank in ("J", 10, 2): self.count("x", r=rank)', {"x": [[2, 1], [10, 1], ["J", 1]]}),
    ],
)
def test_ways_to_write_a_call(call, kept):
    (row,) = rows(sweep(one_move(call), deals=1)).values()
    assert {name: row[name] for name in kept} == kept


@pytest.mark.parametrize(
    "call, message",
    [
        ("self.count(action)", "'go' was not found in the game's code. Spell out"),
        ('self.count("x", 2)', "not one of 2 seats"),
        ('self.count("x", 0); self.count("x")', "for a seat .* and for the whole game"),
        ('self.count("x", amount="3")', "amount of x must be a number"),
        ('self.count("x", card=[1])', "card must be text or a whole number"),
        ('self.count("x", 0); self.count("x", 0, card=1)', "in one place, and for a seat by card"),
        ('self.count("two words")', "one word"),
        ('self.count("x", bot=1)', "'bot' is the name of a column"),
    ],
)
def test_a_bad_call_is_explained(call, message):
    with pytest.raises((gl.InputError, gl.PlayError), match=message):
        sweep(one_move(call), deals=1)


HELPED = """
import gamelab as gl

def wins(game):
    return game.count("won")

def note(game, seat):
    game.count("noted", seat)

class Clerk:
    def __init__(self, game):
        self.game = game
    def note(self):
        return self.game.count("filed")

EFFECTS = [lambda table: table.count("effects", kind="a")]

class Mine(gl.Game):
    odds = gl.Knob(0.0, low=0, high=1)
    metrics = {"notes": gl.mean("noted")}
    def start(self):
        self.word, self.history = "ab a b ab", [["won", "lost"]]
    def legal_actions(self):
        return ["go"]
    def play(self, action):
        self.scores[0] = sum(game.count("won") for game in self.history)
        self.scores[1] = wins(self.history[0]) + self.word.count("a b", 1)
        self.scores[1] += self.word.count("ab", 1)
        note(self, 1)
        Clerk(self).note()
        EFFECTS[0](self)
        if self.rng.random() < self.odds:
            (lambda mine: mine.count("rare", 0))(self)
            self.count("rarer", kind="b")
        self.finish(0)
"""


def helped(how):
    scope = {"__name__": "__main__"}
    exec(HELPED, scope) if how == "no source" else run_cell(HELPED, scope)
    return gl.compiled(scope["Mine"]) if how == "compiled" else scope["Mine"]


@pytest.mark.parametrize("how", ["plain", "compiled", "no source"])
def test_a_helper_counts_and_a_list_or_text_never_does(how):
    run = sweep(helped(how), deals=2)
    assert not {"won", "ab"} & {*run.games, *run.plan.schema.seat_counts}
    assert list(run.seats.score[:2]) == [1, 3] and list(run.seats.noted[:2]) == [0, 1]
    assert run.games.filed.all() and run.games.effects.all()


@pytest.mark.parametrize(
    ("how", "jobs"), [("plain", 1), ("compiled", 1), ("no source", 1), ("no source", 2)]
)
def test_a_count_that_is_first_met_late_is_zero_in_the_games_before(how, jobs, tmp_path):
    sweep(helped(how), deals=3, vary={"odds": [0]}, out=tmp_path)
    options = {"deals": 60, "vary": {"odds": [0, 0.1]}, "jobs": jobs}
    sweep(helped(how), **options, out=tmp_path)
    for run in (gl.load(tmp_path), sweep(helped(how), **options)):
        draws = list(run.games.rarer)
        assert list(run.seats.rare[::2]) == draws and 0 == sum(draws[:60]) < sum(draws) < 20
        assert list(run.summary("rarer", by="kind").estimate) == [0, sum(draws) / 60]
        run.replay(run.games.game_id[0], using=helped(how))
    assert len(sweep(helped(how), **options | {"deals": 61}, out=tmp_path)) == 122
