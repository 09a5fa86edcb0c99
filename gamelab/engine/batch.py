"""The results of many games, as columns."""

import traceback
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamelab.engine.keyed import Keyed
from gamelab.engine.metrics import Schema
from gamelab.engine.state import NOBODY, as_winner, seats_in
from gamelab.inputs.errors import IllegalAction, PlayError
from gamelab.inputs.ownership import explained

Columns = dict[str, Any]  # each an array, or Keyed


class BotFailed(PlayError):
    """Marks an error, its cause, as one seat's doing."""

    def __str__(self) -> str:
        return f"The bot in seat {self.args[0]} failed: {self.__cause__!r}"


@dataclass
class Fault:
    """Why a batch stopped short. It is data, so that it can come home from any worker."""

    seat: int | None  # None when the rules, not a bot, are to blame
    illegal: bool
    cause: str
    position: str
    trace: str = ""

    @classmethod
    def of(cls, error: BaseException, position: object = "unknown") -> "Fault":
        seat = None
        if isinstance(error, BotFailed) and error.__cause__:
            error, seat = error.__cause__, error.args[0]
        if isinstance(error, IllegalAction) and seat is not None:
            return cls(seat, True, str(error), str(position))
        if isinstance(error, PlayError):  # it has been explained already
            return cls(seat, False, str(error), str(position))
        trace = "".join(traceback.format_exception(error))
        return cls(seat, False, explained(error), str(position), trace)


@dataclass
class Batch:
    """A column for each game count, and `name_0`, `name_1`, ... for each seat count.

    `winner` is as in a game's result record, and `end` is a place in `ends`.
    """

    columns: Columns
    ends: tuple[str, ...]
    fault: Fault | None = None
    schema: Schema | None = None  # of a game that may gain counts as it is played

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def completed(self) -> "Batch":
        """With zeros for any counts that its schema has gained since."""
        if self.schema:
            seats = sum(f"score_{seat}" in self.columns for seat in range(self.schema.max_seats))
            for name, kind in column_kinds(self.schema, seats).items():
                if name not in self.columns:
                    self.columns[name] = never_counted(kind, len(self))
        return self

    def factions(self, faction: str, seat: int) -> np.ndarray:
        """The name of the seat's faction in each game. `faction` is its schema's."""
        column, names = self.columns[f"{faction}_{seat}"], np.full(len(self), None, object)
        names[column.games] = np.array([name for (name,) in column.labels], object)[column.places]
        return names

    def values(self, index: int) -> dict[str, Any]:
        return {name: one[index : index + 1].tolist()[0] for name, one in self.columns.items()}

    def row(self, index: int) -> dict[str, Any]:
        row = self.values(index)
        return row | {"winner": shown_winner(row["winner"]), "end": self.ends[row["end"]]}


def never_counted(kind: str, games: int) -> np.ndarray | Keyed:
    return Keyed.of_rows([[]] * games) if kind == "keyed" else np.zeros(games)


def changed_columns(row: dict[str, Any], again: dict[str, Any]) -> list[str]:
    """A count that a game played again has not met is no change, if it came to nothing."""
    return [name for name in row if (again.get(name) or 0) != (row[name] or 0)]


def shown_winner(winner: int) -> int | list[int]:
    """A row's `winner`: a seat, -1 for nobody, or a list of the seats that share the win."""
    return seats_in(winner) if winner < NOBODY else winner


def winners_in(row: dict[str, Any]) -> list[int]:
    winner = row["winner"]
    return list(winner) if isinstance(winner, list) else seats_in(winner)


def column_kinds(schema: Schema, seats: int) -> dict[str, str]:
    by_seat = {
        f"{name}_{seat}": kind for name, kind in schema.seat_counts.items() for seat in range(seats)
    }
    return {"winner": "int", "end": "int"} | schema.game_counts | by_seat


def narrowed(tallies: np.ndarray) -> np.ndarray:
    """Tallies are most of a run's memory, and nearly always fit a byte."""
    tallies = np.ascontiguousarray(tallies)  # NumPy is many times quicker without the gaps
    return tallies.astype(np.uint8 if tallies.max(initial=0) < 256 else np.uint16)


def batch_of(
    rows: list[dict[str, Any]], schema: Schema, seats: int, ready: Columns | None = None
) -> Batch:
    """The rows need not hold the columns that are `ready`."""
    ends = tuple(dict.fromkeys(row["end"] for row in rows))
    columns: Columns = {}
    for name, kind in column_kinds(schema, seats).items():
        if ready and name in ready:
            columns[name] = ready[name]
            continue
        if kind == "keyed":
            columns[name] = Keyed.of_rows([row[name] for row in rows])
            continue
        if name == "winner":
            values = [as_winner(winners_in(row)) for row in rows]
        else:
            values = [ends.index(row[name]) if name == "end" else row[name] for row in rows]
        column = np.array(values, np.float64 if kind == "float" else np.int64)
        columns[name] = narrowed(column) if kind == "tally" else column
    return Batch(columns, ends)
