"""Running a `@gl.compiled` game. Its tables, and any game with a setup, stay in Python."""

import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from types import FunctionType
from typing import Any

from gamelab.backends.function_bots import random
from gamelab.backends.llvm.runner import Build, CompiledRunner
from gamelab.backends.llvm.state import Stopped
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.batch import Batch, Fault
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.playing import play_games
from gamelab.engine.rng import Stream
from gamelab.engine.rulebook import Lineups, setup_in
from gamelab.inputs.errors import PlayError
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import IS_OFF
from gamelab.jit.runaway import Runaway
from gamelab.players.trainings import trained

_compiling = threading.RLock()
_AUDITED = 2  # deals of each line-up
_KEPT_BUILDS = 4


class CompiledRulebook(PlainRulebook):
    @cached_property
    def _builds(self) -> list[Build]:
        return []

    @cached_property
    def _audited(self) -> set[tuple[tuple[str, str], ...]]:
        return set()

    def _as_run(self, bot: Bot) -> Bot:
        is_own = any(bot.code is code for code in (random, *self.users_code.bots))
        compiles = type(bot.code) is FunctionType and (is_own or bot.kind == "compiled")
        return replace(bot, kind="compiled") if compiles else super()._as_run(bot)

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        return not IS_OFF and not any(bot.needs_python for bot in bots)

    def is_quick(self, bots: Sequence[Bot]) -> bool:
        return self.runs_compiled(bots) and all(bot.kind != "search" for bot in bots)

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        if compiled := [bot for bot in bots if self.runs_compiled([bot])]:
            self._build(compiled, setting)

    def _build(self, bots: Sequence[Bot], setting: Setting) -> Build:
        """One with the game's own bots too, so that a new line-up of those compiles nothing."""
        every = [*self.bots.values(), *(one for bot in bots for one in bot.with_helpers)]
        wanted = {(bot.name, bot.version): bot for bot in every if bot.kind == "compiled"}

        def found() -> Build | None:
            return next((one for one in self._builds if wanted.keys() <= one.numbers.keys()), None)

        def work() -> Build:
            with _compiling:
                if not (build := found()):
                    build = Build(self, [wanted[key] for key in sorted(wanted)], setting)
                    self._builds[:] = [build, *self._builds][:_KEPT_BUILDS]
                return build

        return found() or interruptibly(work)

    def compiled_runner(
        self, setting: Setting, lineups: Lineups, seed: int, deals: range
    ) -> CompiledRunner | None:
        if deals and setup_in(setting) is not None:
            return None
        return CompiledRunner(self, self._build(lineups[0], setting), setting, lineups)

    def compiled_move(self, bot: Bot, table: Any, rng: Stream) -> str | None:
        if not self.runs_compiled([bot]):
            return None
        build, lineup = self._build([bot], table.setting), [bot] * table.seats
        runner = CompiledRunner(self, build, table.setting, [lineup])
        # If it fails, Python will either manage it, or say what failed and where.
        with closing(runner), suppress(Stopped, ValueError, MemoryError):
            runner.load(table)
            return runner.bot_move(rng)
        return None

    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        if not self.runs_compiled(bots) or setup_in(setting) is not None:
            return super().play_deals(setting, bots, seed, deals)
        bots, stopped = [trained(self, bot, setting) for bot in bots], None
        with closing(CompiledRunner(self, self._build(bots, setting), setting, [bots])) as runner:
            try:
                while left := deals[len(runner.rows) :]:
                    runner.run(play_games, seed, left.start, len(left))
            except (Stopped, Runaway) as error:
                stopped = error
            batch = runner.batch()
        plain, counts = partial(super().play_deals, setting, bots, seed), len(self.counts.known)
        if stopped:
            fault = None if isinstance(stopped, Runaway) else plain(deals[len(batch) :][:1]).fault
            if not fault and len(self.counts.known) > counts:  # Python has met a new one
                return self.play_deals(setting, bots, seed, deals)
            batch.fault = fault or Fault(None, False, str(stopped), "unknown")
        elif (known_as := tuple((bot.label, bot.version) for bot in bots)) not in self._audited:
            if all(bot.kind != "search" for bot in bots):
                self._audit(batch, plain(deals[:_AUDITED]))
            self._audited.add(known_as)
        return batch

    def _audit(self, batch: Batch, plain: Batch) -> None:
        if plain.fault or any(batch.row(n) != plain.row(n) for n in range(len(plain))):
            cause = f" In Python: {plain.fault.cause}." if plain.fault else ""
            raise PlayError(
                f"{self.name} plays differently when it is compiled.{cause} See that legal_actions "
                "and view change nothing, and that no loop changes what its generator reads."
            )
