"""What a report concludes, on a game whose true figures are known."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.reports import sentences
from gamelab.reports.of_run import RunReport

FIRST = "first_seat_win_rate"
FAIR = {FIRST: (0.4, 0.6)}


class Lottery(gl.Game):
    """The first seat holds `tickets` of 100, and wins after `rounds`."""

    tickets = gl.Knob(80, low=0, high=100)
    rounds = gl.Knob(1, low=1, high=9)
    prizes = gl.CsvKnob(None, key="name")
    length_unit = "draws"

    def start(self):
        self.to_act, self.drawn = 0, 0

    def legal_actions(self):
        return ["draw", "peek"]

    def play(self, action):
        self.drawn += 1
        if self.drawn == self.rounds:
            self.finish(int(self.rng.integers(100) >= self.tickets))


def sweep(deals=400, **options):
    return gl.sweep(Lottery, deals=deals, jobs=1, progress=False, **options)


def page(run, **asked):
    return RunReport(run, asked).page


@pytest.fixture(scope="module")
def three():
    rules = {"old": {}, "new": {"tickets": 50, "rounds": 3}, "harsh": {"tickets": 10}}
    return sweep(candidates=rules)


def test_it_says_which_candidate_is_best_and_why(three):
    choice, why, *rivals = page(three, targets={"mean_length": (2, 4)}).conclusion
    assert choice == "Choose “new”: it alone meets the target for mean length."
    assert why == "With that, mean length is 3 draws, which meets its target of 2 to 4."
    assert "With “old”, mean length is 1 draws, which is below" in rivals[0]
    assert page(three).conclusion[0].startswith("For a fair game choose “new”")
    assert "no candidate is called the best" in page(three, metrics="mean_length").conclusion[-1]


def test_a_listed_setting_is_named_by_what_it_changes():
    changes = [(80, 1), (80, 4), (30, 2)]
    run = sweep(vary=[{"tickets": tickets, "rounds": rounds} for tickets, rounds in changes])
    report = page(run, metrics=["mean_length", "median_length"])
    assert report.conclusion == [
        "Mean length, in draws, rises from 1 to 4 when rounds is 4.",
        "Median length, in draws, rises from 1 to 4 when rounds is 4.",
        "These changes start from 80 tickets and 1 round.",
    ]
    assert report.findings[0].sentences == [
        "The baseline is 80 tickets and 1 round. There it is 1.",
        "When rounds is 4, it is 4, which is higher by 3.",
        "When tickets is 30 and rounds is 2, it is 2, which is higher by 1.",
    ]


def test_with_no_pass_it_names_the_nearest_and_what_to_try():
    run = sweep(vary={"tickets": [5, 25, 90]})
    first, *_, advice = page(run, targets=FAIR).conclusion
    assert first.startswith("Nothing that was tried meets") and first.endswith("is 25 tickets.")
    assert advice == "With 90 tickets it is too high, so try something between the two."
    advice = page(run, targets=FAIR, where={"tickets": 90}).conclusion[-1]
    assert advice.startswith("Try a change to the rules to lower first seat win rate")


def test_across_a_grid_the_best_candidate_is_the_one_that_passes_most():
    rules = {"old": {"rounds": 1}, "new": {"rounds": 3}}
    run = sweep(40, candidates=rules, vary={"tickets": [10, 20]})
    said = page(run, targets={"mean_length": (2, 4)}).conclusion[0]
    assert said.startswith("Choose “new”: it meets the target for mean length in both cases")


@pytest.mark.parametrize(
    ("tickets", "words"), [(20, "is a handicap"), (80, "is an advantage"), (50, "shows no clear")]
)
def test_the_first_seat_is_called_what_it_is(tickets, words):
    assert (
        page(sweep(knobs={"tickets": tickets})).conclusion[0].startswith(f"Sitting first {words}")
    )


def test_it_lists_the_knobs_and_cells_that_differ(tmp_path):
    (tmp_path / "a.csv").write_text("name,worth,size\nCup,4,1\nHat,1,1\nRug,2,2\n")
    (tmp_path / "b.csv").write_text("name,worth,size\nRug,3,2\nCup,2,1\nPot,1,1\n")
    a, b = ({"prizes": tmp_path / name} for name in ("a.csv", "b.csv"))
    rules = {"a": a, "b": b | {"prizes.Rug.worth": 2, "prizes.Cup.size": 5, "rounds": 2}}
    (changes,) = page(sweep(2, candidates=rules), cards=False).background.differences.values()
    cells = ["Cup's size from 1 to 5", "Cup's worth from 4 to 2", "Hat removed", "Pot added"]
    assert sorted(changes) == [*cells, "rounds from 1 to 2"]
    files = sweep(2, vary={"prizes": [a["prizes"], b["prizes"]]})
    assert "Rug's worth from 2 to 3" in str(page(files).all_findings[0])


def test_an_unsure_verdict_gets_more_deals_within_its_budget(tmp_path):
    run = sweep(100, vary={"tickets": [50, 95]}, out=tmp_path)
    assert list(run.scorecard(FAIR)["verdict"]) == ["unsure", "missed"]
    found = page(run, targets=FAIR)
    longer = sweep(400, knobs={"tickets": 50}).scorecard(FAIR).iloc[0]
    assert found.conclusion[0].startswith("Choose 50 tickets")
    assert f"{longer.estimate:.1%} ({longer.low:.1%}" in found.conclusion[1]
    assert "100 deals left 1 setting unsure, so the verdicts there rest on 400 deals" in str(found)
    assert len(run) == len(gl.load(tmp_path)) == 200
    for unsure in (page(run, targets=FAIR, budget=1), page(gl.load(tmp_path), targets=FAIR)):
        assert "it is unsure whether" in unsure.conclusion[0] and "rest on" not in str(unsure)
    with pytest.raises(gl.InputError, match="budget"):
        page(run, budget=0)


def test_trainings_that_leave_it_unsure_are_multiplied_too(monkeypatch):
    monkeypatch.setattr("gamelab.analysis.targets.for_want_of_trainings", lambda *_: np.True_)
    run = sweep(20, bots=["learner(practice=40, trainings=2)"], knobs={"tickets": 60})
    said = " ".join(str(page(run, targets=FAIR, budget=2)).split())
    assert "with 2 trainings left 1 setting unsure" in said and "40 deals with 4 trainings" in said
    assert "trainings=20" not in said and run.plan.cells[0].trainings == 2


def test_the_cases_that_a_sentence_names_are_exactly_those_meant():
    grid = pd.DataFrame(itertools.product(range(1, 7), range(1, 4)), columns=["size", "speed"])

    def meant(text, name, every):
        if not (found := re.search(rf"{name} ((?:\d+(?: to |, | and )?)+)", text)):
            return every
        spans = re.findall(r"(\d+)(?: to (\d+))?", found[1])
        return [n for low, high in spans for n in range(int(low), int(high or low) + 1)]

    rng = np.random.default_rng(1)
    for _ in range(30):
        rows = grid.sample(int(rng.integers(1, 17)), random_state=rng)
        said = sentences.which(rows, grid, list(grid))
        parts = re.split(r"; |, (?=s)| and (?=s)", said)
        named = {
            pair
            for part in parts
            for pair in itertools.product(
                meant(part, "size", range(1, 7)), meant(part, "speed", range(1, 4))
            )
        }
        assert named == set(rows.itertuples(index=False, name=None)), said


def test_figures_that_read_the_same_are_not_called_a_range():
    rows = pd.DataFrame({"size": range(8), "estimate": 0.503 + np.arange(8) * 1e-5})
    said = sentences.levels(rows.assign(low=0.49, high=0.51), ["size"], [], True)
    assert said == ["It is 50.3% (49.0% to 51.0%) in all 8 cases."]
