"""Compiling a function that Python, or other compiled code, can call."""

import gc
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba

from gamelab.inputs.errors import InputError
from gamelab.inputs.ownership import is_users_file
from gamelab.jit.cache import cache_folder, compile_cached
from gamelab.jit.compiler import OPTIONS, OURS, EntryCompiler, Kernel
from gamelab.jit.machine import UNCOMPILED


@dataclass(frozen=True)
class EntryPoint:
    """A compiled function: `call` it from Python, or hand its `address` to compiled code."""

    call: Callable[..., Any]
    address: int
    owner: object = None  # keeps the machine code alive


def compile_entry(
    function: Kernel, arguments: tuple[Any, ...], *, game: str, sources: str | None, blame: str
) -> EntryPoint:
    """Compile `function`, which returns an integer, for the numba types `arguments`.

    `sources` is a hash of all the code that it can reach. None keeps it off the disk.
    `blame` names the user's bot or game in it, if there is one.
    """
    if numba.config.DISABLE_JIT:
        UNCOMPILED.append(function)
        return EntryPoint(function, len(UNCOMPILED) - 1)
    dispatcher = numba.njit(nogil=True, pipeline_class=EntryCompiler, **OPTIONS)(function)
    signature = numba.int64(*arguments)
    folder = cache_folder(re.sub(r"\W", "_", game) + f"-{sources}") if sources else None
    was_collecting = gc.isenabled()
    gc.disable()  # the compiler makes millions of objects, and nearly all outlive it
    try:
        if folder:
            compile_cached(dispatcher, signature, folder, game)
        else:
            dispatcher.compile(signature)
    except numba.NumbaError as error:
        message = _without_layouts(str(error))
        raise (_will_not_compile(blame, message) if blame else numba.TypingError(message)) from None
    finally:
        if was_collecting:
            gc.enable()
    result = dispatcher.overloads[signature.args]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return EntryPoint(result.entry_point, address, dispatcher)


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
