"""The calls of `count` in a game's code, read from its bytecode so that no source is needed."""

import dis
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

from gamelab.engine.reach import Reach, is_users
from gamelab.jit.compiler import as_python

UNKNOWN = object()  # an argument that is worked out in play
_PARAMETERS = ("name", "seat", "amount")
_IDLE = ("NOP", "EXTENDED_ARG", "PRECALL", "KW_NAMES", "NOT_TAKEN", "POP_TOP")


@dataclass(frozen=True)
class Counting:
    name: str
    has_seat: bool
    keys: tuple[str, ...]


def count_calls(game: type) -> list[Counting]:
    """Those that spell their name out. Lists and text have a `count` too, so a call on anything
    but the game's `self` is taken only where it does not look like theirs."""
    seen = Reach(game).seen.values()
    methods = (as_python(one) for base in game.__mro__ for one in vars(base).values())
    codes = (getattr(method, "__code__", None) for method in methods)
    selves = {
        inner: code.co_varnames[0]
        for code in codes
        if isinstance(code, CodeType) and code.co_argcount
        for inner in _with_inner(code)
    }
    rivals = any(isinstance(one, type) and is_users(one) and "count" in vars(one) for one in seen)
    found = []
    for code in (one for one in seen if isinstance(one, CodeType) and "count" in one.co_names):
        steps = list(dis.get_instructions(code))
        for at, step in enumerate(steps):
            if step.argval != "count" or step.opcode not in dis.hasname:
                continue
            before = next(one for one in steps[at - 1 :: -1] if one.opname not in _IDLE)
            owner = before.argval[-1] if isinstance(before.argval, tuple) else before.argval
            is_self = code in selves and owner == selves[code] and "ATTR" not in before.opname
            if step.opname == "STORE_ATTR" and is_self:
                return []  # the game has a `count` of its own
            if step.opname not in ("LOAD_METHOD", "LOAD_ATTR"):
                continue
            for given in _arguments(code, steps, at + 1):
                name = given.get("name")
                likely = owner == "game" or (len(given) > 1 and len(str(name)) > 1)
                if isinstance(name, str) and (is_self or (likely and not rivals)):
                    keys = tuple(key for key in given if key not in _PARAMETERS)
                    found.append(Counting(name, given.get("seat") is not None, keys))
    return list(dict.fromkeys(found))


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _arguments(
    code: CodeType, steps: list[dis.Instruction], first: int
) -> Iterator[dict[str, Any]]:
    """Follow the stack from a method's name to its call, down each branch of any `if`."""
    places = {step.offset: at for at, step in enumerate(steps)}
    waiting: list[tuple[int, tuple[Any, ...]]] = [(first, ())]
    followed = set()
    while waiting:
        at, stack = state = waiting.pop()
        if at == len(steps) or state in followed:
            continue
        followed.add(state)
        step, size = steps[at], steps[at].arg or 0
        if step.opname in ("CALL", "CALL_KW") and len(stack) == size + (step.opname == "CALL_KW"):
            named = stack[-1] if step.opname == "CALL_KW" else _keywords(code, steps, at)
            names = (*_PARAMETERS[: size - len(named)], *named)
            yield dict(zip(names, stack, strict=False))
            continue
        jumps = step.opcode in dis.hasjrel
        ways = [(places[step.argval], True)] if jumps else []
        if not step.opname.startswith(("JUMP_FORWARD", "JUMP_BACKWARD", "RETURN", "RERAISE")):
            ways.append((at + 1, False))
        for to, jump in ways:
            if (depth := len(stack) + _effect(step, jump)) >= 0:
                after = (*stack, *[UNKNOWN] * depth)[:depth]
                if after and not jumps and step.opname not in _IDLE:
                    is_constant = step.opname == "LOAD_CONST"
                    after = (*after[:-1], step.argval if is_constant else UNKNOWN)
                waiting.append((to, after))


def _effect(step: dis.Instruction, jump: bool) -> int:
    # Python 3.11 shares a call's effect out between these two.
    if step.opname in ("PRECALL", "CALL"):
        return -1 - (step.arg or 0) if step.opname == "CALL" else 0
    return dis.stack_effect(step.opcode, step.arg, jump=jump)


def _keywords(code: CodeType, steps: list[dis.Instruction], call: int) -> tuple[str, ...]:
    before = next(one for one in steps[call - 1 :: -1] if one.opname not in _IDLE[:3])
    return code.co_consts[before.arg or 0] if before.opname == "KW_NAMES" else ()
