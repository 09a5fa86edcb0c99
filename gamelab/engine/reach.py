"""All that a user's function or class can reach: its code, and the values that it names."""

import dis
import enum
import inspect
import os
import re
import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.knobs import Knob
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import read_bytes
from gamelab.inputs.ownership import is_installed, is_ours, is_users_file
from gamelab.jit.compiler import as_python

_CODE = types.FunctionType | types.ModuleType | type | staticmethod | classmethod | property
_PLAIN = bool | int | float | complex | bytes | np.generic | range | None
_FILE_NAME = re.compile(r"[^\0\n]{1,250}\.[A-Za-z]\w{0,9}")
_UNPLAYED = re.compile(r"__(?!call|init|eq|lt|hash|getitem|iter|len)\w+__|_abc_impl|bots")

Used = tuple[str, ...]  # the names that the code in hand uses, and so may look up in a module


def _file_of(thing: Any) -> str | None:
    """None for code with no file to it, such as a notebook's."""
    if isinstance(thing, types.FunctionType):
        return thing.__code__.co_filename
    module = thing if isinstance(thing, types.ModuleType) else sys.modules.get(thing.__module__)
    if module is None or module.__name__ == "__main__":
        return None
    folders = iter(vars(module).get("__path__") or ["<frozen"])
    return vars(module).get("__file__") or next(folders)


def is_users(thing: Any) -> bool:
    """Of a function, class or module."""
    return (file := _file_of(thing)) is None or is_users_file(file)


def is_built_in(thing: Any) -> bool:
    return isinstance(thing, types.FunctionType | type) and is_ours(_file_of(thing) or "")


