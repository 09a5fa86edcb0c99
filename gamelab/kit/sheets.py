"""A knob whose value is a user's table, and that table as a game reads it."""

import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from gamelab.engine.knobs import Content, ContentKnob, Knob
from gamelab.inputs.deck_lists import read_deck_list
from gamelab.inputs.errors import InputError, brief, caution, find, listed, unknown
from gamelab.inputs.files import locate
from gamelab.inputs.named_rows import (
    Value,
    copies_column,
    is_blank,
    is_dates,
    plain_number,
    refuse_pairs,
    runs_backwards,
    typed_columns,
)
from gamelab.inputs.numbers import is_number
from gamelab.inputs.row_names import TOTAL, one_row_each, without_sums
from gamelab.inputs.tables import Row, column_name, find_column, read_table, spelt_column
from gamelab.kit import sheet_cells

USUAL_KEY = "name"
Untyped = Mapping[str, list[float | str]]  # by column, the cells of a file that may be a series


class _Unchanging:
    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class No(_Unchanging, str):
    """In a column of yes and no. It is still text, but `if card.wild:` does as it reads."""

    def __bool__(self) -> bool:
        return False


def _with_false_noes(cells: list[Value]) -> list[Value]:
    words = [str(cell).lower() for cell in cells]
    if not {*words} <= {"yes", "no", "none"}:
        return cells
    return [No(cell) if word == "no" else cell for cell, word in zip(cells, words, strict=True)]


def _by_variety(column: tuple[str, list[Value]]) -> tuple[int, str]:
    """The learner takes a card's first word for its suit, and its first number for its rank. So the
    most varied columns come first, but for text that few cards share."""
    name, cells = column
    values = {*cells} - {None}
    is_prose = 2 * len(values) > len(cells) and all(isinstance(one, str) for one in values)
    return 0 if is_prose else -len(values), name


class Card(_Unchanging, str):
    """A row of a sheet. It is its name, as text, and its columns are attributes: `card.cost`."""

    def __new__(cls, name: str, columns: Mapping[str, Value]) -> Self:
        card = super().__new__(cls, name)
        vars(card).update(columns)  # so a column called `count` hides the method of that name
        return card

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (str(self), vars(self).copy())

    def __setattr__(self, column: str, value: object = None) -> None:
        raise AttributeError(
            f"{self}.{column} cannot be changed, as every game shares the sheet's cards. "
            "Keep what changes on self, such as in a dict by card"
        )

    __delattr__ = __setattr__

    def __getattr__(self, column: str) -> Any:
        """A column under another spelling, as `est_value` is of `Est. Value`."""
        if column.startswith("__"):
            raise AttributeError(column)
        if spelt := spelt_column(column, vars(self)):
            return vars(self)[spelt]
        names = (re.sub(r"[\W_]+", "_", name).strip("_") or name for name in vars(self))
        raise AttributeError(str(unknown("column", column, names, f"of the card {self}")))


class Sheet(_Unchanging):
    """The table that a `CsvKnob` is set to: `sheet["Forge"].cost`, or `for card in sheet`."""

    def __init__(self, content: Content) -> None:
        self.content, self._name, self._data = content, content.label, content.data
        self._numbers: dict[tuple[str, bool], tuple[float, ...]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return sheet_of, (self.content,)

    def __repr__(self) -> str:
        return f"<Sheet {self._name}: {len(self):,} rows>"

    def __len__(self) -> int:
        return max(map(len, self._data["columns"].values()))

    def __iter__(self) -> Iterator[Card]:
        return iter(self._cards.values())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name in self._cards or str.lower(name) in self._lowered)

    def __getitem__(self, name: str) -> Card:
        try:
            return self._cards[name]
        except (KeyError, TypeError):
            how = "" if self._named["key"] else ", whose rows have no names unless key= is given"
            return self._cards[find("row", name, self._cards, f"in {self._name}{how}")]

    @cached_property
    def _named(self) -> dict[str, Any]:
        return _named(self.content).data

    @cached_property
    def _cards(self) -> dict[str, Card]:
        in_order = sorted(self._named["columns"].items(), key=_by_variety)
        columns = {name: _with_false_noes(cells) for name, cells in in_order}
        return {
            name: Card(name, {column: cells[place] for column, cells in columns.items()})
            for place, name in enumerate(sheet_cells.names_in(_named(self.content)))
        }

    @cached_property
    def named(self) -> tuple[Card, ...]:
        """Its cards, which a sheet of nameless numbers has none of."""
        data = self._data
        if "key" in data or _text_columns(data["columns"], data.get("faults", {})):
            with suppress(InputError):
                return tuple(self)
        return ()

    @cached_property
    def _lowered(self) -> set[str]:
        return set(map(str.lower, self._cards))

    @cached_property
    def deck(self) -> tuple[Card, ...]:
        """Each card as often as its column of copies says, or once if there is no such column."""
        copies = self._named["copies"]
        counts = self._named["columns"][copies] if copies else [1] * len(self)
        return tuple(card for card, n in zip(self, counts, strict=True) for _ in range(n or 0))

    @cached_property
    def newest_first(self) -> bool:
        """Whether a column of dates runs from the newest to the oldest."""
        return any(map(runs_backwards, self._data["columns"].values()))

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
        columns, faults = self._data["columns"], self._data.get("faults", {})
        numeric = [
            name
            for name, cells in columns.items()
            if name in faults or any(type(cell) in (int, float) for cell in cells)
        ]
        if not given:
            given, *others = found = numeric or list(columns)
            if others:
                raise InputError(f"{self._name} has the columns {', '.join(found)}. Name one.")
        name = find_column(given, columns, self._name)
        if name in faults:
            raise InputError(faults[name])
        if name not in numeric:
            raise InputError(f"{self._name}: the column {name} holds no numbers.")
        cells = list(columns[name])
        while cells[-1] is None:
            cells.pop()
        for place, cell in enumerate(cells):
            if cell is None or isinstance(cell, str):
                where, what = f"{self._name} ({list(self)[place]}), {name}", cell or "empty"
                raise InputError(f"{where}: the cell is {what}. Write a number.")
        if empty := len(self) - len(cells):
            last = "cell is" if empty == 1 else f"{empty:,} cells are"
            gap = f"{self._name}: in the column {name}, the last {last} empty."
            if not ragged:
                raise InputError(f"{gap} Write a number, such as 0, in every row.")
            caution(gap)
        return tuple(map(float, cells))


