"""The machine code that is made of a game's kernels."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gamelab.backends.kernels.declared import Kernels
from gamelab.backends.kernels.state import state_for
from gamelab.backends.kernels.steps import entry_points
from gamelab.engine.records import copy_of, dtype_of, fields_of, make_dtype
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import Kernel
from gamelab.jit.entry_points import EntryPoint, compile_entry

_WITH_BOTS = ("play_deals", "choose")
_compiling = threading.RLock()


class Program:
    """Each entry point is compiled when it is first wanted."""

    def __init__(
        self, game: str, kernels: Kernels, max_seats: int, sources: str, blame: str
    ) -> None:
        """`sources` is a hash of its code. `blame` names any of the user's rules in it."""
        self.kernels, self._sources, self._game, self._blame = kernels, sources, game, blame
        self._steps = entry_points(kernels)
        self.entries: dict[str, EntryPoint] = {}
        state = state_for(kernels, max_seats)
        self.dtypes = {"state": state, "agent": state["agents"].base, "view": state["horizon"]}
        self.dtypes |= {"game": state["game"], "knobs": state["knobs"], "int": np.dtype(np.int64)}
        entry = {"seat": np.int64, "move": np.int64, "scores": (np.float64, (max_seats,))}
        self.dtypes["entry"] = make_dtype(entry | {"detail": dtype_of(kernels.detail)})
        self.detail_names = list(fields_of(kernels.detail))

    def step(self, name: str) -> Kernel:
        """One of `entry_points`, to call from Python."""
        call = (self.entries.get(name) or self._step_entry(name)).call
        has_users_rules = self._blame and name not in _WITH_BOTS
        return partial(_traced, call, self._steps[name][0]) if has_users_rules else call

    def address(self, name: str) -> int:
        return (self.entries.get(name) or self._step_entry(name)).address

    def _step_entry(self, name: str) -> EntryPoint:
        function, arguments = self._steps[name]
        dtypes = ((self.dtypes[one.removesuffix("[]")], one) for one in arguments.split())
        examples = [np.empty(0, dtype) if one.endswith("[]") else dtype for dtype, one in dtypes]
        return self.entry(name, lambda: function, examples)

    def entry(
        self, name: str, build: Callable[[], Kernel], arguments: Sequence[object], blame: str = ""
    ) -> EntryPoint:
        """Compile `build()` on first use, for arguments like these. `blame` names a user's bot."""

        def work() -> None:
            with _compiling:
                if name not in self.entries:
                    self.entries[name] = compile_entry(
                        build(),
                        arguments,
                        game=self._game,
                        key=None if blame else (self._sources, name),
                        blame=blame or self._blame,
                    )

        if name not in self.entries:
            interruptibly(work)
        return self.entries[name]


def _traced(call: Kernel, function: Kernel, first: object, *others: object) -> int:
    """If a step fails, take it again in Python, where a variant's rule can say why."""
    before = copy_of(first)[0]
    try:
        return call(first, *others)
    except Exception as error:
        failure = error
    function(before, *others)
    raise failure
