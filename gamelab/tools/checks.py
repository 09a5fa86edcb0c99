"""The checks of `check_game`. Each raises Broken if the game breaks its promise."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table, random_play
from gamelab.inputs.errors import FAILURES, Caution, IllegalAction
from gamelab.runs.grid import playable
from gamelab.tools.sweeps import sweep

_MAX_MOVES = 20_000
_PATIENCE = 300  # moves at a knob's greatest value, where a sound game may be very long
_POSITIONS_A_GAME = 25
_ACTIONS_A_POSITION = 8
_QUIETLY: dict[str, Any] = {"jobs": 1, "progress": False}


class Broken(Exception):
    pass


class Suite:
    def __init__(self, game: Rulebook, knobs: KnobValues | None, deals: int, seed: int) -> None:
        self.game, self.knobs, self.deals, self.seed = game, knobs, deals, seed
        self.setting = game.setting(knobs)
        self.seats = range(self.game.seats(self.setting))
        self.rng = np.random.default_rng(seed)
        self.played: list[list[str]] = []
        self.ends: set[str] = set()
        self.place = ""
        self.pristine = b""  # the game before it was ever played, if it is in plain Python

    def table(self, deal: int) -> Table:
        self.at(deal, [])
        return self.game.table(self.setting, child_seed(lineup_seed(self.seed), deal))

    def at(self, deal: int, moves: list[str]) -> None:
        last = ("..., " if len(moves) > 6 else "") + ", ".join(moves[-6:])
        after = f"after {len(moves)} moves: {last}" if moves else "at the start"
        self.place = f"(seed {self.seed}, deal {deal}, {after})"

    def positions(self) -> Iterator[Table]:
        """Copies of the table, spread over the random games."""
        for deal, moves in enumerate(self.played):
            table, step = self.table(deal), len(moves) // _POSITIONS_A_GAME + 1
            for number, move in enumerate(moves):
                if number % step == 0:
                    self.at(deal, moves[:number])
                    yield table.copy()
                try:
                    table.play(move)
                except Exception:  # another check reports this
                    break

    def some(self, actions: list[str]) -> list[str]:
        return [actions[i] for i in self.rng.permutation(len(actions))[:_ACTIONS_A_POSITION]]

    def games_end(self, patience: int | None = None) -> None:
        """With `patience`, a game that is still going after so many moves is let go."""
        for deal in range(self.deals):
            table = self.table(deal)
            moves: list[str] = []
            self.played.append(moves)
            while not table.over and len(moves) != patience:
                self.at(deal, moves)
                if len(moves) == _MAX_MOVES:
                    raise Broken("random play never finished. Give the game a turn cap.")
                if not (actions := table.legal_actions()):
                    raise Broken("the game is not over, but lists no action. Offer a pass.")
                moves.append(actions[self.rng.integers(len(actions))])
                _play_listed(table, moves[-1])
            if table.over:
                self.ends.add(table.row()["end"])

    def listed_actions_play(self) -> None:
        for table in self.positions():
            actions = table.legal_actions()
            if len(set(actions)) < len(actions):
                raise Broken("legal_actions lists one action twice.")
            for action in self.some(actions):
                _play_listed(table.copy(), action)

    def illegal_actions_change_nothing(self) -> None:
        seen = sorted({move for moves in self.played for move in moves})
        for table in self.positions():
            before, listed = table.snapshot(), set(table.legal_actions())
            for action in ["no such move", *self.some([m for m in seen if m not in listed])]:
                trial = table.copy()
                try:
                    trial.play(action)
                except IllegalAction:
                    if trial.snapshot() != before:
                        raise Broken(f"{action!r} was refused, but changed the game.") from None
                else:  # a game may accept more than it lists, as hold'em does raises
                    if action == "no such move":
                        raise Broken(f"{action!r} was accepted.")

    def plain_data(self) -> None:
        for table in self.positions():
            views = [(f"view of seat {seat}", table.view(seat)) for seat in self.seats]
            for what, data in [("snapshot", table.snapshot()), *views]:
                if odd := _odd_parts(data):
                    raise Broken(
                        f"a {what} must be dicts, lists, text, numbers, enums, dataclasses and "
                        f"NumPy values, not {type(odd[0]).__name__}."
                    )

    def looking_changes_nothing(self) -> None:
        for table in self.positions():
            before = table.snapshot()
            table.legal_actions()
            for seat in self.seats:
                table.view(seat)
            if table.snapshot() != before:
                raise Broken("view or legal_actions changed the game.")

    def same_deal_same_game(self) -> None:
        hint = "Take all luck from the game's rng, and keep all its state on self, set in start."
        for deal, moves in enumerate(self.played):
            first, second = self.table(deal), self.table(deal)
            for number, move in enumerate(moves[:200]):
                self.at(deal, moves[:number])
                if first.snapshot() != second.snapshot() or move not in first.legal_actions():
                    raise Broken(f"two plays of one deal went differently. {hint}")
                first.play(move)
                second.play(move)

    def hidden_things_stay_hidden(self) -> str | None:
        if not self.game.can_determinize:
            return "the game has no redeal method, so nothing says what is hidden."
        for table, seat in ((table, seat) for table in self.positions() for seat in self.seats):
            other = table.determinized(seat, int(self.rng.integers(2**62)))
            view, changed = (_comparable(one.view(seat)) for one in (table, other))
            if view != changed:
                parts = isinstance(view, dict) and [k for k in view if view[k] != changed.get(k)]
                raise Broken(
                    f"seat {seat}'s view changed {parts or ''} when "
                    "what it cannot see was dealt again."
                )
            if seat == table.to_act and table.legal_actions() != other.legal_actions():
                raise Broken(f"seat {seat}'s legal actions depend on what it cannot see.")
        return None

    def search_sees_no_secret(self) -> None:
        self.place = ""
        if leak := self.game.leak(self.setting):
            raise Broken(leak)

    def games_are_apart(self) -> None:
        for table in self.positions():
            before, trial = table.snapshot(), table.copy()
            trial.play(self.some(trial.legal_actions())[0])
            if table.snapshot() != before:
                raise Broken("a move on a copy changed the game. Keep all its state on self.")
        # The game has now been played at one setting. A copy that never was must agree at others.
        for name, value, _ in self._knobs_ends() if self.pristine else ():
            self.place, setting = f"(at {name} = {value})", self.setting | {name: value}
            with suppress(*FAILURES):  # the check of the knobs' ends reports that
                unplayed = pickle.loads(self.pristine)[0]
                if _played_out(self.game, setting) != _played_out(unplayed, setting):
                    break
        else:
            return
        raise Broken("it plays differently after another setting. Keep nothing between games.")

    def ends_exist(self) -> None:
        self.place = ""
        for end in sorted(set(self.game.schema.unwritten_ends) - self.ends):
            raise Broken(
                f"a metric looks for the end {end!r}, which the rules never spell out, and no "
                f"game had. These had: {', '.join(sorted(self.ends))}."
            )

    def _with(self, name: str, value: object) -> KnobValues:
        return {**(self.knobs or {}), name: value}

    def _knobs_ends(self) -> Iterator[tuple[str, Any, bool]]:
        """Each knob's extreme values that can be played, and whether each is its greatest."""
        for name, knob in self.game.knobs.items():
            for value in knob.extremes():
                if value != self.setting[name] and playable(self.game, self._with(name, value), ()):
                    yield name, value, value == knob.high

    def knobs_ends_play(self) -> None:
        for name, value, greatest in self._knobs_ends():
            other = Suite(self.game, self._with(name, value), 2, self.seed)
            try:
                if self.game.built_in:  # at their ends, built-ins list too many moves
                    lineups = [self.game.default_bots[:1]]
                    sweep(self.game, knobs=other.knobs, lineups=lineups, deals=2, **_QUIETLY)
                else:
                    other.games_end(_PATIENCE if greatest else None)
                    other.plain_data()
            finally:
                self.place = f"(at {name} = {label(value)}) {other.place}"

    def replays_equal_rows(self) -> None:
        self.place = ""
        # The learner would show nothing new of the rules, and is slow to get ready.
        bots = [bot for bot in self.game.bots.values() if bot.kind != "learner"]
        names = [bot.name + "(budget=4)" * (bot.kind == "search") for bot in bots]
        names = [n for n in names if not (n.startswith("search(") and self.game.leak(self.setting))]
        pairs = zip(names, names[1:] + names[:1], strict=True)
        lineups = [pair[: len(self.seats)] for pair in pairs]
        options = {"knobs": self.knobs, "seed": self.seed, **_QUIETLY}
        run = sweep(self.game, lineups=lineups, deals=min(self.deals, 3), **options)
        for game_id in run.games["game_id"]:
            replay = run.replay(game_id)
        str(replay)
        with warnings.catch_warnings(action="ignore", category=Caution):
            run.summary()


