"""What each function that a game may call becomes: a builtin, a host call, or itself."""

import abc
import copy
import dataclasses
import enum
import inspect
import itertools
import math
import operator
from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.routines import CompileError
from gamelab.backends.llvm.runtime import (
    containers,
    counter,
    iterators,
    library,
    numbers,
    pcg,
    tables,
)
from gamelab.engine.dependencies import is_built_in, is_users
from gamelab.kit.piles import Piles
from gamelab.kit.sheets import Sheet

BUILTINS: dict[Any, Any] = {
    abs: numbers.absolute,
    all: library.are_all,
    any: library.is_any,
    bool: library.is_true,
    copy.copy: containers.shallow_copy,
    copy.deepcopy: library.deep_copy,
    Counter: counter.counter,
    dict: library.as_dict,
    dict.fromkeys: library.from_keys,
    divmod: library.quotient,
    enumerate: iterators.numbered,
    filter: iterators.filtered,
    float: numbers.to_float,
    int: numbers.to_int,
    isinstance: library.is_kind,
    iter: iterators.iterate,
    itertools.combinations: iterators.combinations,
    itertools.permutations: iterators.permutations,
    itertools.product: iterators.product,
    len: containers.length,
    list: containers.as_list,
    map: iterators.mapped,
    math.ceil: numbers.ceiling,
    math.floor: numbers.floor,
    math.sqrt: numbers.root,
    max: library.greatest,
    min: library.least,
    next: iterators.following,
    object.__init__: library.itself,
    reversed: iterators.backwards,
    round: numbers.rounded,
    set: library.as_set,
    sorted: library.in_order,
    sum: library.total,
    tuple: containers.as_tuple,
    type: containers.type_of,
    vars: containers.fields_of,
    zip: iterators.zipped,
}
FOR_TWO: dict[Any, Any] = {min: library.lesser, max: library.greater}


def _named(prefix: str) -> dict[str, Any]:
    modules = containers, counter, library, numbers, pcg, tables
    functions = {name: one for module in modules for name, one in vars(module).items()}
    return {n.removeprefix(prefix): f for n, f in functions.items() if n.startswith(prefix)}


_DICT = _named("dict_") | _named("table_")
METHODS: dict[int, dict[str, Any]] = {
    0: _named("int_"),
    v.LIST: _named("list_"),
    v.TUPLE: {name: _named("list_")[name] for name in ("count", "index")}
    | {"rotate": Piles.rotate},
    v.DICT: _DICT,
    v.SET: {n: _named("set_")[n] for n in ("add", "discard", "remove", "update")}
    | _named("table_"),
    v.WORDS: _named("rng_"),
}
COUNTER_METHODS = _DICT | _named("counter_")  # which only a game that has a Counter need compile
# For a class that does not write them.
USUAL_METHODS: dict[str, Any] = {
    "__init__": library.itself,
    "__eq__": library.is_same,
    "__bool__": library.always,
    "__contains__": iterators.is_in,
}
HAS_ITEMS = library.has_items
# Python would call these, and compiled code would not.
_UNCALLED = {
    *("__new__", "__getattr__", "__getattribute__", "__setattr__", "__ne__", "__reversed__"),
    *("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"),
    *("__del__", "__next__"),
}

_PURE = (
    *(issubclass, str, repr, ord, chr, pow, format, bin, hex, frozenset, range, Fraction),
    dataclasses.replace,
)
_GETTERS = (operator.attrgetter, operator.itemgetter)
UNCHANGING = (str, enum.Enum, frozenset, range, Fraction, Sheet, np.ndarray, type, *_GETTERS)


def is_frozen(kind: object) -> bool:
    """Whether it is a class whose objects never change."""
    if not isinstance(kind, type):
        return False
    if dataclasses.is_dataclass(kind):
        return kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return issubclass(kind, enum.Enum) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def fields_of(value: Any) -> dict[str, Any]:
    """Of an object that never changes."""
    if dataclasses.is_dataclass(value):
        return {one.name: getattr(value, one.name, None) for one in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_fields") else {"value": value.value}


def check_class(owner: type) -> None:
    """Of a class whose objects are to live on the heap."""
    for parent in filter(is_users, owner.__mro__):
        if name := min(_UNCALLED & vars(parent).keys(), default=""):
            raise CompileError(f"{parent.__name__}.{name} cannot be compiled. Use a plain method")
    if type(owner) not in (type, abc.ABCMeta) or inspect.isabstract(owner):
        raise CompileError(f"{owner.__name__} is abstract, or has a metaclass. Use a plain class")


def is_pure(called: Any) -> bool:
    """Whether its answer depends only on its arguments. A cache says that it does."""
    is_maths = inspect.isbuiltin(called) and called.__module__ in ("math", "_operator")
    is_marked = hasattr(called, "cache_info") or getattr(called, "is_pure", False) is True
    is_listed = any(called is one for one in (*_PURE, *_GETTERS))
    # Two objects with no == of their own must not be taken for one.
    is_record = is_frozen(called) and (
        issubclass(called, enum.Enum) or called.__eq__ is not object.__eq__
    )
    is_texts = getattr(called, "__objclass__", None) is str
    return is_maths or is_marked or is_listed or is_record or is_texts


def is_compilable(called: object) -> bool:
    if isinstance(called, type):
        parents = called.__mro__[1:-1]
        plain = all(is_users(one) or one.__module__ in ("abc", "typing") for one in parents)
        return is_built_in(called) or (is_users(called) and plain and not is_frozen(called))
    is_function = inspect.isfunction(called) and called.__code__.co_filename != "<string>"
    return is_function and (is_users(called) or is_built_in(called))


def advice(called: object, name: str) -> str:
    home = str(
        getattr(called, "__module__", None) or type(getattr(called, "__self__", 0)).__module__
    )
    if "random" in home:
        instead = "Take all luck from the game's rng, or the bot's"
    elif home.startswith(("numpy", "pandas", "scipy")):
        instead = "Use lists and loops; or work it out in a function marked @functools.cache"
    elif home.startswith("collections"):
        instead = "Use a list, a Counter, or a dict with .get or .setdefault"
    elif any(called is one for one in (getattr, setattr, hasattr, vars)):
        instead = "Name the attribute, or keep a dict of values or of methods"
    elif called is breakpoint or home in ("pdb", "bdb"):
        instead = "Take it out when you have finished with it"
    elif is_frozen(called):
        instead = "Take eq=False off it, or frozen=True"
    elif isinstance(called, type):
        instead = "Use a class of your own, whose parents are your own too"
    else:
        instead = (
            "If its answer depends only on its arguments, call it from a function marked "
            "@functools.cache, and give that tuples in place of lists"
        )
    return f"{name} cannot be compiled. {instead}"
