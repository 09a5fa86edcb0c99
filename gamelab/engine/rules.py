"""Rules that a variant may replace.

Every kernel is handed its game's knobs, and a variant's knobs are a record of their own kind. So
a rule looks to the knobs to see whose version of it is in force, when the code is compiled.
"""

import inspect
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from gamelab.engine.records import Record
from gamelab.jit.compiler import Kernel, inlined
from gamelab.jit.record_types import chosen_by_fields

F = TypeVar("F", bound=Callable[..., Any])

MARK = "_variant_"  # starts the name of a field, or attribute, that says whose knobs these are
VARIANT = "variant"  # where several are played in one run: the knob that chooses among them


@dataclass(frozen=True, eq=False)
class Rule:
    usual: Callable[..., Any]
    low: float
    high: float
    instead_of: tuple[str, ...]  # knobs that only the usual code reads
    # By mark: its code for Python and for kernels, and which values of VARIANT replace it.
    in_python: dict[str, Kernel] = field(default_factory=dict)
    in_kernels: dict[str, Kernel] = field(default_factory=dict)
    replacers: dict[str, set[int]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.usual.__name__

    @property
    def arguments(self) -> list[str]:
        return list(inspect.signature(self.usual).parameters)

    @property
    def kind(self) -> type:
        return typing.get_type_hints(self.usual)["return"]

    @property
    def gives(self) -> str:
        number = "a whole number" if self.kind is int else "a number"
        return (
            "true or false" if self.kind is bool else f"{number} from {self.low:,} to {self.high:,}"
        )

    @property
    def code(self) -> str:
        """The usual code, as a user would write it."""
        body = inspect.getsource(self.usual).partition(":\n")[2]
        return f"def {self.name}({', '.join(self.arguments)}):\n{body}"


def _mark(names: Iterable[str]) -> str:
    return next((name for name in names if name.startswith(MARK)), "")


def _mark_of(knobs: Record) -> str:
    return _mark(
        (knobs.dtype.names or ())[-1:] if isinstance(knobs, np.void) else vars(type(knobs))
    )


def rule(low: float = 0, high: float = 1, instead_of: str = "") -> Callable[[F], F]:
    """It takes the knobs and plain numbers, and gives what its annotation says, within a range."""

    def declare(usual: Any) -> Any:
        own, compiled = Rule(usual, low, high, tuple(instead_of.split())), inlined(usual)

        @wraps(usual)
        def in_force(knobs: Any, *numbers: object) -> Any:
            return own.in_python.get(_mark_of(knobs), usual)(knobs, *numbers)

        chosen_by_fields(in_force, lambda names: own.in_kernels.get(_mark(names), compiled))
        vars(in_force)["rule"] = own
        return in_force

    return declare


def rules_in(module: object) -> dict[str, Rule]:
    return {
        name: one.rule
        for name, one in vars(module).items()
        if isinstance(getattr(one, "rule", 0), Rule)
    }


def is_replaced(knobs: Any, *rules: Any) -> bool:
    """In Python: whether any of these is, so that a game can give up a short cut."""
    chosen = int(knobs[VARIANT]) if VARIANT in knobs.dtype.names else 0
    return any(chosen in one.rule.replacers.get(_mark_of(knobs), ()) for one in rules)
