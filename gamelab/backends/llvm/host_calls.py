"""What compiled code asks of Python. Each answer depends only on the arguments."""

import enum
import math
import types
from collections import Counter
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.kit.sheets import Card, Sheet

# By kind, from LIST. Any view of a dict, and any iterator, is taken for the commonest.
TYPES: tuple[Any, ...] = (
    *(list, tuple, dict, Counter, set, type({}.keys())),
    *(np.random.Generator, types.FunctionType, types.MethodType, types.GeneratorType),
)
_LETTERS = 6  # bytes that fit a whole number


@dataclass(frozen=True)
class HostCall:
    """A function, or by name a method of the first argument. The last arguments are keywords."""

    called: Any
    keywords: tuple[str, ...] = ()
    spread: bool = False  # whether the last of its two arguments is a tuple of the rest

    def __call__(self, *given: Any) -> Any:
        values = [*given[:-1], *given[-1]] if self.spread else list(given)
        called = getattr(values.pop(0), self.called) if type(self.called) is str else self.called
        named = {name: values.pop() for name in reversed(self.keywords)}
        if _may_change((*values, *named.values())) and not _only_reads(called):
            raise TypeError("this hands a list, dict or set to code that is left to Python")
        return called(*values, **named)


def _may_change(value: object) -> bool:
    if isinstance(value, tuple):
        return any(map(_may_change, value))
    return isinstance(value, list | dict | set)


def _only_reads(called: Any) -> bool:
    """Python is given a copy of a list, so it must neither change it nor keep it."""
    owner = getattr(called, "__self__", None)
    is_built_in = isinstance(called, types.BuiltinFunctionType)
    return (
        called in (str, repr, format, frozenset, range, hasattr)
        or getattr(called, "is_pure", False)
        or (is_built_in and (owner is math or isinstance(owner, str | frozenset)))
    )


def is_unique(value: object) -> bool:
    """Whether Python makes no second object that is equal to it."""
    is_small = type(value) is int and -5 <= value <= 256
    return is_small or isinstance(value, enum.Enum | type | Card | Sheet | types.FunctionType)


def as_key(value: Any) -> Any:
    """The plain number or tuple that it equals, if there is one."""
    if isinstance(value, tuple):
        return tuple(value)
    return float(value) if isinstance(value, Real | np.bool_) else value


def letters(text: object) -> tuple[int, ...] | None:
    """Numbers that sort as some text does."""
    if type(text) is not str and type(text) is not Card:
        return None
    data = str.encode(text, errors="surrogatepass")
    parts = (data[at : at + _LETTERS] for at in range(0, len(data), _LETTERS))
    return (*(int.from_bytes(part.ljust(_LETTERS, b"\0")) for part in parts), -1, len(data))


def in_order(items: Any) -> tuple[Any, ...]:
    if isinstance(items, frozenset):
        raise TypeError("a set has no order of its own. Loop over sorted(...)")
    return tuple(items)


def stepped(part: slice, step: object) -> slice:
    return slice(part.start, part.stop, step)


@cache
def written_out(conversion: int) -> Any:
    """The host call for one field of an f-string."""
    convert = {"r": repr, "s": str, "a": ascii}.get(chr(max(conversion, 0)), lambda value: value)
    return lambda value, form: format(convert(value), form)


@dataclass(frozen=True, eq=False)
class Link:
    """Two values as one object."""

    earlier: Any
    value: Any


def linked(earlier: object, value: object) -> Link:
    return Link(earlier, value)


def unlinked(chain: Link | None, kind: int) -> Any:
    """A container, from a chain of its items as the heap has them."""
    items = []
    while chain:
        items.append(chain.value)
        chain = chain.earlier
    items.reverse()
    if kind == v.VIEW:
        table, part = items
        return (table.keys(), table.values(), table.items())[part]
    owner: Any = TYPES[kind - v.LIST]
    return owner(items if kind < v.DICT else dict(zip(items[::2], items[1::2], strict=True)))
