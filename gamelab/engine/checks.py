"""The checks that need only a game's tables. Each raises Broken if the game breaks its promise.

`check_game` runs them all. When a user's game fails, those that could say why are run too.
"""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.knobs import Setting
from gamelab.engine.playing import LAST_MOVES, going_round
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import NO_MOVE, Data, Table, random_play
from gamelab.inputs.errors import FAILURES, IllegalAction
from gamelab.inputs.ownership import defined_at, explained

PATIENCE = 300  # moves, where a sound game may be very long
_MAX_MOVES = 20_000
_POSITIONS_A_GAME = 25
_ACTIONS_A_POSITION = 8
_DEALS_TO_EXPLAIN, _REDEALT_MOVES = 4, 40


class Broken(Exception):
    pass


class Checks:
    def __init__(self, game: Rulebook, setting: Setting, deals: int, seed: int) -> None:
        self.game, self.setting, self.deals, self.seed = game, setting, deals, seed
        self.seats = range(self.game.seats(self.setting))
        self.rng = np.random.default_rng(seed)
        self.played: list[list[str]] = []
        self.ends: set[str] = set()
        self.place = ""
        self.position: tuple[int, int] | None = None  # a deal, and how many moves into it

    def table(self, deal: int) -> Table:
        self.at(deal, [])
        return self.game.table(self.setting, self.seed_of(deal))

    def seed_of(self, deal: int) -> int:
        return child_seed(lineup_seed(self.seed), deal)

    def at(self, deal: int, moves: list[str]) -> None:
        last = ("..., " if len(moves) > 6 else "") + ", ".join(moves[-6:])
        after = f"after {len(moves)} moves: {last}" if moves else "at the start"
        self.place = f"(seed {self.seed}, deal {deal}, {after})"
        self.position = deal, len(moves)

    def line(self, method: str) -> str:
        return defined_at(getattr(self.game.users_code, method, None))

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
                    raise Broken(
                        f"{going_round('random play never finished', moves[-LAST_MOVES:])}."
                    )
                if not (actions := table.legal_actions()):
                    raise Broken(f"{NO_MOVE.format(table.to_act)}.{self.line('legal_actions')}")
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
            self._unchanged(table, before, "legal_actions")
            for seat in self.seats:
                table.view(seat)
            self._unchanged(table, before, "view")

    def _unchanged(self, table: Table, before: Data, method: str) -> None:
        if (after := table.snapshot()) != before:
            names = [name for name in before | after if before.get(name) != after.get(name)]
            raise Broken(
                f"{method} changed the game's {', '.join(names)}{self.line(method)}. It must only "
                "look, so copy a list before you change it."
            )

    def moves_stay_the_same(self) -> None:
        for table in self.positions():
            if set(table.legal_actions()) != set(table.legal_actions()):
                raise Broken(
                    f"legal_actions gave other moves when it was asked again"
                    f"{self.line('legal_actions')}. Roll or draw as a move is made, and keep the "
                    "result on self."
                )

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
            if seat == table.to_act and (actions := table.legal_actions()) != other.legal_actions():
                raise Broken(_unseen(self.game, seat, actions, other.legal_actions()))
        return None

    def redealt_games_play(self) -> None:
        """For a game whose own random play raises nothing."""
        for number, table in enumerate(self.positions()):
            if fault := unseen_moves(self.game, table, number):
                raise Broken(fault)
            list(random_play(table.copy(number), np.random.default_rng(number), _REDEALT_MOVES))
            try:
                world = table.determinized(table.to_act or 0, number)
                list(random_play(world, np.random.default_rng(number), _REDEALT_MOVES))
            except FAILURES as error:
                raise Broken(
                    f"the rules fail once search has dealt again what seat {table.to_act} cannot "
                    f"see{self.line('redeal')}: {explained(error)}. Some attribute or sealed "
                    "choice may tell of hidden cards, and no longer fit them. Keep those cards in "
                    "a gl.Pile, reveal them, or deal it again too in redeal."
                ) from error

    def copies_are_apart(self) -> None:
        for table in self.positions():
            before, trial = table.snapshot(), table.copy()
            trial.play(self.some(trial.legal_actions())[0])
            if table.snapshot() != before:
                raise Broken("a move on a copy changed the game. Keep all its state on self.")


def likely_cause(game: Rulebook, setting: Setting, searches: bool) -> str:
    """A first line for the error of a user's game that has failed, if a check can say why."""
    if game.built_in:
        return ""
    checks = Checks(game, setting, _DEALS_TO_EXPLAIN, 0)
    first = _failure(lambda: checks.games_end(PATIENCE))
    others = [checks.looking_changes_nothing, checks.moves_stay_the_same]
    if searches and not first:
        others.append(checks.redealt_games_play)
    # Any other error is the game's own, again. The later checks give the deeper cause.
    found = (one for one in chain(map(_failure, others), [first]) if isinstance(one, Broken))
    return next((f"The likely cause is that {one}\n" for one in found), "")


def _failure(check: Callable[[], None]) -> BaseException | None:
    try:
        check()
    except FAILURES as error:
        return error
    return None


def unseen_moves(game: Rulebook, table: Table, seed: int) -> str:
    """How the moves of the seat to act depend on what it cannot see, if they do."""
    seat, actions = table.to_act or 0, table.copy(seed).legal_actions()
    others = table.determinized(seat, seed).legal_actions()
    # A game may list a random few of its moves.
    if set(actions) == set(others) or actions != table.copy(seed + 1).legal_actions():
        return ""
    return _unseen(game, seat, actions, others)


def _unseen(game: Rulebook, seat: int, actions: list[str], others: list[str]) -> str:
    odd = sorted(set(actions) ^ set(others))
    which = f"whether it may play {odd[0]!r}" if odd else "their order"
    place = defined_at(getattr(game.users_code, "legal_actions", None))
    return (
        f"seat {seat}'s legal actions depend on something hidden, which it cannot see{place}: "
        f"{which} changed when that was dealt again. If the seat looks at those cards, call "
        "peek(seat) on their pile first. Otherwise offer the same moves whatever is hidden."
    )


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
