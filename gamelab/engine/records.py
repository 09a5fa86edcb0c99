"""Annotated classes as NumPy records: mypy reads the fields, and kernels get flat memory."""

import typing
from functools import cache
from itertools import accumulate
from typing import Annotated, Any

import numpy as np

from gamelab.engine.knobs import Knob

_SCALARS: dict[Any, Any] = {int: np.int64, float: np.float64, bool: np.int64}

# In a result: one bit for each of the game's keys (its cards, say).
Bits = Annotated[int, "bits"]
# In a result: a small count for each key, as `Annotated[list[Tally], 52]`.
Tally = Annotated[int, np.uint16]


class Record:
    """Fields are `int`, `float`, `bool`, another record, or `Annotated[list[...], length]`.

    The class is never instantiated: `blank(cls)` gives a NumPy record with those fields.
    """


def fields_of(record: type) -> dict[str, Any]:
    return typing.get_type_hints(record, include_extras=True)


def knobs_of(record: type) -> dict[str, Knob[Any]]:
    """The knobs that a class declares, its parents' last."""
    names = [
        name
        for parent in record.__mro__
        for name, value in vars(parent).items()
        if isinstance(value, Knob)
    ]
    return {
        name: knob.named(name) for name in names if isinstance(knob := getattr(record, name), Knob)
    }


def _field_dtype(kind: type) -> np.dtype[Any]:
    if typing.get_origin(kind) is Annotated:
        base, note = typing.get_args(kind)[:2]
        if typing.get_origin(base) is list:
            item = _field_dtype(typing.get_args(base)[0])
            return np.dtype((item.base, (note, *item.shape)))
        return _field_dtype(base) if note == "bits" else np.dtype(note)
    return np.dtype(_SCALARS[kind]) if kind in _SCALARS else dtype_of(kind)


def make_dtype(fields: dict[str, Any], scalar: type = np.record) -> np.dtype[Any]:
    """Every field starts on a multiple of 8 bytes, however narrow the one before it."""
    formats = [np.dtype(kind) for kind in fields.values()]
    *offsets, size = accumulate((-(-kind.itemsize // 8) * 8 for kind in formats), initial=0)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype((scalar, np.dtype(layout)))


@cache
def dtype_of(record: type) -> np.dtype[Any]:
    knobs = knobs_of(record)
    fields: dict[str, Any] = {
        name: knob.dtype for name, knob in knobs.items() if knob.dtype is not None
    }
    for name, kind in fields_of(record).items():
        if name not in knobs:
            fields[name] = _field_dtype(kind)
    if clashes := [name for name in fields if hasattr(np.record, name)]:
        raise TypeError(f"{record.__name__}.{clashes[0]}: NumPy records already use that name.")
    return make_dtype(fields or {"nothing": np.int64})


def blank(record: type | np.dtype[Any]) -> Any:
    """A new record, all zeros."""
    return np.zeros(1, record if isinstance(record, np.dtype) else dtype_of(record))[0]


def copy_of(record: Any) -> np.ndarray:
    """As an array of one."""
    return np.frombuffer(bytearray(record.tobytes()), record.dtype)
