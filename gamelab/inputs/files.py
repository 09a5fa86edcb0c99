"""Finding, reading and writing users' files."""

import os
import re
import unicodedata
from pathlib import Path

from gamelab.inputs.errors import InputError, brief

MAX_FILE_BYTES = 20_000_000

TITLE = "is taken for a title, and not used. Start it with # to say so."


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


def as_path(what: str, given: object) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given).strip():
        raise InputError(f"{what} must be a path, not {brief(given)}.")
    return Path(given).expanduser()


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    return raw


def read_text(path: Path) -> str:
    """A text file in UTF-8, UTF-16 or Windows' code page, with any line endings."""
    from bs4 import UnicodeDammit

    raw = read_bytes(path) or b"\n"  # the library logs a warning for an empty file
    text = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. From a spreadsheet, save it as CSV or .xlsx.")
    return unicodedata.normalize("NFC", re.sub(r"\r+\n?", "\n", text)).rstrip("\x1a")


def refuse_overwriting(path: Path, suffix: str, start: bytes) -> None:
    """A file may be replaced by one of its kind: one with this suffix, or that starts this way."""
    if path.is_file() and (path.suffix.lower() != suffix or path.name == "manifest.json"):
        with path.open("rb") as file:
            if (there := file.read(len(start))) and there != start:
                raise InputError(
                    f"{path} is another kind of file, and would be lost. Name a {suffix} file."
                )


def write_file(path: Path, data: str | bytes, suffix: str) -> None:
    data = data.encode() if isinstance(data, str) else data
    try:
        refuse_overwriting(path, suffix, data[:24])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_whole(path: Path, data: bytes) -> None:
    """The file appears whole or not at all, whatever stops the writing."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
