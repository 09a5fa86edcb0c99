"""Running compiled code on the state of a game made of kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamelab.backends.base import Runner, move_columns
from gamelab.backends.compiled_state import name_last_moves
from gamelab.backends.kernels.agents import Pinned
from gamelab.backends.kernels.notation import Notation
from gamelab.backends.kernels.program import Program
from gamelab.backends.kernels.table import KernelTable
from gamelab.engine.batch import Batch
from gamelab.engine.pool import Pool
from gamelab.engine.recording import Categorical
from gamelab.jit.compiler import Kernel
from gamelab.jit.machine import address_of
from gamelab.jit.runaway import Runaway
from gamelab.players.agents import SCRATCH

_RESULTS = Pool(lambda: np.empty(0, np.uint8))


class KernelRunner(Runner):
    def __init__(
        self,
        program: Program,
        notation: Notation,
        states: Pinned,
        setups: np.ndarray,
        games: int,
        batch_from: Callable[[np.ndarray], Batch],
    ) -> None:
        self._program, self._notation, self._states = program, notation, states
        self._setups, self._batch_from, self.entry = setups, batch_from, program.dtypes["entry"]
        result = program.dtypes["game"]["result"]
        room, size = _RESULTS.take(), games * result.itemsize
        self._room = room if len(room) >= size else np.empty(size, np.uint8)
        self._results = self._room[:size].view(result)
        self._scratch, state = SCRATCH.take(), states.record[0]
        state.scratch, state.results = address_of(self._scratch), self._results.ctypes.data
        state.setups, state.setup_count = setups.ctypes.data if len(setups) else 0, len(setups)
        self._state = state

    def play_deals(self, seed: int, deals: range) -> None:
        self._program.step("play_deals")(self._state, seed, deals.start, len(deals), self._setups)

    def run(self, function: Kernel, *arguments: object) -> int:
        for name in ("start", "play", "observe", "reshuffle"):
            self._states.record["calls"][name] = self._program.address(name)
        given = self._state, *arguments
        try:
            return self._program.entry(function.__name__, lambda: function, given).call(*given)
        except Runaway as endless:
            name_last_moves(endless, self._states.record, self._notation.write_move)
            raise

    def load(self, table: KernelTable) -> None:
        self._state.game, self._state.deal = table.state, table.deal

    def batch(self) -> Batch:
        self._notation.check_knobs(self._state.knobs)
        return self._batch_from(self._results[: self._state.kept])

    def move_columns(self, entries: np.ndarray) -> dict[str, Any]:
        columns = move_columns(entries["move"], self._notation.write_move)
        for name in self._program.detail_names:
            values, words = entries["detail"][name].copy(), self._notation.words.get(name)
            columns[name] = Categorical(values, words) if words else values
        return columns

    def close(self) -> None:
        SCRATCH.give_back(self._scratch)
        _RESULTS.give_back(self._room)
