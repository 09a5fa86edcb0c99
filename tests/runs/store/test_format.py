"""What is on disk: read by gamelab, by other tools, and by later versions."""

import json
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.engine.knobs import digest
from gamelab.games import NAMES
from gamelab.runs import workers
from gamelab.runs.plan import WINDOW

# Written by format version 1. Never make it again: every later gamelab must read it.
VERSION_1 = Path(__file__).parent / "version_1"
FLOOD = {"vary": {"players": [2, 5], "contracts": ["retired", "base"]}}


@pytest.mark.parametrize("game", NAMES)
def test_a_stored_run_reads_as_it_did_in_memory(tmp_path, game):
    call = {"deals": 6, "progress": False} | (FLOOD if game == "noble_flood" else {})
    held = gl.sweep(game, **call)
    gl.sweep(game, **call | {"deals": 2}, out=tmp_path)
    gl.sweep(game, **call, out=tmp_path)
    loaded = gl.load(tmp_path)
    assert_frame_equal(loaded.summary(), held.summary())
    for name, metric in held.plan.schema.metrics.items():
        if by := metric.keys[:1]:
            assert_frame_equal(loaded.summary(name, by=by), held.summary(name, by=by))
    assert_frame_equal(loaded.games, held.games)
    assert_frame_equal(loaded.seats, held.seats)
    last = held.games.game_id.iloc[-1]
    assert loaded.replay(last).actions == held.replay(last).actions


def test_summaries_and_charts_do_not_load_the_games(tmp_path, monkeypatch):
    gl.sweep("lien", vary={"chips": [40, 50]}, bots=["taker", "turtle"], deals=20, out=tmp_path)
    monkeypatch.setattr(gl.Run, "_read", lambda *_: pytest.fail("the rows were loaded"))
    run = gl.load(tmp_path)
    assert len(run.compare("guest_win_rate", baseline={"chips": 50})) == 2
    assert gl.report(run, tmp_path / "report.html").read_text().count("<img") == 7


def test_small_chunks_are_stored_as_whole_windows(tmp_path, monkeypatch):
    monkeypatch.setattr("gamelab.runs.store.folder.time.monotonic", lambda: 0)
    call = {"bots": ["random"], "deals": WINDOW + 50, "progress": False, "jobs": 1}
    run = gl.sweep("dilemma", **call, out=tmp_path)
    (piece,) = tmp_path.glob("games/*.parquet")
    assert pq.read_metadata(piece).num_row_groups == 2
    assert_frame_equal(run.summary(), gl.sweep("dilemma", **call).summary())


def test_joined_chunks_keep_their_own_endings(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CHUNK_SECONDS", 0)
    call = {"lineups": [("last", "random")], "knobs": {"rounds": 2}, "deals": 20}
    stored = gl.sweep("forecast", **call, out=tmp_path).games
    assert list(stored.end) == ["draw" if nobody else "win" for nobody in stored.winner.isna()]
    assert stored.end.nunique() == 2


def test_pandas_and_duckdb_read_the_files_as_they_are(tmp_path):
    gl.sweep("noble_flood", knobs={"players": 2, "contracts": "base"}, deals=3, out=tmp_path)
    run = gl.sweep("noble_flood", **FLOOD, deals=5, out=tmp_path)
    (tmp_path / "games/.1-00000000.parquet.tmp").write_bytes(b"half a piece")
    ours = run.games.sort_values("game_id")
    query = f"select * from '{tmp_path}/games/*.parquet'"
    for theirs in (pd.read_parquet(tmp_path / "games"), duckdb.sql(query).df()):
        theirs = theirs.sort_values("game_id")
        for name in ("game_id", "deal", "players", "contracts", "bot_0", "length", "end"):
            assert list(theirs[name]) == list(ours[name])
        assert list(theirs.winner.fillna(-1)) == list(ours.winner.fillna(-1))
        assert list(theirs.score_4.isna()) == list(ours.players == 2)


def test_version_1_opens_with_the_figures_that_it_had():
    run = gl.load(VERSION_1)
    assert repr(run) == "<Run of lien: 2 settings x 4 line-ups x 10 deals = 80 games>"
    rows = pd.read_parquet(VERSION_1 / "games")
    wins = (rows.winner == 0).groupby(rows.chips).sum() / rows.groupby("chips").winner.count()
    assert list(run.summary("guest_win_rate").estimate) == list(wins) == [0.525, 0.475]
    dead, drawn = (
        np.stack(rows[f"{name}_0"] + rows[f"{name}_1"]).sum(0) for name in ("dead", "drawn")
    )
    by_card = run.summary("dead_card_rate", by="card", pool="chips")
    assert list(by_card.estimate) == pytest.approx(dead / drawn)
    assert duckdb.sql(
        f"select sum(list_sum(dead_0) + list_sum(dead_1)) from '{VERSION_1}/games/*.parquet'"
    ).fetchall() == [(dead.sum(),)]
    assert all(run.replay(game_id).actions for game_id in run.games.game_id[::9])


def test_version_1_can_be_extended(tmp_path, played):
    folder = shutil.copytree(VERSION_1, tmp_path / "run")
    text = json.loads((folder / "manifest.json").read_text())["files"]["experiment"]
    (tmp_path / "lien.toml").write_text(text)
    run = gl.sweep_file(tmp_path / "lien.toml", deals=12, out=folder)
    assert sum(played) == 16
    assert_frame_equal(run.seats, gl.sweep_file(tmp_path / "lien.toml", deals=12).seats)
    assert len({str(pq.read_schema(piece).remove_metadata()) for piece in folder.glob("*/*")}) == 1


def test_keys_from_a_later_version_are_passed_over(tmp_path):
    path = shutil.copytree(VERSION_1, tmp_path / "run") / "manifest.json"
    data = json.loads(path.read_text())
    for part in (data, data["game"], data["game"]["metrics"]["win_rate"], data["cells"][0]):
        part["novelty"] = 1
    del data["checksum"], data["title"]
    path.write_text(json.dumps(data | {"checksum": digest(data), "title": "Renamed"}))
    assert_frame_equal(gl.load(path.parent).summary(), gl.load(VERSION_1).summary())
