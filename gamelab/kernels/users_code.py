"""Users' functions as kernels. A compiled bot is written like a plain one: (view, actions, rng)."""

import dis
import inspect
import types
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gamelab.engine.bots import EVERY_MOVE_MARK, Bot
from gamelab.engine.reach import Reach, contents, is_users, names_used
from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.jit.compiler import Kernel, as_python, kernel, users_kernel
from gamelab.jit.memory import memory_of
from gamelab.kernels.loop import allowed_candidates
from gamelab.kernels.notation import Notation
from gamelab.kernels.program import MAX_EVERY_MOVE, Kernels

_TOO_MANY = f"over {MAX_EVERY_MOVE:,} moves are legal, too many for every_move. Use the short list"


def moves_named(bot: Bot, notation: Notation) -> dict[str, int]:
    """The numbers of the moves that a bot's code spells out."""
    moves = {}
    for text in sorted(_texts(bot.version, bot.code)):
        with suppress(IllegalAction):
            moves[text] = notation.read_move(text)
    return moves


@lru_cache(maxsize=64)
def _texts(version: str, code: Any) -> set[str]:
    """Every piece of text in a function and its helpers, any of which may be a move."""
    return {text for text in Reach(code).texts if text.strip() and len(text) < 100}


def seated(bot: Bot, moves: Mapping[str, int], rules: Kernels, list_allowed: Kernel) -> Kernel:
    """`actions` is a list of move numbers, built only if the bot reads it."""
    code = bot.code
    names = list(inspect.signature(code).parameters)
    passed = {
        name: f"{type(knob.default).__name__}(chair.params[{place}])"
        for place, (name, knob) in enumerate(bot.params.items())
    } | {"memory": "memory_of(chair)"}
    if {*names[3:]} - {*passed} or any(isinstance(k.default, str) for k in bot.params.values()):
        raise InputError(
            f"The compiled bot {bot.name} may take only numbers, with defaults, after "
            "(view, actions, rng) and any memory."
        )
    room = "desk.moves"
    if getattr(code, EVERY_MOVE_MARK, False):
        room, list_allowed = "desk.every_move", _every_move(rules)
    # Numba cannot spread a list into a call, so the call is written out.
    params = "".join(f", {passed[name]}" for name in names[3:])
    count = f"list_allowed(chair, {room})" if _reads(code, names[1]) else "0"
    scope = {"bot": as_kernel(code, moves), "list_allowed": list_allowed, "memory_of": memory_of}
    call = f"bot(chair.sees, {room}[:{count}], chair.mind.rng{params})"
    exec(f"def choose(chair, desk): return {call}", scope)
    return scope["choose"]


def _every_move(rules: Kernels) -> Kernel:
    legal = rules.legal

    @kernel
    def listed(view: Any, knobs: Any, moves: Any) -> int:
        count = legal(view, knobs, moves)
        if count > len(moves):
            raise ValueError(_TOO_MANY)
        return count

    return kernel(allowed_candidates(listed, rules.uses))


def _reads(code: Any, argument: str) -> bool:
    for step in dis.get_instructions(code):
        if argument in (step.argval if isinstance(step.argval, tuple) else (step.argval,)):
            return True
    return False


def _with_moves(constant: Any, moves: Mapping[str, int]) -> Any:
    if isinstance(constant, types.CodeType):
        return constant.replace(co_consts=tuple(_with_moves(c, moves) for c in constant.co_consts))
    if isinstance(constant, tuple) and all(isinstance(c, str) and c in moves for c in constant):
        return tuple(moves[text] for text in constant)
    return moves.get(constant, constant) if isinstance(constant, str) else constant


def as_kernel(function: Any, moves: Mapping[str, int], copies: dict[int, Any] | None = None) -> Any:
    """A copy of a user's function, and of the helpers that it calls now, ready to compile.

    Numba would hold on to a helper's first definition; a fresh copy of each gets today's.
    Text that is one of `moves`, such as "pass", becomes that move's number.
    """
    function = as_python(function)
    copies = {} if copies is None else copies
    if not isinstance(function, types.FunctionType) or not is_users(function):
        return _with_moves(function, moves)
    if id(function) not in copies:
        scope = dict(function.__globals__)
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        code = _with_moves(function.__code__, moves)
        defaults = tuple(as_kernel(one, moves, copies) for one in function.__defaults__ or ())
        copy = types.FunctionType(code, scope, None, defaults, cells)
        # Numba imports a function's module to load it from disk, and a user's may have no name.
        copy.__doc__, copy.__module__ = function.__doc__, __name__
        copies[id(function)] = users_kernel(copy)
        for name in set(names_used(code)) & set(scope):
            scope[name] = as_kernel(scope[name], moves, copies)
        for cell, old in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = as_kernel(contents(old), moves, copies)
    return copies[id(function)]
