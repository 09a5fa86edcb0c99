import numpy as np
import pytest
from toys import Coin, HighCard, Throw, thrower

import gamelab as gl
from gamelab import games
from gamelab.cli import main
from gamelab.tools.race import Race

GRID = {"lift": range(10), "tilt": range(10), "span": [101, 51]}


def tune(targets, vary=GRID, **options):
    return gl.tune(Coin, vary=vary, targets=targets, jobs=1, progress=False, **options)


@pytest.mark.parametrize("seed", range(3))
def test_the_tuner_finds_the_planted_setting_in_a_fifth_of_the_games(seed):
    # Only lift 9, tilt 7 gives 82%; and only the shorter span has its median near 26.
    found = tune({"first_seat_win_rate": (0.814, 0.826), "median_length": (20, 30)}, seed=seed)
    assert found.best == {"lift": 9, "tilt": 7, "span": 51}
    assert len(found.tried) == 200
    assert found.games <= found.grid_games / 5
    assert found.table.groupby("rules")["met"].all().to_dict() == {"current": False, "best": True}


def test_it_changes_the_fewest_knobs_and_then_by_the_least():
    assert tune({"first_seat_win_rate": (0.46, 0.7)}).changes == {"lift": 4}
    assert tune({"first_seat_win_rate": (0.322, 0.378)}).changes == {"lift": 1}
    assert tune({"first_seat_win_rate": (None, 0.4)}).best == {"lift": 0, "tilt": 0, "span": 101}
    assert tune({"first_seat_win_rate": (0.46, 0.7)}, knobs={"lift": 9}).changes == {"lift": 7}


def test_an_impossible_target_finds_nothing_and_charts_the_trade_off():
    found = tune({"first_seat_win_rate": (0.49, 0.51), "hit_rate": (0.6, None)})
    assert found.best is None
    assert found.games <= found.grid_games / 5
    assert "Nothing met the targets" in str(found)
    assert "hit rate" in gl.plot.tradeoff(found).get_ylabel()


def test_the_games_it_reports_are_the_games_it_played(monkeypatch):
    from gamelab.backends.llvm.rulebook import CompiledRulebook

    played, play = [], CompiledRulebook.play_deals

    def counted(game, setting, bots, luck, deals):
        played.append((luck, len(deals)))
        return play(game, setting, bots, luck, deals)

    monkeypatch.setattr(CompiledRulebook, "play_deals", counted)
    found = tune({"first_seat_win_rate": (0.48, 0.52)}, deals=5000)
    assert found.games == sum(size for _, size in played)
    fresh = played[-1][0]
    assert fresh != played[0][0]
    assert sum(size for luck, size in played if luck == fresh) == found.table["deals"].sum()


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ({"hit_rat": (0, 1)}, "Did you mean 'hit_rate'"),
        ({"hit_rate": (49, 51)}, "is a rate"),
        ({"hit_rate": (0.6, 0.4)}, "in that order"),
        ({"hit_rate": 0.5}, "must be .low, high."),
        ({"win_rate": {"by": "bot"}}, "needs a band"),
        ({}, "targets must map"),
    ],
)
def test_a_bad_target_is_named(targets, message):
    with pytest.raises(gl.InputError, match=message):
        tune(targets)


def test_tuning_from_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.toml").write_text(
        'game = "lien"\ndeals = 100\n[vary]\nchips = [20, 35]\nbuilder.chain = [2]\n'
        '[targets]\nmedian_length = [10, 13]\nwin_rate = { by = "bot", band = { high = "90%" } }\n'
    )
    assert main(["tune", "t.toml"]) == 0
    assert "The smallest change: chips = 35." in capsys.readouterr().out


