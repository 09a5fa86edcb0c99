"""Machine operations for kernels. Called from Python, each gives the same answer."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, register_model

from gamelab.jit.compiler import IS_OFF
from gamelab.jit.lowering import lowered
from gamelab.jit.record_types import c_type, numba_type

_WORD = (1 << 64) - 1
_I64, _I128, _INT = ir.IntType(64), ir.IntType(128), types.int64

# With NUMBA_DISABLE_JIT, a function's "address" is its place in this list.
UNCOMPILED: list[Callable[..., int]] = []


def signed(value: int) -> int:
    """The low 64 bits of `value`, as compiled code reads them."""
    return ((value + (1 << 63)) & _WORD) - (1 << 63)


def _on_words(emit: Callable[..., Any]) -> Callable[[Any], Any]:
    """Numba's own operators assume that a signed number never overflows."""
    return lowered(
        lambda *words: _INT(*[_INT] * len(words)),
        lambda context, builder, signature, *words: emit(builder, *words),
    )


@_on_words(lambda builder, a: builder.ctpop(a))
def count_bits(a: int) -> int:
    return (int(a) & _WORD).bit_count()


@_on_words(lambda builder, a: builder.cttz(a, cgutils.false_bit))
def lowest_bit(a: int) -> int:
    """The place of the lowest set bit; 64 if there is none."""
    return (int(a) & -int(a)).bit_length() - 1 if a else 64


@_on_words(lambda builder, a: builder.sub(_I64(63), builder.ctlz(a, cgutils.false_bit)))
def highest_bit(a: int) -> int:
    """The place of the highest set bit; -1 if there is none."""
    return (int(a) & _WORD).bit_length() - 1


class _Members(types.SimpleIteratorType):
    """It points at the bits that are still to come."""


register_model(_Members)(models.OpaqueModel)


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Signature, given: Any, result: Any) -> None:
    left = builder.bitcast(given[0], _I64.as_pointer())
    bits = builder.load(left)
    result.set_valid(builder.icmp_signed("!=", bits, _I64(0)))
    result.yield_(builder.cttz(bits, cgutils.false_bit))
    builder.store(builder.and_(bits, builder.sub(bits, _I64(1))), left)


def _all_members(context: Any, builder: Any, signature: Signature, bits: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, bits), cgutils.voidptr_t)


@lowered(lambda bits: _Members("members", _INT)(_INT), _all_members)
def members(bits: int) -> Iterator[int]:
    """The place of each set bit, lowest first: the cards of a set, say."""
    bits = int(bits) & _WORD
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@_on_words(ir.IRBuilder.add)
def wrapping_add(a: int, b: int) -> int:
    return signed(int(a) + int(b))


@_on_words(ir.IRBuilder.mul)
def wrapping_multiply(a: int, b: int) -> int:
    return signed(int(a) * int(b))


@_on_words(ir.IRBuilder.lshr)
def shift_right(a: int, b: int) -> int:
    """Shift zeros in from the left, whatever the sign."""
    return signed((int(a) & _WORD) >> int(b))


def _high_product(builder: IRBuilder, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, _I128), builder.zext(b, _I128))
    return builder.trunc(builder.lshr(product, _I128(64)), _I64)


@_on_words(_high_product)
def high_product(a: int, b: int) -> int:
    """The top 64 bits of the unsigned product."""
    return signed((int(a) & _WORD) * (int(b) & _WORD) >> 64)


def _copy_into(context: Any, builder: Any, signature: Signature, target: Any, source: Any) -> None:
    record = signature.args[0]
    size = record.offset("uncopied") if "uncopied" in record.fields else record.size
    cgutils.raw_memcpy(builder, target, source, _I64(size), 1)


@lowered(lambda target, source: types.none if target == source else None, _copy_into)
def copy_into(target: Any, source: Any) -> None:
    """Overwrite one record with another of its type, but for a last field called `uncopied`."""
    for name in target.dtype.names:
        if name != "uncopied":
            target[name] = source[name]


def _wipe(context: BaseContext, builder: IRBuilder, signature: Signature, target: Any) -> None:
    cgutils.memset(builder, target, _I64(signature.args[0].size), 0)


@lowered(lambda target: types.none, _wipe)
def wipe(target: Any) -> None:
    """Set every field of a record to zero."""
    copy_into(target, blank_like(target))


def _blank_like(context: BaseContext, builder: IRBuilder, signature: Signature, record: Any) -> Any:
    words = cgutils.alloca_once(builder, ir.ArrayType(_I64, -(-signature.args[0].size // 8)))
    _wipe(context, builder, signature, words)
    return builder.bitcast(words, record.type)


@lowered(lambda record: record, _blank_like)
def blank_like(record: Any) -> Any:
    """A record of zeros that lasts until its caller returns. Fields never read cost nothing."""
    return np.zeros(1, record.dtype)[0]


def _call_at(context: Any, builder: Any, signature: Signature, address: Any, arguments: Any) -> Any:
    calls, kinds = context.call_conv, tuple(map(types.unliteral, signature.args[1]))
    entry = builder.inttoptr(address, calls.get_function_type(_INT, kinds).as_pointer())
    values = cgutils.unpack_tuple(builder, arguments)
    status, result = calls.call_function(builder, entry, _INT, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        calls.return_status_propagate(builder, status)
    return result


@lowered(lambda address, arguments: _INT(_INT, arguments), _call_at)
def call_at(address: int, arguments: tuple[object, ...]) -> int:
    """Call the entry point at `address`. An error that it raises passes through."""
    return UNCOMPILED[address](*arguments)


def address_of(record: Any) -> int:
    """Whoever passes it on must keep the record alive."""
    return int(np.frombuffer(record, np.uint8).ctypes.data)


def records_at(dtype: np.dtype[Any]) -> Callable[[int, int], Any]:
    """A kernel that gives record number n of those at an address, with no check."""

    def emit(context: Any, builder: Any, signature: Signature, address: Any, number: Any) -> Any:
        start = builder.add(address, builder.mul(number, _I64(dtype.itemsize)))
        return builder.inttoptr(start, context.get_value_type(signature.return_type))

    @lowered(lambda address, number: numba_type(dtype)(_INT, _INT), emit)
    def record_at(address: int, number: int) -> Any:
        start = int(address) + int(number) * dtype.itemsize
        if not IS_OFF:
            return c_type(dtype).from_address(start)
        memory = memoryview((ctypes.c_char * dtype.itemsize).from_address(start))
        return np.frombuffer(memory, dtype)[0]

    return record_at


def _word_of(context: Any, builder: Any, signature: Signature, record: Any, place: Any) -> Any:
    return builder.load(builder.gep(builder.bitcast(record, _I64.as_pointer()), [place]))


@lowered(lambda record, place: _INT(record, _INT), _word_of)
def word_of(record: Any, place: int) -> int:
    """Eight of a record's bytes, with no check."""
    return int(np.frombuffer(record.data, np.int64)[place])
