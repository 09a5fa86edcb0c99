"""A knob is declared once. Its checks, its help and its place in compiled code follow."""

import hashlib
import json
import math
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Generic, TypeVar, overload

import numpy as np

from gamelab.inputs.errors import InputError, brief, find, listed, whole
from gamelab.inputs.numbers import read_number

T = TypeVar("T")

Setting = dict[str, Any]  # one value for every knob
CANDIDATE = "candidate"  # in a setting that has a name, the key that holds it
KnobValues = Mapping[str, object]  # some knobs' values, as a user gives them

_LARGEST = 10**9


def digest(data: Any) -> str:
    """A hash of plain data that is the same in every process and release."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Content:
    """The value of a knob that was read from a file or table: a short label, and plain data."""

    label: str
    data: Any = field(repr=False)
    path: str = field(
        default="", repr=False
    )  # as it was given, to tell two files of one name apart

    @cached_property
    def digest(self) -> str:
        return digest(self.data)[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Content) and (self.label, self.digest) == (
            other.label,
            other.digest,
        )

    def __hash__(self) -> int:
        return hash((self.label, self.digest))


def rounded(number: Any) -> float:
    """0.1 + 0.2 and 0.3 are one setting."""
    return float(f"{float(number):.12g}") + 0.0


def label(value: Any) -> Any:
    """A knob's value as tables and charts show it."""
    if isinstance(value, Content):
        return value.label
    if isinstance(value, tuple | list):
        return "/".join(str(item) for item in value)
    return value


class Knob(Generic[T]):
    """Something a designer may turn: `Knob(3, low=0, high=5, doc="Cards held face down.")`.

    Args:
        default: Its usual value, which also gives its kind: a whole number, a number, true or
            false, a list of whole numbers, or text.
        low: The least that a number may be.
        high: The most that a number may be.
        choices: The only values that text may take.
        doc: A line of help, for `gl.describe`.
    """

    def __init__(
        self,
        default: T,
        *,
        low: float | None = None,
        high: float | None = None,
        choices: Sequence[str] | None = None,
        doc: str = "",
    ) -> None:
        plain = default.tolist() if isinstance(default, np.ndarray | np.generic) else default
        self.default: Any = tuple(plain) if isinstance(plain, list) else plain
        self.low = -_LARGEST if low is None else low
        self.high = _LARGEST if high is None else high
        self.choices = tuple(str(c) if isinstance(c, str) else c for c in listed(choices)) or None
        self.doc = doc
        self.name = "the knob's default"

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def named(self, name: str) -> "Knob[T]":
        """One declaration may serve several knobs, as in `red = blue = Knob(0)`."""
        knob = self if name == self.name else copy(self)
        knob.name = name
        return knob

    @overload
    def __get__(self, record: None, owner: type) -> "Knob[T]": ...
    @overload
    def __get__(self, record: object, owner: type) -> T: ...
    def __get__(self, record: object, owner: type) -> Any:
        return self

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """Its field in compiled code, where a choice is its place in `choices`."""
        if isinstance(self.default, tuple):
            return np.dtype((np.int64, (len(self.default),)))
        if isinstance(self.default, str) and not self.choices:
            return None
        return np.dtype(np.float64 if isinstance(self.default, float) else np.int64)

    @property
    def allowed(self) -> str:
        if self.choices:
            return ", ".join(self.choices)
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "text"
        span = f"{self.low:,} to {self.high:,}"
        if (self.low, self.high) == (-_LARGEST, _LARGEST):
            span = "any number"
        return f"{len(self.default)} of {span}" if isinstance(self.default, tuple) else span

    @property
    def default_text(self) -> str:
        return (
            str(self.default).lower()
            if isinstance(self.default, bool)
            else str(label(self.default))
        )

    @property
    def declared(self) -> tuple[Any, ...]:
        """What the version of a user's game takes from it."""
        return self.default, self.low, self.high, self.choices

    def afresh(self) -> "Knob[T]":
        """The knob for a new rulebook, with its default checked or yet to be read."""
        self.check(self.default)
        return self

    def in_game(self, value: Any) -> Any:
        """A value as a `gl.Game` reads it."""
        return value

    def default_in(self, setting: Mapping[str, Any]) -> Any:
        """Its value when nobody sets it, given the knobs declared before it."""
        return self.default

    def check(self, value: Any, folder: Path | None = None) -> Any:
        """`value` in its one true form. A relative path is read from `folder`."""
        if self.choices:
            return find(f"value of {self.name}", value, self.choices)
        if isinstance(self.default, str):
            if isinstance(value, str):
                return str(value)
        elif isinstance(self.default, bool):
            if isinstance(value, bool | np.bool_):
                return bool(value)
            if isinstance(value, str) and value.strip().lower() in ("true", "false"):
                return value.strip().lower() == "true"
        elif isinstance(self.default, tuple):
            items = value.split("/") if isinstance(value, str) else value
            if isinstance(items, Sequence | np.ndarray) and len(items) == len(self.default):
                return tuple(self._number(item, whole_only=True) for item in items)
            raise InputError(
                f"{self.name} must be a list of {len(self.default)} whole numbers, such as "
                f"{list(self.default)}, not {brief(value)}."
            )
        else:
            return self._number(value, whole_only=not isinstance(self.default, float))
        raise InputError(f"{self.name} must be {self.allowed}, not {brief(value)}.")

    def _number(self, value: Any, *, whole_only: bool) -> float:
        if isinstance(value, str):
            value = read_number(value, what=self.name)
        if whole_only:
            return whole(self.name, value, int(self.low), int(self.high))
        number = isinstance(value, Real) and not isinstance(value, bool)
        if not number or not self.low <= value <= self.high or math.isnan(value):
            raise InputError(
                f"{self.name} must be a number from {self.low:,} to {self.high:,}, "
                f"not {brief(value)}."
            )
        return rounded(value)

    def extremes(self) -> list[Any]:
        """The ends of its range, where it declares any, or all its choices."""
        if self.choices or isinstance(self.default, bool | str):
            return list(self.choices or ([] if isinstance(self.default, str) else [False, True]))
        ends = [end for end in (self.low, self.high) if abs(end) < _LARGEST]
        is_list = isinstance(self.default, tuple)
        return [self.check([end] * len(self.default) if is_list else end) for end in ends]

    def compiled(self, value: Any) -> Any:
        return self.choices.index(value) if self.choices else value


