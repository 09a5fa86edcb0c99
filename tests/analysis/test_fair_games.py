"""A symmetric game reads as fair, whatever its ties, teams and draws."""

import json
import shutil
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.reports.of_run import RunReport
from gamelab.runs.plan import Plan
from gamelab.tools.worth import ladder_table

FIRST = "first_seat_win_rate"


class Rolls(gl.Game):
    """Each seat rolls a die of three sides, and the best roll wins."""

    players = gl.Knob(2, low=2, high=6)
    ties = gl.Knob("shared", choices=["shared", "drawn", "teams"])
    edge = gl.Knob(0, low=0, high=2, doc="What the first seat adds.")
    seats = "players"

    def start(self):
        self.to_act = 0

    def legal_actions(self):
        return ["roll"]

    def play(self, action):
        rolls = self.rng.integers(3, size=self.players)
        rolls[0] += self.edge
        if self.ties == "teams":
            rolls = [sum(rolls[seat % 2 :: 2]) for seat in range(self.players)]
        best = [seat for seat, roll in enumerate(rolls) if roll == max(rolls)]
        self.finish(None if self.ties == "drawn" and len(best) > 1 else best)


def other(view, actions, rng):
    return actions[0]


def sweep(deals=600, **options):
    return gl.sweep(Rolls, deals=deals, progress=False, **options)


def against_even(run, **asked):
    (said,) = (one for one in RunReport(run, asked).page.findings[0].sentences if "even" in one)
    return said


@pytest.mark.parametrize("ties", ["shared", "drawn", "teams"])
def test_every_seat_has_an_even_share_of_a_symmetric_game(ties):
    run = sweep(vary={"players": [2, 4, 6]}, knobs={"ties": ties})
    table = run.summary(FIRST, simultaneous=True)
    assert ((table.low < 1 / table.players) & (1 / table.players < table.high)).all()
    won = run.seats.pivot(index="game_id", columns="seat", values="won").astype(float)
    shares = (won[0] / won.sum(axis=1)).groupby(run.games.set_index("game_id").players).mean()
    assert list(table.estimate) == pytest.approx(list(shares))
    assert "16.7% to 50%, it is not clearly different in any" in against_even(run)
    evens = run.summary("win_rate").estimate  # over every seat
    said = against_even(run, metrics="win_rate", by="seat")
    assert f"an even share, {evens.min() * 100:.3g}% to {evens.max() * 100:.3g}%," in said
    assert (gl.seat_fairness(run, level=0.99).low == 0).all()


def test_a_sentence_takes_luck_for_an_edge_no_more_often_than_its_level_allows():
    runs = [sweep(100, knobs={"players": 4}, seed=seed) for seed in range(20)]
    said = [against_even(run, metrics="win_rate", by="seat") for run in runs]
    assert sum("not clearly different in any" not in one for one in said) <= 3


def test_equal_bots_are_even_and_a_real_edge_still_shows():
    run = sweep(bots=[other, "random"], vary={"edge": [0, 1]})
    assert "not clearly different in any" in against_even(run, metrics="win_rate", by="bot")
    said = against_even(run, metrics="win_rate", by="seat", where={"edge": 1})
    assert "higher for seat 0 and lower for seat 1" in said


def test_the_tuner_leaves_a_fair_game_alone():
    targets = {FIRST: (0.45, 0.55)}
    found = gl.tune(Rolls, vary={"edge": [1]}, targets=targets, deals=500, progress=False)
    assert found.best is not None and not found.changes


def test_a_ladder_has_its_even_line_at_what_every_seat_wins():
    table = ladder_table(Rolls, "search", [1], None, None, 0.95, deals=200, seed=0, progress=False)
    assert table.attrs["even"] == pytest.approx(2 / 3, abs=0.04)


def test_stored_runs_and_sittings_have_the_corrected_metric(tmp_path):
    run = sweep(deals=2)
    data = json.loads(json.dumps(run.plan.to_data()))
    kept = Path(__file__).parents[1] / "released"
    for release in ("ee840ae", "a4aaa0d"):
        manifest = json.loads((kept / release / "runs/own_game/manifest.json").read_text())
        data["game"]["metrics"][FIRST] = manifest["game"]["metrics"][FIRST]
        assert Plan.from_data(data, "it").schema.metrics[FIRST] == SHARED_METRICS[FIRST]
        sittings = shutil.copytree(kept / release / "sittings/own_game", tmp_path / release)
        assert gl.load(sittings).plan.schema.metrics[FIRST] == SHARED_METRICS[FIRST]
