"""PokerKit referees our hands, and loads our hand histories."""

import random
from collections import Counter

import pytest
from pokerkit import Automation, HandHistory, Mode, NoLimitTexasHoldem

import gamelab as gl

DEALT_BY_HAND = {Automation.CARD_BURNING, Automation.HOLE_DEALING, Automation.BOARD_DEALING}


def spelt(cards):
    return "".join(card[:-1].replace("10", "T") + card[-1].lower() for card in cards)


def pokerkit_hand(stacks, hole, small, big):
    """Its seat 0 is the big blind."""
    automations = tuple(set(Automation) - DEALT_BY_HAND)
    state = NoLimitTexasHoldem.create_state(
        automations, True, 0, (small, big), big, stacks[::-1], 2, mode=Mode.TOURNAMENT
    )
    for cards in hole[::-1]:
        state.deal_hole(spelt(cards))
    return state


def deal_board(state, board):
    while state.can_burn_card("??"):
        state.burn_card("??")
        dealt = len(state.board_cards)
        state.deal_board(spelt(board[dealt : dealt + 1 if dealt else 3]))


def allowed(state):
    actions = ["fold"] if state.can_fold() else []
    actions.append("call" if state.checking_or_calling_amount else "check")
    if state.can_complete_bet_or_raise_to():
        least = state.min_completion_betting_or_raising_to_amount
        most = state.max_completion_betting_or_raising_to_amount
        actions += [f"raise {total}" for total in sorted({least, most})]
    return actions


def test_random_hands_have_the_same_turns_raise_ranges_and_stacks():
    rng, seen = random.Random(1), Counter()
    for deal in range(1000):
        small, big = rng.choice([(10, 20), (10, 20), (1, 2), (7, 25), (0, 20)])
        stacks = [rng.randint(1, rng.choice([big, 2 * big, 8 * big, 4000])) for _ in range(2)]
        dealt = gl.start("holdem", deal=deal).snapshot()
        hole, board = dealt["hole"], dealt["to_come"]
        table = gl.start(
            "holdem",
            knobs={"hands": 1, "small_blind": small, "big_blind": big},
            setup={"stacks": stacks, "hole": hole, "board": board},
        )
        state = pokerkit_hand(stacks, hole, small, big)
        deal_board(state, board)
        seen["no decision"] += table.over
        while state.status:
            assert table.to_act == 1 - state.actor_index
            actions = allowed(state)
            assert table.legal_actions() == actions
            now = table.snapshot()
            assert (now["stacks"], now["bets"]) == (state.stacks[::-1], state.bets[::-1])
            seen[now["street"]] += 1
            totals = [int(action[6:]) for action in actions if action.startswith("raise")]
            for outside in (totals[0] - 1, totals[-1] + 1) if totals else (max(now["bets"]) + big,):
                with pytest.raises(gl.IllegalAction):
                    table.play(f"raise {outside}")
            if totals and rng.random() < 0.4:
                least, most = totals[0], totals[-1]
                small_raise = rng.randint(least, min(most, 2 * least))
                total = rng.choice(
                    [least, most, small_raise, small_raise, rng.randint(least, most)]
                )
                seen["short all-in"] += total < max(now["bets"]) + big
                table.play(f"raise {total}")
                state.complete_bet_or_raise_to(total)
            elif "fold" in actions and rng.random() < 0.2:
                table.play("fold")
                state.fold()
            else:
                table.play("call" if "call" in actions else "check")
                state.check_or_call()
            deal_board(state, board)
        assert table.over
        assert table.snapshot()["stacks"] == state.stacks[::-1]
        seen["split"] += table.snapshot()["stacks"] == stacks
    assert len(seen) == 7 and min(seen.values()) >= 10, seen


@pytest.mark.parametrize(
    "knobs", [{}, {"chips": 45}, {"chips": 8}, {"chips": 70, "small_blind": 30, "big_blind": 60}]
)
def test_pokerkit_plays_exported_matches_to_the_same_stacks(knobs, tmp_path):
    lineups = [("random", "random"), ("maniac", "tight"), ("caller", "equity")]
    run = gl.sweep("holdem", knobs=knobs, lineups=lineups, deals=6)
    scores = run.seats.set_index(["game_id", "seat"]).score
    for game in run.games.itertuples():
        run.replay(game.game_id).export(tmp_path / "match.phhs")
        hands = list(HandHistory.loads_all((tmp_path / "match.phhs").read_text()))
        assert [hand.hand for hand in hands] == list(range(1, game.length + 1))
        stacks = [knobs.get("chips", 2000)] * 2
        for hand in hands:
            by_seat = slice(None, None, -1 if hand.hand % 2 else 1)
            assert hand.starting_stacks[by_seat] == stacks
            assert hand.players[by_seat] == [game.bot_0, game.bot_1]
            *_, state = hand
            # PokerKit quietly mends a history by adding checks and folds. It must not need to.
            moves = [op for op in state.operations if type(op).__name__.endswith(("Calling", "To"))]
            assert len(moves) == sum(action.split()[1] in ("cc", "cbr") for action in hand.actions)
            assert not state.status and state.stacks == hand.finishing_stacks
            stacks = state.stacks[by_seat]
        assert stacks == scores[game.game_id].tolist()


def test_a_phh_file_holds_one_hand(tmp_path):
    run = gl.sweep("holdem", vary={"hands": [1, 2]}, bots=["caller"], deals=1)
    one, two = map(run.replay, run.games.sort_values("hands").game_id)
    one.export(tmp_path / "hand.phh")
    *_, state = HandHistory.loads((tmp_path / "hand.phh").read_text())
    assert len(state.board_cards) == 5 and sum(state.stacks) == 4000
    with pytest.raises(gl.InputError, match=r"has 2\. Export it as hand\.phhs"):
        two.export(tmp_path / "hand.phh")


def test_equal_blinds_are_not_exported_wrongly(tmp_path):
    run = gl.sweep("holdem", knobs={"small_blind": 20}, bots=["caller"], deals=1)
    with pytest.raises(gl.InputError, match="equal blinds"):
        run.replay(run.games.game_id[0]).export(tmp_path / "match.phhs")
