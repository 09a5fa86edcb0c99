"""A table whose rows have names, such as a list of cards, with each column of one kind."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from gamelab.inputs.errors import InputError, brief, caution, whole
from gamelab.inputs.numbers import is_number
from gamelab.inputs.tables import Row, find_column

Value = bool | int | float | str | None
Columns = dict[str, list[Value]]

MAX_COPIES = 10_000
TRUTHS = {"true": True, "false": False}

_COPIES = {"copies", "count", "qty", "quantity"}
_HOW_MANY = {"#", "n", "no", "nr", "num", "number", "amount", "amt", "total"}
_OF_WHAT = {"card", "cards", "deck", "box"}
_FILLERS = {"of", "in", "per", "the", "each", "to", "print"}
_LIKE_COPIES = re.compile(
    r"cop(y|ie)|qty|qnt|quanti|anzahl|cantidad|duplicates|how_many"
    r"|^(#|n|x|num|number|amount|amt|counts|cnt|freq|frequency|cards|in_deck|per_deck)$"
)
# Two faces of a die look like this. Nearly every other number with a comma does not.
_PAIR = re.compile(r"(?!0,(5|\d\d))[1-9]?\d,[1-9]?\d")
_MONTH = "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_YEARLESS = re.compile(rf"\d\d?(-|\. ){_MONTH}|{_MONTH}-\d\d?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?|\d\d?[/.]\d\d?[/.](19|20)\d\d|\d\d?:\d\d:00")
_VARIABLE = re.compile(r"[Xx*]|\d+ ?\+ ?[X*]|[X*] ?[+-] ?\d+")
_BLANK = re.compile(r"[-‐-―−]*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|Err:\d+")
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?", re.IGNORECASE)


def is_blank(text: str) -> bool:
    """Empty, or any kind of dash."""
    return _BLANK.fullmatch(text) is not None


def is_variable(cell: object) -> bool:
    """Such as a cost of X, which stays text in a column of numbers."""
    return isinstance(cell, str) and _VARIABLE.fullmatch(cell) is not None


def plain_number(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def copies_column(rows: list[Row], given: str | None, file: str) -> str:
    """The column that says how many there are of each row, if any does."""
    columns = rows[0].cells
    if given != "":
        return find_column(given, columns, file) if given else ""
    found = ["copies"] if "copies" in columns else list(filter(_means_copies, sorted(columns)))
    if len(found) > 1:
        raise InputError(
            f"{file}: {found[0]} or {found[1]} could be the number of copies. "
            f"Say which, as in CsvKnob(..., copies={found[0]!r})."
        )
    if found:
        return found[0]
    for name in filter(_LIKE_COPIES.search, columns):
        if _could_be_copies(row[name] for row in rows):
            caution(
                f"{file}: the deck has one of each card. If {name} is the number of copies, write "
                f"CsvKnob(..., copies={name!r}); if not, copies=None."
            )
    return ""


def _means_copies(header: str) -> bool:
    """Such as `# copies`, `Card Quantity` or `No. in deck`, but not `wood quantity`."""
    if header.startswith("copies"):
        return True
    words = set(re.findall(r"#|[^\W_]+", re.sub("|".join(_COPIES), r" \g<0> ", header))) - _FILLERS
    says_so = words & _COPIES or (words & _HOW_MANY and re.search("cards|(in|per)_", header))
    return bool(says_so) and words <= _COPIES | _HOW_MANY | _OF_WHAT


def _could_be_copies(cells: Iterable[str]) -> bool:
    """Whole numbers that do not merely number the rows."""
    filled = [cell for cell in cells if not is_blank(cell)]
    numbering = [str(number + 1) for number in range(len(filled))]
    return any(map(str.isdecimal, filled)) and filled != numbering


def typed_columns(rows: list[Row], key: str, copies: str, text: Collection[str]) -> Columns:
    """Each column's values, top first. The columns are in order of name, whatever the file's."""
    if names := _names(rows, key) if key else []:
        pairs = zip(rows, names, strict=True)
        rows = [replace(row, place=f"{row.place} ({name})") for row, name in pairs]
    columns: Columns = {}
    for column in sorted(rows[0].cells):
        if column not in text:
            _check_dates(rows, column, is_key=column == key)
        columns[column] = list(names) if column == key else _values(rows, column, column in text)
    for row, count in zip(rows, columns.get(copies, ()), strict=False):
        whole(f"{row.place}, {copies}", count or 0, 0, MAX_COPIES)
    if empty := [row for row in rows if copies and not row[copies]]:
        more = f" (and {len(empty) - 1:,} more)" if len(empty) > 1 else ""
        caution(
            f"{empty[0].place}{more}: {copies} is empty, so the deck has none of that card. "
            "Write 0 if that is meant."
        )
    return columns


def _names(rows: list[Row], key: str) -> list[str]:
    found: dict[str, Row] = {}
    names = [" ".join(row[key].split()) for row in rows]
    hashed = sum(name.startswith("#") for name in names)
    for row, name in zip(rows, names, strict=True):
        if is_blank(name) or _SPREADSHEET_ERROR.fullmatch(name):
            raise row.error(
                f"the row has no {key}. Give it one, or start the line with #. If the cards have "
                "no names, write CsvKnob(..., key=None)."
            )
        if re.fullmatch("#[A-Fa-f].*", name) and 2 * hashed < len(names):
            raise row.error(
                f"{name!r} could be a colour. To leave the row out, write '# {name[1:]}'."
            )
        if _TOTAL.fullmatch(name):
            raise row.error(f"{name!r} looks like a total of other rows. Delete that line.")
        if (first := found.setdefault(name.lower(), row))[key].split() != name.split():
            raise row.error(
                f"{brief(name)} is also the {key} at {first.place}, but for its capitals. "
                "Spell them alike, or rename one."
            )
        if len(row.cells) > 2 and sum(map(bool, row.cells.values())) == 1:
            caution(
                f"{row.place}: {brief(name)} has only a {key}. If it is a heading, start it with #."
            )
    return names


def _as_text(column: str) -> str:
    return f"read the column as text with CsvKnob(..., text=[{column!r}])."


def _check_dates(rows: list[Row], column: str, is_key: bool) -> None:
    """Only a column of nothing but whole dates may have been meant."""
    filled = [row for row in rows if not is_blank(row[column])]
    yearless = [row for row in filled if _YEARLESS.fullmatch(row[column])]
    if not (dates := yearless or [row for row in filled if _DATE.fullmatch(row[column])]):
        return
    said = (
        f"{dates[0].place}, {column}: {brief(dates[0][column])} is a date or a time, which is what "
        "a spreadsheet makes of 2-4, 1/2 or 2:1. Format the column as text and type it again. "
        f"If it is meant, {_as_text(column)}"
    )
    if yearless or len(dates) < len(filled):
        raise InputError(said)
    if not is_key:
        caution(said)


def refuse_pairs(rows: list[Row], column: str) -> None:
    """In a column of numbers, unless the file's form or another cell shows what a comma means."""
    commas = [row for row in rows if "," in row[column] and is_number(row[column])]
    if (
        commas
        and not rows[0].has_decimal_commas
        and all(_PAIR.fullmatch(row[column]) for row in commas)
    ):
        cell = commas[0][column]
        raise InputError(
            f"{commas[0].place}, {column}: {cell!r} could be one number or two. "
            f"Write {cell.replace(',', '.')}, or {_as_text(column)}"
        )


