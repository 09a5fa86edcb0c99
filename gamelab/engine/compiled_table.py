"""Stepping through a compiled game."""

from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.errors import IllegalAction, InputError
from gamelab.engine.knobs import Setting
from gamelab.engine.records import blank
from gamelab.engine.state import NOBODY
from gamelab.engine.table import Table

if TYPE_CHECKING:
    from gamelab.engine.compiled_game import CompiledGame

MAX_LISTED = 2_000_000


class CompiledTable(Table):
    def __init__(self, game: "CompiledGame", setting: Setting, luck: int, setup: Any) -> None:
        super().__init__(game, setting, luck)
        self._game, self._steps = game, game.steps
        self._notation = game.prepared(setting)
        self._knobs = self._notation.knobs
        self._states = np.zeros(1, game.dtypes["state"])
        self._state = self._states[0]
        self._steps.start(self._state, self._knobs, luck)
        if setup is not None:
            self._notation.set_up(self._state, setup)

    @property
    def to_act(self) -> int | None:
        seat = int(self._state["to_act"])
        return None if seat == NOBODY else seat

    def snapshot(self) -> dict[str, Any]:
        return self._notation.snapshot(self._state)

    def _observe(self, seat: int | None, view: Any = None) -> Any:
        view = blank(self._game.dtypes["view"]) if view is None else view
        self._steps.observe(self._state, self._knobs, seat, view)
        return view

    def _view(self, seat: int) -> dict[str, Any]:
        return self._notation.view(self._observe(seat))

    def _legal_actions(self) -> list[str]:
        return self._listed(self._steps.legal)

    def _listed(self, lister: Any) -> list[str]:
        view, moves = self._observe(self.to_act), np.empty(512, np.int64)
        while (count := lister(view, self._knobs, moves)) > len(moves):
            if count > MAX_LISTED:
                raise InputError(
                    f"This position has over {MAX_LISTED:,} legal moves, too many to list. "
                    "Any of them can still be played."
                )
            moves = np.empty(max(count, 4 * len(moves)), np.int64)
        return [self._notation.write_move(move) for move in moves[:count].tolist()]

    def _play(self, action: str) -> None:
        move = self._notation.read_move(action)
        if refusal := self._steps.play(self._state, self._knobs, move):
            raise IllegalAction(self._notation.explain(refusal, move, self._state))

    def _uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        move = self._notation.read_move(action)
        used = self._steps.uses(self._observe(self.to_act), self._knobs, move)
        return bool(used & self._game.mechanic_bits(mechanics))

    def _copy(self) -> "CompiledTable":
        twin = copy(self)
        twin._states = self._states.copy()
        twin._state = twin._states[0]
        return twin

    def _imagined(self, seat: int, luck: int) -> "CompiledTable | None":
        if not self._game.can_imagine:
            return None
        twin = self._copy()
        self._steps.imagine(self._observe(seat), self._knobs, twin._state, luck)
        return twin

    def _row(self) -> dict[str, Any]:
        columns = self._game.columns(self._states["result"], self._setting)
        return Batch(columns, self._game.ends).row(0)
