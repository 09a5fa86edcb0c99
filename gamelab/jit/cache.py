"""The disk cache, of machine code and of trainings. A key holds all that its data depends on."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs
from filelock import FileLock

from gamelab.inputs.files import write_whole
from gamelab.inputs.notebook import news_stream

# The folders that a game may import, and so all that its kernels can reach besides its own.
REACHABLE = ("inputs", "jit", "engine", "players", "kit", "backends")

KEPT_DAYS, KEPT_BYTES = 30, 10**9
_SUFFIX = ".cached"
_CHECKSUM = 16  # bytes


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_CHECKSUM]


def _digest(files: Iterable[Path]) -> str:
    contents = (file.name.encode() + file.read_bytes() for file in sorted(files))
    return _checksum(b"".join([numba.__version__.encode(), *contents])).hex()[:8]


# Taken now, as the files may be edited while this process still runs what it imported.
SHARED_HASH = _digest(
    f for name in REACHABLE for f in (Path(__file__).parents[1] / name).rglob("*.py")
)


def source_hash(game: Path) -> str:
    """A hash of all the code that the kernels in the folder `game` can reach."""
    return SHARED_HASH + _digest([*game.rglob("*.py"), *game.parent.glob("*.py")])


def _folder() -> Path:
    return Path(os.environ.get("GAMELAB_CACHE") or platformdirs.user_cache_dir("gamelab"))


def _path(key: str) -> Path:
    return _folder() / (_checksum(key.encode()).hex() + _SUFFIX)


def read(key: str) -> bytes | None:
    """Damaged machine code would load without complaint, and crash when it was run."""
    with suppress(OSError):
        stored = _path(key).read_bytes()
        if stored[:_CHECKSUM] == _checksum(data := stored[_CHECKSUM:]):
            with suppress(OSError):  # a cache may be read-only
                os.utime(_path(key))  # so that it is not pruned
            return data
    return None


def write(key: str, data: bytes) -> None:
    with suppress(OSError):  # a full disk costs only the next start's time
        _folder().mkdir(parents=True, exist_ok=True)
        _prune(_folder())
        write_whole(_path(key), _checksum(data) + data)


@cache  # once in each process
def _prune(folder: Path) -> None:
    """Remove what has not been used for a month, and the least recent if there is too much."""
    kept = 0
    with suppress(OSError):  # another process may be pruning too
        files = {path: path.stat() for path in folder.glob(f"*{_SUFFIX}")}
        for path, stat in sorted(files.items(), key=lambda pair: -pair[1].st_mtime):
            kept += stat.st_size
            if kept > KEPT_BYTES or time.time() - stat.st_mtime > KEPT_DAYS * 86_400:
                path.unlink()


def locked(game: str) -> AbstractContextManager[object]:
    """So that one process compiles a game, and the others wait for its code."""
    try:
        _folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_folder()).close()
    except OSError:
        return nullcontext()
    return FileLock(_folder() / (re.sub(r"\W", "_", game) + ".lock"))


@cache  # once for each version
def announce(game: str, version: str) -> None:
    from tqdm import tqdm  # which writes above any bar

    tqdm.write(f"Compiling {game}. This happens once; later runs start at once.", news_stream())
