"""A knob whose value is a user's CSV file."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.errors import InputError, brief, find
from gamelab.engine.files import Row, column_name, locate, read_number, read_table
from gamelab.engine.knobs import Content, ContentKnob


class CsvKnob(ContentKnob):
    """Set it to a file's path. The game reads it as a Sheet, or as None if no file was given.

    A stored run keeps the file's contents, so it replays without the file.
    """

    def __init__(self, *, doc: str = "") -> None:
        super().__init__("none", read=_read, allowed="a CSV file", doc=doc)


class Sheet:
    def __init__(self, content: Content) -> None:
        self._name, self._data = content.label, content.data
        self._numbers: dict[str, tuple[float, ...]] = {}

    def numbers(self, column: str = "") -> tuple[float, ...]:
        """A column's numbers, top first. With no name, those of the only column of numbers."""
        if column not in self._numbers:
            self._numbers[column] = self._column(column)
        return self._numbers[column]

    def _column(self, given: str) -> tuple[float, ...]:
        columns = self._data["columns"]
        if not given:
            found = [
                name for name, cells in columns.items() if any(type(c) is float for c in cells)
            ]
            found = found or list(columns)
            if len(found) > 1:
                raise InputError(f"{self._name} has the columns {', '.join(found)}. Name one.")
            given = found[0]
        name = find("column", column_name(given), columns, f"in {self._name}")
        cells = list(zip(self._data["lines"], columns[name], strict=True))
        while cells and cells[-1][1] == "":
            cells.pop()
        return tuple(
            cell if type(cell) is float else read_number(cell, what=f"{self._name}, {line}, {name}")
            for line, cell in cells
        )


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
    columns = {name: [_cell(row, name) for row in rows] for name in rows[0].cells}
    lines = [row.place.rpartition(", ")[2] for row in rows]
    return Content(path.name, {"lines": lines, "columns": columns})


def _cell(row: Row, name: str) -> float | str:
    try:
        return row.number(name)
    except InputError:  # an error only if the game asks for this column's numbers
        return row[name]