class FollowingKnob(Knob[int]):
    """A whole-number knob whose default follows from the knobs before it."""

    def __init__(
        self,
        follow: Callable[[Mapping[str, Any]], int],
        text: str,
        *,
        low: int,
        high: int,
        doc: str,
    ) -> None:
        super().__init__(low, low=low, high=high, doc=doc)
        self._follow, self._text = follow, text

    @property
    def default_text(self) -> str:
        return self._text

    def default_in(self, setting: Mapping[str, Any]) -> int:
        return self._follow(setting)


class ContentKnob(Knob[T]):
    """A knob whose value names a file or table, which `read(value, folder)` turns into Content."""

    def __init__(
        self, default: Any, *, read: Callable[[Any, Path | None], Content], allowed: str, doc: str
    ) -> None:
        super().__init__(default, doc=doc)
        self._read, self._allowed = read, allowed

    @property
    def dtype(self) -> None:
        return None

    @property
    def allowed(self) -> str:
        return self._allowed

    def read_default(self) -> Content:
        return self._read(self.default, None)

    @cached_property
    def _default(self) -> Content:
        return self.read_default()

    def afresh(self) -> "Knob[T]":
        # Read only when it is wanted: a worker, or a stored run's replay, has no need of the file.
        knob = copy(self)
        vars(knob).pop("_default", None)
        return knob

    def default_in(self, setting: Mapping[str, Any]) -> Content:
        return self._default

    def check(self, value: Any, folder: Path | None = None) -> Content:
        if isinstance(value, Content):
            return value
        path = Path(value).as_posix() if isinstance(value, str | os.PathLike) else ""
        return replace(self._read(value, folder), path=path)


def told_apart(values: list[Any]) -> list[Any]:
    """The same values, with files that share a name labelled by their paths."""
    paths = defaultdict(set)
    for one in values:
        if isinstance(one, Content) and one.path:
            paths[one.label].add(one.path)
    return [
        replace(one, label=one.path)
        if isinstance(one, Content) and one.path and len(paths[one.label]) > 1
        else one
        for one in values
    ]