def runs_backwards(cells: Sequence[object]) -> bool:
    """Whether these are dates, newest first, whichever of day and month is written first."""
    if not all(isinstance(cell, str) and re.search(r"(19|20)\d\d", cell) for cell in cells):
        return False
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):  # about the form that it settles on
        readings = [
            pd.to_datetime(cells, errors="coerce", dayfirst=way, utc=True) for way in (False, True)
        ]
    dates = [one for one in readings if len(one) and not one.hasnans]
    is_rising = any(one.is_monotonic_increasing for one in dates)
    return not is_rising and any(one.is_monotonic_decreasing for one in dates)


def is_dates(cells: Iterable[str]) -> bool:
    return all(map(_DATE.fullmatch, cells))


def _values(rows: list[Row], column: str, is_text: bool) -> list[Value]:
    filled = [row[column] for row in rows if not is_blank(row[column])]
    # A workbook holds 3 where it shows $3, and the CSV file that is saved from it holds $3.
    signs = {sign for sign in set("".join(filled)) if unicodedata.category(sign) == "Sc"}
    currency = signs.pop() if len(signs) == 1 else ""
    spellings: dict[str, str] = {}

    def mostly(count: int) -> bool:
        return not is_text and 2 * count >= len(filled)

    figures = sum(is_number(cell.replace(currency, "")) for cell in filled)
    numbers = figures > 0 and mostly(figures + sum(map(is_variable, filled)))
    truths = mostly(sum(cell.lower() in TRUTHS for cell in filled))
    if numbers:
        refuse_pairs(rows, column)

    def value(row: Row) -> Value:
        cell = row[column]
        if is_blank(cell):
            return None
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise InputError(f"{row.place}, {column}: the cell shows a spreadsheet's error.")
        if numbers and is_number(bare := cell.replace(currency, "")):
            return plain_number(replace(row, cells={column: bare}).number(column))
        if numbers and is_variable(cell):
            return cell
        if truths and cell.lower() in TRUTHS:
            return TRUTHS[cell.lower()]
        if numbers or truths:
            raise InputError(
                f"{row.place}, {column}: {brief(cell)} is not "
                f"{'a number' if numbers else 'true or false'}, as others in its column are. "
                f"Correct it, or {_as_text(column)}"
            )
        cell = cell.replace("\N{NO-BREAK SPACE}", " ")
        bare = unicodedata.normalize("NFKC", cell).lower().rstrip(".")
        if " " not in cell and (first := spellings.setdefault(bare, cell)) != cell:
            caution(f"{row.place}, {column}: a game tells {brief(cell)} from {brief(first)} above.")
        return cell

    return [value(row) for row in rows]
