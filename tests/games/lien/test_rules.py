"""Each reading in docs/lien.md, with named cards."""

import inspect
import re
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.engine.cards import NAMES
from gamelab.games.lien import rules as lien_rules


def seat(**parts):
    """`guards="7C, 5C 2C=10"` is two guards: a 7, and a chain worth 10."""
    for name in ("hand", "hold", "board"):
        parts[name] = parts.get(name, "").split()
    for name in ("guards", "raises"):
        stacks = [text.partition("=") for text in parts.get(name, "").split(",") if text]
        parts[name] = [
            {"cards": c.split()} | ({"value": int(v)} if v else {}) for c, _, v in stacks
        ]
    return parts


def sitting(guest=None, host=None, *, deck="2C 3C 4C", knobs=None, **rest):
    seats = [guest or seat(), host or seat()]
    held = str(seats) + str(rest)
    deck = [card for card in deck.split() if f"'{card}'" not in held]
    return gl.start("lien", knobs=knobs, setup={"seats": seats, "deck": deck, **rest})


def after(table, *actions):
    for action in actions:
        table.play(action)
    return table.snapshot()


def values(stacks):
    return [stack["value"] for stack in stacks]


def refused(table, action, rule):
    before = table.snapshot()
    with pytest.raises(gl.IllegalAction, match=rule):
        table.play(action)
    assert table.snapshot() == before


def test_the_worked_example_takes_45():
    table = sitting(seat(hand="9S 9H", hold="4H", raises="6D"))
    now = after(table, "chain 9S 9H 4H")
    assert (now["seats"][0]["take_pile"], now["seats"][1]["stack"]) == (45, 5)
    assert sorted(now["discards"]) == ["4H", "6D", "9H", "9S"]


@pytest.mark.parametrize(("first_draw", "cards"), [(False, 5), (True, 6)])
def test_the_guest_skips_the_first_draw(first_draw, cards):
    table = gl.start("lien", knobs={"guest_first_draw": first_draw, "guest_bonus": -3})
    guest, host = table.snapshot()["seats"]
    assert (table.to_act, len(guest["hand"]), len(host["hand"])) == (0, cards, 5)
    assert (guest["stack"], host["stack"]) == (47, 50)


def test_1_a_take_empties_the_stack_then_the_take_pile():
    host = after(sitting(seat(hand="9S"), seat(stack=4, take_pile=7)), "play 9S")["seats"][1]
    assert (host["stack"], host["take_pile"]) == (0, 2)


@pytest.mark.parametrize("card", ["9S", "9H"])
def test_1_broke_ends_the_sitting_at_once(card):
    table = sitting(seat(hand=f"{card} 5D"), seat(stack=0, take_pile=6))
    now = after(table, f"play {card}")
    assert (table.winner, now["phase"], now["to_act"]) == (0, "over", None)
    assert now["seats"][0]["stack"] + now["seats"][0]["take_pile"] == 56
    refused(table, "play 5D", "over")


def test_1_a_board_face_can_leave_a_player_broke_before_the_draw():
    table = sitting(seat(hand="5D", stack=3), seat(board="JS KH"))
    now = after(table, "play 5D")
    assert (table.winner, now["seats"][1]["hand"]) == (1, [])


def test_2_an_empty_deck_is_refilled_from_the_discards():
    rest = [card for card in NAMES if card != "5D"]
    now = after(sitting(seat(hand="5D"), discards=rest), "play 5D")
    assert (len(now["deck"]), len(now["seats"][1]["hand"]), now["discards"]) == (50, 1, [])


def test_2_with_deck_and_discards_empty_a_draw_gives_nothing():
    rest = " ".join(card for card in NAMES if card != "5D")
    now = after(sitting(seat(hand="5D"), seat(hand=rest)), "play 5D")
    assert (now["to_act"], len(now["seats"][1]["hand"])) == (1, 51)


@pytest.mark.parametrize("board", ["JH QS", "JS QH"])
def test_3_faces_act_jack_then_queen(board):
    # The guest has only a take pile of 3. A heart jack empties it, which ends the sitting with
    # the chips in the host's stack; a spade jack does so with them in the host's take pile.
    table = sitting(seat(hand="5D", stack=0, take_pile=3), seat(board=board))
    host = after(table, "play 5D")["seats"][1]
    assert (host["stack"], host["take_pile"]) == ((53, 0) if "JH" in board else (50, 3))


