"""The deck lists of a game's factions, as one sheet with a column of copies for each deck."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gamelab.engine.knobs import Content
from gamelab.inputs.errors import InputError, brief, caution
from gamelab.inputs.files import locate
from gamelab.inputs.named_rows import is_blank, typed_columns
from gamelab.inputs.numbers import is_number
from gamelab.inputs.row_names import TOTAL, without_sums
from gamelab.inputs.tables import NoHeader, Row, column_name, find_column, read_table
from gamelab.kit.sheets import USUAL_KEY, CsvKnob, Sheet, SheetKnob, first_found

File = str | os.PathLike[str]
Decks = File | Sequence[File] | Mapping[str, File]

_SUFFIXES = (".txt", ".dec", ".csv", ".tsv", ".xlsx", ".ods")  # of the decks in a folder


class DecksKnob(SheetKnob):
    """`names` are the decks to read, if not all of them. Its data lists them as `decks`."""

    def __init__(self, default: Decks, names: Sequence[str], home: Path | None) -> None:
        super().__init__(
            _label(default), read=self._read_decks, allowed="deck lists", doc="The factions' decks."
        )
        self._usual = default
        self._names, self._home = names, home

    def read_default(self) -> Content:
        return self._read_decks(self._usual, self._home)

    def _read_decks(self, value: Any, folder: Path | None) -> Content:
        label, folders = _label(value), [folder, self._home, None]
        if isinstance(value, str | os.PathLike):
            homes = [path for one in folders if (path := locate(os.fspath(value), one)).is_dir()]
            if not homes:
                path = first_found(os.fspath(value), folders)
                return Content(path.name, _data(_in_columns(path, self._names)))
            files = (one for one in homes[0].iterdir() if not one.name.startswith((".", "~")))
            value = sorted(one for one in files if one.suffix.lower() in _SUFFIXES)
        named = value.items() if isinstance(value, Mapping) else [(_stem(f), f) for f in value]
        decks: dict[str, Counter[str]] = {}
        for name, file in named:
            if column_name(name) in (USUAL_KEY, *map(column_name, decks)):
                raise InputError(f"Give the deck in {file} another name than {name}.")
            decks[name] = _in_file(first_found(os.fspath(file), folders))
        if not decks:
            raise InputError(f"{label} has no deck lists. They end in {', '.join(_SUFFIXES)}.")
        return Content(label, _data(decks))


def _label(decks: Any) -> str:
    if isinstance(decks, str | os.PathLike):
        return Path(decks).name
    files = list(decks.values()) if isinstance(decks, Mapping) else decks
    are_files = isinstance(files, list | tuple) and files
    if not are_files or not all(isinstance(one, str | os.PathLike) for one in files):
        raise InputError(f"Deck lists are a file, a folder or some files, not {brief(decks)}.")
    return " + ".join(Path(one).name for one in files)


def _stem(file: File) -> str:
    """`decks.xlsx#Mage` is Mage, as is `Mage.txt`."""
    _, mark, sheet = Path(file).name.rpartition("#")
    return sheet if mark else Path(file).stem


def _in_file(path: Path) -> Counter[str]:
    return Counter(map(str, Sheet(CsvKnob().check(path)).deck))


def _in_columns(path: Path, names: Sequence[str]) -> dict[str, Counter[str]]:
    rows, key = _rows_and_key(path)
    headers = rows[0].headers
    if names:
        columns = {find_column(name, headers, path.name): name for name in names}
    else:
        columns = {k: name for k, name in headers.items() if k != key and _is_deck(rows, k, path)}
    if len(columns) < 2 and not names:
        raise InputError(
            f"{path.name} needs a column of card names, and a column of copies for each deck. "
            "If it is one deck, give a list of files."
        )
    kept = [replace(row, cells={name: row[name] for name in (key, *columns)}) for row in rows]
    # A card that no deck holds is no heading, which is what a lone name is usually taken for.
    kept = [row for row in kept if any(row[name] for name in columns)] or kept
    typed: Any = typed_columns(kept, key, "", ())
    for place, (row, card) in enumerate(zip(kept, typed[key], strict=True)):
        if card in typed[key][:place]:
            raise row.error(
                f"{card} has a row already. Give each card one, and each deck a column."
            )
    return {
        name: Counter(dict(zip(typed[key], typed[k], strict=True))) for k, name in columns.items()
    }


def _rows_and_key(path: Path) -> tuple[list[Row], str]:
    for key in (USUAL_KEY, "card", "card_name"):
        with suppress(NoHeader):
            if rows := read_table(path, required=[key]):
                return without_sums(rows), key
    rows = without_sums(read_table(path))
    words = (name for name in rows[0].cells if not any(is_number(row[name]) for row in rows))
    return rows, next(words, next(iter(rows[0].cells)))


def _is_deck(rows: list[Row], column: str, path: Path) -> bool:
    filled = [row[column] for row in rows if not is_blank(row[column])]
    is_deck = 2 * sum(map(is_number, filled)) >= len(filled) > 0 and not TOTAL.fullmatch(column)
    if not is_deck:
        caution(f"{path.name}: the column {rows[0].headers[column]} is not taken for a deck.")
    return is_deck


def _data(decks: Mapping[str, Counter[str]]) -> dict[str, Any]:
    cards = list(dict.fromkeys(card for deck in decks.values() for card in deck))
    copies = {column_name(name): [deck[c] or 0 for c in cards] for name, deck in decks.items()}
    columns = {USUAL_KEY: cards, **copies}
    return {"key": USUAL_KEY, "copies": "", "columns": columns, "decks": list(decks)}
