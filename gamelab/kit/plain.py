"""Running a `gl.Game` that is written in plain Python."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch, batch_of, shown_winner
from gamelab.engine.bots import Bot, bot_from
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import DECK, generator
from gamelab.engine.metrics import Outline
from gamelab.engine.reach import is_built_in
from gamelab.engine.rulebook import Player, Rulebook, setup_in
from gamelab.engine.rules import rules_in
from gamelab.engine.state import as_winner
from gamelab.engine.table import Table
from gamelab.inputs.errors import IllegalAction, brief, checked_keys
from gamelab.kit.class_state import ClassState
from gamelab.kit.copying import Copier, as_data, fresh
from gamelab.kit.counting import Scorepad
from gamelab.kit.declared import Declared, rewrites
from gamelab.kit.game import Game, outcome_of
from gamelab.kit.leaks import find_leak
from gamelab.kit.set_order import must_sort
from gamelab.players import school, search, stepping
from gamelab.players.learner import SHARP, WARY, Schooling, learner_bot
from gamelab.players.plain import random, searcher

SEARCH_BUDGET = 60
SCHOOLING = Schooling(practice=160_000)


class PlainRulebook(Rulebook):
    def __init__(self, game: type[Game], version: str, sorts: bool | None = None) -> None:
        self.sorts = sorts  # whether its moves must be put in order; None until that is known
        self.class_state, self.built_in = ClassState(game), is_built_in(game)
        self.rules = rules_in(sys.modules[game.__module__]) if self.built_in else {}
        self._leaks = lru_cache(maxsize=None)(self._find_leak)
        declared = Declared(game, ("start", "legal_actions", "play"))
        self.users_code, self.name, self.doc = game, declared.name, declared.doc
        self.knobs, self.seat_count, self.with_knobs = (
            declared.knobs,
            game.seats,
            declared.with_knobs,
        )
        self.default_bots, self.mechanics = declared.default_bots, declared.mechanics
        self.objective, self.counts = declared.objective, declared.counts
        bots = [bot_from(random), *declared.bots]
        # With no way to forget the hidden things, search would see them.
        self.can_imagine = rewrites(game, "redeal") or not rewrites(game, "view")
        if self.can_imagine:
            bots.append(search.search_bot(SEARCH_BUDGET, version))
        self.bots = {bot.name: _uncompiled(bot) for bot in bots}
        schooling = replace(SCHOOLING, sharpness=WARY if rewrites(game, "view") else SHARP)
        self.bots.setdefault("learner", learner_bot(schooling, version))
        outline = Outline(
            self.name,
            version,
            declared.max_seats,
            game.length_unit,
            bool(game.zero_sum),
            dict.fromkeys(["length", *game.counts], "float"),
            dict.fromkeys(["score", *game.seat_counts], "float"),
            declared.metrics,
            declared.unwritten_ends(),
            shares_wins=not self.built_in,
        )
        self.outline = self.counts.added_to(outline)
        self.check_names()

    def __reduce__(self) -> tuple[Any, ...]:
        return PlainRulebook, (self.users_code, self.outline.version, self.sorts)

    def check(self, setting: Setting) -> None:
        self.with_knobs(setting).check()
        if self.sorts is None:
            self.sorts = not self.built_in and must_sort(self, setting)

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        if any(bot.learner for bot in bots):
            stepping.ready()

    def leak(self, setting: Setting) -> str:
        return self._leaks(tuple(setting.items())) if self.can_imagine else ""

    def _find_leak(self, knobs: tuple[tuple[str, Any], ...]) -> str:
        def deal(luck: int, rng: np.random.Generator) -> PlainTable:
            return PlainTable(self, dict(knobs), luck, setup_in(dict(knobs), self), rng)

        during = ClassState(self.users_code)
        try:
            return find_leak(self.name, deal, lambda table: vars(table.game))
        finally:
            during.restore()

    def play_deals(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Batch:
        try:
            return super().play_deals(setting, bots, luck, deals)
        finally:
            self.class_state.restore()

    def result_of(self, table: Any) -> Any:
        return table.uncounted_row(), table.pad.events

    def batch(self, results: list[Any], seats: int) -> Batch:
        counted = self.counts.columns_of([events for _, events in results], seats)
        return batch_of([row for row, _ in results], self.outline, seats, counted)

    def table(self, setting: Setting, luck: int, setup: Any = None) -> "PlainTable":
        setup = setup_in(setting, self) if setup is None else setup
        return PlainTable(self, setting, luck, setup, generator(luck, DECK))

    def bot(
        self, wanted: Any, folder: Path | None = None, others: Mapping[str, Bot] | None = None
    ) -> Bot:
        return _uncompiled(super().bot(wanted, folder, others))

    def own_player(self, bot: Bot, table: "PlainTable", seat: int) -> Player:
        if bot.learner and not bot.learner.learned:
            with table.left_as_it_is():
                bot = school.taught(self, bot, table.setting, [table.deal])
        if bot.kind == "learner":
            return stepping.player(self, bot, table, seat)
        self.compile([bot], table.setting)
        return searcher(self, bot, table, seat)

    def practise(
        self, setting: Setting, lineups: Sequence[Sequence[Bot]], luck: int, first: int, wanted: int
    ) -> int:
        try:
            return stepping.practise(self, setting, lineups, luck, first, wanted)
        finally:
            self.class_state.restore()


def _uncompiled(bot: Bot) -> Bot:
    return replace(bot, kind="python") if bot.kind == "compiled" else bot


class PlainTable(Table):
    _one_luck = False  # whether it is a copy that has no generator but `rng`
    _first_mark: object = None

    def __init__(
        self, rules: PlainRulebook, setting: Setting, luck: int, setup: Any, rng: Any
    ) -> None:
        rules.class_state.restore()
        super().__init__(rules.name, rules.seats(setting), setting, luck)
        self._rules, self._moves = rules, 0
        self.copier: Copier | None = None  # kept while search imagines this position
        game = self.game = rules.with_knobs(setting)
        game.rng, game.to_act = rng, 0
        game.scores, game.length = [0] * self.seats, 0
        self.pad: Scorepad | None = Scorepad(game, rules.counts, self.seats)
        game.start()
        if setup is not None:
            vars(game).update(deepcopy(dict(checked_keys(setup, game.snapshot(), "setup"))))
        rules.class_state.note_changes()
        self._check_turn()

    @property
    def to_act(self) -> int | None:
        return None if self.game.to_act is None else int(self.game.to_act)

    def _check_turn(self) -> None:
        seat, finished = self.game.to_act, outcome_of(self.game)
        if finished:
            self.game.to_act = None  # the turn may have been passed on after finish
        elif seat is None:
            raise ValueError("to_act is None, but finish was not called")
        elif seat not in range(self.seats):
            raise ValueError(f"to_act is {brief(seat)}, which is not one of {self.seats} seats")

    def snapshot(self) -> dict[str, Any]:
        return fresh(self.game.snapshot())

    def _view(self, seat: int) -> Any:
        return fresh(self.game.view(seat))

    def seen(self, seat: int) -> Any:
        return self.game.view(seat)

    def scores(self) -> list[float]:
        return list(self.game.scores)

    def luck_mark(self) -> object:
        return self.game.rng.bit_generator.state["state"]["state"] if self._one_luck else None

    def drew_no_luck(self) -> bool:
        return self._one_luck and self.luck_mark() == self._first_mark

    def _legal_actions(self) -> list[str]:
        actions = list(listed := self.game.legal_actions())
        for action in actions:
            if not isinstance(action, str):
                raise TypeError(f"actions must be text, so write str({brief(action)})")
        return (
            sorted(actions) if self._rules.sorts or isinstance(listed, set | frozenset) else actions
        )

    def _play(self, action: str) -> None:
        if not self.game.is_legal(action):
            legal = self._legal_actions()
            alike = [one for one in legal if " ".join(one.lower().split()) == action.lower()]
            if len(alike) != 1 or not self.game.is_legal(alike[0]):
                more = ", ..." if len(legal) > 20 else "."
                raise IllegalAction(
                    f"that is not legal now. Choose from: {', '.join(legal[:20])}{more}"
                )
            action = alike[0]
        self.make(action)
        if self.over:
            self._rules.class_state.note_changes()

    def make(self, action: str) -> None:
        if self.pad:
            self.pad.lines.clear()
        self.game.play(action)
        self._moves += 1
        self._check_turn()

    def logged(self) -> list[str]:
        return self.pad.logged() if self.pad else []

    def uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        tests = self._rules.users_code.mechanics
        return any(tests[name](self._view(self.to_act or 0), action) for name in mechanics)

    def copy(self, luck: int | None = None) -> "PlainTable":
        twin = copy(self)
        copier = self.copier or self._new_copier()
        twin.game, twin.copier = copier.copy(luck), None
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
            if not isinstance(value, Real | np.bool_) or not abs(float(value)) < float("inf"):
                raise TypeError(f"the count {name} must be a number, not {brief(value)}")
        winner = shown_winner(as_winner(self.winners))
        numbers = {name: float(value) for name, value in counts.items()}
        return {"winner": winner, "end": outcome_of(game)[1]} | numbers
