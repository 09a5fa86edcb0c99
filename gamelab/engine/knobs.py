"""A knob is declared once. Its checks, its help and its place in compiled code follow."""

import hashlib
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np

from gamelab.inputs.errors import InputError, brief, find, listed, unknown, whole
from gamelab.inputs.numbers import read_number

T = TypeVar("T")

Setting = dict[str, Any]  # one value for every knob
CANDIDATE = "candidate"  # in a setting that has a name, the key that holds it
KnobValues = Mapping[str, object]  # some knobs' values, as a user gives them

_LARGEST = 10**9


def digest(data: object) -> str:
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


def label(value: object) -> Any:
    """A knob's value as tables and charts show it."""
    if isinstance(value, Content):
        return value.label
    if isinstance(value, tuple | list):
        return "/".join(str(item) for item in value) or label(None)
    return "none" if value is None else value


def order_of(value: object) -> tuple[bool, Any]:
    """For sorting a knob's values or labels, among which a blank may stand beside numbers."""
    shown = label(value)
    return not isinstance(shown, str), shown


def _plain(value: object) -> Any:
    """With NumPy's values as Python's, a list as a tuple, and its numbers of one kind."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if not isinstance(value, list | tuple | range):
        return str(value) if isinstance(value, str) else value
    items = tuple(map(_plain, value))
    return tuple(map(float, items)) if set(map(type, items)) == {int, float} else items


class Knob(Generic[T]):
    """Something a designer may turn: `Knob(3, low=0, high=5, doc="Cards held face down.")`.

    Args:
        default: Its usual value, which also gives its kind: a whole number, a number, true or
            false, text, or a list of one of those.
        low: The least that a number may be.
        high: The most that a number may be.
        choices: The only values that it, or each place of its list, may take.
        doc: A line of help, for `gl.describe`.
    """

    _sized = False  # whether its list must be as long as the default
    words: tuple[str, ...] = ()  # for people: a name for each place of its list, or values to offer

    def __init__(
        self,
        default: T,
        *,
        low: float | None = None,
        high: float | None = None,
        choices: Sequence[str] | Sequence[float] | None = None,
        doc: str = "",
    ) -> None:
        self.default: Any = _plain(default)
        self.low = -_LARGEST if low is None else low
        self.high = _LARGEST if high is None else high
        self.choices: tuple[Any, ...] | None = _plain(listed(choices)) or None
        if type(self.default) is int and self.choices and type(self.choices[0]) is float:
            self.default = float(self.default)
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

    def worded(self, *words: str) -> Self:
        self.words = words
        return self

    def sized(self) -> "Knob[T]":
        """For compiled code, which has room for a list of just one length."""
        if not isinstance(self.default, tuple):
            return self
        knob = copy(self)
        knob._sized = True  # noqa: SLF001
        return knob

    @property
    def has_words(self) -> bool:
        """Whether its choices are text, which compiled code knows by their places."""
        return bool(self.choices and isinstance(self.choices[0], str))

    @property
    def is_whole(self) -> bool:
        """Whether it moves in whole steps."""
        return type(self.default) is int

    def item(self, like: object = 0) -> "Knob[Any]":
        """The knob for any one place of its list. An empty list takes its kind from `like`."""
        usual = (*self.default, *(self.choices or ()), like)[0]
        return Knob(usual, low=self.low, high=self.high, choices=self.choices).named(self.name)

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """Its field in compiled code, where a choice of text is its place in `choices`."""
        if isinstance(self.default, tuple):
            if not self.default or isinstance(self.default[0], str):
                return None
            return np.dtype((self.item().dtype, (len(self.default),)))
        if isinstance(self.default, str) and not self.choices:
            return None
        return np.dtype(np.float64 if isinstance(self.default, float) else np.int64)

    @property
    def allowed(self) -> str:
        if isinstance(self.default, tuple):
            each = self.item().allowed if self.default or self.choices else "text or numbers"
            return f"{len(self.default)} of {each}" if self._sized else f"a list of {each}"
        if self.choices:
            return ", ".join(map(str, self.choices))
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "text"
        if (self.low, self.high) == (-_LARGEST, _LARGEST):
            return "any number"
        return f"{self.low:,} to {self.high:,}"

    @property
    def default_text(self) -> str:
        text = str(label(self.default))
        return text.lower() if isinstance(self.default, bool) else text

    def default_digest(self) -> str:
        """Where its default is a user's file: a hash of what that says now."""
        return ""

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

    def is_usual(self, value: object, setting: Mapping[str, Any]) -> bool:
        return value == self.default_in(setting)

    def check(self, value: object, folder: Path | None = None) -> Any:
        """`value` in its one true form. A relative path is read from `folder`."""
        if isinstance(self.default, tuple):
            return self._list(value)
        if self.choices:
            return self._choice(value, self.choices)
        if isinstance(self.default, str):
            if isinstance(value, str):
                return str(value)
        elif isinstance(self.default, bool):
            if isinstance(value, bool | np.bool_):
                return bool(value)
            if isinstance(value, str) and value.strip().lower() in ("true", "false"):
                return value.strip().lower() == "true"
        else:
            return self._number(value, whole_only=not isinstance(self.default, float))
        raise InputError(f"{self.name} must be {self.allowed}, not {brief(value)}.")

    def _choice(self, value: object, choices: tuple[Any, ...]) -> Any:
        if len(set(map(type, choices))) > 1 or not isinstance(choices[0], str | Real):
            raise InputError(f"The choices of {self.name} must be all numbers or all text.")
        if self.has_words:
            return find(f"value of {self.name}", value, choices)
        with suppress(InputError, ValueError):
            kind = Knob(choices[0] if isinstance(choices[0], bool) else 0.0)
            return choices[[kind.check(one) for one in choices].index(kind.check(value))]
        raise unknown(f"value of {self.name}", value, choices)

    def _list(self, value: object) -> tuple[Any, ...]:
        items = _plain(value)
        if isinstance(value, str):  # as its label, or as it is typed
            marks = "[/,]" if isinstance(self.item("").default, str) else "/"
            is_empty = value.strip() in ("", label(()))
            items = [] if is_empty else [one.strip() for one in re.split(marks, value)]
        if (
            not isinstance(items, Sequence)
            or any(isinstance(one, tuple) for one in items)
            or (self._sized and len(items) != len(self.default))
        ):
            numbers = "whole numbers" if self.item().is_whole else "numbers"
            size = f" of {len(self.default)} {numbers}" if self._sized else ""
            raise InputError(
                f"{self.name} must be a list{size}, such as {brief(list(self.default))}, "
                f"not {brief(value)}."
            )
        item = self.item(*items[:1])
        return tuple(item.check(one) for one in items)

    @property
    def has_parts(self) -> bool:
        return isinstance(self.default, tuple)

    def part(self, path: str, value: Any) -> "Knob[Any]":
        """The knob for one part of `value`. Its default is what `value` has there."""
        if not path.isdecimal() or int(path) >= len(value):
            places = f"{self.name}.0 to {self.name}.{len(value) - 1}" if value else "no places"
            raise InputError(f"There is no {self.name}.{path}: {brief(list(value))} has {places}.")
        knob = self.item(value[0]).named(f"{self.name}.{int(path)}")
        knob.default, knob.doc = value[int(path)], self.doc
        return knob

    def parts(self, path: str, value: Any) -> list["Knob[Any]"]:
        """Those that one name stands for, where it may stand for several."""
        paths = map(str, range(len(value))) if path == "*" else [path]
        return [self.part(one, value) for one in paths]

    def edited(self, value: Any, changes: Mapping[str, Any]) -> Any:
        """`value` with some parts changed, each given by its path."""
        return tuple(changes.get(str(place), item) for place, item in enumerate(value))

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
        if isinstance(self.default, tuple):
            return [(end,) * len(self.default) for end in self.item().extremes()]
        if self.choices or isinstance(self.default, bool | str):
            return list(self.choices or ([] if isinstance(self.default, str) else [False, True]))
        return [self.check(end) for end in (self.low, self.high) if abs(end) < _LARGEST]

    def compiled(self, value: object) -> Any:
        return self.choices.index(value) if self.choices and self.has_words else value


class FollowingKnob(Knob[T]):
    """A knob whose default follows from the knobs before it. `like` gives its kind."""

    def __init__(
        self,
        follow: Callable[[Mapping[str, Any]], T],
        text: str,
        *,
        like: object = None,
        low: int | None = None,
        high: int | None = None,
        doc: str = "",
    ) -> None:
        usual: Any = low if like is None else like
        super().__init__(usual, low=low, high=high, doc=doc)
        self._follow, self._text = follow, text

    @property
    def default_text(self) -> str:
        return self._text

    def default_in(self, setting: Mapping[str, Any]) -> T:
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

    def is_usual(self, value: object, setting: Mapping[str, Any]) -> bool:
        with suppress(InputError):  # a default file need not be there when another is used
            return value == self._default
        return False

    def check(self, value: object, folder: Path | None = None) -> Content:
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
