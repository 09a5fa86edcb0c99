"""Running compiled code on the state of a game that LLVM has compiled."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gamelab.backends.base import Runner, move_columns
from gamelab.backends.compiled_state import DEPTH, new_states
from gamelab.backends.llvm import glue, state
from gamelab.backends.llvm.instance import Instance
from gamelab.backends.llvm.linker import Linker
from gamelab.backends.llvm.routines import CompileError
from gamelab.backends.llvm.rows import Rows
from gamelab.backends.llvm.runtime import methods
from gamelab.backends.llvm.runtime import state as runtime
from gamelab.backends.llvm.runtime.heap import NO_END
from gamelab.backends.llvm.state import PROXY_AGENT, PROXY_STATE, Stopped
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.backends.python.table import PlainTable
from gamelab.engine import playing
from gamelab.engine.batch import Batch
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.pool import Pool
from gamelab.engine.rng import DECK, Stream, generator
from gamelab.engine.rulebook import Lineups
from gamelab.inputs.errors import InputError
from gamelab.jit.assembling import assembled
from gamelab.jit.compiler import Kernel
from gamelab.jit.entry_points import shared_entry
from gamelab.jit.machine import address_of
from gamelab.jit.runaway import Runaway
from gamelab.kit.counting import Entry
from gamelab.kit.game import Game
from gamelab.kit.piles import Box, Cards
from gamelab.kit.secrets import Secrets
from gamelab.players.agents import ENTRY_POINTS, SCRATCH, configured
from gamelab.players.utility import WIN, objective_of


def _unplayed(rules: PlainRulebook, setting: Setting) -> Game:
    game = rules.unstarted(setting, generator(0, DECK))
    vars(game)["_outcome"] = None
    return game


class Build:
    """A game and some bots, as machine code."""

    def __init__(self, rules: PlainRulebook, bots: Sequence[Bot], setting: Setting) -> None:
        self.numbers = {(bot.name, bot.version): number for number, bot in enumerate(bots)}
        self.entries: dict[Entry, int] = {}
        linker = Linker(game := rules.users_code, methods.KIT_BUILTINS)
        linker.kind_of(game, tuple(vars(_unplayed(rules, setting))))
        for part in (Box, Cards, Secrets) if rules.kit else ():
            linker.kind_of(part)
        try:
            linker.stand_ins[id(runtime.GAME)] = glue.glue_for(rules, bots, self.entries)
            program = linker.program(runtime.enter)
        except CompileError as error:
            place = f" ({error.args[1]})" if error.args[1:] and error.args[1] else ""
            raise InputError(f"{game.__name__} does not compile{place}: {error.args[0]}.") from None
        self.code = assembled(program, "enter", rules.name)
        self.instances = Pool(partial(Instance, linker))


@lru_cache(maxsize=1024)
def _interned(value: object, written: str) -> object:
    """One object for equal values, as an instance keeps every constant that it is given."""
    return value


class CompiledRunner(Runner):
    def __init__(
        self, rules: PlainRulebook, build: Build, setting: Setting, lineups: Lineups
    ) -> None:
        self._rules, self._build, self._setting = rules, build, dict(setting)
        self._instance = build.instances.take()
        self._instance.place(partial(_unplayed, rules, setting), self._setting)
        self._scratch, self._kept_alive = SCRATCH.take(), list[object]()
        self._seats = len(lineups[0])
        self.rows = Rows(glue.columns_of(rules.users_code, self._seats))
        agents = self._agents([bot for lineup in lineups for bot in lineup])
        # Finding what they play for takes some games in Python.
        thinks = any(bot.kind != "compiled" for lineup in lineups for bot in lineup)
        self._state = new_states(
            PROXY_STATE,
            agents.reshape(len(lineups), -1),
            entry=build.code.address,
            memory=self._instance.words.ctypes.data,
            level=range(DEPTH),
            scratch=address_of(self._scratch),
            objective=objective_of(rules, setting) if thinks else WIN,
            tracks_luck=True,
        )[0]

    def _agents(self, bots: Sequence[Bot | None]) -> np.ndarray:
        """None is the bot that plays out at random."""
        self._kept_alive.append(agents := np.zeros(len(bots), PROXY_AGENT))
        for agent, bot in zip(agents, bots, strict=True):
            if bot is None:
                continue
            agent["state"]["denied"] = self._word(bot.without)
            if bot.kind == "compiled":
                number = self._build.numbers[bot.name, bot.version]
                agent["function"] = self._word((number, (*bot.arguments(self._setting).values(),)))
                continue
            self._kept_alive.append(own := configured(self._rules, bot, self._setting))
            entry = shared_entry(ENTRY_POINTS[bot.kind], [PROXY_STATE, PROXY_AGENT])
            agent["bot"], agent["options"] = entry.address, address_of(own.options)
            if bot.kind == "search":
                pair = self._agents([bot.helper] * 2)
                if not bot.helper:
                    pair["state"]["denied"][1] = agent["state"]["denied"]
                agent["playout_bots"] = pair.ctypes.data
        return agents

    def _word(self, value: object) -> int:
        return self._instance.constant(_interned(value, repr(value)))

    def run(self, function: Kernel, *arguments: object) -> int:
        self._state.counts = function in (playing.play_games, playing.record_games)
        self._instance.clear_output()
        given = self._state, *arguments
        try:
            return shared_entry(function, given).call(*given)
        except Stopped:
            why, place = self._instance.failure()
            error = Runaway if why == NO_END else Stopped  # which Python would take far too long on
            raise error(f"compiled code stopped ({place}): {why}") from None
        finally:
            if self._state.counts:
                self.rows.take_from(self._instance)

    def load(self, table: PlainTable) -> None:
        self._instance.place(lambda: table.game)
        self.run(state.load, table.deal)

    def bot_move(self, rng: Stream) -> str:
        return self._instance.value(self.run(state.bot_move, rng))

    def batch(self) -> Batch:
        return self.rows.batch(self._rules, list(self._build.entries), self._seats)

    def move_columns(self, entries: np.ndarray) -> dict[str, Any]:
        return move_columns(entries["move"], self._instance.value)

    def close(self) -> None:
        SCRATCH.give_back(self._scratch)
        if not self._instance.is_worn:
            self._build.instances.give_back(self._instance)
