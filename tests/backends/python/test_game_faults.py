"""Slips in users' games. Each is harmless or refused, and sound games pass `check_game`."""

import random
import re
import signal
import sys
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.backends.llvm.runtime import heap
from gamelab.cli import main


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 20, "jobs": 1, "progress": False} | options)


def failures(game):
    return " ".join(f"{name}: {why}" for name, why in gl.check_game(game, deals=4).failures.items())


class HighCard(gl.Game):
    """Each has five cards, and bets on whose best is higher. It is sound."""

    def start(self):
        self.deck, self.log, self.turn = list(range(52)), [], 0
        self.rng.shuffle(self.deck)
        self.hands = [[self.deck.pop() for _ in range(5)] for _ in range(2)]

    def legal_actions(self):
        return ["mine", "theirs"]

    def view(self, seat):
        return {"hand": self.hands[seat]}

    def redeal(self, seat):
        self.deck += self.hands[1 - seat]
        self.rng.shuffle(self.deck)
        self.hands[1 - seat] = [self.deck.pop() for _ in range(5)]

    def play(self, action):
        me, self.turn, self.to_act = self.to_act, self.turn + 1, 1 - self.to_act
        self.log.append(action)
        if self.turn == 2:
            ahead = max(self.hands[me]) > max(self.hands[1 - me])
            self.finish(me if ahead == (action == "mine") else 1 - me)


class NoRedeal(HighCard):
    def redeal(self, seat):
        pass


class DeckOnly(HighCard):
    def redeal(self, seat):
        self.rng.shuffle(self.deck)
        self.rng.shuffle(self.hands[1 - seat])


class Shells(gl.Game):
    def start(self):
        self._pea = int(self.rng.integers(5))

    def legal_actions(self):
        return list("01234")

    def play(self, action):
        self.finish(int(int(action) != self._pea))


@gl.compiled
class FastShells(Shells):
    pass


class Pennies(Shells):
    def start(self):
        self.pending = None

    def view(self, seat):
        return {}

    def redeal(self, seat):
        pass

    def play(self, action):
        if self.pending is None:
            self.pending, self.to_act = action, 1
        else:
            self.finish(int(action == self.pending))


@pytest.mark.parametrize(
    ("game", "secret"),
    [
        (NoRedeal, "hands"),
        (DeckOnly, "hands"),
        (Shells, "_pea"),
        (FastShells, "_pea"),
        (Pennies, "pending"),
    ],
)
def test_a_secret_that_search_would_see_is_found_and_refused(game, secret):
    assert f"'s {secret}, which seat" in failures(game)
    with pytest.raises(gl.InputError, match=f"search would see .*{secret}"):
        sweep(game, bots=["search"])
    assert sweep(game, bots=["random"]).finished


class Cup:
    def __init__(self, game, rng):
        self.game, self.rng = game, rng


class Guess(Shells):
    source = gl.Knob("own", choices=("own", "numpy", "python"))

    def start(self):
        seed = int(self.rng.integers(2**32))
        others = {"numpy": np.random.default_rng(seed), "python": random.Random(seed)}
        self.cup = Cup(self, others.get(self.source, self.rng))

    def play(self, action):
        self.finish(int(int(action) != int(5 * self.cup.rng.random())))


class Effects(Shells):
    counts = ["damage", "hits"]

    def start(self):
        self.damage, self.hits, self.pile = 0, 0, []
        self._push, self._hit = self.pile.append, lambda amount: self.hit(amount)

    def hit(self, amount):
        self.damage += min(amount, 1)

    def play(self, action):
        self._hit(int(action))
        self._push(action)
        self.hits, self.to_act = len(self.pile), 1 - self.to_act
        if self.hits >= 4:
            self.finish(self.damage % 2)


class Cached(Shells):
    size = gl.Knob(3, low=1, high=9)
    deck = None
    order = [0, 1, 2, 3]

    def start(self):
        if Cached.deck is None:
            Cached.deck = list(range(self.size))

    def play(self, action):
        self.rng.shuffle(self.order)
        self.scores[:] = len(self.deck), self.order[0]
        self.finish(0)


class FromASet(Shells):
    def start(self):
        self.hand = ["fox", "owl", "elk", "fox", "bat", "yak"]

    def legal_actions(self):
        return list(set(self.hand))

    def play(self, action):
        self.finish(int(action < "f"))


class DealtFromASet(FromASet):
    def legal_actions(self):
        return self.hand[:3]

    def start(self):
        self.hand = list({"fox", "owl", "elk", "bat", "yak", "ant", "emu"})


@pytest.mark.parametrize("game", [HighCard, Guess, Effects, FromASet])
def test_a_sound_game_passes(game):
    assert not failures(game)


def test_search_cannot_read_the_future_from_another_generator():
    run = sweep(
        Guess, lineups=[("search", "random")], vary={"source": ["numpy", "python"]}, deals=60
    )
    assert run.summary("first_seat_win_rate").estimate.max() < 0.4


