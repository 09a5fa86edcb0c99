"""OpenSpiel's games, played as gamelab's."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import gamelab as gl


def sweep(name, **options):
    return gl.sweep(gl.from_openspiel(name), **{"jobs": 1, "progress": False} | options)


def covers(run, metric, truth):
    (row,) = run.summary(metric).itertuples()
    return row.low < truth < row.high and row.high - row.low < 0.06


def test_random_tic_tac_toe_has_the_known_odds():
    run = sweep("tic_tac_toe", deals=4_000)
    # Of the 9! orders in which to fill the board: 58.5, 28.8 and 12.7%.
    for winner, orders in {"== 0": 212_256, "== 1": 104_544, "< 0": 46_080}.items():
        assert covers(run, {"share": gl.rate(f"winner {winner}")}, orders / 362_880)


def test_chance_has_its_odds():
    def roller(view, actions, rng):
        return "stop" if "Turn total: 0" not in view["text"] else "roll"

    # The first to bank anything wins, and five rolls in six can be banked.
    run = sweep("pig", knobs={"winscore": 1}, bots=[roller], deals=1_500)
    assert covers(run, "first_seat_win_rate", (5 / 6) / (1 - (1 / 6) ** 2))


def test_a_sweep_is_the_same_in_workers_and_is_stored_extended_and_replayed(tmp_path):
    vary = {"players": [2, 3]}
    sweep("kuhn_poker", vary=vary, deals=10, out=tmp_path)
    stored = sweep("kuhn_poker", vary=vary, deals=30, out=tmp_path, jobs=2)
    assert stored.seats.equals(sweep("kuhn_poker", vary=vary, deals=30).seats)
    assert list(stored.seats.groupby("seat").size()) == [60, 60, 30]
    assert set(stored.seats.groupby("game_id").score.sum()) == {0}
    replay = gl.load(tmp_path).replay(
        stored.games.game_id[0], using=gl.from_openspiel("kuhn_poker")
    )
    assert "Pass" in str(replay) or "Bet" in str(replay)
    assert "Deal" not in str(replay)


def test_players_who_move_at_once_take_turns_and_do_not_see_each_others_move():
    def paper(view, actions, rng):
        return "Paper"

    def rock(view, actions, rng):
        return "Rock"

    run = sweep("matrix_rps", lineups=[(rock, paper), (paper, rock)], deals=1)
    assert sorted(run.seats[["bot", "score"]].values.tolist()) == [
        *[["paper", 1]] * 2,
        *[["rock", -1]] * 2,
    ]
    views = []
    for action in (0, 1):
        table = gl.start(gl.from_openspiel("goofspiel"))
        table.play(table.legal_actions()[action])
        views.append(table.view(table.to_act))
    assert views[0] == views[1] and views[0]["seat"] == 1
    with pytest.raises(gl.InputError, match="search"):
        sweep("goofspiel", bots=["search"], deals=1)
    run = sweep("goofspiel", knobs={"num_cards": 4}, vary={"players": [2, 3]}, deals=5)
    assert list(run.games.length) == [6] * 5 + [9] * 5  # the last cards play themselves


def test_a_parameter_is_tuned_and_charted():
    four = gl.from_openspiel("connect_four")
    vary, targets = {"x_in_row": [3, 4, 5]}, {"mean_length": (8, 14)}
    found = gl.tune(four, vary=vary, targets=targets, deals=100, jobs=1, progress=False)
    assert found.changes == {"x_in_row": 3}
    ax = gl.plot.sweep(sweep("connect_four", vary=vary, deals=20), "mean_length")
    assert ax.get_xlabel().replace(" ", "_").lower() == "x_in_row"


@pytest.mark.parametrize(
    ("name", "knobs", "moves"),
    [
        ("hex", {"board_size": 4}, 16),
        ("hex", {"board_size": 4, "num_cols": 11}, 44),
        ("mnk", {"m": 3, "n_": 4}, 12),
    ],
)
def test_parameters_reach_the_game(name, knobs, moves):
    assert len(gl.start(gl.from_openspiel(name), knobs=knobs).legal_actions()) == moves


def test_a_seat_sees_its_own_card_and_search_is_offered_only_where_nothing_is_hidden():
    kuhn = gl.from_openspiel("kuhn_poker")
    for seed in range(4):
        table = gl.start(kuhn, seed=seed)
        assert [table.view(seat)["text"] for seat in (0, 1)] == table.snapshot()["text"].split()
    with pytest.raises(gl.InputError, match="search needs"):
        sweep("kuhn_poker", bots=["search"], deals=1)
    run = sweep("nim", knobs={"pile_sizes": "2;3"}, lineups=[("search", "random")], deals=12)
    assert set(run.games.winner) == {0}


def test_partners_share_a_win_and_nobody_wins_a_co_operative_game():
    won = sweep("euchre", deals=6).seats.pivot(index="game_id", columns="seat", values="won")
    assert won[0].equals(won[2]) and won[1].equals(won[3]) and won[0].any() and won[1].any()
    run = sweep("tiny_hanabi", deals=20)
    assert not run.seats.won.any() and run.summary().metric[0] == "mean_score"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mfg_garnet", "mfg_garnet .* mean-field"),
        ("tarok", "tarok .* draws its own luck"),
        ("misere", "misere .* made from another game"),
        ("crossword", "crossword .* does not list its moves"),
        ("conect_four", "Did you mean 'connect_four'"),
        ("pig(players=3)", "Its parameters are then knobs"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(name, message):
    with pytest.raises(gl.InputError, match=message):
        gl.from_openspiel(name)


@pytest.mark.parametrize(
    ("name", "knobs", "message"),
    [
        ("backgammon", {"scoring_type": "x"}, r"refuses backgammon\(scoring_type='x'\): Unrecog"),
        ("hanabi", {"colors": 9}, r"refuses hanabi\(colors=9\)"),  # which ends its process
        ("connect_four", {"rows": 0}, r"refuses connect_four\(rows=0\): it crashes"),
        ("oh_hell", {"players": 2}, "players must be a whole number from 3"),
    ],
)
def test_a_bad_parameter_is_refused(name, knobs, message):
    with pytest.raises(gl.InputError, match=message):
        sweep(name, knobs=knobs, deals=1)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(gl.InputError, match="Install gamelab with its extra, openspiel"):
        gl.from_openspiel("tic_tac_toe")


def test_whoever_moves_first_has_the_first_seat():
    def mate(view, actions, rng):
        _, side, *_, turn = view["text"].split()
        return ["e4", "e5", "Bc4", "Nc6", "Qh5", "Nf6", "Qxf7#"][2 * int(turn) - 2 + (side == "b")]

    run = sweep("chess", bots=[mate], deals=2)
    assert run.summary("first_seat_win_rate").estimate[0] == 1
    assert list(run.seats.score) == [1, -1] * 2
    dark = gl.start(gl.from_openspiel("dark_chess"))
    assert dark.to_act == 0 and "RNBQKBNR" in dark.view(0)["text"]
    assert "RNBQKBNR" not in dark.view(1)["text"]
    assert gl.start(gl.from_openspiel("go"), knobs={"handicap": 2}).to_act == 0
    backgammon = gl.from_openspiel("backgammon")  # where the dice say who starts
    assert {gl.start(backgammon, seed=seed).to_act for seed in range(12)} == {0, 1}


def test_bots_play_for_score_wherever_returns_can_say_more_than_who_won():
    graded, plain = ["skat", "dots_and_boxes", "backgammon"], ["connect_four", "pig", "chess"]
    found = [gl.from_openspiel(name).objective for name in graded + plain]
    assert found == ["score"] * 3 + ["win"] * 3
    for_a_win = type("Boxes", (gl.from_openspiel("dots_and_boxes"),), {"objective": "win"})
    with pytest.raises(gl.InputError, match="say more than who won"):
        gl.sweep(for_a_win, knobs={"utility_margin": True})


def test_a_game_written_in_python_plays_in_workers_and_an_edit_takes_effect(tmp_path, monkeypatch):
    source = Path(find_spec("open_spiel").origin).parent / "python/games/tic_tac_toe.py"
    text = source.read_text().replace("python_tic_tac_toe", "own_noughts")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_noughts.py").write_text(text)
    import_module("own_noughts")
    options = {"lineups": [("search(budget=5)", "random")], "deals": 4}
    run = sweep("own_noughts", **options)
    assert sweep("own_noughts", **options, jobs=2).seats.equals(run.seats)
    losing = text.replace("[self._player0_score, -self._player0_score]", "[-1.0, 1.0]")
    (tmp_path / "edited_noughts.py").write_text(losing)
    import_module("edited_noughts")
    assert set(sweep("own_noughts", **options, jobs=2).games.winner) == {1} != set(run.games.winner)
