import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gamelab.backends.base import Backend
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.runs.audit import first_difference

ROOT = Path(__file__).parents[3]


@pytest.fixture
def played(monkeypatch):
    """The sizes of the batches that this process plays. Stored ones that it checks are left out."""
    sizes = []

    def counting(usual):
        def play_deals(self, setting, bots, luck, deals):
            sizes.append(len(deals))
            return usual(self, setting, bots, luck, deals)

        return play_deals

    monkeypatch.setattr(KernelRulebook, "play_deals", counting(KernelRulebook.play_deals))
    monkeypatch.setattr(Backend, "play_deals", counting(Backend.play_deals))

    def uncounted(*arguments):
        before, cause = len(sizes), first_difference(*arguments)
        del sizes[before:]
        return cause

    monkeypatch.setattr("gamelab.runs.playing.first_difference", uncounted)
    return sizes


@pytest.fixture
def launch():
    """Start Python in a process group of its own, which is ended with the test."""
    started = []

    def start(*arguments, cwd):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A test runner in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.fixture
def until():
    def wait(condition, process):
        deadline = time.monotonic() + 300
        while not condition():
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait
