"""Any part of a game as plain data, for snapshots and views."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.kit.sheets import Card
from gamelab.kit.verbs import Move

ATOMS = frozenset({str, int, float, bool, type(None), Card, Move})
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def as_data(value: object, inside: tuple[Any, ...] = ()) -> Any:
    """`inside` holds the objects that this one is a part of, as it may point back at them."""
    if type(value) in ATOMS:
        return value
    if type(value) is list and all(type(item) in ATOMS for item in value):
        return value.copy()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str | int | float):
        return value
    if any(value is outer for outer in inside):
        return f"<{type(value).__name__}>"
    inside = (*inside, value)
    if isinstance(value, Mapping):
        return {
            k if isinstance(k, str | int) else str(k): as_data(v, inside) for k, v in value.items()
        }
    if isinstance(value, set | frozenset):
        return sorted((as_data(item, inside) for item in value), key=repr)
    if isinstance(value, Sequence):
        return [as_data(item, inside) for item in value]
    is_object = type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__")
    return as_data(vars(value), inside) if is_object else _ADDRESS.sub("", repr(value))
