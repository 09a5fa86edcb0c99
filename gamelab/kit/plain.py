"""Running a `gl.Game` that is written in plain Python."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch, batch_of
from gamelab.engine.bots import Bot, bot_from
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import DECK, generator
from gamelab.engine.metrics import Outline
from gamelab.engine.reach import Reach, is_built_in
from gamelab.engine.rulebook import Player, Rulebook, seated, setup_in
from gamelab.engine.rules import rules_in
from gamelab.inputs.errors import InputError, unknown
from gamelab.kit.class_state import ClassState
from gamelab.kit.components import Secret
from gamelab.kit.declared import Declared, rewrites
from gamelab.kit.game import Game
from gamelab.kit.leaks import find_leak
from gamelab.kit.plain_table import PlainTable, is_steady
from gamelab.kit.set_order import must_sort
from gamelab.kit.sheets import CsvKnob, Sheet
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
        self.kit = declared.kit
        self.sheet_knobs = [name for name, knob in self.knobs.items() if isinstance(knob, CsvKnob)]
        self.verbs = self.kit.verbs if self.kit.verbs.methods else None
        self.views_are_copies = not rewrites(game, "view") and bool(
            self.kit or not rewrites(game, "snapshot")
        )
        self.judges = rewrites(game, "is_legal")
        if self.verbs and self.judges:
            raise InputError(f"{game.__name__} has verbs, so it lists every move. Drop is_legal.")
        # Whether a move that was listed needs no second check; None until that is known.
        self.lists_once = False if self.judges else True if self.kit else None
        self.reshuffles = bool(self.kit) and not (
            rewrites(game, "view") or rewrites(game, "redeal")
        )
        bots = [bot_from(random), *declared.bots]
        # With no way to forget the hidden things, search would see them.
        self.can_imagine = rewrites(game, "redeal") or not rewrites(game, "view")
        if self.can_imagine:
            bots.append(search.search_bot(SEARCH_BUDGET, version))
        self.bots = {bot.name: self._as_run(bot) for bot in bots}
        bluffs = rewrites(game, "view") or Secret in map(type, self.kit.piles.values())
        schooling = replace(SCHOOLING, sharpness=WARY if bluffs else SHARP)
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
        sheets = [one.named for one in self.sheets_in(self.with_knobs(setting)).values()]
        for name in (name for bot in bots for one in bot.with_helpers for name in one.without):
            if name not in self.mechanics and name not in (cards := [*chain(*sheets)]):
                raise unknown("mechanic or card", name, [*self.mechanics, *cards])
        if any(bot.learner for bot in bots):
            stepping.ready()

    def sheets_in(self, game: Game) -> dict[str, Sheet]:
        """By knob."""
        return {name: sheet for name in self.sheet_knobs if (sheet := getattr(game, name))}

    def leak(self, setting: Setting) -> str:
        return self._leaks(tuple(setting.items())) if self.can_imagine and self._may_leak else ""

    @cached_property
    def _may_leak(self) -> bool:
        """Piles never do. What is kept beside them is in the view, unless it has an underscore."""
        return not self.reshuffles or any(
            name[0] == "_" for name in Reach(self.users_code).assigned
        )

    def deniable(self, names: Iterable[str]) -> Mapping[str, str]:
        """Any card, too. Which there are depends on the setting, so `compile` checks them."""
        usual = {name.lower() for name in self.mechanics}
        return {
            n: "" for n in names if self.sheet_knobs and n.lower() not in usual
        } | self.mechanics

    def unstarted(self, setting: Setting, rng: Any) -> Game:
        game = self.with_knobs(setting)
        game.rng, game.to_act = rng, 0
        game.scores, game.length = [0] * self.seats(setting), 0
        if self.kit:
            self.kit.lay_out(game)
        return game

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
            if self.lists_once is None:
                self.lists_once = is_steady(self, setting)
            return super().play_deals(setting, bots, luck, deals)
        finally:
            self.class_state.restore()

    def play_out(self, table: PlainTable, bots: Sequence[Bot]) -> None:
        if self.lists_once and all(bot.kind == "python" and not bot.without for bot in bots):
            table.rush([seated(bot, table, seat) for seat, bot in enumerate(bots)])
        else:
            super().play_out(table, bots)

    def result_of(self, table: Any) -> Any:
        return table.uncounted_row(), table.pad.events

    def batch(self, results: list[Any], seats: int) -> Batch:
        counted = self.counts.columns_of([events for _, events in results], seats)
        return batch_of([row for row, _ in results], self.outline, seats, counted)

    def table(self, setting: Setting, luck: int, setup: Any = None) -> PlainTable:
        setup = setup_in(setting, self) if setup is None else setup
        return PlainTable(self, setting, luck, setup, generator(luck, DECK))

    def bot(
        self, wanted: Any, folder: Path | None = None, others: Mapping[str, Bot] | None = None
    ) -> Bot:
        return self._as_run(super().bot(wanted, folder, others))

    def _as_run(self, bot: Bot) -> Bot:
        return replace(bot, kind="python") if bot.kind == "compiled" else bot

    def own_player(self, bot: Bot, table: PlainTable, seat: int) -> Player:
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
