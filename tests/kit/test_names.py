"""A game may override the kit's helpers. The names that the engine reads are reserved."""

import re
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.kit.declared import RESERVED_NAMES


class Once(gl.Game):
    def start(self):
        pass

    def legal_actions(self):
        return ["go"]

    def play(self, action):
        self.finish(0)


def sets_objective(self):
    self.objective = "score"


def sets_teams(self):
    self.teams = 2


def learner(view, actions, rng):
    return actions[0]


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ({"objective": gl.Knob(3)}, "objective"),
        ({"objective": lambda self: 3}, "objective"),
        ({"objective": "Be the first to 100."}, "objective"),
        ({"start": sets_objective}, "objective"),
        ({"teams": gl.Knob(2)}, "teams"),
        ({"teams": {"red": [0]}}, "teams"),
        ({"start": sets_teams}, "teams"),
        ({"box_": gl.Pile()}, "box_"),
        ({"setup": gl.Knob(1)}, "setup"),
        ({"game": gl.Knob(1)}, "game"),
        ({"bots": [learner]}, "learner"),
        ({"metrics": {"drama": gl.mean("length")}}, "drama"),
    ],
)
def test_a_clash_is_refused_by_name(members, name):
    with pytest.raises(gl.InputError, match=f"{name}.*[Rr]ename"):
        gl.start(type("Mine", (Once,), members))


def test_the_manual_lists_the_reserved_names():
    manual = (Path(__file__).parents[2] / "docs" / "own-games.md").read_text("utf-8")
    listed = re.findall(r"`(\w+)`", manual.partition("### Reserved names")[2])
    assert {name for name in RESERVED_NAMES if name[0] != "_"} <= {*listed}


class OwnHelpers(Once):
    actions = gl.Knob(2, low=1, high=5)

    def log(self, text):
        self.scores[0] += len(text)

    def count(self, name):
        self.scores[0] += 0.5

    def teammates(self):
        return self.actions

    def play(self, action):
        self.log(f"{action}!")
        self.count("cards")
        self.scores[1] = self.teammates()
        self.finish(0)


@pytest.mark.parametrize("game", [OwnHelpers, gl.compiled(type("Fast", (OwnHelpers,), {}))])
def test_a_games_own_helpers_are_called_and_a_knob_may_be_called_actions(game):
    seats = gl.sweep(game, deals=1, progress=False).seats
    assert list(seats.score) == [3.5, 2] and "cards" not in seats
