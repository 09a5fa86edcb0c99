"""What many games add up to."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stdout

import pandas as pd
import pytest

import gamelab as gl


def sweep(**arguments):
    return gl.sweep("noble_flood", seed=1, progress=False, **arguments)


@pytest.mark.parametrize(
    ("column", "players"),
    [("chance_3_players", [3]), ("chance_4_players", [4]), ("chance_3_to_6", [3, 4, 5, 6])],
)
def test_chances_match_the_reference(here, designers_run, column, players):
    reference = pd.read_csv(here / "contract_rates.csv", index_col="id")[column]
    found = designers_run.summary(
        "contract_chance", by="contract", pool="players", where={"players": players}
    )
    gaps = (found.set_index("contract")["estimate"] - reference).abs()
    assert gaps.count() == 43 and gaps.max() < 0.02


def test_the_planner_beats_random_at_every_player_count():
    run = sweep(vary={"players": [2, 3, 4, 5, 6]}, lineups=[("planner", "random")], deals=100)
    wins = run.summary("win_rate", by="bot").set_index(["bot", "players"])
    assert (wins.loc["planner", "low"] > wins.loc["random", "high"]).all()


def test_the_planner_picks_by_the_points():
    def taken(points):
        names = ["four_suit", "trio", "flush", "pair", "royal_flush", "straight", "row_suit"]
        table = pd.DataFrame({"contract": names, "points": [points, 5, 5, 5, 5, 5, 5]})
        run = sweep(knobs={"players": 2, "contracts": table}, bots=["planner"], deals=100)
        return run.summary("contract_success", where={"contract": "four_suit"})["n"][0]

    assert taken(10) > 3 * taken(1)


def test_the_counts_of_a_game_are_those_of_its_moves():
    run = sweep(knobs={"players": 5}, deals=3)
    for game in run.games.itertuples():
        actions = run.replay(game.game_id).actions
        assert game.discards == sum(action.startswith("discard") for action in actions)
        assert game.turns == 15 * game.length
        assert game.length == sum(action.startswith("call") for action in actions)
        scores = run.seats.query("game_id == @game.game_id")["score"]
        assert (game.dealer_points + game.other_points, game.top_score) == (
            sum(scores),
            max(scores),
        )


def test_random_takes_one_contract_in_four_rounds_of_five(designers_run):
    taken = designers_run.summary("contract_success", pool="players")["n"][0]
    chances = (designers_run.games["length"] * designers_run.games["players"]).sum()
    assert taken / chances == pytest.approx(0.8, abs=0.005)


def test_a_bot_denied_extra_contracts_takes_one_a_round():
    run = sweep(bots=[gl.without("planner", "extra_contracts")], deals=20)
    assert run.summary("contract_success")["n"][0] <= 4 * run.games["length"].sum()


def test_the_same_code_plays_the_same_games_uncompiled():
    code = (
        "import gamelab as gl; print(gl.sweep('noble_flood', deals=1, progress=False, knobs="
        "{'players': 6}, lineups=[['planner(samples=1)', 'random']]).summary().to_csv())"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    plain = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code], env=environment, text=True
    )
    with redirect_stdout(io.StringIO()) as compiled:
        exec(code)
    assert plain == compiled.getvalue()
