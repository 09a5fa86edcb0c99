"""Running compiled code on the state of a game that LLVM has compiled."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gamelab.backends.base import Runner, move_columns
from gamelab.backends.compiled_state import DEPTH, name_last_moves, new_states
from gamelab.backends.llvm import state
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.build import Build, unplayed
from gamelab.backends.llvm.instance import Instance
from gamelab.backends.llvm.rows import Rows
from gamelab.backends.llvm.runtime import state as runtime
from gamelab.backends.llvm.runtime.heap import NO_END
from gamelab.backends.llvm.state import PROXY_AGENT, PROXY_STATE, Stopped
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.backends.python.table import PlainTable
from gamelab.engine import playing
from gamelab.engine.batch import Batch
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import Stream
from gamelab.engine.rulebook import Lineups
from gamelab.jit.compiler import Kernel
from gamelab.jit.entry_points import shared_entry
from gamelab.jit.machine import address_of
from gamelab.jit.runaway import Runaway
from gamelab.players.agents import ENTRY_POINTS, SCRATCH, configured
from gamelab.players.utility import WIN, objective_of


@lru_cache(maxsize=1024)
def _interned(value: object, written: str) -> object:
    """One object for equal values, as an instance keeps every constant that it is given."""
    return value


def known_as(setting: Setting, bots: Sequence[Bot]) -> tuple[object, object]:
    return tuple(setting.items()), tuple((bot.label, bot.full_version) for bot in bots)


class CompiledRunner(Runner):
    def __init__(
        self, rules: PlainRulebook, build: Build, setting: Setting, lineups: Lineups
    ) -> None:
        self._rules, self.build, self.name = rules, build, rules.name
        self.setting, self.lineups = dict(setting), lineups
        self.cell = known_as(setting, lineups[0])
        self._instance = build.instances.take()
        self._deal_from_start()
        self._scratch, self._kept_alive = SCRATCH.take(), list[object]()
        self._rows: Rows | None = self.new_rows()
        self._taken = self._instance.words[v.BRANCHES :].view(np.uint8)[
            : len(build.checked_branches)
        ]
        agents = self._agents([bot for lineup in lineups for bot in lineup])
        # Finding what they play for takes some games in Python.
        thinks = any(bot.kind in ENTRY_POINTS for lineup in lineups for bot in lineup)
        self._states = new_states(
            PROXY_STATE,
            agents.reshape(len(lineups), -1),
            entry=build.code.address,
            memory=self._instance.words.ctypes.data,
            level=range(DEPTH),
            scratch=address_of(self._scratch),
            objective=objective_of(rules, setting) if thinks else WIN,
            tracks_luck=True,
        )
        if rules.faction:
            to_deal = rules.faction.to_deal(unplayed(rules, self.setting))
            self._states["factions"], self._states["seats_dealt"] = to_deal
        self._state = self._states[0]

    def _deal_from_start(self) -> None:
        self._instance.place(partial(unplayed, self._rules, self.setting), self.setting)

    def new_rows(self) -> Rows:
        return Rows(self._rules, self.build.entries, len(self.lineups[0]))

    def _agents(self, bots: Sequence[Bot | None]) -> np.ndarray:
        """None is the bot that plays out at random."""
        self._kept_alive.append(agents := np.zeros(len(bots), PROXY_AGENT))
        first: dict[int, int] = {}
        for place, (agent, bot) in enumerate(zip(agents, bots, strict=True)):
            if bot is None or first.setdefault(id(bot), place) != place:
                agents[place] = agents[first.get(id(bot), place)]
                continue
            denied = bot.without and (self._rules.card_moves(self.setting), bot.without)
            agent["state"]["denied"] = self._word(denied)
            if bot.kind in ("python", "compiled"):
                number = self.build.numbers[bot.name, bot.version]
                agent["function"] = self._word((number, (*bot.arguments(self.setting).values(),)))
                continue
            self._kept_alive.append(own := configured(self._rules, bot, self.setting))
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
        except Runaway as endless:
            name_last_moves(endless, self._states, self._instance.value)
            raise
        except Stopped:
            why, place = self._instance.failure()
            error = Runaway if why == NO_END else Stopped  # which Python would take far too long on
            raise error(f"compiled code stopped{f' ({place})' if place else ''}: {why}") from None
        finally:
            if self._state.counts and self._rows is not None:
                self._rows.take_from(self._instance)

    def play(self, seed: int, deals: range, rows: Rows | None = None) -> None:
        self._rows = rows
        self._deal_from_start()  # again, if a game has failed
        self.forget_branches()
        while deals:
            deals = deals[self.run(playing.play_games, seed, deals.start, len(deals)) :]

    def forget_branches(self) -> None:
        self._taken[:] = 0

    def taken(self) -> np.ndarray:
        """A 1 for each branch that has been taken since they were forgotten."""
        return self._taken.copy()

    def position(self) -> tuple[Instance, int]:
        """Where the last game lies."""
        parts = self._instance.items(int(self._instance.words[v.STATES]))
        return self._instance, parts[self.build.linker.fields[runtime.State].index("game")]

    def load(self, table: PlainTable) -> None:
        self._instance.place(lambda: table.game)
        self.run(state.load, table.deal)

    def bot_move(self, rng: Stream) -> str:
        return self._instance.value(self.run(state.bot_move, rng))

    def batch(self) -> Batch:
        assert self._rows is not None
        return self._rows.batch()

    def move_columns(self, entries: np.ndarray) -> dict[str, Any]:
        return move_columns(entries["move"], self._instance.value)

    def close(self) -> None:
        SCRATCH.give_back(self._scratch)
        if not self._instance.is_worn:
            self.build.instances.give_back(self._instance)
