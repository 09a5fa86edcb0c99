"""Python's lazy built-ins, as generators. Each takes hold of its source when it is called."""

from collections.abc import Iterator
from typing import Any

from gamelab.backends.llvm.runtime import heap, tables


def iterate(values: Any) -> Iterator[Any]:
    return (one for one in values)


def following(values: Any, default: Any = ...) -> Any:
    if not heap.is_generator(values):
        raise TypeError("next takes an iterator")
    for one in values:
        return one
    if default is ...:
        raise StopIteration("next found nothing")
    return default


def is_in(values: Any, wanted: Any) -> bool:
    return any(one == wanted for one in values)


def entries(table: Any, part: int) -> Iterator[Any]:
    return _entries(table, part, tables.stamp(table))


def _entries(table: Any, part: int, stamp: int) -> Iterator[Any]:
    at = 0
    while stamp == tables.stamp(table):
        if at == heap.size(table):
            return
        if not tables.is_gap(table, at):
            yield tables.entry(table, at, part)
        at += 2
    raise RuntimeError("a dict gained or lost a key during a loop over it")


def numbered(iterable: Any, start: Any = 0) -> Iterator[Any]:
    return _numbered(iterate(iterable), start)


def _numbered(values: Any, start: Any) -> Iterator[Any]:
    for pair in enumerate(values, start):  # noqa: UP028 (only a loop has its own enumerate)
        yield pair


def backwards(values: Any) -> Iterator[Any]:
    items = values if heap.is_listed(values) or heap.is_instance(values) else tuple(values)
    return _backwards(items, len(items) - 1)


def _backwards(items: Any, at: int) -> Iterator[Any]:
    while 0 <= at and (at < len(items) or heap.is_instance(items)):  # noqa: SIM300
        yield items[at]
        at -= 1


def zipped(*given: Any, strict: Any = False) -> Iterator[Any]:
    return _zipped([iterate(one) for one in given], strict)


def _zipped(sources: list[Any], strict: Any) -> Iterator[Any]:
    while sources:
        row: list[Any] = []
        for source in sources:
            for one in source:
                row.append(one)
                break
            else:
                if strict and (row or any(True for rest in sources for _ in rest)):
                    raise ValueError("zip was given lists of different lengths")
                return
        yield tuple(row)


def mapped(function: Any, values: Any) -> Iterator[Any]:
    return (function(one) for one in values)


def filtered(test: Any, values: Any) -> Iterator[Any]:
    return (one for one in values if (one if test is None else test(one)))


def combinations(iterable: Any, r: Any) -> Iterator[Any]:
    items = list(iterable)
    partial: list[tuple[Any, int]] = [((), 0)]
    for left in range(r - 1, -1, -1):
        partial = [
            ((*some, items[at]), at + 1)
            for some, first in partial
            for at in range(first, len(items) - left)
        ]
    return (some for some, _ in partial)


def permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    items = list(iterable)
    orders: list[tuple[int, ...]] = [()]
    for _ in range(len(items) if r is None else r):
        orders = [(*some, at) for some in orders for at in range(len(items)) if at not in some]
    return (tuple(items[at] for at in order) for order in orders)


def product(*given: Any, repeat: Any = 1) -> Iterator[Any]:
    rows: list[tuple[Any, ...]] = [()]
    for column in [list(one) for one in given] * repeat:
        rows = [(*row, one) for row in rows for one in column]
    return iterate(rows)
