"""Machine operations for kernels. Each has a plain-Python version that gives the same answer."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from gamelab.jit.compiler import INLINED, IS_OFF
from gamelab.jit.record_types import c_type, numba_type

_WORD = (1 << 64) - 1
_I64 = ir.IntType(64)

# With NUMBA_DISABLE_JIT, a function's "address" is its place in this list.
UNCOMPILED: list[Callable[..., int]] = []


def signed(value: int) -> int:
    """The low 64 bits of `value`, as compiled code reads them."""
    return ((value + (1 << 63)) & _WORD) - (1 << 63)


def _unary(emit: Callable[..., Any]) -> Callable[[Any], Any]:
    def register(in_python: Any) -> Any:
        @intrinsic
        def native(_: Any, a: Any) -> Any:
            return types.int64(types.int64), lambda c, builder, s, args: emit(builder, *args)

        overload(in_python, strict=False, jit_options=INLINED)(lambda a: lambda a: native(a))
        return in_python

    return register


def _unsigned(operation: Callable[..., Any]) -> Callable[[Any], Any]:
    """Numba assumes that signed numbers never overflow, but lets unsigned ones wrap round."""

    def native(a: int, b: int) -> Any:
        return np.int64(operation(np.uint64(a), np.uint64(b)))

    def register(in_python: Any) -> Any:
        overload(in_python, strict=False, jit_options=INLINED)(lambda a, b: native)
        return in_python

    return register


@_unary(lambda builder, a: builder.ctpop(a))
def count_bits(a: int) -> int:
    return (int(a) & _WORD).bit_count()


@_unary(lambda builder, a: builder.cttz(a, cgutils.false_bit))
def lowest_bit(a: int) -> int:
    """The place of the lowest set bit; 64 if there is none."""
    return (int(a) & -int(a)).bit_length() - 1 if a else 64


@_unary(lambda builder, a: builder.sub(_I64(63), builder.ctlz(a, cgutils.false_bit)))
def highest_bit(a: int) -> int:
    """The place of the highest set bit; -1 if there is none."""
    return (int(a) & _WORD).bit_length() - 1


@_unsigned(operator.add)
def wrapping_add(a: int, b: int) -> int:
    return signed(int(a) + int(b))


@_unsigned(operator.mul)
def wrapping_multiply(a: int, b: int) -> int:
    return signed(int(a) * int(b))


@_unsigned(operator.rshift)
def shift_right(a: int, b: int) -> int:
    """Shift zeros in from the left, whatever the sign."""
    return signed((int(a) & _WORD) >> int(b))


def high_product(a: int, b: int) -> int:
    """The top 64 bits of the unsigned product."""
    return signed((int(a) & _WORD) * (int(b) & _WORD) >> 64)


def copy_into(target: Any, source: Any) -> None:
    """Overwrite one record with another of its type, but for a last field called `uncopied`."""
    for name in target.dtype.names:
        if name != "uncopied":
            target[name] = source[name]


def wipe(target: Any) -> None:
    """Set every field of a record to zero."""
    copy_into(target, blank_like(target))


def blank_like(record: Any) -> Any:
    """A record of zeros that lasts until its caller returns. Fields never read cost nothing."""
    return np.zeros(1, record.dtype)[0]


def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    """Call the entry point at `address`. An error that it raises passes through."""
    return UNCOMPILED[address](*arguments)


def address_of(record: Any) -> int:
    """Whoever passes it on must keep the record alive."""
    return int(np.frombuffer(record, np.uint8).ctypes.data)


def records_at(dtype: np.dtype[Any]) -> Callable[[int, int], Any]:
    """A kernel that gives record number n of those at an address, with no check."""
    kind = numba_type(dtype)

    def record_at(address: int, number: int) -> Any:
        start = int(address) + int(number) * dtype.itemsize
        if not IS_OFF:
            return c_type(dtype).from_address(start)
        memory = memoryview((ctypes.c_char * dtype.itemsize).from_address(start))
        return np.frombuffer(memory, dtype)[0]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.add(args[0], builder.mul(args[1], _I64(dtype.itemsize)))
        return builder.inttoptr(start, context.get_value_type(kind))

    @intrinsic
    def native(_: Any, address: Any, number: Any) -> Any:
        return kind(types.int64, types.int64), emit

    overload(record_at, strict=False, jit_options=INLINED)(lambda a, b: lambda a, b: native(a, b))
    return record_at


def word_of(record: Any, place: int) -> int:
    """Eight of a record's bytes, with no check."""
    return int(np.frombuffer(record.data, np.int64)[place])


@intrinsic
def _high_product(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.lshr(product, wide(64)), _I64)

    return types.int64(types.int64, types.int64), emit


@intrinsic
def _copy_into(_: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = target.offset("uncopied") if "uncopied" in target.fields else target.size
        cgutils.raw_memcpy(builder, args[0], args[1], _I64(size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), emit) if target == source else None


@intrinsic
def _wipe(_: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], _I64(target.size), 0)
        return context.get_dummy_value()

    return types.none(target), emit


# Not an overload, which is a function of its own, whose frame would be gone on its return.
type_callable(blank_like)(lambda _: lambda record: record)


@lower_builtin(blank_like, types.Record)
def _blank_like(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = signature.return_type.size
    words = cgutils.alloca_once(builder, ir.ArrayType(_I64, -(-size // 8)))
    cgutils.memset(builder, words, _I64(size), 0)
    return builder.bitcast(words, args[0].type)


@intrinsic
def _call_at(_: Any, address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        calls, kinds = context.call_conv, tuple(map(types.unliteral, arguments))
        entry = builder.inttoptr(args[0], calls.get_function_type(types.int64, kinds).as_pointer())
        values = cgutils.unpack_tuple(builder, args[1])
        status, result = calls.call_function(builder, entry, types.int64, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            calls.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), emit


@intrinsic
def _word_of(_: Any, record: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(builder.bitcast(args[0], _I64.as_pointer()), [args[1]]))

    return types.int64(record, types.int64), emit


overload(high_product, strict=False, jit_options=INLINED)(
    lambda a, b: lambda a, b: _high_product(a, b)
)
overload(copy_into, strict=False, jit_options=INLINED)(lambda a, b: lambda a, b: _copy_into(a, b))
overload(wipe, strict=False, jit_options=INLINED)(lambda a: lambda a: _wipe(a))
overload(call_at, strict=False, jit_options=INLINED)(lambda a, b: lambda a, b: _call_at(a, b))
overload(word_of, strict=False, jit_options=INLINED)(lambda a, b: lambda a, b: _word_of(a, b))