def _play_listed(table: Table, action: str) -> None:
    try:
        table.play(action)
    except IllegalAction as error:
        raise Broken(f"a listed action was refused: {error}") from None


def _odd_parts(data: object) -> list[object]:
    """Those that could be neither compared nor shown."""
    if isinstance(data, str | Real | Enum | np.ndarray | np.generic | None):
        return []
    if is_dataclass(data):
        data = [getattr(data, field.name) for field in fields(data)]
    if not isinstance(data, dict | list | tuple):
        return [data]
    parts = data.items() if isinstance(data, dict) else data
    return [odd for part in parts for odd in _odd_parts(part)]


def _comparable(view: object) -> Any:
    """`==` cannot judge an array, nor a dataclass that holds one."""
    if is_dataclass(view):
        view = {field.name: getattr(view, field.name) for field in fields(view)}
    if isinstance(view, dict):
        return {key: _comparable(part) for key, part in view.items()}
    if isinstance(view, list | tuple):
        return list(map(_comparable, view))
    return view.tolist() if isinstance(view, np.ndarray) else view


def _played_out(game: Rulebook, setting: Setting) -> list[Any]:
    table = game.table(setting, 0)
    seen = [table.snapshot() for _ in random_play(table, np.random.default_rng(0), 50)]
    return [*seen, table.snapshot()]
