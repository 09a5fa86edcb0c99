"""Stepping through a compiled game."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.knobs import Setting
from gamelab.engine.recording import NO_WORD
from gamelab.engine.records import blank, copy_of
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Data, Table, kind_of
from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.kernels.chairs import mechanic_bits
from gamelab.kernels.notation import Notation, seat_or_none
from gamelab.kernels.program import Program

MAX_LISTED = 2_000_000


class KernelTable(Table):
    def __init__(
        self, game: Rulebook, program: Program, notation: Notation, luck: int, setup: Any
    ) -> None:
        super().__init__(game.name, game.seats(notation.setting), notation.setting, luck)
        self._game, self._step, self._program = game, program.step, program
        self.notation, self.knobs = notation, notation.knobs
        self.state = blank(program.kernels.state)
        self._step("start")(self.state, self.knobs, luck)
        if setup is not None:
            self.notation.set_up(self.state, setup)

    @property
    def to_act(self) -> int | None:
        return seat_or_none(int(self.state["to_act"]))

    def snapshot(self) -> dict[str, Any]:
        return self.notation.snapshot(self.state)

    def observe(self, seat: int | None, view: Any = None) -> Any:
        view = blank(self._program.kernels.view) if view is None else view
        self._step("observe")(self.state, self.knobs, seat, view)
        return view

    def _view(self, seat: int) -> dict[str, Any]:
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

    def copy(self, luck: int | None = None) -> "KernelTable":
        twin = copy(self)
        twin.state = self.as_array()[0]
        return twin

    def imagined(self, seat: int, luck: int) -> "KernelTable":
        twin = self.copy()
        self._step("imagine")(self.observe(seat), self.knobs, twin.state, luck)
        return twin

    def reshuffled(self, luck: int) -> "KernelTable":
        twin = self.copy()
        self._step("reshuffle")(twin.state, self.knobs, luck)
        return twin

    def scores(self) -> list[float]:
        score = self._program.kernels.score
        return [float(score(self.state, self.knobs, seat)) for seat in range(self.seats)]

    def describer(self) -> Callable[[str], Data]:
        rules, before = self._program.kernels, self.as_array()[0]

        def describe(action: str) -> Data:
            move, detail = self.notation.read_move(" ".join(action.split())), blank(rules.detail)
            rules.describe(before, self.knobs, move, detail)
            text = self.notation.write_move(move)
            found = {name: detail[name].item() for name in self._program.detail_names}
            for name, words in self.notation.words.items():
                found[name] = None if found[name] == NO_WORD else words[found[name]]
            return {"move": text, "kind": kind_of(text)} | found

        return describe

    def row(self) -> dict[str, Any]:
        return batch_from(self.as_array()["result"], self._game, self.setting).row(0)


def batch_from(results: np.ndarray, game: Rulebook, setting: Setting) -> Batch:
    """An array of result records, as columns."""
    width = len(next(iter(game.keys(setting).values()), ()))

    # One pass over whole records finds every bit that is set, far sooner than one for each tally.
    words = results.view(np.int64).reshape(len(results), results.itemsize // 8)
    has_tallies = "tally" in (game.outline.game_counts | game.outline.seat_counts).values()
    bits = np.bitwise_or.reduce(words[: len(words) * has_tallies]).view(results.dtype)[0]

    def column(values: np.ndarray, kind: str, bits: Any) -> np.ndarray:
        if kind != "tally":
            return values.copy()
        return values[:, :width].astype(np.uint8 if bits.max() < 256 else np.uint16)

    columns = {name: results[name].astype(np.int16) for name in ("winner", "end")}
    for name, kind in game.outline.game_counts.items():
        columns[name] = column(results[name], kind, bits[name])
    for name, kind in game.outline.seat_counts.items():
        own = results["seats"][name]
        for seat in range(game.seats(setting)):
            columns[f"{name}_{seat}"] = column(own[:, seat], kind, bits["seats"][name][seat])
    return Batch(columns, game.ends)
