"""Search does not stall on a free move, and a game that does not end names its moves."""

from itertools import product

import pytest

import gamelab as gl
from gamelab.backends.python import table
from gamelab.engine import playing
from gamelab.games import rulebook
from gamelab.jit.runaway import Runaway
from gamelab.players import search

KINDS = ["nothing", "toggle", "counter", "switch", "reorder"]


class Heap(gl.Game):
    """Take one or two stones, and the last wins. The other moves are free, and keep the turn."""

    stones = gl.Knob(3)
    free = gl.Knob("nothing", choices=[*KINDS, "point", "charge", "trap"])
    draws = gl.Knob(False, doc="Whether the second seat's win is a draw.")

    def start(self):
        self.left, self.marker = self.stones, 0

    def legal_actions(self):
        takes = ["take 1", "take 2"][: self.left]
        if self.free == "trap":
            return ["on", "off"]
        if self.free == "switch":
            return [*takes, "off" if self.marker else "on"]
        if self.free == "reorder" and self.marker:
            return ["shift", *takes]
        if self.free == "charge" and self.marker >= 3:
            takes.append("take 3")
        return takes if self.free == "point" and self.marker == 20 else [*takes, "shift"]

    def play(self, action):
        me = self.to_act
        if not action.startswith("take"):
            if self.free in ("counter", "point", "charge"):
                self.marker += 1
            elif self.free != "nothing":
                self.marker = 1 - self.marker
            self.scores[me] += 10 * (self.free == "point")
            return
        self.left -= int(action[-1])
        if self.left > 0:
            self.to_act = 1 - me
        elif self.draws and me == 1:
            self.finish(None)
        else:
            self.scores[me] += 1
            self.scores[1 - me] -= 1
            self.finish(me)


class ForScore(Heap):
    objective = "score"


class Alone(Heap):
    """Nothing that the one player does can win."""

    seats = 1

    def play(self, action):
        self.marker += 1
        if action != "shift":
            self.finish(None)


@gl.compiled
class Compiled(Heap):
    pass


@gl.compiled
class CompiledForScore(ForScore):
    pass


def games(game, bots="search", deals=3, **knobs):
    return gl.sweep(game, bots=bots, knobs=knobs, deals=deals, jobs=1, progress=False).games


@pytest.mark.parametrize(
    ("game", "free"),
    [(Heap, "counter"), (ForScore, "switch"), *product([Compiled, CompiledForScore], KINDS)],
)
@pytest.mark.parametrize(
    ("stones", "draws", "winner"),
    [(3, False, 1), (4, False, 0), (3, True, -1)],
    ids=["losing", "winning", "drawing"],
)
def test_search_gets_on_with_the_game(game, free, stones, draws, winner):
    played = games(
        game, free=free, stones=stones, draws=draws, deals=1 if game in (Heap, ForScore) else 20
    )
    assert played["length"].mean() <= 4
    if game.objective == "win":  # for score, this budget is too small to be sure of best play
        assert (played["winner"].fillna(-1) == winner).all()


def test_it_does_not_put_off_a_loss_when_it_plays_alone():
    assert (games(Alone)["length"] == 1).all()


def test_it_repeats_a_free_move_that_scores():
    assert (games(CompiledForScore, free="point", stones=1)["length"] == 21).all()


def test_it_repeats_a_free_move_that_leads_to_a_win():
    played = games(Compiled, "search(budget=200)", free="charge")
    assert (played["winner"] == 0).all() and played["length"].max() <= 6


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        (Heap, "random"),
        (Heap, "learner(practice=100, trainings=1)"),
        (Compiled, "random"),
        (Compiled, "learner(practice=100, trainings=1)"),
    ],
)
def test_a_game_that_does_not_end_names_its_moves(game, bot, monkeypatch):
    if game is Heap:  # machine code must not be built, and cached, with these
        monkeypatch.setattr(playing, "MAX_DECISIONS", 300)
        monkeypatch.setattr(table, "MAX_DECISIONS", 300)
    with pytest.raises(gl.PlayError, match=r"not ended .* repeating '(on|off)' and '(on|off)'\."):
        games(game, bot, free="trap")


@pytest.mark.parametrize("game", [Heap, Compiled])
def test_playouts_that_do_not_end_name_their_moves(game, monkeypatch):
    if game is Heap:  # machine code must not be built, and cached, with this
        monkeypatch.setattr(search, "MAX_PLAYOUT", 100)
    with pytest.raises(gl.PlayError, match=r"playouts .* repeating '(on|off)' and '(on|off)'\."):
        games(game, free="trap")


def at_the_limit(state):
    state.start(0, 0)
    return playing.play_on(state, playing.MAX_DECISIONS, False, None)


@pytest.mark.slow
def test_a_game_made_of_kernels_names_its_moves_too():
    rules = rulebook("dilemma")
    runner = rules.compiled_runner(rules.setting(), [[rules.bot("random")] * 2], 0, range(1))
    with pytest.raises(Runaway, match=r"repeating '(cooperate|defect)' and '(cooperate|defect)'"):
        runner.run(at_the_limit)


def test_a_long_round_of_moves_is_cut_short_with_the_commonest_first():
    said = playing.going_round("it goes on", [*"abcdefghijkl", "l"])
    assert "repeating 'l', 'a', 'b', 'c', 'd', 'e', 'f', 'g' and 4 others." in said