def test_playouts_leave_the_real_game_alone():
    games = sweep(Effects, bots=["search"], deals=4).games
    assert games.damage.max() <= 4 and set(games.hits) == {4}


def test_nothing_on_the_class_passes_between_games_or_settings():
    gl.start(Cached)
    run = sweep(Cached, vary={"size": [5, 2]}, bots=["random", "search(budget=5)"])
    assert list(run.summary("mean_score", where={"seat": 0}).estimate) == [5, 2]
    assert_frame_equal(
        run.seats, sweep(Cached, vary={"size": [2, 5]}, bots=["search(budget=5)", "random"]).seats
    )
    assert (Cached.deck, Cached.order) == (None, [0, 1, 2, 3])


def test_a_global_that_remembers_another_setting_is_found():
    decks = []

    class Forgetful(Shells):
        size = gl.Knob(3, low=1, high=9)

        def start(self):
            decks.append(self.size)
            self.cards = decks[0]

        def play(self, action):
            self.finish(0)

    assert "plays differently after another setting" in failures(Forgetful)


def test_the_order_of_a_set_is_mended_or_refused():
    assert gl.start(FromASet).legal_actions() == ["bat", "elk", "fox", "owl", "yak"]
    assert "use sorted" in failures(DealtFromASet)
    with pytest.raises(gl.InputError, match="differently in each Python process"):
        sweep(DealtFromASet)


def test_one_declaration_may_make_two_knobs():
    class Colours(Shells):
        red = blue = gl.Knob(0)

        def play(self, action):
            self.scores[:] = self.red, self.blue
            self.finish(0)

    assert list(sweep(Colours, knobs={"red": 4}, deals=1).seats.score) == [4, 0]


def test_a_misspelt_end_or_choice_is_not_a_silent_zero():
    class Bust(Effects):
        metrics = {"busts": gl.rate("end == 'bsut'")}

    assert "looks for the end 'bsut'" in failures(Bust)
    with pytest.warns(UserWarning, match="looks for the end 'bsut'.*These had: win"):
        sweep(Bust).summary("busts")
    with pytest.raises(gl.InputError, match="Did you mean"):
        gl.start(type("Odd", (Guess,), {"metrics": {"odd": gl.rate("source == 'nunpy'")}}))


def test_every_seat_and_the_ends_of_the_knobs_are_checked():
    class Lopsided(HighCard):
        def view(self, seat):
            return {"hand": self.hands[seat], "odd": {1} if seat else 0}

    class Thin(Effects):
        piles = gl.Knob(3, low=0, high=9)

        def hit(self, amount):
            self.damage += amount // self.piles

    assert "view of seat 1 must be" in failures(Lopsided)
    assert re.search(r"ZeroDivisionError.* in hit\) \(at piles = 0\)", failures(Thin))


@pytest.mark.parametrize("bot", ["random", "search", "learner"])
@pytest.mark.parametrize("method", ["view", "legal_actions", "play"])
def test_an_error_in_the_rules_is_blamed_on_them_at_their_own_line(method, bot):
    def broken(self, *given):
        return np.random.default_rng(0).choice([])

    game = type("Odd", (HighCard,), {method: broken})
    line = broken.__code__.co_firstlineno + 1
    blamed = "learner could not practise odd" if bot == "learner" else "The rules of odd"
    with pytest.raises(gl.PlayError, match=rf"{blamed}.*faults.py, line {line}, in broken"):
        sweep(game, bots=[bot])
    assert f"line {line}, in broken" in failures(game)


@pytest.mark.parametrize("bot", ["random", "search"])
def test_an_error_in_compiled_rules_is_traced_to_its_line(bot):
    @gl.compiled
    class Over(gl.Game):
        def start(self):
            self.place = 0

        def legal_actions(self):
            return ["go", "stay"]

        def play(self, action):
            self.place += self.rng.integers(2)
            self.scores[self.place] += 1

    line = Over.play.__code__.co_firstlineno + 2
    with pytest.raises(gl.PlayError, match=rf"The rules of over.*IndexError.*line {line}, in play"):
        sweep(Over, bots=[bot])


@gl.compiled
class Endless(gl.Game):
    stuck = gl.Knob(False)

    def start(self):
        self.laps = 0

    def legal_actions(self):
        return ["go", "stay"]

    def play(self, action):
        while self.stuck:
            self.laps += 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "stuck", "cause"),
    [
        ("random", False, "not ended after"),
        ("search", False, "playouts do not end"),
        ("random", True, r"test_game_faults.py, line \d+: .*a loop does not end"),
    ],
)
def test_a_compiled_game_that_never_finishes_is_stopped(bot, stuck, cause):
    with pytest.raises(gl.PlayError, match=f"The rules of endless.*{cause}"):
        sweep(Endless, bots=[bot], knobs={"stuck": stuck})


