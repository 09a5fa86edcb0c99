"""Playing a user's `gl.Game` in machine code, inside the safety net.

Its tables, and any game that starts from a position, stay in Python. So does any game that compiled
code gives up.
"""

import math
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from gamelab.backends.llvm.choosing import CompilingRulebook
from gamelab.backends.llvm.net import Net
from gamelab.backends.llvm.rows import Rows
from gamelab.backends.llvm.runner import CompiledRunner, known_as
from gamelab.backends.llvm.runtime.heap import CHANGES_CONSTANT
from gamelab.backends.llvm.state import Stopped
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.batch import Batch, Fault
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.playing import play_games
from gamelab.engine.rng import Stream
from gamelab.engine.rulebook import Lineups, setup_in
from gamelab.inputs.errors import FAILURES, Differs
from gamelab.jit.compiler import Kernel
from gamelab.jit.runaway import Runaway
from gamelab.players import ppo
from gamelab.players.buffer import RolloutBuffer, empty

_playing = threading.RLock()  # in Python, where a game may keep things on its class
_RANDOM_GAMES = 200  # to take the branches of search's playouts
_SURE_SECONDS = 0.1  # of play, for its pace to be believed


class CompiledRulebook(CompilingRulebook):
    @cached_property
    def _slower(self) -> set[object]:
        """The line-ups that are better off in Python: at any setting, or paired with one."""
        return set()

    def _is_slower(self, setting: Setting, bots: Sequence[Bot]) -> bool:
        cell = known_as(setting, bots)
        return cell in self._slower or cell[1] in self._slower

    @cached_property
    def _python(self) -> PlainRulebook:
        """The same game, with the same counts."""
        vars(plain := object.__new__(PlainRulebook)).update(vars(self))
        return plain

    def _in_python(
        self, setting: Setting, lineups: Lineups, job: Kernel, *given: object
    ) -> tuple[Any, float]:
        """The state that a job ends in, and the seconds that it takes."""
        with _playing, closing(self._python._stepper(setting, lineups)) as stepper:  # noqa: SLF001
            self._python.settle_lists_once(setting)
            started = time.thread_time()
            stepper.run(job, *given)
            return stepper.state, time.thread_time() - started

    def _net(self, runner: CompiledRunner, seed: int) -> Net:
        lineups = [list(map(self._python.bot, lineup)) for lineup in runner.lineups]
        return Net(runner, seed, partial(self._in_python, runner.setting, lineups))

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        try:
            for bot in bots:
                if bot.kind == "search" and self.runs_compiled([bot]):
                    self._rehearse(setting, [replace(bot, helper=None)] * self.seats(setting))
        except Differs as difference:
            self.stay_in_python(difference)

    def _rehearse(self, setting: Setting, bots: Sequence[Bot]) -> None:
        """Search takes minutes in Python, so quicker games go through the net in its place."""
        met, cell = self._build(bots).met, known_as(setting, bots)
        if cell in met:
            return
        hasty = [b.varied({"budget": "2"}, {}) if b.kind == "search" else b for b in bots]
        for lineup, deals in ([self.bots["random"]] * len(bots), _RANDOM_GAMES), (hasty, 1):
            if runner := self.compiled_runner(setting, [lineup], 0, range(deals)):
                with closing(runner):
                    if self._play(runner, 0, range(deals), first=True).fault:
                        break  # the sweep's own games will report it
        met.add(cell)

    def compiled_runner(
        self, setting: Setting, lineups: Lineups, seed: int, deals: range
    ) -> CompiledRunner | None:
        has_position = self.position_in(setup_in(setting)) is not None
        if (deals and has_position) or self._is_slower(setting, lineups[0]):
            return None
        try:
            return CompiledRunner(self, self._build(lineups[0]), setting, lineups)
        except (Stopped, OverflowError, MemoryError) as error:
            self._say(f"{self.name} is played in Python, more slowly: {error}.")
            return None

    def compiled_move(self, bot: Bot, table: Any, rng: Stream) -> str | None:
        runner: Any = self._compiled(table.setting, [[bot] * table.seats], 0, range(0))
        if runner:
            # If it fails, Python will either manage it, or say what failed and where.
            with closing(runner), suppress(Stopped, ValueError, OverflowError, MemoryError):
                runner.load(table)
                return runner.bot_move(rng)
        return None

    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        runner: Any = self._compiled(setting, [bots], seed, deals)
        if not runner:
            bots = list(map(self._python.bot, bots))
            with _playing:
                started, batch = time.thread_time(), super().play_deals(setting, bots, seed, deals)
                self._seconds_in_python += time.thread_time() - started
                return batch
        with closing(runner):
            if searches := any(bot.kind == "search" for bot in bots):
                self._rehearse(setting, runner.lineups[0])
            is_new = not runner.build.met.issuperset(runner.cell)
            return self._play(runner, seed, deals, first=is_new and not searches)

    def _play(self, runner: CompiledRunner, seed: int, deals: range, *, first: bool) -> Batch:
        rows, net, fault, seconds = runner.new_rows(), self._net(runner, seed), None, 0.0
        while not fault and (left := deals[len(rows) :]):
            if self._is_slower(runner.setting, runner.lineups[0]):
                fault = self._take_over(runner, net, seed, left[0], rows)
                continue
            started, done, stopped = time.thread_time(), len(rows), None
            try:
                runner.play(seed, left, rows)
            except (Stopped, Runaway) as error:
                stopped = error
            seconds += time.thread_time() - started
            net.check_games(left[: len(rows) - done], first and not net.replayed)
            if isinstance(stopped, Runaway):  # which Python would take far too long on
                fault = Fault(None, False, str(stopped), "unknown")
            elif stopped:
                started, counts = time.thread_time(), len(self.counts.known)
                fault = self._take_over(runner, net, seed, deals[len(rows)], rows)
                if not fault and len(self.counts.known) == counts:  # a new one is met only once
                    self._note_stop(runner, stopped)
                seconds += time.thread_time() - started
        batch = rows.batch()
        net.check_rows(batch, deals, self.batch)
        pace = runner.build.paces.get(runner.cell) or math.inf
        if seconds > _SURE_SECONDS and seconds > pace * len(deals):
            self._slower.add(runner.cell)
        # Not before now, as the first games are slowed by host calls.
        runner.build.paces[runner.cell] = net.pace or pace
        runner.build.met.update(runner.cell if net.replayed else ())
        return replace(batch, fault=fault)

    def _take_over(
        self, runner: CompiledRunner, net: Net, seed: int, deal: int, rows: Rows
    ) -> Fault | None:
        """Play in Python a game that compiled code could not finish."""
        (bots,) = runner.lineups
        try:
            rows.add(net.in_python(play_games, seed, deal, 1).results[0])
        except FAILURES:
            with _playing:
                return self._python.play_deals(
                    runner.setting, bots, seed, range(deal, deal + 1)
                ).fault
        return None

    def _note_stop(self, runner: CompiledRunner, stopped: Stopped) -> None:
        self._say(f"Some games of {self.name} are played in Python, more slowly, as {stopped}.")
        if CHANGES_CONSTANT in str(stopped):  # which Python has now changed
            self._slower.add(runner.cell[1])

    def collect_rollouts(
        self,
        setting: Setting,
        lineups: Lineups,
        buffer: RolloutBuffer,
        seed: int,
        first: int,
        decisions: int,
    ) -> int:
        runner: Any = self._compiled(setting, lineups, seed, range(first, first + 1))
        if runner:
            try:
                with closing(runner):
                    return self._practise(runner, buffer, seed, first, decisions)
            except Stopped as stopped:
                self._note_stop(runner, stopped)
        with _playing:
            return self._python.collect_rollouts(setting, lineups, buffer, seed, first, decisions)

    def _practise(
        self, runner: CompiledRunner, buffer: RolloutBuffer, seed: int, first: int, decisions: int
    ) -> int:
        while True:  # once more, if the net has used the buffer
            empty(buffer)
            runner.forget_branches()
            games = runner.run(ppo.collect_rollouts, buffer, seed, first, decisions)
            if not self._net(runner, seed).check_practice(range(first, first + games), buffer):
                return games