def test_3_a_spade_face_is_soaked_and_neither_raises_nor_breaks_through():
    table = sitting(seat(hand="5D", guards="2C"), seat(board="KS", raises="9D"))
    now = after(table, "play 5D")
    guest, host = now["seats"]
    assert (guest["stack"], guest["guards"], values(host["raises"])) == (47, [], [9])
    assert now["phase"] == "action"


def test_3_a_heart_face_draws_one_card_from_an_empty_pile():
    now = after(sitting(seat(hand="5D"), seat(board="KH")), "play 5D")
    assert now["seats"][1]["hand"] == ["2C", "3C"]


def test_4_a_diamond_face_raises_only_the_first_play_from_hand():
    table = sitting(seat(hand="5D", guards="AC"), seat(hand="6S 7S", board="QD"))
    assert after(table, "play 5D")["seats"][1]["face_raise"] == 4
    assert after(table, "play 6S")["seats"][1]["take_pile"] == 6 + 4 - 1
    assert after(table, "play 7S")["seats"][1]["take_pile"] == 9 + 7


def test_4_board_faces_never_use_a_face_raise():
    host = after(sitting(seat(hand="5D"), seat(board="JD KS")), "play 5D")["seats"][1]
    assert (host["take_pile"], host["face_raise"]) == (5, 3)


def test_4_an_unused_face_raise_is_lost_after_the_discards():
    table = sitting(seat(hand="5D 6D 7D", face_raise=4), knobs={"hand_limit": 1})
    guest = after(table, "play 5D")["seats"][0]
    assert (guest["face_raise"], values(guest["raises"])) == (4, [5])
    assert after(table, "discard 6D")["seats"][0]["face_raise"] == 0


@pytest.mark.parametrize(
    ("take", "guards_left", "lands"), [("7S", [2, 6], 0), ("8S", [6], 0), ("10S", [], 0)]
)
def test_5_club_faces_soak_together_then_guards_oldest_first(take, guards_left, lands):
    table = sitting(seat(hand=take), seat(board="JC QC", guards="2C, 6C"))
    guest, host = after(table, f"play {take}")["seats"]
    assert (values(host["guards"]), guest["take_pile"]) == (guards_left, lands)
    assert host["board"] == ["JC", "QC"]


def test_5_what_is_left_lands():
    table = sitting(seat(hand="10S"), seat(board="JC", guards="2C"))
    assert after(table, "play 10S")["seats"][0]["take_pile"] == 5


@pytest.mark.parametrize(("guard", "board"), [("2C", []), ("3C", ["QH"])])
def test_5_and_6_an_aimed_take_is_soaked_and_must_reach_the_face(guard, board):
    table = sitting(seat(hand="9S", raises="5D"), seat(board="QH", guards=guard))
    guest, host = after(table, "play 9S at QH")["seats"]
    assert (host["board"], host["guards"], host["stack"], guest["take_pile"]) == (board, [], 50, 0)


def test_6_a_spade_chain_may_be_aimed_but_nothing_else():
    table = sitting(seat(hand="7S 7H KS", hold="7D"), seat(board="KH"))
    refused(table, "chain 7H 7D at KH", "only a take")
    refused(table, "play KS at KH", "goes to the board")
    refused(table, "play 7S at QH", "not on the other")
    assert after(table, "chain 7S 7D at KH")["seats"][1]["board"] == []


def test_7_a_heart_moves_at_most_the_take_pile_and_spends_the_raises():
    table = sitting(seat(hand="9H", raises="6D"), seat(take_pile=10))
    guest, host = after(table, "play 9H")["seats"]
    assert (guest["stack"], guest["raises"], host["take_pile"], host["stack"]) == (60, [], 0, 50)


@pytest.mark.parametrize("action", ["play 9H", "chain 9H 9S"])
def test_7_a_heart_into_an_empty_pile_draws_and_spends_the_raises(action):
    table = sitting(seat(hand="9H", hold="9S", raises="6D"), knobs={"heart_draw": 3})
    guest = after(table, action)["seats"][0]
    assert (guest["hand"], guest["raises"]) == (["2C", "3C", "4C"], [])


def test_8_an_ace_must_discard_a_face_and_then_keeps_the_raises():
    table = sitting(seat(hand="AS", raises="6D"), seat(board="KC JH", guards="5C"))
    refused(table, "play AS", "must be aimed")
    guest, host = after(table, "play AS at KC")["seats"]
    assert (host["board"], values(host["guards"]), values(guest["raises"])) == (["JH"], [5], [6])


def test_8_with_no_face_to_discard_an_ace_is_a_one():
    table = sitting(seat(hand="AS", raises="6D", board="KC"))
    assert after(table, "play AS")["seats"][0]["take_pile"] == 7


