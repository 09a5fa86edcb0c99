"""holdem_cases.jsonl is model-written: hands that show faults met in other poker engines."""

import json
from pathlib import Path

import pytest

import gamelab as gl

CASES = list(
    map(json.loads, Path(__file__).with_name("holdem_cases.jsonl").read_text().splitlines())
)
HOLE, BOARD = [["AS", "KD"], ["7H", "7C"]], ["2C", "9D", "JH", "4S", "QC"]


def table_after(*actions, knobs=None, **setup):
    table = gl.start("holdem", knobs=knobs, setup={"hole": HOLE, "board": BOARD} | setup)
    for action in actions:
        table.play(action)
    return table


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["fault"])
def test_faults_met_in_other_engines(case):
    setup = {part: case[part] for part in ("stacks", "hole", "board")}
    table = table_after(knobs={"hands": 1}, **setup)
    for played, action in enumerate(case["actions"]):
        if played == case.get("refused", {}).get("after"):
            with pytest.raises(gl.IllegalAction):
                table.play(case["refused"]["action"])
        table.play(action)
    assert table.over and table.snapshot()["stacks"] == case["final"]


def test_two_callers_split_at_the_exact_rate(exact, holds):
    run = gl.sweep("holdem", knobs={"hands": 1}, bots=["caller"], deals=500_000)
    for metric in ("split_rate", "draw_rate", "no_winner_rate"):
        holds(run, metric, exact["caller v caller, one hand"]["p_split"])
    holds(run, "first_seat_win_rate", 0.5)


def test_stacks_carry_over_and_the_button_changes_hands():
    table = table_after("raise 60", "fold")
    view = table.view(1)
    assert (view["hand"], view["button"], view["to_act"]) == (2, 1, 1)
    assert (view["stacks"], view["bets"], view["to_call"]) == ([2000, 1970], [20, 10], 10)


def test_blinds_that_put_a_seat_all_in_play_on_to_the_next_decision():
    snapshot = table_after(stacks=[4, 100], hole=HOLE[::-1]).snapshot()
    first, second, *_ = snapshot["settled"]
    assert (first["hand"], first["stacks"], second["hand"]) == (1, [8, 96], 2)


@pytest.mark.parametrize(
    ("before", "action", "cause"),
    [
        ([], "check", "10 to call"),
        (["call"], "fold", "checking is free"),
        (["call"], "call", "no bet to call"),
        ([], "raise 39", "least raise is to 40"),
        ([], "raise 2001", "all in, to 2000"),
        ([], "raise " + "9" * 5000, "all in, to 2000"),
        ([], "raise -1", "not a whole number"),
        ([], "raise 40.5", "not a whole number"),
        ([], "bet 40", "An opening bet is a raise too"),
        (["raise 2000"], "raise 2000", "all in"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_rule(before, action, cause):
    with pytest.raises(gl.IllegalAction, match=cause):
        table_after(*before).play(action)


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"board": ["AS"]}, "AS in two places"),
        ({"stacks": [0, 5]}, "a stack in setup"),
        ({"stacks": [5]}, "seat 0's and seat 1's"),
        ({"hole": [["2D", "3D", "4D"], []]}, "2 cards, not 3"),
        ({"holes": HOLE}, "Did you mean 'hole'"),
    ],
)
def test_a_bad_setup_is_refused(setup, cause):
    with pytest.raises(gl.InputError, match=cause):
        table_after(**setup)


@pytest.mark.parametrize("seat", [0, 1])
def test_hidden_cards_never_change_a_view_even_after_a_fold(seat):
    other = [["3D", "8S"]] * 2
    other[seat] = HOLE[seat]
    tables = table_after(), table_after(hole=other, board=[*BOARD[:3], "5H", "6H"])
    for action in ("raise 60", "call", "raise 80", "fold", "call"):
        assert tables[0].view(seat) == tables[1].view(seat)
        if action == "fold":
            assert tables[0].view(1 - seat) != tables[1].view(1 - seat)
        for table in tables:
            table.play(action)


def test_a_showdown_shows_both_hands_and_a_view_lists_the_betting():
    table = table_after("raise 60", "call", "raise 80")
    assert table.view(0)["actions"] == [
        {"street": "preflop", "seat": 0, "action": "raise 60"},
        {"street": "preflop", "seat": 1, "action": "call"},
        {"street": "flop", "seat": 1, "action": "raise 80"},
    ]
    for action in ("call", *["check"] * 4):
        table.play(action)
    last = table.view(0)["last_hand"]
    assert (last["hole"], last["board"], last["winner"], last["won"]) == (HOLE, BOARD, 1, 140)


def test_a_long_raising_war_keeps_its_latest_moves():
    raises = [f"raise {20 * step}" for step in range(2, 52)]
    assert [move["action"] for move in table_after(*raises).view(0)["actions"]] == raises[-32:]


def test_moves_do_not_change_the_next_hands_cards():
    folded = table_after("fold").snapshot()
    shown = table_after("call", *["check"] * 7).snapshot()
    assert (folded["hole"], folded["to_come"]) == (shown["hole"], shown["to_come"])


def test_every_match_keeps_its_chips_and_ends_as_it_says():
    run = gl.sweep("holdem", vary={"chips": [15, 200, 2000]}, deals=200)
    games = run.games.set_index("game_id")
    first, second = (run.seats.query(f"seat == {s}").set_index("game_id").score for s in (0, 1))
    first, second = first[games.index], second[games.index]
    assert (first + second == 2 * games.chips).all()
    assert ((games.end == "bust") == (first * second == 0)).all()
    assert ((games.end == "draw") == (first == second)).all()
    assert (games.winner.isna() == (first == second)).all()
    assert (games.winner.dropna() == (second > first)[games.winner.notna()]).all()
    assert (games.length[games.end != "bust"] == 24).all()
