"""The check of a learner's strength: when it is made, and all that it forbids."""

import re
import warnings
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab import cli
from gamelab.analysis import metagame
from gamelab.games import rulebook
from gamelab.inputs.errors import Caution
from gamelab.players import practice, trainings
from gamelab.players import strength as measure

ADVICE = measure.advice  # the real one
BOT = "learner(practice=40, trainings=2)"
RATE = "first_seat_win_rate"
QUIET = {"jobs": 1, "progress": False}
COLUMNS = ["setting", "bot", "rival", "estimate", "low", "high", "verdict"]
WHY = r"unsettled at pile 5: a best response gains 30 points.*would help: more practice"


def perfect(view, actions, rng):
    return "take 1" if view["left"] % 3 == 1 else actions[-1]


class Take(gl.Game):
    """Whoever takes the last stone wins."""

    pile = gl.Knob(4, low=2, high=30)
    bots = [perfect]
    counts = ["stones"]
    metrics = {"mean_stones": gl.mean("stones")}  # which no play can change
    mechanics = {"two": lambda view, action: action == "take 2"}

    def start(self):
        self.left = self.stones = self.pile

    def legal_actions(self):
        return ["take 1", "take 2"][: self.left]

    def play(self, action):
        self.left -= int(action[-1])
        if not self.left:
            return self.finish(self.to_act)
        self.to_act = 1 - self.to_act


def sweep(bots=(BOT,), piles=(4, 5), **options):
    return gl.sweep(Take, vary={"pile": piles}, bots=bots, **QUIET | {"deals": 24} | options)


@pytest.fixture
def weak(strength):
    """The learner is unsettled with a pile of 5."""
    strength.is_weak = lambda bot, setting: setting["pile"] == 5
    return strength


def said_on(ax):
    return " ".join(" ".join(text.get_text() for text in ax.texts).split())


def test_each_setting_has_its_rivals_worst_first(weak):
    table = (run := sweep([BOT, "perfect"])).strength()
    assert list(table) == ["pile", *COLUMNS] and set(table["bot"]) == {BOT}
    assert table[["setting", "rival", "verdict"]].to_numpy().tolist() == [
        ["pile 4", "random", "settled"],
        ["pile 5", "best response", "unsettled"],
        ["pile 5", "random", "settled"],
    ]
    assert "unsettled" in repr(run)
    assert [len(bot.learned.packed) for bot, _ in weak.asked] == [2, 2]
    empty = sweep(["perfect"]).strength()
    assert empty.empty and list(empty) == ["pile", *COLUMNS]


@pytest.mark.slow
def test_a_starved_learner_is_found_out_by_the_real_check(real_strength):
    run = sweep(["learner(practice=1, trainings=2)"], [20])
    assert run.strength()["verdict"][0] == "unsettled"
    with pytest.warns(Caution, match="unsettled.*would help: .*practice"):
        run.summary(RATE)


def test_only_self_play_is_checked_and_each_learner_once(weak):
    bots = [BOT, f"search(budget=2, playout={BOT})", gl.without(BOT, "two")]
    bots += ["learner(practice=40, trainings=2, against=perfect)", "search(budget=2)"]
    run = sweep(None, [5], lineups=[[bot] for bot in bots], deals=2)
    worst = run.strength().drop_duplicates("bot")
    assert list(worst["verdict"]) == ["unsettled"] * 3 + ["unchecked"] and len(weak.asked) == 2
    options = {"knobs": {"pile": 5}, "deals": 4, "seed": 1, **QUIET}
    gl.ladder(Take, bot=BOT, budgets=[1, 8], **options)
    gl.exploit(Take, against=BOT, practice=8, trainings=2, **options)
    assert len(weak.asked) == 2


def test_it_is_cached_changes_no_row_and_can_be_skipped(weak, monkeypatch):
    checked = sweep()
    trainings._recent.clear()
    assert_frame_equal(sweep().strength(), checked.strength())
    assert len(weak.asked) == 2
    monkeypatch.setenv("GAMELAB_CHECK_STRENGTH", "0")
    skipped = sweep()
    assert list(skipped.strength()["verdict"]) == ["unchecked"] * 2
    assert_frame_equal(skipped.games, checked.games)
    assert "rests_on" not in skipped.summary(RATE)


