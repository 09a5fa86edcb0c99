"""Handing values out: to the learner as tokens, and to Python as rows and counts."""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, words
from gamelab.backends.llvm.runtime.heap import item, size
from gamelab.backends.llvm.runtime.host import call_host_unary
from gamelab.backends.llvm.runtime.operators import float_bits, is_number
from gamelab.backends.llvm.runtime.words import M

RAW = True
_INFINITY = 0x7FF << 52


def finite(number: Any) -> int:
    if heap.is_odd(number):
        number = call_host_unary(float, number)
    if not is_number(number) or float_bits(number) & _INFINITY == _INFINITY:
        raise TypeError("a count must be a number")
    return float_bits(number)


def address_of_items(numbers: Any) -> int:
    return words.address_of(heap.start(numbers))


def write_row(winners: Any, end: Any, numbers: Any) -> int:
    """Gives whether there is room for another game."""
    place = M[v.ROWS_END]
    M[place], M[place + 1] = winners, end
    for at in range(size(numbers)):
        M[place + 2 + at] = finite(item(numbers, at))
    M[v.ROWS_END] = place + 2 + size(numbers)
    has_room = M[v.ROWS_END] + 2 + size(numbers) <= v.EVENTS
    return has_room and M[v.EVENTS_END] < v.EVENTS + (v.HEAP - v.EVENTS >> 3)


def write_event(entry: int, seat: int, amount: Any) -> None:
    """Its game is known by where that game's row will go."""
    place = M[v.EVENTS_END]
    if place + 4 > v.HEAP:
        raise MemoryError("one game calls self.count too often. Count totals instead")
    M[place], M[place + 1], M[place + 2] = M[v.ROWS_END], entry, seat
    M[place + 3], M[v.EVENTS_END] = finite(amount), place + 4


def note_stack() -> None:
    M[v.STACK] = words.stack_place()
