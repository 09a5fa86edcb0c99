"""Whatever happens to a sweep or its folder, no finished work is lost."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import warnings

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl

CALL = {"game": "dilemma", "bots": ["generous", "random"], "deals": 40, "progress": False}


@pytest.fixture
def stored(tmp_path):
    """A run in two pieces, of 80 games each."""
    gl.sweep(**CALL | {"deals": 20}, out=tmp_path / "run")
    gl.sweep(**CALL, out=tmp_path / "run")
    return tmp_path / "run"


def pieces(folder):
    return sorted(folder.glob("games/*.parquet"))


def unfinished(folder):
    with pytest.warns(UserWarning, match="unfinished"):
        return gl.load(folder)


def assert_mended(folder, played, games):
    played.clear()
    gl.sweep(**CALL, out=folder)
    assert sum(played) == games
    with warnings.catch_warnings(action="error"):
        assert_frame_equal(gl.load(folder).games, gl.sweep(**CALL).games)


# A fork for each kill is far quicker than starting Python again.
KILLER = """
import os, signal, time
from pathlib import Path
import gamelab as gl
from gamelab.runs import workers
from gamelab.runs.store import folder

folder._SHARD_ROWS, workers._CHUNK_SECONDS = 100, 0.0001
gl.sweep(**{call} | dict(deals=1), jobs=1, out="warm")
for pieces, delay in {moments}:
    wanted = len(list(Path("run").glob("games/*.parquet"))) + pieces
    if not (child := os.fork()):
        gl.sweep(**{call}, jobs=2, out="run")
        os._exit(0)
    while len(list(Path("run").glob("games/*.parquet"))) < wanted:
        assert not os.waitpid(child, os.WNOHANG)[0], "the sweep ended by itself"
        time.sleep(0.001)
    time.sleep(delay)
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    print(len(list(Path("run").glob("games/*.parquet"))), flush=True)
"""


def test_a_sweep_killed_at_random_moments_resumes_to_the_same_rows(tmp_path, launch, played):
    call, luck = CALL | {"deals": 20_000}, random.Random(7)
    moments = [(min(n, luck.randrange(3)), luck.uniform(0, 0.03)) for n in range(12)]
    killer = launch("-c", KILLER.format(call=call, moments=moments), cwd=tmp_path)
    printed, errors = killer.communicate()
    assert killer.returncode == 0, errors
    counts = [*map(int, printed.split())]
    assert len(counts) == 12 and counts == sorted(counts) and "damaged" not in errors
    kept = len(unfinished(tmp_path / "run"))
    resumed = gl.sweep(**call, out=tmp_path / "run")
    assert 0 < sum(played) == 80_000 - kept < 80_000
    unbroken = gl.sweep(**call)
    assert_frame_equal(resumed.games, unbroken.games)
    assert_frame_equal(resumed.seats, unbroken.seats)
    assert not list(tmp_path.glob("run/**/.*.tmp")) and not (tmp_path / "run/damaged").exists()


def test_half_a_piece_is_never_seen(stored, played):
    first = pieces(stored)[0]
    half = first.with_name(f".{first.name}.tmp")
    half.write_bytes(first.read_bytes()[:500])
    first.unlink()
    assert len(unfinished(stored)) == 80
    assert_mended(stored, played, 80)
    assert not half.exists()


@pytest.mark.parametrize("writes_that_fit", [0, 1, 2])
def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, played, writes_that_fit):
    gl.sweep(**CALL | {"deals": 10}, out=tmp_path)
    room = iter(range(writes_that_fit))

    def fsync(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        patch.setattr("gamelab.runs.store.folder._SHARD_ROWS", 1)
        with pytest.raises(OSError, match=r"No space left on device\. What was stored") as caught:
            gl.sweep(**CALL, jobs=1, out=tmp_path)
    on_disk = 40 + 30 * (writes_that_fit == 2)
    if writes_that_fit:  # the games that could not be written are still to be had
        assert len(caught.value.run.games) == on_disk + 30
    assert not list(tmp_path.rglob("*.tmp"))
    assert_mended(tmp_path, played, 160 - on_disk)


@pytest.mark.parametrize(
    "harm",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + b"\x55" + data[100:]],
    ids=["emptied", "cut short", "one byte"],
)
def test_a_damaged_piece_is_set_aside_and_played_again(stored, played, harm):
    piece = pieces(stored)[0]
    piece.write_bytes(harmed := harm(piece.read_bytes()))
    with pytest.warns(UserWarning, match=f"damaged.*{piece.name}"):
        assert len(unfinished(stored)) == 80
    with pytest.warns(UserWarning, match="Moved to"):
        assert_mended(stored, played, 80)
    assert (stored / "damaged" / piece.name).read_bytes() == harmed


def test_a_piece_that_goes_while_the_run_is_open_is_named(stored):
    run, piece = gl.load(stored), pieces(stored)[0]
    piece.unlink()
    with pytest.raises(gl.InputError, match=f"{piece.name} has changed"):
        run.summary()


@pytest.mark.parametrize("name", ["1{}", "{} (copy).parquet"])
def test_a_copied_piece_is_not_counted_twice(stored, played, name):
    piece = pieces(stored)[0]
    shutil.copy(piece, piece.with_name(name.format(piece.name)))
    with pytest.warns(UserWarning, match="a copy"):
        assert len(gl.load(stored)) == 160
        assert_mended(stored, played, 0)


@pytest.mark.parametrize("other", [{"seed": 1, "choice": 0}, {"seed": 0, "choice": -1}])
def test_a_piece_of_another_run_is_not_taken_in(tmp_path, other):
    def sweep(out, seed, choice):
        bots = [lambda view, actions, rng: actions[choice]]
        return gl.sweep("forecast", bots=bots, deals=5, seed=seed, out=out, progress=False)

    ours = sweep(tmp_path / "ours", 0, 0).seats
    sweep(tmp_path / "theirs", **other)
    shutil.rmtree(tmp_path / "ours/games")
    shutil.copytree(tmp_path / "theirs/games", tmp_path / "ours/games")
    with pytest.warns(UserWarning, match="from another run"):
        assert len(unfinished(tmp_path / "ours").games) == 0
        assert_frame_equal(sweep(tmp_path / "ours", 0, 0).seats, ours)


def test_a_newer_manifest_is_refused(stored):
    path = stored / "manifest.json"
    path.write_text(text := json.dumps({"format": "gamelab run", "version": 2}))
    for use in (lambda: gl.load(stored), lambda: gl.sweep(**CALL, out=stored)):
        with pytest.raises(gl.InputError, match="format version 2 by a newer gamelab"):
            use()
    assert path.read_text() == text and len(pieces(stored)) == 2


@pytest.mark.parametrize(
    "harm", [lambda text: text[:900], lambda text: "[]", lambda text: text.replace("0.04", "0.05")]
)
def test_a_damaged_manifest_can_be_rebuilt(stored, played, harm):
    path = stored / "manifest.json"
    path.write_text(harm(path.read_text()))
    for use in (lambda: gl.load(stored), lambda: gl.sweep(**CALL, out=stored)):
        with pytest.raises(gl.InputError, match=r"is damaged.*delete it"):
            use()
    path.unlink()
    with pytest.raises(gl.InputError, match="not of this experiment"):
        gl.sweep(**CALL, seed=1, out=stored)
    assert_mended(stored, played, 0)


WAITING = """
import time, pathlib
def waiting(view, actions, rng):
    pathlib.Path("started").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return actions[0]
