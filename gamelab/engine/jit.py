"""Compiling kernels, and a disk cache that never serves old code."""

import hashlib
import itertools
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from filelock import FileLock
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from gamelab.engine.kernel_compiler import KernelCompiler
from gamelab.engine.machine import UNCOMPILED

F = TypeVar("F", bound=Callable[..., Any])

# Without bounds checks a bad index overwrites the next field. Kernels never allocate, so they
# need no reference counts.
OPTIONS = {"boundscheck": True, "_nrt": False}

# Numba numbers its symbols from 1 in every process, so code cached by two processes could give
# one name to two different functions.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))

_announced: set[str] = set()


def kernel(function: F) -> F:
    """Let compiled code call `function`. Called from Python, it is still plain Python."""
    return register_jitable(**OPTIONS, pipeline_class=KernelCompiler)(function)


def inlined(function: F) -> F:
    """A kernel that is always written into its caller, where a call costs more than the work."""
    return register_jitable(**OPTIONS, pipeline_class=KernelCompiler, forceinline=True)(function)


def users_kernel(function: F) -> F:
    """A kernel compiled in full, so that it may also `print`."""
    return register_jitable(**OPTIONS)(function)


def source_hash(files: Iterable[Path]) -> str:
    digest = hashlib.sha256(numba.__version__.encode())
    for file in sorted(files):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:16]


ENGINE_HASH = source_hash(Path(__file__).parent.parent.rglob("*.py"))


@dataclass(frozen=True)
class Entry:
    """A compiled function: `call` it from Python, or hand its `address` to compiled code."""

    call: Callable[..., Any]
    address: int
    owner: object = None  # keeps the machine code alive


class _SourceKeyedCache(FunctionCache):
    # The folder is named for all the sources and the file for the function, so only the
    # processor is left to tell apart.
    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return codegen.magic_tuple()


def compile_entry(
    function: Callable[..., Any], arguments: tuple[Any, ...], *, game: str, sources: str | None
) -> Entry:
    """Compile `function`, which returns an integer, for the numba types `arguments`.

    `sources` is a hash of all the code that it can reach. None keeps it off the disk.
    """
    if numba.config.DISABLE_JIT:
        UNCOMPILED.append(function)
        return Entry(function, len(UNCOMPILED) - 1)
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    signature = numba.int64(*arguments)
    folder = _cache_folder(f"{game}-{sources}") if sources else None
    try:
        if folder:
            _compile_cached(dispatcher, signature, folder, game)
        else:
            dispatcher.compile(signature)
    except numba.core.errors.NumbaError as error:
        raise numba.core.errors.TypingError(_without_layouts(str(error))) from None
    result = dispatcher.overloads[signature.args]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return Entry(result.entry_point, address, dispatcher)


def _without_layouts(message: str) -> str:
    """Numba spells out every field of every record, which buries the cause."""
    innermost = re.compile(r"Record\((?:(?!Record\().)*?;(?:True|False)\)")
    while innermost.search(message):
        message = innermost.sub("record", message)
    return message


def _compile_cached(dispatcher: Any, signature: Any, folder: Path, game: str) -> None:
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


def _cache_folder(name: str) -> Path | None:
    """A folder for compiled code, or None where nothing can be written."""
    folder = Path(os.environ.get("GAMELAB_CACHE") or platformdirs.user_cache_dir("gamelab")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
