import os
import random
import re
from types import SimpleNamespace

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.backends.llvm import choosing, rulebook
from gamelab.backends.llvm.rulebook import CompiledRulebook
from gamelab.backends.llvm.runner import CompiledRunner
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.inputs.errors import Caution
from gamelab.runs import workers

SEEN = []


def greedy(view, actions, rng):
    return actions[-1]


def careless(view, actions, rng):
    try:
        return actions[2]
    except IndexError:
        return actions[0]


class Heap(gl.Game):
    bots = [greedy, careless]

    def start(self):
        self.left = self.rng.integers(9, 15)

    def legal_actions(self):
        return [str(count) for count in range(1, min(self.left, 3) + 1)]

    def play(self, action):
        self.left, self.to_act = self.left - int(action), 1 - self.to_act
        if not self.left:
            self.finish(self.to_act)


class Chatty(Heap):
    bots = []

    def start(self):
        self.left = 2
        print("dealt")


class Awkward(Heap):
    bots = []

    def start(self):
        self.left = 2
        if self.left > 2:
            with open("rules.txt") as file:
                self.left = random.randint(1, len(file.name))
            self.rng.normal()


class Placed(Heap):
    bots = []

    def start(self):
        self.left, self.scores[0] = 1, os.getpid()


def noting(view, actions, rng):
    SEEN.append(os.getpid())
    return actions[0]


@pytest.fixture(autouse=True)
def automatic(monkeypatch):
    monkeypatch.delenv("GAMELAB_AUTO_COMPILE")


@pytest.fixture
def compiled_games(monkeypatch):
    """How many each call of the machine code was asked for."""
    counts, play = [], CompiledRunner.play

    def noted(self, seed, deals, *rows):
        counts.append(len(deals))
        play(self, seed, deals, *rows)

    monkeypatch.setattr(CompiledRunner, "play", noted)
    return counts


def sweep(game, rules=CompiledRulebook, **options):
    rules = rules(game, gl.games.rulebook(game).schema.version)
    return gl.sweep(rules, **{"deals": 6, "progress": False} | options)


@pytest.mark.parametrize("bot", ["search(budget=20)", "learner(practice=200, trainings=2)"])
def test_a_bot_that_thinks_has_the_game_compiled_though_another_bot_cannot_be(bot, compiled_games):
    options = {"lineups": [(bot, "greedy"), (bot, "careless")], "jobs": 1}
    with pytest.warns(Caution, match=r"careless does not compile \(.*line \d+: try:") as said:
        run = sweep(Heap, **options)
    assert compiled_games and len(said) == 1
    assert_frame_equal(run.seats, sweep(Heap, PlainRulebook, **options).seats)


def test_a_short_sweep_is_not_compiled_and_a_long_one_is(compiled_games, monkeypatch):
    plain = sweep(Heap, bots=["greedy", "random"], deals=500)
    assert not compiled_games
    monkeypatch.setattr(workers, "_LONG_SECONDS", 0)
    monkeypatch.setattr(workers, "_CHUNK_SECONDS", 0.01)
    assert_frame_equal(sweep(Heap, bots=["greedy", "random"], deals=500).seats, plain.seats)
    assert sum(compiled_games) > 500


def test_short_sweeps_add_up(compiled_games, monkeypatch):
    monkeypatch.setattr(choosing, "_MANY_SECONDS", 0)
    rules = CompiledRulebook(Heap, gl.games.rulebook(Heap).schema.version)
    for is_compiled in (False, True):
        gl.sweep(rules, bots=["greedy"], deals=100, progress=False)
        assert bool(compiled_games) == is_compiled


@pytest.mark.parametrize("seconds_compiled", [0, 1000])
def test_a_line_up_that_is_slower_compiled_goes_back_to_python(
    seconds_compiled, compiled_games, monkeypatch
):
    now, play = [0.0], CompiledRunner.play

    def thread_time():
        now[0] += 1  # so each game in Python takes a second
        return now[0]

    def timed(*given):
        now[0] += seconds_compiled
        play(*given)

    monkeypatch.setattr(rulebook, "time", SimpleNamespace(thread_time=thread_time))
    monkeypatch.setattr(CompiledRunner, "play", timed)
    rules = CompiledRulebook(Heap, gl.games.rulebook(Heap).schema.version)
    rules.speed_up([rules.bot("greedy")])
    options = {"bots": ["greedy"], "deals": 20, "jobs": 1, "progress": False}
    first, _ = (gl.sweep(rules, **options) for _ in range(2))
    assert compiled_games
    compiled_games.clear()
    assert_frame_equal(gl.sweep(rules, **options).seats, first.seats)
    assert bool(compiled_games) == (seconds_compiled == 0)


@pytest.mark.filterwarnings("error:.*does not compile")
def test_an_openspiel_game_is_not_tried():
    pytest.importorskip("pyspiel")
    game = gl.from_openspiel("tic_tac_toe")
    assert len(gl.sweep(game, lineups=[("search(budget=20)",)], deals=1, progress=False)) == 1


def test_the_switch_keeps_it_in_python(compiled_games, monkeypatch):
    monkeypatch.setenv("GAMELAB_AUTO_COMPILE", "0")
    assert len(sweep(Heap, lineups=[("search(budget=20)",)])) == 6 and not compiled_games


def test_a_game_that_prints_is_heard(compiled_games, capsys):
    with pytest.warns(Caution, match='print."dealt".*does not print'):
        sweep(Chatty, lineups=[("search(budget=20)",)])
    assert not compiled_games and capsys.readouterr().out.count("dealt") >= 6


def test_every_line_that_stops_it_is_listed_once():
    rules = CompiledRulebook(Awkward, "1")
    with pytest.warns(Caution) as said:
        for deals in (2, 3):
            gl.sweep(rules, bots=["search(budget=20)"], deals=deals, progress=False)
    lines = re.findall(r"line \d+: (\S+)", str(said[0].message))
    assert len(said) == 1 and lines == ["with", "self.left", "self.rng.normal()):"]


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is only one core")
@pytest.mark.parametrize("bot, stays", [("random", False), (noting, True)])
def test_long_work_in_python_goes_to_other_cores_unless_it_keeps_notes(bot, stays, monkeypatch):
    monkeypatch.setattr(workers, "_LONG_SECONDS", 0)
    monkeypatch.setattr(workers, "_CHUNK_SECONDS", 0.005)
    seats = sweep(Placed, bots=[bot], deals=1500).seats
    assert (set(seats.query("seat == 0").score) == {os.getpid()}) == stays and len(seats) == 3000
