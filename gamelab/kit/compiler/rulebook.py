"""Running a `@gl.compiled` game. Sweeps and practice use its machine code, and the rest Python."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch, Fault
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import DECK, generator
from gamelab.engine.rulebook import ENDLESS, Player, setup_in
from gamelab.engine.table import Table
from gamelab.inputs.errors import InputError, PlayError
from gamelab.inputs.ownership import is_ours
from gamelab.jit import assembling
from gamelab.jit.background import interruptibly
from gamelab.kit.compiler import bench, glue
from gamelab.kit.compiler import values as v
from gamelab.kit.compiler.harvest import Harvest
from gamelab.kit.compiler.linker import Linker
from gamelab.kit.compiler.machine import Machine, Stopped
from gamelab.kit.compiler.routines import Unfit
from gamelab.kit.compiler.runtime import methods, playing
from gamelab.kit.compiler.runtime.heap import NO_END
from gamelab.kit.compiler.runtime.playing import Chair
from gamelab.kit.counting import Entry
from gamelab.kit.declared import rewrites
from gamelab.kit.game import Game
from gamelab.kit.piles import Box, Cards
from gamelab.kit.plain import PlainRulebook
from gamelab.kit.secrets import Secrets
from gamelab.players import learner, school, stepping
from gamelab.players.notes import start_afresh
from gamelab.players.plain import random
from gamelab.players.search import NEVER_ENDS

_compiling = threading.RLock()
_AUDITED = 2  # deals of each line-up


class Build:
    """A game and some bots, as machine code."""

    def __init__(self, rules: "KitRulebook", bots: Sequence[Bot], setting: Setting) -> None:
        self.numbers = {_known_by(bot): number for number, bot in enumerate(bots)}
        self.entries: dict[Entry, int] = {}
        game = rules.users_code
        self._linker = linker = Linker(game, rules.texts, methods.OWN_TWINS)
        linker.logs = not rewrites(game, "log")
        linker.kind_of(game, tuple(vars(rules.unplayed(setting))))
        for part in (Box, Cards, Secrets) if rules.kit else ():
            linker.kind_of(part)
        try:
            linker.stand_ins[id(playing.GAME)] = glue.glue_for(rules, bots, self.entries)
            program = linker.program(playing.enter)
        except Unfit as error:
            place = f" ({error.args[1]})" if error.args[1:] and error.args[1] else ""
            raise InputError(f"{game.__name__} does not compile{place}: {error.args[0]}.") from None
        self._code = assembling.assembled(program, "enter", rules.name)
        self._free: list[Machine] = []

    @contextmanager
    def machine(self, bots: Sequence[Bot]) -> Iterator[Machine]:
        try:
            machine = self._free.pop()
        except IndexError:
            machine = Machine(self._linker, self._code.address)
        for place, address in _helpers(bots).items():
            machine.words[place] = address
        yield machine
        if not machine.is_worn:
            self._free.append(machine)


def _known_by(bot: Bot) -> tuple[str, str]:
    return bot.name, bot.version


def _helpers(bots: Sequence[Bot]) -> dict[int, int]:
    """The addresses of search and of the learner, if these bots need them."""
    kinds, found = {one.kind for bot in bots for one in bot.with_helpers}, {}
    if "search" in kinds:
        found[v.THINK] = bench.address(bench.think)
    if "learner" in kinds:
        found |= {v.DECIDE: stepping.ready().address, v.CONCLUDE: bench.address(bench.conclude)}
    return found


@lru_cache(maxsize=256)
def _same(lineups: tuple[tuple[Chair, ...], ...], written: str) -> Any:
    """One object for equal line-ups, as a machine remembers what it has asked of each."""
    return lineups


class KitRulebook(PlainRulebook):
    def __init__(
        self, game: type[Game], version: str, sorts: bool | None = None, texts: Any = ()
    ) -> None:
        super().__init__(game, version, sorts)
        self.texts: dict[str, str] = dict(texts)  # its source, which a worker may have no file of
        self._builds: list[Build] = []
        self._audited: set[tuple[Any, ...]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        texts = {file: text for file, text in self.texts.items() if not is_ours(file)}
        return KitRulebook, (self.users_code, self.outline.version, self.sorts, texts)

    def _as_run(self, bot: Bot) -> Bot:
        is_own = any(bot.code is code for code in (random, *self.users_code.bots))
        compiles = type(bot.code) is FunctionType and (is_own or bot.kind == "compiled")
        return replace(bot, kind="compiled") if compiles else super()._as_run(bot)

    def player(self, bot: Bot, table: Table, seat: int) -> Player:
        return super().player(super()._as_run(bot), table, seat)

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        return not assembling.IS_OFF and not any(bot.needs_python for bot in bots)

    def is_quick(self, bots: Sequence[Bot]) -> bool:
        return self.runs_compiled(bots) and all(bot.kind != "search" for bot in bots)

    def unplayed(self, setting: Setting) -> Game:
        game = self.unstarted(setting, generator(0, DECK))
        vars(game)["_outcome"] = None
        return game

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        if compiled := [bot for bot in bots if self.runs_compiled([bot])]:
            self._build(compiled, setting)
            _helpers(compiled)

    def _build(self, bots: Sequence[Bot], setting: Setting) -> Build:
        """One with the game's own bots too, so that a new line-up of those compiles nothing."""
        every = [*self.bots.values(), *(one for bot in bots for one in bot.with_helpers)]
        wanted = {_known_by(bot): bot for bot in every if bot.kind == "compiled"}

        def found() -> Build | None:
            return next((one for one in self._builds if wanted.keys() <= one.numbers.keys()), None)

        def work() -> Build:
            with _compiling:
                if not (build := found()):
                    build = Build(self, [wanted[key] for key in sorted(wanted)], setting)
                    self._builds = [build, *self._builds[:3]]
                return build

        return found() or interruptibly(work)

    def _chair(self, build: Build, bot: Bot, setting: Setting, brains: list[Any]) -> Chair:
        """`brains` is given all that the chair's addresses point at."""
        arguments = bot.arguments(setting)
        if bot.kind == "compiled":
            number = build.numbers[_known_by(bot)]
            return Chair(playing.FUNCTION, bot.without, number, tuple(arguments.values()))
        if bot.kind == "search":
            helper = self._chair(build, bot.helper, setting, brains) if bot.helper else None
            return Chair(playing.SEARCH, bot.without, budget=arguments["budget"], helper=helper)
        brains.append(array := bot.learned.array)
        return Chair(
            playing.LEARNER,
            bot.without,
            brains=tuple(array.ctypes.data + array.itemsize * n for n in range(len(array))),
            notes=bot.learned.notes_address,
            sharpness=learner.sharpness_of(bot, setting),
            looks_ahead=learner.looks_ahead(self, bot, setting),
        )

    def _run(
        self,
        machine: Machine,
        build: Build,
        job: str,
        setting: Setting,
        lineups: Any,
        *numbers: int,
        position: Game | None = None,
    ) -> int:
        brains: list[Any] = []
        chairs = tuple(
            tuple(self._chair(build, bot, setting, brains) for bot in one) for one in lineups
        )
        key, game = dict(setting), partial(self.unplayed, setting)
        given = (key, game) if position is None else (None, lambda: position)
        return machine.run(job, *given, _same(chairs, repr(chairs)), *numbers)

    def _is_compiled(self, setting: Setting, bots: Sequence[Bot]) -> bool:
        return self.runs_compiled(bots) and setup_in(setting, self) is None

    def practise(
        self, setting: Setting, lineups: Sequence[Sequence[Bot]], luck: int, first: int, wanted: int
    ) -> int:
        if not self._is_compiled(setting, bots := lineups[0]):
            return super().practise(setting, lineups, luck, first, wanted)
        build = self._build(bots, setting)
        try:
            with build.machine(bots) as machine:
                return self._run(machine, build, "practise", setting, lineups, luck, first, wanted)
        except Stopped as stopped:
            if not _is_endless(stopped):
                start_afresh(bots[0].learned.notes)
                super().practise(
                    setting, lineups, luck, first, wanted
                )  # it explains its own errors
            raise PlayError(_explained(stopped)) from None

    def play_deals(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Batch:
        if not self._is_compiled(setting, bots):
            return super().play_deals(setting, bots, luck, deals)
        bots = [school.taught(self, bot, setting) for bot in bots]
        build, stopped = self._build(bots, setting), None
        played = Harvest(glue.columns_of(self.users_code, len(bots)))
        while len(played) < len(deals) and not stopped:
            left = deals[len(played) :]
            with build.machine(bots) as machine:
                try:
                    self._run(machine, build, "play", setting, [bots], luck, left.start, len(left))
                except Stopped as error:
                    stopped = error
                played.take_from(machine)
        batch = played.batch(self, list(build.entries), len(bots))
        plain = partial(super().play_deals, setting, bots, luck)
        if stopped:
            again = None if _is_endless(stopped) else plain(deals[len(batch) :][:1]).fault
            batch.fault = again or Fault(None, False, _explained(stopped), "unknown")
        elif (known_as := tuple((bot.label, bot.version) for bot in bots)) not in self._audited:
            if all(bot.kind != "search" for bot in bots):
                self._audit(batch, plain(deals[:_AUDITED]))
            self._audited.add(known_as)
        return batch

    def wins_from(
        self, tables: Sequence[Any], bots: Sequence[Bot], lucks: Sequence[int], playouts: int
    ) -> np.ndarray:
        if not (tables and self.runs_compiled(bots)):
            return super().wins_from(tables, bots, lucks, playouts)
        setting = tables[0].setting
        taught = [school.taught(self, bot, setting, [tables[0].deal]) for bot in bots]
        build, wins = self._build(taught, setting), []
        try:
            with build.machine(taught) as machine:
                for table, luck in zip(tables, lucks, strict=True):
                    orders = [taught], luck, table.deal, playouts
                    self._run(machine, build, "play_on", setting, *orders, position=table.game)
                    wins.append(machine.words[v.ROWS + 2 :][: len(bots) + 1].view(float).copy())
        except Stopped as stopped:
            if _is_endless(stopped):
                raise PlayError(_explained(stopped)) from None
            return super().wins_from(tables, bots, lucks, playouts)  # it explains its own errors
        return np.array(wins, np.int64)

    def _audit(self, batch: Batch, plain: Batch) -> None:
        if plain.fault or any(batch.row(n) != plain.row(n) for n in range(len(plain))):
            cause = f" In Python: {plain.fault.cause}." if plain.fault else ""
            raise PlayError(
                f"{self.name} plays differently when it is compiled.{cause} See that legal_actions "
                "and view change nothing, and that no loop changes what its generator reads."
            )


def _is_endless(stopped: Stopped) -> bool:
    """Python would take far longer to find that out."""
    return stopped.why in (ENDLESS, NEVER_ENDS, NO_END)


def _explained(stopped: Stopped) -> str:
    if stopped.why in (ENDLESS, NEVER_ENDS):
        return stopped.why
    return f"compiled code stopped ({stopped.place}): {stopped.why}"
