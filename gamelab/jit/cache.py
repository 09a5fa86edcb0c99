"""A disk cache of machine code that never serves old code."""

import hashlib
import itertools
import os
import secrets
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import FunctionCache

# Numba numbers its symbols from 1 in every process, so code cached by two processes could give
# one name to two different functions.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))  # noqa: SLF001

# The folders that a game may import, and so all that its kernels can reach besides its own.
REACHABLE = ("inputs", "jit", "engine", "players", "kernels", "kit")

_announced: set[str] = set()


def _digest(files: Iterable[Path]) -> str:
    contents = (file.name.encode() + file.read_bytes() for file in sorted(files))
    return hashlib.sha256(b"".join([numba.__version__.encode(), *contents])).hexdigest()[:8]


# Taken now, as the files may be edited while this process still runs what it imported.
_SHARED = _digest(f for name in REACHABLE for f in (Path(__file__).parents[1] / name).rglob("*.py"))


def source_hash(game: Path) -> str:
    """A hash of all the code that the kernels in the folder `game` can reach."""
    return _SHARED + _digest([*game.rglob("*.py"), *game.parent.glob("*.py")])


class _SourceKeyedCache(FunctionCache):
    # The folder is named for all the sources and the file for the function, so only the
    # processor is left to tell apart.
    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return codegen.magic_tuple()


def compile_cached(dispatcher: Any, signature: Any, folder: Path, game: str) -> None:
    with FileLock(folder / "lock"):
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            cache = _SourceKeyedCache(dispatcher.py_func)
        finally:
            numba.config.CACHE_DIR = usual
        try:
            saved = cache.load_overload(signature, dispatcher.targetctx)
        except Exception:  # a damaged file can fail in any way; compiling replaces it
            saved = None
        if saved is not None:
            dispatcher.add_overload(saved)
            return
        if game not in _announced:
            _announced.add(game)
            print(
                f"Compiling {game}. This happens once; later runs start at once.", file=sys.stderr
            )
        dispatcher.compile(signature)
        try:
            cache.flush()
            cache.save_overload(signature, dispatcher.overloads[signature.args])
        except OSError:  # a full disk costs only the next start's time
            pass


def cache_folder(name: str) -> Path | None:
    """A folder for compiled code, or None where nothing can be written."""
    folder = Path(os.environ.get("GAMELAB_CACHE") or platformdirs.user_cache_dir("gamelab")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
