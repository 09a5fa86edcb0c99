"""The learner's policy and value networks. Each has one hidden layer of 32 leaky ReLU units.

Features are sparse, and each that training has met has its own row of weights. The policy gives
each legal move a logit, from the features of the position and of that move.
"""

import zlib
from typing import Annotated, Any

import numpy as np

from gamelab.engine.records import Record, dtype_of
from gamelab.engine.rng import STEP
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.lanes import LANES, into_first, summed
from gamelab.jit.machine import blank_like, copy_into, records_at, shift_right, wrapping_multiply
from gamelab.players.buffer import MAX_MOVES, RolloutBuffer, Vector

FEATURES = 1 << 15
SLOTS = 2 * FEATURES
DENIED = -1e300  # the logit of a move that is not to be made
OUTPUT = 0  # the row of no feature, which holds the output layers: the policy's, and the value's


class Row(Record):
    lanes: Annotated[list[Annotated[float, np.float32]], LANES]


class Rows(Record):
    """One feature's weights."""

    policy: Row  # into the policy's hidden layer
    # A position's go into the value's hidden layer. A move's are added to the policy's output
    # layer, so that one position can count for one move and against another.
    second: Row


class Network(Record):
    rows: Annotated[list[Rows], FEATURES]
    keys: Annotated[list[int], FEATURES]  # each row's feature
    slots: Annotated[list[Annotated[int, np.uint16]], SLOTS]  # a hash table of rows, by key
    is_move: Annotated[list[Annotated[int, np.uint8]], FEATURES]  # or else it is a position's
    row_count: int  # the last in use
    practice: int  # the decisions that it has learnt from
    game_length: float  # their mean number in a game, lately
    inverse_temperature: float
    unused: Annotated[list[int], 4]  # to fill a cache line


class Activations(Record):
    """Before the ReLU. A position has each hidden layer, and a move has its output layer too."""

    position: Rows
    moves: Annotated[list[Rows], MAX_MOVES]
    logits: Annotated[list[float], MAX_MOVES]


def slope_of(hidden: Any) -> Any:
    """Of a leaky ReLU. With a plain one, a game that goes round in circles kills every unit."""
    return (hidden > 0) * np.float32(0.9375) + np.float32(0.0625)


network_at = records_at(dtype_of(Network))
add_scaled = into_first(lambda total, row, scale: total + row * scale)
relu_dot = summed(lambda hidden, weights, _: hidden * slope_of(hidden) * weights)


def aligned(record: type, count: int = 1) -> np.ndarray:
    """Zeros that start on a cache line, as a row that straddles two is half as quick to read."""
    memory = np.zeros(count * dtype_of(record).itemsize + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][: len(memory) - 64].view(dtype_of(record))


def weights_in(network: Any) -> np.ndarray:
    """The rows that are in use, as a flat array."""
    return network["rows"][: network["row_count"] + 1].view(np.float32)


_REST = dtype_of(Network).fields["keys"][1]  # type: ignore[index]


def packed(network: np.ndarray) -> bytes:
    """Of an array of one. Half precision is plenty to play with."""
    rest = network.view(np.uint8)[_REST:].tobytes()
    return zlib.compress(rest + weights_in(network[0]).astype(np.float16).tobytes(), 1)


def unpack(data: bytes, network: np.ndarray) -> None:
    whole, rest = zlib.decompress(data), network.view(np.uint8)[_REST:]
    rest[:] = np.frombuffer(whole, np.uint8, len(rest))
    weights_in(network[0])[:] = np.frombuffer(whole, np.float16, offset=len(rest))


@inlined
def exp(power: float) -> float:
    """Near enough, for a power of 0 or less. A library's last digit may vary with the machine."""
    if power < -24:
        return 0.0
    small = power / 64
    result = 1 + small * (1 + small * (0.5 + small / 6))
    for _ in range(6):
        result *= result
    return result


@inlined
def first_slot(key: int) -> int:
    return shift_right(wrapping_multiply(key, STEP), 48)


@inlined
def slot_of(network: Network, key: int) -> int:
    """Where its row is listed, or would be."""
    slot = first_slot(key)
    while network.slots[slot] and network.keys[network.slots[slot]] != key:
        slot = (slot + 1) & (SLOTS - 1)
    return slot


@kernel
def find_rows(network: Network, buffer: RolloutBuffer) -> None:
    """Turn the keys of the decision being made into rows, and set aside those that have none."""
    position = buffer.decisions[buffer.decision_count].position
    kept, unknown = buffer.vectors[position].start, buffer.unknown_count
    for number in range(position, buffer.vector_count):
        vector, start = buffer.vectors[number], kept
        for place in range(vector.start, vector.stop):
            key, value = buffer.entries[place].feature, buffer.entries[place].value
            row = network.slots[slot_of(network, key)]
            if row:
                buffer.entries[kept].feature, buffer.entries[kept].value = row, value
                kept += 1
            elif unknown < len(buffer.unknown):
                buffer.unknown[unknown].feature = key if number == position else ~key
                buffer.unknown[unknown].value = value
                unknown += 1
        vector.start, vector.stop = start, kept
    buffer.entry_count, buffer.unknown_count = kept, unknown


@inlined
def _add_rows(network: Network, buffer: RolloutBuffer, vector: Vector, total: Rows) -> None:
    for place in range(vector.start, vector.stop):
        entry = buffer.entries[place]
        rows = network.rows[entry.feature]
        add_scaled(total.policy, rows.policy, entry.value)
        add_scaled(total.second, rows.second, entry.value)


@kernel
def value_of(network: Network, buffer: RolloutBuffer, position: Vector, hidden: Rows) -> float:
    """The reward to expect, in standard deviations from the mean. It fills both hidden layers."""
    total = blank_like(hidden)  # which can stay in registers
    _add_rows(network, buffer, position, total)
    copy_into(hidden, total)
    return relu_dot(total.second, network.rows[OUTPUT].second, 0.0)


@kernel
def logit_of(
    network: Network, buffer: RolloutBuffer, move: Vector, position: Rows, layers: Rows
) -> float:
    total = blank_like(layers)
    copy_into(total.policy, position.policy)
    copy_into(total.second, network.rows[OUTPUT].policy)
    _add_rows(network, buffer, move, total)
    copy_into(layers, total)
    return relu_dot(total.policy, total.second, 0.0)
