"""Reviews of tiny games in plain Python, with flaws that are known."""

import pytest

import gamelab as gl
from gamelab import cli
from gamelab.reviews import review
from gamelab.reviews.playing import Session

QUICK = {"budget": 1, "jobs": 1, "progress": False}


class Toss(gl.Game):
    """Each seat keeps its throw, or throws once more. The higher wins."""

    bonus = gl.Knob(0, low=0, high=8, doc="The first seat's.")

    def start(self):
        self._dice = [int(self.rng.integers(12)) for _ in range(2)]

    def view(self, seat):
        return {"die": self._dice[seat]}

    def legal_actions(self):
        return ["keep", "throw", "fumble"]

    def play(self, action):
        again = {"throw": int(self.rng.integers(12)), "fumble": -9}
        self.scores[self.to_act] = again.get(action, self._dice[self.to_act]) + self.rng.random()
        self.to_act += 1
        if self.to_act == 2:
            self.finish(int(self.scores[1] > self.scores[0] + self.bonus))


class Countdown(gl.Game):
    def start(self):
        self.left = 6

    def legal_actions(self):
        return ["1", "2"][: self.left]

    def play(self, action):
        self.left -= int(action)
        if self.left:
            self.to_act = 1 - self.to_act
        else:
            self.finish(self.to_act)


class Standoff(Countdown):
    """Whoever takes two at the last spoils the game for both."""

    zero_sum = False

    def play(self, action):
        super().play(action)
        if not self.left and action == "2":
            self.finish(None)


class Broken(Countdown):
    def play(self, action):
        raise KeyError(action)


def verdicts(found):
    return {(row.kind, row.subject): row.verdict for row in found.findings.itertuples()}


def test_an_unfair_seat_is_found_shown_repaired_and_reported(tmp_path):
    found = gl.review(Toss, knobs={"bonus": 3}, **QUICK)
    flaws = found.findings.query("verdict == 'flaw'")
    assert list(flaws["subject"]) == ["seat_gap with 2 players", "fumble"]
    seats = flaws.iloc[0]
    assert 0.1 < seats["low"] < seats["estimate"] < seats["high"] and seats["repair"] == {
        "bonus": 0
    }
    assert "change bonus from 3 to 0" in seats["sentence"] and len(found.replay(0).actions) == 2
    assert list(found.levels["players"]) == ["random", "beginners", "strong players"]
    page = gl.report(found, tmp_path / "r.html").read_text("utf-8")
    assert page.count("<pre>toss, seed 0, deal") == 2
    assert (
        page.index("Toss has 2 flaws") < page.index("1. The seats are unfair") < page.index("Sound")
    )


def test_a_forced_win_is_called_one():
    first = gl.review(Countdown, **QUICK).findings.iloc[0]
    assert (first["kind"], first["verdict"], first["estimate"]) == ("seats", "flaw", 1)
    assert "a forced win for the second seat" in first["sentence"]


def test_rivals_who_can_all_lose_are_not_taken_for_partners():
    found = verdicts(gl.review(Standoff, **QUICK | {"budget": 0.1}))
    assert ("ending", "no_winner_rate") in found and ("ending", "win_rate") not in found


def test_nothing_rests_on_an_unsettled_learner(strength, monkeypatch):
    strength.is_weak = lambda bot, setting: True
    monkeypatch.setattr(Session, "seconds_left", 1e-9)
    table = (found := gl.review(Countdown, **QUICK)).findings
    assert set(table["verdict"][~table["kind"].isin(["rules", "skill"])]) == {"unsure"}
    assert table["sentence"][0].endswith("A larger budget would let it practise more.")
    assert repr(found).startswith("Countdown could not be judged.")


def test_an_interrupted_review_keeps_its_findings(monkeypatch):
    def interrupt(games):
        raise KeyboardInterrupt

    monkeypatch.setattr(review, "_STRATEGY", [interrupt])
    found = gl.review(Countdown, **QUICK)
    assert found.interrupted and "interrupted" in repr(found)
    assert verdicts(found)["seats", "seat_gap with 2 players"] == "flaw"
    assert verdicts(found)["strategy", "strategy"] == "unsure"


def test_what_the_budget_leaves_is_unsure(monkeypatch):
    monkeypatch.setattr(Session, "seconds_left", -1)
    table = gl.review(Countdown, **QUICK).findings
    assert list(table["verdict"]) == ["unsure"] * 3 + ["sound"]
    assert review._LARGER in table["sentence"][0]


def test_the_command_reports_rules_that_fail(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["review", f"{__file__}:Broken"]) == 0
    said = capsys.readouterr()
    assert "flaw: The game fails the check" in said.err and "KeyError" in said.out
    assert "must be mended first" in (tmp_path / "reports" / "broken-review.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    "options, message",
    [
        ({"budget": 0}, "number of minutes"),
        ({"knobs": {"bonos": 1}}, "Did you mean 'bonus'"),
        ({"targets": {"median_lenght": (1, 2)}}, "Did you mean 'median_length'"),
    ],
)
def test_bad_input_is_refused_before_any_play(options, message):
    with pytest.raises(gl.InputError, match=message):
        gl.review(Toss, **options)
