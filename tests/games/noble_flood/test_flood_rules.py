import json
import random

import pytest

import gamelab as gl
from gamelab.engine.cards import RANKS


def table_with(rows, hand, *, wild=None, **knobs):
    """Seat 0 to place. The map goes in the middle, so a lone row is row 4."""
    setup = {"map": rows, "wildcard": wild, "seats": [{"hand": hand}]}
    return gl.start("noble_flood", knobs=knobs, setup=setup)


@pytest.mark.parametrize(
    ("placement", "wild", "card", "legal"),
    [
        ("all", None, "2H", False),
        ("all", "S", "2H", True),
        ("all", "H", "2S", True),
        ("all", "D", "2D", False),  # a wild card cannot make its neighbours agree
        ("all", "5", "7D", True),
        ("all", "2", "2D", False),
        ("second", None, "2H", True),
        ("second", None, "6D", False),
        ("first", None, "6D", True),
        ("first", None, "4D", False),
    ],
)
def test_a_card_between_the_five_of_hearts_and_seven_of_spades(placement, wild, card, legal):
    table = table_with(["5H . 7S"], card, wild=wild, placement=placement)
    assert (f"place {card} 4 4" in table.legal_actions()) is legal


def slow_moves(view, knobs):
    """The legal placings, from the rule book and a view alone."""
    grid = {(r, c): word for r, row in enumerate(view["map"]) for c, word in enumerate(row.split())}
    used = [spot for spot, word in grid.items() if word != "."]
    wild, moves = view["wildcard"], set()
    for (r, c), word in grid.items():
        around = [grid.get(s, ".") for s in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1))]
        spans = [max(axis) - min(axis) + 1 for axis in zip(*used, (r, c), strict=True)]
        if word != "." or set(around) == {"."} or max(spans) > knobs["map_size"]:
            continue
        shown = [word for word in around if word not in ".?"]
        for card in view["seats"][view["seat"]]["hand"]:
            suits = {word[-1] for word in (card, *shown)} - {wild}
            numbers = {word[:-1] for word in (card, *shown)} - {wild}
            by_suit, by_number = len(suits) <= 1, len(numbers) <= 1
            if knobs["placement"] != "all":
                by_suit = any(word[-1] == card[-1] for word in shown)
            if knobs["placement"] == "first":
                mine = RANKS.index(card[:-1])
                by_number = all(abs(RANKS.index(word[:-1]) - mine) <= 1 for word in shown)
            if by_suit or by_number:
                moves.add(f"place {card} {r} {c}")
    return moves


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"protocol": "designer", "players": 6},
        {"placement": "first", "wildcard": "none", "hand_size": 4},
        {"placement": "second", "wildcard": "none", "protocol": "designer"},
        {"map_size": 7, "hand_size": 7, "players": 6, "decks": 2, "top_number": 13},
        {"map_size": 2, "hand_size": 2, "players": 2, "wildcard": "suit"},
    ],
)
def test_the_legal_moves_are_those_of_the_rule_book(changes):
    knobs = {"map_size": 5, "placement": "all"} | changes
    table, rng, placings = gl.start("noble_flood", seed=2, knobs=knobs), random.Random(1), 0
    while not table.over and placings < 90:
        view, actions = table.view(table.to_act), table.legal_actions()
        if view["phase"] == "place":
            discards = {f"discard {card}" for card in view["seats"][table.to_act]["hand"]}
            assert sorted(actions) == sorted(slow_moves(view, knobs) or discards)
            placings += 1
        table.play("pass" if "pass" in actions else rng.choice(actions))
    assert placings >= 90


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        ("place 9C 3 3", "suit must match every neighbour"),
        ("place 2H 0 0", "shares an edge"),
        ("place 2H 11 2", "shares an edge"),
        ("place 2H 4 3", "empty cell"),
        ("place 2H 4 1", "within 5 x 5"),
        ("place 2H -1 3", "run from 0 to 8"),
        ("place 3H 3 2", "not in your hand"),
        ("discard 9C", "only when none can be placed"),
        ("take pair", "now players place"),
        ("take pear", "Did you mean 'pair'"),
        ("place 2H", "place 7H 2 3"),
        ("fold", "not a move"),
    ],
)
def test_an_illegal_move_names_its_rule_and_changes_nothing(move, rule):
    table = table_with(["5H 5S 5D 6D 7D"], "2H 9C")
    before = table.snapshot()
    with pytest.raises(gl.IllegalAction, match=rule):
        table.play(move)
    assert table.snapshot() == before


