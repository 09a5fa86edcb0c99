"""Programs written against a release still run, and what it stored still opens and goes on.

Each folder here is named for the commit that wrote it. Never edit one: add another.
"""

import hashlib
import inspect
import io
import json
import shutil
import sys
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest

import gamelab as gl
from examples import run_examples

RELEASE = Path(__file__).with_name("ee840ae")
SWEEPS = json.loads((RELEASE / "sweeps.json").read_text())
OWN = {"own_bot": "mine.py:grudge", "own_compiled_bot": "mine.py:closer"}


def each(pattern):
    return pytest.mark.parametrize(
        "path", sorted(RELEASE.glob(pattern)), ids=lambda path: path.stem
    )


@pytest.fixture
def copied(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "mine"))


def needs_its_python(name):
    if name.startswith("own") and sys.version_info[:2] != (3, 11):
        pytest.skip("that release knew a user's code by its bytecode, and ran on Python 3.11")


def test_the_fixtures_are_as_the_release_wrote_them():
    files = sorted(path for path in RELEASE.rglob("*.*") if "__pycache__" not in path.parts)
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    assert digest.hexdigest()[:16] == "378d71d4fc06388a"


@each("examples/*.txt")
def test_its_manuals_examples_run(path, workspace, monkeypatch):
    run_examples(path, workspace, monkeypatch)


def test_its_names_take_the_arguments_that_they_took():
    for name, kept in json.loads((RELEASE / "signatures.json").read_text()).items():
        now = inspect.signature(attrgetter(name)(gl)).parameters
        for place, (argument, kind, default) in enumerate(kept):
            assert now[argument].kind.name == kind, name
            # Every released call gives a required argument, so one may gain a default.
            assert default in (repr(now[argument].default), repr(inspect.Parameter.empty)), name
            assert kind != "POSITIONAL_OR_KEYWORD" or list(now)[place] == argument, name
        added = set(now) - {argument for argument, *_ in kept}
        assert all(now[argument].default is not inspect.Parameter.empty for argument in added), name


@pytest.mark.parametrize("name", SWEEPS)
def test_a_run_opens_replays_and_extends_to_the_rows_that_it_would_have_had(name, copied):
    call, folder = SWEEPS[name], Path("runs", name)
    stored = gl.load(folder)
    assert stored.finished and len(stored.summary())
    needs_its_python(name)
    using = [own for own in (OWN.get(name), call["game"]) if own and ".py" in own]
    moves = json.loads(Path("matches", f"{name}.json").read_text())["moves"]
    assert stored.replay(stored.games.game_id[0], using=using).actions == moves
    pieces = set(folder.glob("games/*"))
    run = gl.sweep(**call, deals=5, out=folder, progress=False)
    assert pieces < set(folder.glob("games/*"))
    for table in ("games", "seats"):
        kept = pd.read_csv(f"rows/{name}.{table}.csv", dtype=str)
        now = pd.read_csv(io.StringIO(getattr(run, table).to_csv(index=False)), dtype=str)
        pd.testing.assert_frame_equal(now[kept.columns], kept)


@each("matches/*.json")
def test_a_match_file_verifies(path, copied):
    needs_its_python(path.stem)
    assert gl.verify(path, game=SWEEPS[path.stem]["game"]).ok


@each("sittings/*")
def test_a_sitting_opens_and_resumes_to_the_end_that_it_would_have_had(path, copied):
    folder = Path("sittings", path.name)
    assert len(gl.load(folder).sittings) == 2
    needs_its_python(path.name)
    game = {"own_game": "mine.py:Race", "lien_search": "lien"}.get(path.name, path.name)
    begun = max(folder.iterdir()).read_text().splitlines()[1:]
    table = gl.play(game, out=folder, resume=True)
    while not table.over:
        table.play(table.legal_actions()[0])
    kept, resumed = (file.read_text().splitlines()[1:] for file in sorted(folder.iterdir()))
    # The moves of an older search stand, and today's goes on from them.
    same = len(begun) if path.name == "lien_search" else None
    assert list(map(json.loads, resumed[:same])) == list(map(json.loads, kept[:same]))
    assert "result" in json.loads(resumed[-1])
