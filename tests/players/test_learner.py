from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from small_games import Market, Noughts, only_money
from toys import HighCard, Throw, thrower

import gamelab as gl
from gamelab.engine.records import blank, dtype_of
from gamelab.games import rulebook
from gamelab.jit.entry_points import compile_entry
from gamelab.players import practice, tokens, trainings
from gamelab.players.network import Row, add_scaled, exp, relu_dot

QUICK = "learner(practice=3000, trainings=3)"
SHORT = {"min_rounds": 4, "max_rounds": 6}


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 30, "progress": False, "jobs": 1} | options)


def win_rate(game, bot, rival, **options):
    run = sweep(game, lineups=[(bot, rival), (rival, bot)], **options)
    return run.summary("win_rate", where={"bot": run.plan.cells[0].lineup[0]}).iloc[0]


@pytest.fixture
def forget(monkeypatch):
    """Each call empties the caches of trainings, and gives the list of those made after it."""

    def afresh():
        made, disk = [], {}
        monkeypatch.setattr(trainings, "_recent", {})
        cache = SimpleNamespace(SHARED_HASH="", read=disk.get, write=disk.__setitem__)
        monkeypatch.setattr(trainings, "cache", cache)
        monkeypatch.setattr(practice, "train", lambda *given: made.append(given) or train(*given))
        return made

    train = practice.train
    return afresh


def test_at_lien_it_beats_the_styles_and_the_hoarder():
    bot = "learner(practice=80000, trainings=3)"
    styles = rulebook("lien").default_bots
    assert "hoarder" not in styles
    assert np.mean([win_rate("lien", bot, one, deals=500).estimate for one in styles]) > 0.85
    assert win_rate("lien", bot, "hoarder", deals=6000).low > 0.53
    assert win_rate("lien", "hoarder", "builder", deals=500).low > 0.6


def test_with_no_features_it_beats_buying_only_money():
    assert win_rate(Market, "learner(practice=64000, trainings=1)", only_money, deals=60).low > 0.5


@pytest.mark.slow
def test_with_no_features_it_learns_a_compiled_game_and_takes_a_win_in_one():
    assert win_rate(Noughts, "learner(trainings=2)", "random", deals=300).estimate > 0.85
    swaps = sweep(HighCard, bots="learner(practice=20000, trainings=2)", deals=1000).seats["swaps"]
    assert 0.4 < swaps.mean() < 0.65  # the low half of the numbers


def test_told_that_it_is_a_game_of_bluff_it_stays_random():
    run = sweep(Throw, bots="learner(bluffs=true, practice=24000, trainings=1)", deals=150)
    thrown = [run.replay(one).actions[0] for one in run.games["game_id"]]
    assert min(map(thrown.count, ("rock", "paper", "scissors"))) > 20 > thrown.count("dud")


def test_rows_depend_on_the_seed_and_not_on_workers_order_or_the_cache(forget):
    def rows(noises, **options):
        made = forget()
        run = sweep(
            "dilemma", bots=[QUICK, "pavlov"], vary={"noise": noises}, knobs=SHORT, **options
        )
        return run.seats, len(made)

    alone, trained = rows([0, 0.2], jobs=1)
    assert trained == 6
    assert_frame_equal(rows([0.2, 0], jobs=2)[0], alone)
    with joblib.parallel_config(backend="loky"):
        assert_frame_equal(rows([0, 0.2], jobs=2)[0], alone)
    first, second = (
        trainings.trained(
            rules := rulebook("dilemma"), rules.bot(QUICK).seeded(seed), rules.setting()
        )
        for seed in (0, 1)
    )
    assert len({*first.learned.packed, *second.learned.packed}) == 6


def test_training_is_shown_in_the_tuner_and_at_the_table(forget, capsys, tmp_path):
    forget()
    bot, band = "learner(practice=200, trainings=2)", {"mean_length": (1, 3)}
    for progress, seed in [(False, 1), (True, 2)]:
        options = {"bots": [bot], "deals": 12, "seed": seed, "progress": progress, "jobs": 1}
        gl.tune(HighCard, vary={"top": [10]}, targets=band, **options)
        assert ("2/2" in capsys.readouterr().err) == progress
    for shown in (True, False):  # the second time it is cached
        gl.play(HighCard, against=bot, out=tmp_path)
        assert ("1/1" in capsys.readouterr().err) == shown


def test_training_is_cached_shown_and_shared_by_a_larger_run(forget, capsys):
    made = forget()
    gl.sweep("dilemma", bots=QUICK, knobs=SHORT, deals=5)
    assert "3/3" in capsys.readouterr().err
    trainings._recent.clear()
    sweep(
        "dilemma",
        bots=[QUICK.replace("=3)", "=4)"), f"search(budget=2, playout={QUICK})"],
        knobs=SHORT,
        deals=4,
    )
    assert [number for *_, number, _ in made if number == 3] == [3] and len(made) == 4


