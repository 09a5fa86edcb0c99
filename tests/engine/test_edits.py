"""Edited code is noticed, wherever the edit is, and code that only looks changed is let be."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl

BOT = """
{before}
def mine(view, actions, rng):
    {inside}
    return "defect" if view["rounds"] >= {read} else "cooperate"
"""
# What holds the number N, what reads it, and any other file that it is in.
HOMES = {
    "global": ("LIMIT = N", "LIMIT", {}),
    "slots": (
        "from dataclasses import dataclass\n@dataclass(slots=True)\nclass C:\n    n: int\nc = C(N)",
        "c.n",
        {},
    ),
    "namespace": ("import types\nc = types.SimpleNamespace(n=N)", "c.n", {}),
    "deque": ("from collections import deque\nc = deque([N])", "c[0]", {}),
    "fraction": ("from fractions import Fraction\nc = Fraction(N)", "c", {}),
    "enum": ("import enum\nclass E(enum.Enum):\n    A = N", "E.A.value", {}),
    "class": ("class C:\n    n = N", "C.n", {}),
    "cached": ("import functools\n@functools.cache\ndef f():\n    return N", "f()", {}),
    "data file": ("", "int(open('n.txt').read())", {"n.txt": "N"}),
    "helper": ("import aide", "aide.n", {"aide.py": "n = N"}),
    "package": (
        "from aides.deep import n",
        "n",
        {"aides/__init__.py": "", "aides/deep.py": "n = N"},
    ),
    "late import": ("def f():\n    from aide import n\n    return n", "f()", {"aide.py": "n = N"}),
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(home, number, folder=".", inside="pass"):
    before, read, files = HOMES[home]
    texts = {"bot.py": BOT.format(before=before, read=read, inside=inside)} | files
    for name, text in texts.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(re.sub(r"\bN\b", str(number), text))


def sweep(bot="bot.py:mine", deals=4, **options):
    return gl.sweep("dilemma", lineups=[(bot, "random")], deals=deals, progress=False, **options)


@pytest.mark.parametrize("home", HOMES)
def test_an_edit_is_played_by_the_next_sweep_and_refused_by_a_stored_run(home):
    save(home, 2)
    before = sweep(out="run")
    assert len(sweep(deals=6, out="run")) == 6
    manifest = Path("run/manifest.json").read_bytes()
    save(home, 9)
    assert (sweep().seats.defections < before.seats.defections)[::2].all()
    with pytest.raises(gl.InputError, match="Nothing was changed"):
        sweep(deals=8, out="run")
    assert Path("run/manifest.json").read_bytes() == manifest


@pytest.mark.parametrize("home", ["helper", "late import", "package"])
def test_two_folders_helpers_are_kept_apart_in_any_process(home):
    for folder, number in (("early", 0), ("late", 99)):
        save(home, number, folder)
    Path("late/bot.py").write_text(Path("late/bot.py").read_text().replace("mine", "other"))
    call = {"lineups": [("early/bot.py:mine", "late/bot.py:other")], "knobs": {"noise": 0}}
    for jobs in (1, 2):
        run = gl.sweep("dilemma", **call, deals=2, jobs=jobs, progress=False)
        assert list(run.summary("defection_rate", by="seat").estimate) == [1, 0]
    assert not {"aide", "aides"} & set(sys.modules)


def test_an_edit_that_no_hash_sees_is_found_by_playing_again(monkeypatch):
    def swayed(view, actions, rng):
        return os.getenv("MOOD")

    monkeypatch.setenv("MOOD", "defect")
    sweep(swayed, out="run")
    monkeypatch.setenv("MOOD", "cooperate")
    with pytest.raises(
        gl.InputError, match=r"for swayed v random, \w+ in deal \d was .* and is now"
    ):
        sweep(swayed, out="run")


def test_an_edited_table_that_changes_one_game_in_many_is_found():
    def picky(view, actions, rng, memory):
        return "defect" if memory.setdefault("mark", rng.integers(10**9)) in marked else "cooperate"

    def spy(view, actions, rng):
        marks.append(rng.integers(10**9))
        return "cooperate"

    marked, marks, spy.__name__ = set(), [], "picky"
    call = {"knobs": {"min_rounds": 1, "max_rounds": 1}, "deals": 600}
    sweep(spy, **call)
    sweep(picky, **call, out="run")
    marked.add(marks[0])
    with pytest.raises(gl.InputError, match="in deal 0 was"):
        sweep(picky, **call, out="run")


def test_a_cache_a_counter_and_a_docstring_are_no_edit():
    cache, calls = {}, 0

    def memo(view, actions, rng):
        nonlocal calls
        calls += 1
        return cache.setdefault(view["rounds"], "cooperate")

    for deals in (3, 6, 9):
        assert_frame_equal(sweep(memo, deals, out="run").seats, sweep(memo, deals).seats)
    save("global", 2)
    sweep(out="other")
    save("global", 2, inside='"""It turns nasty."""; pass')
    assert len(sweep(deals=8, out="other")) == 8


def test_an_installed_bot_is_versioned_too(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(site := tmp_path / "site-packages")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    versions = set()
    for number in (2, 9):
        save("global", number, site)
        monkeypatch.delitem(sys.modules, "bot", raising=False)
        importlib.invalidate_caches()
        versions.add(sweep(importlib.import_module("bot").mine).plan.bots["mine"]["version"][:10])
    assert len(versions) == 2


def test_a_module_that_was_edited_after_its_import_is_warned_of(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "bot", raising=False)
    save("global", 2)
    sweep(mine := importlib.import_module("bot").mine)
    save("global", 9)
    with pytest.warns(UserWarning, match="bot.py has been edited since it was imported"):
        sweep(mine)
    del sys.modules["bot"]


def test_a_bot_may_call_a_library_that_pip_put_in_the_users_own_folder(tmp_path):
    site = tmp_path / ".local/lib/python3/site-packages"
    (site / "locky").mkdir(parents=True)
    (site / "locky/__init__.py").write_text(
        "import threading\nlock = threading.Lock()\n"
        "def pick(items):\n    with lock:\n        return items[0]"
    )
    program = (
        "import gamelab as gl, locky\ndef mine(view, actions, rng): return locky.pick(actions)\n"
        "assert gl.sweep('forecast', bots=[mine], deals=2, jobs=2).finished"
    )
    path = os.pathsep.join(map(str, [site, Path(gl.__file__).parents[1]]))
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": path}, check=True
    )
