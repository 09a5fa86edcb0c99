"""The rows of a summary that only the games can tell: the keys counted, and a split's values."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gamelab.analysis.groups import Group, Query, spelling
from gamelab.analysis.splits import Bin, binned, passing, value_counts
from gamelab.engine.batch import Batch
from gamelab.engine.keyed import Label, in_order
from gamelab.inputs.errors import InputError, unknown
from gamelab.runs.plan import Cell
from gamelab.runs.results import Results

_MOST_KEYS = 2000


class Levels:
    """The values that a query's keys and splits take over all of its games, so that every setting
    and bot has the same rows.

    It spells the query's `where` as the games do, and notes in `unseen` what none of them had.
    """

    def __init__(self, run: Results, query: Query) -> None:
        self._run, self._query, self._groups = run, query, query.groups()
        self._labels = self._counted() if query.counted & {*query.by, *query.where} else {}
        words: dict[str, list[Any]] = defaultdict(list)
        for name, labels in self._labels.items():
            for place, key in enumerate(query.plan.schema.count_keys[name]):
                words[key] += [label[place] for label in labels]
        for name, split in query.splits.items():
            if not split.is_number:
                each = (split.words(*one) for one in self._read(split.column))
                words[name] = list({word for own in each for word in own})
        self._words = {k: [one for (one,) in in_order(zip(own))] for k, own in words.items()}
        query.unseen = []
        for name in query.where.keys() & self._words.keys():
            query.where[name] = [self._spelt(name, given) for given in query.where[name]]
        self.keys = self._keys() if query.keys and query.counted else None
        self._parts = {name: self._parts_of(name) for name in query.by if name in query.splits}
        self.groups = self.parted(self._groups)

    def _read(self, *columns: Callable[[int], str]) -> Iterator[tuple[Batch, int]]:
        """Each of `columns` gives a column's name for a seat."""
        members: dict[Cell, set[int]] = defaultdict(set)
        for group in self._groups:
            for cell, own in group.members.items():
                members[cell].update(own)
        for cell, seats in members.items():
            for block in self._run.blocks[cell.first_id]:
                batch = block.read({column(seat) for column in columns for seat in seats})
                yield from ((batch, seat) for seat in seats)

    def _counted(self) -> dict[str, set[Label]]:
        found = {}
        for name in self._query.plan.schema.count_keys:
            if name in self._query.metric.names:
                column = self._query.every_split[name].column
                each = (batch.columns[column(seat)].present() for batch, seat in self._read(column))
                found[name] = {label for own in each for label in own}
        return found

    def _spelt(self, name: str, given: object) -> object:
        words = self._words[name]
        if given in words:
            return words[words.index(given)]
        alike = [word for word in words if spelling(word) == spelling(given)]
        if not alike:
            self._query.unseen.append(unknown(f"value of {name}", given, words, "in this run"))
        return alike[0] if alike else given

    def _keys(self) -> list[Label]:
        """Those that a count came to; or, if none has all the keys, every mixture."""
        query, count_keys = self._query, self._query.plan.schema.count_keys
        whole = [name for name in self._labels if {*query.keys} <= {*count_keys[name]}]
        found: Iterable[Label] = (
            tuple(label[count_keys[name].index(key)] for key in query.keys)
            for name in whole
            for label in self._labels[name]
            if query.keeps(count_keys[name], label)
        )
        if not whole or all(key in query.where for key in query.keys):
            found = itertools.product(*(query.where.get(k, self._words[k]) for k in query.keys))
        if len(keys := in_order(found)) > _MOST_KEYS:
            raise InputError(
                f"{query.name} has {len(keys):,} values of {' and '.join(query.keys)}; the limit "
                f"is {_MOST_KEYS:,}. Choose some with where."
            )
        return keys

    def _parts_of(self, name: str) -> list[Bin]:
        query, split = self._query, self._query.splits[name]
        asked = [split.part(one) for one in dict.fromkeys(query.where.get(name, ()))]
        if asked or not split.is_number:
            return asked or [Bin(word) for word in self._words[name]]
        filters = query.filters(Group({}))
        samples = (
            split.numbers(batch, seat)[passing(filters, batch, seat)]
            for batch, seat in self._read(*(one.column for one in query.splits.values()))
        )
        return binned(*value_counts(samples))

    def parted(self, groups: list[Group]) -> list[Group]:
        """Each group as one for every part of the splits."""
        found = []
        for group, chosen in itertools.product(groups, itertools.product(*self._parts.values())):
            parts = dict(zip(self._parts, chosen, strict=True))
            labels = {name: part.label for name, part in parts.items()}
            found.append(Group(group.labels | labels, group.members, parts))
        return found


def groups_of(run: Results, query: Query) -> list[Group]:
    """A query's groups in a run that will not grow, so a value that no game had is refused."""
    groups = Levels(run, query).groups
    refuse_unseen([query])
    return groups


def refuse_unseen(queries: list[Query]) -> None:
    """A run that is still to grow, as the tuner's are, is only cautioned."""
    for query in queries:
        for error in query.unseen:
            raise error
