"""A knob whose value is a user's CSV file."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.knobs import Content, ContentKnob
from gamelab.inputs.errors import InputError, brief, caution, find
from gamelab.inputs.files import locate
from gamelab.inputs.numbers import is_number
from gamelab.inputs.tables import Row, column_name, read_table

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|average|mean):?", re.IGNORECASE)


class CsvKnob(ContentKnob["Sheet | None"]):
    """A knob set to the path of a table: CSV, .xlsx or .ods. A game reads it as a Sheet, or None.

    A stored run keeps the file's contents, so it replays without the file.

    Args:
        doc: A line of help, for `gl.describe`.
    """

    def __init__(self, *, doc: str = "") -> None:
        super().__init__("none", read=_read, allowed="a CSV file", doc=doc)


class Sheet:
    """The table that a `CsvKnob` is set to."""

    def __init__(self, content: Content) -> None:
        self._name, self._data = content.label, content.data
        self._numbers: dict[tuple[str, bool], tuple[float, ...]] = {}

    def numbers(self, column: str = "", *, ragged: bool = False) -> tuple[float, ...]:
        """A column's numbers, top first.

        Args:
            column: Its name. The default is the only column of numbers.
            ragged: Let the column stop short of the table's foot, with a warning. Without this,
                an empty cell there is refused like any other.
        """
        if (column, ragged) not in self._numbers:
            self._numbers[column, ragged] = self._column(column, ragged)
        return self._numbers[column, ragged]

    def _column(self, given: str, ragged: bool) -> tuple[float, ...]:
        columns = self._data["columns"]
        if not given:
            found = [
                name
                for name, cells in columns.items()
                if name in self._data["faults"] or any(type(c) is float for c in cells)
            ]
            found = found or list(columns)
            if len(found) > 1:
                raise InputError(f"{self._name} has the columns {', '.join(found)}. Name one.")
            given = found[0]
        name = find("column", column_name(given), columns, f"in {self._name}")
        if name in self._data["faults"]:
            raise InputError(self._data["faults"][name])
        if not any(type(cell) is float for cell in columns[name]):
            raise InputError(f"{self._name}: the column {name} holds no numbers.")
        if empty := max(map(len, columns.values())) - len(columns[name]):
            cells = "cell is" if empty == 1 else f"{empty:,} cells are"
            gap = f"{self._name}: in the column {name}, the last {cells} empty."
            if not ragged:
                raise InputError(f"{gap} Write a number, such as 0, in every row.")
            caution(gap)
        return tuple(columns[name])


@lru_cache(maxsize=8)
def sheet_of(content: Content) -> Sheet | None:
    return None if content.data is None else Sheet(content)


def _read(value: Any, folder: Path | None) -> Content:
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none")):
        return Content("none", None)
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"Give the path of a CSV file, not {brief(value)}.")
    path = locate(Path(value), folder)
    rows = read_table(path)
    if len(rows[-1].cells) > 1 and _TOTAL.fullmatch(last := next(iter(rows[-1].cells.values()))):
        raise rows[-1].error(f"{last!r} looks like a total of the rows above. Delete that line.")
    # Nothing of a sound file's layout is kept, so saving it another way leaves a run the same.
    columns, faults = {}, {}
    for name in rows[0].cells:
        columns[name], fault = _cells(rows, name)
        if fault:
            faults[name] = fault
    return Content(path.name, {"columns": columns, "faults": faults})


def _cells(rows: list[Row], name: str) -> tuple[list[float | str], str]:
    """A column; and, if it is one of numbers, what to say should the game ask for them all."""
    cells: list[float | str] = []
    fault, numeric = "", False
    last = next((n for n in range(len(rows), 0, -1) if rows[n - 1][name]), 0)
    for row in rows[:last]:
        try:
            cells.append(row.number(name))
            numeric = True
        except InputError as error:
            cells.append(row[name])
            fault = fault or str(error)
            numeric = numeric or is_number(row[name])
    return cells, fault if numeric else ""
