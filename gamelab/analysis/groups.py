"""Which games and seats make up each row of a summary: `by=`, `where=` and `pool=`."""

import itertools
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from gamelab.analysis import written
from gamelab.analysis.splits import Bin, Split, splits_of
from gamelab.engine.cards import NAMES, SUITS, read_card, read_suit
from gamelab.engine.knobs import label, rounded
from gamelab.engine.metrics import Metric
from gamelab.inputs.errors import InputError, brief, find, listed, unknown
from gamelab.inputs.numbers import read_number
from gamelab.runs.plan import Cell, Plan

_OF_A_SEAT = ("bot", "opponent", "seat")


@dataclass
class Group:
    """One row, or one for each key: its labels, and the seats of each cell that it counts."""

    labels: dict[str, Any]
    members: dict[Cell, list[int]] = field(default_factory=dict)
    parts: dict[str, Bin] = field(default_factory=dict)  # of the splits on how its games went


@dataclass(frozen=True)
class Players:
    """Every ordered line-up of some bots, or only those listed, as a sweep takes them."""

    bots: tuple[str, ...]
    listed: tuple[tuple[str, ...], ...] = ()

    def play(self, cell: Cell) -> bool:
        lineup = cell.lineup
        if not self.listed:
            return set(lineup) <= set(self.bots)
        return any(one + one[-1:] * (len(lineup) - len(one)) == lineup for one in self.listed)

    def lineups(self, seats: int) -> Iterable[tuple[str, ...]]:
        return self.listed or itertools.product(self.bots, repeat=seats)


