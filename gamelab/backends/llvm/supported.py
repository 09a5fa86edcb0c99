"""What each function that a game may call becomes: a builtin, a host call, or itself."""

import copy
import dataclasses
import enum
import inspect
import itertools
import math
import operator
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import containers, library, numbers, operators, pcg
from gamelab.engine.dependencies import is_built_in, is_users
from gamelab.kit.sheets import Sheet

BUILTINS: dict[Any, Any] = {
    abs: numbers.absolute,
    all: library.are_all,
    any: library.is_any,
    bool: library.is_true,
    copy.copy: containers.list_copy,
    copy.deepcopy: library.deep_copy,
    dict: library.as_dict,
    dict.fromkeys: library.from_keys,
    divmod: library.quotient,
    enumerate: library.numbered,
    float: numbers.to_float,
    int: numbers.to_int,
    isinstance: library.is_kind,
    iter: library.itself,
    itertools.combinations: library.combinations,
    itertools.permutations: library.permutations,
    itertools.product: library.product,
    len: containers.length,
    list: library.as_list,
    math.ceil: numbers.ceiling,
    math.floor: numbers.floor,
    math.sqrt: numbers.root,
    max: library.greatest,
    min: library.least,
    object.__init__: library.itself,
    range: library.counted,
    reversed: library.backwards,
    round: numbers.rounded,
    set: library.as_set,
    sorted: library.in_order,
    sum: library.total,
    tuple: library.as_tuple,
    type: containers.type_of,
    vars: containers.fields_of,
    zip: library.zipped,
}
FOR_TWO: dict[Any, Any] = {min: library.lesser, max: library.greater}


def _named(prefix: str) -> dict[str, Any]:
    functions = vars(containers) | vars(library) | vars(pcg) | vars(numbers)
    return {n.removeprefix(prefix): f for n, f in functions.items() if n.startswith(prefix)}


_ANY_HOLDER = {"copy": containers.list_copy, "clear": containers.list_clear}
METHODS: dict[int, dict[str, Any]] = {
    0: _named("int_"),
    v.LIST: _named("list_"),
    v.TUPLE: {name: _named("list_")[name] for name in ("count", "index")},
    v.DICT: _named("dict_") | _ANY_HOLDER,
    v.SET: {n: _named("set_")[n] for n in ("add", "discard", "remove", "update")} | _ANY_HOLDER,
    v.WORDS: _named("rng_"),
}
# For a class that does not write them.
USUAL_METHODS: dict[str, Any] = {
    "__eq__": library.is_same,
    "__bool__": library.always,
    "__contains__": library.is_in,
}
SAME_FIELDS, HAS_ITEMS = operators.same_fields, library.has_items

_PURE = (issubclass, str, repr, ord, chr, pow, format, bin, hex, frozenset, Fraction)
_GETTERS = (operator.attrgetter, operator.itemgetter)
UNCHANGING = (str, enum.Enum, frozenset, range, Fraction, Sheet, np.ndarray, type, *_GETTERS)


def is_frozen(kind: object) -> bool:
    """Whether it is a class whose objects never change."""
    if not isinstance(kind, type):
        return False
    if dataclasses.is_dataclass(kind):
        return kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return issubclass(kind, enum.Enum) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def is_pure(called: Any) -> bool:
    """Whether its answer depends only on its arguments. A cache says that it does."""
    is_maths = inspect.isbuiltin(called) and called.__module__ in ("math", "_operator")
    is_marked = hasattr(called, "cache_info") or getattr(called, "is_pure", False) is True
    is_listed = any(called is one for one in (*_PURE, *_GETTERS))
    return is_maths or is_marked or is_listed or is_frozen(called)


def is_compilable(called: object) -> bool:
    if isinstance(called, type):
        parents = called.__mro__[1:-1]
        plain = all(is_users(one) or one.__module__ in ("abc", "typing") for one in parents)
        return is_built_in(called) or (is_users(called) and plain)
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
        instead = "Use a list, or a dict with .get(key, 0)"
    elif any(called is one for one in (getattr, setattr, hasattr)):
        instead = "Name the attribute, or keep a dict of values or of functions"
    elif called is next:
        instead = "Give it a generator, written out in the call"
    else:
        instead = "If its answer depends only on its arguments, wrap it in @functools.cache"
    return f"{name} cannot be compiled. {instead}"
