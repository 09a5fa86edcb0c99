"""The learner's policy and value networks. Each has one hidden layer of 32 ReLU units.

The policy gives each legal move a logit, from the features of the position and of that move.
"""

from typing import Annotated

import numpy as np

from gamelab.engine.records import Record, dtype_of
from gamelab.engine.rng import Stream, uniform
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.entry_points import native
from gamelab.jit.lanes import LANES, into_first, summed
from gamelab.jit.machine import copy_into, records_at, wipe
from gamelab.players.buffer import FEATURES, KINDS, MAX_MOVES, RolloutBuffer, Vector

# Where each block of weights starts. An input layer has a row for each feature.
POLICY_IN, VALUE_IN = 0, FEATURES
KIND_IN = 2 * FEATURES  # a bias for each kind of move
KIND_OUT = KIND_IN + KINDS  # an output layer for each kind, which is added to POLICY_OUT
SKIP = KIND_OUT + KINDS  # for each kind, a skip connection from a move's features
POLICY_OUT = SKIP + KINDS
VALUE_OUT = POLICY_OUT + 1
ROWS = VALUE_OUT + 1


class Row(Record):
    lanes: Annotated[list[Annotated[float, np.float32]], LANES]


class Network(Record):
    rows: Annotated[list[Row], ROWS]


class Activations(Record):
    """The hidden layer before its ReLU, for a position and for each move; and the logits."""

    position: Row
    moves: Annotated[list[Row], MAX_MOVES]
    logits: Annotated[list[float], MAX_MOVES]


network_at = records_at(dtype_of(Network))
add_scaled = into_first(lambda total, row, scale: total + row * scale)
relu_dot = summed(lambda hidden, weights, more: hidden * (hidden > 0) * (weights + more))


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


@kernel
def input_layer(
    network: Network, first_row: int, buffer: RolloutBuffer, vector: Vector, hidden: Row
) -> None:
    wipe(hidden)
    for place in range(vector.start, vector.stop):
        entry = buffer.entries[place]
        add_scaled(hidden, network.rows[first_row + entry.feature], entry.value)


@kernel
def value_of(network: Network, buffer: RolloutBuffer, position: int, hidden: Row) -> float:
    """The reward to expect, in standard deviations from the mean."""
    input_layer(network, VALUE_IN, buffer, buffer.vectors[position], hidden)
    return relu_dot(hidden, network.rows[VALUE_OUT], 0.0)


@native
def is_ahead(network: Network, buffer: RolloutBuffer, activations: Activations) -> bool:
    """Whether the position of the decision being made is better than the mean."""
    position = buffer.decisions[buffer.decision_count].position
    return value_of(network, buffer, position, activations.position) > 0


@kernel
def logit_of(
    network: Network, buffer: RolloutBuffer, move: Vector, position: Row, hidden: Row
) -> float:
    copy_into(hidden, position)
    add_scaled(hidden, network.rows[KIND_IN + move.kind], 1.0)
    skip, logit = network.rows[SKIP + move.kind], 0.0
    for place in range(move.start, move.stop):
        entry = buffer.entries[place]
        add_scaled(hidden, network.rows[POLICY_IN + entry.feature], entry.value)
        logit += float(skip.lanes[entry.feature % LANES]) * entry.value
    return logit + relu_dot(hidden, network.rows[KIND_OUT + move.kind], network.rows[POLICY_OUT])


@native
def sample_move(
    network: Network,
    buffer: RolloutBuffer,
    activations: Activations,
    inverse_temperature: float,
    rng: Stream,
) -> int:
    """The place of one of the moves of the decision being made, from the softmax of its logits."""
    decision, logits = buffer.decisions[buffer.decision_count], activations.logits
    position, first = activations.position, decision.position + 1
    input_layer(network, POLICY_IN, buffer, buffer.vectors[decision.position], position)
    count, best, total = buffer.vector_count - first, -1e300, 0.0
    for place in range(count):
        move = buffer.vectors[first + place]
        logits[place] = logit_of(network, buffer, move, position, activations.moves[0])
        best = max(best, logits[place])
    weights = logits  # in place
    for place in range(count):
        weights[place] = exp((logits[place] - best) * inverse_temperature)
        total += weights[place]
    left, chosen = uniform(rng) * total, 0
    for place in range(count):
        buffer.vectors[first + place].probability = weights[place] / total
        if left >= 0 and weights[place] > 0:
            left, chosen = left - weights[place], place
    decision.moves, decision.chosen = count, chosen
    return chosen
