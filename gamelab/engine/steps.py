"""A compiled game's rules, one call at a time."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numba

from gamelab.engine.loop import Kernel
from gamelab.engine.machine import call_bot
from gamelab.engine.state import clear

if TYPE_CHECKING:
    from gamelab.engine.compiled_game import CompiledGame

INTS = numba.int64[::1]


class Steps:
    """The same kernels as the loop's, each callable from Python and compiled on first use."""

    def __init__(self, game: "CompiledGame") -> None:
        self._game, self._kernels = game, game.kernels

    def compile(self) -> None:
        for step in ("start", "play", "observe", "legal", "choose"):
            getattr(self, step)

    @cached_property
    def start(self) -> Kernel:
        rule = self._kernels.start

        def start(state: Any, knobs: Any, luck: int) -> int:
            clear(state, luck)
            rule(state, knobs)
            return 0

        return self._game.entry("start", lambda: start, "state", "knobs", numba.int64).call

    @cached_property
    def observe(self) -> Kernel:
        rule = self._kernels.observe

        def observe(state: Any, knobs: Any, seat: int, view: Any) -> int:
            view.seat = seat
            rule(state, knobs, seat, view)
            return 0

        arguments = ("state", "knobs", numba.int64, "view")
        return self._game.entry("observe", lambda: observe, *arguments).call

    @cached_property
    def imagine(self) -> Kernel:
        rule = self._kernels.imagine

        def imagine(view: Any, knobs: Any, state: Any, luck: int) -> int:
            clear(state, luck)
            rule(view, knobs, state)
            return 0

        arguments = ("view", "knobs", "state", numba.int64)
        return self._game.entry("imagine", lambda: imagine, *arguments).call

    @cached_property
    def choose(self) -> Kernel:
        def choose(chair: Any, desk: Any) -> int:
            return call_bot(chair.bot, chair, desk)

        return self._game.entry("choose", lambda: choose, "chair", "desk").call

    @cached_property
    def play(self) -> Kernel:
        return self._as_it_is("play", "state", numba.int64)

    @cached_property
    def legal(self) -> Kernel:
        return self._as_it_is("legal", "view", INTS)

    @cached_property
    def candidates(self) -> Kernel:
        return self._as_it_is("candidates", "view", INTS)

    @cached_property
    def uses(self) -> Kernel:
        return self._as_it_is("uses", "view", numba.int64)

    def _as_it_is(self, name: str, first: str, last: Any) -> Kernel:
        rule = getattr(self._kernels, name)

        def step(record: Any, knobs: Any, argument: Any) -> int:
            return rule(record, knobs, argument)

        return self._game.entry(name, lambda: step, first, "knobs", last).call
