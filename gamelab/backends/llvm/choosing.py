"""Which of a user's game and bots are compiled: those that ask to be, and the rest if it pays."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import FunctionType
from typing import Any

from gamelab.backends.function_bots import random
from gamelab.backends.llvm.build import Build
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.bots import COMPILED_MARK, Bot
from gamelab.engine.knobs import Setting
from gamelab.inputs.errors import Differs, InputError, caution
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import IS_OFF

_compiling = threading.RLock()
_KEPT_BUILDS = 4
_MANY_SECONDS = 10.0  # of short sweeps, such as the tuner's, past which compiling pays
_SMALL_BUDGET = 10  # of a search that is over sooner than compiling would be

_Key = tuple[str, str]  # a bot's name and version


class CompilingRulebook(PlainRulebook):
    def __init__(self, *given: Any) -> None:
        self.insists = bool(getattr(given[0], COMPILED_MARK, False))
        self._compiles = True if self.insists else None  # None until it has been tried
        self._tried: dict[_Key, bool] = {}  # whether each unmarked bot compiles
        self._setting: Setting | None = None  # any that is sound
        self._builds: list[Build] = []
        self._difference: Differs | None = None
        self._said = set[str]()
        self._seconds_in_python = 0.0
        super().__init__(*given)

    def __reduce__(self) -> tuple[Any, ...]:
        shared = ("_compiles", "_tried", "_setting", "_said", "sources")
        return *super().__reduce__(), {name: getattr(self, name) for name in shared}

    def check(self, setting: Setting) -> None:
        super().check(setting)
        self._setting = setting

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            caution(message)

    def _as_run(self, bot: Bot) -> Bot:
        is_own = any(bot.code is code for code in (random, *self.users_code.bots))
        compiles = type(bot.code) is FunctionType and (is_own or bot.kind == "compiled")
        return replace(bot, kind="compiled") if compiles and self.insists else super()._as_run(bot)

    def _is_compiled(self, function: Bot) -> bool:
        is_tried = _is_automatic() and self._tried.get(_key(function), False)
        return function.kind == "compiled" or is_tried

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        if any(map(_thinks_long, bots)):
            self.speed_up(bots)
        playing = [(bot.helper or bot) if bot.kind == "search" else bot for bot in bots]
        is_on = self._compiles and not IS_OFF and (self.insists or _is_automatic())
        return bool(is_on) and all(map(self._is_compiled, _functions(playing, helpers=False)))

    def is_quick(self, bots: Sequence[Bot]) -> bool:
        return self.runs_compiled(bots) and all(bot.kind != "search" for bot in bots)

    def speed_up(self, bots: Sequence[Bot]) -> None:
        if self._compiles is False or IS_OFF or not _is_automatic():
            return
        with _compiling:
            every = {_key(bot): bot for bot in _functions([*self.bots.values(), *bots])}
            new = [
                bot
                for key, bot in every.items()
                if bot.kind == "python"
                and type(bot.code) is FunctionType
                and key not in self._tried
            ]
            if new:
                self._try(new, [bot for bot in every.values() if self._is_compiled(bot)])

    def _try(self, new: list[Bot], known: list[Bot]) -> None:
        """Compile what can be of the game and some more bots, and say what stops the rest."""
        found = _obstacles(whole := self._linked([*known, *new]))
        games = _obstacles(self._linked([*known, self.bots["random"]])) if found else {}
        if games and not self.insists:
            self._compiles = False
            return self._say(
                _listed(self.name, found) + "\nSo it is played in Python, more slowly."
            )
        self._compiles = True
        if found.keys() <= games.keys():
            self._tried |= dict.fromkeys(map(_key, new), True)
            return self._keep(whole)
        for bot in new:
            own = _obstacles(self._linked([*known, bot]))
            own = {place: advice for place, advice in own.items() if place not in games}
            self._tried[_key(bot)] = not own
            if own:
                self._say(_listed(bot.name, own) + "\nSo its games are played in Python.")

    def stay_in_python(self, difference: Differs) -> None:
        self.sources = "in Python"  # so that nothing that it learnt when compiled is recalled
        if self.insists:
            self._difference = difference
            raise difference
        self._compiles = False
        self._say(f"{difference}\nSo it is played in Python, more slowly.")

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        if self._difference:
            raise self._difference
        if self._seconds_in_python > _MANY_SECONDS:
            self.speed_up(bots)
        self.runs_compiled(bots)  # which tries them all at once, if any makes that pay
        if compiled := [bot for bot in bots if self.runs_compiled([bot])]:
            self._build(compiled)

    def _linked(self, bots: Iterable[Bot]) -> Build:
        by_key = {_key(bot): bot for bot in bots}
        return Build(self, [by_key[key] for key in sorted(by_key)], self._setting or self.setting())

    def _keep(self, build: Build) -> None:
        self._builds[:] = [build, *self._builds][:_KEPT_BUILDS]

    def _build(self, bots: Sequence[Bot]) -> Build:
        """One with the game's own bots too, so that a new line-up of those compiles nothing."""
        wanted = list(filter(self._is_compiled, _functions([*self.bots.values(), *bots])))

        def found() -> Build | None:
            keys = set(map(_key, wanted))
            return next((one for one in self._builds if keys <= one.numbers.keys()), None)

        def work() -> Build:
            with _compiling:
                build = found() or self._linked(wanted)
                if build.linker.refusals:
                    raise InputError(_listed(self.users_code.__name__, build.linker.refusals))
                if build.code and build not in self._builds:
                    self._keep(build)
                return build

        return build if (build := found()) and "code" in vars(build) else interruptibly(work)


def _is_automatic() -> bool:
    return os.environ.get("GAMELAB_AUTO_COMPILE") != "0"


def _key(bot: Bot) -> _Key:
    return bot.name, bot.version


def _functions(bots: Iterable[Bot], *, helpers: bool = True) -> list[Bot]:
    every = (one for bot in bots for one in (bot.with_helpers if helpers else [bot]))
    return [one for one in every if one.kind in ("python", "compiled")]


def _thinks_long(bot: Bot) -> bool:
    return bool(bot.learner) or (
        bot.kind == "search" and bot.arguments({})["budget"] > _SMALL_BUDGET
    )


def _obstacles(build: Build) -> dict[str, str]:
    """To compiling unasked, which must not silence anything."""
    prints = dict.fromkeys(build.linker.prints, "compiled code does not print. Use self.log")
    return prints | build.linker.refusals


def _listed(name: str, advice: Mapping[str, str]) -> str:
    def in_order(place: str) -> tuple[str, int]:
        file, _, rest = place.partition(", line ")
        return file, int(rest.partition(":")[0] or 0)

    return "\n".join(
        f"{name} does not compile{f' ({place})' if place else ''}: {advice[place]}."
        for place in sorted(advice, key=in_order)
    )
