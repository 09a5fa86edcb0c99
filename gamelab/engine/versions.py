"""Telling the versions of users' functions and classes apart."""

import hashlib
import inspect
import os
import re
import sys
import sysconfig
import types
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.jit.compiler import as_python

_LIBRARIES = (
    *{sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")},
    str(Path(__file__).parent.parent) + os.sep,
    "<frozen",
)


def is_users(thing: Any) -> bool:
    if isinstance(thing, types.FunctionType):
        return not thing.__code__.co_filename.startswith(_LIBRARIES)
    module = thing if isinstance(thing, types.ModuleType) else sys.modules.get(thing.__module__)
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return file is not None and not file.startswith(_LIBRARIES)


def names_used(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_used(constant)


def parts(thing: Any, seen: dict[int, Any], names: tuple[str, ...] = ()) -> Iterator[object]:
    """What decides how `thing` behaves: its code, and the user's code and values that it names."""
    thing = as_python(thing)
    if thing is None or isinstance(thing, bool | int | float | str | bytes | np.generic | range):
        yield thing
        return
    if isinstance(thing, tuple):
        yield len(thing)
        for item in thing:
            yield from parts(item, seen)
        return
    if id(thing) in seen and not isinstance(thing, types.ModuleType):
        return
    seen[id(thing)] = thing
    inner: Any = ()
    if isinstance(thing, types.CodeType):
        yield thing.co_code, thing.co_names
        inner = thing.co_consts
    elif isinstance(thing, types.FunctionType) and is_users(thing):
        used = tuple(dict.fromkeys(names_used(thing.__code__)))
        cells = [contents(cell) for cell in thing.__closure__ or ()]
        for value in (*cells, *(thing.__globals__[n] for n in used if n in thing.__globals__)):
            yield from parts(value, seen, used)
        inner = (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
    elif isinstance(thing, types.ModuleType):
        if is_users(thing):
            members = (vars(thing).get(name) for name in names)
            inner = tuple(m for m in members if not isinstance(m, types.ModuleType))
    elif isinstance(thing, type) and is_users(thing):
        defined = sorted(vars(thing).items())
        own = tuple(
            item
            for item in defined
            if not re.fullmatch(r"__(?!call|init)\w+__|_abc_impl|bots", item[0])
        )
        inner = (own, thing.__bases__, repr(vars(thing).get("__annotations__")))
    elif isinstance(thing, dict):
        inner = tuple(thing.items())
    elif isinstance(thing, list):
        inner = tuple(thing)
    elif isinstance(thing, set | frozenset):
        yield sorted(map(repr, thing))
    elif isinstance(thing, np.ndarray):
        inner = tuple(thing.flat) if thing.dtype == object else thing.tobytes()
    elif hasattr(type(thing), "to_numpy") and not isinstance(thing, type):  # a pandas table
        inner = thing.to_numpy()
    elif isinstance(thing, partial):
        inner = (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, types.MethodType):
        inner = (thing.__func__, thing.__self__)
    elif isinstance(thing, staticmethod | classmethod | property):
        inner = getattr(thing, "__func__", None) or getattr(thing, "fget", None)
    elif isinstance(thing, type) or inspect.isroutine(thing):
        yield getattr(thing, "__qualname__", "")
    elif is_users(type(thing)) or type(thing).__module__.startswith("gamelab"):
        inner = (type(thing), dict(getattr(thing, "__dict__", {})))
    else:
        inner = getattr(thing, "__wrapped__", type(thing))
    yield from parts(inner, seen)


def contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def version_of(game: type) -> str:
    return fingerprint(game) if is_users(game) else str(getattr(game, "version", 1))


def fingerprint(thing: Any) -> str:
    """A version for a user's function or class, which changes when it or a helper is edited."""
    digest = hashlib.sha256()
    for part in parts(thing, {}):
        digest.update(repr(part).encode())
    return digest.hexdigest()[:12]
