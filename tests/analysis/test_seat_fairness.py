"""The gap between seats, on a game whose chances are known."""

import numpy as np
import pytest

import gamelab as gl


class Raffle(gl.Game):
    """Each seat holds ten tickets, and the last one `extra` more. `blanks` win for nobody."""

    players = gl.Knob(6, low=1, high=8)
    extra = gl.Knob(0, low=0, high=100)
    blanks = gl.Knob(0, low=0, high=100)
    seats = "players"

    def start(self):
        self.to_act = 0

    def legal_actions(self):
        return ["draw"]

    def play(self, action):
        ticket = int(self.rng.integers(-self.blanks, 10 * self.players + self.extra))
        self.finish(None if ticket < 0 else min(ticket // 10, self.players - 1))


def sweep(deals, **arguments):
    return gl.sweep(Raffle, deals=deals, progress=False, **arguments)


@pytest.fixture(scope="module")
def run():
    return sweep(600, vary={"players": [2, 5], "extra": [0, 20]}, knobs={"blanks": 10})


def test_the_gap_is_found_at_any_number_of_seats(run):
    table = gl.seat_fairness(run)
    truth = table["extra"] / (10 * table["players"] + table["extra"])
    assert ((table["low"] <= truth) & (truth <= table["high"])).all()
    assert list(table["low"] > 0) == list(table["extra"] > 0)
    assert list(table.columns) == list(run.summary("win_rate").columns)


def test_luck_alone_is_not_taken_for_a_gap():
    runs = [sweep(100, seed=seed) for seed in range(20)]
    seen = np.mean([np.ptp(run.summary("win_rate", by="seat")["estimate"]) for run in runs])
    found = [gl.seat_fairness(run).iloc[0] for run in runs]
    assert np.mean([row["estimate"] for row in found]) < seen / 2
    assert sum(row["low"] > 0 for row in found) <= 3


def test_bots_that_keep_their_seats_are_cautioned():
    def other(view, actions, rng):
        return actions[0]

    def caption(run):
        return " ".join(" ".join(one.get_text() for one in gl.plot.seats(run).texts).split())

    run = sweep(20, lineups=[(other, "random")])
    with pytest.warns(UserWarning, match="mixes the bots' strength"):
        gl.seat_fairness(run)
    with pytest.warns(UserWarning, match="mixes the bots' strength"):
        assert "had different bots" in caption(run)  # a report's reader sees no warning
    assert "had different bots" not in caption(sweep(20))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"pool": "players"}, "different sizes"), ({"where": {"seat": 0}}, "two seats or more")],
)
def test_seats_that_cannot_be_compared_are_refused(run, options, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.seat_fairness(run, **options)


def upright_lines(ax):
    plain = (line.get_xdata() for line in ax.lines if line.get_marker() == "None")
    return [at[0] for at in plain if len(at) == 2 and at[0] == at[1]]


def test_a_chart_of_seats_has_its_fair_line_at_one_over_the_players(run):
    where = {"extra": 20}
    assert upright_lines(gl.plot.seats(run, where=where)) == pytest.approx([1 / 2, 1 / 5])
    lines = upright_lines(gl.plot.bars(run, "first_seat_win_rate", where=where))
    assert lines == pytest.approx([1 / 2, 1 / 5])


def test_games_that_nobody_wins_lower_an_even_win_rate(run):
    where = {"extra": 20}
    decided = 1 - run.summary("no_winner_rate", where=where)["estimate"]
    lines = upright_lines(gl.plot.bars(run, "win_rate", by="seat", where=where))
    assert lines == pytest.approx(list(decided / [2, 5]))
    # No one line fits settings of which one has far more blanks than the other.
    assert not upright_lines(gl.plot.bars(run, "win_rate", by="seat", where={"players": 2}))
