"""Tables, as people and spreadsheets save them: CSV, .xlsx and .ods."""

import csv
import io
import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from gamelab.inputs import layouts
from gamelab.inputs.errors import InputError, brief, caution, find
from gamelab.inputs.files import TITLE, as_path, read_text, write_file
from gamelab.inputs.numbers import EITHER, decimal_mark, is_number, read_number, without_noise
from gamelab.inputs.workbooks import Worksheet, read_workbook

MAX_TITLE_LINES = 100
# Commas come last, as they also turn up in names and numbers.
_DELIMITERS = ";\t|,"
_CELL_ENDS = r'\s*"?([,;\t|]|$)'
# Letters alone must be of one case, as #Ace is a card that has been put aside.
_COLOUR = rf"(?=[A-Fa-f]*\d)[\dA-Fa-f]{{6,8}}\b|([\dA-F]{{3,8}}|[\da-f]{{3,8}}){_CELL_ENDS}"
_NUMBER_OF = r'(?i: *(of |in |per )?(copies|cards|deck|box)( in \w+)?)\s*"?[,;\t|]+[^,;\t|]'
# These are cells, and not comments: #1, #N/A, a lone # over row numbers, #FF8800 and # copies.
_CELL = rf'\d|N/A|NV\b|[A-Z/0]+[!?]|"?[,;\t|]|{_COLOUR}|{_NUMBER_OF}'
_COMMENT = re.compile(rf'\s*(sep=|"?#(?!{_CELL}))')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# What stands in a row of data, in place of a number or beside one, and never in a header.
_GAP = re.compile(
    r"|-+|\*|(?-i:X)|#\S+|n/?a|nan|-?inf(inity)?|null|none|[\d\s/.:T+Z-]{6,}|.*\d[.,]\d+\W*",
    re.IGNORECASE,
)


class NoHeader(InputError):
    """No line of a file has the columns that are required."""


class Line(NamedTuple):
    number: int
    cells: list[str]  # less the empty ones at its end
    padded: bool  # it had such cells
    is_comment: bool = False

    @classmethod
    def of(cls, number: int, raw: list[str]) -> "Line":
        cells = [_unguarded(cell.strip()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        return cls(number, cells, len(cells) < len(raw))

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))


def column_name(text: str) -> str:
    """A header in the form that code asks for: `Published Points` is `published_points`."""
    return re.sub(r"[\s\-_]+", "_", text.strip().lower())


def spelt_column(given: str, columns: Collection[str]) -> str | None:
    """The one column that it names, whatever its capitals and punctuation."""
    if (name := column_name(given)) in columns:
        return name
    alike = [one for one in columns if _letters(one) == _letters(name)]
    return alike[0] if len(alike) == 1 else None


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))


def find_column(given: str, columns: Collection[str], file: str) -> str:
    return spelt_column(given, columns) or find("column", column_name(given), columns, f"in {file}")


@dataclass(frozen=True)
class Row:
    """One line of a table. A cell that is empty or absent is ''."""

    place: str  # "file.csv, line 7", to start a message
    cells: dict[str, str]
    decimal: str | None
    has_decimal_commas: bool = False  # whether the file's form shows that 2,3 is one number
    headers: dict[str, str] = field(default_factory=dict)  # each column's, as it is written

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        what = f"{self.place}, {column}"
        return without_noise(read_number(self[column], what=what, decimal=self.decimal))

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.place}: {cause}")


def read_table(path: Path, *, required: Collection[str] | None = ()) -> list[Row]:
    """The rows under a table's header. Titles, blank rows and `#` lines are skipped.

    The header is the first line with all the `required` columns. With none required, it is the
    last line of text before the numbers start. None is for a table that has no numbers.
    `book.xlsx#Cards` names one sheet of a workbook.
    """
    return _read(path, required, several=False)[0]


def read_tables(path: Path, *, required: Collection[str]) -> list[list[Row]]:
    """As `read_table`, from every sheet that has the columns. A header may also come several times,
    and is then numbered: `Score #1`, `Score #2`."""
    return _read(path, required, several=True)


