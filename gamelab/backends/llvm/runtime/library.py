"""Python's built-in functions and methods. Those that would be lazy give a whole list."""

import sys
from typing import Any

from gamelab.backends.llvm.runtime import containers, heap
from gamelab.backends.llvm.runtime.containers import in_any_order
from gamelab.backends.llvm.runtime.host import cached_call

# What Python's own `sum` adds to a float with compensation for rounding.
_COMPENSATES_FLOATS, _COMPENSATES_INTS = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


def itself(value: Any) -> Any:
    return value


def is_true(value: Any = False) -> bool:
    return not not value  # noqa: SIM208


def is_same(a: Any, b: Any) -> bool:
    return a is b


def has_items(holder: Any) -> bool:
    return len(holder) > 0


def always(value: Any) -> bool:
    return True


def is_in(holder: Any, wanted: Any) -> bool:
    return any(one == wanted for one in holder)


def is_kind(value: Any, kinds: Any) -> bool:
    return cached_call(issubclass, type(value), kinds)


def as_list(values: Any = ()) -> Any:
    return containers.as_list(values)


def as_tuple(values: Any = ()) -> Any:
    return containers.as_tuple(values)


def as_set(values: Any = ()) -> Any:
    return {one for one in in_any_order(values)}  # noqa: C416


def as_dict(pairs: Any = (), /, **more: Any) -> Any:
    table: dict[Any, Any] = {}
    dict_update(table, pairs, more)
    return table


def from_keys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420


def dict_update(table: Any, pairs: Any, more: Any = ()) -> None:
    for given in (pairs, more):
        for key, value in given.items() if type(given) is dict else given:
            table[key] = value


def dict_setdefault(table: Any, key: Any, value: Any = None) -> Any:
    if key not in table:
        table[key] = value
    return table[key]


def set_update(members: Any, others: Any) -> None:
    for one in in_any_order(others):
        members.add(one)


def list_count(items: Any, wanted: Any) -> int:
    count = 0
    for one in items:
        if one == wanted:
            count += 1
    return count


def list_reverse(items: Any) -> None:
    for at in range(len(items) // 2):
        items[at], items[-1 - at] = items[-1 - at], items[at]


def list_sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    """By insertion, as a game's lists are short."""
    keys = items.copy() if key is None else [key(one) for one in items]
    for end in range(1, len(items)):
        one, own, at = items[end], keys[end], end
        while at and (keys[at - 1] < own if reverse else own < keys[at - 1]):
            items[at], keys[at], at = items[at - 1], keys[at - 1], at - 1
        items[at], keys[at] = one, own


def in_order(values: Any, *, key: Any = None, reverse: Any = False) -> Any:
    items = list(in_any_order(values) if key is None else values)
    list_sort(items, key=key, reverse=reverse)
    return items


def _extreme(given: Any, key: Any, default: Any, most: bool) -> Any:
    values = given[0] if len(given) == 1 else given
    best = best_key = ...
    for one in in_any_order(values) if key is None else values:
        own = one if key is None else key(one)
        if best is ... or (best_key < own if most else own < best_key):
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
    return b if a < b else a


def total(values: Any, start: Any = 0) -> Any:
    lost = 0
    for one in in_any_order(values):
        after = start + one
        is_compensated = _COMPENSATES_FLOATS if type(one) is float else _COMPENSATES_INTS
        if is_compensated and type(start) is float:
            lost += start - after + one if abs(start) >= abs(one) else one - after + start
        start = after
    return start + lost if lost else start


def is_any(values: Any) -> bool:
    return any(one for one in in_any_order(values))


def are_all(values: Any) -> bool:
    return all(one for one in in_any_order(values))


def counted(first: Any, last: Any = None, step: Any = 1) -> Any:
    return [n for n in range(0 if last is None else first, first if last is None else last, step)]  # noqa: C416


def numbered(values: Any, start: Any = 0) -> Any:
    return [(start + at, one) for at, one in enumerate(values)]


def backwards(values: Any) -> Any:
    return list(values)[::-1]


def zipped(*given: Any, strict: Any = False) -> Any:
    columns = [containers.items_of(one) for one in given]
    lengths = [len(column) for column in columns]
    if strict and min(lengths) != max(lengths):
        raise ValueError("zip was given lists of different lengths")
    return [tuple(column[at] for column in columns) for at in range(min(lengths, default=0))]


def quotient(a: Any, b: Any) -> Any:
    return a // b, a % b


def combinations(iterable: Any, r: Any) -> Any:
    items = list(iterable)
    partial: list[tuple[Any, int]] = [((), 0)]
    for left in range(r - 1, -1, -1):
        partial = [
            ((*some, items[at]), at + 1)
            for some, first in partial
            for at in range(first, len(items) - left)
        ]
    return [some for some, _ in partial]


def permutations(iterable: Any, r: Any = None) -> Any:
    items = list(iterable)
    orders: list[tuple[int, ...]] = [()]
    for _ in range(len(items) if r is None else r):
        orders = [(*some, at) for some in orders for at in range(len(items)) if at not in some]
    return [tuple(items[at] for at in order) for order in orders]


def product(*given: Any, repeat: Any = 1) -> Any:
    rows: list[tuple[Any, ...]] = [()]
    for column in [list(one) for one in given] * repeat:
        rows = [(*row, one) for row in rows for one in column]
    return rows


def deep_copy(value: Any) -> Any:
    return heap.deep_copy(value)
