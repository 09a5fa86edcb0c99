"""`by=` and `where=` on how a game went: a count, a key of one, who won, the end, or a faction."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.keyed import Keyed
from gamelab.engine.metrics import Schema
from gamelab.engine.state import is_among
from gamelab.inputs.errors import InputError, brief, find, listed
from gamelab.inputs.numbers import read_number

NO_EXPERIMENT = (
    "A split on how a game went is no experiment: whatever led to it may have moved the figure too."
)
_MOST_VALUES = 16  # with more, a count is binned
_BINS = 8


@dataclass(frozen=True)
class Bin:
    """Some of a split's values: a word, or the numbers from `low` to `high`, both included."""

    label: Any
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Split:
    name: str
    count: str  # the one that it reads
    per_seat: bool
    kind: str  # that count's; or `end`, `won`, or `key` for a key of it
    place: int = 0  # of a key, in the count's labels
    is_dealt: bool = False  # as a faction is, so that splitting on it is an experiment

    @property
    def is_number(self) -> bool:
        return self.kind not in ("end", "won", "key")

    def column(self, seat: int) -> str:
        return f"{self.count}_{seat}" if self.per_seat and self.kind != "won" else self.count

    def wanted(self, given: object) -> list[Any]:
        """The labels of what `where` gives it."""
        whole = isinstance(given, Mapping) or (isinstance(given, range) and given.step == 1)
        if not (values := [given] if whole and given and self.is_number else listed(given)):
            raise InputError(f"where gives {self.name} no values.")
        return [self.part(value).label for value in values]

    def part(self, given: Any) -> Bin:
        if self.kind == "won" and given not in (False, True):
            raise InputError(f"won is True or False, not {brief(given)}.")
        if not self.is_number:
            return Bin(bool(given) if self.kind == "won" else given)
        if isinstance(given, range) and given:
            given = {"low": given[0], "high": given[-1]}
        elif isinstance(given, str):
            given = _ends(given.strip())
        if not isinstance(given, Mapping):
            given = {"low": given, "high": given}
        ends = {find("key", key, ("low", "high"), f"for {self.name}"): given[key] for key in given}
        low, high = (
            endless if (end := ends.get(key)) is None else self._number(end)
            for key, endless in (("low", -math.inf), ("high", math.inf))
        )
        if not low <= high or math.isinf(low) & math.isinf(high):
            raise InputError(f"{self.name} needs a number, or a low and a high in that order.")
        return Bin(_plain(low) if low == high else _span(low, high, 17), low, high)

    def _number(self, given: object) -> float:
        if isinstance(given, Real | np.bool_):
            return float(given)
        if not isinstance(given, str):
            raise InputError(f"{self.name} is a number, not {brief(given)}.")
        return read_number(given, what=self.name)

    def numbers(self, batch: Batch, seat: int) -> np.ndarray:
        """Of a count with keys, the total."""
        column = batch.columns[self.column(seat)]
        if isinstance(column, Keyed):
            return column.totals()
        if self.kind == "bits":
            return np.bitwise_count(column.astype(np.uint64))
        return column.sum(1) if column.ndim == 2 else column

    def words(self, batch: Batch, seat: int) -> list[Any]:
        if self.kind == "key":
            return [label[self.place] for label in batch.columns[self.column(seat)].present()]
        return [False, True] if self.kind == "won" else list(batch.ends)

    def holds(self, parts: list[Bin], batch: Batch, seat: int) -> np.ndarray:
        """For each game, whether it is in any of the parts."""
        if self.is_number:
            numbers = self.numbers(batch, seat)
            return np.logical_or.reduce([(numbers >= p.low) & (numbers <= p.high) for p in parts])
        column, labels = batch.columns[self.column(seat)], [part.label for part in parts]
        if self.kind == "won":
            return np.isin(is_among(column, seat), labels)
        if self.kind == "end":
            return np.array([end in labels for end in batch.ends], bool)[column]
        sought = [0 if label[self.place] in labels else -1 for label in column.labels]
        return column.spread(sought, 1)[:, 0] != 0


def splits_of(schema: Schema) -> dict[str, Split]:
    """A key is among them if only one count has it, so that it is plain what is meant."""
    found = [Split("end", "end", False, "end"), Split("won", "winner", True, "won")]
    for per_seat, counts in enumerate((schema.game_counts, schema.seat_counts)):
        found += [Split(name, name, bool(per_seat), kind) for name, kind in counts.items()]
    every = [key for keys in schema.count_keys.values() for key in keys]
    for name, keys in schema.count_keys.items():
        found += [
            Split(key, name, name in schema.seat_counts, "key", place)
            for place, key in enumerate(keys)
            if every.count(key) == 1
        ]
    found += [Split(name, name, True, "key", is_dealt=True) for name in schema.faction_counts]
    return {split.name: split for split in found}


def passing(filters: list[tuple[Split, list[Bin]]], batch: Batch, seat: int) -> np.ndarray:
    """For each game, whether it is in one of the parts of every split."""
    kept = np.ones(len(batch), bool)
    for split, parts in filters:
        kept &= split.holds(parts, batch, seat)
    return kept


def value_counts(samples: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each value that occurs, in order, and how often. It holds one sample at a time."""
    values: np.ndarray = np.empty(0)
    counts: np.ndarray = np.empty(0)
    for sample in samples:
        new_values, new_counts = np.unique(sample, return_counts=True)
        values, place = np.unique(np.concatenate([values, new_values]), return_inverse=True)
        counts = np.bincount(place, np.concatenate([counts, new_counts]))
    return values, counts


def binned(values: np.ndarray, counts: np.ndarray) -> list[Bin]:
    """A part for each value, in order; or, of many, a few that hold about as many games each."""
    if len(values) <= _MOST_VALUES:
        return [Bin(_plain(value), value, value) for value in values.tolist()]
    parts, first = [], 0
    for left in range(_BINS, 0, -1):  # so that one common value does not use up several bins
        if first < len(values):
            below = counts[first:].cumsum()
            last = first + int(np.abs(below - below[-1] / left).argmin())
            parts.append((float(values[first]), float(values[last])))
            first = last + 1
    ends = {end for part in parts for end in part}
    digits = next(n for n in range(3, 18) if len({_shown(end, n) for end in ends}) == len(ends))
    return [Bin(_span(low, high, digits), low, high) for low, high in parts]


def _plain(value: float) -> float:
    return int(value) if float(value).is_integer() else value


def _shown(value: float, digits: int) -> str:
    return str(_plain(value if float(value).is_integer() else float(f"{value:.{digits}g}")))


def _span(low: float, high: float, digits: int) -> str:
    first, last = _shown(low, digits), _shown(high, digits)
    if math.isinf(low) or math.isinf(high):
        return f"at most {last}" if math.isinf(low) else f"at least {first}"
    return first if low == high else f"{first} to {last}"


def _ends(span: str) -> dict[str, str]:
    """The reverse of `_span`."""
    for words, end in (("at least ", "low"), ("at most ", "high")):
        if span.startswith(words):
            return {end: span.removeprefix(words)}
    low, _, high = span.partition(" to ")
    return {"low": low, "high": high or low}