def test_sensitivity_finds_which_knob_moves_which_metric():
    table = gl.sensitivity(Coin, deals=4000, progress=False)
    sure = table[(table["low"] > 0) | (table["high"] < 0)]
    moved = set(zip(sure["knob"], sure["metric"], strict=True))
    rates = {
        (knob, metric)
        for knob in ("lift", "tilt")
        for metric in ("hit_rate", "first_seat_win_rate")
    }
    assert moved == rates | {("span", "mean_length")}
    lift = table.query("knob == 'lift' and metric == 'first_seat_win_rate'").iloc[0]
    assert lift["low"] < 0.05 < lift["high"]
    assert len(gl.plot.sensitivity(table).get_yticklabels()) == 5


@pytest.mark.slow
def test_a_mechanic_is_worth_what_theory_says():
    # With cards of 1 or 2, against one who keeps: swapping a 1 lifts the wins from 1/4 to 3/8.
    def keeper(view, actions, rng):
        return "keep"

    def swapper(view, actions, rng):
        return "swap" if view["cards"][view["seat"]] == 1 else "keep"

    for bot in (swapper, "search"):
        options = {"against": [keeper], "knobs": {"top": 2}, "deals": 600, "progress": False}
        row = gl.mechanic_worth(HighCard, bot, **options).iloc[0]
        assert 0.08 < row["low"] < 0.125 < row["high"] < 0.17


def test_card_worth_is_the_gap_between_having_and_lacking_it():
    run = gl.sweep("lien", deals=500, progress=False)
    worth, dealt = gl.card_worth(run), run.summary("dealt_win_rate", by="card")
    lacking = (len(run) - dealt["estimate"] * dealt["n"]) / (2 * len(run) - dealt["n"])
    assert worth["estimate"].to_numpy() == pytest.approx((dealt["estimate"] - lacking).to_numpy())
    assert worth.set_index("card").loc["KS", "low"] > 0


def test_the_ladder_rises_where_skill_counts_and_is_flat_where_it_cannot():
    skill = gl.ladder(HighCard, budgets=[1, 100], deals=1000, progress=False)
    assert skill["low"][1] > skill["high"][0]
    assert gl.ladder(Coin, budgets=[1, 100], progress=False)["estimate"].nunique() == 1


def test_the_metagame_finds_a_known_equilibrium():
    bots = [thrower(action) for action in ("rock", "paper", "scissors", "dud")]
    table = gl.metagame(gl.sweep(Throw, knobs={"edge": 0.75}, bots=bots, deals=300, progress=False))
    exact = np.array([0.4, 0.2, 0.4, 0])
    assert ((table["low"] <= exact) & (exact <= table["high"])).all()
    assert 0 < (table["high"] - table["low"]).max() < 0.1
    assert table["dominated"].tolist() == [False, False, False, True]


def test_the_dilemma_follows_replicator_dynamics():
    options = {"bots": ["cooperator", "defector", "grudger"], "knobs": {"noise": 0}, "deals": 20}
    run = gl.sweep("dilemma", **options, progress=False)
    # A zero-sum reading would favour the defector, who is never outscored.
    shares = gl.metagame(run, metric="mean_score").set_index("bot")["estimate"]
    assert shares["grudger"] > 0.5 and shares["defector"] < 0.001
    assert gl.metagame(run)["estimate"].sum() == pytest.approx(1, abs=1e-5)


def test_the_metagame_needs_every_line_up():
    run = gl.sweep(
        "lien", lineups=[("taker", "board"), ("board", "turtle")], deals=5, progress=False
    )
    with pytest.raises(gl.InputError, match="no taker v turtle"):
        gl.metagame(run)


@pytest.mark.parametrize("name", games.NAMES)
def test_the_tools_work_on_every_game(name):
    rules, small = games.rulebook(name), {"deals": 4, "progress": False}
    bots = [bot for bot in rules.bots if bot != "search"][:2]
    assert gl.metagame(gl.sweep(name, bots=bots, **small))["estimate"].sum() == pytest.approx(
        1, abs=1e-5
    )
    moves = gl.sensitivity(name, lineups=[bots], **small)
    knob, value = moves.iloc[0][["knob", "value"]]
    found = gl.tune(
        name, vary={knob: [value]}, targets={"mean_length": (None, -1)}, lineups=[bots], **small
    )
    assert found.best is None and len(found.tried) == 2
    assert len(gl.mechanic_worth(name, bots[0], against=bots[1], **small)) == len(rules.mechanics)
    assert len(gl.ladder(name, budgets=[1, 3], against=bots[1], **small)) == 2


