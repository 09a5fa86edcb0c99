import random

import pandas as pd
import pytest
from cells import run_cell
from toys import Coin, HighCard

import gamelab as gl


class Race(gl.Game):
    """Step 1 or gamble on a secret card; the first to the goal wins."""

    goal = gl.Knob(6, low=1, high=50)
    players = gl.Knob(2, low=2, high=4)
    seats = "players"
    seat_counts = ["gambles"]
    metrics = {"gambles_a_game": gl.mean("gambles")}

    def start(self):
        self.secret = int(self.rng.integers(4))
        self.gambles = [0] * self.players

    def legal_actions(self):
        return ["step", "gamble"]

    def play(self, action):
        self.scores[self.to_act] += 1 if action == "step" else self.secret
        self.gambles[self.to_act] += action == "gamble"
        self.redeal(0)
        if self.scores[self.to_act] >= self.goal:
            return self.finish(self.to_act, end="home")
        self.to_act = (self.to_act + 1) % self.players

    def view(self, seat):
        return {"scores": self.scores}

    def redeal(self, seat):
        self.secret = int(self.rng.integers(4))


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 20, "progress": False} | options)


@pytest.mark.parametrize("game", [Race, Coin, HighCard])
def test_sound_games_pass_every_check(game):
    findings = gl.check_game(game, deals=3)
    assert findings.ok and not findings.skipped, findings


def test_a_python_game_is_swept_stored_replayed_and_verified(tmp_path):
    run = sweep(Race, vary={"players": [2, 3]}, jobs=2, out=tmp_path / "run")
    pd.testing.assert_frame_equal(run.games, sweep(Race, vary={"players": [2, 3]}).games)
    loaded = gl.load(tmp_path / "run")
    assert loaded.summary("gambles_a_game", pool="players")["estimate"].item() == pytest.approx(
        run.seats["gambles"].mean()
    )
    replay = loaded.replay(run.games["game_id"][0], using=[Race])
    assert len(replay.actions) == run.games["length"][0] and "wins (home)" in str(replay)
    replay.export(tmp_path / "match.json")
    assert gl.verify(tmp_path / "match.json", game=Race).ok
    assert gl.report(loaded, tmp_path / "report.html").exists()


def test_stepping_refuses_an_illegal_move_and_takes_a_setup():
    table = gl.start(Race, setup={"scores": [5, 0]})
    with pytest.raises(gl.IllegalAction, match="Choose from: step, gamble"):
        table.play("fly")
    table.play("STEP")
    assert table.winner == 0


def test_a_compiled_game_hides_from_python_bots_too():
    table = gl.start(HighCard, setup={"cards": [3, 9]})
    assert (table.view(0)["cards"], table.view(1)["cards"]) == ([3, 0], [0, 9])
    table.play("keep")
    table.play("keep")
    assert table.winner == 1


def test_a_compiled_game_reaches_other_processes():
    def keeper(view, actions, rng):
        return "keep"

    one, two = (sweep(HighCard, lineups=[(keeper, "random")], jobs=jobs).games for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two)


@pytest.mark.parametrize("decorator", ["", "@gl.compiled"])
def test_editing_a_game_or_its_helper_in_a_cell_takes_effect(decorator):
    cell = f"""{decorator}
class Fixed(gl.Game):
    def start(self): pass
    def legal_actions(self): return ["go"]
    def champion(self): return FIRST
    def play(self, action): self.finish(self.champion())
"""
    scope, winners = {"gl": gl, "FIRST": 0, "__name__": "__main__"}, []
    for edit in (cell, "FIRST = 1", cell.replace("return FIRST", "return 1 - FIRST")):
        run_cell(edit, scope)
        winners += set(sweep(scope["Fixed"]).games["winner"])
    assert winners == [0, 1, 0]


class Leaky(Race):
    def view(self, seat):
        return {"secret": self.secret}


class Unseeded(Race):
    def start(self):
        super().start()
        self.secret = random.random()


class Endless(Race):
    def play(self, action):
        pass


class Stuck(Race):
    def legal_actions(self):
        return [] if self.scores[0] > 1 else ["step"]


class Fussy(Race):
    def is_legal(self, action):
        self.scores[0] += action == "no such move"
        return super().is_legal(action)


class Refusing(Race):
    def is_legal(self, action):
        return action == "step"


class Restless(Race):
    def view(self, seat):
        self.secret += 1
        return {1, 2}


class Crashing(Race):
    def play(self, action):
        self.scores[7] += 1


@pytest.mark.parametrize(
    ("game", "check", "explanation"),
    [
        (Leaky, "hidden things never change a view", "['secret']"),
        (Unseeded, "the same deal gives the same game", "rng"),
        (Endless, "games end", "turn cap"),
        (Stuck, "games end", "lists no action"),
        (Refusing, "games end", "a listed action was refused: gamble"),
        (Fussy, "illegal actions change nothing", "changed the game"),
        (Restless, "looking changes nothing", "changed the game"),
        (Restless, "views and snapshots are plain data", "set"),
        (Crashing, "games end", ", in play)"),
    ],
)
def test_check_game_explains_each_fault(game, check, explanation):
    findings = gl.check_game(game, deals=2)
    assert not findings.ok
    assert explanation in findings.failures[check] and "deal" in findings.failures[check]


def test_a_crash_in_the_rules_is_not_blamed_on_a_bot():
    with pytest.raises(gl.PlayError, match=r"The rules of crashing raised an error in game \d+"):
        sweep(Crashing)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"deal": gl.Knob(1)}, "'deal' is the name of a column"),
        ({"metrics": {"m": gl.mean("gamblez")}}, "Did you mean 'gambles'"),
        ({"metrics": {"m": gl.mean("open('x')")}}, "Cannot read the formula"),
        ({"seats": 13}, "from 1 to 12"),
        ({"goal": gl.Knob(99, high=50)}, "goal must be"),
        ({"play": gl.Game.play}, "needs a method called play"),
    ],
)
def test_a_bad_declaration_is_named(parts, message):
    with pytest.raises(gl.InputError, match=message):
        gl.describe(type("Odd", (Race,), parts))


def test_search_is_refused_where_it_could_peek():
    with pytest.raises(gl.InputError, match="redeal"):
        sweep(type("Sealed", (Race,), {"redeal": gl.Game.redeal}), bots=["search"])
