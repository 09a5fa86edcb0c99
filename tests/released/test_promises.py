"""Programs written against a release still run, and what it stored still opens and goes on.

Each folder here is named for the commit that wrote it. Never edit one: add another.
"""

import hashlib
import inspect
import io
import json
import re
import shutil
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest

import gamelab as gl
from examples import EXAMPLE, run_examples
from gamelab.engine.versions import may_be_same
from gamelab.runs.experiment import prepare

HERE = Path(__file__).parent
DIGESTS = {"ee840ae": "378d71d4fc06388a", "a4aaa0d": "92be844bf2b61b42"}
# Games in the style that listed its `actions`. What they stored opens, but they no longer play.
REMOVED = {"ee840ae/own_compiled_game", "a4aaa0d/own_actions_game"}
# A user's game that an earlier search played. It opens, but cannot be replayed or added to.
OLD_SEARCH = {"a4aaa0d/own_game", "a4aaa0d/own_compiled_game"}


def name_of(path):
    return f"{path.relative_to(HERE).parts[0]}/{path.stem}"


def each(pattern):
    return pytest.mark.parametrize("path", sorted(HERE.glob(f"*/{pattern}")), ids=name_of)


@pytest.fixture
def call(path, tmp_path, monkeypatch):
    """The sweep of this name, to make in a copy of its release's folder."""
    release = HERE / path.relative_to(HERE).parts[0]
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "mine"))
    return json.loads(Path("sweeps.json").read_text())[path.stem.removesuffix("_search")]


def has_an_older_learner(run, call):
    """Its games open, but today's learner would not play them again."""
    now = prepare(**call).plan.bots
    learners = (label for label in now if "learner" in label)
    return any(
        not may_be_same(run.plan.bots[one]["version"], now[one]["version"]) for one in learners
    )


def assert_as_kept(table, path):
    kept = pd.read_csv(path, dtype=str)
    now = pd.read_csv(io.StringIO(table.to_csv(index=False)), dtype=str)
    pd.testing.assert_frame_equal(now[kept.columns], kept)


@pytest.mark.parametrize("release", DIGESTS)
def test_the_fixtures_are_as_the_release_wrote_them(release):
    files = sorted(one for one in (HERE / release).rglob("*.*") if "__pycache__" not in one.parts)
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    assert digest.hexdigest()[:16] == DIGESTS[release]


@pytest.mark.slow
@each("examples/*.txt")
def test_its_manuals_examples_run(path, workspace, monkeypatch):
    blocks = [block[0] for block in EXAMPLE.finditer(path.read_text("utf-8"))]
    kept = [block for block in blocks if "    actions = (" not in block]
    if not kept:
        pytest.skip("its only example is of the style that listed its actions")
    (page := workspace / path.name).write_text("\n".join(kept), "utf-8")
    run_examples(page, workspace, monkeypatch)


@each("signatures.json")
def test_its_names_take_the_arguments_that_they_took(path):
    for name, kept in json.loads(path.read_text()).items():
        now = inspect.signature(attrgetter(name)(gl)).parameters
        for place, (argument, kind, default) in enumerate(kept):
            assert now[argument].kind.name == kind, name
            # Every released call gives a required argument, so one may gain a default.
            assert default in (repr(now[argument].default), repr(inspect.Parameter.empty)), name
            assert kind != "POSITIONAL_OR_KEYWORD" or list(now)[place] == argument, name
        added = set(now) - {argument for argument, *_ in kept}
        assert all(now[argument].default is not inspect.Parameter.empty for argument in added), name


@each("experiments/*.toml")
def test_an_experiment_file_plays(path):
    assert gl.sweep_file(path, deals=2, progress=False).finished


@each("runs/*")
def test_a_run_opens_replays_and_extends_to_the_rows_that_it_would_have_had(path, call):
    name, folder = path.name, Path("runs", path.name)
    stored = gl.load(folder)
    assert stored.finished and len(stored.summary())
    if name_of(path) in REMOVED | OLD_SEARCH:
        kept = pd.read_csv(f"rows/{name}.games.csv")
        assert list(stored.games.winner) == list(kept.winner[kept.deal <= stored.games.deal.max()])
        return
    if has_an_older_learner(stored, call):
        for table in ("games", "seats"):
            kept = pd.read_csv(f"rows/{name}.{table}.csv").set_index("game_id")[
                "score" if table == "seats" else "length"
            ]
            own = getattr(stored, table)
            assert list(own[kept.name]) == pytest.approx(list(kept[own["game_id"].unique()]))
        assert set(stored.strength()["verdict"]) == {"unchecked"}
        with pytest.raises(gl.InputError, match=r"the version of the bot .*learner"):
            gl.sweep(**call, deals=5, out=folder, progress=False)
        return
    using = re.findall(r"mine\.py:\w+", json.dumps(call))
    moves = json.loads(Path("matches", f"{name}.json").read_text())["moves"]
    assert stored.replay(stored.games.game_id[0], using=using).actions == moves
    if Path(f"rows/{name}.moves.csv").exists():
        assert_as_kept(stored.moves(1, using=using), f"rows/{name}.moves.csv")
    shards = set(folder.glob("games/*"))
    gl.sweep(**call, deals=4, out=folder, progress=False)
    run = gl.sweep(**call, deals=5, out=folder, progress=False)
    assert shards < set(folder.glob("games/*"))
    for table in ("games", "seats"):
        assert_as_kept(getattr(run, table), f"rows/{name}.{table}.csv")


@each("matches/*.json")
def test_a_match_file_verifies(path, call):
    if name_of(path) not in REMOVED:
        game = "mine.py:moody" if '"game": "moody"' in path.read_text() else call["game"]
        assert gl.verify(path, game=game).ok


@each("sittings/*")
def test_a_sitting_opens_and_resumes_to_the_end_that_it_would_have_had(path, call):
    folder = Path("sittings", path.name)
    assert len(gl.load(folder).sittings) == 2
    if name_of(path) in REMOVED:
        return
    begun = max(folder.iterdir()).read_text().splitlines()[1:]
    table = gl.play(call["game"], out=folder, resume=True)
    while not table.over:
        table.play(table.legal_actions()[0])
    kept, resumed = (file.read_text().splitlines()[1:] for file in sorted(folder.iterdir()))
    # The moves of an older search or learner stand, and today's goes on from them.
    is_older = (
        name_of(path) == "ee840ae/lien_search" or "learner" in max(folder.iterdir()).read_text()
    )
    same = len(begun) if is_older else None
    assert list(map(json.loads, resumed[:same])) == list(map(json.loads, kept[:same]))
    assert "result" in json.loads(resumed[-1])
