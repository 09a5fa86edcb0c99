"""Running a `gl.Game` that is written in plain Python."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from gamelab.backends.base import Backend
from gamelab.backends.function_bots import random
from gamelab.backends.python import observers
from gamelab.backends.python.card_moves import CardMoves
from gamelab.backends.python.card_probe import find_card_moves
from gamelab.backends.python.class_state import ClassState
from gamelab.backends.python.count_calls import count_calls
from gamelab.backends.python.leaks import ADDED, find_leaks
from gamelab.backends.python.observers import OBSERVER, DesignKnob
from gamelab.backends.python.probes import (
    check_generators,
    has_rivals,
    is_steady,
    move_names,
    pile_on_show,
    plays_others_hands,
    watch_counts,
)
from gamelab.backends.python.set_order import must_sort
from gamelab.backends.python.table import PlainTable
from gamelab.engine.batch import Batch, batch_of
from gamelab.engine.bots import Bot, bot_from
from gamelab.engine.dependencies import Dependencies, is_built_in
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Schema
from gamelab.engine.rng import DECK, generator
from gamelab.engine.rulebook import Player, setup_in
from gamelab.engine.rules import rules_in
from gamelab.engine.table import Table
from gamelab.inputs.errors import InputError, unknown
from gamelab.inputs.ownership import defined_at
from gamelab.kit.components import teammates_of
from gamelab.kit.counting import Count, Counts
from gamelab.kit.declared import Declared, may_ask, rewrites
from gamelab.kit.game import Game
from gamelab.kit.sheets import CsvKnob, Sheet
from gamelab.players.learner import learner_bot
from gamelab.players.search import search_bot
from gamelab.players.trainer import TrainingConfig
from gamelab.players.trainings import trained

T = TypeVar("T")

SEARCH_BUDGET = 60
TRAINING = TrainingConfig(practice=4_096_000, exploring=(2.0, 0.0), shaping=0.9, denied=0.15)


class PlainRulebook(Backend):
    def __init__(
        self,
        game: type[Game],
        version: str,
        sorts: bool | None = None,
        counts: Sequence[Count] | None = None,
        is_observed: bool = False,
    ) -> None:
        """A worker is given `sorts` and `counts`, which take time to find out."""
        self.sorts = sorts  # whether its moves must be put in order; None until that is known
        self.class_state, self.built_in = ClassState(game), is_built_in(game)
        self.rules = rules_in(sys.modules[game.__module__]) if self.built_in else {}
        self._probed: dict[tuple[Any, ...], Any] = {}
        declared = Declared(game)
        self.users_code, self.name, self.doc = game, declared.name, declared.doc
        self.knobs, self.with_knobs = declared.knobs, declared.with_knobs
        self.is_observed = is_observed
        if is_observed:
            self.knobs[OBSERVER] = DesignKnob().named(OBSERVER)
        self.default_bots, self.mechanics = declared.default_bots, declared.mechanics
        self.seat_count, self.objective, self.kit = game.seats, game.objective, declared.kit
        self.faction = declared.faction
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
        self.can_determinize = rewrites(game, "redeal") or not rewrites(game, "view")
        if self.can_determinize:
            bots.append(search_bot(SEARCH_BUDGET, version, self.built_in))
        self.bots = {bot.name: self._as_run(bot) for bot in bots}
        self.bots["learner"] = learner_bot(TRAINING, version)
        self.schema = Schema(
            self.name,
            version,
            declared.max_seats,
            game.length_unit,
            game.zero_sum is None or bool(game.zero_sum),
            dict.fromkeys(["length", *game.counts], "float"),
            dict.fromkeys(["score", *game.seat_counts], "float"),
            declared.metrics,
            declared.unwritten_ends(),
            shares_wins=not self.built_in,
            faction=self.faction.name if self.faction else "",
        )
        self.counts = Counts(self.schema, self.knobs)
        counts, may_be_more = count_calls(game) if counts is None else (counts, False)
        for count in counts:
            self.counts.add(count)
        if may_be_more:
            watch_counts(self)
            self.tidy_up()
        self.check_names()

    def __reduce__(self) -> tuple[Any, ...]:
        counts = list(self.counts.known.values())
        given = self.users_code, self.schema.version, self.sorts, counts, self.is_observed
        return type(self), given

    @cached_property
    def observed(self) -> Self:
        """The same game, with a knob that sets one of `observers.py` on it."""
        counts = [*self.counts.known.values(), *observers.COUNTS]
        made = type(self)(self.users_code, self.schema.version, self.sorts, counts, True)
        made._probed, made.sources = self._probed, self.sources  # noqa: SLF001
        return made

    def card_moves(self, setting: Setting) -> CardMoves:
        return self._probe(find_card_moves, setting)

    def check(self, setting: Setting) -> None:
        self.with_knobs(setting).check()
        self.factions(setting)  # which refuses a deck that cannot be made
        if self.sorts is None:
            self.sorts = not self.built_in and must_sort(self, setting)

    def factions(self, setting: Setting) -> tuple[str, ...]:
        return self.faction.among(self.with_knobs(setting)) if self.faction else ()

    def teams(self, setting: Setting) -> list[list[int]]:
        table = self.table(setting, 0)
        return [teammates_of(table.game, seat) for seat in range(table.seats)]

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        # Only here, at a sweep's first setting, as the check can take longer than its games.
        self._probe(check_generators, setting)
        has_hands = any(
            pile.seen_by in ("others", "owner", "team") for pile in self.kit.piles.values()
        )
        looks = has_hands and self.reshuffles and any(bot.code is not random for bot in bots)
        if looks and self._probe(plays_others_hands, setting):
            raise InputError(
                f"In {self.name}, seats choose their moves from cards that they cannot see and "
                f"others can{defined_at(self.users_code.legal_actions)}. To pass hands, call "
                "self.hand.rotate(1). If a seat does look at another's pile, call peek(seat) on it "
                "first. If it picks a card unseen, offer the card's place, and call move_at."
            )
        sheets = [one.named for one in self.sheets_in(self.with_knobs(setting)).values()]
        known = [*self.mechanics, *chain(*sheets)]
        for name in (name for bot in bots for one in bot.with_helpers for name in one.without):
            if name not in known and name not in (moves := self._probe(move_names, setting)):
                raise unknown("mechanic, card or move", name, [*known, *moves])

    def sheets_in(self, game: Game) -> dict[str, Sheet]:
        """By knob."""
        return {name: sheet for name in self.sheet_knobs if (sheet := getattr(game, name))}

    def has_rivals(self, setting: Setting) -> bool:
        if self.users_code.zero_sum is not None or self.built_in:
            return self.schema.zero_sum
        return self.seats(setting) > 1 and self._probe(has_rivals, setting)

    def check_secrets(self, bots: Sequence[Bot], setting: Setting) -> None:
        kinds = {one.kind for bot in bots for one in bot.with_helpers}
        if any(one.without for bot in bots for one in bot.with_helpers):
            self.card_moves(setting)  # before any thread needs it
        if "search" in kinds and (leak := self.leak(setting)):
            raise InputError(leak)
        if not self.kit.piles or all(bot.code is random for bot in bots):
            return
        if self.views_are_copies:  # and so the learner is told what each pile may hold
            if "learner" in kinds and (added := self._probe(find_leaks, setting).get(ADDED)):
                raise InputError(added)
        elif pile := self._probe(pile_on_show, setting):
            raise InputError(
                f"{self.name}'s view shows every seat all of {pile}, which is hidden"
                f"{defined_at(self.users_code.view)}. Give only its len, or take it from "
                "super().view(seat), where each card that the seat does not know is None."
            )

    def leak(self, setting: Setting) -> str:
        leaks = self._probe(find_leaks, setting) if self.hides_something else {}
        return next(iter(leaks.values()), "")

    @cached_property
    def hides_something(self) -> bool:
        """The usual view of a game with no piles hides only what has an underscore."""
        if self.kit.piles or not self.views_are_copies or rewrites(self.users_code, "redeal"):
            return True
        assigned = Dependencies(self.users_code).assigned
        return may_ask(self.users_code) or any(name[0] == "_" for name in assigned)

    def _probe(self, probe: Callable[[Any, Setting], T], setting: Setting) -> T:
        """Once for each setting. It plays games of its own, and may be wanted amid another."""
        key = probe, *(pair for pair in setting.items() if pair[0] != OBSERVER)
        if key not in self._probed:
            during = ClassState(self.users_code)
            if self.is_observed:
                setting = setting | {OBSERVER: self.knobs[OBSERVER].default_in(setting)}
            try:
                self._probed[key] = probe(self, setting)
            finally:
                during.restore()
        return self._probed[key]

    def deniable(self, names: Iterable[str]) -> Mapping[str, str]:
        """Any card or move, too. Those depend on the setting, so `compile` checks them."""
        usual = {name.lower() for name in self.mechanics}
        others = {name: "" for name in names if name.lower() not in usual}
        return self.mechanics if self.built_in else others | self.mechanics

    def unstarted(self, setting: Setting, rng: np.random.Generator, setup: object = None) -> Game:
        game = self.with_knobs(setting)
        game.rng, game.to_act = rng, 0
        game.scores, game.length = [0] * self.seats(setting), 0
        if self.kit:
            self.kit.lay_out(game)
        if self.faction:
            self.faction.lay_out(game, setup)
        if self.is_observed:
            observers.attach(game)
        return game

    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        self.settle_lists_once(setting)
        return super().play_deals(setting, bots, seed, deals)

    def settle_lists_once(self, setting: Setting) -> None:
        """Only when games are to be played in Python, as finding out takes some."""
        if self.lists_once is None:
            self.lists_once = is_steady(self, setting)

    def tidy_up(self) -> None:
        self.class_state.restore()

    def batch(self, results: list[Any], seats: int) -> Batch:
        counted = self.counts.columns_of([events for _, events in results], seats)
        batch = batch_of([row for row, _ in results], self.schema, seats, counted)
        return replace(batch, schema=self.schema)

    def table(self, setting: Setting, seed: int, setup: Any = None) -> PlainTable:
        setup = setup_in(setting) if setup is None else setup
        return PlainTable(self, setting, seed, setup, generator(seed, DECK))

    def position_in(self, setup: Any) -> Any:
        """What a setup changes once the game has started, which is all but the factions."""
        if self.faction and isinstance(setup, Mapping):
            return {name: one for name, one in setup.items() if name != self.faction.name} or None
        return setup

    def bot(
        self, wanted: object, folder: Path | None = None, others: Mapping[str, Bot] | None = None
    ) -> Bot:
        return self._as_run(super().bot(wanted, folder, others))

    def _as_run(self, bot: Bot) -> Bot:
        return replace(bot, kind="python") if bot.kind == "compiled" else bot

    def player(self, bot: Bot, table: Table, seat: int) -> Player:
        if bot.kind in ("search", "learner"):
            self.check_secrets([bot], table.setting)
        if bot.learner and not bot.learner.learned:
            restore = table.checkpoint()
            bot = trained(self, bot, table.setting, [table.deal])
            restore()
        return super().player(bot, table, seat)
