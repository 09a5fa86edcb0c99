"""Python's operators. What is rare is asked of Python.

The compiler itself writes the sums and comparisons of small numbers.
"""

import operator
from typing import Any

from gamelab.backends.llvm import host_calls
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, words
from gamelab.backends.llvm.runtime.heap import (
    is_float,
    is_listed,
    is_odd,
    is_small,
    is_whole,
    item,
    kind,
    size,
)
from gamelab.backends.llvm.runtime.host import cached_call, call_host, call_host_unary, column_of
from gamelab.backends.llvm.runtime.words import M, slow

RAW = True
_INFINITY = 0x7FF0000000000000
_SIGN = -1 << 63
LESS, AT_MOST, GREATER, AT_LEAST = range(4)
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)


def is_number(value: Any) -> int:
    return kind(value) < v.SINGLE or kind(value) >= v.NO_KIND or value | 1 == v.TRUE


def float_bits(number: Any) -> int:
    if is_float(number):
        return number - v.FLOATS
    return words.to_float(number if is_whole(number) else number & 1)


def as_float(bits: int) -> Any:
    if bits & ~_SIGN > _INFINITY:
        raise ValueError("the result is not a number")
    return bits + v.FLOATS


def fitted(number: int) -> int:
    if not is_whole(number):
        raise OverflowError(v.TOO_LARGE)
    return number


def whole(value: Any) -> int:
    return value if is_whole(value) else _whole(value)


@slow
def _whole(value: Any) -> int:
    return value & 1 if value | 1 == v.TRUE else call_host_unary(operator.index, value)


def truth(value: Any) -> int:
    if kind(value) == v.SINGLE:
        return value == v.TRUE
    if is_whole(value):
        return value != 0
    return size(value) != 0 if is_listed(value) else _truth(value)


@slow
def _truth(value: Any) -> int:
    if is_float(value):
        return value - v.FLOATS & ~_SIGN != 0
    if kind(value) <= v.INTERNED:
        return cached_call(bool, value, v.UNSET) == v.TRUE
    if kind(value) == v.VIEW:
        value = heap.slot(value, 0)
    if heap.is_table(value):
        return size(value) != 2 * M[(value & v.PLACE) + v.GAPS]
    return kind(value) < v.INSTANCE or value.__bool__() == v.TRUE


def identical(a: Any, b: Any) -> int:
    """`is`. Equal numbers, text and cards may share a word here, and be two objects in Python."""
    if a == b:
        return kind(a) == v.SINGLE or v.LIST <= kind(a) < v.NO_KIND or _is_unique(a)
    return kind(a) == v.TUPLE and kind(b) == v.TUPLE and equal(a, b) and _cannot_tell()


@slow
def _is_unique(value: Any) -> int:
    return cached_call(host_calls.is_unique, value, v.UNSET) == v.TRUE or _cannot_tell()


def _cannot_tell() -> int:
    raise TypeError("is cannot tell equal numbers, text, tuples or cards apart. Use ==, or a place")


def equal(a: Any, b: Any) -> int:
    if a == b:
        return True
    if is_small(a) and is_small(b):
        return False
    if kind(a) == v.INTERNED and kind(b) == v.INTERNED:
        return a >> v.ALIKE == b >> v.ALIKE
    return is_alike(a, b)


def _is_plain(value: Any) -> int:
    return is_whole(value) or value == v.NONE or (kind(value) == v.INTERNED and not is_odd(value))


@slow
def is_alike(a: Any, b: Any) -> int:
    """An empty square is often None, which should not take the long way round."""
    return False if _is_plain(a) and _is_plain(b) else _equal(a, b)


