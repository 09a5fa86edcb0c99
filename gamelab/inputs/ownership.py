"""Whose code a file is: the user's, an installed package's, or Python's and gamelab's own."""

import os
import traceback
from functools import lru_cache
from pathlib import Path
from types import CodeType

_OURS = str(Path(__file__).parents[1]) + os.sep
# Where its modules really load from: with Homebrew, sysconfig names a link to that.
_PYTHONS = (os.path.dirname(traceback.__file__) + os.sep, "<frozen")


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


@lru_cache(maxsize=4096)
def is_installed(file: str) -> bool:
    """By pip: in an environment, with `--user`, or with `--target`."""
    if is_ours(file) or not os.path.isabs(file):
        return False
    path = Path(file)
    if {"site-packages", "dist-packages"} & set(path.parts):
        return True
    top = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    listed = path.relative_to(top).as_posix() + ","
    return any(listed in record.read_text("utf-8") for record in top.glob("*.dist-info/RECORD"))


def is_users_file(file: str) -> bool:
    return not (is_ours(file) or file.startswith(_PYTHONS) or is_installed(file))


def explained(error: BaseException) -> str:
    """An error, the last line of the user's own that it came through, and any notes on it."""
    parts = f"{type(error).__name__}: {error}", _last_line(error), *getattr(error, "__notes__", ())
    return " ".join(filter(None, parts))


def blame(error: BaseException, function: object) -> None:
    """For an error that is found in what a user's function did, once it has returned."""
    if not _last_line(error) and (place := defined_at(function)):
        error.add_note(place.strip())


def defined_at(function: object) -> str:
    """With a space before it; or nothing, if the function is not the user's."""
    return code_at(getattr(function, "__code__", None))


def code_at(code: CodeType | None) -> str:
    if code is None or not _is_typed(code.co_filename):
        return ""
    return " " + _place(code.co_filename, code.co_firstlineno, code.co_name)


def _last_line(error: BaseException | None) -> str:
    while error is not None:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if _is_typed(f.filename)]
        if frames:
            return _place(frames[-1].filename, frames[-1].lineno, frames[-1].name)
        error = error.__cause__ or error.__context__
    return ""


def _place(file: str, line: int | None, name: str) -> str:
    return f"({Path(file).name}, line {line}, in {name})"


def _is_typed(file: str) -> bool:
    return is_users_file(file) and not file.endswith(".pyx") and file != "<string>"
