"""A `gl.Game` in play, as plain Python."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from gamelab.backends.function_bots import refusal, seated
from gamelab.backends.python import turns
from gamelab.backends.python.card_moves import names_used
from gamelab.backends.python.class_state import ClassState
from gamelab.backends.python.copying import Copier, fresh
from gamelab.backends.python.turns import check_turn, meant
from gamelab.engine.batch import BotFailed, shown_winner
from gamelab.engine.bots import Bot
from gamelab.engine.escape_analysis import only_looks, reads
from gamelab.engine.knobs import Setting
from gamelab.engine.playing import ENDLESS, LAST_MOVES, MAX_DECISIONS, going_round
from gamelab.engine.state import as_winner
from gamelab.engine.table import NO_MOVE, Table
from gamelab.inputs.errors import FAILURES, IllegalAction, brief, checked_keys
from gamelab.inputs.ownership import blame
from gamelab.jit.runaway import Runaway
from gamelab.kit.advice import advise
from gamelab.kit.components import set_up
from gamelab.kit.counting import Event, EventLog
from gamelab.kit.factions import record
from gamelab.kit.game import outcome_of
from gamelab.kit.plain_data import as_data
from gamelab.kit.verbs import Move
from gamelab.kit.views import noticed


class PlainTable(Table):
    tracks_luck = True
    _one_luck = False  # whether it is a copy that has no generator but `rng`
    _first_mark: object = None

    to_act: int | None = None

    def __init__(self, rules: Any, setting: Setting, seed: int, setup: object, rng: Any) -> None:
        rules.class_state.restore()
        super().__init__(rules.name, rules.seats(setting), setting, seed)
        self._rules, self._moves = rules, 0
        self.copier: Copier | None = None  # kept from a checkpoint to the next move
        self._listed: list[str] | None = None  # this position's moves, once they are asked for
        game = self.game = rules.unstarted(setting, rng, setup)
        if rules.faction:
            rules.faction.deal(game, seed)
        self.event_log: EventLog | None = EventLog(game, rules.counts, self.seats)
        try:
            turns.start(game)
        except (AttributeError, TypeError) as error:
            self._advise(error)
            raise
        if (position := rules.position_in(setup)) is not None:
            self._set_up(dict(checked_keys(position, game.snapshot(), "setup")))
        if rules.faction:
            record(game, vars(game)[rules.faction.name], *rules.schema.faction_counts)
        rules.class_state.note_changes()
        self._check_turn("start")

    def _advise(self, error: Exception) -> None:
        if self._rules.kit:
            advise(error)

    def _set_up(self, setup: dict[str, Any]) -> None:
        game = self.game
        for name, value in deepcopy(setup).items():
            if name in self._rules.kit.piles:
                set_up(game.box_, name, getattr(game, name), value)
            else:
                vars(game)[name] = value
        if game.box_ is not None and game.box_.questions is not None:
            game.box_.questions.ask_again(game)

    def _check_turn(self, method: str) -> None:
        """`method` has just been called."""
        game = self.game
        try:
            check_turn(game, outcome_of(game) is not None, self.seats)
        except ValueError as error:
            blame(error, getattr(game, method, None))
            raise
        self.to_act = None if game.to_act is None else int(game.to_act)

    def snapshot(self) -> dict[str, Any]:
        return fresh(self.game.snapshot())

    def own_view(self, seat: int) -> Any:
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
        rules = self._rules
        try:
            actions = self._as_moves(listed := turns.offers(self.game))
        except (AttributeError, TypeError, ValueError) as error:
            blame(error, self.game.legal_actions)
            self._advise(error)
            raise
        if rules.sorts or (type(listed) is not list and isinstance(listed, set | frozenset)):
            actions.sort()
        if rules.lists_once:
            self._listed = actions.copy()
        return actions

    def _as_moves(self, listed: Any) -> list[str]:
        if listed is None or type(listed) is str:
            raise TypeError(f"legal_actions must return or yield moves, but gave {brief(listed)}")
        if verbs := self._rules.verbs:
            actions: list[str] = verbs.moves(listed)
        else:
            for action in (actions := list(listed)):
                if type(action) is not str and not isinstance(action, str):
                    raise TypeError(f"actions must be text, so write str({brief(action)})")
        if not actions and not self._rules.judges:
            raise ValueError(NO_MOVE.format(self.game.to_act))
        return actions

    def play(self, action: str) -> None:
        if self._listed and type(action) in (str, Move) and action in self._listed:
            try:
                self._play(self._listed[self._listed.index(action)], checked=True)
            except IllegalAction as error:
                raise IllegalAction(f"{action[:200]}: {error}") from None
        else:
            super().play(action)

    def rush(self, bots: Sequence[Bot]) -> bool:
        """`play_on` in one frame, as a small game's move costs less than a few calls do."""
        game, rules, seat = self.game, self._rules, self.to_act
        if not rules.lists_once or any(bot.kind != "python" or bot.without for bot in bots):
            return False
        is_simple = not (rules.kit or rules.sorts or rules.is_observed)
        is_safe = rules.views_are_copies
        players = {}
        for at, bot in enumerate(bots):
            needs_no_copy = is_safe or (is_simple and only_looks(bot.code))
            players[at] = *seated(bot, self, at), needs_no_copy, is_safe and not reads(bot.code, 0)
        last_moves, late = [], self._moves + MAX_DECISIONS - LAST_MOVES
        for made in range(self._moves, late + LAST_MOVES):
            if seat is None:
                self.to_act, self._moves = None, made
                rules.class_state.note_changes()
                return True
            code, rng, more, needs_no_copy, needs_no_view = players[seat]
            if not (is_simple and type(listed := game.legal_actions()) is list and listed):
                listed = self._legal_actions()
            view = None if needs_no_view else game.view(seat)
            view = view if needs_no_copy else fresh(view)
            try:
                action = code(view, [*listed], rng, **more) if more else code(view, [*listed], rng)
            except FAILURES as error:
                raise BotFailed(seat) from error
            if made >= late:
                last_moves.append(action)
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
                self._check_turn("play")
                seat = self.to_act
        raise Runaway(going_round(ENDLESS, last_moves))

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
        if self.event_log:
            self.event_log.lines.clear()
        self._listed = self.copier = None
        try:
            turns.play(self.game, action)
        except (AttributeError, TypeError) as error:
            self._advise(error)
            raise
        self._moves += 1
        self._check_turn(action.verb if type(action) is Move else "play")

    def logged(self) -> list[str]:
        return [line for _, line in self.event_log.said()] if self.event_log else []

    def uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        tests = self._rules.users_code.mechanics
        if self._rules.verbs and type(action) is not Move:
            action = self._checked(action)
        return any(
            tests[name](self.own_view(self.to_act or 0), action)
            if name in tests
            else name in names_used(self._rules.card_moves(self.setting), action)
            for name in mechanics
        )

    def copy(self, seed: int | None = None) -> "PlainTable":
        clone = copy(self)
        copier = self.copier or self._new_copier()
        clone.game, clone.copier, clone._listed = copier.copy(seed), None, None  # noqa: SLF001
        clone.event_log = (
            self.event_log.copy_for(clone.game) if self.event_log and seed is None else None
        )
        if seed is not None:
            turns.unobserved(clone.game)
            clone._one_luck = copier.generators == 1  # noqa: SLF001
            clone._first_mark = clone.luck_mark()  # noqa: SLF001
        return clone

    def _new_copier(self) -> Copier:
        # Knobs never change, and may hold a whole file.
        return Copier(self.game, map(vars(self.game).get, self._rules.knobs))

    def checkpoint(self) -> Callable[[], None]:
        self.copier = self._new_copier()
        return ClassState(type(self.game)).restore

    @contextmanager
    def guarded(self) -> Iterator[None]:
        before = as_data(vars(self.game))
        yield
        after = as_data(vars(self.game))
        if changed := [name for name in after if repr(after[name]) != repr(before.get(name))]:
            raise RuntimeError(
                f"playing on a copy of the game changed the real one's {changed[0]}, so search "
                "cannot be used. Keep all of a game's state on self"
            )

    def determinized(self, seat: int, seed: int) -> "PlainTable":
        clone = self.copy(seed)
        clone.game.redeal(seat)
        return clone

    def reshuffled(self, seed: int) -> "PlainTable":
        clone: Any = self.copy(seed)
        if self._rules.reshuffles:
            clone.game.box_.reshuffle()
        return clone

    @property
    def winners(self) -> list[int]:
        seats, _ = outcome_of(self.game) or ((), "")
        return list(seats)

    def row(self) -> dict[str, Any]:
        return self._uncounted_row() | (self.event_log.row() if self.event_log else {})

    def result(self) -> tuple[dict[str, Any], list[Event]]:
        """What `self.count` kept is quicker to add up for many games at once."""
        return self._uncounted_row(), self.event_log.events if self.event_log else []

    def _uncounted_row(self) -> dict[str, Any]:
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
