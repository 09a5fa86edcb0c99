"""What compiled code asks of Python. Each answer depends only on the arguments."""

import types
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v

TYPES = (list, tuple, dict, set, np.random.Generator, types.FunctionType)  # by kind, from LIST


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
        return called(*values, **named)


def longer(items: tuple[Any, ...], one: object) -> tuple[Any, ...]:
    return (*items, one)


def paired(items: tuple[Any, ...], kind: int) -> Any:
    """A list, dict or set, from its items as the heap has them."""
    if kind == v.LIST:
        return list(items)
    return dict(zip(items[::2], items[1::2], strict=True)) if kind == v.DICT else set(items[::2])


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


@dataclass(frozen=True)
class Link:
    """Two values as one object."""

    earlier: Any
    value: Any


def linked(earlier: object, value: object) -> Link:
    return Link(earlier, value)
