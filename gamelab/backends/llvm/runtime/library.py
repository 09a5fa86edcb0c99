"""Python's built-in functions and methods."""

import sys
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, tables
from gamelab.backends.llvm.runtime.containers import in_any_order
from gamelab.backends.llvm.runtime.host import cached_call, constant
from gamelab.backends.llvm.runtime.words import slow

_RUN = 16
# What Python's own `sum` adds to a float with compensation for rounding.
_COMPENSATES_FLOATS, _COMPENSATES_INTS = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


def itself(value: Any) -> Any:
    return value


def is_true(value: Any = False) -> bool:
    return not not value  # noqa: SIM208


def is_same(a: Any, b: Any) -> Any:
    return a is b or NotImplemented


def has_items(holder: Any) -> bool:
    return len(holder) > 0


def always(value: Any) -> bool:
    return True


def is_kind(value: Any, kinds: Any) -> bool:
    return cached_call(issubclass, type(value), constant(kinds))


def as_set(values: Any = ()) -> Any:
    return {one for one in in_any_order(values)}  # noqa: C416


def as_dict(pairs: Any = (), /, **more: Any) -> Any:
    table: dict[Any, Any] = {}
    dict_update(table, pairs)
    dict_update(table, more)
    return table


def from_keys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420


def dict_update(table: Any, pairs: Any) -> None:
    for key, value in tables.listed(pairs, tables.PAIRS) if heap.is_mapping(pairs) else pairs:
        table[key] = value


def dict_setdefault(table: Any, key: Any, value: Any = None) -> Any:
    if key not in table:
        table[key] = value
    return table[key]


def set_update(members: Any, others: Any) -> None:
    for one in in_any_order(others):
        members.add(one)


def list_reverse(items: Any) -> None:
    for at in range(len(items) // 2):
        items[at], items[-1 - at] = items[-1 - at], items[at]


def list_sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    keys = items.copy() if key is None else [key(one) for one in items]
    for end in range(len(items)):  # by insertion, in short runs
        one, own, at = items[end], keys[end], end
        while at % _RUN and (keys[at - 1] < own if reverse else own < keys[at - 1]):
            items[at], keys[at], at = items[at - 1], keys[at - 1], at - 1
        items[at], keys[at] = one, own
    run = _RUN
    while run < len(items):
        for first in range(0, len(items) - run, 2 * run):
            _merge(items, keys, first, run, reverse)
        run *= 2


@slow
def _merge(items: Any, keys: Any, at: int, run: int, reverse: Any) -> None:
    right, end = at + run, min(at + 2 * run, len(items))
    for one, own in zip(items[at:right], keys[at:right], strict=True):
        while right < end and (own < keys[right] if reverse else keys[right] < own):
            items[at], keys[at], at, right = items[right], keys[right], at + 1, right + 1
        items[at], keys[at], at = one, own, at + 1


def in_order(values: Any, *, key: Any = None, reverse: Any = False) -> Any:
    items = list(in_any_order(values) if key is None else values)
    list_sort(items, key=key, reverse=reverse)
    for at in range(1, len(items) if heap.kind(values) == v.SET else 0):
        if not (items[at] < items[at - 1] if reverse else items[at - 1] < items[at]):
            raise TypeError("a set has no order of its own, and some of these tie. Use a list")
    return items


def _extreme(given: Any, key: Any, default: Any, most: bool) -> Any:
    values = given[0] if len(given) == 1 else given
    best = best_key = ...
    for one in in_any_order(values) if key is None else values:
        own = one if key is None else key(one)
        if best is ... or (own > best_key if most else own < best_key):
            best, best_key = one, own
    if best is ... and default is ...:
        raise ValueError("there is nothing to choose from")
    return default if best is ... else best


def least(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _extreme(given, key, default, False)


def greatest(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _extreme(given, key, default, True)


def lesser(a: Any, b: Any) -> Any:
    return b if b < a else a


def greater(a: Any, b: Any) -> Any:
    return b if b > a else a


def total(values: Any, start: Any = 0) -> Any:
    lost = 0
    for one in in_any_order(values):
        after = start + one
        if heap.is_float(one) and heap.kind(values) == v.SET:
            raise TypeError("a set has no order of its own, and floats add up by order. Sort it")
        is_compensated = _COMPENSATES_FLOATS if heap.is_float(one) else _COMPENSATES_INTS
        if is_compensated and heap.is_float(start) and heap.is_float(after):
            lost += start - after + one if abs(start) >= abs(one) else one - after + start
        start = after
    return start + lost if lost else start


def is_any(values: Any) -> bool:
    return any(one for one in in_any_order(values))


def are_all(values: Any) -> bool:
    return all(one for one in in_any_order(values))


def quotient(a: Any, b: Any) -> Any:
    return a // b, a % b


def deep_copy(value: Any) -> Any:
    return heap.deep_copy(value, 1)
