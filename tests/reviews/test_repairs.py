"""The search for a repair, with made-up games in place of trained ones."""

from types import SimpleNamespace

import pytest

import gamelab as gl
from gamelab.reviews import repairs
from gamelab.reviews.findings import Finding, verdict_of
from gamelab.reviews.playing import Session


def gap(size):
    verdict = verdict_of(size - 0.02, size + 0.02, 0.1)
    return Finding("seats", "gap", verdict, "", (size, size - 0.02, size + 0.02), size=size, aim={})


@pytest.fixture
def sought(monkeypatch):
    """The flaw and the trials, given what the tuner suggests and the gap under any knobs."""

    def games(session, knobs, learner=None, level=None):
        setting, afresh = session.game.setting(knobs), learner and learner.start is None
        return SimpleNamespace(
            session=session, knobs=knobs, setting=setting, afresh=afresh, weights=1, doubt="",
            seconds_for=lambda deals: 0,
        )  # fmt: skip

    def sought(suggested, gap_at, known=None, **knobs):
        def tuned(now, vary, flaw, deals):
            new = (
                one for one in suggested if one.keys() <= {*vary} and now.knobs | one != now.knobs
            )
            return next(new, {})

        def judge(tried, is_slow):
            if is_slow:
                is_luck = tried.setting["fold_raises"]
                return [Finding("skill", "win_rate", "flaw" if is_luck else "sound", "")]
            trials.append(tried.knobs)
            return [gap(gap_at(tried))]

        monkeypatch.setattr(repairs, "_tuned", tuned)
        flaw, trials = gap(0.6), []
        start = games(Session(gl.games.rulebook("lien"), 0, 1, False, 300), knobs)
        repairs.Repair(start, flaw, [], judge).seek(known or {})
        return flaw, trials

    monkeypatch.setattr(repairs, "Games", games)
    return sought


def test_a_change_that_is_no_help_is_not_built_on(sought):
    suggested = [{"may_walk": True}, {"may_pass": False}]
    flaw, trials = sought(suggested, lambda tried: 0.59 if tried.setting["may_pass"] else 0)
    assert flaw.repair == {"may_pass": False} and trials[:2] == suggested


@pytest.mark.parametrize("by_habit", [0.2, 0.6])
def test_a_fresh_learner_has_the_last_word(sought, by_habit):
    flaw, trials = sought([{"may_walk": True}], lambda tried: 0 if tried.afresh else by_habit)
    assert flaw.repair == {"may_walk": True} and len(trials) == 2


def test_a_repair_for_another_player_count_is_tried_first(sought):
    flaw, trials = sought([{"may_walk": True}], lambda tried: 0, known={"chips": 60})
    assert trials == [flaw.repair] == [{"chips": 60}]


def test_a_change_is_moved_back_while_it_still_mends(sought):
    flaw, _ = sought([{"chips": 90}], lambda tried: 0 if tried.setting["chips"] >= 60 else 0.6)
    assert flaw.repair == {"chips": 60} and "chips from 50 to 60" in flaw.remedy


def test_a_limit_is_tried_where_it_binds_but_not_at_nothing():
    game = gl.games.rulebook("lien")
    games = SimpleNamespace(session=SimpleNamespace(game=game), setting=game.setting({}))
    assert 2 in repairs._near_and_far(games, "max_chain")
    assert min(repairs._near_and_far(games, "hand_limit")) == 1


def test_a_change_that_leaves_no_room_for_skill_is_no_repair(sought):
    flaw, _ = sought([{"fold_raises": True}, {"may_walk": True}], lambda tried: 0)
    assert flaw.repair == {"may_walk": True}


def test_a_change_that_leaves_it_unsure_is_only_a_hint(sought):
    flaw, _ = sought([{"may_walk": True}], lambda tried: 0.1)
    assert flaw.repair is None and flaw.remedy.startswith("It may help to change may walk")


def test_a_flaw_that_was_there_before_does_not_bar_a_repair(sought):
    flaw, _ = sought([{"may_walk": True}], lambda tried: 0, fold_raises=True)
    assert flaw.repair == {"fold_raises": True, "may_walk": True}