def test_a_stored_run_keeps_it_as_it_grows(weak, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("GAMELAB_CHECK_STRENGTH", "0")
        sweep(piles=[5], out=tmp_path)
    assert list(gl.load(tmp_path).strength()["verdict"]) == ["unchecked"]
    first = sweep(piles=[5], out=tmp_path).strength()  # which has no games left to play
    assert_frame_equal(gl.load(tmp_path).strength(), first)
    weak.disk.clear(), trainings._recent.clear()
    grown = sweep(deals=30, out=tmp_path)
    assert [setting["pile"] for _, setting in weak.asked] == [5, 4]
    stored = gl.load(tmp_path)
    assert_frame_equal(stored.strength(), grown.strength())
    assert list(stored.strength()["verdict"]) == ["settled", "unsettled", "settled"]
    assert stored.replay(stored.games["game_id"][0], using=[Take]).actions


def test_a_check_that_fails_is_named(strength, monkeypatch):
    monkeypatch.setattr(measure, "results", lambda *_: 1 / 0)
    with pytest.raises(gl.PlayError, match=r"strength of learner.*could not be checked.*ZeroDiv"):
        sweep()


def test_figures_show_and_only_those_that_rest_on_it_are_marked(weak):
    run = sweep([BOT, "perfect"])
    with pytest.warns(Caution, match=WHY):
        table = run.summary(RATE, by="bot", where={"mirror": True})
    marked = table[table["rests_on"] != ""]
    assert marked[["pile", "bot"]].to_numpy().tolist() == [[5, BOT]]
    assert table["estimate"].notna().all()
    with pytest.warns(Caution, match=WHY):
        assert run.compare(RATE, baseline={"pile": 5}, where={"pile": 4})["rests_on"].all()
    with warnings.catch_warnings(record=True, action="always") as said:
        assert "rests_on" not in run.summary(RATE, where={"pile": 4})
    assert not [one for one in said if "unsettled" in str(one.message)]


def test_a_learner_that_still_improves_is_said_to(strength, monkeypatch):
    found = [measure.Result(measure.HALF_PRACTICE, -0.08, -0.1, -0.06, "unsettled")]
    monkeypatch.setattr(measure, "results", lambda *_: found)
    with pytest.warns(Caution, match="still gains 8 points on itself.*worst of 2 such cases"):
        sweep().summary(RATE)


def test_a_scorecard_judges_only_what_does_not_rest_on_it(weak):
    goals = [(0, 9), (20, 30), {"band": (0, 9), "bots": "perfect"}]
    card = sweep([BOT, "perfect"]).scorecard({"mean_stones": goals})
    assert list(card["verdict"]) == ["met", "missed", "met", "unsettled", "unsettled", "met"]
    assert re.search(WHY, card.attrs["cautions"][0])
    assert re.search(WHY, said_on(gl.plot.scorecard(card)))


def test_every_chart_says_so(weak):
    run, plot = sweep([BOT, "perfect"], [5, 7], deals=6), gl.plot
    charts = [plot.sweep, plot.bars, plot.mirrors, plot.matchups, plot.lengths, plot.seats]
    drawn = [chart(run) for chart in charts]
    drawn += [plot.heatmap(run, by="seat"), plot.forest(run, baseline={"pile": 5})]
    drawn += [plot.moves(run), plot.timeline(run, "score"), plot.metagame(gl.metagame(run))]
    options = {"knobs": {"pile": 5}, "deals": 6, **QUIET}
    drawn.append(plot.sensitivity(gl.sensitivity(Take, metrics=RATE, bots=BOT, **options)))
    drawn.append(plot.worth(gl.mechanic_worth(Take, BOT, **options)))
    assert [one for one in drawn if not re.search("unsettled.*would help", said_on(one))] == []
    assert "unsettled" not in said_on(plot.bars(run, where={"pile": 7}))


def test_no_bot_is_called_dominated_beside_it(weak, monkeypatch):
    monkeypatch.setattr(metagame, "_RESAMPLES", 50)
    bots = ["learner(practice=1, trainings=10)", "perfect", "random"]
    table = gl.metagame(sweep(bots, [5, 8], deals=60))
    assert table.groupby("pile")["dominated"].any().to_dict() == {5: False, 8: True}


def tune(pile, piles, targets, **options):
    options = {"knobs": {"pile": pile}, "bots": [BOT], "deals": 24, **QUIET} | options
    return gl.tune(Take, vary={"pile": piles}, targets=targets, **options)


@pytest.mark.parametrize("band", [(0, 9), (8, 20)])
def test_the_tuner_stops_if_the_current_rules_cannot_be_judged(band, weak, tmp_path):
    found = tune(5, [12], {"mean_stones": band})
    assert found.best is None and not found.changes and not found.table["met"].any()
    assert len(found.tried) == len(weak.asked) == 1
    assert re.search("no answer.*unsettled.*best response.*would help", str(found))
    answer = gl.report(found, tmp_path / "t.html").read_text("utf-8").partition("</section>")[0]
    assert "left open by an unsettled learner" in answer and not re.search(
        "met|missed", answer.partition("<section")[2]
    )


def test_the_tuner_checks_only_what_it_confirms_and_passes_over_the_unsettled(weak):
    targets = {"mean_stones": (3.5, 20)}
    found = tune(2, [5, 9, 12, 15], targets)
    assert found.best == {"pile": 9} and "could not be judged" in str(found)
    assert [setting["pile"] for _, setting in weak.asked] == [2, 5, 9]
    found = tune(2, [5], targets)
    assert found.best is None and "no answer" in str(found)
    assert "unsettled" in said_on(gl.plot.tradeoff(found))


def test_the_command_and_its_report_open_with_it_and_draw_no_comparison(weak, tmp_path, capsys):
    sweep(piles=[5], deals=200, out=tmp_path)
    assert cli.main(["report", str(tmp_path)]) == 0
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8")):
        text = " ".join(text.split())
        assert re.search(WHY, text).start() < text.index("It is ")
        assert "Compared with" not in text and "unsettled learner" in text


@pytest.mark.parametrize("bot", [BOT, "learner(practice=4000, trainings=2)"])
def test_a_reader_with_no_python_is_advised_in_words(bot, weak, monkeypatch, tmp_path):
    monkeypatch.setattr(measure, "advice", ADVICE)
    monkeypatch.setattr(measure, "is_exact", lambda *_: bot == BOT)
    run = sweep([bot], [5], deals=8)
    with pytest.warns(Caution, match="would help: more practice.*practice="):
        run.summary(RATE)
    targets = {"mean_stones": (0, 9)}
    results = run, run.scorecard(targets), tune(5, [12], targets, bots=[bot])
    texts = [gl.report(one, tmp_path / "r.html").read_text("utf-8") for one in results]
    for text in [*texts, said_on(gl.plot.bars(run))]:
        advice = re.findall(r"What would help: ([^.]*)", text)
        assert advice and all(re.fullmatch("[a-z ]*practi[a-z ]*", one) for one in advice)


def test_the_explorer_shows_figures_and_then_says_so(weak):
    panel = gl.explore(Take, bots=BOT, deals=8)
    weak.is_weak = lambda bot, setting: shown.append(panel._table.value) or setting["pile"] == 5
    shown = []
    assert panel.run.plan.settings[0]["pile"] == 4
    panel._controls["pile"].parts[0].value = 5
    while worker := panel._worker:
        worker.join()
    assert RATE in shown[-1] and "unsettled" not in shown[-1]
    assert re.search("unsettled: a best response.*would help", panel._table.value)
    assert panel.run.strength()["verdict"][0] == "unsettled"


def test_sittings_check_nothing_and_keep_the_strength_of_a_run_beside_them(weak, tmp_path):
    table = gl.play(Take, against=BOT, knobs={"pile": 5}, out=tmp_path)
    while not table.over:
        table.play("take 1")
    people = gl.load(tmp_path)
    assert not weak.asked and list(people.strength()["verdict"]) == ["unchecked"]
    worst = people.beside(sweep()).strength().drop_duplicates("pile")
    assert dict(zip(worst["pile"], worst["verdict"], strict=True)) == {4: "settled", 5: "unsettled"}


def test_what_an_older_learner_played_opens_and_its_sitting_resumes(monkeypatch, tmp_path):
    def afresh(game, bot, setting, number, report):
        return usual(game, bot, setting, number + 1, report)

    rules, usual = rulebook(Take), practice.train
    call = {"out": tmp_path / "sittings", "knobs": {"pile": 30}}
    table = gl.play(rules, against=BOT, seed=1, **call)
    for _ in range(5):
        table.play("take 1")
    begun, options = table.path.read_text(), {"bots": [BOT], "deals": 4, **QUIET}
    old = gl.sweep(rules, out=tmp_path / "run", **options)
    newer = replace(rules.bots["learner"], version="99." + rules.schema.version)
    monkeypatch.setitem(rules.bots, "learner", newer)
    monkeypatch.setattr(practice, "train", afresh)
    resumed = gl.play(rules, resume=True, **call)
    assert resumed.view() == table.view()
    while not resumed.over:
        resumed.play("take 1")
    assert resumed.path.read_text().startswith(begun) and len(gl.load(call["out"])) == 1
    assert_frame_equal(gl.load(tmp_path / "run").games, old.games)
    with pytest.raises(gl.InputError, match="the version of the bot learner"):
        gl.sweep(rules, out=tmp_path / "run", **options)


def test_a_named_practice_is_another_training_than_the_default_one():
    rules = rulebook(Take)
    bot, cap = rules.bot("learner"), rules.bot("learner").params["practice"].default
    cases = [
        (bot, {}),
        (bot, {"learner.practice": cap}),
        (rules.bot(f"learner(practice={cap})"), {}),
    ]
    usual, *exact = (trainings.Training(rules, b, rules.setting() | s, 0).name for b, s in cases)
    assert usual != exact[0] == exact[1]


def test_the_cache_in_memory_is_bounded_by_bytes(strength, monkeypatch):
    monkeypatch.setattr(trainings, "_IN_MEMORY", 250)
    rules = rulebook(Take)
    for number in range(5):
        trainings.Training(rules, rules.bot(BOT), rules.setting(), number).keep(
            bytes([number]) * 100
        )
    assert [packed[0] for packed in trainings._recent.values()] == [3, 4]
