"""Users' own functions: loading them from files, telling their versions apart, compiling them."""

import hashlib
import inspect
import os
import re
import sys
import sysconfig
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from numba.core.dispatcher import Dispatcher

from gamelab.engine.bots import Bot, first_line
from gamelab.engine.errors import InputError, brief, unknown
from gamelab.engine.files import locate, read_text
from gamelab.engine.jit import users_kernel
from gamelab.engine.knobs import Knob

COMPILED_MARK = "_gamelab_compiled"

_LIBRARIES = (
    *{sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")},
    str(Path(__file__).parent.parent) + os.sep,
    "<frozen",
)


def is_reference(text: str) -> bool:
    return re.fullmatch(r".+\.py:\w+", text.strip(), re.IGNORECASE) is not None


def load(reference: str, folder: Path | None) -> tuple[Any, str]:
    """What `file.py:name` names, read afresh, and the file's text."""
    file, _, name = reference.strip().rpartition(":")
    path = locate(file, folder)
    source = read_text(path)
    # Left out of sys.modules, it is sent to workers by value, so they need no copy of the file.
    module = types.ModuleType(f"gamelab_file_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except InputError:
        raise
    except Exception as error:
        frames = [f.lineno for f in inspect.trace() if f.filename == str(path)]
        line = frames[-1] if frames else getattr(error, "lineno", "?")
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(path.parent))
        del sys.modules[module.__name__]
    offered = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    if name not in vars(module):
        raise unknown("name", name, offered, f"in {path}")
    return vars(module)[name], source


def _is_users(thing: Any) -> bool:
    if isinstance(thing, types.FunctionType):
        return not thing.__code__.co_filename.startswith(_LIBRARIES)
    module = thing if isinstance(thing, types.ModuleType) else sys.modules.get(thing.__module__)
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return file is not None and not file.startswith(_LIBRARIES)


def _names_used(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_used(constant)


def _parts(thing: Any, seen: dict[int, Any], names: tuple[str, ...] = ()) -> Iterator[object]:
    """What decides how `thing` behaves: its code, and the user's code and values that it names."""
    if isinstance(thing, Dispatcher):
        thing = thing.py_func
    if thing is None or isinstance(thing, bool | int | float | str | bytes | np.generic | range):
        yield thing
        return
    if isinstance(thing, tuple):
        yield len(thing)
        for item in thing:
            yield from _parts(item, seen)
        return
    if id(thing) in seen and not isinstance(thing, types.ModuleType):
        return
    seen[id(thing)] = thing
    inner: Any = ()
    if isinstance(thing, types.CodeType):
        yield thing.co_code, thing.co_names
        inner = thing.co_consts
    elif isinstance(thing, types.FunctionType) and _is_users(thing):
        used = tuple(dict.fromkeys(_names_used(thing.__code__)))
        cells = [_contents(cell) for cell in thing.__closure__ or ()]
        for value in (*cells, *(thing.__globals__[n] for n in used if n in thing.__globals__)):
            yield from _parts(value, seen, used)
        inner = (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
    elif isinstance(thing, types.ModuleType):
        if _is_users(thing):
            members = (vars(thing).get(name) for name in names)
            inner = tuple(m for m in members if not isinstance(m, types.ModuleType))
    elif isinstance(thing, type) and _is_users(thing):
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
    elif _is_users(type(thing)) or type(thing).__module__.startswith("gamelab"):
        inner = (type(thing), dict(getattr(thing, "__dict__", {})))
    else:
        inner = getattr(thing, "__wrapped__", type(thing))
    yield from _parts(inner, seen)


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def version_of(game: type) -> str:
    return fingerprint(game) if _is_users(game) else str(getattr(game, "version", 1))


def fingerprint(thing: Any) -> str:
    """A version for a user's function or class, which changes when it or a helper is edited."""
    digest = hashlib.sha256()
    for part in _parts(thing, {}):
        digest.update(repr(part).encode())
    return digest.hexdigest()[:12]


def pack(thing: Any, codes: Iterable[Any]) -> bytes:
    """`thing` for another process, with the users' `codes` in it by value and not by name.

    A worker may lack the user's files, or have imported them before an edit.
    """
    seen: dict[int, Any] = {}
    for code in codes:
        list(_parts(code, seen))
    kinds = types.FunctionType | types.ModuleType | type
    homes = {
        inspect.getmodule(part)
        for part in seen.values()
        if isinstance(part, kinds) and _is_users(part)
    }
    by_value = cloudpickle.list_registry_pickle_by_value()
    modules = [home for home in homes if home and home.__name__ not in by_value]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise InputError(
            f"Your bot or game cannot be sent to other processes ({error}). Use jobs=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def wants_memory(code: Callable[..., Any]) -> bool:
    function = getattr(code, "__code__", None)
    if function is None:
        return "memory" in inspect.signature(code).parameters
    return "memory" in function.co_varnames[: function.co_argcount + function.co_kwonlyargcount]


def bot_from(code: Any, source: str = "") -> Bot:
    """A user's function as a bot. Its keywords with plain defaults are its parameters."""
    if not callable(code) or isinstance(code, type):
        raise InputError(f"A bot is a function (view, actions, rng), not {brief(code)}.")
    if isinstance(code, partial) and not code.args:
        with suppress(InputError):  # if it only sets parameters, it is a variant of one bot
            bot = bot_from(code.func, source)
            return replace(bot, values={k: bot.param(k).check(v) for k, v in code.keywords.items()})
    named = code.func if isinstance(code, partial) else code
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    signature = inspect.signature(code)
    try:
        signature.bind(None, None, None, **({"memory": {}} if wants_memory(code) else {}))
    except TypeError:
        raise InputError(
            f"The bot {name} must take (view, actions, rng), but it takes {signature}."
        ) from None
    params = {
        param.name: Knob(param.default)
        for param in list(signature.parameters.values())[3:]
        if isinstance(param.default, bool | int | float | str)
    }
    kind: Any = "compiled" if getattr(code, COMPILED_MARK, False) else "python"
    return Bot(name, code, kind, fingerprint(code), first_line(named), params, source=source)


def _with_moves(constant: Any, moves: Mapping[str, int]) -> Any:
    if isinstance(constant, types.CodeType):
        return constant.replace(co_consts=tuple(_with_moves(c, moves) for c in constant.co_consts))
    if isinstance(constant, tuple) and all(isinstance(c, str) and c in moves for c in constant):
        return tuple(moves[text] for text in constant)
    return moves.get(constant, constant) if isinstance(constant, str) else constant


def texts_in(function: Any) -> set[str]:
    """Every piece of text in a function and its helpers, any of which may be a move."""
    return {part for part in _parts(function, {}, ()) if isinstance(part, str)}


def as_kernel(function: Any, moves: Mapping[str, int], copies: dict[int, Any] | None = None) -> Any:
    """A copy of a user's function, and of the helpers that it calls now, ready to compile.

    Numba would hold on to a helper's first definition; a fresh copy of each gets today's.
    Text that is one of `moves`, such as "pass", becomes that move's number.
    """
    function = function.py_func if isinstance(function, Dispatcher) else function
    copies = {} if copies is None else copies
    if not isinstance(function, types.FunctionType) or not _is_users(function):
        return _with_moves(function, moves)
    if id(function) not in copies:
        scope = dict(function.__globals__)
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        code = _with_moves(function.__code__, moves)
        copy = types.FunctionType(code, scope, None, function.__defaults__, cells)
        copy.__doc__ = function.__doc__
        copies[id(function)] = users_kernel(copy)
        for name in set(_names_used(code)) & set(scope):
            scope[name] = as_kernel(scope[name], moves, copies)
        for cell, old in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = as_kernel(_contents(old), moves, copies)
    return copies[id(function)]


def will_not_compile(what: str, error: Exception) -> InputError:
    """Numba's message, cut down to the cause and the user's own line."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    noise: tuple[str, ...] = (
        "Failed in nopython",
        "No implementation of function Function(<function",
        ">>>",
    )
    noise += ("There are", "- Of which", "Overload in", "With argument", "Rejected as", "Typing")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith(noise)), lines[0])
    cause = cause[:300]
    place = re.search(r'File "([^"]+)", line (\d+)', text)
    where = f" ({Path(place[1]).name}, line {place[2]})" if place else ""
    return InputError(f"{what} does not compile{where}: {cause}")
