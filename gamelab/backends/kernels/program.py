"""A game's kernels, and the machine code that is made of them."""

import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import numpy as np

from gamelab.backends.kernels.state import state_for
from gamelab.backends.kernels.steps import entry_points
from gamelab.engine.knobs import Setting
from gamelab.engine.records import Record, copy_of, dtype_of, fields_of, make_dtype
from gamelab.engine.state import BaseAgentState, BaseState, BaseView, anyone_won, has_won
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.entry_points import EntryPoint, compile_entry
from gamelab.players.utility import utility

_WITH_BOTS = ("play_deals", "choose")
_compiling = threading.RLock()


@kernel
def _nothing(*arguments: object) -> int:
    return 0


@kernel
def _by_result(
    state: BaseState, knobs: Record, view: BaseView, seat: int, seats: int, objective: int
) -> float:
    result = state.result
    return utility(objective, has_won(result, seat), anyone_won(result), result.seats, seats, seat)


@dataclass(kw_only=True, eq=False)
class Kernels:
    """A game's records, and its rules as kernels. A move is one whole number."""

    knobs: type
    state: type
    view: type
    agentstate: type = BaseAgentState

    start: Kernel  # (state, knobs): deal onto a cleared state, up to the first decision
    play: Kernel  # (state, knobs, move) -> LEGAL, or a refusal with nothing changed
    observe: Kernel  # (state, knobs, seat, view): fill the view; `view.seat` is already set
    legal: Kernel  # (view, knobs, moves) -> count: `offer` each move that is listed
    # For two seats that take turns at tiny rules, where calling a bot costs more than its work.
    # The loop is written out for each seat with these bots inside, which is slower to compile.
    inlined_bots: tuple[Kernel, ...] = ()
    glance: Kernel | None = None  # as `observe`, but it need fill only what those bots read

    # For search, `without` and users' compiled bots.
    candidates: Kernel  # as `legal`, but a short list: at most MAX_CANDIDATES are read
    determinize: Kernel  # (view, knobs, state): fill a cleared state, drawing the unseen by its rng
    playout: Kernel  # (view, knobs, agent) -> move: quick, sound play; the agent starts at zero
    # For search and the learner, which look no further than a horizon: the end of a hand, say.
    at_horizon: Kernel = _nothing  # (state, view) -> whether the hand of that view is over
    evaluate: Kernel = _by_result  # (state, knobs, view, seat, seats, objective) -> its utility
    position_features: Kernel  # (view, knobs, agent, buffer): add each, by `add_feature`
    move_features: Kernel  # (view, knobs, agent, move, buffer) -> the kind of move, up to 255
    uses: Kernel = _nothing  # (view, knobs, move) -> a bit for each mechanic used

    # For tables of moves, and the chance of winning.
    score: Kernel  # (state, knobs, seat) -> its score so far
    detail: type = Record  # a move's own columns
    describe: Kernel = _nothing  # (state, knobs, move, detail): the state is a spare copy
    reshuffle: Kernel = _nothing  # (state, knobs): deal again what nobody has seen

    # (setting, knobs), in Python: fill the fields of the knobs record that are not knobs.
    fill_knobs: Callable[[Setting, Any], None] = lambda setting, knobs: None

    @classmethod
    def of(cls, package: str, **others: object) -> "Kernels":
        """From a game's files, each of which defines some of these under their own names."""
        files = (f"{package}.{one.name}" for one in iter_modules(sys.modules[package].__path__))
        wanted = {part.name for part in fields(cls)}
        found: Any = others | {
            name.lower(): part
            for module in map(import_module, files)
            for name, part in vars(module).items()
            if name.lower() in wanted and getattr(part, "__module__", "") == module.__name__
        }
        found.setdefault("candidates", found["legal"])
        return cls(**found)


class Program:
    """Each entry point is compiled when it is first wanted."""

    def __init__(
        self, game: str, kernels: Kernels, max_seats: int, sources: str, blame: str = ""
    ) -> None:
        """`sources` is a hash of its code. `blame` names any of the user's rules in it."""
        self.kernels, self.sources, self._game, self._blame = kernels, sources, game, blame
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
                        key=None if blame else (self.sources, name),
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
