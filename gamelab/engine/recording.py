"""Every move of some games, as columns, and what a transcript tells of one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamelab.engine.batch import Batch, batch_of
from gamelab.engine.metrics import Outline
from gamelab.engine.table import Data, Table

NO_WORD = -1


class Words(NamedTuple):
    """A column of text: each row's place in `names`, or NO_WORD."""

    places: np.ndarray
    names: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[str | None]) -> "Words":
        seen: dict[str, int] = {}
        places = [NO_WORD if one is None else seen.setdefault(one, len(seen)) for one in texts]
        return cls(np.array(places, np.int64), list(seen))


@dataclass
class Recording:
    results: Batch
    lengths: np.ndarray  # of each game, in moves
    seats: np.ndarray
    scores: np.ndarray  # after each move, a column for each seat
    columns: dict[str, Any]  # move, kind and the game's own detail; each an array, or Words

    def actions(self) -> list[list[str]]:
        """Of each game."""
        places, names = self.columns["move"]
        return [[names[n] for n in own] for own in np.split(places, self.lengths.cumsum()[:-1])]


def recorded(
    outline: Outline, games: Iterable[tuple[Table, Iterator[tuple[int, str]]]]
) -> Recording:
    """Each game is a table, and what gives each seat and move after making it there."""
    rows, lengths, scores, seats, details = [], [], [], list[int](), list[Data]()
    for table, moves in games:
        earlier, describe = len(seats), table.describer()
        for seat, action in moves:
            seats.append(seat)
            scores.append(table.scores())
            details.append(describe(action))
            describe = table.describer()
        rows.append(table.row())
        lengths.append(len(seats) - earlier)
    columns: dict[str, Any] = {}
    for name in details[0] if details else ("move", "kind"):
        values = [one[name] for one in details]
        is_text = not values or isinstance(values[0], str | None)
        columns[name] = Words.of(values) if is_text else np.array(values)
    return Recording(
        batch_of(rows, outline, table.seats),
        np.array(lengths),
        np.array(seats, np.int64),
        np.array(scores, float).reshape(len(seats), table.seats),
        columns,
    )


@dataclass
class Told:
    """What a transcript says of a move."""

    note: str = ""  # on its line
    below: Sequence[str] = ()  # on lines of their own
    next_up: str = ""  # on the next move's line, before that move