def _read(path: Path, required: Collection[str] | None, *, several: bool) -> list[list[Row]]:
    book, _, sheet = str(path).rpartition("#")
    if zipfile.is_zipfile(path):
        return _from_workbook(path, None, required, several)
    if not os.path.exists(path) and zipfile.is_zipfile(book):
        return _from_workbook(Path(book), sheet, required, several)
    text = read_text(path)
    head = "\n".join(text.split("\n", 3 * MAX_TITLE_LINES)[: 3 * MAX_TITLE_LINES])
    heads = {delimiter: _uncommented(_split(head, delimiter)) for delimiter in _DELIMITERS}
    tops = _headers(heads, path, required)
    # The delimiter is the one under which the header is widest, and has most numbers below it.
    fits = {
        mark: (len(heads[mark][top].cells), sum(line.has_number for line in heads[mark][top:]))
        for mark, top in tops.items()
    }
    delimiter = max(fits, key=fits.__getitem__)
    lines = _split(text, delimiter, path)
    body = _uncommented(lines)[tops[delimiter] + 1 :]
    decimal = decimal_mark((cell for line in body for cell in line.cells), delimiter)
    if decimal is None and delimiter == ";" and fits[";"][0] > 1:
        decimal = EITHER  # where semicolons are usual, a point often marks thousands
    advice = f"Put quotes round a cell that contains {delimiter!r}."
    source, commas = f"{path.name}, line", delimiter != "," and decimal == ","
    lines, top = _table_alone(lines, tops[delimiter], source)
    return [_rows(lines, top, source, decimal, advice, has_decimal_commas=commas, repeats=several)]


def _from_workbook(
    path: Path, wanted: str | None, required: Collection[str] | None, several: bool
) -> list[list[Row]]:
    book = read_workbook(path)
    names = list(book) if wanted is None else [find("sheet", wanted, book, f"in {path.name}")]
    sheets = {name: _sheet_lines(book[name]) for name in names}
    readings = {name: _uncommented(lines) for name, lines in sheets.items()}
    name, *others = tops = _headers(readings, path, required)
    if others and not several:
        raise InputError(
            f"{path.name} has tables on the sheets {name!r} and {others[0]!r}. "
            f"Name one, as in {path.name}#{name}."
        )
    for name in names:
        if several and readings[name] and name not in tops:
            columns = ", ".join(required or ())
            caution(f"{path.name}, sheet {name} is not used. It has no {columns} column.")
    tables, advice = [], "Give each column a name."
    for name, top in tops.items():
        source = f"{path.name}, sheet {name}, row"
        lines, top = _table_alone(sheets[name], top, source)
        lines = _as_shown(book[name], lines, _uncommented(lines)[top], source)
        tables.append(
            _rows(lines, top, source, None, advice, has_decimal_commas=False, repeats=several)
        )
    return tables


def _table_alone(lines: list[Line], top: int, source: str) -> tuple[list[Line], int]:
    """The lines and the header's place, once that is one line and nothing is beside the rows."""
    kept = _uncommented(lines)
    header, above, below = kept[top], kept[:top][-1:], kept[top + 1 : top + 2]
    parts = [header]
    if above and layouts.is_over(above[0].cells, header.cells):
        parts, top = [*above, header], top - 1
    elif below and layouts.is_under(header.cells, below[0].cells):
        parts = [header, *below]
    if len(parts) > 1:
        header = parts[1]._replace(cells=layouts.joined(parts[0].cells, parts[1].cells))
        lines = [header if line is parts[1] else line for line in lines if line is not parts[0]]
    table = _uncommented(lines)[top:]
    if width := layouts.table_width(header.cells, [line.cells for line in table[1:]]):
        beside = [(one.number, cell) for one in table for cell in one.cells[width:] if cell]
        _point_out(source, beside, "is beside the table, and not used. To use it, close the gap.")
        cut = {line.number: Line.of(line.number, line.cells[:width]) for line in table}
        lines = [one for line in lines if (one := cut.get(line.number, line)).cells]
    return lines, top


