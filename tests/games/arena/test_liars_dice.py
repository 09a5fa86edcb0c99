import pytest
from scipy.stats import binom

import gamelab as gl
from gamelab.games.liars_dice.bots import chance_to_stand

DICE = [[1, 1, 3, 5, 6], [2, 5, 5, 5, 6]]


def table_after(*actions, dice=DICE, **knobs):
    table = gl.start("liars_dice", knobs=knobs, setup={"dice": dice})
    for action in actions:
        table.play(action)
    return table


def test_a_higher_quantity_may_name_any_face():
    table = table_after("bid 3 5")
    assert table.legal_actions()[:3] == ["bid 3 6", "bid 4 1", "bid 4 2"]
    assert table.legal_actions()[-2:] == ["bid 10 6", "liar"]
    table.play("bid 4 1")
    assert table.view(0)["bids"] == [[3, 5], [4, 1]]


@pytest.mark.parametrize(
    ("before", "action", "cause"),
    [
        (["bid 3 5"], "bid 3 4", "after bid 3 5, a bid must raise"),
        (["bid 3 5"], "bid 3 5", "must raise"),
        (["bid 3 5"], "bid 2 6", "must raise"),
        ([], "liar", "the opener must bid"),
        ([], "bid 11 1", "on the table, 10"),
        ([], "bid 0 1", "quantity is from 1"),
        ([], "bid 1 7", "face is from 1 to 6"),
        ([], "bid 1 257", "face is from 1 to 6"),
        ([], "bid 4", "not a move"),
        ([], "bid four fives", "not a whole number"),
    ],
)
def test_a_refusal_names_its_rule(before, action, cause):
    with pytest.raises(gl.IllegalAction, match=cause):
        table_after(*before).play(action)


@pytest.mark.parametrize(
    ("bid", "wild_ones", "loser"),
    [
        ("bid 4 5", False, 1),
        ("bid 5 5", False, 0),
        ("bid 6 5", True, 1),
        ("bid 7 5", True, 0),
        ("bid 2 1", True, 1),
        ("bid 3 1", True, 0),
    ],
)
def test_the_loser_of_a_call_loses_a_die_and_opens(bid, wild_ones, loser):
    table = table_after(bid, "liar", wild_ones=wild_ones)
    assert [len(dice) for dice in table.snapshot()["dice"]] == [5 - (loser == 0), 5 - (loser == 1)]
    assert table.to_act == loser and table.view(0)["last_call"]["dice"] == DICE


def test_games_alternate_openers_and_start_with_full_dice():
    table = table_after("bid 2 6", "liar", dice=[[1], [2]])
    view = table.view(0)
    assert (view["games_won"], view["dice_left"], view["to_act"]) == ([0, 1], [5, 5], 1)
    assert table_after("bid 2 6", "liar", dice=[[1], [2]], games_to_win=1).winner == 1


@pytest.mark.parametrize("seat", [0, 1])
def test_hidden_dice_never_change_a_view(seat):
    other = [[4, 4, 4, 4, 4]] * 2
    other[seat] = DICE[seat]
    tables = table_after(), table_after(dice=other)
    for action in ("bid 1 2", "bid 2 5", "bid 4 1"):
        for table in tables:
            table.play(action)
        assert tables[0].view(seat) == tables[1].view(seat)
        assert tables[0].view(1 - seat) != tables[1].view(1 - seat)


def test_moves_change_only_how_many_dice_are_rolled_next():
    won, lost = (table_after(bid, "liar").snapshot()["dice"] for bid in ("bid 1 1", "bid 9 1"))
    for five, four in ((won[0], lost[0]), (lost[1], won[1])):
        assert four in [five[:gone] + five[gone + 1 :] for gone in range(5)]


def test_exact_values_of_a_round_with_ten_dice(exact, holds):
    run = gl.sweep("liars_dice", bots=["random"], deals=100_000)
    values = exact["random v random, round with 10 dice"]
    holds(run, "first_round_opener_rate", values["p_opener_wins"])
    holds(run, "first_round_true_bid_rate", values["p_called_bid_true"])
    holds(run, "first_round_decisions", values["mean_decisions"])
    assert set(run.games.games) == {2, 3} and set(run.seats.score[run.seats.won]) == {2}


def test_exact_values_of_a_game_of_two_dice_each(exact, holds):
    knobs = {"dice": 2, "games_to_win": 1}
    run = gl.sweep("liars_dice", knobs=knobs, bots=["random"], deals=500_000)
    values = exact["random v random, game opener 2 v 2"]
    holds(run, "opener_game_rate", values["p_opener_wins"])
    holds(run, "first_seat_win_rate", values["p_opener_wins"])
    holds(run, "mean_length", values["mean_rounds"])
    holds(run, "mean_decisions", values["mean_decisions"])


@pytest.mark.parametrize("chance", [1 / 20, 1 / 6, 1 / 3, 1.0])
def test_the_chance_of_a_bid_is_binomial(chance):
    knobs = gl.start("liars_dice").knobs
    for dice in (0, 1, 5, 20):
        for needed in range(-1, dice + 2):
            expected = binom.sf(needed - 1, dice, chance)
            assert chance_to_stand(knobs, needed, 0, dice, chance) == pytest.approx(expected)


@pytest.mark.parametrize("dice", [[[1], []], [[7], [1]], [[1] * 6, [1]], [1, 2], "11356"])
def test_a_bad_setup_is_refused(dice):
    with pytest.raises(gl.InputError, match="setup"):
        table_after(dice=dice)
