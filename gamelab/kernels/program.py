"""A game's kernels, and the machine code that is made of them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from gamelab.engine.knobs import Setting
from gamelab.engine.records import Record, Spares, blank, copy_of, dtype_of, fields_of, make_dtype
from gamelab.engine.state import BaseMind, anyone_won, has_won
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.entry_points import EntryPoint, compile_entry
from gamelab.jit.memory import SLOT, SLOTS
from gamelab.jit.record_types import numba_type
from gamelab.kernels.steps import entry_points
from gamelab.players.aims import worth_of
from gamelab.players.brain import Thoughts
from gamelab.players.notes import Notes
from gamelab.players.tree import Tree

MAX_CANDIDATES = 256
MAX_EVERY_MOVE = 100_000
MAX_USER_PARAMS = 8
_WITH_BOTS = ("play_deals", "practise", "choose")
_compiling = threading.RLock()


@kernel
def _uses_nothing(view: Any, knobs: Any, move: int) -> int:
    return 0


@kernel
def _never(state: Any, view: Any) -> bool:
    return False


@kernel
def _no_mark(state: Any) -> int:
    return 0


@kernel
def _no_detail(state: Any, knobs: Any, move: int, detail: Any) -> None:
    pass


@kernel
def _nothing_unseen(state: Any, knobs: Any) -> None:
    pass


@kernel
def by_result(state: Any, knobs: Any, view: Any, seat: int, seats: int, aim: int) -> float:
    result = state.result
    return worth_of(aim, has_won(result, seat), anyone_won(result), result.seats, seats, seat)


class Calls(Record):
    """The addresses of the entry points that compiled code calls."""

    start: int
    play: int
    observe: int
    imagine: int
    short_list: int
    reshuffle: int


@dataclass(kw_only=True, eq=False)
class Kernels:
    """A game's records, and its rules as kernels. A move is one whole number."""

    knobs: type
    state: type
    view: type
    mind: type = BaseMind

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
    imagine: Kernel  # (view, knobs, state): fill a cleared state, drawing the unseen by its luck
    playout: Kernel  # (view, knobs, mind) -> move: quick, sound play; the mind starts at zero
    # For search and the learner, which look no further than the end of a stage: a hand, say.
    settled: Kernel = _never  # (state, view) -> whether the stage of that view is over
    appraise: Kernel = by_result  # (state, knobs, view, seat, seats, aim) -> a settled worth
    note_position: Kernel  # (view, knobs, mind, notes): `note` its features
    note_move: Kernel  # (view, knobs, mind, move, notes) -> the kind of move, from 0 to 255
    hides: bool = True  # False if `luck_mark` shows when luck is drawn, so results can be proven
    luck_mark: Kernel = _no_mark  # (state) -> where its luck stands; at first, `luck.state`
    uses: Kernel = _uses_nothing  # (view, knobs, move) -> a bit for each mechanic used

    # For tables of moves, and the chance of winning.
    score: Kernel  # (state, knobs, seat) -> its score so far
    detail: type = Record  # a move's own columns
    describe: Kernel = _no_detail  # (state, knobs, move, detail): the state is a spare copy
    reshuffle: Kernel = _nothing_unseen  # (state, knobs): deal again what nobody has seen

    # (setting, knobs), in Python: fill the fields of the knobs record that are not knobs.
    fill_knobs: Callable[[Setting, Any], None] = lambda setting, knobs: None

    @classmethod
    def of(cls, *modules: ModuleType, **others: Any) -> "Kernels":
        """From a game's files, each of which defines some of these under their own names."""
        wanted = {part.name for part in fields(cls)}
        found: Any = others | {
            name.lower(): part
            for module in modules
            for name, part in vars(module).items()
            if name.lower() in wanted and getattr(part, "__module__", "") == module.__name__
        }
        found.setdefault("candidates", found["legal"])
        return cls(**found)


