"""A disk cache of machine code that never serves old code."""

import hashlib
import itertools
import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Numba numbers its symbols from 1 in every process, so code cached by two processes could give
# one name to two different functions.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))  # noqa: SLF001

# The folders that a game may import, and so all that its kernels can reach besides its own.
REACHABLE = ("inputs", "jit", "engine", "players", "kernels", "kit")

KEPT_DAYS, _KEPT_VERSIONS = 30, 8

_announced: set[str] = set()


def _digest(files: Iterable[Path]) -> str:
    contents = (file.name.encode() + file.read_bytes() for file in sorted(files))
    return hashlib.sha256(b"".join([numba.__version__.encode(), *contents])).hexdigest()[:8]


# Taken now, as the files may be edited while this process still runs what it imported.
SHARED_HASH = _digest(
    f for name in REACHABLE for f in (Path(__file__).parents[1] / name).rglob("*.py")
)


def source_hash(game: Path) -> str:
    """A hash of all the code that the kernels in the folder `game` can reach."""
    return SHARED_HASH + _digest([*game.rglob("*.py"), *game.parent.glob("*.py")])


class _SourceKeyedCache(FunctionCache):
    # The folder is named for all the sources and the file for the function, so only the
    # processor is left to tell apart.
    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return codegen.magic_tuple()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import its whole compiler, which takes a second."""
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)


def compile_cached(dispatcher: Any, signature: Any, folder: Path, game: str) -> None:
    own = folder / re.sub(r"\W", "_", dispatcher.py_func.__qualname__)
    with FileLock(folder / "lock"):
        # Damaged machine code would load without complaint, and crash when it was run.
        sound = (own / "checksum").is_file() and (own / "checksum").read_bytes() == _checksum(own)
        if not sound:
            shutil.rmtree(own, ignore_errors=True)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(own)
        try:
            cache = _SourceKeyedCache(dispatcher.py_func)
        finally:
            numba.config.CACHE_DIR = usual
        if sound and (saved := cache.load_overload(signature, dispatcher.targetctx)) is not None:
            dispatcher.add_overload(saved)
            return
        if folder.name not in _announced:
            _announced.add(folder.name)
            print(
                f"Compiling {game}. This happens once; later runs start at once.", file=sys.stderr
            )
            _prune(folder)
        dispatcher.compile(signature)
        with suppress(OSError):  # a full disk costs only the next start's time
            cache.save_overload(signature, dispatcher.overloads[signature.args])
            (own / "checksum").write_bytes(_checksum(own))


def _checksum(folder: Path) -> bytes:
    return _digest(folder.rglob("*.nb?")).encode()


def _prune(current: Path) -> None:
    """Remove folders unused for a month, and all but the latest few of this game's."""
    game = current.name.rpartition("-")[0]
    with suppress(OSError):  # another process may be pruning too
        ours = [
            one for one in current.parent.iterdir() if re.fullmatch(r".+-[0-9a-f]{16,24}", one.name)
        ]
        used = {one: one.stat().st_mtime for one in ours if any(one.rglob("*.nbi"))}
        alike = sorted(
            (one for one in used if one.name.rpartition("-")[0] == game), key=used.__getitem__
        )
        old = [one for one in used if time.time() - used[one] > KEPT_DAYS * 86_400]
        for folder in {*old, *alike[:-_KEPT_VERSIONS]} - {current}:
            shutil.rmtree(folder, ignore_errors=True)


def cache_folder(name: str) -> Path | None:
    """A folder for compiled code, or None where nothing can be written."""
    folder = Path(os.environ.get("GAMELAB_CACHE") or platformdirs.user_cache_dir("gamelab")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)  # so that it is not pruned
    except OSError:
        return None
    return folder
