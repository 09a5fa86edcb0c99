import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gamelab as gl


def sweep(**options):
    return gl.sweep("lien", **{"deals": 30, "seed": 1, "progress": False} | options)


def test_rows_do_not_depend_on_jobs_or_the_order_of_the_grid():
    one = sweep(
        vary={"chips": [30, 50], "hold_size": [2, 3]}, bots=["random", "taker"], deals=400, jobs=1
    )
    two = sweep(
        vary={"hold_size": [3, 2], "chips": [50, 30]}, bots=["taker", "random"], deals=400, jobs=2
    )
    pd.testing.assert_frame_equal(one.games, two.games, check_like=True)
    pd.testing.assert_frame_equal(one.seats, two.seats)


def test_a_game_keeps_its_id_and_result_in_a_larger_run():
    small = sweep(lineups=[("builder", "turtle")], knobs={"chips": 40}, deals=5).games
    large = sweep(vary={"chips": [40, 50]}).games.set_index("game_id").drop(columns="chips")
    assert large.index.is_unique
    pd.testing.assert_frame_equal(large.loc[small["game_id"]].reset_index(), small)


def test_the_tables_have_their_columns():
    run = sweep(vary={"face_values": [[3, 4, 5], (1, 2, 3)]}, deals=2)
    assert " ".join(run.games) == "game_id face_values deal bot_0 bot_1 winner end length"
    assert list(run.seats)[:5] == ["game_id", "seat", "bot", "won", "score"]
    assert " ".join(run.summary("win_rate")) == "metric face_values estimate low high n deals"
    assert set(run.games["face_values"]) == {"3/4/5", "1/2/3"}
    assert len(run) == len(run.games) == 64 == run.seats["won"].sum()


def opening(run, lineup):
    games = run.games[(run.games["bot_0"] == lineup[0]) & (run.games["bot_1"] == lineup[1])]
    return str(run.replay(games["game_id"].iloc[0])).splitlines()[1]


def test_line_ups_share_luck_only_as_variants_or_under_duplicate():
    lineups = [
        ("builder", "taker"),
        ("builder(chain=4, without=aces)", "taker"),
        ("board", "taker"),
    ]
    apart, shared = (sweep(lineups=lineups, deals=1, duplicate=flag) for flag in (False, True))
    assert opening(apart, lineups[0]) == opening(apart, lineups[1]) != opening(apart, lineups[2])
    assert opening(shared, lineups[0]) == opening(shared, lineups[2])
    hand = " ".join(gl.start("lien", seed=1).snapshot()["seats"][0]["hand"])
    assert hand in opening(shared, lineups[0])


def test_a_bots_parameter_is_swept_like_a_knob():
    swept = sweep(lineups=[("builder", "taker")], vary={"builder.chain": [3, 5]}).games
    named = sweep(lineups=[("builder(chain=5)", "taker")]).games
    three, five = (swept[swept["builder.chain"] == n]["length"].tolist() for n in (3, 5))
    assert five == named["length"].tolist() != three


def test_a_sweep_says_its_size_and_shows_progress(capsys):
    gl.sweep("lien", vary={"chips": [40, 50, 60]}, deals=10)
    shown = capsys.readouterr().err
    assert "3 settings x 16 line-ups x 10 deals = 480 games" in shown
    assert "100%" in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"chps": [40]}}, "'chps'.*Did you mean 'chips'"),
        ({"vary": {"hold_size": [3, 11]}}, "hold_size must be a whole number from 0 to 10, not 11"),
        ({"vary": {"chips": [40.5]}}, "whole number"),
        ({"vary": {"chips": [True]}}, "whole number"),
        ({"vary": {"chips": 40}}, "list of values for chips"),
        ({"vary": {"chips": []}}, "no values"),
        ({"vary": {"chips": [40, 40]}}, "twice"),
        ({"vary": {"chips": [40]}, "knobs": {"chips": 50}}, "both vary and knobs"),
        ({"vary": {"chips": [50, 5]}, "knobs": {"guest_bonus": -5}}, "leaves the guest no chips"),
        ({"knobs": {"face_values": [3, 4]}}, "list of 3"),
        ({"knobs": {"may_walk": "maybe"}}, "true or false"),
        ({"bots": ["biulder"]}, "'biulder'.*Did you mean 'builder'"),
        ({"bots": ["builder(chian=4)"]}, "Did you mean 'chain'"),
        ({"bots": ["builder(chain=1)"]}, "builder.chain must be a whole number from 2"),
        ({"bots": [gl.without("builder", "hould")]}, "Did you mean 'hold'"),
        ({"bots": ["taker"], "vary": {"builder.chain": [3]}}, "in no line-up"),
        ({"bots": ["taker"], "lineups": [("taker", "taker")]}, "not both"),
        ({"lineups": ["taker", "board"]}, "must be a list"),
        ({"lineups": [("taker",) * 3]}, "seats 2"),
        ({"deals": 0}, "deals must be"),
        ({"seed": -1}, "seed must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"precision": {"win_rate": 0.1}}, "not both"),
        ({"deals": None, "precision": {"gest_win_rate": 0.1}}, "Did you mean 'guest_win_rate'"),
    ],
)
def test_bad_input_is_named_before_anything_runs(options, message, monkeypatch):
    monkeypatch.delattr("gamelab.tools.sweeps.play_missing")
    with pytest.raises(gl.InputError, match=message):
        sweep(**options)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"metrics": "guest_winrate"}, "Did you mean 'guest_win_rate'"),
        ({"metrics": "win_rate", "by": "oponent"}, "Did you mean 'opponent'"),
        ({"metrics": "win_rate", "by": "card"}, "Unknown name 'card'"),
        ({"metrics": "win_rate", "where": {"bot": "bilder"}}, "Did you mean 'builder'"),
        ({"metrics": "win_rate", "where": {"chips": 45}}, "Choose from: 50"),
        ({"metrics": "dead_card_rate", "where": {"card": "1D"}}, "not a card"),
        ({"metrics": "win_rate", "pool": "chip"}, "Did you mean 'chips'"),
        ({"metrics": "win_rate", "level": 95}, "between 0 and 1"),
    ],
)
def test_a_bad_question_is_named(question, message):
    with pytest.raises(gl.InputError, match=message):
        sweep(deals=2).summary(**question)


def test_a_wrong_toml_key_is_named(tmp_path):
    (tmp_path / "x.toml").write_text('game = "lien"\ndelas = 5\n')
    with pytest.raises(gl.InputError, match=r"'delas' in x\.toml\. Did you mean 'deals'"):
        gl.sweep_file(tmp_path / "x.toml")


def test_an_unknown_game_or_id_is_named():
    with pytest.raises(gl.InputError, match="Did you mean 'lien'"):
        gl.describe("lein")
    with pytest.raises(gl.InputError, match="no game 7"):
        sweep(deals=1).replay(7)


@pytest.mark.slow
def test_editing_a_shared_helper_changes_the_next_run(tmp_path):
    package = Path(gl.__file__).parent
    shutil.copytree(package, tmp_path / "gamelab")
    program = (
        "import gamelab as gl;"
        "print(gl.sweep('dilemma', bots=['random'], deals=50, progress=False).seats.score.tolist())"
    )

    def run():
        environment = {"GAMELAB_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout, done.stderr

    first, notice = run()
    assert notice.count("Compiling") == 1
    assert any((tmp_path / "cache").glob("*.cached"))
    assert run() == (first, "")
    rng = tmp_path / "gamelab" / "engine" / "rng.py"
    rng.write_text(rng.read_text().replace("shift_right(bits, 31)", "shift_right(bits, 13)"))
    assert run()[0] != first