@lru_cache(maxsize=64)
def sheet_of(content: Content) -> Sheet | None:
    return None if content.data is None else Sheet(content)


class SheetKnob(ContentKnob[Sheet]):
    """One whose value a game reads as a Sheet, and whose cells are knobs too."""

    def default_digest(self) -> str:
        # Of the cells and not the bytes, so saving it again is no edit.
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            return "" if self.default == "none" else self.read_default().digest
        return ""

    def in_game(self, value: Content) -> Sheet | None:
        return sheet_of(value)

    @property
    def has_parts(self) -> bool:
        return True

    def part(self, path: str, value: Content) -> Knob[Any]:
        return sheet_cells.cell_knob(self.name, self._named(value), path)

    def parts(self, path: str, value: Content) -> list[Knob[Any]]:
        return sheet_cells.cell_knobs(self.name, self._named(value), path)

    def edited(self, value: Content, changes: Mapping[str, Value]) -> Content:
        return sheet_cells.edited(self._named(value), changes)

    def _named(self, value: Content) -> Content:
        if value.data is None:
            raise InputError(f"{self.name} has no cells until it is set to a file.")
        return _named(value)


class CsvKnob(SheetKnob):
    """A knob set to the path of a table or a deck list. A game reads it as a Sheet.

    A stored run keeps the file's contents, so it replays without the file.

    Args:
        default: The usual file, beside the file that this is written in, or else in the working
            folder. With no file, the game reads None.
        key: The column that names each row. With it, every cell is checked as the file is read.
            With None, the cards have no names, and are numbered.
        copies: The column that `deck` goes by. The default is the one whose header says so, such
            as `copies`, `count` or `Card Quantity`. With None, the deck has one of each.
        text: Columns to read as text, though they hold numbers.
        doc: A line of help, for `gl.describe`.
    """

    def __init__(
        self,
        default: str | os.PathLike[str] | None = None,
        *,
        key: str | None = "",
        copies: str | None = "",
        text: str | Sequence[str] = (),
        doc: str = "",
    ) -> None:
        usual = "none" if default is None else os.fspath(default)
        super().__init__(usual, read=self._read_file, allowed="a CSV file", doc=doc)
        self._key = key and column_name(key)
        self._copies, self._text = copies, listed(text)
        # The class's module would not do: one named as `file.py:Class` is in no list of modules.
        written_in = sys._getframe(1).f_globals.get("__file__")  # noqa: SLF001
        self._home = Path(written_in).absolute().parent if written_in else None

    def read_default(self) -> Content:
        return self._read_file(self.default, self._home)

    def _read_file(self, value: object, folder: Path | None) -> Content:
        if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none")):
            return Content("none", None)
        if not isinstance(value, str | os.PathLike):
            raise InputError(f"Give the path of a CSV file, not {brief(value)}.")
        path = first_found(os.fspath(value), [folder, self._home, None])
        # Nothing of a sound file's layout is kept, so saving it another way leaves a run the same.
        return Content(path.name, self._data_in(path))

    def _data_in(self, path: Path) -> dict[str, Any]:
        key, are_cards = self._key, self._key != "" or self._copies != "" or bool(self._text)
        if key in ("", USUAL_KEY) and (rows := read_deck_list(path)):
            return _typed(rows, path.name, USUAL_KEY, self._copies, self._text)
        rows = read_table(path, required=[key]) if key else _unnamed_rows(path, are_cards)
        if not rows:
            raise InputError(f"{path.name} has no rows under its header.")
        first, *others = header = rows[0].cells
        may_be_series = not are_cards and USUAL_KEY not in header
        if others and may_be_series and TOTAL.fullmatch(rows[-1][first]):
            raise rows[-1].error(
                f"{rows[-1][first]!r} looks like a total of the rows above. Delete that line or, "
                f"if the rows are cards, write CsvKnob(..., key={first!r})."
            )
        rows = without_sums(rows)
        if key != "":
            return _typed(rows, path.name, key or "", self._copies, self._text)
        columns, faults = {}, {}
        for name in header:
            columns[name], fault = _cells(rows, name)
            if fault:
                faults[name] = fault
        names = columns.get(USUAL_KEY, [])
        if are_cards or len({*names}) < len(names):
            key = _key_of(columns, faults, path.name)
            return _typed(rows, path.name, key, self._copies, self._text)
        return {"columns": columns, "faults": faults} | _doubt(rows, columns, faults)


