"""TOML, as people type it."""

import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import InputError, brief, caution
from gamelab.inputs.files import TITLE

_QUOTED_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'[^']*'|#.*)""")
_COMMAS = " A comma there could be a decimal mark. Write 0.04, or part the values with ;."
_NUMBER = r"[+-]?\d+(?:[.,]\d+)?"
# [0,5, 1,5] is four whole numbers to TOML, and two decimals to much of the world.
_PAIRED = re.compile(r"\[\s*(-?\d+(,\d+)?,\s+)*-?\d+,\d+(,\s+-?\d+(,\d+)?)*\s*\]")
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}\.000(?![\w.]| ?%)")


def parse_toml(text: str, path: Path, known: Collection[str]) -> dict[str, Any]:
    """`known` are the keys that may stand at the top of the file."""
    _refuse_ambiguous(text, path)
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(text)
    try:
        return tomllib.loads(_mended(text, known, path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_hint(text, error)}") from None


def _refuse_ambiguous(text: str, path: Path) -> None:
    """Valid TOML that would be read otherwise than its writer may have meant."""
    for number, line in enumerate(text.split("\n"), 1):
        bare = " ".join(_QUOTED_OR_COMMENT.split(line)[::2]) if "=" in line else ""
        if (found := _PAIRED.search(bare)) and re.search(r",\s", found[0]):
            raise InputError(f"{path.name}, line {number}: {found[0][:60]} is unclear.{_COMMAS}")
        if found := _THOUSANDS.search(bare):
            whole = found[0].removesuffix(".000")
            raise InputError(
                f"{path.name}, line {number}: {found[0]} could be {whole} or {whole}000. "
                "Write one of those."
            )


def _mended(text: str, known: Collection[str], path: Path) -> str:
    """TOML from what people type: a title, True, 4%, 0,04, or a list with semicolons."""
    lines = text.replace("\u00a0", " ").split("\n")
    # `deals: 500` is a slip to point out, and not a title to pass over.
    names = "|".join(name for name in known if name != "title")
    of_a_key = rf"""({names})\s*(:|["'\[\d]|true|false)"""
    slip = re.compile(rf"\s*({of_a_key}|[\w.]+\s*:\s*({_NUMBER}%?|true|false|\[.*)\s*$)", re.I)
    for index, line in enumerate(lines):
        if "=" in line or line.lstrip().startswith("[") or slip.match(line):
            break
        if line.strip() and not line.lstrip().startswith("#"):
            caution(f"{path.name}, line {index + 1}: {brief(line.strip())} {TITLE}")
        lines[index] = ""
    return "\n".join(map(_mended_line, lines))


def _mended_line(line: str) -> str:
    parts = _QUOTED_OR_COMMENT.split(line)
    if any(set("“”‘’") & set(bare) for bare in parts[::2]):
        parts = _QUOTED_OR_COMMENT.split(line.translate(str.maketrans("“”‘’", "\"\"''")))
    # Outside a list, a comma between digits can only be part of a number.
    commas_are_decimal = any(";" in bare for bare in parts[::2]) or "[" not in line
    number = _NUMBER if commas_are_decimal and "=" in line else r"[+-]?\d+(?:\.\d+)?"

    def quoted(match: re.Match[str]) -> str:
        return f'"{match[0]}"' if set(",%") & set(match[0]) else match[0]

    for index in range(0, len(parts), 2):
        bare = re.sub(r"\b(true|false)\b", lambda m: m[0].lower(), parts[index], flags=re.I)
        parts[index] = re.sub(rf"(?<![\w.]){number}(?: ?%)?", quoted, bare).replace(";", ",")
    return "".join(parts)


def _hint(text: str, error: Exception) -> str:
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if re.search(r"\d,\d", line):
        return _COMMAS
    if "\\" in line:
        return " Write a path with /, as a backslash means something else between double quotes."
    return f" The line is: {line.strip()[:80]}" if line.strip() else ""