def test_9_a_chain_is_two_or_more_matching_cards_with_a_held_one():
    table = sitting(seat(hand="9S 9H", hold="4H"))
    refused(table, "play 4H", "only in a chain")
    refused(table, "chain 4H", "two or more")
    refused(table, "chain 9S 9H", "held card")
    refused(table, "chain 9S 4H 9H", "chain 9S 4H 9H: 4H matches 9S in neither suit nor rank.")
    refused(table, "chain 4H 5H", "5H: not in your hand")
    refused(table, "chain 4H 9H 4H", "only once")


@pytest.mark.parametrize(("lead", "take"), [("AS", 2), ("JS", 22), ("QS", 24), ("KS", 26)])
def test_9_aces_and_faces_lead_at_their_value(lead, take):
    now = after(
        sitting(seat(hold=f"{lead} 2S"), seat(board="JD" * (lead == "AS"))), f"chain {lead} 2S"
    )
    assert (now["seats"][0]["take_pile"], now["seats"][0]["board"]) == (take, [])


def test_10_a_guard_keeps_its_raises_under_it():
    table = sitting(seat(hand="7C", hold="KC", raises="6D"))
    guest = after(table, "chain 7C KC")["seats"][0]
    assert guest["guards"] == [{"cards": ["6D", "7C", "KC"], "value": 26}]


def test_10_a_diamond_uses_no_raises():
    table = sitting(seat(hand="7D", hold="7S", raises="6D", face_raise=3))
    assert values(after(table, "chain 7D 7S")["seats"][0]["raises"]) == [6, 14]


@pytest.mark.parametrize(
    ("action", "host", "earned"),
    [
        ("play 9S", seat(guards="4C, 5C"), True),
        ("play 9S", seat(guards="9C, 5C"), False),
        ("play 9S", seat(), False),
        ("play 9S", seat(board="KC"), False),
        ("chain 9S 9H at JH", seat(board="JH"), True),
        ("play 9S at JH", seat(board="JH"), False),
        ("play AD at JH", seat(board="JH"), True),
        ("play KD", seat(board="KH"), True),
        ("play QD", seat(board="KH"), False),
    ],
)
def test_11_what_earns_a_break_through(action, host, earned):
    now = after(sitting(seat(hand="9S AD KD QD", hold="9H", board="QS"), host), action)
    assert (now["phase"], now["to_act"]) == (("break_through", 0) if earned else ("action", 1))


def test_11_one_action_earns_one_break_through():
    table = sitting(seat(hand="9S 5D 6D", hold="9H"), seat(board="JH", guards="2C"))
    assert after(table, "chain 9S 9H at JH", "play 5D")["to_act"] == 1


def test_a_face_replaces_ones_own_of_that_rank():
    now = after(sitting(seat(hand="KD", board="KS JC")), "play KD")
    assert (now["seats"][0]["board"], now["discards"]) == (["JC", "KD"], ["KS"])


def test_12_only_a_break_through_or_an_empty_turn_may_be_passed():
    assert sitting(seat(hold="2S 9H")).legal_actions() == ["pass"]
    refused(sitting(seat(hold="2S 9S")), "pass", "only a break-through")
    assert after(sitting(seat(hand="5D"), phase="break_through"), "pass")["to_act"] == 1


def test_13_walking_away_is_offered_before_the_board_acts():
    def at_the_hosts_turn():
        table = sitting(seat(hand="5D", take_pile=9), seat(board="KS"), knobs={"may_walk": True})
        table.play("play 5D")
        return table

    table = at_the_hosts_turn()
    assert sorted(table.legal_actions()) == ["stay", "walk"]
    guest = after(table, "walk")["seats"][0]
    assert (table.over, table.winner, guest["stack"], guest["take_pile"]) == (True, None, 50, 9)
    assert after(at_the_hosts_turn(), "stay")["seats"][0]["stack"] == 45


def test_13_the_styles_never_walk():
    plain, offered = (
        gl.sweep("lien", knobs={"may_walk": walk}, deals=20, progress=False).games
        for walk in (False, True)
    )
    assert plain.drop(columns="game_id").equals(offered.drop(columns="game_id"))


def test_the_hold_has_a_size_and_does_not_count_against_the_hand():
    table = sitting(seat(hand="2S 3S 4S", hold="9H 9D"), knobs={"hand_limit": 1, "hold_size": 2})
    refused(table, "hold 2S", "hold is full")
    refused(table, "discard 2S", "over the limit")
    assert after(table, "play 2S")["phase"] == "discard"
    refused(table, "play 3S", "first discard")
    assert after(table, "discard 3S")["to_act"] == 1


