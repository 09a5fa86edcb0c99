"""Reading a user's rule and its helpers: what their text stands for, and what they may not do."""

import builtins
import dis
import inspect
import types
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.cards import SUIT_WORDS, SUITS
from gamelab.engine.knobs import Knob
from gamelab.engine.reach import Reach, contents, is_users
from gamelab.engine.rules import Rule
from gamelab.inputs.errors import InputError
from gamelab.jit.compiler import Kernel, as_python
from gamelab.kernels.users_code import as_kernel

Knobs = Mapping[str, Knob[Any]]

# Text that a rule may use for a suit, which is a number.
_SUITS = {name: n for n, names in enumerate(zip(SUITS, SUIT_WORDS, strict=True)) for name in names}
_ATTRIBUTES, _COMPARISONS = ("LOAD_ATTR", "LOAD_METHOD"), ("COMPARE_OP", "CONTAINS_OP")


@dataclass
class _Step:
    op: str
    name: Any
    where: str
    value: Any = None  # what it loads, where that is known before the call
    against: str = ""  # the attribute or variable that the value is compared with, if plain to see


def place(code: types.CodeType, line: int | None = None) -> str:
    return f"{Path(code.co_filename).name}, line {line or code.co_firstlineno}"


def _steps(function: Any, seen: set[Any]) -> Iterator[_Step]:
    """Of a function and all that it calls. `Reach` takes `knobs.step` for a global `step` too."""
    function = as_python(function)
    if not isinstance(function, types.FunctionType) or not is_users(function) or function in seen:
        return
    seen.add(function)
    code = function.__code__
    cells = dict(zip(code.co_freevars, map(contents, function.__closure__ or ()), strict=True))
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    for step in (
        *(_Step("", "", place(code), value) for value in defaults),
        *_in_code(code, vars(builtins) | function.__globals__, cells),
    ):
        yield step
        yield from _steps(step.value, seen)


def _in_code(code: types.CodeType, scope: dict[str, Any], cells: dict[str, Any]) -> Iterator[_Step]:
    found = [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]
    inner = [one for one in code.co_consts if isinstance(one, types.CodeType)]
    annotated = {"return", *(name for one in inner for name in one.co_varnames)}
    value, in_message = None, False
    for at, one in enumerate(found):
        if one.opname in _ATTRIBUTES and value is not None:
            value = getattr(value, one.argval, None)
        elif one.opcode in dis.hasconst and one.opname != "KW_NAMES":
            value = one.argval
        else:
            known = {"LOAD_GLOBAL": scope, "LOAD_DEREF": cells}.get(one.opname, {})
            value = known.get(one.argval) if known else None
        in_message = one.opname not in ("POP_TOP", "RAISE_VARARGS") and (
            in_message
            or one.opname == "LOAD_ASSERTION_ERROR"
            or value is print
            or (inspect.isclass(value) and issubclass(value, BaseException))
        )
        if isinstance(value, types.CodeType):
            yield from _in_code(value, scope, cells)
        where = place(code, one.positions and one.positions.lineno)
        if isinstance(value, str) and (
            in_message or (value in annotated and found[at + 1].opname == "LOAD_GLOBAL")
        ):
            value = None  # text that is never compared
        yield _Step(one.opname, one.argval, where, value, _compared_with(found, at))


def _compared_with(found: list[dis.Instruction], at: int) -> str:
    """`mode`, for a constant in `knobs.mode == constant` or `constant == knobs.mode`."""
    before, own, *after = [found[at - 1], *found[at : at + 4]]
    ops = [one.opname for one in after]
    if ops and ops[0] in _COMPARISONS and not own.is_jump_target:
        if before.opname == "LOAD_ATTR" or before.argval == "suit":
            return before.argval
    elif ops == ["LOAD_FAST", "LOAD_ATTR", "COMPARE_OP"]:
        return after[1].argval
    return ""


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | frozenset) or (
        isinstance(value, np.ndarray) and value.dtype.kind == "U"
    ):
        for item in value.flat if isinstance(value, np.ndarray) else value:
            yield from _texts(item)


