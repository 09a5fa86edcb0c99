"""Running a `@gl.compiled` game: its class becomes a record, and its methods kernels."""

import inspect
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from gamelab.engine.batch import Fault
from gamelab.engine.bots import Bot, built_in
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import Stream, below, branch
from gamelab.engine.records import Record, blank, dtype_of, fields_of, plain
from gamelab.engine.state import (
    LEGAL,
    NOBODY,
    BaseResult,
    BaseSeatResult,
    BaseState,
    offer,
    with_winner,
)
from gamelab.inputs.errors import IllegalAction, InputError, checked_keys
from gamelab.inputs.ownership import explained
from gamelab.jit.compiler import kernel, users_kernel
from gamelab.jit.machine import copy_into
from gamelab.jit.record_types import RecordType, each_of, give_methods
from gamelab.jit.runaway import Runaway
from gamelab.kernels.notation import Notation, seat_or_none
from gamelab.kernels.program import MAX_CANDIDATES, Kernels
from gamelab.kernels.rulebook import KernelRulebook
from gamelab.kernels.users_code import as_kernel
from gamelab.kit.declared import Declared, rewrites
from gamelab.kit.game import Game
from gamelab.kit.leaks import find_leak
from gamelab.kit.tracing import Uncompiled
from gamelab.players.features import WIDTH, note_number
from gamelab.players.learner import SHARP, WARY, Schooling
from gamelab.players.notes import FEATURES, note_which

SEARCH_BUDGET = 200
SCHOOLING = Schooling(practice=600_000, lesson=2048)
_ENDS = ("win", "draw")
_NOT_SHOWN = ("rng", "over_", "winner_", "moves_")


class CompiledRulebook(KernelRulebook):
    def __init__(self, game: type[Game], version: str) -> None:
        declared = Declared(game, ("start", "play"))
        actions = tuple(getattr(game, "actions", ()))
        if not 0 < len(actions) <= MAX_CANDIDATES or not all(isinstance(a, str) for a in actions):
            raise InputError(
                f"A compiled game lists all its moves, up to {MAX_CANDIDATES}, as text. "
                f"Give {game.__name__} a line such as: actions = ('roll', 'hold')."
            )
        if rewrites(game, "view") and not rewrites(game, "hide"):
            raise InputError(
                f"A compiled game's view is never called. Give {game.__name__} hide(self, seat), "
                "which blanks what that seat cannot see, and redeal."
            )
        if declared.counts.calls:
            raise InputError(
                f"{game.__name__} calls self.count, which a compiled game that lists its `actions` "
                "cannot. Drop `actions` and write legal_actions, or use seat_counts."
            )
        self.users_code, (kernels, self._methods) = game, _kernels(game, declared, actions)
        super().__init__(
            declared.name,
            version=version,
            doc=declared.doc,
            kernels=kernels,
            notation=type("Listed", (_ListedNotation,), {"actions": actions}),
            bots=[built_in(kernels.playout), *declared.bots],
            default_bots=declared.default_bots,
            ends=_ENDS,
            length_unit=game.length_unit,
            metrics=declared.metrics,
            search_budget=SEARCH_BUDGET,
            schooling=replace(SCHOOLING, sharpness=WARY if rewrites(game, "hide") else SHARP),
            mechanics=declared.mechanics,
            seats=game.seats,
            zero_sum=bool(game.zero_sum),
            objective=declared.objective,
            check=lambda setting: declared.with_knobs(setting).check(),
        )
        self.can_imagine = rewrites(game, "redeal") or not rewrites(game, "hide")
        if not self.can_imagine:
            del self.bots["search"]

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledRulebook, (self.users_code, self.outline.version)

    def _uncompiled(self, setting: Setting) -> Uncompiled:
        fields = plain(blank(self.kernels.view)) | plain(self.prepared(setting).knobs)
        return Uncompiled(self._methods, fields, tuple(self.users_code.actions))

    def check(self, setting: Setting) -> None:
        super().check(setting)
        if "legal_actions" in self._methods and not self._uncompiled(setting).lists_what_is_legal():
            raise InputError(
                f"A compiled game's legal_actions is never called. Give {self.users_code.__name__} "
                "is_legal(self, action), true for the same moves."
            )

    def leak(self, setting: Setting) -> str:
        """Search is given only the view's record, but a table leaves out its underscores."""
        if not self.can_imagine or not any(name[0] == "_" for name in fields_of(self.users_code)):
            return ""
        return find_leak(
            self.name,
            lambda luck, rng: self.table(setting, luck + rng.call),
            lambda table: table.state.own,
        )

    def _fault(
        self, setting: Setting, bots: Sequence[Bot], luck: int, deal: int, raised: Exception
    ) -> Fault:
        fault = super()._fault(setting, bots, luck, deal, raised)
        if fault.seat is None and not isinstance(raised, Runaway):
            moves: list[int] = []
            with suppress(Exception):
                table = self.table(setting, branch(luck, deal))
                moves.extend(table.notation.read_move(move) for _, move in self.moves(table, bots))
            again = self._uncompiled(setting).error_like(raised, branch(luck, deal), moves)
            fault.cause = explained(again) if again else fault.cause
        return fault


