"""Users' files, as people and spreadsheets save them. Every reader of text or tables is here."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamelab.engine.errors import InputError, brief, unknown

MAX_FILE_BYTES = 20_000_000

_DELIMITERS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def bundled(name: str) -> Path:
    """The folder `data`, `experiments` or `notebooks`: in the wheel, or beside a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parent / name


def locate(path: str | Path, folder: Path | None = None) -> Path:
    """`path`, taken from `folder` when it is relative."""
    return (folder or Path()) / Path(path).expanduser()


def read_text(path: Path) -> str:
    """A text file in UTF-8, UTF-16 or Windows' code page, with any line endings."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and b"\0" in raw:
        raise InputError(f"{path} is not a text file. From a spreadsheet, save it as CSV.")
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    return unicodedata.normalize("NFC", re.sub(r"\r+\n?", "\n", text)).rstrip("\x1a")


def _readings(text: str) -> dict[str, float]:
    """What `text` means under each decimal mark that can read it."""
    bare = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    percent = bare.endswith("%")
    bare = re.sub(r"(?<=\d)[ _'’](?=\d{3}(?!\d))", "", bare.removesuffix("%").strip())
    found = {}
    for mark, other in (".,", ",."):
        number = bare
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?", bare):
            number = bare.replace(other, "")
        if other not in number and _PLAIN.fullmatch(number := number.replace(mark, ".")):
            value = float(f"{float(number) / 100:.15g}") if percent else float(number)
            if math.isfinite(value):
                found[mark] = value
    return found


def read_number(text: str, *, what: str, decimal: str | None = None) -> float:
    """A number such as `0.477`, `0,477` or `47.7%`. `decimal` settles one such as `1,234`."""
    found = _readings(text)
    if not found:
        raise InputError(f"{what}: {brief(text)} is not a number.")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if decimal is None and "," in text:
        raise InputError(
            f"{what}: {text!r} could be {found['.']:g} or {found[',']:g}. "
            "Write it with a decimal point and no thousands separator."
        )
    return found[decimal or "."]


def column_name(text: str) -> str:
    """A header in the form that code asks for: `Published Points` is `published_points`."""
    return re.sub(r"[\s\-_]+", "_", text.strip().lower())


@dataclass(frozen=True)
class Row:
    """One line of a table. A cell that is empty or absent is ''."""

    place: str  # "file.csv, line 7", to start a message
    cells: dict[str, str]
    decimal: str | None

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        return read_number(self[column], what=f"{self.place}, {column}", decimal=self.decimal)

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.place}: {cause}")


def read_table(path: Path, *, required: Collection[str] = ()) -> list[Row]:
    """The rows under the header of a CSV file. Titles, blank rows and `#` lines are skipped.

    The header is the first line with all the `required` columns. With none required, it is the
    last line of full width before the numbers start.
    """
    text = read_text(path)
    best: tuple[int, list[tuple[int, list[str]]], int, str] | None = None
    for delimiter in _DELIMITERS:
        lines = _split(text, delimiter, path)
        top = _named_header(lines, required) if required else _header_above_numbers(lines)
        if top is not None and (best is None or len(lines[top][1]) > best[0]):
            best = (len(lines[top][1]), lines, top, delimiter)
    if best is None:
        raise _no_header(text, path, required)
    width, lines, top, delimiter = best
    header = [column_name(cell) for cell in lines[top][1]]
    if twice := [name for name, n in Counter(header).items() if name and n > 1]:
        raise InputError(f"{path.name}, line {lines[top][0]}: two columns are called {twice[0]!r}.")
    body = [line for line in lines[top + 1 :] if line[1] != lines[top][1]]
    decimal = _decimal_mark((cell for _, cells in body for cell in cells), delimiter)
    rows = []
    for number, cells in body:
        place = f"{path.name}, line {number}"
        if len(cells) > width:
            raise InputError(
                f"{place} has {len(cells)} cells, but the header has {width}. "
                f"Put quotes round a cell that contains {delimiter!r}."
            )
        named = {name: cells[i] if i < len(cells) else "" for i, name in enumerate(header) if name}
        rows.append(Row(place, named, decimal))
    return rows


def _split(text: str, delimiter: str, path: Path) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = []
    try:
        for raw in reader:
            cells = [_unguarded(cell.strip()) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith(("#", "sep=")):
                lines.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path.name}, line {reader.line_num}: {error}.") from None
    return lines


def _named_header(lines: list[tuple[int, list[str]]], required: Collection[str]) -> int | None:
    for index, (_, cells) in enumerate(lines[:100]):
        if set(required) <= {column_name(cell) for cell in cells}:
            return index
    return None


def _header_above_numbers(lines: list[tuple[int, list[str]]]) -> int | None:
    for index, (_, cells) in enumerate(lines[:100]):
        below = [cells for _, cells in lines[index + 1 : index + 2]]
        if any(map(_readings, cells)) or not below:
            continue
        if any(map(_readings, below[0])):
            return index
    return None


def _no_header(text: str, path: Path, required: Collection[str]) -> InputError:
    if not required:
        return InputError(f"{path.name} needs a header line with rows of numbers under it.")
    lines = [line for mark in _DELIMITERS for line in _split(text, mark, path)[:100]]
    if not lines:
        return InputError(f"{path.name} is empty. It needs the columns {', '.join(required)}.")
    names = [(number, [column_name(cell) for cell in cells]) for number, cells in lines]
    number, header = max(names, key=lambda line: (len(set(required) & set(line[1])), -line[0]))
    missing = next(name for name in required if name not in header)
    return InputError(
        f"{path.name}, line {number}: the header needs the columns {', '.join(required)}. "
        f"It has no {missing!r}, only {brief(', '.join(header), 200)}."
    )


def _decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that the file's plain numbers use, if they agree."""
    marks = set()
    for cell in cells:
        if ("," in cell or "." in cell) and len(found := _readings(cell)) == 1:
            marks |= set(found)
    if len(marks) == 1:
        return marks.pop()
    return "." if delimiter == "," and not marks else None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def only_columns(rows: list[Row], known: Collection[str], path: Path) -> None:
    """Refuse a column that nearly spells a known one: its values would be lost in silence."""
    for name in rows[0].cells if rows else ():
        error = unknown("column", name, known, f"in {path.name}")
        if name not in known and "Did you mean" in str(error):
            raise error


def write_csv(table: Any, path: str | Path) -> None:
    """Save a DataFrame so that a spreadsheet shows its text as text, never as a formula."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    safe = table.astype(object).map(guarded).rename(columns=guarded)
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        safe.to_csv(path, index=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