class Query:
    """A metric, and how to split, filter and pool it, checked against a run's plan."""

    players: Players | None = None  # if set, only their line-ups count
    seats: int | None = None  # if set, only tables of this size count
    among: Container[Cell] | None = None  # if set, only these cells count

    def __init__(
        self, plan: Plan, metric: object, by: object = None, where: Any = None, pool: object = None
    ) -> None:
        self.plan, schema = plan, plan.schema
        self.name, self.metric = written.named(plan, metric)
        if not isinstance(where, Mapping | None):
            raise InputError(f"where must map names to values, not {brief(where)}.")
        knobs = list(plan.settings[0])
        seats = max(len(cell.lineup) for cell in plan.cells)
        self._of_a_lineup = ["mirror", *(f"bot_{seat}" for seat in range(seats))]
        self.known = [*self.metric.keys, *_OF_A_SEAT, *self._of_a_lineup, *knobs]
        self.every_split = splits_of(schema)
        # The names that tell how a game went.
        self.splittable = [name for name in self.every_split if name not in self.known]
        self.known += self.splittable
        # The keys whose values only the games can tell, and what `where` asks for that none had.
        self.counted = set(self.metric.keys) if schema.count_keys else set()
        self.unseen: list[InputError] = []
        self.by = list(dict.fromkeys(self.column(name, "by") for name in listed(by)))
        self.pool = [find("knob", name, knobs, "in pool") for name in listed(pool)]
        if both := set(self.by) & set(self.pool):
            raise InputError(f"{both.pop()} is in both by and pool.")
        self.where = {}
        for given, values in (where or {}).items():
            name = self.column(given, "where")
            self.where[name] = (
                self.every_split[name].wanted(values)
                if name in self.splittable
                else [self.value(name, value) for value in self._values(name, values)]
            )
        self.splits = {
            k: self.every_split[k] for k in self.splittable if k in (*self.by, *self.where)
        }
        threshold = self.metric.threshold[:1]
        if threshold and len(self.where.get(threshold[0], ())) > 1 and threshold[0] not in self.by:
            self.by.append(threshold[0])  # its values overlap, so they cannot be added up
        self.keys = [name for name in self.by if name in self.metric.keys]
        apart = [name for name in plan.varied if name not in self.pool]
        self.columns = list(dict.fromkeys([*apart, *self.by]))
        self.per_seat = bool(self.metric.names & {"won", "seat", *schema.seat_counts})

    @property
    def asked(self) -> dict[str, Metric]:
        """The metric, as `Run.summary` takes one whether or not the game has it."""
        return {self.name: self.metric}

    @property
    def is_rate(self) -> bool:
        return self.metric.kind == "rate"

    @property
    def unit(self) -> str:
        """Of its figures, where that is known."""
        is_length = self.metric.counts == "length" and self.metric.per == "1"
        return self.plan.schema.length_unit if is_length else ""

    @property
    def is_observational(self) -> bool:
        """Whether it splits on how the games went, which is no experiment."""
        return not all(split.is_dealt for split in self.splits.values())

    def filters(self, group: Group) -> list[tuple[Split, list[Bin]]]:
        """What a game must have come to, to count in this group."""
        found = [(self.splits[name], [part]) for name, part in group.parts.items()]
        wanted = ((self.splits[k], own) for k, own in self.where.items() if k in self.splits)
        return found + [(split, list(map(split.part, own))) for split, own in wanted]

    def fixes(self, name: str) -> bool:
        """Whether `where` leaves it only one value."""
        return len(self.where.get(name, ())) == 1

    def keeps(self, names: Iterable[str], values: Iterable[object]) -> bool:
        """Whether `where` lets in a row that has these values under these names."""
        return all(v in self.where.get(k, [v]) for k, v in zip(names, values, strict=True))

    @property
    def options(self) -> dict[str, Any]:
        """As `Run.summary` takes them."""
        return {"by": self.by, "where": self.where, "pool": self.pool}

    def column(self, name: object, argument: str) -> str:
        owners = [count for count, keys in self.plan.schema.count_keys.items() if name in keys]
        if owners and name not in self.known:
            raise InputError(
                f"{name} is a key of {' and '.join(owners)}, and {self.name} uses none of them. "
                f"Write a metric that does, such as gl.rate('won and {owners[0]} > 0', "
                f"per='{owners[0]} > 0')."
            )
        return find("name", name, self.known, f"in {argument} for {self.name}")

    def _values(self, name: str, values: object) -> list[Any]:
        many = [None] if values is None and name in self.plan.varied else listed(values)
        if not many:
            raise InputError(f"where gives {name} no values.")
        if not isinstance(self.plan.settings[0].get(name), tuple):
            return many
        return [many] if not np.iterable(many[0]) or label(many) in self._options(name) else many

    def value(self, name: str, given: Any) -> Any:
        """`given` as the run spells it."""
        if name in self.metric.threshold[:1]:
            try:
                return int(given) if float(given).is_integer() else float(given)
            except (TypeError, ValueError):
                raise InputError(f"{name} must be a number, not {brief(given)}.") from None
        if name in self.counted:
            if not isinstance(given, str | Real):
                raise InputError(f"{name} is text or a number, not {brief(given)}.")
            return given
        options = self._options(name)
        wanted = label(given)
        if name == "card" and options[:1] == [NAMES[0]]:
            wanted = NAMES[read_card(given, InputError)]
        elif name == "suit" and (suit := read_suit(str(given))) is not None:
            wanted = SUITS[suit]
        elif name == "rank":
            wanted = {"1": "A", "T": "10"}.get(str(given).upper(), given)
        numbers = any(type(option) in (int, float) for option in options)
        if numbers and not isinstance(given, bool) and wanted != label(None):
            wanted = read_number(given, what=name) if isinstance(given, str) else given
            wanted = rounded(wanted) if isinstance(wanted, Real) else wanted
        elif isinstance(self.plan.settings[0].get(name), tuple) and not isinstance(given, str):
            lists = (setting[name] for setting in self.plan.settings)
            wanted = label(next((one for one in lists if list(one) == listed(given)), wanted))
        for option in options:
            if option == wanted or spelling(option) == spelling(wanted):
                return option
        raise unknown(f"value of {name}", given, options, "in this run")

    def _options(self, name: str) -> list[Any]:
        plan = self.plan
        if name in self.metric.keys:
            return list(dict.fromkeys(key for keys in plan.keys for key in keys[name]))
        if name == "mirror":
            return [False, True]
        if name in plan.settings[0]:
            return plan.values_of(name)
        seats = ((cell, seat) for cell in plan.cells for seat in range(len(cell.lineup)))
        return list(dict.fromkeys(self._label(name, cell, seat) for cell, seat in seats))

    def _label(self, name: str, cell: Cell, seat: int) -> Any:
        lineup = cell.lineup
        match name:
            case "bot":
                return lineup[seat]
            case "opponent":
                return " + ".join(sorted(set(lineup[:seat] + lineup[seat + 1 :])))
            case "seat":
                return seat
            case "mirror":
                return len(set(lineup)) == 1
        if name in self._of_a_lineup:
            place = int(name.removeprefix("bot_"))
            return lineup[place] if place < len(lineup) else None
        return label(self.plan.settings[cell.setting][name])

    @property
    def leaves_out_mirrors(self) -> bool:
        """A bot wins half of its mirrors, whatever its strength."""
        named = {*self.columns, *self.where} - {*self.metric.keys, *self.splits}
        return self.name == "win_rate" and named & {*_OF_A_SEAT, *self._of_a_lineup} == {"bot"}

    def cells(self) -> set[Cell]:
        return {cell for group in self.groups() for cell in group.members}

    def groups(self) -> list[Group]:
        """Before any split on how the games went, which takes the `Levels` seen in them."""
        later = {*self.metric.keys, *self.splits}
        columns = [name for name in self.columns if name not in later]
        filters = {k: v for k, v in self.where.items() if k not in later}
        named, no_mirrors = {*columns, *filters}, self.leaves_out_mirrors
        all_seats = self.per_seat or any(split.per_seat for split in self.splits.values())
        each_seat = all_seats or bool(named & set(_OF_A_SEAT))
        needed = {*self.metric.names, *(split.count for split in self.splits.values())}
        if not self.plan.records(needed):
            lacking = [name for name in sorted(needed) if not self.plan.records([name])] or needed
            raise InputError(
                f"{self.name} needs {' and '.join(lacking)} here, and no game records that."
            )
        found: dict[tuple[Any, ...], Group] = {}
        for cell in filter(self.players.play, self.plan.cells) if self.players else self.plan.cells:
            if self.seats not in (None, len(cell.lineup)) or not self.plan.records(needed, cell):
                continue
            if self.among is not None and cell not in self.among:
                continue
            for seat in range(len(cell.lineup) if each_seat else 1):
                if any(self._label(k, cell, seat) not in wanted for k, wanted in filters.items()):
                    continue
                labels = tuple(self._label(name, cell, seat) for name in columns)
                group = found.setdefault(labels, Group(dict(zip(columns, labels, strict=True))))
                if not (no_mirrors and len(cell.lineup) > 1 and len(set(cell.lineup)) == 1):
                    seats = group.members.setdefault(cell, [])
                    if all_seats or not seats:  # a game counts once, however many seats match
                        seats.append(seat)
        if not found:
            raise InputError(f"No game in this run has {self.where}.")
        # Settings stay in the order given; within one, rows go by each column in turn.
        knobs = [name for name in columns if name in self.plan.settings[0]]
        parts = [knobs, *([name] for name in columns if name not in knobs)]
        places: list[dict[tuple[Any, ...], int]] = [{} for _ in parts]

        def place(group: Group) -> list[int]:
            values = (tuple(group.labels[name] for name in part) for part in parts)
            return [seen.setdefault(v, len(seen)) for seen, v in zip(places, values, strict=True)]

        return sorted(found.values(), key=place)


def spelling(value: object) -> str:
    return str(value).lower().replace(" ", "")
