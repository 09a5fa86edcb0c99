"""An experiment or tuning file, as the arguments of `sweep` or `tune`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from gamelab import games
from gamelab.analysis.question import REPORT
from gamelab.engine.setups import SETUP
from gamelab.inputs.errors import InputError, find
from gamelab.inputs.files import as_path, locate, read_text
from gamelab.inputs.numbers import read_number
from gamelab.inputs.toml_file import parse_toml


def file_arguments(given: object, changes: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """With the file's `folder`, for relative paths, and its text under `files`."""
    path = as_path("An experiment", given)
    text = read_text(path)
    tables = parse_toml(text, path, known)
    arguments: dict[str, Any] = {}
    for key, value in tables.items():
        name = find("key", key, known, f"in {path.name}")
        if name in arguments:
            raise InputError(f"{path.name} sets {name} twice.")
        if name in ("deals", "seed", "jobs") and isinstance(value, str):
            exact = value.isdecimal() and len(value) < 30
            value = int(value) if exact else read_number(value, what=f"{path.name}, {name}")
        arguments[name] = value
    _refuse_strays(arguments, known, path)
    if "game" not in arguments:
        example = f'game = "{games.NAMES[0]}"'
        raise InputError(f"{path.name} names no game. Add a line such as {example}.")
    if isinstance(out := arguments.get("out"), str):
        if not out.strip() or not out.isprintable():
            raise InputError(f"{path.name}: out is {out!r}. Write a folder's path, with / in it.")
        arguments["out"] = locate(out, path.parent)
    for pair in (("deals", "precision"), ("bots", "lineups")):
        if any(changes.get(name) is not None for name in pair):
            arguments = {name: value for name, value in arguments.items() if name not in pair}
    settable = [name for name in known if name != REPORT]
    arguments |= {find("argument", name, settable): value for name, value in changes.items()}
    return arguments | {"folder": path.parent, "files": {"experiment": text}}


def _refuse_strays(arguments: dict[str, Any], known: Collection[str], path: Path) -> None:
    for table in ("vary", "knobs", "targets", "precision"):
        if not isinstance(inside := arguments.get(table), dict):
            continue
        strays = [key for key in inside if key.lower() in known and key != SETUP]
        if strays and "game" in arguments:  # a user's game may well have a knob called level
            knobs = games.rulebook(arguments["game"], path.parent).knobs
            strays = [key for key in strays if key.lower() not in map(str.lower, knobs)]
        if strays:
            raise InputError(
                f"{path.name}: {strays[0]} is under [{table}], so it is read as part of that. "
                "Move it above the first [table]."
            )
