"""Running a `gl.Game` that is written in plain Python."""

import re
from copy import copy, deepcopy
from dataclasses import replace
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from gamelab.engine import search, user_code
from gamelab.engine.bots import Bot
from gamelab.engine.csv_knob import CsvKnob, sheet_of
from gamelab.engine.errors import IllegalAction, InputError, brief, whole
from gamelab.engine.game import Game
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.luck import BOTS, DECK, NOISE, branch, generator
from gamelab.engine.metrics import SHARED_METRICS, Metric
from gamelab.engine.notation import checked_keys
from gamelab.engine.outline import Outline
from gamelab.engine.records import knobs_of
from gamelab.engine.rulebook import Player, Rulebook
from gamelab.engine.state import MAX_SEATS
from gamelab.engine.table import Table

SEARCH_BUDGET = 60


def random(view: Any, actions: Any, rng: Any) -> Any:
    """Any listed action, each as likely as the next."""
    return actions[rng.integers(len(actions))]


def rewrites(game: type[Game], method: str) -> bool:
    return getattr(game, method, None) is not getattr(Game, method, None)


class Declared:
    """What a game class declares, checked."""

    def __init__(self, game: type[Game], methods: tuple[str, ...]) -> None:
        self.name = game.name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", game.__name__).lower()
        self.doc = " ".join((game.__doc__ or "").split("\n\n")[0].split())
        for method in methods:
            if not rewrites(game, method):
                raise InputError(f"{game.__name__} needs a method called {method}.")
        self.knobs: dict[str, Knob[Any]] = knobs_of(game)
        for name, knob in self.knobs.items():
            if hasattr(Game, name) or name in Game.__annotations__:
                raise InputError(
                    f"{game.__name__}: gl.Game uses the name {name}. Rename that knob."
                )
            knob.check(knob.default)
        seats = game.seats
        if isinstance(seats, str):
            if seats not in self.knobs:
                raise InputError(f"{game.__name__}.seats is {seats!r}, but there is no such knob.")
            seats = self.knobs[seats].high  # type: ignore[assignment]
        self.max_seats = whole(f"The most seats of {game.__name__}", seats, 1, MAX_SEATS)
        for listing in ("bots", "counts", "seat_counts"):
            if not isinstance(getattr(game, listing), list | tuple):
                raise InputError(f"{game.__name__}.{listing} must be a list.")
        for name, metric in game.metrics.items():
            if not isinstance(metric, Metric):
                raise InputError(f"The metric {name} must be made by gl.rate or gl.mean.")
        # A game's first metric is its headline.
        headline = {"first_seat_win_rate": SHARED_METRICS["first_seat_win_rate"]}
        self.metrics = {**game.metrics, **headline, **SHARED_METRICS, **game.metrics}
        self.bots = [user_code.bot_from(bot) for bot in game.bots]
        self.default_bots = tuple(bot.name for bot in self.bots) or ("random",)
        if len(set(self.default_bots)) < len(self.default_bots):
            raise InputError(f"Two of {game.__name__}'s bots have one name.")
        self.mechanics = {
            name: " ".join((use.__doc__ or "").split()) for name, use in game.mechanics.items()
        }


class PythonGame(Rulebook):
    def __init__(self, game: type[Game], version: str) -> None:
        declared = Declared(game, ("start", "legal_actions", "play"))
        self.users_code, self.name, self.doc = game, declared.name, declared.doc
        self.knobs, self.seat_count = declared.knobs, game.seats
        self.default_bots, self.mechanics = declared.default_bots, declared.mechanics
        bots = [user_code.bot_from(random), *declared.bots]
        # With no way to forget the hidden things, search would see them.
        self.can_imagine = rewrites(game, "redeal") or not rewrites(game, "view")
        if self.can_imagine:
            bots.append(search.search_bot(SEARCH_BUDGET, version))
        self.bots = {bot.name: _uncompiled(bot) for bot in bots}
        self.outline = Outline(
            self.name,
            version,
            declared.max_seats,
            game.length_unit,
            bool(game.zero_sum),
            dict.fromkeys(["length", *game.counts], "float"),
            dict.fromkeys(["score", *game.seat_counts], "float"),
            declared.metrics,
        )
        self.check_names()

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonGame, (self.users_code, self.outline.version)

    def with_knobs(self, setting: Setting) -> Game:
        game = self.users_code()
        for name, knob in self.knobs.items():
            setattr(
                game, name, sheet_of(setting[name]) if isinstance(knob, CsvKnob) else setting[name]
            )
        return game

    def check(self, setting: Setting) -> None:
        self.with_knobs(setting).check()

    def table(self, setting: Setting, luck: int, setup: Any = None) -> "PythonTable":
        return PythonTable(self, setting, luck, setup)

    def bot(self, wanted: Any, folder: Path | None = None) -> Bot:
        return _uncompiled(super().bot(wanted, folder))

    def own_player(self, bot: Bot, table: "PythonTable", seat: int) -> Player:
        """Search: the same halving as in compiled games, with random playouts."""
        rng = SimpleNamespace(state=branch(table._luck, BOTS + seat))
        chair = SimpleNamespace(mind=SimpleNamespace(rng=rng, **bot.arguments(table._setting)))

        def try_move(chair: Any, desk: Any, move: str, luck: int) -> float:
            world, dice = table._imagined(seat, luck), generator(luck, NOISE)
            assert world is not None
            for _ in range(search.MAX_PLAYOUT):
                world._make(move)
                if world.over:
                    return 0.5 if world.winner is None else float(world.winner == seat)
                move = random(None, world._legal_actions(), dice)
            return 0.5

        def choose() -> str:
            legal = table.legal_actions()
            moves = [move for move in legal if not table._uses(move, bot.without)] or legal
            desk = SimpleNamespace(moves=moves, worth=[0.0] * len(moves))
            return search.halving(lambda chair, moves: len(moves), try_move)(chair, desk)

        return choose


