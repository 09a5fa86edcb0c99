"""Partners, shared wins and co-operative games."""

import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.engine.state import as_winner, has_won, seats_in
from gamelab.games import rulebook

QUIET = {"jobs": 1, "progress": False}
WINNERS = [[], [3], [0, 2], [1, 2, 3]]  # by a game's `roll`


class Partners(gl.Game):
    seats = 4
    counts = ["roll"]
    metrics = {
        "third": gl.rate("winner == 2"),
        "not_third": gl.rate("2 != winner"),
        "mine": gl.rate("winner == seat"),
        "late": gl.rate("winner >= 2"),
        "last": gl.rate("2 < winner"),
        "winners": gl.mean("seats_that_won"),
        "lowest": gl.mean("winner", per="1"),
    }

    def start(self):
        self.roll = 0

    def legal_actions(self):
        return ["go"]

    def play(self, action):
        self.roll = int(self.rng.integers(4))
        self.finish([[], np.array([3]), (2, 0), range(1, 4)][self.roll])


@gl.compiled
class QuickPartners(gl.Game):
    seats = 4
    objective = "score"
    counts = ["roll"]

    def start(self):
        self.roll, self.team = 0, [3]

    def legal_actions(self):
        return ["go"]

    def play(self, action):
        self.roll = self.rng.integers(4)
        if self.roll == 1:
            self.finish(self.team)
        elif self.roll == 3:
            self.finish(range(1, 4))
        else:
            self.finish((self.roll, 0) if self.roll else None)


def ending(winner, **attributes):
    return type("Ends", (Partners,), {"play": lambda self, _: self.finish(winner), **attributes})


def played(game):
    table = gl.start(game)
    table.play("go")
    return table


@pytest.mark.parametrize("game", [Partners, QuickPartners])
def test_every_table_and_file_credits_each_winner(game, tmp_path):
    held = gl.sweep(game, deals=40, **QUIET)
    gl.sweep(game, deals=15, out=tmp_path, **QUIET)
    gl.sweep(game, deals=40, out=tmp_path, **QUIET)
    run = gl.load(tmp_path)
    for name in ("games", "seats"):
        assert_frame_equal(getattr(run, name), getattr(held, name))
    rolls = run.games.roll.astype(int)
    winners = [WINNERS[roll] for roll in rolls]
    assert set(rolls) == {0, 1, 2, 3}
    assert [list(one.seat[one.won]) for _, one in run.seats.groupby("game_id")] == winners
    assert run.games.winner.fillna(-1).tolist() == [3 if roll == 1 else -1 for roll in rolls]
    assert list(run.games.end == "win") == list(rolls > 0)
    stored = pd.read_parquet(tmp_path / "games").sort_values("deal")
    assert list(map(list, stored.winners)) == winners
    found = run.summary().set_index("metric").estimate
    assert found["no_winner_rate"] == pytest.approx((rolls == 0).mean())
    assert found["first_seat_win_rate"] == pytest.approx((rolls == 2).sum() / 2 / (rolls > 0).sum())
    assert found["win_rate"] == pytest.approx(run.seats.won.mean())

    replay = run.replay(run.games.game_id[rolls == 3].iloc[0], using=game)
    assert "seat 1, seat 2 and seat 3 win; " in str(replay)
    replay.export(path := tmp_path / "match.json")
    assert "seat 1, seat 2 and seat 3 win with" in str(gl.verify(path, game=game))
    match = json.loads(path.read_text())
    match["result"]["winner"] = [1, 2]
    path.write_text(json.dumps(match))
    assert "give winner [1, 2, 3]" in str(gl.verify(path, game=game))


def test_in_a_formula_a_comparison_holds_for_any_of_the_winners():
    run = gl.sweep(Partners, deals=40, **QUIET)
    found, rolls = run.summary().set_index("metric").estimate, run.games.roll
    assert found["third"] == pytest.approx((rolls >= 2).mean())
    assert found["not_third"] == pytest.approx((rolls < 2).mean())
    assert found["late"] == pytest.approx((rolls > 0).mean())
    assert found["last"] == pytest.approx(rolls.isin([1, 3]).mean())
    assert found["winners"] == pytest.approx(rolls.mean())
    assert found["mine"] == found["win_rate"]
    assert found["lowest"] == pytest.approx(rolls.map({0: -1, 1: 3, 2: 0, 3: 1}).mean())


def test_twelve_seats_fit_a_result():
    result = np.zeros(1, [("winner", np.int16)]).view(np.recarray)[0]
    for seats in ([], [0], [11], [0, 1], [5, 11], list(range(12))):
        result.winner = as_winner(seats)
        assert [seat for seat in range(12) if has_won(result, seat)] == seats
        assert seats_in(int(result.winner)) == seats


def test_a_table_lists_its_winners_and_the_game_passes_its_checks():
    assert gl.start(Partners).winners == []
    assert [(one.winner, one.winners) for one in map(played, map(ending, ({2, 0}, [1, 1])))] == [
        (None, [0, 2]),
        (1, [1]),
    ]
    assert gl.check_game(ending([0, 2], seats=3), deals=1).ok


@pytest.mark.parametrize("winner", [[0, 4], [-1], [None], "01", [True, False], [[0, 1]], 0.5])
def test_a_winner_who_is_no_seat_is_refused(winner):
    with pytest.raises(gl.PlayError, match="the winner must be a seat from 0 to 3"):
        gl.sweep(ending(winner), deals=1, **QUIET)


def test_a_sitting_ends_with_all_its_winners(tmp_path):
    game = ending([2, 0])
    table = gl.play(game, out=tmp_path, name="Ann", seat=0)
    table.play("go")
    assert table._scene.outcome() == "You and random (seat 2) win."
    run = gl.load(tmp_path)
    assert run.sittings[["winner", "beaten"]].values.tolist() == [
        ["Ann + random", "random + random"]
    ]
    assert run.seats.won.tolist() == [True, False, True, False]
    assert "seat 0 and seat 2 win" in str(run.replay(run.games.game_id[0], using=game))


def test_an_objective_is_checked():
    assert [rulebook(one).objective for one in ("lien", Partners, QuickPartners)] == [
        *("win", "win", "score")
    ]
    with pytest.raises(gl.InputError, match="Unknown objective 'scores' of Ends"):
        rulebook(ending(0, objective="scores"))


@pytest.mark.parametrize("own", [{"winners": gl.Knob(2)}, {"winners": 2, "counts": ["winners"]}])
def test_a_knob_or_count_may_be_called_winners(own, tmp_path):
    gl.sweep(ending([0, 1], **own), deals=2, out=tmp_path, **QUIET)
    assert gl.load(tmp_path).seats.won.tolist() == [True, True, False, False] * 2
