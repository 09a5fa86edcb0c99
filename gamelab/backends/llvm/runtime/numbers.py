"""Python's functions of one number."""

import math
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import words
from gamelab.backends.llvm.runtime.heap import is_float, is_whole
from gamelab.backends.llvm.runtime.host import call_host, call_host_unary
from gamelab.backends.llvm.runtime.operators import (
    as_float,
    float_bits,
    from_float,
    is_number,
    negate,
)

RAW = True


def to_int(value: Any = 0) -> Any:
    if is_whole(value):
        return value
    return from_float(float_bits(value)) if is_number(value) else call_host_unary(int, value)


def to_float(value: Any = 0) -> Any:
    return as_float(float_bits(value)) if is_number(value) else call_host_unary(float, value)


def absolute(value: Any) -> Any:
    if is_whole(value):
        return -value if value < 0 else value
    if is_float(value):
        return as_float(float_bits(value) & ~(-1 << 63))
    return call_host_unary(abs, value)


def rounded(number: Any, ndigits: Any = None) -> Any:
    if is_float(number) and ndigits == v.NONE:
        return from_float(words.float_round(float_bits(number)))
    return number if is_whole(number) and ndigits == v.NONE else call_host(round, number, ndigits)


def floor(value: Any) -> Any:
    if is_number(value):
        return from_float(words.float_floor(float_bits(value)))
    return call_host_unary(math.floor, value)


def ceiling(value: Any) -> Any:
    return -floor(negate(value)) if is_number(value) else call_host_unary(math.ceil, value)


def root(value: Any) -> Any:
    if is_number(value):
        return as_float(words.float_root(float_bits(value)))
    return call_host_unary(math.sqrt, value)


def int_bit_count(number: Any) -> int:
    return words.count_bits(-number if number < 0 else number)


def int_bit_length(number: Any) -> int:
    return 64 - words.leading_zeros(-number if number < 0 else number)
