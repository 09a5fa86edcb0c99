"""What the files of a built-in game must define."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from gamelab.engine.knobs import Setting
from gamelab.engine.records import Record
from gamelab.engine.state import NOBODY, BaseState, BaseView, has_won
from gamelab.jit.compiler import Kernel, kernel
from gamelab.players.utility import utility


@kernel
def _nothing(*arguments: object) -> int:
    return 0


@kernel
def _by_result(
    state: BaseState, knobs: Record, view: BaseView, seat: int, seats: int, objective: int
) -> float:
    won, anyone_won = has_won(state.result, seat), state.result.winner != NOBODY
    return utility(objective, won, anyone_won, state.result.seats, seats, seat)


@dataclass(kw_only=True, eq=False)
class Kernels:
    """A game's records, and its rules as kernels. A move is one whole number."""

    knobs: type
    state: type
    view: type
    agentstate: type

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
    uses: Kernel  # (view, knobs, move) -> a bit for each mechanic used

    # For tables of moves, and the chance of winning.
    score: Kernel  # (state, knobs, seat) -> its score so far
    detail: type  # a move's own columns
    describe: Kernel  # (state, knobs, move, detail): the state is a spare copy
    reshuffle: Kernel = _nothing  # (state, knobs): deal again what nobody has seen

    # In Python. `check` and `keys` are as a `Rulebook` has them, and `fill_knobs` fills the fields
    # of the knobs record that are not knobs.
    check: Callable[[Setting], None]
    keys: Callable[[Setting], dict[str, list[str]]] = lambda setting: {}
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