def names_used(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_used(constant)


def contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _instructions(code: types.CodeType) -> tuple[dis.Instruction, ...]:
    return tuple(dis.get_instructions(code))


class Reach:
    """`fixed` describes its code and constants. `loose` describes what can change as it plays,
    which may be a table that was edited or only a cache that has filled."""

    def __init__(self, root: Any) -> None:
        self.seen: dict[Any, Any] = {}
        self.texts: set[str] = set()
        self.imported: dict[str, types.ModuleType] = {}  # the user's modules, inside functions
        self.uses_sets = False
        self._package = _package_of(getattr(root, "func", root))  # pip may have installed it
        self._folders = {""}
        self.assigned: set[str] = set()
        self._named: deque[tuple[str, Any, Used]] = deque()
        self._later: deque[tuple[Any, Used]] = deque()
        self.fixed, self.loose = list(self._parts(root, ())), list[object]()
        self._constants(self.fixed)
        while self._later:
            self.loose += self._inside(*self._later.popleft())
            self._constants(self.loose)
        self.loose += self._files()

    def modules(self) -> set[types.ModuleType]:
        """The user's modules that its code is in."""
        kinds = types.FunctionType | types.ModuleType | type
        own = (one for one in self.seen.values() if isinstance(one, kinds) and is_users(one))
        homes = (one if inspect.ismodule(one) else sys.modules.get(one.__module__) for one in own)
        return {home for home in homes if home and is_users(home)}

    def _constants(self, parts: list[object]) -> None:
        """Named values wait until the code is read, which shows the names that it assigns to."""
        while self._named:
            name, value, names = self._named.popleft()
            if name in self.assigned:
                self._later.append(([value], names))
            else:
                parts += self._parts(value, names)

    def _follows(self, thing: Any) -> bool:
        return is_users(thing) or (_package_of(thing) == self._package and not is_built_in(thing))

    def _parts(self, thing: Any, names: Used) -> Iterator[object]:
        thing = as_python(thing)
        if isinstance(thing, str | os.PathLike):
            self.texts.add(text := str(thing))
            yield text
        elif isinstance(thing, _PLAIN):
            yield thing
        elif isinstance(thing, tuple):
            yield len(thing)
            for item in thing:
                yield from self._parts(item, names)
        elif (key := (id(thing), names * isinstance(thing, types.ModuleType))) not in self.seen:
            self.seen[key] = thing
            if isinstance(thing, _CODE | types.CodeType) or inspect.isroutine(thing):
                yield from self._code(thing, names)
                return
            yield from self._parts(
                (type(thing), getattr(thing, "__dict__", {}).get("__wrapped__")), ()
            )
            if isinstance(thing, partial | enum.Enum) or type(thing).__hash__ not in (
                None,
                object.__hash__,
            ):
                yield from self._inside(thing, names)
            else:
                self._later.append((thing, names))

    def _members(self, members: Iterable[tuple[str, Any]], names: Used) -> Iterator[object]:
        for name, value in members:
            if isinstance(as_python(value), _CODE):
                yield from self._parts((name, value), names)
            elif name != "__file__":
                self._named.append((name, value, names))

    def _code(self, thing: Any, names: Used) -> Iterator[object]:
        if isinstance(thing, types.CodeType):
            yield from self._steps(thing, names)
        elif isinstance(thing, types.FunctionType) and self._follows(thing):
            code, scope = thing.__code__, thing.__globals__
            used = tuple(dict.fromkeys(names_used(code)))
            self._folders.add(os.path.dirname(code.co_filename))
            yield from self._parts(
                (code, thing.__defaults__, tuple((thing.__kwdefaults__ or {}).items())), used
            )
            cells = zip(code.co_freevars, map(contents, thing.__closure__ or ()), strict=True)
            yield from self._members([*cells, *((n, scope[n]) for n in used if n in scope)], used)
            self._later.append((dict(vars(thing)), used))
        elif isinstance(thing, types.ModuleType):
            if self._follows(thing) or is_installed(_file_of(thing) or ""):
                members = [(name, vars(thing)[name]) for name in names if name in vars(thing)]
                yield from self._members(members, names) if self._follows(thing) else ()
                self._later.append(([one for _, one in members if inspect.isfunction(one)], ()))
        elif isinstance(thing, type) and self._follows(thing):
            own = [pair for pair in sorted(vars(thing).items()) if not _UNPLAYED.fullmatch(pair[0])]
            yield from self._members(own, ())
            yield from self._parts((thing.__bases__, repr(vars(thing).get("__annotations__"))), ())
        elif isinstance(thing, staticmethod | classmethod | property | types.MethodType):
            inner = (getattr(thing, part, None) for part in ("__func__", "fget", "__self__"))
            yield from self._parts(tuple(inner), names)
        else:
            yield getattr(thing, "__qualname__", "")
            yield from self._parts(getattr(thing, "__wrapped__", None), ())
            if isinstance(thing, Knob) and (sheet := thing.default_digest()):
                self._later.append(([sheet], ()))
            if inspect.isfunction(thing) and is_installed(thing.__code__.co_filename):
                # An upgraded library is no edit, unless the games say so.
                self._later.append(([thing.__code__.co_code, repr(thing.__code__.co_names)], ()))

    def _steps(self, code: types.CodeType, names: Used) -> Iterator[object]:
        """By instruction, which leaves out docstrings, comments and the names of variables."""
        for step in _instructions(code):
            value = step.argval
            yield step.opname
            if step.opcode in dis.hasconst:
                yield from self._parts(code.co_consts[step.arg or 0], names)
            else:
                yield value if step.opcode in dis.hasname else step.arg
            if step.opname in ("STORE_GLOBAL", "STORE_ATTR") or (
                step.opname == "STORE_DEREF" and value in code.co_freevars
            ):
                self.assigned.add(value)
            elif step.opname == "IMPORT_NAME" and (module := self._import(value)):
                yield from self._parts(module, names)
            elif step.opname in ("BUILD_SET", "LOAD_GLOBAL"):
                self.uses_sets |= step.opname == "BUILD_SET" or value in ("set", "frozenset")

    def _import(self, name: str) -> types.ModuleType | None:
        with suppress(Exception):  # the bot will meet the same error, and be blamed
            spec = None if name in sys.modules else find_spec(name)
            if (
                spec
                and not is_users_file(spec.origin or "<frozen")
                and name.split(".")[0] != self._package
            ):
                return None
            if is_users(module := import_module(name)):
                self.imported[name] = module
            return module
        return None

    def _inside(self, thing: Any, names: Used) -> Iterator[object]:
        inner: Any
        if isinstance(thing, dict | list):
            inner = tuple(thing.items() if isinstance(thing, dict) else thing)
        elif isinstance(thing, set | frozenset):
            self.uses_sets |= isinstance(thing, set)
            inner = tuple(sorted(thing, key=repr))
        elif isinstance(thing, np.ndarray):
            inner = tuple(thing.flat) if thing.dtype == object else (thing.shape, thing.tobytes())
        elif hasattr(type(thing), "to_numpy"):  # a pandas table
            inner = (thing.to_numpy(), *map(list, getattr(thing, "axes", ())))
        else:
            try:
                made = thing.__reduce_ex__(4)
                inner = (
                    made
                    if isinstance(made, str)
                    else (*made[1:3], *map(tuple, filter(None, made[3:5])))
                )
            except Exception:  # a file or a lock, say
                inner = ()
        yield from self._parts(inner, names)

    def _files(self) -> Iterator[object]:
        """Any text may name a file of data."""
        for text in sorted(filter(_FILE_NAME.fullmatch, self.texts)):
            for path in sorted({os.path.abspath(os.path.join(one, text)) for one in self._folders}):
                with suppress(InputError):
                    yield from [read_bytes(Path(path))] if os.path.isfile(path) else ()


def _package_of(thing: Any) -> str:
    name = (
        thing.__name__ if isinstance(thing, types.ModuleType) else getattr(thing, "__module__", "")
    )
    return str(name).partition(".")[0]
