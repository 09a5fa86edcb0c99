"""Whether seats are rivals is worked out from the results, unless a game says."""

import pytest

import gamelab as gl
from gamelab.games import rulebook


class Raft(gl.Game):
    """Everyone wins if there are enough planks. A snack scores a point, and may win a race."""

    players = gl.Knob(3, low=2, high=4)
    needed = gl.Knob(5, low=1, high=99)
    race = gl.Knob(False)
    seats = "players"

    def start(self):
        self.planks, self.turn = 0, 0

    def legal_actions(self):
        return ["build", "snack"]

    def play(self, action):
        self.planks += action == "build" and self.rng.random() < 0.9
        self.scores[self.to_act] += action == "snack"
        self.turn += 1
        self.to_act = self.turn % self.players
        if self.turn == 6:
            best = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]
            self.finish(best if self.race else range(self.players * (self.planks >= self.needed)))


class Together(Raft):
    zero_sum = False


class Apart(Raft):
    zero_sum = True


class Survivors(Raft):
    """Whoever has snacked twice is left behind."""

    def finish(self, winners):
        super().finish([seat for seat in winners if self.scores[seat] < 2])


def sweep(game, bot, deals, **options):
    return gl.sweep(game, bots=[bot], deals=deals, jobs=1, progress=False, **options)


@pytest.mark.parametrize(
    "game, knobs, rivals",
    [
        (Raft, {}, False),
        (Raft, {"players": 2}, False),
        (Raft, {"needed": 99}, False),
        (Raft, {"race": True}, True),
        (Survivors, {"needed": 3}, False),
        (Together, {"race": True}, False),
        (Apart, {}, True),
    ],
)
def test_seats_are_rivals_where_one_can_win_as_another_loses(game, knobs, rivals):
    rules = rulebook(game)
    assert rules.has_rivals(rules.setting(knobs)) == rivals


@pytest.mark.parametrize("bot", ["search(budget=20)", "learner(practice=3000, trainings=1)"])
def test_bots_play_a_cooperative_game_as_if_it_were_declared(bot):
    unset, together, apart = (sweep(game, bot, 12).seats for game in (Raft, Together, Apart))
    columns = ["won", "score"]
    assert unset[columns].equals(together[columns]) and not unset[columns].equals(apart[columns])


def test_a_run_knows_from_its_rows_that_it_is_cooperative(tmp_path):
    assert not sweep(Raft, "random", 60, out=tmp_path).plan.schema.zero_sum
    assert not gl.load(tmp_path).plan.schema.zero_sum
    assert sweep(Raft, "random", 60, knobs={"race": True}).plan.schema.zero_sum