@gl.compiled
class Tilt(gl.Game):
    p = gl.Knob(0.3, low=0, high=1)
    boost = gl.Knob(10, low=0, high=10**6)

    def start(self):
        pass

    def legal_actions(self):
        return ["toss"]

    def play(self, action):
        self.finish(0 if self.rng.random() < self.p + min(self.boost - 10, 9) / 45 else 1)


def tilt(vary, band=(0.45, 0.55), **options):
    return gl.tune(
        Tilt, vary=vary, targets={"first_seat_win_rate": band}, jobs=1, progress=False, **options
    )


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 5))]
)
def test_the_tuner_finds_the_nearest_answer_on_a_fine_grid_behind_many_near_misses(seed):
    near_misses = np.linspace(0.43, 0.449, 120).tolist()
    found = tilt({"p": near_misses + np.linspace(0.45, 0.7, 51).tolist()}, seed=seed)
    assert 0.45 <= found.best["p"] <= 0.5  # the middle of the band; it is usually near 0.48


def test_the_tuner_goes_on_when_its_winner_fails_on_fresh_deals(monkeypatch):
    usual = Race.contenders

    def flattering(self, field, deals):
        self.measure(field[:1], deals)
        yield from field[:1]
        yield from usual(self, field[1:], deals)

    monkeypatch.setattr(Race, "contenders", flattering)
    assert tilt({"p": [0.35, 0.5]}).best == {"p": 0.5}


@pytest.mark.parametrize(("p", "band"), [(0.0, (None, 0.0005)), (0.458, (0.45, 0.55))])
def test_rules_that_meet_the_targets_are_left_alone(p, band):
    for seed in range(4):
        found = tilt({"p": [0.0001, 0.5]}, band, knobs={"p": p}, seed=seed)
        assert (found.best, found.changes) == ({"p": p}, {})


def test_a_far_value_does_not_change_the_answer():
    near, far = (tilt({"p": [0.5], "boost": values}) for values in ([19], [19, 100_000]))
    assert near.changes == far.changes == {"p": 0.5}


def matrix_game(payoffs):
    class Matrix(gl.Game):
        seats, zero_sum = payoffs.ndim, False
        bots = [thrower(name) for name in "abc"]

        def start(self):
            self.moves = []

        def legal_actions(self):
            return list("abc")

        def play(self, action):
            self.moves.append("abc".index(action))
            self.to_act = len(self.moves) % self.seats
            if not self.to_act:
                self.scores = [payoffs[tuple(np.roll(self.moves, -n))] for n in range(self.seats)]
                self.finish(None)

    return Matrix


@pytest.mark.parametrize("seats", [2, 3])
def test_the_metagame_finds_the_equilibrium_that_dynamics_only_circle(seats):
    pairs = np.array([[0.0, -2, 2], [1, 0, -3], [-2, 1, 0]])
    payoffs = pairs if seats == 2 else pairs[:, :, None] + pairs[:, None, :]
    run = gl.sweep(matrix_game(payoffs), deals=10, jobs=1, progress=False)
    table = gl.metagame(run, metric="mean_score")
    assert np.ptp(pairs @ table["estimate"]) < 1e-4 and table["best_reply_gain"].max() < 1e-4


def test_bots_that_do_alike_may_share_the_mix_in_any_way():
    twin = thrower("rock")
    twin.__name__ = "stone"
    run = gl.sweep(Throw, bots=[thrower("rock"), twin, thrower("dud")], deals=10, progress=False)
    table = gl.metagame(run)
    assert list(table["low"]) == [0, 0, 0] and list(table["high"]) == [1, 1, 0]