@slow
def _equal(a: Any, b: Any) -> int:
    if a == v.UNSET:  # a gap in a table
        return False
    if heap.is_instance(a) or heap.is_instance(b):
        answer = a.__eq__(b) if heap.is_instance(a) else NotImplemented
        if answer == NotImplemented and heap.is_instance(b):
            answer = b.__eq__(a)
        return answer != NotImplemented and truth(answer)
    if is_number(a) and is_number(b):
        return words.float_equal(float_bits(a), float_bits(b))
    if is_listed(a) and kind(a) == kind(b):
        return size(a) == size(b) and _difference(a, b) == size(a)
    if kind(a) == v.VIEW and item(a, 1) == 1:  # a dict's values equal nothing else
        return False
    if is_odd(a) or is_odd(b) or kind(a) == v.VIEW or kind(b) == v.VIEW:
        return truth(call_host(operator.eq, a, b))
    if kind(a) == v.COUNTER and kind(b) == v.COUNTER:
        return truth(a.same_(b))
    if heap.is_table(a) and heap.is_table(b) and heap.is_mapping(a) == heap.is_mapping(b):
        return truth(a.__eq__(b))
    are_methods = kind(a) == v.METHOD and kind(b) == v.METHOD
    return are_methods and item(a, 0) == item(b, 0) and item(a, 1) == item(b, 1)


def _difference(a: Any, b: Any) -> int:
    at = 0
    while at < size(a) and at < size(b) and equal(item(a, at), item(b, at)):
        at += 1
    return at


def place_of(holder: Any, wanted: Any, step: int) -> int:
    """Or -1."""
    at, first, length = 0, heap.start(holder), size(holder)
    while kind(wanted) == v.INTERNED and at < length and kind(M[first + at]) == v.INTERNED:
        if M[first + at] >> v.ALIKE == wanted >> v.ALIKE:
            return at
        at += step
    while is_whole(wanted) and at < length and is_whole(M[first + at]):
        if M[first + at] == wanted:
            return at
        at += step
    return _place_from(at, holder, wanted, step) if at < length else -1


@slow
def _place_from(at: int, holder: Any, wanted: Any, step: int) -> int:
    while at < size(holder):
        if not _are_apart(item(holder, at), wanted) and equal(item(holder, at), wanted):
            return at
        at += step
    return -1


def _are_apart(a: Any, b: Any) -> int:
    """Whether they are two different pairs of small numbers, as the squares of a board are."""
    if kind(a) != v.TUPLE or kind(b) != v.TUPLE or size(a) != 2 or size(b) != 2:
        return False
    x, y, other_x, other_y = item(a, 0), item(a, 1), item(b, 0), item(b, 1)
    return words.is_below(x | y | other_x | other_y, 1 << 31) and (x ^ other_x | y ^ other_y) != 0


def are_small(a: Any, b: Any) -> int:
    return is_small(a) & is_small(b)


def are_tiny(a: Any, b: Any) -> int:
    """So that their product is a whole number here."""
    return words.is_below(a + (1 << 24) | b + (1 << 24), 1 << 25)


def has_letters(value: Any) -> int:
    """Whether it is plain text or a card."""
    return kind(value) == v.INTERNED and column_of(value, host_calls.letters, v.COLUMNS) != v.NONE


@slow
def ordered(a: Any, b: Any, relation: int) -> int:
    if is_number(a) and is_number(b):
        if words.float_equal(float_bits(a), float_bits(b)):
            return relation & 1
        return words.float_less(float_bits(a), float_bits(b)) ^ relation >> 1
    if kind(a) == v.INTERNED and kind(b) == v.INTERNED:  # a deck has too many pairs to ask about
        first = column_of(a, host_calls.letters, v.COLUMNS)
        second = column_of(b, host_calls.letters, v.COLUMNS)
        if first != v.NONE and second != v.NONE:
            a, b = first, second
    if kind(a) == v.COUNTER and kind(b) == v.COUNTER:
        return truth(a.ordered_(b, relation))
    if kind(a) != kind(b) or not is_listed(a):
        return truth(call_host(item(_ORDERINGS, relation), a, b))
    at = _difference(a, b)
    if at < size(a) and at < size(b):
        return ordered(item(a, at), item(b, at), relation)
    return ordered(size(a), size(b), relation)


def compared(answer: Any, relation: Any, a: Any, b: Any) -> Any:
    """A comparison's value. NumPy's is no bool, and adds up in its own way."""
    return call_host(relation, a, b) if is_odd(a) or is_odd(b) else answer


@slow
def add(a: Any, b: Any) -> Any:
    if _are_floats(a, b):
        return as_float(words.float_add(float_bits(a), float_bits(b)))
    if is_listed(a) and kind(a) == kind(b):
        return heap.add_all(heap.add_all(heap.new(kind(a), 0, size(a) + size(b)), a), b)
    if is_number(a) and is_number(b):
        return fitted(whole(a) + whole(b))
    if kind(a) == v.COUNTER and kind(b) == v.COUNTER:
        return a.summed_(b, 1)
    return call_host(operator.add, a, b)


