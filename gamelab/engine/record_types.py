"""Numba's types for records. Some get methods, so that users can write `self.rng.random()`."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba.extending import models, overload_method, register_model

from gamelab.engine.errors import unknown
from gamelab.engine.jit import OPTIONS
from gamelab.engine.luck import Stream, below, shuffle, uniform
from gamelab.engine.records import dtype_of

_WITH_METHODS: dict[np.dtype[Any], type] = {}


class RecordType(numba.types.Record):
    def typeof(self, key: str) -> Any:
        if key not in self.fields:  # numba's own answer is a bare KeyError
            shown = [name for name in self.fields if "_" not in (name[0], name[-1])]
            raise numba.core.errors.TypingError(str(unknown("field", key, shown)))
        return super().typeof(key)


register_model(RecordType)(models.RecordModel)


def give_methods(record: type, kind: type) -> Callable[[str], Any]:
    """Make `kind` the type of this record. Returns a decorator, like numba's `overload_method`."""
    register_model(kind)(models.RecordModel)
    _WITH_METHODS[dtype_of(record)] = kind
    return partial(overload_method, kind, strict=False, jit_options=OPTIONS)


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


class StreamType(RecordType):
    """A stream, with those methods of NumPy's Generator that games need."""


_stream_method = give_methods(Stream, StreamType)


@_stream_method("random")
def _random(rng: Any) -> Any:
    return lambda rng: uniform(rng)


@_stream_method("integers")
def _integers(rng: Any, low: Any, high: Any = None) -> Any:
    def between(rng: Any, low: int, high: Any = None) -> int:
        first, last = (0, low) if high is None else (low, high)
        if last <= first:
            raise ValueError("rng.integers was given an empty range")
        return first + below(rng, last - first)

    return between


@_stream_method("choice")
def _choice(rng: Any, items: Any) -> Any:
    return lambda rng, items: items[below(rng, len(items))]


@_stream_method("shuffle")
def _shuffle(rng: Any, items: Any) -> Any:
    return lambda rng, items: shuffle(rng, items, len(items))
