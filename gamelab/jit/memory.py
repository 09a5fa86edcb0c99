"""A compiled bot's `memory`: a small dict of numbers, kept in its agent.

`agent.state.remembered` counts the slots in use, so a fresh agent has forgotten everything.
"""

import hashlib
import operator
from typing import Any

import numba
import numpy as np
from llvmlite.ir import IRBuilder
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import models, overload, overload_method, register_model

from gamelab.jit.compiler import KERNEL, OURS, kernel
from gamelab.jit.lowering import lowered

SLOTS = 256
SLOT = np.dtype([("key", np.int64), ("whole", np.int64), ("fraction", np.float64)])

_FULL = f"a compiled bot's memory holds at most {SLOTS} keys"
_UNCOMPILED: list[dict[object, float]] = [{}]
_OPTIONS: Any = {"strict": False, "prefer_literal": True, "jit_options": KERNEL}


class _Memory(types.Type):
    """Its agent by another name, as numba would take `record["key"]` for a field."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent
        super().__init__("memory")

    @property
    def key(self) -> Any:
        return self.agent


register_model(_Memory)(models.OpaqueModel)


def _recast(context: BaseContext, builder: IRBuilder, signature: Signature, value: Any) -> Any:
    return builder.bitcast(value, context.get_value_type(signature.return_type))


@lowered(lambda agent: _Memory(agent), _recast)
def memory_of(agent: Any) -> Any:
    """Uncompiled, as under a debugger, it is a dict."""
    if not agent.state.remembered:
        agent.state.remembered = len(_UNCOMPILED)
        _UNCOMPILED.append({})
    return _UNCOMPILED[agent.state.remembered]


_agent = lowered(lambda memory: memory.agent, _recast)(lambda memory: memory)


def _refusal(what: str) -> Exception:
    return numba.TypingError(OURS + what)


def _number(key: Any) -> int:
    raise NotImplementedError("only for compiled code")


@overload(_number, **_OPTIONS)
def _number_of(key: Any) -> Any:
    if isinstance(key, types.StringLiteral):
        number = int.from_bytes(
            hashlib.sha256(key.literal_value.encode()).digest()[:8], signed=True
        )
        return lambda key: number
    return lambda key: key + 0


def _check(key: Any, *values: Any) -> None:
    if not isinstance(key, types.StringLiteral | types.Integer | types.Boolean):
        raise _refusal("a key of memory must be a whole number, or text that is spelt out there.")
    if not all(isinstance(one, types.Integer | types.Float | types.Boolean) for one in values):
        raise _refusal("a compiled bot's memory holds only numbers. Use a key for each.")


@kernel
def _place(agent: Any, key: int) -> int:
    """Its slot, or else the first that is free."""
    for place in range(agent.state.remembered):
        if agent.uncopied[place].key == key:
            return place
    return agent.state.remembered


@kernel
def _has(agent: Any, key: int) -> bool:
    return _place(agent, key) < agent.state.remembered


@kernel
def _slot(agent: Any, key: int) -> Any:
    if not _has(agent, key):
        raise KeyError("memory has no such key. Read it with memory.get(key, 0)")
    return agent.uncopied[_place(agent, key)]


@kernel
def _as_whole(slot: Any) -> int:
    if slot.fraction:
        raise TypeError("memory holds a fraction there. Read it with memory.get(key, 0.0)")
    return slot.whole


@kernel
def _as_fraction(slot: Any) -> float:
    return slot.whole + slot.fraction


@kernel
def _keep(agent: Any, key: int, whole: int, fraction: float) -> None:
    place = _place(agent, key)
    if place == SLOTS:
        raise MemoryError(_FULL)
    agent.state.remembered = max(agent.state.remembered, place + 1)
    slot = agent.uncopied[place]
    slot.key, slot.whole, slot.fraction = key, whole, fraction


@overload(operator.contains, **_OPTIONS)
def _contains(memory: Any, key: Any) -> Any:
    if isinstance(memory, _Memory):
        _check(key)
        return lambda memory, key: _has(_agent(memory), _number(key))


@overload(operator.getitem, **_OPTIONS)
def _getitem(memory: Any, key: Any) -> Any:
    if isinstance(memory, _Memory):
        _check(key)
        return lambda memory, key: _as_whole(_slot(_agent(memory), _number(key)))


@overload(operator.setitem, **_OPTIONS)
def _setitem(memory: Any, key: Any, value: Any) -> Any:
    if isinstance(memory, _Memory):
        _check(key, value)
        if isinstance(value, types.Float):
            return lambda memory, key, value: _keep(_agent(memory), _number(key), 0, value)
        return lambda memory, key, value: _keep(_agent(memory), _number(key), value + 0, 0.0)


@overload(len, **_OPTIONS)
def _len(memory: Any) -> Any:
    if isinstance(memory, _Memory):
        return lambda memory: _agent(memory).state.remembered


@overload_method(_Memory, "get", **_OPTIONS)
def _get(memory: Any, key: Any, default: Any = None) -> Any:
    if default is None:
        raise _refusal("memory.get needs a number for its default, as in memory.get(key, 0).")
    _check(key, default)
    read = _as_fraction if isinstance(default, types.Float) else _as_whole

    def get(memory: Any, key: Any, default: Any = None) -> Any:
        agent, number = _agent(memory), _number(key)
        return read(_slot(agent, number)) if _has(agent, number) else default + 0

    return get
