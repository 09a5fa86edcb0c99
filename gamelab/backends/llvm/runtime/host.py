"""Asking Python, once, about what never changes: a card's cost, or the words in some text.

Each answer is kept, so text and cards behave exactly as they do in Python, at a lookup's cost.
"""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import linked, unlinked
from gamelab.backends.llvm.runtime import heap
from gamelab.backends.llvm.runtime.heap import kind
from gamelab.backends.llvm.runtime.words import M, call_python, drain, shift_right, slow

RAW = True


def recent_place(key: Any, first: Any, second: Any) -> int:
    return v.RECENT + 4 * (key * 149 + first + second * 43 & (1 << v.RECENT_BITS) - 1)


def is_at(place: int, key: Any, first: Any, second: Any) -> int:
    return M[place] == key and M[place + 1] == first and M[place + 2] == second


def keep_at(place: int, key: Any, first: Any, second: Any, answer: Any) -> Any:
    M[place], M[place + 1], M[place + 2], M[place + 3] = key, first, second, answer
    return answer


@slow
def cached_call(host_call: Any, first: Any, second: Any) -> Any:
    """The arguments must be constants, or UNSET if there are fewer."""
    place = recent_place(host_call, first, second)
    if is_at(place, host_call, first, second):
        return M[place + 3]
    return _recall(host_call, first, second, place)


@slow
def _recall(host_call: Any, first: Any, second: Any, place: int) -> Any:
    return keep_at(place, host_call, first, second, _look_up(host_call, first, second))


@slow
def moves_of(offers: Any, move: Any) -> Any:
    """`move` of each. Most are a verb and an argument or two, which are looked up as they are."""
    moves = heap.new(v.LIST, heap.size(offers), heap.size(offers))
    for at in range(heap.size(offers)):
        offer = heap.item(offers, at)
        if kind(offer) == v.TUPLE and heap.size(offer) | 1 == 3:
            verb, first = heap.item(offer, 0), heap.item(offer, 1)
            second = heap.item(offer, 2) if heap.size(offer) == 3 else v.UNSET
            place = recent_place(verb, first, second)
            if is_at(place, verb, first, second):
                found = M[place + 3]
            else:
                found = _new_move(offer, move, place, second)
        else:
            found = call_host_unary(move, offer)
        heap.set_slot(moves, at, found)
    return moves


@slow
def _new_move(offer: Any, move: Any, place: int, second: Any) -> Any:
    found, first = call_host_unary(move, offer), heap.item(offer, 1)
    if first == constant(first) and second == constant(second):
        keep_at(place, heap.item(offer, 0), first, second, found)
    return found


def _look_up(host_call: Any, first: Any, second: Any) -> Any:
    mixed = host_call * 0x2545F4914F6CDD1D + first * 0x5851F42D4C957F2D + second
    at = shift_right((mixed ^ shift_right(mixed, 29)) * 0x4F1BBCDCBFA53E0B, 64 - v.MEMO_BITS)
    while True:
        place = v.MEMO + 4 * at
        if is_at(place, host_call, first, second):
            return M[place + 3]
        if not M[place]:
            break
        at = at + 1 & (1 << v.MEMO_BITS) - 1
    answer = call_python(M[v.PYTHON], host_call, first, second)
    if answer != v.FAILED:
        keep_at(place, host_call, first, second, answer)
    return answer


def column_of(value: Any, getter: Any, column: int) -> Any:
    """`attribute_of`, by a shorter way. A column holds words less UNSET, so it starts empty."""
    number = value & (1 << v.ALIKE) - 1
    if kind(value) == v.INTERNED and number < v.COLUMN and M[column + number]:
        return M[column + number] + v.UNSET
    return attribute_of(value, getter, column)


@slow
def attribute_of(value: Any, getter: Any, column: int = 0) -> Any:
    if kind(value) != v.INTERNED:
        raise AttributeError("it has no such attribute. Set it in start or __init__")
    found, number = cached_call(getter, value, v.UNSET), value & (1 << v.ALIKE) - 1
    if column and number < v.COLUMN:
        M[column + number] = found - v.UNSET
    return found


def drained(generator: Any) -> Any:
    drain(generator, items := heap.new(v.LIST, 0, 32))
    return items


def constant(value: Any) -> Any:
    if v.LIST <= kind(value) < v.NO_KIND and value & v.PLACE >= v.HEAP:
        return _frozen(value)
    return value


@slow
def _frozen(value: Any) -> Any:
    sort = kind(value)
    if sort == v.GENERATOR:
        value, sort = drained(value), v.TUPLE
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
