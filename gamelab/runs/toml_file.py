"""Experiment and tuning files."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gamelab.engine.errors import InputError, find
from gamelab.engine.files import locate, read_number, read_text

_QUOTED_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'[^']*'|#.*)""")
_NUMBER = r"[+-]?\d+(?:[.,]\d+)?"


def read_toml(path: Path, known: Collection[str]) -> tuple[dict[str, Any], str]:
    """A file's arguments, with a relative `out` taken from its folder, and its text."""
    text = read_text(path)
    try:
        raw = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        try:
            raw = tomllib.loads(_mended(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}.{_hint(text, error)}") from None
    arguments: dict[str, Any] = {}
    for key, value in raw.items():
        name = find("key", key, known, f"in {path.name}")
        if name in arguments:
            raise InputError(f"{path.name} sets {name} twice.")
        if name in ("deals", "seed", "jobs") and isinstance(value, str):
            value = read_number(value, what=f"{path.name}, {name}")
        arguments[name] = value
    for table in ("vary", "knobs", "targets", "precision"):
        inside = arguments.get(table)
        if strays := [key for key in inside if key in known] if isinstance(inside, dict) else []:
            raise InputError(
                f"{path.name}: {strays[0]} is under [{table}], so it is read as part of that. "
                "Move it above the first [table]."
            )
    if "game" not in arguments:
        raise InputError(f'{path.name} names no game. Add a line such as game = "lien".')
    if isinstance(arguments.get("out"), str):
        arguments["out"] = locate(arguments["out"], path.parent)
    return arguments, text


def _mended(text: str) -> str:
    """TOML from what people type: a title, True, 4%, 0,04, or a list with semicolons."""
    lines = text.translate(str.maketrans("“”\u00a0", '"" ')).split("\n")
    for index, line in enumerate(lines):
        if "=" in line or line.lstrip().startswith("["):
            break
        lines[index] = ""
    return "\n".join(map(_mended_line, lines))


def _mended_line(line: str) -> str:
    parts = _QUOTED_OR_COMMENT.split(line)
    commas_are_decimal = any(";" in bare for bare in parts[::2]) or not set("[{") & set(line)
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
        return " A comma there could be a decimal mark. Write 0.04, or part the values with ;."
    return f" The line is: {line.strip()[:80]}" if line.strip() else ""
