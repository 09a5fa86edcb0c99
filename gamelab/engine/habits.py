"""What a plain-Python bot's bytecode shows that it never does, so that work can be spared."""

import dis
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

# Functions and methods that change no list or dict.
_HARMLESS = frozenset(
    "abs all any int len max min next range sorted str sum "  # noqa: SIM905
    "choice count get index integers items keys random split startswith values".split()
)
_CHANGES = ("STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE", "STORE_ATTR", "STORE_GLOBAL")


def reads(code: Any, argument: int) -> bool:
    """Whether a bot may use one of its arguments, by place."""
    return type(code) is not FunctionType or _reads(code.__code__, argument)


@lru_cache(maxsize=256)
def _reads(code: CodeType, argument: int) -> bool:
    if argument >= code.co_argcount or {"locals", "vars", "eval"} & {*code.co_names}:
        return True
    name = code.co_varnames[argument]
    values = (step.argval for step in dis.get_instructions(code))
    return any(name in (one if isinstance(one, tuple) else (one,)) for one in values)


def only_looks(code: Any) -> bool:
    """Whether a bot surely neither changes nor keeps what it is given."""
    if type(code) is not FunctionType or code.__closure__:
        return False
    names = _names_if_harmless(code.__code__)
    return names is not None and code.__globals__.keys().isdisjoint(names)


@lru_cache(maxsize=256)
def _names_if_harmless(code: CodeType) -> frozenset[str] | None:
    names = frozenset(code.co_names)
    for step in dis.get_instructions(code):
        if step.opname in _CHANGES or (step.opname == "BINARY_OP" and step.argrepr.endswith("=")):
            return None
        if isinstance(step.argval, CodeType):
            if (inner := _names_if_harmless(step.argval)) is None:
                return None
            names |= inner
    return names if names <= _HARMLESS else None
