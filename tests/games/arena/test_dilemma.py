import pytest

import gamelab as gl

PAIRS = [
    "cooperator v cooperator",
    "cooperator v tit_for_tat",
    "defector v tit_for_tat",
    "tit_for_tat v tit_for_tat",
    "tit_for_tat v grudger",
    "generous v pavlov",
    "pavlov v pavlov",
]


def quiet(rounds, **knobs):
    return {"noise": 0, "min_rounds": rounds, "max_rounds": rounds} | knobs


def played(first, second, **knobs):
    """A match with no noise, from each seat's moves as `CCD`."""
    table = gl.start("dilemma", knobs=quiet(len(first), **knobs))
    for moves in zip(first, second, strict=True):
        for move in moves:
            table.play("cooperate" if move == "C" else "defect")
    return table


@pytest.mark.parametrize("pair", PAIRS)
def test_exact_outcomes_and_totals(pair, exact, holds):
    run, values = gl.sweep("dilemma", lineups=[pair.split(" v ")], deals=200_000), exact[pair]
    for seat, name in enumerate(("first", "second")):
        holds(run, "win_rate", values[f"p_{name}"], seat=seat)
        holds(run, "mean_score", values[f"mean_total_{name}"], seat=seat)
    holds(run, "draw_rate", values["p_draw"])
    holds(run, "forfeit_rate", values["p_forfeit"])
    assert sorted(set(run.games.length)) == list(range(40, 61))


@pytest.mark.parametrize(
    ("first", "second", "knobs", "winner", "end", "points"),
    [
        ("CD", "CC", {}, 0, "win", [8, 3]),
        ("DDDD", "CDDD", {}, 0, "win", [8, 3]),
        ("DDDDD", "CDDDD", {}, None, "forfeit", [9, 4]),
        ("CD", "CD", {}, None, "draw", [4, 4]),
        ("CDD", "CDD", {}, None, "forfeit", [5, 5]),
        ("CDD", "DDD", {"bar": 0}, 1, "win", [2, 7]),
        ("C" * 30 + "D" * 20, "C" * 30 + "D" * 20, {"bar": 2.2}, None, "draw", [110, 110]),
        ("CCDD", "CDCD", {"reward": 4, "temptation": 6.5, "sucker": -1}, None, "draw", [10.5] * 2),
    ],
)
def test_the_bar_is_met_by_reaching_it(first, second, knobs, winner, end, points):
    table = played(first, second, **knobs)
    assert (table.winner, table.row()["end"], table.snapshot()["points"]) == (winner, end, points)


def test_the_hidden_length_and_the_pending_move_never_change_a_view():
    short, long = (gl.start("dilemma", setup={"length": length}) for length in (40, 60))
    for _ in range(39):
        for move in ("cooperate", "defect"):
            short.play(move)
            long.play(move)
            assert [short.view(0), short.view(1)] == [long.view(0), long.view(1)]
    short.play("cooperate")
    long.play("defect")
    assert short.snapshot()["pending"] != long.snapshot()["pending"]
    assert short.view(1) == long.view(1)
    for table in (short, long):
        table.play("defect")
    assert short.over and not long.over


def test_both_seats_see_what_arrived_and_that_is_scored():
    table = played("CC", "CD", noise=1)
    arrived = [["defect", "defect"], ["defect", "cooperate"]]
    assert table.view(0)["arrived"] == table.view(1)["arrived"] == arrived
    assert table.view(1)["points"] == [6, 1]


@pytest.mark.parametrize("rounds", [63, 64, 65, 128, 1000])
def test_a_view_holds_the_whole_history(rounds):
    moves = "".join("CD"[bin(n).count("1") % 2] for n in range(rounds))
    arrived = played(moves, moves[::-1]).view(1)["arrived"]
    assert ["".join(move[0] for move in seat).upper() for seat in arrived] == [moves, moves[::-1]]


