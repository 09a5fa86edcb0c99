"""Numba's types for records, some of which have methods; and records for Python to pass in."""

import ctypes
import inspect
from collections.abc import Callable, Iterable
from functools import cache, wraps
from typing import Any

import numba
import numpy as np
from numba.extending import models, overload, overload_method, register_model

from gamelab.inputs.errors import unknown
from gamelab.jit.compiler import INLINED, IS_OFF, KERNEL, Kernel

_classes: dict[np.dtype[Any], type] = {}  # that hold each record's methods


class RecordType(numba.types.Record):
    def __repr__(self) -> str:
        return self.name  # numba writes out every field afresh, in each of its passes

    def typeof(self, key: str) -> Any:
        if key not in self.fields:  # numba's own answer is a bare KeyError
            shown = [name for name in self.fields if "_" not in (name[0], name[-1])]
            raise numba.TypingError(str(unknown("field", key, shown)))
        return super().typeof(key)


class _WithMethods(RecordType):
    """None of its fields may have the name of any such record's method."""


register_model(RecordType)(models.RecordModel)
register_model(_WithMethods)(models.RecordModel)


class Struct(np.void):  # type: ignore[misc]
    """A record whose class has methods, which Python can then call too."""

    def __getattr__(self, name: str) -> Any:
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def give_methods(dtype: np.dtype[Any], methods: type) -> None:
    """Let kernels call the public functions of a class as methods of this record."""
    _classes[dtype] = methods
    for name, _ in inspect.getmembers(methods, inspect.isfunction):
        if not name.startswith("_"):
            _declare_method(name)


@cache
def _declare_method(name: str) -> None:
    def typed(record: Any, *arguments: Any, **keywords: Any) -> Kernel | None:
        methods = next(own for dtype, own in _classes.items() if numba_type(dtype) == record)
        return getattr(methods, name, None)

    example = next(getattr(own, name) for own in _classes.values() if hasattr(own, name))
    overload_method(_WithMethods, name, strict=False, jit_options=KERNEL)(wraps(example)(typed))


@cache
def numba_type(dtype: np.dtype[Any]) -> Any:
    if dtype.subdtype:
        return numba.types.NestedArray(numba_type(dtype.base), dtype.shape)
    if dtype.fields is None:
        return numba.from_dtype(dtype)
    fields = [
        (name, {"type": numba_type(field[0]), "offset": field[1]})
        for name, field in dtype.fields.items()
    ]
    return (_WithMethods if dtype in _classes else RecordType)(fields, dtype.itemsize, True)


def type_of(value: Any) -> Any:
    """Of a number, a record or a flat array; or of a record, given only its dtype."""
    if isinstance(value, np.ndarray):
        return numba_type(value.dtype)[::1]
    if isinstance(value, int | float):
        return numba.float64 if isinstance(value, float) else numba.int64
    return numba_type(value if isinstance(value, np.dtype) else value.dtype)


@cache
def c_type(dtype: np.dtype[Any]) -> Any:
    """Python reads a ctypes structure, and passes it in, many times as fast as a NumPy record."""
    if dtype.subdtype:
        return c_type(np.dtype((dtype.base, dtype.shape[1:]))) * dtype.shape[0]
    if dtype.names is None:
        return np.ctypeslib.as_ctypes_type(dtype)
    fields = [(name, c_type(dtype[name])) for name in dtype.names]
    as_numba_reads = {"dtype": dtype, "data": property(memoryview)}
    made: Any = type("Record", (ctypes.Structure,), {"_fields_": fields} | as_numba_reads)
    assert ctypes.sizeof(made) == dtype.itemsize, "its fields must be whole words"
    return made


def c_record(dtype: np.dtype[Any]) -> Any:
    """A new record of zeros, for Python to share with compiled code."""
    memory = np.zeros(1, dtype)  # whose pages cost nothing until they are touched
    return memory[0] if IS_OFF else c_type(dtype).from_buffer(memory.view(np.uint8))


def chosen_by_fields(function: Kernel, choose: Callable[[Iterable[str]], Kernel]) -> None:
    """In kernels, `function(record, ...)` is the kernel chosen by that record's field names."""

    def typed(record: Any, *numbers: Any) -> Kernel:
        chosen = choose(record.fields)

        def call(record: Any, *numbers: Any) -> Any:
            return chosen(record, *numbers)

        return call

    overload(function, jit_options=INLINED)(typed)