def test_the_turn_cap_leaves_no_winner():
    games = gl.sweep("lien", knobs={"turn_cap": 3, "chips": 9999}, deals=2, progress=False).games
    assert set(zip(games["end"], games["length"], games["winner"].isna())) == {("cap", 1.5, True)}  # noqa: B905


def test_first_draft_faces_leave_a_chain_for_the_board():
    table = sitting(
        seat(hand="KC", hold="5C"), seat(board="KH"), knobs={"faces_enter_from_chains": True}
    )
    now = after(table, "chain KC 5C")
    guest = now["seats"][0]
    assert (guest["board"], guest["guards"]) == (["KC"], [{"cards": ["5C"], "value": 26}])
    assert now["phase"] == "break_through"


def test_first_draft_a_diamond_absorbs_the_raises():
    now = after(sitting(seat(hand="7D", raises="6D"), knobs={"fold_raises": True}), "play 7D")
    assert (now["seats"][0]["raises"], now["discards"]) == (
        [{"cards": ["7D"], "value": 13}],
        ["6D"],
    )


def test_first_draft_a_break_through_must_be_used_or_it_stalls():
    table = sitting(seat(hand="9S 5D"), seat(guards="2C"), knobs={"may_pass": False})
    table.play("play 9S")
    refused(table, "pass", "must be used")
    table = sitting(seat(hand="9S"), seat(guards="2C"), knobs={"may_pass": False})
    table.play("play 9S")
    assert (table.over, table.winner, table.row()["end"]) == (True, None, "stall")


def test_a_deficit_counts_only_at_the_end_of_a_round():
    table = sitting(seat(hand="10S"), seat(hand="4S"), knobs={"turn_cap": 2})
    after(table, "play 10S", "play 4S")
    assert (table.row()["worst_deficit_0"], table.row()["worst_deficit_1"]) == (0, 12)


def test_actions_are_listed_once_for_each_lead_set_and_aim():
    table = sitting(seat(hand="9S AH", hold="9H"), seat(board="KD"))
    assert sorted(table.legal_actions()) == sorted(
        "play AH at KD, play 9S, play 9S at KD, hold AH, hold 9S, chain AH 9H, chain AH 9H 9S, "  # noqa: SIM905
        "chain 9H AH, chain 9H 9S, chain 9S 9H, chain 9S 9H at KD, chain 9S 9H AH, "
        "chain 9S 9H AH at KD".split(", ")
    )


@pytest.mark.parametrize("action", ["chain 10S 4S 10H 2S", "CHAIN ts  2♠ 4s 10♥"])
def test_only_an_order_that_chains_is_accepted(action):
    refused(sitting(seat(hand="10S 2S 4S", hold="10H")), action, "neither suit nor rank")
    table = sitting(seat(hand="10S 2S 4S", hold="10H"))
    assert after(table, "Chain 2♠ 4s TS 10♥")["seats"][0]["take_pile"] == 8


def test_a_view_shows_hidden_cards_as_counts_only():
    first = sitting(seat(hand="9S"), seat(hand="2H 3H", hold="4H"), deck="KS")
    second = sitting(seat(hand="9S"), seat(hand="KS QS", hold="JS"), deck="2H")
    view = first.view(0)
    assert view == second.view(0)
    assert (view["deck"], view["seats"][1]["hand"], view["seats"][1]["hold"]) == (48, 2, 1)
    assert first.view(1)["seats"][1]["hand"] == ["2H", "3H"]


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"seats": [seat(hand="9S")], "deck": ["9s"]}, "9S in two places"),
        ({"seats": [seat(board="9S")]}, "only jacks"),
        ({"seats": [seat(board="KS"), seat(board="KH")]}, "one face of each rank"),
        ({"seats": [{"hnad": []}]}, "Did you mean 'hand'"),
        ({"seats": [seat(hand="1X")]}, "not a card"),
        ({"seats": [seat(stack=-1)]}, "stack must be"),
        ({"seats": [seat(stack=0)]}, "broke"),
        ({"phase": "discard"}, "over the limit"),
    ],
)
def test_an_impossible_setup_is_refused(setup, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.start("lien", setup=setup)


def test_the_rules_cite_every_reading_of_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "lien.md").read_text("utf-8")
    cited = re.findall(r"\(reading (\d+)\)", inspect.getsource(lien_rules))
    assert set(cited) == set(re.findall(r"(?m)^(\d+)\. ", manual))
