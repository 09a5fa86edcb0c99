"""Users' files, as people and spreadsheets save them. Every reader of text or tables is here."""

import codecs
import csv
import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamelab.engine.errors import InputError, brief

MAX_FILE_BYTES = 20_000_000

MAX_TITLE_LINES = 100

# Commas come last, as they also turn up in names and numbers.
_DELIMITERS = ";\t|,"
# A spreadsheet's #N/A, a "#1" and a lone "#" over row numbers are cells, and not comments.
_COMMENT = re.compile(r"""\s*(sep=|"?#(?!\d|N/A|NV\b|[A-Z/0]+[!?]|"?[,;\t|]))""")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_SIMPLE = re.compile(r"-?\d{1,18}([.,](\d{1,2}|\d{4,18}))?")
# What stands in a row of data, in place of a number or beside one, and never in a header.
_GAP = re.compile(
    r"|-+|#\S+|n/?a|nan|-?inf(inity)?|null|none|[\d\s/.:T+Z-]{6,}|.*\d[.,]\d+\W*", re.IGNORECASE
)

Line = tuple[int, list[str]]  # its number in the file, and its cells


def bundled(name: str) -> Path:
    """The folder `data`, `experiments` or `notebooks`: in the wheel, or beside a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parent / name


def locate(path: str | Path, folder: Path | None = None) -> Path:
    """`path`, taken from `folder` when it is relative."""
    # A file that was written on Windows should find its neighbours here too.
    found = (folder or Path()) / os.path.expanduser(path)
    return found if os.path.exists(found) else Path(str(found).replace("\\", "/"))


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
    if _SIMPLE.fullmatch(text):  # nearly every cell of a long series
        value = float(text.replace(",", "."))
        return dict.fromkeys("." if "." in text else "," if "," in text else ".,", value)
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


def is_number(text: str) -> bool:
    """Whether it can be read as a number, in one way or two."""
    return bool(_readings(text))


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
    last line of text before the numbers start.
    """
    text = read_text(path)
    head = "\n".join(text.split("\n", 3 * MAX_TITLE_LINES)[: 3 * MAX_TITLE_LINES])
    fits = {}
    for delimiter in _DELIMITERS:
        lines = _split(head, delimiter)
        padded = {n for n, line in enumerate(head.split("\n"), 1) if line.endswith(delimiter)}
        top = _named_header(lines, required) if required else _header_above_numbers(lines, padded)
        if top is not None:
            numeric = sum(any(map(is_number, cells)) for _, cells in lines[top:])
            fits[delimiter] = len(lines[top][1]), numeric, top
    if not fits:
        raise _no_header(head, path, required)
    delimiter = max(fits, key=lambda mark: fits[mark][:2])
    (width, _, top), lines = fits[delimiter], _split(text, delimiter, path)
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


def _split(text: str, delimiter: str, path: Path | None = None) -> list[Line]:
    """The lines that hold anything. With no `path` to blame, only those before the first fault."""
    source = [*text.split("\n"), ""]
    taken = first = 0  # lines read; and read before the row in hand, which may span several

    def feed() -> Iterator[str]:
        nonlocal taken, first
        for taken, line in enumerate(source, 1):
            if taken == first + 1 and _COMMENT.match(line):
                first = taken
            else:
                yield line + "\n"

    lines = []
    try:
        for raw in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            if raw and taken == len(source):  # it ran on into the blank line that we added
                raise csv.Error
            cells = [_unguarded(cell.strip()) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                lines.append((first + 1, cells))
            first = taken
    except csv.Error:
        if path:
            raise InputError(
                f"{path.name}, line {first + 1}: a quote is never closed, or a cell is over the "
                f"limit of {csv.field_size_limit():,} characters."
            ) from None
    return lines


def _named_header(lines: list[Line], required: Collection[str]) -> int | None:
    for index, (_, cells) in enumerate(lines[: MAX_TITLE_LINES + 1]):
        if set(required) <= {column_name(cell) for cell in cells}:
            return index
    return None


def _header_above_numbers(lines: list[Line], padded: set[int]) -> int | None:
    """`padded` numbers the lines that end in an empty cell."""
    numeric = [any(map(is_number, cells)) for _, cells in lines]
    widths = Counter(len(cells) for (_, cells), has in zip(lines, numeric, strict=True) if has)
    if not widths:
        return None
    usual = widths.most_common(1)[0][0]
    top = None
    for index, (number, cells) in enumerate(lines[: MAX_TITLE_LINES + 2]):
        if numeric[index] and top is not None:
            return top
        # A first row that lacks its number is still a row.
        gap = any(map(_GAP.fullmatch, cells)) or (number in padded and len(cells) < usual)
        if not numeric[index] and (top is None or not gap):
            top = index if len(cells) >= usual else None
    return None


def _no_header(text: str, path: Path, required: Collection[str]) -> InputError:
    if not required:
        return InputError(f"{path.name} needs a header line with rows of numbers under it.")
    lines = [line for mark in _DELIMITERS for line in _split(text, mark)[:MAX_TITLE_LINES]]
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
