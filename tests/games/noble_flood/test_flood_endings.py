"""The ending by `min_rounds`, and the contracts that come round again."""

import pytest

import gamelab as gl

FEW = ["pair", "trio", "flush", "straight", "row_suit", "one_number"]


def sweep(deals, **arguments):
    return gl.sweep("noble_flood", deals=deals, seed=1, progress=False, **arguments)


def test_the_game_goes_on_until_all_have_dealt_equally_often():
    games = sweep(5, vary={"players": [2, 3, 4, 5, 6]}, knobs={"min_rounds": 7}).games
    assert set(zip(games.players, games.length, games.end, strict=True)) == {
        (players, rounds, "rounds") for players, rounds in {2: 8, 3: 9, 4: 8, 5: 10, 6: 12}.items()
    }


def after_a_round(pile, **knobs):
    """Seat 0 has taken pair, and trio and flush were left in the row."""
    knobs = {"players": 2, "contracts": FEW, "min_rounds": 4} | knobs
    seats = [{"hand": ["7D"], "contracts": ["pair"]}, {"hand": []}]
    setup = {"map": ["7H"], "seats": seats, "row": ["trio", "flush"], "pile": pile}
    table = gl.start("noble_flood", knobs=knobs, setup=setup)
    table.play(table.legal_actions()[0])
    seen = table.snapshot()
    assert gl.start("noble_flood", knobs=knobs, setup=seen).snapshot() == seen
    return [card["id"] for card in seen["row"]], seen["pile"]


def test_used_contracts_go_back_only_when_the_row_cannot_be_filled():
    row = ["trio", "flush"]
    assert after_a_round(FEW[3:5]) == (row, FEW[3:5])
    assert after_a_round(FEW[3:4]) == (row, ["pair", *FEW[3:]])


def test_a_fresh_row_is_dealt_from_every_contract():
    assert after_a_round(FEW[3:5], reshuffle="each_round") == ([], FEW)
    with pytest.raises(gl.InputError, match="set min_rounds too"):
        gl.start("noble_flood", knobs={"reshuffle": "each_round"})


def test_a_contract_counts_each_time_that_it_is_taken():
    run = sweep(3, knobs={"players": 2, "contracts": FEW, "min_rounds": 40})
    moves = (move for game in run.games.game_id for move in run.replay(game).actions)
    takes = sum(move.startswith("take") for move in moves)
    assert run.summary("contract_success")["n"].item() == takes > 3 * 2 * len(FEW)
