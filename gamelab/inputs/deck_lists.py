"""A deck list, whose lines are such as `4 Spark`, `4x Spark` or `Spark x4`."""

import re
import zipfile
from pathlib import Path

from gamelab.inputs.errors import InputError, brief, caution
from gamelab.inputs.files import read_text
from gamelab.inputs.tables import Row

_NAME = r"(?P<name>[^\t;|]*[^\W\d_][^\t;|]*?)"
_FORMS = (
    re.compile(rf"(?P<copies>\d+)(\s?[x×])?\s+{_NAME}", re.IGNORECASE),
    re.compile(rf"{_NAME}\s+[x×]\s?(?P<copies>\d+)", re.IGNORECASE),
)
_ROW = re.compile(r',[\s"]*-?[\d.]+"?(,|$)')  # of a table, such as `1 May,30`
_LONGEST = 300
_MAIN = re.compile(r"(main ?)?deck( ?list)?:?|main(board)?:?", re.IGNORECASE)
_SIDE = re.compile(r"(#|//)?\s*(side|maybe) ?(board|deck)\b\W*\d*\W*", re.IGNORECASE)


def read_deck_list(path: Path) -> list[Row] | None:
    """Rows with a `name` and `copies`; or None, if the file is not such a list."""
    if not path.is_file() or zipfile.is_zipfile(path):
        return None
    lines = [(n, line.strip()) for n, line in enumerate(read_text(path).split("\n"), 1)]
    lines = [(n, line) for n, line in lines if line and not _MAIN.fullmatch(line)]
    side = next((n for n, line in lines if _SIDE.fullmatch(line)), None)
    main = [(n, line) for n, line in lines if side is None or n < side]
    main = [(n, line) for n, line in main if not line.startswith(("#", "//"))]
    # A table starts with its header, though that may be `2 players`.
    if not main or not _entry(main[0][1]):
        return None
    entries = [_entry(line) for _, line in main]
    if 2 * entries.count(None) >= len(entries):
        return None
    rows = []
    for (number, line), entry in zip(main, entries, strict=True):
        if entry is None:
            raise InputError(
                f"{path.name}, line {number}: {brief(line)} has no number of copies, as in "
                "'4 Spark'. Give it one or, if it is a heading, start it with #."
            )
        rows.append(Row(f"{path.name}, line {number}", entry, "."))
    if side is not None:
        caution(f"{path.name}, line {side}: the sideboard, from here on, is not in the deck.")
    for number, line in lines:
        if line.startswith(("#", "//")) and _entry(line.lstrip("#/ ")):
            caution(f"{path.name}, line {number}: {brief(line)} is a comment, so it is not used.")
    return rows


def _entry(line: str) -> dict[str, str] | None:
    if len(line) > _LONGEST or _ROW.search(line):
        return None
    found = _FORMS[0].fullmatch(line) or _FORMS[1].fullmatch(line)
    return {"name": found["name"], "copies": found["copies"]} if found else None
