"""How long the learner trains, what it plays for, and the check of its strength."""

from dataclasses import replace

import numpy as np
import pytest
from small_games import BEST_MIX, Countdown, Noughts, Throws, perfect

import gamelab as gl
from gamelab.games import rulebook
from gamelab.players import network, practice, strength
from gamelab.players.learner import Weights
from gamelab.players.matches import Gain
from gamelab.players.trainer import NEARLY_GREEDY, Trainer
from gamelab.players.trainings import trained

QUIET = {"progress": False, "jobs": 1}


def taught(game, label="learner(trainings=1)", **knobs):
    rules = rulebook(game)
    rules.check(setting := rules.setting(knobs))
    return rules, trained(rules, rules.bot(label), setting), setting


@pytest.mark.parametrize("pile", [21, 40])
def test_it_solves_countdown_and_stops_when_it_has(pile):
    rules, bot, setting = taught(Countdown, pile=pile)
    winners = rules.play_deals(setting, [bot, bot], 0, range(200)).columns["winner"]
    assert (winners == int(pile % 4 == 0)).mean() > 0.95
    assert bot.learned.networks["practice"][0] <= bot.code.practice / 3
    assert {one.verdict for one in strength.results(rules, bot, setting, float)} == {"settled"}


def test_a_named_practice_is_exact_and_too_little_is_found_out():
    rules, bot, setting = taught(Countdown, "learner(practice=3000, trainings=1)", pile=21)
    halfway = bot.learned.halfway()
    assert 3000 <= bot.learned.networks["practice"][0] <= 3021  # it finishes its last game
    assert 1500 <= halfway.networks["practice"][0] <= 1521
    worst = strength.results(rules, bot, setting, float)[0]
    assert (worst.rival, worst.verdict) == (strength.BEST_RESPONSE, "unsettled")
    assert "leave out practice" in strength.advice(rules, bot, setting)


def test_a_training_that_collapses_is_replaced(monkeypatch):
    rules, starts, usual = rulebook(Countdown), [], Trainer.snapshot
    rules.check(setting := rules.setting({"pile": 9}))
    bot = rules.bot("learner")

    def snapshot(trainer):
        """The first start forgets everything, and so plays at random."""
        starts.append(trainer)
        longest = max(starts, key=lambda one: one.done > bot.code.practice / 10)
        is_spoilt = trainer is longest and trainer.done > bot.code.practice / 10
        return network.packed(network.aligned(network.Network)) if is_spoilt else usual(trainer)

    monkeypatch.setattr(Trainer, "snapshot", snapshot)
    bot = replace(bot, learned=Weights((practice.train(rules, bot, setting, 0, float),)))
    assert len(set(starts)) == 3
    winners = rules.play_deals(setting, [bot, rules.bot("random")], 0, range(100)).columns["winner"]
    assert (winners == 0).all()


def test_a_training_that_gets_worse_goes_back(monkeypatch):
    rules = rulebook(Countdown)
    rules.check(setting := rules.setting({"pile": 9}))
    bot = rules.bot("learner")
    bot = replace(bot, params=bot.params | {"practice": gl.Knob(64_000)})
    # Each doubling is measured against the last, and then against the second start.
    gains = iter([Gain(0.2, 0.01), Gain(0.3, 0.01), Gain(-0.4, 0.01)])
    monkeypatch.setattr(practice, "gain", lambda *given: next(gains))
    weights = Weights((practice.train(rules, bot, setting, 0, float),))
    assert weights.networks["practice"][0] == pytest.approx(8000, abs=20)


@pytest.mark.slow
def test_it_mixes_where_it_must_unasked():
    run = gl.sweep(Throws, bots="learner(trainings=1)", deals=4000, **QUIET)
    mix = run.summary(list(BEST_MIX))["estimate"]
    assert list(mix) == pytest.approx(list(BEST_MIX.values()), abs=0.05)


@pytest.mark.slow
def test_it_does_not_lose_noughts_and_crosses_to_perfect_play():
    rules, bot, setting = taught(Noughts)
    assert bot.learned.networks["inverse_temperature"][0] == NEARLY_GREEDY
    for seat in (0, 1):
        lineup = [bot, rules.bot(perfect)][:: 1 - 2 * seat]
        winners = rules.play_deals(setting, lineup, 0, range(500)).columns["winner"]
        assert (winners == 1 - seat).mean() <= 0.01


class Holes(gl.Game):
    """Six strokes each, of a length that is chosen, with luck. The lowest total wins."""

    def start(self):
        self.strokes = 0

    def legal_actions(self):
        return ["short", "long"]

    def play(self, action):
        self.scores[self.to_act] += (action == "long") + int(self.rng.integers(4))
        self.strokes, self.to_act = self.strokes + 1, 1 - self.to_act
        if self.strokes == 12:
            self.finish([seat for seat in (0, 1) if self.scores[seat] == min(self.scores)])


def test_the_running_score_does_not_mislead_it_where_lowest_wins():
    run = gl.sweep(Holes, bots="learner(practice=6000, trainings=1)", deals=100, **QUIET)
    assert (run.moves()["move"] == "short").mean() > 0.9


class Truce(gl.Game):
    """The first seat may share the win, or fight and win nine times in ten."""

    def start(self):
        pass

    def legal_actions(self):
        return ["share", "fight"]

    def play(self, action):
        self.finish([0, 1] if action == "share" else int(self.rng.random() < 0.1))


def test_a_rival_prefers_a_likely_win_to_a_sure_tie():
    run = gl.sweep(Truce, bots="learner(practice=8000, trainings=1)", deals=50, **QUIET)
    assert (run.moves()["move"] == "fight").all()


@pytest.mark.parametrize("step", [lambda n: n, lambda n: 1 - n, lambda n: n + 1])
def test_it_does_not_stall_on_a_free_move_though_it_would_like_to(step):
    class Heap(gl.Game):
        def start(self):
            self.left, self.marker = 3, 0

        def legal_actions(self):
            return ["shift", "take one"]

        def play(self, action):
            if action == "shift":
                self.marker = step(self.marker)
            elif self.left == 1:
                self.finish(self.to_act)
            else:
                self.left, self.to_act = self.left - 1, 1 - self.to_act

    rules, bot, setting = taught(Heap, "learner(practice=600, trainings=1)")
    assert bot.learned.networks["game_length"][0] < 40  # in training too
    lengths = rules.play_deals(setting, [bot, bot], 0, range(5)).columns["length"]
    # The same network with its preferences reversed: one of the two favours the free move.
    network.unpack(bot.learned.packed[0], contrary := network.aligned(network.Network))
    rows = contrary["rows"][0]
    rows["second"]["lanes"][contrary["is_move"][0] == 1] *= -1
    rows["policy"]["lanes"][network.OUTPUT] *= -1
    bot = replace(bot, learned=Weights((network.packed(contrary),)))
    others = rules.play_deals(setting, [bot, bot], 0, range(5)).columns["length"]
    assert 3 < np.max([lengths, others]) < 120