def _doubt(rows: list[Row], columns: Untyped, faults: Mapping[str, str]) -> dict[str, str]:
    """What to say should the game read these rows as cards, by when their commas are gone."""
    words = [USUAL_KEY] if USUAL_KEY in columns else _text_columns(columns, faults)
    if len(words) != 1 or is_dates(row[words[0]] for row in rows):  # a series, and not cards
        return {}
    try:
        for name in columns:
            if float in map(type, columns[name]):
                refuse_pairs(rows, name)
    except InputError as error:
        return {"doubt": str(error)}
    return {}


def first_found(file: str, folders: Sequence[Path | None]) -> Path:
    """None is the working folder. A missing file is blamed on the first."""
    spellings = file, file.rpartition("#")[0]  # a workbook may be followed by one of its sheets
    homes = (one for one in folders if any(os.path.isfile(locate(s, one)) for s in spellings))
    return locate(file, next(homes, folders[0]))


def _unnamed_rows(path: Path, are_cards: bool) -> list[Row]:
    """The header is over the numbers, or has the usual key, or else starts a table of text."""
    errors = []
    for required in ([USUAL_KEY], (), None) if are_cards else ((), [USUAL_KEY], None):
        try:
            return read_table(path, required=required)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _typed(
    rows: list[Row], file: str, key: str, copies: str | None = "", text: Sequence[str] = ()
) -> dict[str, Any]:
    header = rows[0].cells
    copies = copies_column(rows, copies, file)
    text = [find_column(name, header, file) for name in text]
    return one_row_each(rows, key, copies, typed_columns(rows, key, copies, text))


def _text_columns(columns: Untyped, faults: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, cells in columns.items()
        if cells and name not in faults and float not in map(type, cells)
    ]


def _key_of(columns: Untyped, faults: Mapping[str, str], file: str) -> str:
    """The column that names the rows, where none is given; or nothing, if they have no names."""
    if USUAL_KEY in columns:
        return USUAL_KEY
    rows = max(map(len, columns.values()))
    keys = [one for one in _text_columns(columns, faults) if len({*columns[one]} - {""}) == rows]
    if len(keys) > 1:
        raise InputError(
            f"Say which column of {file} names its rows, as in CsvKnob(key=...). It could be "
            f"{' or '.join(sorted(keys))}. If they have no names, write key=None."
        )
    return keys[0] if keys else ""


@lru_cache(maxsize=8)
def _named(content: Content) -> Content:
    """As if it had been read by a key."""
    if "key" in content.data:
        return content
    if "doubt" in content.data:
        raise InputError(content.data["doubt"])
    columns = content.data["columns"]
    key = _key_of(columns, content.data.get("faults", {}), content.label)

    def written(cells: list[float | str], place: int) -> str:
        cell = cells[place] if place < len(cells) else ""
        return cell if isinstance(cell, str) else str(plain_number(cell))

    rows = [
        Row(
            f"{content.label}, row {place + 1} under the header",
            {name: written(cells, place) for name, cells in columns.items()},
            None,
        )
        for place in range(max(map(len, columns.values())))
    ]
    return Content(content.label, _typed(rows, content.label, key))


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
    if 2 * sum(type(cell) is float for cell in cells) < sum(not is_blank(str(c)) for c in cells):
        cells = [row[name] for row in rows[:last]]  # among text, 2,3 and 007 stay as written
    return cells, fault if numeric else ""
