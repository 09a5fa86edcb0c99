"""`self.count` and `self.log`: what a game notes as it plays, and the columns that come of it."""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from math import isfinite
from numbers import Real
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from gamelab.engine.batch import Batch, Columns
from gamelab.engine.keyed import Keyed
from gamelab.engine.metrics import RESERVED, Outline, mean
from gamelab.inputs.errors import InputError, brief
from gamelab.kit.calls import Counting, count_calls

Entry = tuple[str, tuple[Any, ...]]  # a count's name, and its keys' values in the order of `keys`


class Counts:
    """What a game class counts. `calls` has each name, whether it is a seat's, and its keys."""

    def __init__(self, game: type, *, offered: bool = True) -> None:
        """It is not `offered` the method if it has a `count` of its own."""
        self.calls: dict[str, Counting] = {}
        self.entries: dict[tuple[Any, ...], Entry] = {}  # by a call's arguments, once checked
        for call in count_calls(game) if offered else ():
            said = f"{game.__name__} counts {call.name!r}"
            first = self.calls.setdefault(call.name, call)
            if not call.name.isidentifier() or keyword.iskeyword(call.name):
                raise InputError(f"{said}. A count's name is one word, such as 'cards_bought'.")
            if (first.has_seat, {*first.keys}) != (call.has_seat, {*call.keys}):
                raise InputError(
                    f"{said} {_way(first)} in one place, and {_way(call)} in another. "
                    "Make them agree, or use two names."
                )
            if taken := sorted({call.name, *call.keys} & RESERVED):
                raise InputError(f"{said}, but {taken[0]!r} is the name of a column. Rename it.")

    def added_to(self, outline: Outline) -> Outline:
        """Each count is a column, and a metric of the same name."""
        game_counts, seat_counts = dict(outline.game_counts), dict(outline.seat_counts)
        metrics = dict(outline.metrics)
        for name, call in self.calls.items():
            if name in game_counts or name in seat_counts:
                raise InputError(
                    f"{outline.name}: {name!r} is given to self.count, and is listed among its "
                    "counts too. Keep one."
                )
            (seat_counts if call.has_seat else game_counts)[name] = (
                "keyed" if call.keys else "float"
            )
            whose = "A seat's total in a game" if call.has_seat else "The total in a game"
            none = ", with 0 where nothing was counted" * bool(call.keys)
            metrics.setdefault(name, mean(name, doc=f"{whose}, on average{none}."))
        keys = {name: call.keys for name, call in self.calls.items() if call.keys}
        outline = replace(
            outline, game_counts=game_counts, seat_counts=seat_counts, count_keys=keys
        )
        return replace(outline, metrics={n: outline.with_keys(m) for n, m in metrics.items()})

    def entry(self, name: Any, has_seat: bool, keys: dict[str, Any]) -> Entry:
        call = self.calls.get(name) if isinstance(name, str) else None
        if call is None:
            raise ValueError(
                f"the count {brief(name)} was not found in the game's code. Spell out its name "
                'and keys in the call, as in self.count("bought", seat, card=card), and put '
                "whatever varies in a key"
            )
        if has_seat != call.has_seat or {*keys} != {*call.keys}:
            given = Counting(name, has_seat, tuple(keys))
            raise ValueError(f"{name} is counted {_way(call)}, but here {_way(given)}")
        return call.name, tuple(_plain(keys[key], key) for key in call.keys)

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
        numbers = {name: number for number, name in enumerate(self.calls)}
        count = np.array([numbers[name] for name, _ in entries], np.int64)[entry]
        labels = [tuple(_plain(value, name) for value in values) for name, values in entries]
        columns: Columns = {}
        for name, call in self.calls.items():
            own = np.flatnonzero(count == numbers[name])
            for one in range(seats) if call.has_seat else [-1]:
                at = own[seat[own] == one]
                columns[f"{name}_{one}" if call.has_seat else name] = (
                    Keyed.of(games, labels, game[at], entry[at], amount[at])
                    if call.keys
                    else np.bincount(game[at], amount[at], games).astype(np.float64)
                )
        return columns

    def columns_of(self, played: Sequence[Sequence[tuple[Entry, int, Any]]], seats: int) -> Columns:
        """`columns`, from the `events` of each game's scorepad."""
        if not self.calls:
            return {}
        events = [event for own in played for event in own]
        places: dict[Entry, int] = {}
        entry = np.array([places.setdefault(one[0], len(places)) for one in events], np.int64)
        seat = np.array([one[1] for one in events], np.int64)
        amount = np.array([one[2] for one in events], np.float64)
        game = np.repeat(np.arange(len(played)), list(map(len, played)) or 0)
        return self.columns(len(played), seats, list(places), game, entry, seat, amount)


def _way(call: Counting) -> str:
    keys = f"by {' and '.join(call.keys)}" if call.keys else "with no keys"
    return f"{'for a seat' if call.has_seat else 'for the whole game'} {keys}"


def _plain(value: Any, key: str) -> str | int:
    """Values that are equal get one label, so that it does not matter which came first."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Real | np.bool_) and float(value).is_integer():
        return int(value)  # type: ignore[arg-type]
    if isinstance(value, Enum):
        return value.name
    raise TypeError(f"a count's {key} must be text or a whole number, not {brief(value)}")


# By the game's id. Kept off the game itself, they are in no view, snapshot or copy of it.
pads: WeakValueDictionary[int, "Scorepad"] = WeakValueDictionary()


@dataclass(eq=False)
class Scorepad:
    """What one game has counted, and the lines of its last move. A game with none notes nothing."""

    game: Any
    counts: Counts
    seats: int
    events: list[tuple[Entry, int, Any]] = field(default_factory=list)
    lines: list[object] = field(default_factory=list)

    def __post_init__(self) -> None:
        pads[id(self.game)] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorepad, (self.game, self.counts, self.seats, self.events, self.lines)

    def count(self, name: str, seat: Any, amount: Any, keys: dict[str, Any]) -> None:
        arguments = (name, seat is None, *keys.items())
        try:
            entry = self.counts.entries[arguments]
        except (KeyError, TypeError):
            entry = self.counts.entries[arguments] = self.counts.entry(name, seat is not None, keys)
        if seat is not None and seat not in range(self.seats):
            raise ValueError(
                f"{name} is counted for {brief(seat)}, which is not one of {self.seats} seats"
            )
        if type(amount) is not int and not (
            isinstance(amount, Real | np.bool_) and isfinite(amount)
        ):
            raise TypeError(f"the amount of {name} must be a number, not {brief(amount)}")
        self.events.append((entry, -1 if seat is None else seat, amount))

    def copy_for(self, game: Any) -> "Scorepad":
        return Scorepad(game, self.counts, self.seats, self.events.copy(), self.lines.copy())

    def logged(self) -> list[str]:
        return [line for text in self.lines for line in str(text).splitlines()]

    def row(self) -> dict[str, Any]:
        return Batch(self.counts.columns_of([self.events], self.seats), ()).values(0)