def _sheet_lines(sheet: Worksheet) -> list[Line]:
    # A formula is taken for a number until the header is found, and is then refused.
    cells = sheet.cells | dict.fromkeys(sheet.unsaved, "0")
    rows: dict[int, list[str]] = defaultdict(list)
    for (row, column), text in sorted(cells.items()):
        rows[row] += [""] * (column - len(rows[row])) + [text]
    width = max(map(len, rows.values()), default=0)
    lines = (Line.of(row, [*own, ""] if len(own) < width else own) for row, own in rows.items())
    return [
        line._replace(is_comment=bool(_COMMENT.match(",".join(line.cells) + ",")))
        for line in lines
        if line.cells
    ]


def _as_shown(sheet: Worksheet, lines: list[Line], header: Line, source: str) -> list[Line]:
    """The lines, where a merged cell under the header is in every row and column that it covers."""
    body = {one.number: one.cells for one in _uncommented(lines) if one.number > header.number}
    named = [column for column, name in enumerate(header.cells) if name]
    headings = {}
    for row, column in sorted(sheet.unsaved):
        if row in body and column in named:
            raise InputError(
                f"{source} {row}, {header.names[column]}: the formula has no saved value. Open the "
                "file in a spreadsheet and save it, or write the value in its place."
            )
    for rows, columns in sheet.merged:
        if not (text := sheet.cells.get((rows[0], columns[0]), "").strip()):
            continue
        covered = [column for column in named if column in columns]
        is_alone = [*filter(None, body.get(rows[0], ()))] == [text]
        if is_alone and len(covered) > 1 and covered[0] == named[0]:
            headings[rows[0]] = text
        elif rows[0] > header.number:
            for cells in (body[row] for row in rows if row in body):
                for column in covered:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = _unguarded(text)
    _point_out(source, sorted(headings.items()), "is taken for a heading, and not used.")
    hidden = [(row, body[row][0]) for row in sorted(sheet.hidden & body.keys())]
    _point_out(source, hidden, "is hidden, and is still used. To leave it out, start it with #.")
    return [line for line in lines if line.number not in headings]


def _uncommented(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not line.is_comment]


def _rows(
    lines: list[Line],
    top: int,
    source: str,
    decimal: str | None,
    advice: str,
    *,
    has_decimal_commas: bool,
    repeats: bool,
) -> list[Row]:
    """`top` is the header's place among the lines that are not comments."""
    header, *body = _uncommented(lines)[top:]
    written, names = list(header.cells), header.names
    for place, name in enumerate(names):
        if repeats and name and names.count(name) > 1:
            written[place] += f" #{names[: place + 1].count(name)}"
    names = list(map(column_name, written))
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{source} {header.number}: two columns are called {twice[0]!r}.")
    rows, headers = [], {name: cell for name, cell in zip(names, written, strict=True) if name}
    for number, cells, *_ in body:
        if len(cells) > len(names):
            raise InputError(
                f"{source} {number} has {len(cells)} cells, but the header has {len(names)}. "
                + advice
            )
        if cells != header.cells:
            named = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            rows.append(Row(f"{source} {number}", named, decimal, has_decimal_commas, headers))
    for places, why in _left_out(lines, header, body):
        _point_out(source, places, why)
    return rows


def _point_out(source: str, places: list[tuple[int, str]], why: str) -> None:
    if places:
        more = f" (and {len(places) - 1:,} more)" if len(places) > 1 else ""
        caution(f"{source} {places[0][0]}{more}: {brief(places[0][1])} {why}")


def _left_out(
    lines: list[Line], header: Line, body: list[Line]
) -> Iterator[tuple[list[tuple[int, str]], str]]:
    """What no row holds, each with its line's number, and why."""
    above = [line for line in _uncommented(lines) if line.number < header.number]
    yield [(line.number, " ".join(line.cells)) for line in above], TITLE
    remarks = [line for line in lines if line.is_comment and line.number > header.number]
    yield [(line.number, line.cells[0]) for line in remarks], "starts with #, so it is not used."
    headless = [
        (line.number, cell)
        for line in body
        for name, cell in zip(header.cells, line.cells, strict=False)
        if cell and not name
    ]
    yield headless, "has no header, so it is not used."
    if len(header.cells) == 1:
        numbers = {line.number for line in lines}
        gaps = [(one.number, one.cells[0]) for one in body[1:] if one.number - 1 not in numbers]
        yield gaps, "follows an empty cell, which is passed over."


