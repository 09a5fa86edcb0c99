"""All that a user's function or class depends on: its code, and the values that it names."""

import copyreg
import dataclasses
import enum
import inspect
import os
import re
import sys
import types
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial, partialmethod, singledispatchmethod
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.code_summary import constants_of, summary_of
from gamelab.engine.knobs import Knob
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import read_bytes
from gamelab.inputs.ownership import is_installed, is_ours, is_users_file
from gamelab.jit.compiler import as_python

_WRAPPER = staticmethod | classmethod | property | types.MethodType | cached_property
_WRAPPER |= partial | partialmethod | singledispatchmethod
_WRAPPED: tuple[str, ...] = ("__func__", "__self__", "__wrapped__", "fget", "fset", "fdel")
_WRAPPED += ("func", "args", "keywords", "dispatcher", "registry")  # of functools's
_CODE = types.FunctionType | types.ModuleType | type | _WRAPPER
_PLAIN = (bool, int, float, complex, bytes, range, slice, types.NoneType)
_FILE_NAME = re.compile(r"[^\0\n]{1,250}\.[A-Za-z]\w{0,9}")
_OPTIONS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")  # of a dataclass,
_FIELD = ("name", "default", "default_factory", "init", "repr", "compare", "hash", "kw_only")


def _file_of(code: object) -> str | None:
    """None for code with no file to it, such as a notebook's."""
    if isinstance(code, types.FunctionType):
        return code.__code__.co_filename
    module = code if isinstance(code, types.ModuleType) else sys.modules.get(code.__module__)
    if module is None or module.__name__ == "__main__":
        return None
    folders = iter(vars(module).get("__path__") or ["<frozen"])
    return vars(module).get("__file__") or next(folders)


def is_users(code: object) -> bool:
    """Of a function, class or module."""
    return (file := _file_of(code)) is None or is_users_file(file)


def is_built_in(code: object) -> bool:
    return isinstance(code, types.FunctionType | type) and is_ours(_file_of(code) or "")


def contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def named_by(function: types.FunctionType) -> dict[str, Any]:
    """The outer variables and globals that it uses."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    scope, names = function.__globals__, summary_of(function).names
    found = {name: contents(cell) for name, cell in sorted(cells, key=lambda pair: pair[0])}
    return found | {name: scope[name] for name in names if name in scope}


class Dependencies:
    """`fixed` describes its code and constants. `loose` describes what can change as it plays,
    which may be a table that was edited or only a cache that has filled."""

    def __init__(self, root: object) -> None:
        self.seen: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # of each that is seen, by id
        self.functions: list[types.FunctionType] = []  # the user's, in the order that they are met
        self.texts, self.attributes, self.assigned = set[str](), set[str](), set[str]()
        self.imported: dict[str, types.ModuleType] = {}  # the user's modules, inside functions
        self.uses_sets, self.has_source = False, True
        self._root, self._package = root, _package_of(getattr(root, "func", root))
        self._folders = {""}
        self._named: deque[tuple[str, Any]] = deque()
        self._later: deque[Any] = deque()
        self._unread: dict[types.ModuleType, set[str]] = {}  # the names in each that nothing uses
        self.fixed, self.loose = [*self._parts(root), *self._constants()], list[object]()
        while self._later:
            self.loose += self._inside(self._later.popleft())
            if not self._later:
                self.loose += self._constants()
        self.loose += self._files()

    def modules(self) -> set[types.ModuleType]:
        """The user's modules that its code is in."""
        kinds = types.FunctionType | types.ModuleType | type
        own = (one for one in self.seen.values() if isinstance(one, kinds) and is_users(one))
        homes = (one if inspect.ismodule(one) else sys.modules.get(one.__module__) for one in own)
        return {home for home in homes if home and is_users(home)}

    def _constants(self) -> Iterator[object]:
        """Named values wait until the code is read, which shows the names that it assigns to."""
        while self._named or self._name_modules_members():
            name, value = self._named.popleft()
            yield name
            if name in self.assigned:
                self._later.append([value])
            else:
                yield from self._parts(value)

    def _name_modules_members(self) -> bool:
        """A module may be handed round, so any attribute that the code reads may be of it."""
        for module, unread in self._unread.items():
            members = [(name, vars(module)[name]) for name in sorted(unread & self.attributes)]
            unread -= self.attributes
            if self._follows(module):
                self._named += members
            elif functions := [one for _, one in members if inspect.isfunction(one)]:
                self._later.append(functions)
        return bool(self._named)

    def _follows(self, code: object) -> bool:
        """pip may have installed the root's own package."""
        is_its_own = _package_of(code) == self._package and is_installed(_file_of(code) or "")
        return is_users(code) or is_its_own

    def _parts(self, value: object) -> Iterator[object]:
        value = as_python(value)
        if isinstance(value, str | os.PathLike):
            self.texts.add(text := value[:] if isinstance(value, str) else str(value))
            yield text
        if type(value) in _PLAIN or isinstance(value, np.generic):
            yield value
        elif type(value) is tuple:
            yield len(value)
            for item in value:
                yield from self._parts(item)
        elif id(value) in self.seen:
            yield "again", self._numbers[id(value)]
        elif type(value) is not str and not isinstance(value, os.PathLike):
            self._numbers[id(value)], self.seen[id(value)] = len(self.seen), value
            yield from self._new(value)

    def _new(self, value: object) -> Iterator[object]:
        if isinstance(value, types.FunctionType) and self._follows(value):
            yield from self._function(value)
        elif isinstance(value, type) and self._follows(value):
            yield from self._class(value)
        elif isinstance(value, types.ModuleType):
            if self._follows(value) or is_installed(_file_of(value) or ""):
                self._unread[value] = {name for name in vars(value) if not name.startswith("__")}
        elif isinstance(value, Knob):  # its value is in each setting, but its sheet may be edited
            self._later.append([value.default_digest()])
        elif isinstance(value, _CODE | types.BuiltinFunctionType) or hasattr(value, "cache_info"):
            yield getattr(value, "__qualname__", "")
            inner = () if isinstance(value, type) else _WRAPPED
            yield from self._parts(tuple(getattr(value, name, None) for name in inner))
            if inspect.isfunction(value) and is_installed(value.__code__.co_filename):
                # An upgraded library is no edit, unless the games say so.
                self._later.append([summary_of(value).digest])
        else:
            yield from self._parts(type(value))
            by_value = type(value).__hash__ not in (None, object.__hash__)
            if by_value and type(value) is not types.MappingProxyType:  # which is, from Python 3.12
                yield from self._inside(value)
            else:
                self._later.append(value)

    def _members(self, members: Mapping[str, Any]) -> Iterator[object]:
        for name, value in members.items():
            if isinstance(as_python(value), _CODE):
                yield name
                yield from self._parts(value)
            elif name != "__file__":
                self._named.append((name, value))

    def _function(self, function: types.FunctionType) -> Iterator[object]:
        own, named = summary_of(function), named_by(function)
        self.functions.append(function)
        self._folders.add(os.path.dirname(function.__code__.co_filename))
        self.texts.update(texts_in(tuple(constants_of(function))))
        self.attributes |= own.attributes
        self.assigned |= own.assigned
        self.uses_sets |= own.makes_sets
        self.has_source &= own.has_source
        yield own.digest
        yield from self._parts((function.__defaults__, *(function.__kwdefaults__ or {}).items()))
        imported = {name: self._import(name, function) for name in own.imports}
        yield from self._members(named | {name: one for name, one in imported.items() if one})
        self._later.append(dict(vars(function)))
        # A name that is worked out in play may be any in the module.
        if {"getattr", "vars"} & {*own.names}:
            modules = (one for one in named.values() if inspect.ismodule(one))
            self.attributes.update(*(vars(one) for one in modules if self._follows(one)))
        if {"globals", "eval"} & {*own.names}:
            scope = sorted(function.__globals__.items())
            self._later.append([pair for pair in scope if inspect.isfunction(pair[1])])

    def _class(self, kind: type) -> Iterator[object]:
        members = {name: one for name, one in vars(kind).items() if self._plays(kind, name, one)}
        if issubclass(kind, enum.Enum):
            values: Any = kind.__members__
            members = {name: one for name, one in members.items() if name not in values}
            members.update(values)
        # Piles, and an enum's members, are used in the order that they are written.
        yield [name for name, one in members.items() if not isinstance(one, _CODE | Knob)]
        yield from self._members(dict(sorted(members.items())))
        yield from self._parts((kind.__bases__, type(kind)))
        if dataclasses.is_dataclass(kind):
            options = kind.__dataclass_params__  # type: ignore[attr-defined]
            yield [getattr(options, name) for name in _OPTIONS]
            for field in dataclasses.fields(kind):
                yield from self._parts(tuple(getattr(field, name) for name in _FIELD))

    def _plays(self, kind: type, name: str, member: Any) -> bool:
        """Whether a member can change play. What Python adds to a class differs by version."""
        if name == "bots":  # which have versions of their own
            return kind not in getattr(self._root, "__mro__", ())
        is_special = re.fullmatch(r"_\w+_" if issubclass(kind, enum.Enum) else r"__\w+__", name)
        if not is_special or name == "__match_args__":
            return name != "_abc_impl"
        function = inspect.unwrap(getattr(member, "__func__", member))
        if not inspect.isfunction(function) or name.startswith("__annotate"):
            return False
        return self._follows(function) and not _is_generated(function)

    def _import(self, name: str, function: types.FunctionType) -> types.ModuleType | None:
        with suppress(Exception):  # the code will meet the same error, and be blamed
            name = resolve_name(name, function.__globals__.get("__package__"))
            top = name.partition(".")[0]
            origin = top != self._package and top not in sys.modules and find_spec(top).origin  # type: ignore[union-attr]
            if origin and not is_users_file(origin):  # a library, which may be slow to import
                return None
            if self._follows(module := import_module(name)):
                self.imported |= {name: module} if is_users(module) else {}
                return module
        return None

    def _inside(self, value: Any) -> Iterator[object]:
        inner: Any = ()
        if isinstance(value, enum.Enum):
            own = (pair for pair in vars(value).items() if not re.fullmatch(r"_\w+_", pair[0]))
            inner = value.name, value.value, *own
        elif type(value) in (dict, types.MappingProxyType):
            inner = tuple(value.items())
        elif type(value) is list:
            inner = tuple(value)
        elif isinstance(value, set | frozenset):
            self.uses_sets |= isinstance(value, set)
            inner = tuple(sorted(value, key=ascii))
        elif isinstance(value, np.ndarray):
            data = tuple(value.flat) if value.dtype == object else value.tobytes()
            inner = value.shape, str(value.dtype), data
        elif hasattr(type(value), "to_numpy"):  # a pandas table
            inner = (value.to_numpy(), *map(list, getattr(value, "axes", ())))
        else:
            with suppress(Exception):  # a file or a lock, say
                reducer = copyreg.dispatch_table.get(type(value))  # type: ignore[attr-defined]
                made = reducer(value) if reducer else value.__reduce_ex__(4)
                items = map(tuple, filter(None, made[3:5]))
                inner = made if isinstance(made, str) else (*made[1:3], *items)
        yield from self._parts(inner)

    def _files(self) -> Iterator[object]:
        """Any text may name a file of data."""
        for text in sorted(filter(_FILE_NAME.fullmatch, self.texts)):
            for path in sorted({os.path.abspath(os.path.join(one, text)) for one in self._folders}):
                with suppress(InputError):
                    yield from [read_bytes(Path(path))] if os.path.isfile(path) else ()


def texts_in(value: object) -> Iterator[str]:
    """Text, or any within a constant that holds several."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | frozenset | np.ndarray):
        for item in value.ravel().tolist() if isinstance(value, np.ndarray) else value:
            yield from texts_in(item)


def _is_generated(method: types.FunctionType) -> bool:
    """By `dataclass` or `namedtuple`, from fields that are hashed instead."""
    is_dataclasses = method.__code__.co_qualname.startswith("__create_fn__")
    return is_dataclasses or method.__globals__.get("__name__", "").startswith("namedtuple_")


def _package_of(code: object) -> str:
    name = code.__name__ if isinstance(code, types.ModuleType) else getattr(code, "__module__", "")
    return str(name).partition(".")[0]
