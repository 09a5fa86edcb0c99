"""A game made of kernels over flat records."""

import sys
import typing
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from gamelab.backends.base import Backend
from gamelab.backends.compiled_state import name_last_moves
from gamelab.backends.kernels.agents import Agents
from gamelab.backends.kernels.declared import Kernels
from gamelab.backends.kernels.notation import Notation
from gamelab.backends.kernels.program import Program
from gamelab.backends.kernels.runner import KernelRunner
from gamelab.backends.kernels.table import KernelTable, batch_from
from gamelab.engine.batch import Batch, BotFailed, Fault
from gamelab.engine.bots import Bot, built_in
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import SHARED_METRICS, Schema
from gamelab.engine.playing import ENDLESS, ENDLESS_PLAYOUTS
from gamelab.engine.records import Bits, blank, fields_of, knobs_of
from gamelab.engine.rng import child_seed
from gamelab.engine.rulebook import Lineups, Player, setup_in
from gamelab.engine.rules import rules_in
from gamelab.engine.table import Data
from gamelab.jit.cache import source_hash
from gamelab.jit.machine import address_of
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players.agents import SCRATCH
from gamelab.players.learner import learner_bot
from gamelab.players.search import search_bot
from gamelab.players.trainer import TrainingConfig
from gamelab.players.trainings import trained