def test_picking_goes_round_until_all_pass_and_the_dealer_must_take():
    table = gl.start("noble_flood", knobs={"players": 2})
    assert table.view(0)["row"] == []
    table.play("call 7")
    assert len(table.view(0)["row"]) == 4
    with pytest.raises(gl.IllegalAction, match="dealer must take"):
        table.play("pass")
    for takes in (True, False, True, True, False):
        table.play(table.legal_actions()[0] if takes else "pass")
    assert table.view(0)["phase"] == "pick"
    table.play("pass")
    view = table.view(1)
    assert (view["phase"], table.to_act) == ("place", 0)
    assert [len(seat["contracts"]) for seat in view["seats"]] == [2, 1]
    assert view["map"][4].count("?") == 2


def test_the_wildcard_knob_limits_the_call():
    table = gl.start("noble_flood", knobs={"wildcard": "suit"})
    assert sorted(table.legal_actions()) == ["call C", "call D", "call H", "call S"]
    with pytest.raises(gl.IllegalAction, match="must be a suit"):
        table.play("call 7")
    assert gl.start("noble_flood", knobs={"wildcard": "none"}).view(0)["phase"] == "pick"


def last_card(pile, protocol="rulebook", score=0):
    seats = [
        {"hand": "7D", "contracts": [{"id": "pair", "slots": [3, 7]}]},
        {"hand": [], "score": score, "contracts": [{"id": "one_number", "slots": [9]}]},
    ]
    setup = {"map": ["7H 2H 3H"], "wildcard": "9", "seats": seats, "pile": pile}
    table = gl.start("noble_flood", knobs={"players": 2, "protocol": protocol}, setup=setup)
    table.play(table.legal_actions()[0])
    return table


def test_a_round_scores_points_or_the_penalty_and_the_deal_passes_on():
    after = last_card(["trio", "flush", "straight", "row_suit"]).snapshot()
    assert [seat["score"] for seat in after["seats"]] == [3, -5]
    assert (after["round"], after["dealer"], after["phase"]) == (2, 1, "call")


def test_the_game_ends_when_the_row_cannot_be_filled():
    four = ["trio", "flush", "straight", "row_suit"]
    assert last_card(four[:3]).winner == 0
    assert last_card(four, "designer").over
    assert last_card([*four, "trio_any"], "designer").snapshot()["dealer"] == 0
    shared = last_card(four[:3], score=8)
    assert shared.over and shared.winner is None


def test_a_table_at_which_nobody_takes_a_contract_still_ends():
    table = gl.start("noble_flood", knobs={"protocol": "designer", "players": 2})
    while not table.over:
        table.play(table.legal_actions()[-1])
    assert table.snapshot()["round"] == 20


def test_a_snapshot_sets_up_the_same_position_and_a_view_hides_the_rest():
    table, rng = gl.start("noble_flood", seed=4, knobs={"players": 6}), random.Random(2)
    while not table.over:
        table.play(rng.choice(table.legal_actions()))
        snapshot = json.loads(json.dumps(table.snapshot()))
        twin = gl.start("noble_flood", knobs={"players": 6}, setup=snapshot)
        assert (twin.snapshot(), twin.legal_actions()) == (snapshot, table.legal_actions())
        seen = json.dumps(table.view(0) | {"last_round": None})
        hidden = snapshot["face_down"] + [c for seat in snapshot["seats"][1:] for c in seat["hand"]]
        assert not [card for card in hidden if card in seen]


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"map": ["7H"], "seats": [{"hand": "7H"}]}, "7H more often"),
        ({"map": ["7H . . . . 2S"]}, "limit of 5 x 5"),
        ({"row": ["pair", "pair"]}, "pair twice"),
        ({"seats": [{"hand": []}]}, "no card to place"),
        ({"phase": "pick", "row": []}, "no contract to take"),
        ({"hands": []}, "Unknown key"),
    ],
)
def test_a_bad_setup_is_refused(setup, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.start("noble_flood", setup=setup)


@pytest.mark.parametrize(
    ("knobs", "cause"),
    [
        ({"players": 6, "hand_size": 6, "map_size": 6}, "need 42 cards"),
        ({"hand_size": 6}, "does not fit"),
        ({"contracts": ["pair", "trio"]}, "need 8 contracts"),
        ({"top_number": 4}, "straight cannot be dealt"),
        ({"players": 7}, "from 2 to 6"),
    ],
)
def test_a_setting_that_cannot_be_dealt_is_refused_before_the_run(knobs, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.sweep("noble_flood", knobs=knobs)