def check_conduct(rule: Rule, code: Any, knobs: Knobs, *, compiled: bool) -> None:
    """Bots call a rule while they think, so it must leave no trace."""
    if any(map(_is_random, Reach(code).seen.values())):
        raise InputError(
            f"The rule {rule.name} ({place(code.__code__)}) may not draw random numbers."
        )
    for step in _steps(code, set()):
        sets = step.op in ("STORE_ATTR", "DELETE_ATTR") or step.value is setattr
        # Compiled code can make no array, so any that it alters is a knob.
        alters = step.op in ("STORE_SUBSCR", "STORE_SLICE") or (
            step.op in _ATTRIBUTES and step.name in ("fill", "sort") and step.name not in knobs
        )
        if sets or (compiled and alters):
            raise InputError(f"The rule {rule.name} ({step.where}) may not change the knobs.")


def _is_random(thing: Any) -> bool:
    if isinstance(thing, types.CodeType):
        return any(name.rpartition(".")[2] == "random" for name in thing.co_names)
    owner = getattr(thing, "__self__", thing) if inspect.isroutine(thing) else thing
    home = owner.__name__ if inspect.ismodule(owner) else getattr(owner, "__module__", None)
    return f"{home}.".startswith(("random.", "numpy.random.", "secrets."))


def in_numbers(rule: Rule, code: Any, knobs: Knobs) -> Kernel:
    """As a kernel, where a choice or a suit is a number. Text would never equal one."""
    words = _words(rule, list(_steps(code, set())), knobs)
    own = as_kernel(code, words)
    for step in _steps(own, set()):
        if left := [text for text in _texts(step.value) if text in words]:
            raise InputError(
                f"The rule {rule.name} ({step.where}) keeps {left[0]!r} where compiled code cannot "
                "read it. Write it in place, or in a constant or a plain tuple of text, and import "
                "constants and helpers by name."
            )
    return own


def _words(rule: Rule, steps: list[_Step], knobs: Knobs) -> dict[str, int]:
    """The number for each choice and suit that it names."""
    texts = [(step, text) for step in steps for text in _texts(step.value)]
    read = {step.name for step in steps if step.op == "LOAD_ATTR"} | {text for _, text in texts}
    owners = {
        name: {choice: number for number, choice in enumerate(knob.choices or ()) if knob.has_words}
        for name, knob in knobs.items()
        if name in read
    }
    if "suit" in rule.arguments:
        if any(step.op.startswith("LOAD") and step.name == "suit" for step in steps):
            _check_suit_order(rule, owners)
        owners.setdefault("suit", _SUITS)
    meanings: dict[str, dict[int, str]] = defaultdict(dict)
    for step, text in texts:
        asked = {step.against: owners[step.against]} if step.against in owners else owners
        found = {own[text]: name for name, own in asked.items() if text in own}
        blame = f"The rule {rule.name} ({step.where}) compares with {text!r}"
        if not found and (text not in knobs or step.against in owners):  # as in knobs["step"]
            allowed = ", ".join(word for own in asked.values() for word in own)
            raise InputError(
                f"{blame}, but its arguments are numbers. Text may be: {allowed or 'nothing here'}."
            )
        meanings[text] |= found
        if len(meanings[text]) > 1:
            raise InputError(
                f"{blame}, which has different places in {' and '.join(meanings[text].values())}. "
                "Rename one, or give it the same place among the choices of both."
            )
    return {text: number for text, found in meanings.items() for number in found}


def _check_suit_order(rule: Rule, owners: Mapping[str, Mapping[str, int]]) -> None:
    """`suit == knobs.trump` compares places, and has no text to give it away."""
    for name, own in owners.items():
        if any(word in SUIT_WORDS and _SUITS[word] != number for word, number in own.items()):
            raise InputError(
                f"The rule {rule.name} reads a suit and the knob {name}, whose choices must then "
                f"start {', '.join(SUIT_WORDS)}, in that order."
            )