class KernelRulebook(Backend):
    """Made of the files in a game's `package`, which have the same names in every game."""

    built_in = reshuffles = True

    def __init__(
        self,
        package: str,
        *,
        version: int,  # raise it when any transcript changes
        notation: type[Notation],
        length_unit: str,
        search_budget: int,
        training: TrainingConfig,
        default_bots: Sequence[str] = (),
        seats: int | str = 2,
        seat_names: Sequence[str] = (),
        zero_sum: bool = True,
        **unlisted: object,  # any of `Kernels` that no file defines under that name
    ) -> None:
        self.kernels = kernels = Kernels.of(package, **unlisted)
        files = sys.modules[package]  # all of which that has imported
        self._package, self.name, self.doc = package, package.rpartition(".")[2], str(files.__doc__)
        self.notation, self.narration = notation, files.narration
        self.knobs = {name: knob.sized() for name, knob in knobs_of(kernels.knobs).items()}
        strong = search_bot(search_budget, version, True), learner_bot(training, version)
        self.bots = {bot.name: bot for bot in (*files.bots.BOTS, *strong)}
        self.default_bots = tuple(default_bots or (bot.name for bot in files.bots.BOTS))
        self.mechanics = files.moves.MECHANICS  # in the order of their bits
        self.seat_count, self.seat_names, self.ends = seats, tuple(seat_names), files.state.ENDS
        result = fields_of(fields_of(kernels.state)["result"])
        seat_list, max_seats = typing.get_args(result.pop("seats"))
        del result["winner"], result["end"]
        self.schema = Schema(
            self.name,
            str(version),
            max_seats,
            length_unit,
            zero_sum,
            _count_kinds(result),
            _count_kinds(fields_of(typing.get_args(seat_list)[0])),
            {**files.metrics.METRICS, **SHARED_METRICS, **files.metrics.METRICS},
        )
        self.check_names()
        self.rules = rules_in(files.rules)
        self.equip(source_hash(Path(files.__path__[0])))

    def equip(self, sources: str, blame: str = "") -> None:
        """Make ready to compile. The arguments are those of a `Program`."""
        self.program = Program(self.name, self.kernels, self.schema.max_seats, sources, blame)
        self.agents = Agents(self.program, self)
        self.sources = sources
        self._prepared = lru_cache(maxsize=64)(self._prepare)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers import a built-in game, and so find its compiled code."""
        return resolve_name, (f"{self._package}:GAME",)

    def check(self, setting: Setting) -> None:
        self.kernels.check(setting)

    def keys(self, setting: Setting) -> dict[str, list[str]]:
        return self.kernels.keys(setting)

    def table(self, setting: Setting, seed: int, setup: Any = None) -> KernelTable:
        setup = setup_in(setting) if setup is None else setup
        return KernelTable(self, self.program, self.prepared(setting), seed, setup)

    def full_setup(self, setup: Data) -> Data:
        return self.notation.full_setup(setup)

    def prepared(self, setting: Setting) -> Notation:
        """A setting's notation, with its knobs record. It is shared, so never change it."""
        return self._prepared(tuple(setting.items()))

    def _prepare(self, values: tuple[tuple[str, Any], ...]) -> Notation:
        setting, knobs = with_parts(self.knobs, dict(values)), blank(self.kernels.knobs)
        for name, knob in self.knobs.items():
            if knob.dtype is not None:
                knobs[name] = knob.compiled(setting[name])
        self.kernels.fill_knobs(setting, knobs)
        return self.notation(setting, knobs)

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        return not any(bot.needs_python for bot in bots)

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        bots = [one for bot in bots for one in bot.with_helpers]
        if compiled := [bot for bot in bots if not bot.needs_python]:
            self.agents.states([compiled], self.prepared(setting))
            self.program.step("play_deals")
        if len(compiled) < len(bots):
            for name in ("start", "play", "observe", "legal", "choose"):
                self.program.step(name)

    def player(self, bot: Bot, table: Any, seat: int) -> Player:
        if bot.needs_python:
            return super().player(bot, table, seat)
        bot = trained(self, bot, table.setting, [table.deal])
        states = self.agents.states([[bot] * table.seats], table.notation, ["observe"])
        state, step = states.record[0], self.program.step("choose")
        state.seed, state.deal = table.seed, table.deal

        def choose(_kept_alive: object = states) -> str:
            scratch = SCRATCH.take()
            try:
                return table.notation.write_move(step(state, table.state, address_of(scratch)))
            except Exception as error:
                if isinstance(error, Runaway):
                    name_last_moves(error, states.record, table.notation.write_move)
                if all(one.kind != "compiled" for one in bot.with_helpers) and bot.kind != "kernel":
                    raise  # it runs nothing but the rules
                raise BotFailed(seat) from error
            finally:
                SCRATCH.give_back(scratch)

        return choose

    def compiled_runner(
        self, setting: Setting, lineups: Lineups, seed: int, deals: range
    ) -> KernelRunner:
        notation, setup = self.prepared(setting), setup_in(setting)
        setups = np.empty(0, dtype := self.program.dtypes["game"])
        if deals and setup is not None and not notation.kernels_set_up(setup):
            tables = [self.table(setting, child_seed(seed, deal)).as_array() for deal in deals]
            setups = np.concatenate(tables, dtype=dtype)
        states = self.agents.states(lineups, notation)
        batch = partial(batch_from, game=self, setting=setting)
        return KernelRunner(self.program, notation, states, setups, len(deals), batch)

    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        if not self.runs_compiled(bots):
            return super().play_deals(setting, bots, seed, deals)
        bots = [trained(self, bot, setting) for bot in bots]
        self.program.step("play_deals")  # so that a rule that does not compile is no fault of play
        with closing(self.compiled_runner(setting, [bots], seed, deals)) as runner:
            try:
                runner.play_deals(seed, deals)
            except Exception as error:
                batch = runner.batch()
                batch.fault = self._fault(setting, bots, seed, deals[len(batch)], error)
                return batch
            return runner.batch()

    @property
    def usual_playout(self) -> Bot:
        return built_in(self.kernels.playout, name="(playout)")

    def _fault(
        self, setting: Setting, bots: Sequence[Bot], seed: int, deal: int, raised: Exception
    ) -> Fault:
        """Stepping through the same game finds who did it, and where, if it is a game that ends."""
        if isinstance(raised, Runaway) and asked_to_stop():
            return Fault.of(raised)
        if isinstance(raised, Runaway) and str(raised) in (ENDLESS, ENDLESS_PLAYOUTS):
            try:  # again, as the sweep's own loop keeps no moves
                self.record(setting, bots, seed, range(deal, deal + 1))
            except Runaway as with_moves:
                raised = with_moves
            return Fault.of(raised)
        again = super().play_deals(setting, bots, seed, range(deal, deal + 1))
        return again.fault or Fault.of(raised)


def _count_kinds(fields: dict[str, Any]) -> dict[str, str]:
    plain = {int: "int", bool: "int", float: "float", Bits: "bits"}
    return {name: plain.get(kind, "tally") for name, kind in fields.items()}
