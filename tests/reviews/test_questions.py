"""Games of other kinds, whose right verdicts are plain."""

from types import SimpleNamespace

import pandas as pd
import pytest

import gamelab as gl
from gamelab.reviews import cards, review


class Errands(gl.Game):
    """Two errands each. The two mines are just as good, and the well is worth `well`."""

    well = gl.Knob(0, low=0, high=6)

    def start(self):
        self.turn, self.fair = 0, int(self.rng.integers(9))

    def legal_actions(self):
        return ["visit east mine", "visit west mine", "visit well", "visit fair"]

    def play(self, action):
        gains = {"visit well": self.well, "visit fair": self.fair}
        self.scores[self.to_act] += gains.get(action, 4) + 4 * self.rng.random()
        self.turn, self.to_act = self.turn + 1, 1 - self.to_act
        self.fair = int(self.rng.integers(9))
        if self.turn == 4:
            self.finish(int(self.scores[1] > self.scores[0]))


class Parry(gl.Game):
    """The first seat wins only if the second slips, which it need never do."""

    def start(self):
        pass

    def legal_actions(self):
        return ["parry", "slip"] if self.to_act else ["thrust"]

    def play(self, action):
        if self.to_act:
            self.finish(0 if action == "slip" else None)
        self.to_act = 1


class Tug(gl.Game):
    """Two teams of two. A team that pulls harder wins, and hardly ever by a mile."""

    seats, teams = 4, 2

    def start(self):
        self.rope, self.pulls = self.rng.normal(), 0

    def legal_actions(self):
        return ["pull", "rest"]

    def play(self, action):
        self.rope += (action == "pull") * (1 if self.to_act % 2 else -1)
        self.pulls, self.to_act = self.pulls + 1, (self.to_act + 1) % 4
        winners = [1, 3] if self.rope > 0 else [0, 2]
        if abs(self.rope) > 4.5:
            self.finish(winners, end="mile")
        elif self.pulls >= 4 and (self.pulls == 8 or self.rng.random() < 0.5):
            self.finish(winners, end="inch")


@pytest.mark.slow
def test_a_useless_move_is_named_but_not_one_of_two_that_are_as_good(reviewed, monkeypatch):
    monkeypatch.setattr(review._Reviewer, "_repairs", lambda self: ())
    found, by_key = reviewed(Errands, budget=2)
    assert [one.subject for one in found.ranked if one.verdict == "flaw"] == ["visit well"]
    options = {"targets": by_key["strategy", "visit well"].aim, "deals": 300, "progress": False}
    assert gl.tune(Errands, vary={"well": [1, 4]}, bots=["random"], **options).changes == {
        "well": 4
    }


def test_a_game_that_good_players_draw_is_no_forced_win(reviewed):
    _, by_key = reviewed(Parry)
    assert by_key["ending", "no_winner_rate"].verdict == "flaw"
    seats = by_key["seats", "seat_gap with 2 players"]
    assert seats.verdict == "sound" and "forced" not in seats.sentence


def test_teams_change_together_and_their_ends_are_ways_to_win(reviewed):
    _, by_key = reviewed(Tug)
    skill = by_key["skill", "win_rate"]
    assert "Even is 50%" in skill.sentence and skill.figure[0] > 0.2
    assert by_key["ending", "inch"].verdict == "sound"
    assert by_key["ending", "mile"].figure[0] < 0.02


@pytest.mark.slow
def test_a_second_look_takes_the_place_of_a_close_call(reviewed, monkeypatch):
    said = []
    monkeypatch.setattr(
        review._Reviewer, "_repairs", lambda self: said.append([*self._review.found]) or ()
    )
    reviewed(Tug, budget=0.5)
    first, second = ({one.key: one for one in found} for found in said)
    assert len(said[0]) == len(said[1]) and first.keys() == second.keys()
    close = [key for key, one in first.items() if one.verdict == "unsure" and key[0] != "strategy"]
    assert close and all(second[key] is first[key] for key in first.keys() - {*close})
    for key in close:
        (_, low, high), (_, new_low, new_high) = first[key].figure, second[key].figure
        assert new_high - new_low < high - low


class Classes(gl.Game):
    """The ogre always beats the others, between whom a coin decides as they move."""

    hero = gl.Faction(["Knight", "Rogue", "Ogre"])

    def start(self):
        pass

    def legal_actions(self):
        return ["heads", "tails"]

    def play(self, action):
        names = [str(one) for one in self.hero]
        coin = (int(self.rng.integers(2)) + (action == "heads")) % 2
        self.finish(names.index("Ogre") if "Ogre" in names else coin)


@pytest.mark.slow
def test_a_strong_faction_is_not_also_blamed_on_the_deal(reviewed):
    _, by_key = reviewed(Classes)
    assert by_key["faction", "Ogre"].verdict == "flaw"
    assert by_key["skill", "luck of the deal"].figure[0] < 0.3


def test_a_card_that_nobody_saw_is_not_judged():
    table = pd.DataFrame({"card": ["Smite", "Throne"], "flag": "never offered", "seen": [0, 1]})
    table = table.reindex(columns=[*table, "worth", "worth_low", "worth_high", "least", "most"])
    table.attrs = {"faction": None, "staples": [], "pairs": [], "changes": []}
    moves = pd.DataFrame({"game_id": [0], "move": "pass", "won": True})
    games = SimpleNamespace(moves=moves, example=lambda ids: None, knobs={})
    found = {one.subject: one.verdict for one in cards.cards(games, table, "")}
    assert found == {"Smite": "unsure", "Throne": "flaw"}