@pytest.mark.parametrize("noise", [0, 0.25])
def test_noise_reaches_the_match_by_every_route(noise, tmp_path, holds):
    path = tmp_path / "noise.toml"
    path.write_text(f'game = "dilemma"\nbots = ["cooperator"]\n[knobs]\nnoise = {noise}\n')
    for run in (
        gl.sweep("dilemma", knobs={"noise": noise}, bots=["cooperator"]),
        gl.sweep("dilemma", vary={"noise": [noise]}, bots=["cooperator"]),
        gl.sweep_file(path),
    ):
        holds(run, "defection_rate", noise)
        assert (run.seats.defections == run.seats.flips).all()
    arrived = played("C" * 1000, "C" * 1000, noise=noise).view(0)["arrived"]
    assert sum(seat.count("defect") for seat in arrived) / 2000 == pytest.approx(noise, rel=0.15)


def test_duplicate_deals_share_their_length_and_their_flips():
    run = gl.sweep("dilemma", deals=20, duplicate=True)
    seats = run.seats.merge(
        run.games[["game_id", "deal", "length"]], on="game_id", suffixes=("_", "")
    )
    assert (seats.groupby(["deal", "seat"])[["length", "flips"]].nunique() == 1).all(axis=None)


def test_a_grudge_lasts_one_match_and_is_not_told_to_a_twin():
    run = gl.sweep("dilemma", knobs={"noise": 0.01}, bots=["grudger"], deals=400)
    flips = run.seats.groupby("game_id").flips.transform("sum")
    assert (flips == 0).sum() > 100 and (flips > 0).sum() > 100
    assert (run.seats.defections[flips == 0] == 0).all()
    # After one flip the victim retaliates, and its twin follows a round later.
    one_flip = run.seats[flips == 1].groupby("game_id").defections
    assert (one_flip.max() - one_flip.min() <= 1).all() and (one_flip.max() > 10).any()


@pytest.mark.parametrize(
    ("lineup", "end", "payouts", "house"),
    [
        (("defector", "cooperator"), "win", [2.5, -2.5], 0),
        (("cooperator", "cooperator"), "draw", [0, 0], 0),
        (("defector", "defector"), "forfeit", [-2.5, -2.5], 5),
    ],
)
def test_draws_and_forfeits_are_neither_wins_nor_losses(lineup, end, payouts, house):
    run = gl.sweep("dilemma", knobs={"noise": 0, "ante": 2.5}, lineups=[lineup], deals=10)

    def by_seat(metric):
        return run.summary(metric, by=["seat"]).estimate.tolist()

    won = end == "win"
    assert set(run.games.end) == {end} and run.games.winner.notna().all() == won
    assert (by_seat("win_rate"), by_seat("loss_rate")) == ([won, 0], [0, won])
    assert run.summary("first_seat_win_rate").n.item() == 10 * won
    assert by_seat("mean_payout") == payouts
    assert run.summary("house_take").estimate.item() == house


def test_the_edger_cooperates_until_the_bar_is_safe():
    run = gl.sweep("dilemma", knobs={"noise": 0}, lineups=[("edger", "tit_for_tat")], deals=30)
    assert (run.games.winner == 0).all()
    assert run.replay(run.games.game_id[0]).actions[::2].index("defect") == 30


def test_the_range_of_lengths_must_be_in_order():
    with pytest.raises(gl.InputError, match="min_rounds 70 is above max_rounds 60"):
        gl.start("dilemma", knobs={"min_rounds": 70})


def test_a_bot_plays_a_long_match_in_a_sweep_as_it_does_with_its_whole_view():
    knobs = {"min_rounds": 130, "max_rounds": 140, "noise": 0.2}
    run = gl.sweep("dilemma", knobs=knobs, deals=1)
    for game in run.games[run.games.bot_1 == "pavlov"].itertuples():
        assert len(run.replay(game.game_id).actions) == 2 * game.length  # a replay checks its row
