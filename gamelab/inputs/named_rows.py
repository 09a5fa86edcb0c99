"""A table whose rows have names, such as a list of cards, with each column of one kind."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from gamelab.inputs.errors import InputError, brief, caution, find, whole
from gamelab.inputs.numbers import is_number
from gamelab.inputs.tables import Row, column_name

Value = bool | int | float | str | None
Columns = dict[str, list[Value]]

MAX_COPIES = 10_000
TRUTHS = {"true": True, "false": False}

_COPIES = ("count", "qty", "quantity")
_BLANK = re.compile(r"[-‐-―−]*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|Err:\d+")
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?", re.IGNORECASE)


def is_blank(text: str) -> bool:
    """Empty, or any kind of dash."""
    return _BLANK.fullmatch(text) is not None


def plain_number(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def copies_column(columns: Collection[str], given: str, file: str) -> str:
    """The column that says how many there are of each row, if any does."""
    if given:
        return find("column", column_name(given), columns, f"in {file}")
    found = ["copies"] if "copies" in columns else [name for name in _COPIES if name in columns]
    if len(found) > 1:
        raise InputError(
            f"{file}: {found[0]} or {found[1]} could be the number of copies. "
            f"Say which, as in CsvKnob(..., copies={found[0]!r})."
        )
    return found[0] if found else ""


def typed_columns(rows: list[Row], key: str, copies: str, text: Collection[str]) -> Columns:
    """Each column's values, top first. The columns are in order of name, whatever the file's."""
    names = _names(rows, key)
    rows = [
        replace(row, place=f"{row.place} ({name})") for row, name in zip(rows, names, strict=True)
    ]
    columns: Columns = {}
    for column in sorted(rows[0].cells):
        columns[column] = list(names) if column == key else _values(rows, column, column in text)
    for row, count in zip(rows, columns.get(copies, ()), strict=False):
        whole(f"{row.place}, {copies}", count or 0, 0, MAX_COPIES)
    return columns


def _names(rows: list[Row], key: str) -> list[str]:
    found: dict[str, Row] = {}
    names = [" ".join(row[key].split()) for row in rows]
    for row, name in zip(rows, names, strict=True):
        if is_blank(name) or _SPREADSHEET_ERROR.fullmatch(name):
            raise row.error(f"the row has no {key}. Give it one, or start the line with #.")
        if _TOTAL.fullmatch(name):
            raise row.error(f"{name!r} looks like a total of other rows. Delete that line.")
        if (first := found.setdefault(name.lower(), row)) is not row:
            raise row.error(
                f"{brief(name)} is also the {key} at {first.place}. Rename one, or keep one row "
                "and add a column called copies."
            )
        if len(row.cells) > 2 and sum(map(bool, row.cells.values())) == 1:
            caution(
                f"{row.place}: {brief(name)} has only a {key}. If it is a heading, start it with #."
            )
    return names


def _values(rows: list[Row], column: str, is_text: bool) -> list[Value]:
    filled = [row[column] for row in rows if not is_blank(row[column])]
    # A workbook holds 3 where it shows $3, and the CSV file that is saved from it holds $3.
    signs = {sign for sign in set("".join(filled)) if unicodedata.category(sign) == "Sc"}
    currency = signs.pop() if len(signs) == 1 else ""
    spellings: dict[str, str] = {}

    def mostly(count: int) -> bool:
        return not is_text and 2 * count >= len(filled)

    numbers = mostly(sum(is_number(cell.replace(currency, "")) for cell in filled))
    truths = mostly(sum(cell.lower() in TRUTHS for cell in filled))

    def value(row: Row) -> Value:
        cell = row[column]
        if is_blank(cell):
            return None
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise InputError(f"{row.place}, {column}: the cell shows a spreadsheet's error.")
        if numbers and is_number(bare := cell.replace(currency, "")):
            return plain_number(replace(row, cells={column: bare}).number(column))
        if truths and cell.lower() in TRUTHS:
            return TRUTHS[cell.lower()]
        if numbers or truths:
            raise InputError(
                f"{row.place}, {column}: {brief(cell)} is not "
                f"{'a number' if numbers else 'true or false'}, as others in its column are. "
                f"Correct it, or read the column as text with CsvKnob(..., text=[{column!r}])."
            )
        cell = cell.replace("\N{NO-BREAK SPACE}", " ")
        bare = unicodedata.normalize("NFKC", cell).lower().rstrip(".")
        if " " not in cell and (first := spellings.setdefault(bare, cell)) != cell:
            caution(f"{row.place}, {column}: a game tells {brief(cell)} from {brief(first)} above.")
        return cell

    return [value(row) for row in rows]
