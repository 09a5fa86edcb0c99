"""Users' functions as kernels. A compiled bot is written like a plain one: (view, actions, rng)."""

import inspect
import types
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gamelab.backends.kernels.declared import Kernels
from gamelab.backends.kernels.loop import allowed_candidates
from gamelab.backends.kernels.notation import Notation
from gamelab.backends.kernels.state import MAX_EVERY_MOVE
from gamelab.engine.bots import EVERY_MOVE_MARK, Bot
from gamelab.engine.dependencies import Dependencies, contents, is_users
from gamelab.engine.escape_analysis import reads
from gamelab.engine.records import Record
from gamelab.engine.state import BaseView
from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.inputs.source import names_in
from gamelab.jit.compiler import Kernel, as_python, kernel, users_kernel
from gamelab.jit.memory import memory_of

_TOO_MANY = f"over {MAX_EVERY_MOVE:,} moves are legal, too many for every_move. Use the short list"


def moves_named(bot: Bot, notation: Notation) -> dict[str, int]:
    """The numbers of the moves that a bot's code spells out."""
    moves = {}
    for text in sorted(_texts(bot.version, bot.code)):
        with suppress(IllegalAction):
            moves[text] = notation.read_move(text)
    return moves


@lru_cache(maxsize=64)
def _texts(version: str, code: object) -> set[str]:
    """Every piece of text in a function and its helpers, any of which may be a move."""
    return {text for text in Dependencies(code).texts if text.strip() and len(text) < 100}


def seated(bot: Bot, moves: Mapping[str, int], rules: Kernels) -> Kernel:
    """`actions` is a list of move numbers, built only if the bot reads it."""
    code = bot.code
    names = list(inspect.signature(code).parameters)
    passed = {
        name: f"{type(knob.default).__name__}(agent.params[{place}])"
        for place, (name, knob) in enumerate(bot.params.items())
    } | {"memory": "memory_of(agent)"}
    if {*names[3:]} - {*passed} or any(isinstance(k.default, str) for k in bot.params.values()):
        raise InputError(
            f"The compiled bot {bot.name} may take only numbers, with defaults, after "
            "(view, actions, rng) and any memory."
        )
    scope = {"bot": as_kernel(code, moves), "memory_of": memory_of}
    if not reads(code, 1):
        actions = "state.moves[:0]"
    elif getattr(code, EVERY_MOVE_MARK, False):
        scope["list_all"] = _every_move(rules)
        count = "list_all(agent.sees, state.knobs, agent.state.denied, state.every_move)"
        actions = f"state.every_move[:{count}]"
    else:
        actions = "state.moves[:state.legal_moves(agent.state.denied)]"
    # Numba cannot spread a list into a call, so the call is written out.
    params = "".join(f", {passed[name]}" for name in names[3:])
    call = f"bot(agent.sees, {actions}, agent.state.rng{params})"
    exec(f"def choose(state, agent): return {call}", scope)
    return scope["choose"]


def _every_move(rules: Kernels) -> Kernel:
    legal = rules.legal

    @kernel
    def listed(view: BaseView, knobs: Record, moves: Any) -> int:
        count = legal(view, knobs, moves)
        if count > len(moves):
            raise ValueError(_TOO_MANY)
        return count

    return kernel(allowed_candidates(listed, rules.uses))


def _with_moves(constant: object, moves: Mapping[str, int]) -> Any:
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
        for name in set(names_in(code)) & set(scope):
            scope[name] = as_kernel(scope[name], moves, copies)
        for cell, old in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = as_kernel(contents(old), moves, copies)
    return copies[id(function)]