def _are_floats(a: Any, b: Any) -> int:
    return is_number(a) and is_number(b) and (is_float(a) or is_float(b))


@slow
def subtract(a: Any, b: Any) -> Any:
    if _are_floats(a, b):
        return as_float(words.float_subtract(float_bits(a), float_bits(b)))
    if is_number(a) and is_number(b):
        return fitted(whole(a) - whole(b))
    if kind(a) == v.COUNTER and kind(b) == v.COUNTER:
        return a.summed_(b, -1)
    return _python(operator.sub, a, b)


@slow
def multiply(a: Any, b: Any) -> Any:
    if is_number(a) and is_number(b):
        product = words.float_multiply(float_bits(a), float_bits(b))
        return as_float(product) if is_float(a) or is_float(b) else from_float(product)
    if is_listed(b):
        a, b = b, a
    if not is_listed(a):
        return call_host(operator.mul, a, b)
    if is_odd(b):
        raise TypeError("a list is multiplied by a number of NumPy's. Put int() round it")
    if size(a) == 1:
        return heap.filled(kind(a), whole(b) if whole(b) > 0 else 0, item(a, 0))
    repeated = heap.new(kind(a), 0, 0)
    for _ in range(whole(b) if size(a) else 0):
        heap.add_all(repeated, a)
    return repeated


def from_float(bits: int) -> int:
    """A float's whole part."""
    is_small = words.float_less(bits & ~_SIGN, words.to_float(v.SMALL))
    return fitted(words.to_whole(bits) if is_small else v.SMALL)


@slow
def divide(a: Any, b: Any) -> Any:
    if is_number(a) and is_number(b) and truth(b):
        return as_float(words.float_divide(float_bits(a), float_bits(b)))
    return call_host(operator.truediv, a, b)


def floor_divide(a: Any, b: Any) -> Any:
    if is_whole(a) and is_whole(b) and b > 0:
        return a // b - (a % b < 0)  # bare words are divided towards zero
    return _python(operator.floordiv, a, b)


def remainder(a: Any, b: Any) -> Any:
    if is_whole(a) and is_whole(b) and b > 0:
        return a % b + (b if a % b < 0 else 0)
    return _python(operator.mod, a, b)


@slow
def power(a: Any, b: Any) -> Any:
    if _are_floats(a, b) and words.float_less(0, float_bits(a)):
        bits = words.float_power(float_bits(a), float_bits(b))
        if bits != _INFINITY:
            return as_float(bits)
    return call_host(operator.pow, a, b)


def bits_and(a: Any, b: Any) -> Any:
    return a & b if is_whole(a) and is_whole(b) else _python(operator.and_, a, b)


def bits_or(a: Any, b: Any) -> Any:
    return a | b if is_whole(a) and is_whole(b) else _python(operator.or_, a, b)


def bits_xor(a: Any, b: Any) -> Any:
    return a ^ b if is_whole(a) and is_whole(b) else _python(operator.xor, a, b)


def shift_left(a: Any, b: Any) -> Any:
    if is_whole(a) and words.is_below(b, 51) and a << b >> b == a:
        return fitted(a << b)
    return _python(operator.lshift, a, b)


def shift_right(a: Any, b: Any) -> Any:
    return a >> b if is_whole(a) and words.is_below(b, 64) else _python(operator.rshift, a, b)


def negate(a: Any) -> Any:
    if is_whole(a):
        return -a
    return multiply(a, -1) if is_number(a) else _python(operator.neg, a, v.UNSET)


def plus(a: Any) -> Any:
    return a if is_whole(a) or is_float(a) else _python(operator.pos, a, v.UNSET)


def invert(a: Any) -> Any:
    return fitted(~a) if is_whole(a) else _python(operator.invert, a, v.UNSET)


@slow
def _python(operation: Any, a: Any, b: Any) -> Any:
    if v.DICT <= kind(a) <= v.VIEW:
        raise TypeError("sets and dicts have no operators here. Use a comprehension")
    return call_host(operation, a, b)
