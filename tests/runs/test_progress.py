"""Progress while a learner trains. Each test waits for what it must hear, and not for a time."""

import re
import threading

import joblib
import pytest
from toys import Throw

import gamelab as gl
from gamelab.jit.runaway import Runaway
from gamelab.players import practice
from gamelab.runs import progress

PATIENCE = 60


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.005)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.005)


class Ear:
    def __init__(self):
        self.lines, self._news = [], threading.Condition()

    def __call__(self, line, share):
        with self._news:
            self.lines.append((line, share))
            self._news.notify_all()
        return True

    def hears(self, pattern, share=None):
        def is_heard():
            return any(re.search(pattern, line) and s == share for line, s in self.lines)

        with self._news:
            return self._news.wait_for(is_heard, PATIENCE)


def test_the_time_left_goes_by_the_shares_and_then_by_where_tasks_have_ended():
    with progress.Tasks("Training", ear := Ear(), 2) as tasks:
        assert ear.lines[0] == ("Training: 0/2 in 0:00", 0)
        first, second = (tasks.slot(place).opened() for place in range(2))
        first(0.5)
        assert ear.hears(r"0/2 in \S+ up to \d+:\d\d left", 0.25)
        second(0.25)
        tasks.finish(0)
        assert ear.hears(r"1/2 in \S+ about \d+:\d\d left", 0.75)
    with pytest.raises(Runaway):
        second(0.3)


def test_a_task_in_another_process_is_heard_and_one_on_another_machine_goes_on():
    with progress.Tasks("Training", ear := Ear(), 1) as tasks:
        task = joblib.delayed(lambda slot: slot.opened()(0.5))(tasks.slot(0))
        joblib.Parallel(2, backend="loky")([task])
        assert ear.hears("0/1", 0.5)
    assert not tasks.slot(0).path.exists()
    assert tasks.slot(0).opened()(0.5) is None


def test_work_of_no_known_size_shows_its_clock():
    with progress.compiling(ear := Ear()):
        assert ear.hears(r"Getting the game ready: \d:\d\d$")


def test_a_sweep_shows_its_training_and_its_check(strength, capsys):
    gl.sweep(Throw, bots="learner(practice=40, trainings=2)", deals=2, jobs=1)
    stages = "Training: +0%.*Training: 100%.*2/2.*Checking strength: +0%.*1/1.*games"
    assert re.search(stages, capsys.readouterr().err, re.DOTALL)


def test_the_explorer_opens_at_once_and_gives_up_a_training_that_it_has_left(strength, monkeypatch):
    def train(game, bot, setting, number, report):
        for _ in range(PATIENCE * 1000 * (setting["edge"] == 1)):
            report(0.5)
            pause.wait(0.001)
        ended.append(setting["edge"])
        return usual(game, bot, setting, number, report)

    heard, pause, ended, usual = threading.Event(), threading.Event(), [], practice.train
    monkeypatch.setattr(practice, "train", train)
    panel = gl.explore(Throw, bots="learner(practice=40, trainings=1)", deals=4)
    showing = re.compile('Training: 0/1.*left<progress value="0.5">')
    panel._status.observe(lambda change: showing.search(change.new) and heard.set(), "value")
    assert showing.search(panel._status.value) or heard.wait(PATIENCE)
    panel._controls["edge"].parts[0].value = 0.5
    assert panel.run.plan.settings[0]["edge"] == 0.5 and ended == [0.5]
    panel.close()