def test_a_stored_run_keeps_what_was_learnt_and_trains_again_what_is_damaged(forget, tmp_path):
    call = {"bots": QUICK, "knobs": SHORT, "seed": 4}
    whole = sweep("dilemma", **call, deals=12)
    sweep("dilemma", **call, deals=7, out=tmp_path)
    made, game_id = forget(), whole.games["game_id"][5]
    assert gl.load(tmp_path).replay(game_id).actions == whole.replay(game_id).actions
    assert_frame_equal(sweep("dilemma", **call, deals=9, out=tmp_path).games, whole.games[:9])
    assert not made
    made, kept = forget(), min((tmp_path / "learned").iterdir())
    sound = kept.read_bytes()
    kept.write_bytes(sound[:-9])
    assert_frame_equal(sweep("dilemma", **call, deals=12, out=tmp_path).games, whole.games)
    assert kept.read_bytes() == sound and len(made) == 1


def test_a_python_rival_meets_the_same_learner_as_a_compiled_one():
    def defector(view, actions, rng):
        return "defect"

    runs = [
        sweep("dilemma", lineups=[(QUICK, one)], knobs=SHORT).seats
        for one in (defector, "defector")
    ]
    assert_frame_equal(*runs)


def test_intervals_cover_the_luck_of_training():
    """So little practice that trainings differ far more than deals do."""
    bot, call = "learner(practice=400)", {"knobs": SHORT, "deals": 1200}
    found = [
        sweep("dilemma", lineups=[(bot, "generous")], seed=seed, **call)
        .summary("mean_score", where={"seat": 0})
        .iloc[0]
        for seed in range(50)
    ]
    truth = np.mean([row.estimate for row in found])
    assert np.mean([row.low <= truth <= row.high for row in found]) >= 0.9


def test_exploit_finds_the_best_reply_and_its_bot_plays_on():
    found = gl.exploit(
        Throw, against=thrower("rock"), practice=2000, trainings=2, deals=50, progress=False
    )
    assert found.table.set_index("metric").loc["win_rate", "estimate"] > 0.97
    assert "trained to beat rock wins" in repr(found)
    run = sweep(Throw, lineups=[(found.bot, thrower("scissors"))])
    assert (run.games["winner"] == 1).mean() > 0.9


def test_exploit_says_when_it_found_nothing():
    options = {"practice": 3000, "trainings": 3, "deals": 300, "progress": False}
    found = gl.exploit(HighCard, against="learner(practice=20000, trainings=3)", **options)
    assert "shows no weakness" in repr(found)
    with pytest.raises(gl.InputError, match="nobody to beat"):
        gl.exploit(type("Solo", (Throw,), {"seats": 1}), against="random")


def test_the_tools_take_the_learner():
    quiet, bot = {"progress": False, "deals": 300}, "learner(practice=8000, trainings=4)"
    ladder = gl.ladder(HighCard, bot=bot, budgets=[1, 8000], progress=False, deals=3000)
    assert ladder["estimate"][1] > ladder["estimate"][0] + 0.05
    assert gl.mechanic_worth(HighCard, bot, against=bot, **quiet)["estimate"].item() > 0.04
    options = quiet | {"metrics": "no_winner_rate", "deals": 1200}
    moved = gl.sensitivity(HighCard, vary={"top": [2]}, bots=bot, **options)
    assert moved["low"].item() > 0.3
    targets = {"no_winner_rate": [(0.3, 1), {"band": (0.55, 1), "bots": [bot]}]}
    assert gl.tune(HighCard, vary={"top": [2, 3]}, targets=targets, **quiet).changes == {"top": 2}


def test_the_explorer_trains_each_setting_that_it_is_moved_to():
    panel = gl.explore(HighCard, bots=QUICK, deals=200)
    panel._controls["top"].parts[0].value = 2
    while worker := panel._worker:
        worker.join()
    assert_frame_equal(
        panel.run.seats, sweep(HighCard, bots=QUICK, knobs={"top": 2}, deals=200).seats
    )
    panel.close()


def test_a_person_can_sit_against_it_and_resume(tmp_path):
    call = {"against": QUICK, "out": tmp_path}
    table = gl.play("dilemma", knobs=SHORT, **call)
    table.play("defect")
    assert gl.play("dilemma", resume=True, **call).view() == table.view()


def test_its_arithmetic_is_the_same_compiled_and_not():
    def work(first, second):
        add_scaled(first, second, exp(-0.3))
        return int(relu_dot(first, second, 0.25) * 2**40)

    kind = dtype_of(Row)
    compiled = compile_entry(work, (kind, kind), game="", key=None).call
    rows = [[blank(Row), blank(Row)] for _ in range(2)]
    for pair in rows:
        pair[0]["lanes"], pair[1]["lanes"] = np.random.default_rng(0).normal(size=(2, 32))
    assert compiled(*rows[0]) == work(*rows[1])
    assert [exp(x) for x in (0, -1, -20)] == pytest.approx(np.exp([0, -1, -20]), rel=0.05)


@pytest.mark.parametrize("total", [513, 9000, 12_000, 30_000])
def test_a_sample_of_moves_is_the_one_that_numpy_draws(total):
    moves = list(map(str, range(total)))
    places = np.random.default_rng(1).choice(total, 512, replace=False)
    assert tokens.sampled(moves, 512, np.random.default_rng(1)) == [moves[n] for n in places]
