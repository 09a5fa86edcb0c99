"""`collections.Counter`, in what it adds to a dict. A method that ends in _ serves an operator."""

from collections.abc import Iterator
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, operators, tables


def counter(counted: Any = (), /, **more: Any) -> Any:
    counts = heap.new_table(v.COUNTER, 0, v.SCANNED)
    _add(counts, counted, 1)
    _add(counts, more, 1)
    return counts


def _add(counts: Any, counted: Any, sign: int) -> None:
    if heap.is_mapping(counted):
        is_copy = sign == 1 and not counts
        for key, count in counted.items():
            counts[key] = count if is_copy else counts[key] + sign * count
    elif counted is not None:
        for key in counted:
            counts[key] += sign


def counter_update(counts: Any, counted: Any) -> None:
    _add(counts, counted, 1)


def counter_subtract(counts: Any, counted: Any) -> None:
    _add(counts, counted, -1)


def counter_total(counts: Any) -> Any:
    return sum(counts.values())


def counter_elements(counts: Any) -> Iterator[Any]:
    return (key for key, count in counts.items() for _ in range(count))


def counter_most_common(counts: Any, n: Any = None) -> Any:
    pairs = sorted(counts.items(), key=lambda pair: pair[1], reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]


def counter_summed_(a: Any, b: Any, sign: int) -> Any:
    return counter_added_(tables.table_copy(a), b, sign)


def counter_added_(counts: Any, other: Any, sign: int) -> Any:
    """In place, for + and -. Only counts above zero are kept."""
    _add(counts, other, sign)
    for key in [key for key, count in counts.items() if not count > 0]:
        del counts[key]
    return counts


def counter_ordered_(a: Any, b: Any, relation: int) -> bool:
    if relation >= operators.GREATER:
        a, b = b, a
    is_within = all(a[key] <= b[key] for counts in (a, b) for key in counts)
    return is_within and (relation & 1 == 1 or a != b)


def counter_same_(a: Any, b: Any) -> bool:
    return all(a[key] == b[key] for counts in (a, b) for key in counts)
