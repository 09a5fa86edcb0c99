"""A user's function in the place of a rule, checked for what it takes and what it gives."""

import inspect
import types
from numbers import Real
from typing import Any

import numpy as np

from gamelab.backends.kernels.rule_code import check_conduct, in_numbers, place
from gamelab.engine.knob_parts import Knobs
from gamelab.engine.records import Record
from gamelab.engine.rules import Rule
from gamelab.inputs.errors import FAILURES, InputError, PlayError, brief
from gamelab.inputs.ownership import explained
from gamelab.jit.compiler import Kernel, as_python, inlined


class Nonsense(PlayError):
    """A rule gave what it may not."""


def check_replacement(rule: Rule, code: object) -> None:
    wanted = f"{rule.name}({', '.join(rule.arguments)})"
    if not isinstance(code := as_python(code), types.FunctionType):
        raise InputError(f"The rule {wanted} must be a function, not {brief(code)}.")
    signature = inspect.signature(code)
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
            f"The rule {wanted} takes those arguments, but {place(code.__code__)} takes "
            f"{signature}."
        )


def replacement(rule: Rule, code: object, knobs: Knobs, *, compiled: bool) -> tuple[Kernel, Kernel]:
    """For Python, where a failure can give its arguments and line, and for kernels."""
    code = as_python(code)
    check_conduct(rule, code, knobs, compiled=compiled)
    own = in_numbers(rule, code, knobs) if compiled else code
    low, high, kind = rule.low, rule.high, rule.kind
    blame = f"The rule {rule.name} ({place(code.__code__)})"
    nonsense = f"{blame} must give {rule.gives}"

    def in_python(knobs: Record, *numbers: float) -> Any:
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

    def in_kernels(knobs: Record, *numbers: float) -> Any:
        given = own(knobs, *numbers) + 0  # numba makes no float of true or false
        if not low <= given <= high or given != kind(given):
            raise Nonsense(nonsense)
        return kind(given)

    return in_python, inlined(in_kernels)


def chosen_by_variant(choice: int | str, own: Kernel, otherwise: Kernel) -> Kernel:
    def either(knobs: Any, *numbers: object) -> Any:
        return own(knobs, *numbers) if knobs.variant == choice else otherwise(knobs, *numbers)

    return inlined(either)
