"""Stepping through a compiled game."""

from copy import copy
from typing import Any

import numpy as np

from gamelab.backends.kernels.agents import mechanic_bits
from gamelab.backends.kernels.notation import Notation, seat_or_none
from gamelab.backends.kernels.program import Program
from gamelab.engine.batch import Batch
from gamelab.engine.knobs import Setting
from gamelab.engine.recording import NO_CATEGORY
from gamelab.engine.records import blank, copy_of
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Data, Table
from gamelab.inputs.errors import IllegalAction, InputError

MAX_LISTED = 2_000_000


class KernelTable(Table):
    def __init__(
        self, game: Rulebook, program: Program, notation: Notation, seed: int, setup: object
    ) -> None:
        super().__init__(game.name, game.seats(notation.setting), notation.setting, seed)
        self._game, self._step, self._program = game, program.step, program
        self.notation, self.knobs = notation, notation.knobs
        self.state = blank(program.kernels.state)
        self._step("start")(self.state, self.knobs, seed)
        if setup is not None:
            self.notation.set_up(self.state, setup)

    @property
    def to_act(self) -> int | None:
        return seat_or_none(int(self.state["to_act"]))

    def snapshot(self) -> dict[str, Any]:
        return self.notation.snapshot(self.state)

    def observe(self, seat: int | None) -> Any:
        view = blank(self._program.kernels.view)
        self._step("observe")(self.state, self.knobs, seat, view)
        return view

    def own_view(self, seat: int) -> dict[str, Any]:
        return self.notation.view(self.observe(seat))

    def _legal_actions(self) -> list[str]:
        view, moves = self.observe(self.to_act), np.empty(512, np.int64)
        while (count := self._step("legal")(view, self.knobs, moves)) > len(moves):
            if count > MAX_LISTED:
                raise InputError(
                    f"This position has over {MAX_LISTED:,} legal moves, too many to list. "
                    "Any of them can still be played."
                )
            moves = np.empty(max(count, 4 * len(moves)), np.int64)
        return [self.notation.write_move(move) for move in moves[:count].tolist()]

    def _play(self, action: str) -> None:
        move = self.notation.read_move(action)
        if refusal := self._step("play")(self.state, self.knobs, move):
            raise IllegalAction(self.notation.explain(refusal, move, self.state))

    def uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        move = self.notation.read_move(action)
        used = self._step("uses")(self.observe(self.to_act), self.knobs, move)
        return bool(used & mechanic_bits(mechanics, self._game.mechanics))

    def as_array(self) -> np.ndarray:
        """A copy of the state."""
        return copy_of(self.state)

    def copy(self, seed: int | None = None) -> "KernelTable":
        clone = copy(self)
        clone.state = self.as_array()[0]
        return clone

    def determinized(self, seat: int, seed: int) -> "KernelTable":
        clone = self.copy()
        self._step("determinize")(self.observe(seat), self.knobs, clone.state, seed)
        return clone

    def reshuffled(self, seed: int) -> "KernelTable":
        clone = self.copy()
        self._step("reshuffle")(clone.state, self.knobs, seed)
        return clone

    def scores(self) -> list[float]:
        score = self._program.kernels.score
        return [float(score(self.state, self.knobs, seat)) for seat in range(self.seats)]

    def describe(self, action: str) -> Data:
        rules, spare = self._program.kernels, self.as_array()[0]
        move, detail = self.notation.read_move(" ".join(action.split())), blank(rules.detail)
        rules.describe(spare, self.knobs, move, detail)
        found = {name: detail[name].item() for name in self._program.detail_names}
        for name, words in self.notation.words.items():
            found[name] = None if found[name] == NO_CATEGORY else words[found[name]]
        return super().describe(self.notation.write_move(move)) | found

    def row(self) -> dict[str, Any]:
        self.notation.check_knobs(self.knobs)
        return batch_from(self.as_array()["result"], self._game, self.setting).row(0)


def batch_from(results: np.ndarray, game: Rulebook, setting: Setting) -> Batch:
    """An array of result records, as columns."""
    width = len(next(iter(game.keys(setting).values()), ()))

    # One pass over whole records finds every bit that is set, far sooner than one for each tally.
    words = results.view(np.int64).reshape(len(results), results.itemsize // 8)
    has_tallies = "tally" in (game.schema.game_counts | game.schema.seat_counts).values()
    bits = np.bitwise_or.reduce(words if has_tallies else words[:0]).view(results.dtype)[0]

    def column(values: np.ndarray, kind: str, bits: Any) -> np.ndarray:
        if kind != "tally":
            return values.copy()
        return values[:, :width].astype(np.uint8 if bits.max() < 256 else np.uint16)

    columns = {name: results[name].astype(np.int16) for name in ("winner", "end")}
    for name, kind in game.schema.game_counts.items():
        columns[name] = column(results[name], kind, bits[name])
    for name, kind in game.schema.seat_counts.items():
        own = results["seats"][name]
        for seat in range(game.seats(setting)):
            columns[f"{name}_{seat}"] = column(own[:, seat], kind, bits["seats"][name][seat])
    return Batch(columns, game.ends)
