"""Arithmetic on rows of 32 numbers at once, with the same bits on every processor.

Numba would vectorise a sum only by reordering it, which each processor would do its own way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature

from gamelab.jit.lowering import lowered

LANES = 32
_ROW = ir.VectorType(ir.FloatType(), LANES)


class _Emitted:
    """A row in the making. A formula runs on these to be compiled, and on arrays in Python."""

    def __init__(self, builder: IRBuilder, value: Any) -> None:
        self.builder, self.value = builder, value

    def _with(self, operation: str, other: Any) -> "_Emitted":
        right = other.value if isinstance(other, _Emitted) else _ROW([float(other)] * LANES)
        return _Emitted(self.builder, getattr(self.builder, operation)(self.value, right))

    def __add__(self, other: Any) -> "_Emitted":
        return self._with("fadd", other)

    def __mul__(self, other: Any) -> "_Emitted":
        return self._with("fmul", other)

    def __truediv__(self, other: Any) -> "_Emitted":
        return self._with("fdiv", other)

    def __gt__(self, bound: float) -> "_Emitted":
        above = self.builder.fcmp_ordered(">", self.value, _ROW([float(bound)] * LANES))
        return _Emitted(self.builder, self.builder.uitofp(above, _ROW))


def root(row: Any) -> Any:
    if not isinstance(row, _Emitted):
        return np.sqrt(row)
    sqrt = cgutils.get_or_insert_function(
        row.builder.module, ir.FunctionType(_ROW, [_ROW]), f"llvm.sqrt.v{LANES}f32"
    )
    return _Emitted(row.builder, row.builder.call(sqrt, [row.value]))


def _picked(builder: IRBuilder, row: Any, places: Any) -> Any:
    return builder.shuffle_vector(row, row, ir.VectorType(ir.IntType(32), len(places))(places))


def _loaded(context: BaseContext, builder: IRBuilder, kind: Any, value: Any) -> _Emitted:
    if isinstance(kind, types.Record):
        return _Emitted(builder, builder.load(builder.bitcast(value, _ROW.as_pointer()), align=4))
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_ROW(None), number, ir.IntType(32)(0))
    return _Emitted(builder, _picked(builder, first, [0] * LANES))


def _lowered(formula: Callable[..., Any], gives: Any, finish: Callable[..., Any]) -> Any:
    def emit(context: BaseContext, builder: IRBuilder, signature: Signature, *args: Any) -> Any:
        rows = [_loaded(context, builder, *pair) for pair in zip(signature.args, args, strict=True)]
        return finish(builder, formula(*rows).value, args[0])

    return lowered(lambda a, b, c: gives, emit)


def _in_python(formula: Callable[..., Any], *parts: Any) -> Any:
    return formula(*(p["lanes"] if isinstance(p, np.void) else np.float32(p) for p in parts))


def into_first(formula: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], None]:
    """A kernel that overwrites its first row with `formula` of three rows or numbers."""

    def in_python(a: Any, b: Any, c: Any) -> None:
        a["lanes"] = _in_python(formula, a, b, c)

    def store(builder: IRBuilder, row: Any, target: Any) -> None:
        builder.store(row, builder.bitcast(target, _ROW.as_pointer()), align=4)

    return _lowered(formula, types.none, store)(in_python)


def summed(formula: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], float]:
    """A kernel that adds up `formula` of three rows or numbers, half onto half."""

    def in_python(a: Any, b: Any, c: Any) -> float:
        row = _in_python(formula, a, b, c)
        while len(row) > 1:
            row = row[: len(row) // 2] + row[len(row) // 2 :]
        return float(row[0])

    def add_up(builder: IRBuilder, row: Any, _: Any) -> Any:
        while (size := row.type.count) > 1:
            halves = list(range(size // 2)), list(range(size // 2, size))
            row = builder.fadd(*(_picked(builder, row, half) for half in halves))
        return builder.fpext(builder.extract_element(row, ir.IntType(32)(0)), ir.DoubleType())

    return _lowered(formula, types.float64, add_up)(in_python)