class Program:
    """Each entry point is compiled when it is first wanted."""

    def __init__(
        self, game: str, kernels: Kernels, max_seats: int, sources: str, blame: str
    ) -> None:
        """`sources` is a hash of its code, or nothing to keep it off the disk. `blame` names any of
        the user's code in it."""
        self.kernels, self.sources, self._game, self._blame = kernels, sources, game, blame
        self._steps = entry_points(kernels)
        self.entries: dict[str, EntryPoint] = {}
        knobs, state, view, mind = map(
            dtype_of, (kernels.knobs, kernels.state, kernels.view, kernels.mind)
        )
        chair = {
            "bot": np.int64,
            "inlined": np.int64,
            "unrestricted": np.int64,
            "sees": view,
            "mind": mind,
        }
        chair |= {"knobs": knobs, "params": (np.float64, MAX_USER_PARAMS), "deal": np.int64}
        # For search and the learner. `helper`, `brains` and `notes` are addresses.
        chair |= dict.fromkeys(["seats", "aim", "helper", "brains", "trainings", "notes"], np.int64)
        chair |= {"sharpness": np.float64, "calls": dtype_of(Calls)}
        chair["uncopied"] = (SLOT, SLOTS)  # a user's `memory`, which would slow every new game
        # Scratch space for whichever bot is thinking. It never holds the real state.
        desk = {"moves": (np.int64, MAX_CANDIDATES), "state": state, "trial": state, "stage": view}
        desk |= {"chairs": (make_dtype(chair), max_seats), "thoughts": dtype_of(Thoughts)}
        desk |= {"notes": dtype_of(Notes), "tree": dtype_of(Tree)}
        desk["every_move"] = (np.int64, MAX_EVERY_MOVE)
        self.dtypes = {"knobs": knobs, "state": state, "view": view, "result": state["result"]}
        self.dtypes |= {"chair": make_dtype(chair), "desk": make_dtype(desk), "int": np.dtype("i8")}
        entry = {"seat": np.int64, "move": np.int64, "scores": (np.float64, (max_seats,))}
        self.dtypes["entry"] = make_dtype(entry | {"detail": dtype_of(kernels.detail)})
        self.dtypes["calls"], self.detail_names = dtype_of(Calls), list(fields_of(kernels.detail))
        self.desks = Spares(self.dtypes["desk"])

    def calls(self, *steps: str) -> Any:
        """A `Calls` record, with the addresses of these."""
        calls = blank(Calls)
        for name in steps:
            self.step(name)
            calls[name] = self.entries[name].address
        return calls

    def step(self, name: str) -> Kernel:
        """One of `entry_points`, to call from Python."""
        function, arguments = self._steps[name]
        call = (self.entries.get(name) or self.entry(name, lambda: function, arguments)).call
        has_users_rules = self.sources and self._blame and name not in _WITH_BOTS
        return partial(_traced, call, function) if has_users_rules else call

    def entry(
        self, name: str, build: Callable[[], Kernel], arguments: str, blame: str = ""
    ) -> EntryPoint:
        """Compile `build()` on first use, as `name`. It must return a whole number.

        `arguments` are names in `dtypes`, with `[]` for an array. `blame` names a user's bot.
        """

        def typed(argument: str) -> Any:
            kind = numba_type(self.dtypes[argument.removesuffix("[]")])
            return kind[::1] if argument.endswith("[]") else kind

        def work() -> None:
            with _compiling:
                if name not in self.entries:
                    function = build()
                    function.__qualname__ = name  # which names its file in the cache
                    self.entries[name] = compile_entry(
                        function,
                        tuple(map(typed, arguments.split())),
                        game=self._game,
                        sources=None if blame else self.sources,
                        blame=blame or self._blame,
                    )

        if name not in self.entries:
            interruptibly(work)
        return self.entries[name]


def _traced(call: Kernel, function: Kernel, first: Any, *others: Any) -> int:
    """If a step fails, take it again in Python, where a variant's rule can say why."""
    before = copy_of(first)[0]
    try:
        return call(first, *others)
    except Exception as error:
        failure = error
    function(before, *others)
    raise failure
