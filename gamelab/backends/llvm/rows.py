"""Rows and counts, gathered from the instance that played them."""

from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.glue import columns_of, number_of
from gamelab.backends.llvm.instance import Instance
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.batch import Batch, column_kinds, winners_in
from gamelab.engine.state import as_winner
from gamelab.kit.counting import Entry, Event


class Rows:
    def __init__(self, rules: PlainRulebook, entries: dict[Entry, int], seats: int) -> None:
        self._rules, self._entries, self._seats, self._count = rules, entries, seats, 0
        self._names = names = columns_of(rules.users_code, seats)
        self._ends = dict[str, int]()
        self._rows, self._events = (
            [np.empty((0, 2 + len(names)), np.int64)],
            [np.empty((4, 0), np.int64)],
        )

    def __len__(self) -> int:
        return self._count

    def take_from(self, instance: Instance) -> None:
        words, width = instance.words, 2 + len(self._names)
        rows = words[v.ROWS : words[v.ROWS_END]].reshape(-1, width).copy()
        events = words[v.EVENTS : words[v.EVENTS_END]].reshape(-1, 4)
        events = events[: events[:, 0].searchsorted(words[v.ROWS_END])].T.copy()
        events[0] = len(self) + (events[0] - v.ROWS) // width
        readers: Any = as_winner, self._end
        for column, number in enumerate(readers):
            met, places = np.unique(rows[:, column], return_inverse=True)
            numbers = [number(instance.value(word)) for word in met.tolist()]
            rows[:, column] = np.array(numbers, np.int64)[places]
        self._rows.append(rows)
        self._events.append(events)
        self._count += len(rows)

    def add(self, result: tuple[dict[str, Any], list[Event]]) -> None:
        """A game that Python has played."""
        row, events = result
        numbers = np.array([row[name] for name in self._names], np.float64).view(np.int64)
        self._rows.append(np.array([[as_winner(winners_in(row)), self._end(row["end"]), *numbers]]))
        amounts = np.array([amount for *_, amount in events], np.float64).view(np.int64)
        entries = [number_of(entry, self._entries) for entry, *_ in events]
        seats = [seat for _, seat, _ in events]
        self._events.append(
            np.array([[len(self)] * len(events), entries, seats, amounts], np.int64)
        )
        self._count += 1

    def _end(self, end: str) -> int:
        return self._ends.setdefault(end, len(self._ends))

    def batch(self) -> Batch:
        rules, entries, seats = self._rules, list(self._entries), self._seats
        rows, events = np.concatenate(self._rows).T.copy(), np.hstack(self._events)
        columns = {"winner": rows[0], "end": rows[1]}
        columns |= dict(zip(self._names, rows[2:].view(np.float64), strict=True))
        (game, entry, seat), amounts = events[:3], events[3].view(np.float64)
        columns |= rules.counts.columns(len(self), seats, entries, game, entry, seat, amounts)
        ordered = {name: columns[name] for name in column_kinds(rules.schema, seats)}
        return Batch(ordered, tuple(self._ends), schema=rules.schema)
