"""A `gl.Game` in play, as plain Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from enum import Enum
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.batch import shown_winner
from gamelab.engine.habits import only_looks
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import NOISE, generator
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS, BotFailed, refusal
from gamelab.engine.state import as_winner
from gamelab.engine.table import Table
from gamelab.inputs.errors import FAILURES, IllegalAction, brief, checked_keys
from gamelab.jit.runaway import Runaway
from gamelab.kit.class_state import ClassState
from gamelab.kit.components import set_up
from gamelab.kit.copying import Copier, as_data, fresh
from gamelab.kit.counting import Scorepad
from gamelab.kit.game import Game, outcome_of
from gamelab.kit.turns import check_turn, meant
from gamelab.kit.verbs import Move, names_card
from gamelab.kit.views import noticed

_PROBED = 60  # moves


class PlainTable(Table):
    _one_luck = False  # whether it is a copy that has no generator but `rng`
    _first_mark: object = None

    to_act: int | None = None

    def __init__(self, rules: Any, setting: Setting, luck: int, setup: Any, rng: Any) -> None:
        rules.class_state.restore()
        super().__init__(rules.name, rules.seats(setting), setting, luck)
        self._rules, self._moves = rules, 0
        self.copier: Copier | None = None  # kept while search imagines this position
        self._listed: list[str] | None = None  # this position's moves, once they are asked for
        game = self.game = rules.unstarted(setting, rng)
        self.pad: Scorepad | None = Scorepad(game, rules.counts, self.seats)
        game.start()
        if setup is not None:
            self._set_up(dict(checked_keys(setup, game.snapshot(), "setup")))
        rules.class_state.note_changes()
        self._check_turn()

    def _set_up(self, setup: dict[str, Any]) -> None:
        game = self.game
        for name, value in deepcopy(setup).items():
            if name in self._rules.kit.piles:
                set_up(game.box_, name, getattr(game, name), value)
            else:
                vars(game)[name] = value

    def _check_turn(self) -> None:
        game = self.game
        check_turn(game, outcome_of(game) is not None, self.seats)
        self.to_act = None if game.to_act is None else int(game.to_act)

    def snapshot(self) -> dict[str, Any]:
        return fresh(self.game.snapshot())

    def _view(self, seat: int) -> Any:
        view = self.game.view(seat)
        return view if self._rules.views_are_copies else fresh(view)

    def noticed(self, seat: int) -> Any:
        is_derived = self._rules.kit and self._rules.views_are_copies
        return noticed(self.game, seat) if is_derived else self.game.view(seat)

    def seen(self, seat: int) -> Any:
        return self.game.view(seat)

    def scores(self) -> list[float]:
        return list(self.game.scores)

    def luck_mark(self) -> object:
        if not self._one_luck:
            return None
        state = self.game.rng.bit_generator.state
        return state["state"]["state"], state["has_uint32"]  # a draw may use half of the last

    def drew_no_luck(self) -> bool:
        return self._one_luck and self.luck_mark() == self._first_mark

    def legal_actions(self) -> list[str]:
        return [] if self.to_act is None else self._legal_actions()

    def _legal_actions(self) -> list[str]:
        rules, listed = self._rules, self.game.legal_actions()
        if rules.verbs:
            actions = rules.verbs.moves(listed)
        else:
            for action in (actions := list(listed)):
                if type(action) is not str and not isinstance(action, str):
                    raise TypeError(f"actions must be text, so write str({brief(action)})")
        if rules.sorts or (type(listed) is not list and isinstance(listed, set | frozenset)):
            actions.sort()
        if rules.lists_once:
            self._listed = actions.copy()
        return actions

    def play(self, action: str) -> None:
        if self._listed and type(action) in (str, Move) and action in self._listed:
            try:
                self._play(self._listed[self._listed.index(action)], checked=True)
            except IllegalAction as error:
                raise IllegalAction(f"{action[:200]}: {error}") from None
        else:
            super().play(action)

    def rush(self, bots: list[tuple[Any, Any, dict[str, Any]]]) -> None:
        """`Rulebook.moves` in one frame, as a small game's move costs less than a few calls do."""
        game, rules, seat = self.game, self._rules, self.to_act
        is_simple, is_safe = not (rules.kit or rules.sorts), rules.views_are_copies
        players = {
            at: (code, rng, more, is_safe or (is_simple and only_looks(code)))
            for at, (code, rng, more) in enumerate(bots)
        }
        for made in range(self._moves, self._moves + MAX_DECISIONS):
            if seat is None:
                self.to_act, self._moves = None, made
                return rules.class_state.note_changes()
            code, rng, more, needs_no_copy = players[seat]
            if not (is_simple and type(listed := game.legal_actions()) is list):
                listed = self._legal_actions()
            view = game.view(seat) if needs_no_copy else fresh(game.view(seat))
            try:
                action = code(view, [*listed], rng, **more) if more else code(view, [*listed], rng)
            except FAILURES as error:
                raise BotFailed(seat) from error
            try:
                if is_simple and type(action) is str and action in listed:
                    self._listed = None
                    game.play(action)
                else:
                    self.to_act = seat
                    self.play(action)
            except IllegalAction as error:
                raise refusal(self, seat, action, error, True) from error
            if type(seat := game.to_act) is not int or seat not in players or game._outcome:  # noqa: SLF001
                self._check_turn()
                seat = self.to_act
        raise Runaway(ENDLESS)

    def _play(self, action: str, *, checked: bool = False) -> None:
        self.make(action if checked else self._checked(action))
        if self.to_act is None:
            self._rules.class_state.note_changes()

    def _checked(self, action: str) -> str:
        verbs = self._rules.verbs
        if not verbs and self.game.is_legal(action):
            return action
        move = meant(action, legal := self._legal_actions())
        if move is None or not (verbs or self.game.is_legal(move)):
            more = ", ..." if len(legal) > 20 else "."
            raise IllegalAction(
                f"that is not legal now. Choose from: {', '.join(legal[:20])}{more}"
            )
        return move

    def make(self, action: str) -> None:
        if self._rules.verbs and type(action) is not Move:
            action = self._checked(action)
        if self.pad:
            self.pad.lines.clear()
        self._listed = None
        self.game.play(action)
        self._moves += 1
        self._check_turn()

    def logged(self) -> list[str]:
        return self.pad.logged() if self.pad else []

    def uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        tests = self._rules.users_code.mechanics
        if self._rules.verbs and type(action) is not Move:
            action = self._checked(action)
        return any(
            tests[name](self._view(self.to_act or 0), action)
            if name in tests
            else names_card(action, name, *self._rules.sheets_in(self.game).values())
            for name in mechanics
        )

    def copy(self, luck: int | None = None) -> "PlainTable":
        twin = copy(self)
        copier = self.copier or self._new_copier()
        twin.game, twin.copier, twin._listed = copier.copy(luck), None, None  # noqa: SLF001
        twin.pad = self.pad.copy_for(twin.game) if self.pad and luck is None else None
        if luck is not None:
            twin._one_luck = copier.generators == 1  # noqa: SLF001
            twin._first_mark = twin.luck_mark()  # noqa: SLF001
        return twin

    def _new_copier(self) -> Copier:
        # Knobs never change, and may hold a whole file.
        return Copier(self.game, map(vars(self.game).get, self._rules.knobs))

    @contextmanager
    def left_as_it_is(self, *, checked: bool = True) -> Iterator[Callable[[], None]]:
        before, shared = as_data(vars(self.game)) if checked else {}, ClassState(type(self.game))
        self.copier = self._new_copier()
        try:
            yield shared.restore
        finally:
            self.copier = None
            shared.restore()
        after = as_data(vars(self.game)) if checked else {}
        if changed := [name for name in after if repr(after[name]) != repr(before.get(name))]:
            raise RuntimeError(
                f"playing on a copy of the game changed the real one's {changed[0]}, so search "
                "cannot be used. Keep all of a game's state on self"
            )

    def imagined(self, seat: int, luck: int) -> "PlainTable":
        twin = self.copy(luck)
        twin.game.redeal(seat)
        return twin

    def reshuffled(self, luck: int) -> "PlainTable":
        twin: Any = self.copy(luck)
        if self._rules.reshuffles:
            twin.game.box_.reshuffle()
        return twin

    @property
    def winners(self) -> list[int]:
        seats, _ = outcome_of(self.game) or ((), "")
        return list(seats)

    def row(self) -> dict[str, Any]:
        return self.uncounted_row() | (self.pad.row() if self.pad else {})

    def uncounted_row(self) -> dict[str, Any]:
        """Without what `self.count` kept, which is quicker to add up for many games at once."""
        game = self.game
        counts = {name: getattr(game, name) for name in game.counts}
        counts["length"] = game.length or self._moves
        for name in ("score", *game.seat_counts):
            values = getattr(game, "scores" if name == "score" else name)
            if not hasattr(values, "__len__") or len(values) != self.seats:
                raise TypeError(f"{name} needs a number for each seat, but is {brief(values)}")
            counts |= {f"{name}_{seat}": values[seat] for seat in range(self.seats)}
        for name, value in counts.items():
            is_number = type(value) is int or isinstance(value, Real | np.bool_)
            if not is_number or not isfinite(value):
                raise TypeError(f"the count {name} must be a number, not {brief(value)}")
        winner = shown_winner(as_winner(self.winners))
        numbers = {name: float(value) for name, value in counts.items()}
        return {"winner": winner, "end": outcome_of(game)[1]} | numbers


def is_steady(rules: Any, setting: Setting) -> bool:
    """Whether listing a game's moves changes nothing, so that a move need not be checked twice;
    and whether reading a view changes nothing, as reading a defaultdict would."""

    def state(game: Game) -> str:
        return repr((as_data(vars(game)), game.rng.bit_generator.state))

    def is_plain(part: Any) -> bool:
        if type(part) in (dict, list, tuple):
            return all(map(is_plain, part.values() if type(part) is dict else part))
        return isinstance(part, str | Real | Enum | set | frozenset | np.ndarray | np.bool_ | None)

    with suppress(*FAILURES):  # the game's own turn to fail will come
        table, dice = rules.table(setting, 0), generator(0, NOISE)
        for _ in range(_PROBED):
            if table.over:
                table = rules.table(setting, int(dice.integers(2**31)))
            before, actions = state(table.game), table.legal_actions()
            if state(table.game) != before or not is_plain(table.game.view(table.to_act)):
                return False
            table.make(actions[dice.integers(len(actions))])
        return True
    return False