def _record(name: str, base: type, fields: dict[str, Any], **knobs: Any) -> type:
    return type(name, (base,), {"__annotations__": fields, **knobs})


def _own_record(game: type[Game], declared: Declared) -> type:
    own = {k: v for k, v in fields_of(game).items() if k not in Game.__annotations__}
    given = {"seat": int, "to_act": int, "length": float, "rng": Stream}
    given |= {"scores": Annotated[list[int], declared.max_seats]}  # type: ignore[dict-item]
    # A layout of its own, so that an edited class never meets the methods of the old one.
    given |= dict.fromkeys(["over_", "winner_", "moves_", f"_{secrets.token_hex(8)}"], int)
    if "scores" in vars(game).get("__annotations__", {}):
        given["scores"] = fields_of(game)["scores"]
    record = _record(game.__name__, Record, given | own, **declared.knobs)
    try:
        names = dtype_of(record).names or ()
    except (TypeError, IndexError) as error:
        raise InputError(
            f"A field of a compiled game is int, float, bool or Annotated[list[int], 6]. {error}"
        ) from None
    for name in (*game.counts, *game.seat_counts, *declared.knobs):
        if name not in names:
            raise InputError(f"{game.__name__}.{name} must be a field, or a knob that is a number.")
    return record


def _finisher(seats: int | str) -> Any:
    count = kernel(eval(f"lambda self: {f'self.{seats}' if isinstance(seats, str) else seats}"))

    def finish(self: Any, winner: Any) -> None:
        self.over_, self.winner_ = True, NOBODY
        if winner is not None:
            for seat in each_of(winner):
                if not NOBODY <= seat < count(self):
                    raise ValueError("finish was given a winner who is not a seat")
                if seat != NOBODY:  # an array has a fixed length, so it may need filling out
                    self.winner_ = with_winner(self.winner_, int(seat))

    return finish


def _bind_methods(game: type[Game], record: type, moves: dict[str, int]) -> dict[str, Any]:
    """Each method as a kernel, which the others can call on `self`."""
    methods: dict[str, Any] = {
        "finish": users_kernel(_finisher(game.seats)),
        "is_legal": users_kernel(lambda self, action: True),
        "hide": users_kernel(lambda self, seat: None),
        "redeal": users_kernel(lambda self, seat: None),
    }
    if "log" not in (dtype_of(record).names or ()):
        methods["log"] = users_kernel(lambda self, text: None)
    for name, method in inspect.getmembers(game, inspect.isfunction):
        if rewrites(game, name) and name != "check" and not name.startswith("__"):
            methods[name] = as_kernel(method, moves)
    give_methods(dtype_of(record), type("GameType", (RecordType,), {}), methods)
    return methods


def _written_out(arguments: str, lines: list[str], **scope: Any) -> Any:
    """A kernel that goes through fields by name, which compiled code cannot do in a loop."""
    exec(f"def copy({arguments}):\n    " + "\n    ".join([*lines, "return 0"]), scope)
    return kernel(scope["copy"])


def _position_noter(own: type, declared: Declared) -> Any:
    """Every number that a seat is shown. A list with one for each seat starts from its own."""
    seats = declared.max_seats
    lines, place = [f"note_which(notes, view.seat, {seats})"], seats

    def add(path: str, kind: np.dtype[Any]) -> None:
        nonlocal place
        if kind.names:
            for name in kind.names:
                add(f"{path}.{name}", kind[name])
        elif len(kind.shape) > 1 or kind.base.names:
            for index in range(kind.shape[0]):
                add(f"{path}[{index}]", np.dtype((kind.base, kind.shape[1:])))
        else:
            size = kind.shape[0] if kind.shape else 1
            item = (
                f"{path}[(i + view.seat * {int(size == seats)}) % {size}]" if kind.shape else path
            )
            noted = f"note_number(notes, {place} + {WIDTH} * i, float({item}))"
            lines.append(f"for i in range({size}): {noted}")
            place += WIDTH * size

    for name in dtype_of(own).names or ():
        if name not in (*_NOT_SHOWN, "seat", "to_act", *declared.knobs) and name[0] != "_":
            add(f"view.{name}", dtype_of(own)[name])
    lines.append(f"notes.next_feature = {min(place + 1, FEATURES - MAX_CANDIDATES)}")
    return _written_out(
        "view, knobs, mind, notes", lines, note_number=note_number, note_which=note_which
    )


