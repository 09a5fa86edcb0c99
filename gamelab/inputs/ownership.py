"""Whose code a file is: the user's, an installed package's, or Python's and gamelab's own."""

import os
import traceback
from functools import lru_cache
from pathlib import Path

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
    """An error, and the last line of the user's own that it came through."""
    text, cause = f"{type(error).__name__}: {error}", error
    while True:
        frames = [f for f in traceback.extract_tb(cause.__traceback__) if _is_typed(f.filename)]
        if frames:
            last = frames[-1]
            return f"{text} ({Path(last.filename).name}, line {last.lineno}, in {last.name})"
        if not (earlier := cause.__cause__ or cause.__context__):
            return text
        cause = earlier


def _is_typed(file: str) -> bool:
    return is_users_file(file) and not file.endswith(".pyx") and file != "<string>"
