"""Compiling a function that Python, or other compiled code, can call."""

import gc
import itertools
import os
import pickle
import re
import secrets
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import overload

from gamelab.inputs.errors import InputError
from gamelab.inputs.ownership import is_users_file
from gamelab.jit import cache
from gamelab.jit.background import interruptibly
from gamelab.jit.compiler import IS_OFF, KERNEL, OPTIONS, OURS, EntryCompiler, Kernel
from gamelab.jit.machine import UNCOMPILED
from gamelab.jit.record_types import type_of

F = TypeVar("F", bound=Kernel)

# Numba numbers its symbols from 1 in every process, so code cached by two processes could give
# one name to two different functions.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))  # noqa: SLF001


@dataclass(frozen=True)
class EntryPoint:
    """A compiled function: `call` it from Python, or hand its `address` to compiled code."""

    call: Callable[..., Any]
    address: int
    owner: object = None  # keeps the machine code alive


def compile_entry(
    function: Kernel,
    arguments: Sequence[object],
    *,
    game: str,
    key: tuple[str, str] | None,
    blame: str = "",
) -> EntryPoint:
    """Compile `function`, which returns an integer, for arguments of the same types as these.

    `key` is a hash of all the code that it can reach, and its name. None keeps it off the disk.
    `blame` names the user's bot or game in it, if there is one.
    """
    if IS_OFF:
        UNCOMPILED.append(function)
        return EntryPoint(function, len(UNCOMPILED) - 1)
    dispatcher = numba.njit(nogil=True, pipeline_class=EntryCompiler, **OPTIONS)(function)
    signature = numba.int64(*map(type_of, arguments))
    was_collecting = gc.isenabled()
    gc.disable()  # the compiler makes millions of objects, and nearly all outlive it
    try:
        if key:
            with cache.locked(game):
                _load_or_compile(dispatcher, signature, game, *key)
        else:
            dispatcher.compile(signature)
    except numba.NumbaError as error:
        message = _without_layouts(str(error))
        raise (_will_not_compile(blame, message) if blame else numba.TypingError(message)) from None
    finally:
        if was_collecting:
            gc.enable()
    (result,) = dispatcher.overloads.values()
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return EntryPoint(result.entry_point, address, dispatcher)


def _load_or_compile(dispatcher: Any, signature: Any, game: str, sources: str, name: str) -> None:
    """Numba's own cache misses edits to helpers, and takes a second to import its compiler."""
    context = dispatcher.targetctx
    key = repr((game, sources, name, sys.version, context.codegen().magic_tuple()))
    if saved := cache.read(key):
        rtsys.initialize(context)
        dispatcher.add_overload(CompileResult._rebuild(context, *pickle.loads(saved)))  # noqa: SLF001
        return
    cache.announce(game, sources)
    dispatcher.compile(signature)
    (result,) = dispatcher.overloads.values()
    if not result.library.has_dynamic_globals:  # which are addresses in this process
        cache.write(key, serialize.dumps(result._reduce()))  # noqa: SLF001


_shared: dict[Kernel, EntryPoint] = {}


def shared_entry(function: Kernel, arguments: Sequence[object]) -> EntryPoint:
    """One that is the same for every game. It is compiled for the first arguments that it meets."""
    if function not in _shared:
        key = cache.SHARED_HASH, f"{function.__module__}.{function.__name__}"
        work = partial(compile_entry, function, arguments, game="gamelab's bots", key=key)
        _shared.setdefault(function, interruptibly(work))
    return _shared[function]


def native(function: F) -> F:
    """A kernel that runs compiled even when Python calls it."""

    @wraps(function)
    def call(*arguments: object) -> int:
        return shared_entry(function, arguments).call(*arguments)

    overload(call, strict=False, jit_options=KERNEL)(wraps(function)(lambda *_: function))
    return call  # type: ignore[return-value]


def _without_layouts(message: str) -> str:
    """Numba spells out every field of every record, which buries the cause."""
    innermost = re.compile(r"Record\((?:(?!Record\().)*?;(?:True|False)\)")
    while innermost.search(message):
        message = innermost.sub("record", message)
    return message


def _will_not_compile(what: str, message: str) -> InputError:
    """Numba's message, cut down to the cause and the user's own line."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", message)
    noise: tuple[str, ...] = (
        "Failed in",
        "No implementation of function Function(<function",
        ">>>",
        "- Resolution failure",
    )
    noise += ("There are", "- Of which", "Overload in", "With argument", "Rejected as", "Typing")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith(noise)), lines[0])
    cause = next((line.partition(OURS)[2] for line in lines if OURS in line), cause)
    places = re.finditer(r'File "([^"<]+|<[^s][^"]*)", line (\d+)', text)
    place = next((one for one in places if is_users_file(os.path.abspath(one[1]))), None)
    where = f" ({Path(place[1]).name}, line {place[2]})" if place else ""
    return InputError(f"{what} does not compile{where}: {cause[:300]}")
