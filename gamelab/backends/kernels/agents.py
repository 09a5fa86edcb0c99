"""Bots as agents of a game made of kernels, and the states that seat them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from gamelab.backends.compiled_state import new_states
from gamelab.backends.kernels import loop, users_code
from gamelab.backends.kernels.notation import Notation
from gamelab.backends.kernels.program import Program
from gamelab.backends.kernels.state import MAX_USER_PARAMS
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import digest
from gamelab.engine.records import blank
from gamelab.engine.rulebook import Lineups, Rulebook
from gamelab.inputs.errors import InputError
from gamelab.jit.compiler import Kernel
from gamelab.jit.machine import address_of
from gamelab.players.agents import ENTRY_POINTS, configured
from gamelab.players.utility import objective_of

_KEPT = 256
_KEPT_LEARNERS = 8  # whose networks take megabytes


def mechanic_bits(denied: Iterable[str], mechanics: Iterable[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(mechanics) if name in denied)


@dataclass
class Pinned:
    """A record, or an array of them, and all that its addresses point at."""

    record: Any
    kept_alive: list[object] = field(default_factory=list)


class Agents:
    def __init__(self, program: Program, game: Rulebook) -> None:
        self._program, self._game, self._kernels = program, game, program.kernels
        self._made: dict[bool, dict[tuple[object, ...], Pinned]] = {False: {}, True: {}}

    def states(self, lineups: Lineups, notation: Notation, calls: Iterable[str] = ()) -> Pinned:
        """Ready to seat these line-ups, and to call those entry points besides the bots' own."""
        dtypes, bots = self._program.dtypes, [bot for lineup in lineups for bot in lineup]
        agents = [self.fresh(bot, notation) for bot in bots]
        seated = _joined([one.record for one in agents]).reshape(len(lineups), -1)
        objective = objective_of(self._game, notation.setting)
        states = new_states(dtypes["state"], seated, knobs=notation.knobs, objective=objective)
        for name in {*calls, *(name for bot in bots for name in _calls_of(bot))}:
            states["calls"][name] = self._program.address(name)
        return Pinned(states, [seated, agents])

    def fresh(self, bot: Bot, notation: Notation) -> Pinned:
        """Its agent as it is at the start of every game. It is shared, so never change it."""
        learned = bot.learner and bot.learner.learned
        key = bot.label, bot.kind, bot.full_version, notation, learned
        made = self._made[bool(learned)]
        if (agent := made.get(key)) is None:
            if len(made) > (_KEPT_LEARNERS if learned else _KEPT):
                made.clear()
            agent = made[key] = self._new(bot, notation)
        return agent

    def _new(self, bot: Bot, notation: Notation) -> Pinned:
        pinned = Pinned(agent := blank(self._program.dtypes["agent"]))
        agent["bot"] = agent["unrestricted"] = self._compiled(bot, notation)
        if bot.without:
            agent["bot"] = self._address("restricted", partial(loop.restricted, self._kernels.uses))
            agent["state"]["denied"] = mechanic_bits(bot.without, self._game.mechanics)
        elif bot.kind == "kernel" and bot.code in (inlined := self._kernels.inlined_bots):
            agent["inlined"] = inlined.index(bot.code) + 1
        if bot.kind == "search":
            helper = self.fresh(bot.helper or self._game.usual_playout, notation)
            pair = _joined([helper.record] * 2)
            pair["state"]["denied"][1] |= agent["state"]["denied"]
            agent["playout_bots"], pinned.kept_alive = pair.ctypes.data, [helper, pair]
        if bot.kind in ENTRY_POINTS:
            pinned.kept_alive.append(own := configured(self._game, bot, notation.setting))
            agent["options"] = address_of(own.options)
            return pinned
        for place, (name, value) in enumerate(bot.arguments(notation.setting).items()):
            if bot.kind == "kernel":
                agent["state"][name] = bot.params[name].compiled(value)
            elif place < MAX_USER_PARAMS:
                agent["params"][place] = value
            else:
                raise InputError(f"A compiled bot takes at most {MAX_USER_PARAMS} parameters.")
        return pinned

    def _compiled(self, bot: Bot, notation: Notation) -> int:
        if bot.kind in ENTRY_POINTS:
            return self._address(bot.kind, lambda: ENTRY_POINTS[bot.kind])
        if bot.kind == "kernel":
            code = self._game.bots.get(bot.name, bot).code
            return self._address(f"bot_{bot.name}", partial(loop.seated, code))
        moves = users_code.moves_named(bot, notation)
        build = partial(users_code.seated, bot, moves, self._kernels)
        name = f"user_{bot.version}_{digest(moves)[:8]}"
        return self._address(name, build, f"The bot {bot.name}")

    def _address(self, name: str, build: Callable[[], Kernel], blame: str = "") -> int:
        arguments = [self._program.dtypes["state"], self._program.dtypes["agent"]]
        return self._program.entry(name, build, arguments, blame).address


def _joined(records: list[Any]) -> np.ndarray:
    """NumPy would copy them a field at a time."""
    return np.frombuffer(bytearray().join(one.tobytes() for one in records), records[0].dtype)


def _calls_of(bot: Bot) -> tuple[str, ...]:
    if bot.kind == "search":
        return "candidates", "observe", "play", "determinize"
    return ("candidates",) if bot.kind != "kernel" or bot.without else ()
