"""Each cell of a sheet as a knob, named like `cards.Forge.cost`."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.knobs import Content, Knob
from gamelab.inputs.errors import InputError, find
from gamelab.inputs.named_rows import MAX_COPIES, Value, is_blank, is_variable, plain_number
from gamelab.inputs.numbers import is_number
from gamelab.inputs.tables import find_column, spelt_column


class CellKnob(Knob[Value]):
    """It takes a blank, or what the rest of its column holds."""

    row: str
    column: str

    def __init__(self, column: list[Value], place: int, counts_copies: bool) -> None:
        self._filled = [cell for cell in column if cell is not None]
        if any(type(cell) in (int, float) for cell in column):
            self._filled = [cell for cell in self._filled if not is_variable(cell)]
        # A slider or a nudge keeps to the side of 0 that the column does. A sweep need not.
        signed = any(isinstance(cell, int | float) and cell < 0 for cell in self._filled)
        super().__init__(column[place], low=None if signed else 0)
        self._counts_copies = counts_copies

    @cached_property
    def is_whole(self) -> bool:  # type: ignore[override]
        return all(type(cell) is int for cell in self._filled)

    def check(self, value: object, folder: Path | None = None) -> Value:
        if value is None or (isinstance(value, str) and self._means_none(value.strip())):
            return None
        if self._counts_copies:
            return Knob(0, low=0, high=MAX_COPIES).named(self.name).check(value)
        like = (*self._filled, 0 if is_number(str(value)) else value)[0]
        if isinstance(like, str | bool):
            return Knob(like).named(self.name).check(value)
        if isinstance(value, str) and is_variable(value):
            return value
        return plain_number(Knob(0.0).named(self.name).check(value))

    def _means_none(self, text: str) -> bool:
        """Tables show a blank as `none`, unless the column has that word for its own."""
        return is_blank(text) or (text.lower() == "none" and text not in self._filled)


def names_in(sheet: Content) -> list[str]:
    """Of its rows."""
    return sheet.data.get("names") or sheet.data["columns"][sheet.data["key"]]


def _column(sheet: Content, given: str) -> str:
    columns, key = sheet.data["columns"], sheet.data["key"]
    if (column := find_column(given, columns, sheet.label)) == key:
        raise InputError(f"{key} names the rows of {sheet.label}, so it is not a knob.")
    return column


def _cell(sheet: Content, path: str) -> tuple[str, str]:
    """Its row and its column, either of which may have a dot of its own."""
    columns = sheet.data["columns"]
    dots = [place for place, letter in enumerate(path) if letter == "."]
    dot = next((at for at in dots if spelt_column(path[at + 1 :], columns)), dots[-1])
    row = find("row", path[:dot], names_in(sheet), f"in {sheet.label}")
    return row, _column(sheet, path[dot + 1 :])


@lru_cache(maxsize=4096)
def cell_knob(owner: str, sheet: Content, path: str) -> CellKnob:
    columns = sheet.data["columns"]
    if "." not in path:
        column = spelt_column(path, columns) or "COLUMN"
        row = path if path in names_in(sheet) else names_in(sheet)[0]
        raise InputError(
            f"{owner}.{path} is not one cell. Name a row and a column, as {owner}.{row}.{column}. "
            "gl.tune and gl.sensitivity take a whole column."
        )
    row, column = _cell(sheet, path)
    knob = CellKnob(columns[column], names_in(sheet).index(row), column == sheet.data["copies"])
    knob.name, knob.doc = f"{owner}.{row}.{column}", f"The {column} of {row}."
    knob.row, knob.column = row, column
    return knob


def cell_knobs(owner: str, sheet: Content, path: str) -> list[Knob[Any]]:
    """One cell's knob; or for `cost` or `*.cost`, those of the column's cells, but blanks and X."""
    columns, given = sheet.data["columns"], path.removeprefix("*.")
    if "." in given and not spelt_column(given, columns):
        return [cell_knob(owner, sheet, path)]
    column = _column(sheet, given)
    knobs = (cell_knob(owner, sheet, f"{row}.{column}") for row in names_in(sheet))
    has_numbers = any(type(cell) in (int, float) for cell in columns[column])
    filled = [knob for knob in knobs if knob.default is not None]
    return [knob for knob in filled if not (has_numbers and is_variable(knob.default))]


def edited(sheet: Content, changes: Mapping[str, Value]) -> Content:
    columns = {name: list(cells) for name, cells in sheet.data["columns"].items()}
    for path, value in changes.items():
        row, column = _cell(sheet, path)
        columns[column][names_in(sheet).index(row)] = value
    return Content(sheet.label, sheet.data | {"columns": columns})
