"""What holds of the bots in all three games."""

import pytest

import gamelab as gl
from gamelab.backends.compiled_state import sit
from gamelab.games import rulebook

GAMES = ("holdem", "dilemma", "liars_dice")

EXTREMES = {
    "holdem": [
        {"chips": 1},
        {"chips": 10_000_000, "small_blind": 0, "big_blind": 1, "hands": 3},
        {"chips": 30, "small_blind": 20},
    ],
    "dilemma": [
        {"min_rounds": 1, "max_rounds": 1, "noise": 1},
        {"min_rounds": 120, "max_rounds": 140, "bar": -5, "punishment": -1},
    ],
    "liars_dice": [
        {"dice": 1, "faces": 2, "wild_ones": True},
        {"dice": 20, "faces": 20, "games_to_win": 1},
    ],
}


@pytest.mark.parametrize("game", GAMES)
def test_every_bot_plays_legally_at_the_edges_of_the_knobs(game):
    bots = [*rulebook(game).default_bots, "search(budget=8)"]
    run = gl.sweep(game, vary=EXTREMES[game], bots=bots, deals=5)
    assert len(run) == len(EXTREMES[game]) * len(bots) ** 2 * 5


@pytest.mark.parametrize("game", GAMES)
def test_a_match_is_the_same_alone_as_after_others(game):
    rules = rulebook(game)
    for bot in map(rules.bot, rules.default_bots):
        together = rules.play_deals(rules.setting(), [bot, bot], 1, range(10))
        alone = rules.play_deals(rules.setting(), [bot, bot], 1, range(9, 10))
        assert together.row(9) == alone.row(0)


def test_twins_do_not_share_their_luck():
    run = gl.sweep("dilemma", bots=["random"], deals=1)
    actions = run.replay(run.games.game_id[0]).actions
    assert actions[:20:2] != actions[1:20:2]


@pytest.mark.parametrize(
    ("game", "bot", "mechanic", "count"),
    [
        ("holdem", "tight", "fold", "folds"),
        ("holdem", "random", "raise", "raises"),
        ("holdem", "search(budget=20)", "raise", "raises"),
        ("dilemma", "edger", "defect", "defections"),
    ],
)
def test_a_denied_mechanic_goes_unused(game, bot, mechanic, count):
    knobs = {"noise": 0} if game == "dilemma" else {}
    lineups = [(bot, "random"), (gl.without(bot, mechanic), "random")]
    seats = gl.sweep(game, knobs=knobs, lineups=lineups, deals=50).seats.query("seat == 0")
    used = seats.groupby(seats.bot.astype(str).str.contains("without"))[count].sum()
    assert used[False] > 0 and used[True] == 0


@pytest.mark.parametrize("bot", ["bluffer", "random"])
def test_a_bot_denied_bluffing_bids_only_faces_that_it_holds(bot):
    rules = rulebook("liars_dice")

    def bluffs(name):
        table, count = gl.start("liars_dice", knobs={"games_to_win": 6}), 0
        players = [rules.player(rules.bot(one), table, n) for n, one in enumerate([name, "odds"])]
        while (seat := table.to_act) is not None:
            view = table.view(0)
            table.play(action := players[seat]())
            count += seat == 0 and action != "liar" and int(action[-1]) not in view["dice"]
        return count

    assert bluffs(bot) > 0 and bluffs(gl.without(bot, "bluff")) == 0


@pytest.mark.parametrize("game", ["holdem", "liars_dice"])
def test_the_winner_takes_both_antes(game):
    run = gl.sweep(game, knobs={"ante": 3}, bots=["random"], deals=500)
    wins = run.summary("win_rate", by=["seat"]).estimate
    lead = 3 * (wins[0] - wins[1])
    assert run.summary("mean_payout", by=["seat"]).estimate.tolist() == pytest.approx([lead, -lead])
    assert run.summary("house_take").estimate.item() == 0


@pytest.mark.parametrize("game", GAMES)
def test_bots_choose_the_same_uncompiled(game):
    rules = rulebook(game)
    for bot in map(rules.bot, rules.default_bots):
        table = gl.start(game, seed=1)
        agents = [rules.agents._new(bot, table.notation).record for _ in range(2)]
        for seat, agent in enumerate(agents):
            sit(agent, agent, table.seed, seat)
        compiled = [rules.player(bot, table, seat) for seat in range(2)]
        for _ in range(30):
            if (seat := table.to_act) is None:
                break
            move = bot.code(table.observe(seat), table.knobs, agents[seat].state)
            table.play(action := compiled[seat]())
            assert table.notation.write_move(int(move)) == action
