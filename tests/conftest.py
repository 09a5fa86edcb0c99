import gc
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on other tests' cores
os.environ["GAMELAB_AUTO_COMPILE"] = "0"  # or each of hundreds of small games would take seconds
os.environ["GAMELAB_CHECK_STRENGTH"] = "0"  # most learners here are starved on purpose
gc.set_threshold(50_000, 30, 100)  # numba leaves a large heap, which is slow to go over

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(autouse=True)
def not_interrupted():
    """Ctrl-C stops compiled code for a second, which may be well into the next test."""
    from gamelab.jit import runaway

    runaway.carry_on()


@pytest.fixture
def real_strength(monkeypatch):
    """Learners' strength is checked, as it is for users."""
    monkeypatch.delenv("GAMELAB_CHECK_STRENGTH")


@pytest.fixture
def strength(real_strength, monkeypatch):
    """A stand-in for the check, in this process only. It finds a learner unsettled wherever
    `is_weak(bot, setting)` says, and lists those that it was `asked` about.

    The cache of trainings starts empty and stays off the disk, so no real run meets its answers.
    """
    from gamelab.players import strength, trainings

    def results(game, bot, setting, report):
        stand_in.asked.append((bot, setting))
        report(1)
        found = [strength.Result("random", -0.2, -0.25, -0.15, "settled")]
        weak = [strength.Result(strength.BEST_RESPONSE, 0.3, 0.25, 0.35, "unsettled")]
        return weak + found if stand_in.is_weak(bot, setting) else found

    disk = {}
    stand_in = SimpleNamespace(asked=[], is_weak=lambda bot, setting: False, disk=disk)
    monkeypatch.setattr(strength, "results", results)
    monkeypatch.setattr(strength, "advice", lambda game, bot, setting: "more practice")
    monkeypatch.setattr(trainings, "_recent", {})
    cache = SimpleNamespace(SHARED_HASH="", read=disk.get, write=disk.__setitem__)
    monkeypatch.setattr(trainings, "cache", cache)
    return stand_in


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The current folder, as `gamelab init` leaves it."""
    from gamelab.studies.starter import copy_out

    copy_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def designers_run():
    """Noble Flood, played as its designer measured it."""
    import gamelab as gl

    knobs = {"protocol": "designer", "contracts": "all"}
    vary = {"players": [3, 4, 5, 6]}
    return gl.sweep("noble_flood", vary=vary, knobs=knobs, deals=2000, seed=1, progress=False)


def pytest_sessionstart(session):
    """Workers share out the first compile. Left to the tests, each would wait on the other."""
    worker = getattr(session.config, "workerinput", None)
    if worker:
        from gamelab import games

        claims = Path(tempfile.gettempdir(), f"gamelab-tests-{worker['testrunuid']}")
        for name in games.NAMES:
            with suppress(FileExistsError):
                (claims / name).mkdir(parents=True)
                rules = games.rulebook(name)
                rules.compile(list(rules.bots.values()), rules.setting())
                rules.compile([rules.bot(lambda view, actions, rng: actions[0])], rules.setting())


def pytest_sessionfinish():
    gc.freeze()  # or pytest goes over that heap five times as it leaves
