"""A user's function in the place of a rule, checked for what it takes and what it gives."""

import dis
import inspect
import types
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.cards import SUIT_WORDS, SUITS
from gamelab.engine.knobs import Knob
from gamelab.engine.reach import Reach, names_used
from gamelab.engine.rules import Rule
from gamelab.inputs.errors import FAILURES, InputError, PlayError, brief
from gamelab.inputs.ownership import explained
from gamelab.jit.compiler import Kernel, as_python, inlined
from gamelab.kernels.users_code import as_kernel

# Text that a rule may use for a suit, which is a number.
_SUITS = {name: n for n, names in enumerate(zip(SUITS, SUIT_WORDS, strict=True)) for name in names}


class Nonsense(PlayError):
    """A rule gave what it may not."""


def check_replacement(rule: Rule, code: Any) -> None:
    wanted = f"{rule.name}({', '.join(rule.arguments)})"
    if not isinstance(code := as_python(code), types.FunctionType):
        raise InputError(f"The rule {wanted} must be a function, not {brief(code)}.")
    signature, steps = inspect.signature(code), list(dis.get_instructions(code))
    given = list(signature.parameters)[: len(rule.arguments)]
    try:
        signature.bind(*rule.arguments)
        moved = any(
            name in rule.arguments and name != usual
            for name, usual in zip(given, rule.arguments, strict=False)
        )
    except TypeError:
        moved = True
    if moved:
        raise InputError(
            f"The rule {wanted} takes those arguments, but {_place(code)} takes {signature}."
        )
    reached = [one for one in Reach(code).seen.values() if isinstance(one, types.CodeType)]
    if any(
        "random" in name or name == "default_rng" for one in reached for name in one.co_names
    ) or any(
        getattr(code.__globals__.get(name), "__module__", "") in ("random", "numpy.random")
        for name in code.__code__.co_names
    ):
        raise InputError(f"The rule {rule.name} ({_place(code)}) may not draw random numbers.")
    if any(step.opname == "STORE_ATTR" for step in steps):
        raise InputError(f"The rule {rule.name} ({_place(code)}) may not change the knobs.")


def _place(code: Any, line: int | None = None) -> str:
    return f"{Path(code.__code__.co_filename).name}, line {line or code.__code__.co_firstlineno}"


def _words(rule: Rule, code: Any, knobs: Mapping[str, Knob[Any]]) -> dict[str, int]:
    """The number for each choice and suit that it names. Other text could never equal a number."""
    meanings = defaultdict(set)
    for knob in knobs.values():
        for place, choice in enumerate(
            knob.choices or () if knob.name in names_used(code.__code__) else ()
        ):
            meanings[choice].add(place)
    words = {word: min(places) for word, places in meanings.items() if len(places) == 1}
    words = (_SUITS if "suit" in rule.arguments else {}) | words
    for step, following in pairwise(dis.get_instructions(code)):
        if step.opcode in dis.hasconst and following.opname in ("COMPARE_OP", "CONTAINS_OP"):
            for text in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                if isinstance(text, str) and text not in words:
                    where = _place(code, step.positions and step.positions.lineno)
                    raise InputError(
                        f"The rule {rule.name} ({where}) compares with {text!r}, but its arguments "
                        f"are numbers. Text may be: {', '.join(words) or 'nothing here'}."
                    )
    return words


def replacement(
    rule: Rule, code: Any, knobs: Mapping[str, Knob[Any]], *, compiled: bool
) -> tuple[Kernel, Kernel]:
    """For Python, where a failure can give its arguments and line, and for kernels."""
    code = as_python(code)
    own = as_kernel(code, _words(rule, code, knobs)) if compiled else code
    low, high, kind = rule.low, rule.high, rule.kind
    blame = f"The rule {rule.name} ({_place(code)})"
    nonsense = f"{blame} must give {rule.gives}"

    def in_python(knobs: Any, *numbers: Any) -> Any:
        plain = [one.item() if isinstance(one, np.generic) else one for one in numbers]
        try:
            with np.errstate(divide="raise", invalid="raise"):
                given = own(knobs, *plain)
            is_number = isinstance(given, Real | np.bool_)
            if is_number and low <= given <= high and given == kind(given):
                return kind(given)
            fault = f"{nonsense}, but gave {brief(given)}"
        except FAILURES as error:
            fault = f"{blame} raised {explained(error)}"
        pairs = zip(rule.arguments[1:], plain, strict=True)
        raise Nonsense(f"{fault}, for {', '.join(f'{name}={value}' for name, value in pairs)}.")

    def in_kernels(knobs: Any, *numbers: Any) -> Any:
        given = own(knobs, *numbers) + 0  # numba makes no float of true or false
        if not low <= given <= high or given != kind(given):
            raise Nonsense(nonsense)
        return kind(given)

    return in_python, inlined(in_kernels)


def chosen_by_variant(choice: int | str, own: Kernel, otherwise: Kernel) -> Kernel:
    def either(knobs: Any, *numbers: Any) -> Any:
        return own(knobs, *numbers) if knobs.variant == choice else otherwise(knobs, *numbers)

    return inlined(either)