def _split(text: str, delimiter: str, path: Path | None = None) -> list[Line]:
    """The lines that hold anything. With no `path` to blame, only those before the first fault."""
    source, lines, done = [*text.split("\n"), ""], [], 0
    # A `#` starts a comment only at the start of a row, and not inside a cell of several lines.
    feed = ("" if n == done and _COMMENT.match(one) else f"{one}\n" for n, one in enumerate(source))
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if cells and reader.line_num == len(source):  # it ran into the blank line that we added
                raise csv.Error
            if not cells and _COMMENT.match(source[done]):
                lines.append(Line(done + 1, [source[done]], padded=False, is_comment=True))
            else:
                lines.append(Line.of(done + 1, cells))
            done = reader.line_num
    except csv.Error:
        if path:
            raise InputError(
                f"{path.name}, line {done + 1}: a quote is never closed, or a cell is over the "
                f"limit of {csv.field_size_limit():,} characters."
            ) from None
    return [line for line in lines if line.cells]


def _headers(
    readings: dict[str, list[Line]], path: Path, required: Collection[str] | None
) -> dict[str, int]:
    """Where the header is, in each reading of a file that has one."""
    tops = {name: _header(lines, required) for name, lines in readings.items()}
    if found := {name: top for name, top in tops.items() if top is not None}:
        return found
    if not required:
        raise InputError(f"{path.name} needs a header line with rows of numbers under it.")
    lines = [line for reading in readings.values() for line in reading[:MAX_TITLE_LINES]]
    if not lines:
        raise InputError(f"{path.name} is empty. It needs the columns {', '.join(required)}.")
    nearest = max(lines, key=lambda line: (len(set(required) & set(line.names)), -line.number))
    missing = next(name for name in required if name not in nearest.names)
    raise NoHeader(
        f"{path.name}, line {nearest.number}: the header needs the columns {', '.join(required)}. "
        f"It has no {missing!r}, only {brief(', '.join(nearest.names), 200)}."
    )


def _header(lines: list[Line], required: Collection[str] | None) -> int | None:
    if required is None:
        wide = [index for index, line in enumerate(lines) if len(line.cells) > 1]
        return wide[0] if len(wide) > 1 and not any(line.has_number for line in lines) else None
    if required:
        titles = enumerate(lines[: MAX_TITLE_LINES + 1])
        return next((index for index, line in titles if set(required) <= set(line.names)), None)
    widths = Counter(len(line.cells) for line in lines if line.has_number)
    usual, top = max(widths, key=widths.__getitem__, default=0), None
    for index, line in enumerate(lines[: MAX_TITLE_LINES + 2]):
        if line.has_number and top is not None:
            return top
        # A first row that lacks its number is still a row.
        gap = any(map(_GAP.fullmatch, line.cells)) or (line.padded and len(line.cells) < usual)
        if not line.has_number and (top is None or not gap):
            top = index if len(line.cells) >= usual else None
    return None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def write_table(table: Any, path: str | Path) -> None:
    """Save a DataFrame so that a spreadsheet shows its text as text, never as a formula."""

    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    safe = table.astype(object).map(guarded).rename(columns=guarded)
    path = as_path("path", path)
    if engine := {".xlsx": "openpyxl", ".ods": "odf"}.get(path.suffix.lower()):
        safe.to_excel(book := io.BytesIO(), engine=engine, index=False)
        return write_file(path, book.getvalue(), path.suffix.lower())
    # Without the mark at its start, Excel takes UTF-8 for Windows' code page.
    write_file(path, safe.to_csv(index=False).encode("utf-8-sig"), ".csv")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of text, as lines whose columns line up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
