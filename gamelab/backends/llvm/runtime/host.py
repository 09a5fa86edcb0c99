"""Asking Python, once, about what never changes: a card's cost, or the words in some text.

Each answer is kept, so text and cards behave exactly as they do in Python, at a lookup's cost.
"""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import linked, unlinked
from gamelab.backends.llvm.runtime import heap
from gamelab.backends.llvm.runtime.heap import kind
from gamelab.backends.llvm.runtime.words import M, call_python, shift_right, slow

RAW = True


@slow
def cached_call(host_call: Any, first: Any, second: Any) -> Any:
    """The arguments must be constants, or UNSET if there are fewer."""
    place = v.RECENT + 4 * (host_call * 149 + first + second * 43 & (1 << v.RECENT_BITS) - 1)
    if M[place] == host_call and M[place + 1] == first and M[place + 2] == second:
        return M[place + 3]
    return _recall(host_call, first, second, place)


@slow
def _recall(host_call: Any, first: Any, second: Any, place: int) -> Any:
    answer = _look_up(host_call, first, second)
    M[place], M[place + 1], M[place + 2], M[place + 3] = host_call, first, second, answer
    return answer


def _look_up(host_call: Any, first: Any, second: Any) -> Any:
    mixed = host_call * 0x2545F4914F6CDD1D + first * 0x5851F42D4C957F2D + second
    at = shift_right((mixed ^ shift_right(mixed, 29)) * 0x4F1BBCDCBFA53E0B, 64 - v.MEMO_BITS)
    while True:
        place = v.MEMO + 4 * at
        if M[place] == host_call and M[place + 1] == first and M[place + 2] == second:
            return M[place + 3]
        if not M[place]:
            break
        at = at + 1 & (1 << v.MEMO_BITS) - 1
    answer = call_python(M[v.PYTHON], host_call, first, second)
    if answer != v.FAILED:
        M[place], M[place + 1], M[place + 2], M[place + 3] = host_call, first, second, answer
    return answer


def constant(value: Any) -> Any:
    if v.LIST <= kind(value) < v.NO_KIND and value & v.PLACE >= v.HEAP:
        return _frozen(value)
    return value


@slow
def _frozen(value: Any) -> Any:
    sort = kind(value)
    if sort == v.GENERATOR:
        value, sort = value.drained_(), v.TUPLE
    if sort > v.VIEW:
        raise TypeError(
            "this hands an object that can change to code that only takes numbers, text and "
            "cards. Pass its fields instead"
        )
    chain = None
    for at in range(heap.size(value)):
        if heap.item(value, at) != v.UNSET:
            chain = cached_call(linked, chain, constant(heap.item(value, at)))
    return cached_call(unlinked, chain, sort)


def call_host(host_call: Any, first: Any, second: Any) -> Any:
    """`cached_call`, with any arguments. A list that comes back is the asker's own."""
    answer = cached_call(host_call, constant(first), constant(second))
    return heap.shallow(answer, v.LIST) if kind(answer) == v.LIST else answer


def call_host_unary(host_call: Any, value: Any) -> Any:
    return call_host(host_call, value, v.UNSET)