def _uncompiled(bot: Bot) -> Bot:
    return replace(bot, kind="python") if bot.kind == "compiled" else bot


class PythonTable(Table):
    def __init__(self, rules: PythonGame, setting: Setting, luck: int, setup: Any) -> None:
        super().__init__(rules, setting, luck)
        self._rules, self._moves = rules, 0
        game = self._game = rules.with_knobs(setting)
        game.rng, game.to_act = generator(luck, DECK), 0
        game.scores, game.length = [0] * self._seats, 0
        game.start()
        if setup is not None:
            vars(game).update(deepcopy(dict(checked_keys(setup, game.snapshot(), "setup"))))
        self._check_turn()

    @property
    def to_act(self) -> int | None:
        return None if self._game.to_act is None else int(self._game.to_act)

    def _check_turn(self) -> None:
        seat, finished = self._game.to_act, hasattr(self._game, "_outcome")
        if finished:
            self._game.to_act = None  # the turn may have been passed on after finish
        elif seat is None:
            raise ValueError("to_act is None, but finish was not called")
        elif seat not in range(self._seats):
            raise ValueError(f"to_act is {brief(seat)}, which is not one of {self._seats} seats")

    def snapshot(self) -> dict[str, Any]:
        return _fresh(self._game.snapshot())

    def _view(self, seat: int) -> Any:
        return _fresh(self._game.view(seat))

    def _legal_actions(self) -> list[str]:
        actions = list(self._game.legal_actions())
        for action in actions:
            if not isinstance(action, str):
                raise TypeError(f"actions must be text, so write str({brief(action)})")
        return actions

    def _play(self, action: str) -> None:
        if not self._game.is_legal(action):
            legal = self._legal_actions()
            alike = [one for one in legal if " ".join(one.lower().split()) == action.lower()]
            if len(alike) != 1 or not self._game.is_legal(alike[0]):
                more = ", ..." if len(legal) > 20 else "."
                raise IllegalAction(
                    f"that is not legal now. Choose from: {', '.join(legal[:20])}{more}"
                )
            action = alike[0]
        self._make(action)

    def _make(self, action: str) -> None:
        self._game.play(action)
        self._moves += 1
        self._check_turn()

    def _uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        tests = self._rules.users_code.mechanics
        return any(tests[name](self._view(self.to_act or 0), action) for name in mechanics)

    def _copy(self, luck: int | None = None) -> "PythonTable":
        twin = copy(self)
        # Knobs never change, and may hold a whole file.
        shared = {id(value): value for value in map(vars(self._game).get, self._rules.knobs)}
        if luck is not None:
            shared[id(self._game.rng)] = generator(luck, DECK)
        twin._game = deepcopy(self._game, shared)
        return twin

    def _imagined(self, seat: int, luck: int) -> "PythonTable | None":
        if not self._rules.can_imagine:
            return None
        twin = self._copy(luck)
        twin._game.redeal(seat)
        return twin

    @property
    def winner(self) -> int | None:
        winner = self._game._outcome[0] if self.over else None
        return None if winner is None else int(winner)

    def _row(self) -> dict[str, Any]:
        game = self._game
        counts = {name: getattr(game, name) for name in game.counts}
        counts["length"] = game.length or self._moves
        for name in ("score", *game.seat_counts):
            values = getattr(game, "scores" if name == "score" else name)
            if not hasattr(values, "__len__") or len(values) != self._seats:
                raise TypeError(f"{name} needs a number for each seat, but is {brief(values)}")
            counts |= {f"{name}_{seat}": values[seat] for seat in range(self._seats)}
        for name, value in counts.items():
            if not isinstance(value, Real) or not abs(float(value)) < float("inf"):
                raise TypeError(f"the count {name} must be a number, not {brief(value)}")
        winner = -1 if self.winner is None else self.winner
        return {"winner": winner, "end": game._outcome[1]} | {
            k: float(v) for k, v in counts.items()
        }


def _fresh(value: Any) -> Any:
    """A copy, so that a bot cannot change the game through its view. Quicker than deepcopy."""
    if type(value) in (str, int, float, bool) or value is None:
        return value
    if type(value) is dict:
        return {key: _fresh(item) for key, item in value.items()}
    return [_fresh(item) for item in value] if type(value) is list else deepcopy(value)