def _kernels(
    game: type[Game], declared: Declared, actions: tuple[str, ...]
) -> tuple[Kernels, dict[str, Any]]:
    own, seats, count = _own_record(game, declared), declared.max_seats, len(actions)
    moves = {action: number for number, action in enumerate(actions)}
    methods = _bind_methods(game, own, moves)
    begin, make, is_legal = methods["start"], methods["play"], methods["is_legal"]
    hide, redeal = methods["hide"], methods["redeal"]
    by_seat = _record(
        "SeatResult", BaseSeatResult, dict.fromkeys(["score", *game.seat_counts], float)
    )
    counts: dict[str, Any] = dict.fromkeys(["length", *game.counts], float)
    result = _record("Result", BaseResult, counts | {"seats": Annotated[list[by_seat], seats]})  # type: ignore[valid-type]
    set_knobs = _written_out(
        "own, knobs",
        [
            f"own.{name}{at} = knobs.{name}{at}"
            for name, knob in declared.knobs.items()
            for at in (
                [f"[{i}]" for i in range(len(knob.default))]
                if isinstance(knob.default, tuple)
                else [""]
            )
        ],
    )
    record_counts = _written_out(
        "own, result",
        [f"result.{name} = own.{name}" for name in game.counts]
        + [f"result.seats[{seat}].score = own.scores[{seat}]" for seat in range(seats)]
        + [
            f"result.seats[{s}].{name} = own.{name}[{s}]"
            for name in game.seat_counts
            for s in range(seats)
        ],
    )
    tests = {f"use_{bit}": as_kernel(use, moves) for bit, use in enumerate(game.mechanics.values())}
    uses = " + ".join([f"({name}(view, move) << {name[4:]})" for name in tests] or ["0"])

    @kernel
    def settle(state: Any) -> None:
        own, result = state.own, state.result
        if own.over_:
            own.to_act, result.winner = NOBODY, own.winner_
            result.end, result.length = own.winner_ == NOBODY, own.length or float(own.moves_)
            record_counts(own, result)
        elif not 0 <= own.to_act < seats:
            raise ValueError("to_act is not a seat")
        state.to_act = own.to_act

    @kernel
    def start(state: Any, knobs: Any) -> None:
        set_knobs(state.own, knobs)
        state.own.rng.state = state.luck.state
        begin(state.own)
        settle(state)

    @kernel
    def play(state: Any, knobs: Any, move: int) -> int:
        if not 0 <= move < count or not is_legal(state.own, move):
            return 1
        make(state.own, move)
        state.own.moves_ += 1
        settle(state)
        return LEGAL

    @kernel
    def observe(state: Any, knobs: Any, seat: int, view: Any) -> None:
        copy_into(view, state.own)
        view.seat, view.rng.state = seat, 0
        hide(view, seat)

    @kernel
    def legal(view: Any, knobs: Any, moves: Any) -> int:
        listed = 0
        for move in range(count):
            if is_legal(view, move):
                listed = offer(moves, listed, move)
        return listed

    @kernel
    def imagine(view: Any, knobs: Any, state: Any) -> None:
        copy_into(state.own, view)
        state.own.rng.state = state.luck.state
        redeal(state.own, view.seat)
        settle(state)

    @kernel
    def reshuffle(state: Any, knobs: Any) -> None:
        state.own.rng.state = state.luck.state

    @kernel
    def random(view: Any, knobs: Any, mind: Any) -> int:
        """Any legal action, each as likely as the next."""
        chosen, seen = -1, 0
        for move in range(count):
            if is_legal(view, move):
                seen += 1
                if below(mind.rng, seen) == 0:
                    chosen = move
        return chosen

    @kernel
    def note_move(view: Any, knobs: Any, mind: Any, move: int, notes: Any) -> int:
        note_which(notes, move, count)
        return move

    return Kernels(
        knobs=_record("Knobs", Record, {}, **declared.knobs),
        state=_record("State", BaseState, {"result": result, "own": own}),
        view=own,
        start=start,
        play=play,
        observe=observe,
        legal=legal,
        candidates=legal,
        imagine=imagine,
        reshuffle=reshuffle,
        score=kernel(lambda state, knobs, seat: state.own.scores[seat]),
        playout=random,
        note_position=_position_noter(own, declared),
        note_move=note_move,
        hides=False,
        luck_mark=kernel(lambda state: state.own.rng.state),
        uses=kernel(eval(f"lambda view, knobs, move: {uses}", tests)),
    ), methods


class _ListedNotation(Notation):
    actions: tuple[str, ...]

    def read_move(self, text: str) -> int:
        for spelling in (str, str.lower):
            for move, action in enumerate(self.actions):
                if spelling(action) == spelling(text):
                    return move
        raise IllegalAction(f"that is not a move. Choose from: {', '.join(self.actions[:20])}.")

    def write_move(self, move: int) -> str:
        return self.actions[move] if 0 <= move < len(self.actions) else f"move number {move}"

    def explain(self, refusal: int, move: int, state: Any) -> str:
        return "that is not legal now."

    def view(self, view: Any) -> dict[str, Any]:
        shown = {k: v for k, v in plain(view).items() if k not in _NOT_SHOWN and k[0] != "_"}
        return shown | {"to_act": seat_or_none(view.to_act)}

    def snapshot(self, state: Any) -> dict[str, Any]:
        return {
            k: v for k, v in self.view(state.own).items() if k != "seat" and k not in self.setting
        }

    def set_up(self, state: Any, setup: Any) -> None:
        for name, value in checked_keys(setup, self.snapshot(state), "setup").items():
            try:
                state.own[name] = value
            except (TypeError, ValueError, OverflowError) as error:
                raise InputError(f"setup's {name} does not fit its field: {error}.") from None
        state.to_act = state.own.to_act
