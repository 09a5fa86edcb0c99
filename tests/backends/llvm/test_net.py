"""The compiler is given a fault: its `abs` is wrong below -100."""

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.backends.llvm import supported
from gamelab.backends.llvm.rulebook import CompiledRulebook
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.inputs.errors import Caution
from gamelab.players import practice
from gamelab.runs import workers


def faulty_abs(number):
    return -number if -100 < number < 0 else number


class Debt(gl.Game):
    owed = gl.Knob(1)
    step = gl.Knob(0, doc="Owed for each point of a die with 200 sides.")
    rare = gl.Knob("never", choices=["never", "scored", "noted"])

    def start(self):
        self.notes = {"debt": 0}
        self.scores[1] = abs(-self.owed - self.step * self.rng.integers(200))

    def legal_actions(self):
        return ["pay", "run"]

    def play(self, action):
        if self.rng.integers(500) == 0 and self.rare != "never":
            self.notes["debt"] = abs(-500)
            if self.rare == "scored":
                self.scores[0] = self.notes.pop("debt")
        self.finish(int(action == "run"))


@gl.compiled
class CompiledDebt(Debt):
    name = "debt"


@pytest.fixture(autouse=True)
def fault(monkeypatch):
    monkeypatch.setitem(supported.BUILTINS, abs, faulty_abs)


def sweep(game, rules=CompiledRulebook, **options):
    return gl.sweep(rules(game, "1"), **{"deals": 3000, "progress": False, "jobs": 1} | options)


def test_sound_games_pass():
    assert_frame_equal(sweep(CompiledDebt).seats, sweep(Debt, PlainRulebook).seats)


@pytest.mark.parametrize(
    "rare, how", [("scored", "self.scores.0. is -500, not 500"), ("noted", "notes..debt.. is -500")]
)
def test_a_fault_in_a_rare_branch_stops_the_sweep_and_no_row_is_kept(rare, how, tmp_path):
    with pytest.raises(gl.PlayError, match=rf"{how}.*line \d+: if self.rng.integers\(500\)"):
        sweep(CompiledDebt, vary={"rare": ["never", rare]}, deals=80_000, out=tmp_path)
    assert not list(tmp_path.glob("games/*"))


def test_a_fault_at_one_setting_is_met_in_its_first_deal():
    with pytest.raises(gl.PlayError, match=r"deal 0, self.scores\[1\] is -200"):
        sweep(CompiledDebt, vary={"owed": [1, 200]}, deals=2)


def test_a_fault_that_depends_on_values_is_met_in_the_sample():
    rules = CompiledRulebook(CompiledDebt, "1")
    setting, bots = rules.setting({"step": 1}), [rules.bot("random")] * 2
    plain = PlainRulebook(Debt, "1").play_deals(setting, bots, 0, range(50))
    sound = plain.columns["score_1"].argmin()
    rules.play_deals(setting, bots, 0, range(sound, sound + 1))
    with pytest.raises(gl.PlayError, match="plays differently"):
        rules.play_deals(setting, bots, 0, range(20_000))


def test_a_fault_is_met_in_practice_too():
    with pytest.raises(gl.PlayError, match=r"notes\['debt'\] is -500"):
        sweep(CompiledDebt, knobs={"rare": "noted"}, bots=["learner(practice=20000)"], deals=1)


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_game_that_did_not_ask_is_played_again_in_python(is_stored, monkeypatch, tmp_path):
    monkeypatch.delenv("GAMELAB_AUTO_COMPILE")
    monkeypatch.setattr(workers, "_LONG_SECONDS", -1)
    options = {"knobs": {"rare": "scored"}, "deals": 2000}
    with pytest.warns(Caution, match="(?s)plays differently.*played in Python") as said:
        run = sweep(Debt, out=tmp_path if is_stored else None, **options)
    assert len(said) == 1 and run.seats.score.max() == 500
    plain = sweep(Debt, PlainRulebook, **options)
    assert_frame_equal((gl.load(tmp_path) if is_stored else run).seats, plain.seats)


@pytest.mark.parametrize("has_earlier_rows", [False, True])
def test_what_differing_code_learnt_is_kept_only_for_earlier_rows(
    has_earlier_rows, strength, monkeypatch, tmp_path
):
    def train(game, bot, setting, number, report):
        """The real one, from a new seed each time, so that its weights show who made them."""
        is_compiled = game.runs_compiled([bot])
        sound = setting | {"rare": "never"}  # so that only the sweep meets the fault
        packed = usual(game, bot, sound, len(made), report)
        made[setting["rare"], is_compiled] = packed
        return packed

    made, usual = {}, practice.train
    monkeypatch.setattr(practice, "train", train)
    monkeypatch.delenv("GAMELAB_AUTO_COMPILE")
    strength.is_weak = lambda bot, setting: (
        bot.learned.packed == (made.get((setting["rare"], True)),)
    )
    options = {"bots": ["learner(practice=8, trainings=1)"], "deals": 2000, "out": tmp_path}
    if has_earlier_rows:
        sweep(Debt, vary={"rare": ["never"]}, **options)
    with pytest.warns(Caution, match="plays differently"):
        run = sweep(Debt, vary={"rare": ["never", "scored"]}, **options)
    wanted = [made["never", has_earlier_rows], made["scored", False]]
    assert len({*made.values()}) > 1 and ("scored", True) in made
    assert [one.packed[0] for one in run.experiment.learned.values()] == wanted
    assert sorted(one.read_bytes() for one in tmp_path.glob("learned/*")) == sorted(wanted)
    worst = gl.load(tmp_path).strength().drop_duplicates("rare")
    assert list(worst["verdict"] == "unsettled") == [has_earlier_rows, False]
