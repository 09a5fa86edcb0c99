"""Numba's types for records. Some get methods, so that users can write `self.rng.random()`."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from typing import Any

import numba
import numpy as np
from numba.extending import models, overload, overload_method, register_model

from gamelab.inputs.errors import unknown
from gamelab.jit.compiler import INLINED, OPTIONS, OURS, Kernel, KernelCompiler
from gamelab.jit.runaway import GuardedCompiler

_WITH_METHODS: dict[np.dtype[Any], type] = {}


class RecordType(numba.types.Record):
    def __repr__(self) -> str:
        return self.name  # numba writes out every field afresh, in each of its passes

    def typeof(self, key: str) -> Any:
        if key not in self.fields:  # numba's own answer is a bare KeyError
            shown = [name for name in self.fields if "_" not in (name[0], name[-1])]
            raise numba.TypingError(str(unknown("field", key, shown)))
        return super().typeof(key)


register_model(RecordType)(models.RecordModel)


def give_methods(dtype: np.dtype[Any], kind: type, methods: Mapping[str, Kernel]) -> None:
    """Make `kind` the type of this record, with these functions as its methods."""
    _WITH_METHODS[dtype] = kind
    register_model(kind)(models.RecordModel)
    options = OPTIONS | {"pipeline_class": GuardedCompiler}
    for name, method in methods.items():
        overload_method(kind, name, strict=False, jit_options=options)(_always(method))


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
    return _WITH_METHODS.get(dtype, RecordType)(fields, dtype.itemsize, True)


def _always(method: Any) -> Any:
    return wraps(method)(lambda *args, **kwargs: method)


def chosen_by_fields(function: Kernel, choose: Callable[[Iterable[str]], Kernel]) -> None:
    """In kernels, `function(record, ...)` is the kernel chosen by that record's field names."""

    def typed(record: Any, *numbers: Any) -> Kernel:
        chosen = choose(record.fields)

        def call(record: Any, *numbers: Any) -> Any:
            return chosen(record, *numbers)

        return call

    overload(function, jit_options=INLINED)(typed)


def each_of(numbers: Any) -> Any:
    """A tuple, range or array as it is, and one number as a tuple."""
    return numbers if np.iterable(numbers) else (numbers,)


@overload(each_of, strict=False, jit_options=OPTIONS | {"pipeline_class": KernelCompiler})
def _each_of(numbers: Any) -> Kernel:
    kinds, kind = numba.types, getattr(numbers, "type", numbers)  # of one that may be None
    if isinstance(kind, kinds.Number | kinds.Boolean):
        return lambda numbers: (numbers + 0,)
    if isinstance(kind, kinds.BaseTuple) and not len(kind):
        return lambda numbers: range(0)
    if isinstance(kind, kinds.UniTuple | kinds.RangeType | kinds.Array):
        return lambda numbers: numbers
    raise numba.TypingError(
        f"{OURS}compiled code cannot make a list or a set. Give whole numbers in a tuple, "
        "as in (0, 2)."
    )