"""


def test_a_second_writer_is_turned_away(workspace, launch, until):
    (workspace / "bot.py").write_text(WAITING)
    call = {"game": "forecast", "bots": ["bot.py:waiting"], "deals": 5, "out": "run"}
    first = launch("-c", f"import gamelab; gamelab.sweep(**{call})", cwd=workspace)
    until((workspace / "started").exists, first)
    with pytest.raises(gl.InputError, match="Another sweep is writing"):
        gl.sweep(**call)
    assert len(unfinished("run")) == 0
    (workspace / "go").touch()
    first.communicate()
    assert first.returncode == 0 and len(gl.load("run").games) == 5


@pytest.mark.parametrize(("bot", "jobs"), [("random", 1), ("search", 2), ("bot.py:first", 2)])
def test_ctrl_c_keeps_the_finished_games(workspace, launch, until, bot, jobs):
    (workspace / "bot.py").write_text("def first(view, actions, rng): return actions[0]")
    (workspace / "long.toml").write_text(f'game = "dilemma"\nbots = ["{bot}"]\ndeals = 1e9')
    sweep = launch(
        "-m", "gamelab", "run", "long.toml", "--out", "run", "--jobs", jobs, cwd=workspace
    )
    until(lambda: pieces(workspace / "run"), sweep)
    os.killpg(sweep.pid, signal.SIGINT)
    errors = sweep.communicate(timeout=60)[1]
    assert sweep.returncode == 130 and "The same command resumes" in errors
    assert "Traceback" not in errors and "leaked" not in errors
    assert len(unfinished("run")) > 0


NAGGED = """
import os, signal, threading, time, psutil, gamelab as gl

def nag():
    while not done.wait(0.002):
        for child in psutil.Process().children():
            if "--process-name" in child.cmdline():
                nagged.add(child.pid), os.kill(child.pid, signal.SIGINT)

def first(view, actions, rng):
    return actions[0]

done, nagged = threading.Event(), set()
(thread := threading.Thread(target=nag, daemon=True)).start()
for seed in range(2):
    run = gl.sweep("forecast", bots=[first], deals=20, seed=seed, jobs=2, progress=False)
    time.sleep(0.1)
done.set(), thread.join()
print(len(run), len(nagged))
"""


def test_workers_ignore_ctrl_c_as_they_start_play_and_wait(workspace):
    (workspace / "nagged.py").write_text(NAGGED)
    done = subprocess.run([sys.executable, "nagged.py"], cwd=workspace, capture_output=True)
    assert done.stdout.split() == [b"20", b"2"] and b"Traceback" not in done.stderr


def test_ctrl_c_keeps_the_games_of_a_run_in_memory():
    calls = iter(range(100))

    def impatient(view, actions, rng):
        if next(calls, None) is None:
            signal.raise_signal(signal.SIGINT)
        return actions[0]

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt) as caught:
        gl.sweep("forecast", bots=[impatient], deals=1000, progress=False)
    signal.signal(signal.SIGINT, usual)
    assert 0 < len(caught.value.run.games) <= 10
    assert "kept as this error's .run" in caught.value.__notes__[0]
