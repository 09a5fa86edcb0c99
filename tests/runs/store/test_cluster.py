"""A Dask cluster on this machine, whose workers cannot see the user's files."""

import os
from contextlib import contextmanager

import joblib
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.cli import main
from gamelab.runs import workers
from gamelab.runs.payloads import Payload, opened
from gamelab.runs.store.folder import RunWriter

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

HELPER = "def choose(actions, rng): return actions[rng.integers(len(actions))]"
BOT = """
import os
from cluster_helper import choose

def mine(view, actions, rng):
    assert os.environ.get("SWEEPS_PID") != str(os.getpid()), "this is not a worker"
    return choose(actions, rng)
"""
GAME = """
import gamelab as gl

class Race(gl.Game):
    goal = gl.Knob(9)
    def start(self): pass
    def legal_actions(self): return ["1", "2"]
    def play(self, action):
        self.scores[self.to_act] += int(action) * int(self.rng.integers(3))
        if self.scores[self.to_act] >= self.goal:
            return self.finish(self.to_act)
        self.to_act = 1 - self.to_act
"""


@contextmanager
def local_cluster(config):
    options = {"host": "127.0.0.1", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        # Dask would spend half a minute trying to reach a worker that has been killed.
        dask.config.set({"distributed.comm.timeouts.connect": "5s"} | config),
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with local_cluster({}) as client:
        yield client


@pytest.fixture
def files(client, tmp_path, monkeypatch):
    """Made after the workers have started, in a folder that they know nothing of."""
    monkeypatch.chdir(tmp_path)
    for name, text in {"cluster_helper": HELPER, "bot": BOT, "race": GAME}.items():
        (tmp_path / f"{name}.py").write_text(text)
    return tmp_path


def test_the_command_plays_a_users_game_and_bot_on_the_cluster(client, files, monkeypatch):
    (files / "race.toml").write_text(
        'game = "race.py:Race"\nbots = ["bot.py:mine", "learner(practice=300)"]\n'
        "deals = 20\nvary.goal = [5, 9]"
    )
    at_home = gl.sweep_file("race.toml", progress=False)
    monkeypatch.setattr("gamelab.players.trainings.Training.recalled", lambda *given: None)
    monkeypatch.setenv("SWEEPS_PID", str(os.getpid()))
    monkeypatch.setattr("gamelab.cli._show", lambda run, path: None)
    assert main(["run", "race.toml", "--out", "run", "--scheduler", client.scheduler.address]) == 0
    assert_frame_equal(gl.load("run").seats, at_home.seats)


def test_a_worker_with_other_software_is_refused():
    with pytest.raises(gl.InputError, match=r"but the sweep has gamelab 9 on Python 4\.0"):
        opened(Payload(b"", "gamelab 9 on Python 4.0"))


def test_a_worker_process_that_dies_is_reported():
    def crash(view, actions, rng):
        os._exit(1)

    with pytest.raises(gl.PlayError, match="A worker process died"):
        gl.sweep("forecast", bots=[crash], deals=4, jobs=2, progress=False)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(client, files, monkeypatch):
    call = {"game": "dilemma", "bots": ["bot.py:mine", "pavlov"], "deals": 20, "progress": False}
    call["vary"] = {"noise": [0, 0.1]}
    unbroken = gl.sweep(**call)
    victim, pid = next(iter(client.run(os.getpid).items()))
    usual, blocks = RunWriter.add, []

    def add(self, block):
        if not blocks:
            for path in files.glob("*.py"):
                path.unlink()
            os.kill(pid, 9)
        blocks.append(block)
        usual(self, block)

    monkeypatch.setattr(RunWriter, "add", add)
    monkeypatch.setattr(workers, "_CHUNK_SECONDS", 0.02)
    monkeypatch.setenv("SWEEPS_PID", str(os.getpid()))
    with joblib.parallel_config(backend="dask"):
        run = gl.sweep(**call, out="run")
    assert len(blocks) > 8 and victim not in client.nthreads()
    assert_frame_equal(run.games, unbroken.games)
    assert_frame_equal(run.seats, unbroken.seats)


@pytest.mark.slow
def test_a_bot_that_kills_every_worker_that_plays_it_ends_the_sweep():
    def crash(view, actions, rng):
        os._exit(1)

    with (
        local_cluster({"distributed.scheduler.allowed-failures": 1}),
        joblib.parallel_config(backend="dask"),
        pytest.raises(gl.PlayError, match="The cluster failed"),
    ):
        gl.sweep("forecast", bots=[crash], deals=1, progress=False)


@pytest.mark.slow
def test_a_variant_plays_on_the_cluster(client, files):
    (files / "high.py").write_text(
        "import gamelab as gl\n"
        "high = gl.variant('dilemma', 'high', rules={'payoff': lambda knobs, mine, theirs: 7})"
    )
    with joblib.parallel_config(backend="dask"):
        run = gl.sweep("high.py:high", bots=["pavlov"], deals=8, progress=False)
    assert list(run.seats["score"][::2]) == list(7 * run.games["length"])
