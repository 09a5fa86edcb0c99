"""Flaws in the rules, and the games that show them."""

import gamelab as gl
from gamelab.engine.playing import ENDLESS, going_round
from gamelab.reviews import rules
from gamelab.reviews.playing import Session


class Hoard(gl.Game):
    """It has no prize for a hoard past `prizes`."""

    prizes = gl.Knob(2, low=1, high=40)

    def start(self):
        self.gold, self.turn = [0, 0], 0

    def legal_actions(self):
        return ["save", "spend"]

    def play(self, action):
        me = self.to_act
        if action == "spend":
            self.scores[me] += [n * n for n in range(self.prizes)][self.gold[me]]
        self.gold[me] = 0 if action == "spend" else self.gold[me] + 1
        self.turn, self.to_act = self.turn + 1, 1 - me
        if self.turn == 40:
            self.finish(int(self.scores[1] > self.scores[0]))


class Walls(gl.Game):
    """A wall that is always mended never falls."""

    def start(self):
        self.walls = [4, 4]

    def legal_actions(self):
        return ["attack", "mend"]

    def play(self, action):
        me, self.to_act = self.to_act, 1 - self.to_act
        if action == "mend":
            self.walls[me] = 4
        else:
            self.walls[1 - me] -= 1
        if not all(self.walls):
            self.finish(me)


class Guess(gl.Game):
    def start(self):
        self._prize = int(self.rng.integers(3))

    def legal_actions(self):
        return ["0", "1", "2"]

    def play(self, action):
        self.finish(0 if int(action) == self._prize else 1)


class Forgetful(Guess):
    def redeal(self, seat):
        pass


def session_of(game):
    return Session(gl.games.rulebook(game), 0, 1, False, 60)


def fails_next(match):
    table = match.new_table()
    for move in match.moves:
        table.play(move)
    try:
        table.play("spend")
    except IndexError:
        return True
    return False


def test_a_failed_check_has_a_game_that_stops_where_it_fails(reviewed, tmp_path):
    found, _ = reviewed(Hoard)
    assert "IndexError" in found.findings["sentence"][0]
    assert fails_next(found.replay(0).match)
    assert "<pre>hoard, seed 0" in gl.report(found, tmp_path / "r.html").read_text("utf-8")


def test_a_crash_that_even_chances_never_reach_has_a_game_too(reviewed):
    found, _ = reviewed(Hoard, prizes=15)
    [flaw] = found.findings.query("verdict == 'flaw'")["sentence"]
    assert "IndexError" in flaw and fails_next(found.replay(0).match)


def test_a_game_that_never_ends_is_shown_going_round():
    session = session_of(Walls)
    error = gl.PlayError(f"learner could not practise: {going_round(ENDLESS, ['mend'])}")
    found = rules.failure(session, {}, error)
    assert found.kind == "ending" and "practise" not in found.sentence
    assert "keeps repeating 'mend'" in found.sentence
    assert len(moves := found.game().actions) == 50 and moves.count("mend") > 25


def test_a_secret_is_a_flaw_only_if_a_redeal_was_meant_to_hide_it():
    [plain], [forgetful] = (rules.checks(session_of(game), {}) for game in (Guess, Forgetful))
    assert plain.verdict == "sound" and "search cannot play it yet" in plain.sentence
    assert (forgetful.verdict, forgetful.subject) == ("flaw", "search sees no secret")


def test_the_learner_does_not_look_ahead_at_a_secret():
    run = gl.sweep(Guess, bots=["learner(practice=500, trainings=1)"], deals=200, progress=False)
    assert run.summary("first_seat_win_rate")["estimate"][0] < 0.5