def a_thread_is_playing():
    """Or compiling, in which numba swaps sys.stdout and would spoil the next test's capture."""
    stacks = map(traceback.extract_stack, sys._current_frames().values())
    return any(
        frame.name == "play_deals" or "numba" in frame.filename
        for stack in stacks
        for frame in stack
    )


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_leaves_no_compiled_code_running(jobs, monkeypatch):
    monkeypatch.setattr(heap, "MAX_LAPS", 2**62)
    game = type("Longer", (Endless,), {})
    with pytest.raises(gl.PlayError):
        sweep(game)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(
        0.5, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)
    ).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            sweep(game, knobs={"stuck": True}, jobs=jobs)
    finally:
        signal.signal(signal.SIGINT, usual)
    deadline = time.monotonic() + 60
    while a_thread_is_playing():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_bot_that_exits_fails_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text("import sys\ndef quits(view, actions, rng):\n    sys.exit(0)")
    Path("one.toml").write_text('game = "forecast"\nbots = ["bot.py:quits"]')
    assert main(["run", "one.toml"]) == 2
    assert "SystemExit: 0 (bot.py, line 3" in capsys.readouterr().err


class Tricks(gl.Game):
    """It runs out of moves, and never calls finish."""

    def start(self):
        self.left = list("abcd")

    def legal_actions(self):
        return self.left

    def play(self, action):
        self.left = [card for card in self.left if card != action]
        self.to_act = 1 - self.to_act


def line_of(method):
    return rf"\(test_game_faults.py, line {method.__code__.co_firstlineno}, in {method.__name__}\)"


def first(view, actions, rng):
    return actions[0]


@pytest.mark.parametrize("bot", ["random", "search", "learner(practice=99, trainings=1)", first])
def test_a_game_that_runs_out_of_moves_is_told_to_finish(bot):
    with pytest.raises(gl.PlayError, match=f"self.finish.*{line_of(Tricks.legal_actions)}") as why:
        sweep(Tricks, bots=[bot])
    assert "The bot" not in str(why.value)


def test_a_forgotten_verb_is_named():
    class Unmarked(gl.Game):
        def start(self):
            pass

        def legal_actions(self):
            return ["give up"]

        def give_up(self):
            self.finish(None)

    half = type("Half", (Unmarked,), {"wait": gl.verb(lambda self: None)})
    for game, error in ((Unmarked, gl.InputError), (half, gl.PlayError)):
        with pytest.raises(error, match=f"@gl.verb above.*give_up {line_of(Unmarked.give_up)}"):
            sweep(game)


class Silent(Tricks):
    def legal_actions(self):
        pass


class Unseated(Tricks):
    def play(self, action):
        self.to_act += 1


@pytest.mark.parametrize(
    ("game", "cause", "method"),
    [(Silent, "must return or yield", "legal_actions"), (Unseated, "to_act is 2", "play")],
)
def test_a_fault_that_is_found_after_a_method_returns_names_that_method(game, cause, method):
    with pytest.raises(gl.PlayError, match=f"{cause}.*{line_of(getattr(game, method))}"):
        sweep(game)


class Aliased(Tricks):
    def legal_actions(self):
        moves = self.left
        moves.append("pass")
        return moves

    def play(self, action):
        self.finish(max(map(ord, self.left)) % 2)


class Fickle(Shells):
    def legal_actions(self):
        return [str(self.rng.integers(100))]


class Judged(Tricks):
    def is_legal(self, action):
        return action in self.left


class Mirrored(gl.Game):
    """`top` copies a hidden card, which search deals again."""

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")

    def start(self):
        self.deck.add(range(9))
        self.deck.shuffle()
        self.deck.deal(self.hand, 3)
        self.top = self.deck[-1]

    def legal_actions(self):
        return ["0", "1"]

    def play(self, action):
        self.deck.move(self.top, self.hand[int(action)])
        self.finish(int(action))


@pytest.mark.parametrize(
    ("game", "bot", "cause"),
    [
        (Aliased, "random", f"legal_actions changed .* left {line_of(Aliased.legal_actions)}"),
        (Aliased, "learner(practice=99, trainings=1)", "legal_actions changed"),
        (Fickle, "random", f"legal_actions gave other moves.*{line_of(Fickle.legal_actions)}"),
        (Judged, "random", "the game lists no action for seat 0, but finish was not called"),
        (Mirrored, "search", r"the rules fail once search has dealt again.*line \d+, in play"),
    ],
)
def test_an_error_leads_with_the_check_that_explains_it(game, bot, cause):
    with pytest.raises(
        (gl.PlayError, gl.IllegalAction), match=f"^The likely cause is that {cause}"
    ):
        sweep(game, bots=[bot])


def test_a_bot_that_cannot_be_sent_to_workers_says_to_use_one_job():
    lock = threading.Lock()

    def careful(view, actions, rng):
        with lock:
            return actions[0]

    with pytest.raises(gl.InputError, match="Use jobs=1"):
        sweep(Shells, bots=[careful], jobs=2)
