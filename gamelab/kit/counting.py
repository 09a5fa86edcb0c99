"""`self.count` and `self.log`: what a game notes as it plays, and the columns that come of it."""

import keyword
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from math import isfinite
from numbers import Real
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from gamelab.engine.batch import Batch, Columns
from gamelab.engine.keyed import Keyed
from gamelab.engine.metrics import DRAMA, RESERVED, Schema
from gamelab.inputs.errors import InputError, brief

Entry = tuple[str, tuple[Any, ...]]  # a count's name, and its keys' values in the order of `keys`
Event = tuple[Entry, int, Any]  # with a seat or -1, and an amount


@dataclass(frozen=True)
class Count:
    name: str
    has_seat: bool
    keys: tuple[str, ...]


class Counts:
    """What a game class counts. Each is added to its schema."""

    def __init__(self, schema: Schema, knobs: Collection[str]) -> None:
        self._schema, self._taken = schema, RESERVED | DRAMA | {*knobs}
        self.known: dict[str, Count] = {}
        self.entries: dict[tuple[Any, ...], Entry] = {}  # by a call's arguments, once checked
        for name in schema.faction_counts:  # which are no metrics
            self.known[name], schema.seat_counts[name] = Count(name, True, ("faction",)), "keyed"

    def add(self, count: Count) -> None:
        schema, said = self._schema, f"{self._schema.name} counts {count.name!r}"
        if first := self.known.get(count.name):
            if (first.has_seat, {*first.keys}) != (count.has_seat, {*count.keys}):
                raise InputError(
                    f"{said} {_way(first)} in one place, and {_way(count)} in another. "
                    "Make them agree, or use two names."
                )
            return
        if not count.name.isidentifier() or keyword.iskeyword(count.name):
            raise InputError(f"{said}. A count's name is one word, such as 'cards_bought'.")
        if taken := sorted({count.name} & self._taken | {*count.keys} & RESERVED):
            raise InputError(f"{said}, but {taken[0]!r} is the name of a column. Rename it.")
        if count.name in schema.game_counts or count.name in schema.seat_counts:
            raise InputError(f"{said}, and lists it among its counts too. Keep one.")
        self.known[count.name] = count
        schema.add_count(count.name, count.has_seat, count.keys)

    def entry(self, name: object, has_seat: bool, keys: dict[str, Any], is_spelt: bool) -> Entry:
        """A name that `is_spelt` out in its call is a count, though its source was not read."""
        if not isinstance(name, str) or not (is_spelt or name in self.known):
            raise ValueError(
                f"the count {brief(name)} was not found in the game's code. Spell out its name "
                'and keys in the call, as in self.count("bought", seat, card=card), and put '
                "whatever varies in a key"
            )
        self.add(Count(name, has_seat, tuple(keys)))
        return name, tuple(_plain(keys[key], key) for key in self.known[name].keys)

    def columns(
        self,
        games: int,
        seats: int,
        entries: Sequence[Entry],
        game: np.ndarray,
        entry: np.ndarray,
        seat: np.ndarray,
        amount: np.ndarray,
    ) -> Columns:
        """A batch's columns, from events: arrays of a game's place in the batch, a place in
        `entries`, a seat or -1, and an amount. A game's events come in the order of play."""
        numbers = {name: number for number, name in enumerate(self.known)}
        count = np.array([numbers[name] for name, _ in entries], np.int64)[entry]
        labels = [tuple(_plain(value, name) for value in values) for name, values in entries]
        columns: Columns = {}
        for name, call in self.known.items():
            own = np.flatnonzero(count == numbers[name])
            for one in range(seats) if call.has_seat else [-1]:
                at = own[seat[own] == one]
                columns[f"{name}_{one}" if call.has_seat else name] = (
                    Keyed.of(games, labels, game[at], entry[at], amount[at])
                    if call.keys
                    else np.bincount(game[at], amount[at], games).astype(np.float64)
                )
        return columns

    def columns_of(self, played: Sequence[Sequence[Event]], seats: int) -> Columns:
        """`columns`, from the `events` of each game's log."""
        if not self.known:
            return {}
        events = [event for own in played for event in own]
        places: dict[Entry, int] = {}
        entry = np.array([places.setdefault(one[0], len(places)) for one in events], np.int64)
        seat = np.array([one[1] for one in events], np.int64)
        amount = np.array([one[2] for one in events], np.float64)
        game = np.repeat(np.arange(len(played)), list(map(len, played)) or 0)
        return self.columns(len(played), seats, list(places), game, entry, seat, amount)


def _way(count: Count) -> str:
    keys = f"by {' and '.join(count.keys)}" if count.keys else "with no keys"
    return f"{'for a seat' if count.has_seat else 'for the whole game'} {keys}"


def _plain(value: object, key: str) -> str | int:
    """Values that are equal get one label, so that it does not matter which came first."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Real | np.bool_) and float(value).is_integer():
        return int(value)  # type: ignore[arg-type]
    if isinstance(value, Enum):
        return value.name
    raise TypeError(f"a count's {key} must be text or a whole number, not {brief(value)}")


# By the game's id. Kept off the game itself, they are in no view, snapshot or copy of it.
event_logs: WeakValueDictionary[int, "EventLog"] = WeakValueDictionary()


@dataclass(eq=False)
class EventLog:
    """What one game has counted, and the lines of its last move. A game with none notes nothing."""

    game: Any
    counts: Counts
    seats: int
    events: list[Event] = field(default_factory=list)
    lines: list[tuple[int | None, object]] = field(default_factory=list)  # each with its seat

    def __post_init__(self) -> None:
        event_logs[id(self.game)] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return EventLog, (self.game, self.counts, self.seats, self.events, self.lines)

    def count(self, name: str, seat: Any, amount: Any, keys: dict[str, Any]) -> None:
        arguments = (name, seat is None, *keys.items())
        try:
            entry = self.counts.entries[arguments]
        except (KeyError, TypeError):
            is_spelt = name in sys._getframe(2).f_code.co_consts  # noqa: SLF001 (the game's call)
            entry = self.counts.entry(name, seat is not None, keys, is_spelt)
            self.counts.entries[arguments] = entry
        if seat is not None and seat not in range(self.seats):
            raise ValueError(
                f"{name} is counted for {brief(seat)}, which is not one of {self.seats} seats"
            )
        if type(amount) is not int and not (
            isinstance(amount, Real | np.bool_) and isfinite(amount)
        ):
            raise TypeError(f"the amount of {name} must be a number, not {brief(amount)}")
        self.events.append((entry, -1 if seat is None else seat, amount))

    def copy_for(self, game: Any) -> "EventLog":
        return EventLog(game, self.counts, self.seats, self.events.copy(), self.lines.copy())

    def said(self) -> list[tuple[int | None, str]]:
        return [(seat, line) for seat, text in self.lines for line in str(text).splitlines()]

    def row(self) -> dict[str, Any]:
        return Batch(self.counts.columns_of([self.events], self.seats), ()).values(0)
