"""A column of counts by key, where the keys' values are known only from the games."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Label = tuple[str | int, ...]  # a value for each of a count's keys, such as ("Forge", 3)


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Each once. Numbers come before text."""
    return sorted(set(labels), key=lambda label: [(isinstance(v, str), v) for v in label])


def _used(places: np.ndarray) -> list[int]:
    return np.flatnonzero(np.bincount(places)).tolist()


@dataclass(frozen=True, eq=False)
class Keyed:
    """Game g's entries are those from `starts[g]` to `starts[g + 1]`: each a place in `labels`,
    and an amount. Cards by turns make hundreds of labels, of which one game has a few."""

    starts: np.ndarray
    places: np.ndarray
    amounts: np.ndarray
    labels: Sequence[Label]

    @classmethod
    def of(cls, games: int, labels: Sequence[Label], game: Any, place: Any, amount: Any) -> "Keyed":
        """From events in any order, which are added up."""
        kept = in_order(labels[one] for one in _used(place))
        places, width = {label: at for at, label in enumerate(kept)}, max(len(kept), 1)
        moved = np.array([places.get(label, 0) for label in labels], np.int64)[place]
        cells, amount = np.asarray(game, np.int64) * width + moved, np.asarray(amount, np.float64)
        if (cells[1:] <= cells[:-1]).any():
            order = cells.argsort(kind="stable")  # quicker than unique, on the nearly sorted
            is_new = np.diff(cells[order], prepend=-1) > 0
            cells, amount = cells[order[is_new]], np.bincount(is_new.cumsum() - 1, amount[order])
        starts = np.searchsorted(cells, np.arange(games + 1) * width)
        return cls(starts, (cells % width).astype(np.int32), amount, kept)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Sequence[Any]]]) -> "Keyed":
        """The reverse of `tolist`."""
        entries = [entry for row in rows for entry in row]
        game = np.repeat(np.arange(len(rows)), list(map(len, rows)) or 0)
        labels, amounts = [tuple(one[:-1]) for one in entries], [float(one[-1]) for one in entries]
        return cls.of(len(rows), labels, game, np.arange(len(entries)), amounts)

    @classmethod
    def end_to_end(cls, parts: Sequence["Keyed"]) -> "Keyed":
        games = np.cumsum([0, *map(len, parts)])
        firsts = np.cumsum([0, *(len(part.labels) for part in parts)])
        return cls.of(
            games[-1],
            [label for part in parts for label in part.labels],
            np.concatenate([part.games + games[at] for at, part in enumerate(parts)]),
            np.concatenate([part.places + firsts[at] for at, part in enumerate(parts)]),
            np.concatenate([part.amounts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: slice) -> "Keyed":
        first, last, _ = rows.indices(len(self))
        starts = self.starts[first : last + 1]
        own = slice(starts[0], starts[-1])
        return Keyed(starts - starts[0], self.places[own], self.amounts[own], self.labels)

    @property
    def games(self) -> np.ndarray:
        """The game of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def present(self) -> list[Label]:
        return [self.labels[place] for place in _used(self.places)]

    def totals(self) -> np.ndarray:
        return np.bincount(self.games, self.amounts, len(self)).astype(np.float64)

    def spread(self, columns: Sequence[int], width: int) -> np.ndarray:
        """A row a game. Each label is added to the column given for it, or left out for -1."""
        column = np.array(columns, np.int64)[self.places]
        kept = column >= 0
        cells = self.games[kept] * width + column[kept]
        sums = np.bincount(cells, self.amounts[kept], len(self) * width)
        return sums.astype(np.float64, copy=False).reshape(len(self), width)

    def tolist(self) -> list[list[list[Any]]]:
        """For each game, its entries as `[*label, amount]`."""
        pairs = zip(self.places.tolist(), self.amounts.tolist(), strict=True)
        entries = [[*self.labels[place], amount] for place, amount in pairs]
        return [entries[a:b] for a, b in zip(self.starts[:-1], self.starts[1:], strict=True)]
