"""Where a compiled game's state differs from that of the same game in Python."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.instance import KINDS, Instance
from gamelab.inputs.errors import brief


def first_difference(instance: Instance, word: int, game: object) -> str | None:
    return next(_differences(instance, word, game, "self", set()), None)


def _differences(
    instance: Instance, word: int, value: Any, name: str, seen: set[int]
) -> Iterator[str]:
    kind = word >> v.KIND
    if not v.LIST <= kind < v.NO_KIND:
        own = instance.value(word)
        if own is not value and not _is_same(own, value):
            yield f"{name} is {brief(own)}, not {brief(value)}"
    elif word not in seen:
        seen.add(word)
        items = instance.items(word)
        if kind == v.WORDS:
            if items[1] % 2**64 != value.bit_generator.state["state"]["state"] % 2**64:
                yield f"{name} has not drawn as many numbers"
        elif kind <= v.SET or kind >= v.INSTANCE:  # a function or a generator cannot be read
            parts = _parts(instance, kind, items, value)
            if parts is None:
                yield f"{name} is not {brief(value)}"
            for step, part, one in parts or ():
                yield from _differences(instance, part, one, name + step, seen)


def _is_same(own: Any, value: Any) -> bool:
    if isinstance(own, np.ndarray):
        return np.array_equal(own, value)
    # A card and its name are one and the same to a game.
    is_alike = type(own) is type(value) or (isinstance(own, str) and isinstance(value, str))
    return is_alike and (own == value or type(own).__eq__ is object.__eq__)


def _parts(
    instance: Instance, kind: int, items: list[int], value: Any
) -> list[tuple[str, int, Any]] | None:
    """The way to each part, its word, and its value in Python; or None if they do not pair up."""
    if kind >= v.INSTANCE:
        owner, fields = [*instance.linker.fields.items()][kind - v.INSTANCE]
        own = {name: word for name, word in zip(fields, items, strict=False) if word != v.UNSET}
        with suppress(AttributeError):
            parts = [(f".{name}", word, getattr(value, name)) for name, word in own.items()]
            is_whole = own.keys() >= getattr(value, "__dict__", {}).keys()
            return parts if is_whole and type(value) is owner else None
        return None
    if KINDS.get(type(value)) != kind:
        return None
    items = [word for word in items if word != v.UNSET]
    if len(items) != len(value) * (1 if kind < v.DICT else 2):
        return None
    if kind < v.DICT:
        return [(f"[{at}]", word, value[at]) for at, word in enumerate(items)]
    if kind == v.SET:  # whose members come in another order
        plain = [word for word in items[::2] if not v.LIST <= word >> v.KIND < v.NO_KIND]
        return [] if all(instance.value(word) in value for word in plain) else None
    pairs = zip(items[::2], items[1::2], value.items(), strict=True)
    return [
        part
        for key, word, (label, one) in pairs
        for part in (("'s key", key, label), (f"[{brief(label)}]", word, one))
    ]
