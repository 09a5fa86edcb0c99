"""Proximal policy optimisation (Schulman and others, 2017): collect rollouts, update, repeat.

Gradients are worked out by hand, and point uphill. Features are sparse, so Adam steps only the rows
that a minibatch touched. The only reward is at the end of an episode, with no discount.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gamelab.engine.interface import State
from gamelab.engine.playing import play_on
from gamelab.engine.records import Record, blank
from gamelab.engine.rng import NOISE, Stream, below, child_seed, uniform
from gamelab.engine.state import NOBODY
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.entry_points import native
from gamelab.jit.lanes import LANES, into_first, root
from gamelab.jit.machine import copy_into, wipe
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players import network as net
from gamelab.players.buffer import (
    FEATURES,
    TERMINAL,
    TRUNCATED,
    Decision,
    RolloutBuffer,
    Vector,
    end_episode,
    is_full,
    practice_in,
)
from gamelab.players.network import ROWS, Activations, Network, Row, add_scaled, exp

_CLIP_COEF = 0.2
_MINIBATCH_SIZE = 192
_FEWEST_UPDATES = 32
_INITIAL_SCALE = 0.3  # of the input layers' weights
_UNLIKELY = 0.002  # a move with less probability has too small a gradient to be worth the time

NEARLY_GREEDY = 8.0  # inverse temperatures
MIXED = 2.0


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters for a game. Sizes are in decisions."""

    practice: int
    batch_size: int = 1024
    update_epochs: int = 2
    learning_rate: float = 0.008  # at first; it falls to a twentieth
    gae_lambda: float = 0.7
    ent_coef: float = 0.2  # at first
    final_ent_coef: float = 0.01
    average_weights: bool = False  # over the second half of training
    inverse_temperature: float = NEARLY_GREEDY  # once trained. A game of bluff needs it near 1.


class AdamRow(Record):
    gradient: Row
    first_moment: Row
    second_moment: Row
    steps: int
    is_touched: bool
    input_scale: float  # the largest value of its feature so far


class OptimiserState(Record):
    """All that a training keeps besides the network."""

    rng: Stream
    learning_rate: float
    ent_coef: float
    gae_lambda: float
    update_epochs: int
    needs_initialising: bool
    updates: int
    reward_mean: float
    reward_std: float
    touched_count: int
    touched: Annotated[list[int], ROWS]
    move_gradient: Row  # at the hidden layer
    position_gradient: Row
    activations: Activations
    rows: Annotated[list[AdamRow], ROWS]


def train(
    network: np.ndarray,
    buffer: RolloutBuffer,
    collect: Callable[[int, int], int],
    config: TrainingConfig,
    seed: int,
    report: Callable[[float], None],
) -> None:
    """Train an array of one network, from where it stands or, if it is all zeros, from scratch.

    `collect(first deal, decisions)` fills the buffer afresh, and gives the number of deals played.
    """
    weights = network.view(np.float32)
    optimiser = blank(OptimiserState)
    optimiser.rng.state, optimiser.needs_initialising = child_seed(seed, -NOISE), not weights.any()
    optimiser.gae_lambda, optimiser.update_epochs = config.gae_lambda, config.update_epochs
    batch_size = min(config.batch_size, max(config.practice // _FEWEST_UPDATES, _FEWEST_UPDATES))
    total, averaged = np.zeros(len(weights)), 0
    done = deal = 0
    while done < config.practice:
        played = collect(deal, min(batch_size, config.practice - done))
        left, fading = 1 - done / config.practice, config.ent_coef - config.final_ent_coef
        optimiser.learning_rate = config.learning_rate * (0.05 + 0.95 * left)
        optimiser.ent_coef = config.final_ent_coef + fading * left * left
        update(optimiser, network[0], buffer)
        deal, done = deal + played, done + int(practice_in(buffer, played))
        if config.average_weights and 2 * done > config.practice:
            total, averaged = np.add(total, weights, out=total), averaged + 1
        report(min(done / config.practice, 1))
        if asked_to_stop():
            raise Runaway("the training was interrupted")
    if averaged:
        weights[:] = total / averaged


def collect_rollouts(
    state: State, buffer: RolloutBuffer, seed: int, first: int, decisions: int
) -> int:
    """Play deals from `first`, while the learners fill the buffer. Gives the number of deals."""
    games = 0
    while practice_in(buffer, games) < decisions and not is_full(buffer):
        if not state.start(child_seed(seed, first + games), first + games):
            break
        made = 0
        while state.to_act() != NOBODY:
            state.next_horizon()
            made = play_on(state, made, True, None)
            for seat in range(state.seats):
                end_episode(buffer, seat, state.evaluate(seat))
        games += 1
    return games


@native
def update(optimiser: OptimiserState, network: Network, buffer: RolloutBuffer) -> int:
    count = buffer.decision_count
    if not count:
        return 0
    _scale_inputs(optimiser, network, buffer)
    _track_rewards(optimiser, buffer)
    for _ in range(optimiser.update_epochs):
        advantage_std = _compute_advantages(optimiser, network, buffer)
        minibatches, offset = max(count // _MINIBATCH_SIZE, 1), below(optimiser.rng, count)
        for minibatch in range(minibatches):
            for place in range(minibatch, count, minibatches):
                decision = buffer.decisions[(offset + place) % count]
                advantage = decision.advantage / advantage_std
                _value_backward(optimiser, network, buffer, decision)
                _policy_backward(optimiser, network, buffer, decision, advantage)
            _adam_step(optimiser, network)
    optimiser.updates += 1
    return 0


@kernel
def _randomise(row: Row, rng: Stream, scale: float) -> None:
    for lane in range(LANES):
        row.lanes[lane] = (2 * uniform(rng) - 1) * scale


@kernel
def _scale_inputs(optimiser: OptimiserState, network: Network, buffer: RolloutBuffer) -> None:
    """In place of normalising a feature, its rows start and step in proportion to its size."""
    rows, rng = optimiser.rows, optimiser.rng
    for place in range(buffer.entry_count):
        entry = buffer.entries[place]
        row = rows[net.POLICY_IN + entry.feature]
        row.input_scale = max(row.input_scale, abs(entry.value), 1.0)
    for feature in range(FEATURES):
        scale = rows[net.VALUE_IN + feature].input_scale = rows[net.POLICY_IN + feature].input_scale
        if scale and optimiser.needs_initialising:
            _randomise(network.rows[net.POLICY_IN + feature], rng, _INITIAL_SCALE / scale)
            _randomise(network.rows[net.VALUE_IN + feature], rng, _INITIAL_SCALE / scale)
    if optimiser.needs_initialising:
        optimiser.needs_initialising = False
        _randomise(network.rows[net.POLICY_OUT], rng, 0.1)
        _randomise(network.rows[net.VALUE_OUT], rng, 0.1)


@kernel
def _track_rewards(optimiser: OptimiserState, buffer: RolloutBuffer) -> None:
    """Rewards may be of any size, so they are normalised by a running mean and deviation."""
    count, total, squares = 0, 0.0, 0.0
    for place in range(buffer.decision_count):
        if buffer.decisions[place].next == TERMINAL:
            count, total = count + 1, total + buffer.decisions[place].reward
    if not count:
        return
    rate = 1 / min(optimiser.updates + 1, 20)
    optimiser.reward_mean += rate * (total / count - optimiser.reward_mean)
    for place in range(buffer.decision_count):
        if buffer.decisions[place].next == TERMINAL:
            deviation = buffer.decisions[place].reward - optimiser.reward_mean
            squares += deviation * deviation
    variance = optimiser.reward_std * optimiser.reward_std
    optimiser.reward_std = (variance + rate * (squares / count - variance)) ** 0.5


@kernel
def _compute_advantages(
    optimiser: OptimiserState, network: Network, buffer: RolloutBuffer
) -> float:
    """Generalised advantage estimation. Gives their root mean square."""
    hidden, squares = optimiser.activations.position, 0.0
    for place in range(buffer.decision_count - 1, -1, -1):
        decision = buffer.decisions[place]
        target = decision.value = net.value_of(network, buffer, decision.position, hidden)
        if decision.next == TERMINAL:
            target = (decision.reward - optimiser.reward_mean) / (optimiser.reward_std + 1e-12)
        elif decision.next != TRUNCATED:
            after = buffer.decisions[decision.next]
            target = after.value + optimiser.gae_lambda * after.advantage
        decision.advantage = target - decision.value
        squares += decision.advantage * decision.advantage
    return (squares / buffer.decision_count) ** 0.5 + 1e-9


_add_relu = into_first(lambda total, hidden, scale: total + hidden * (hidden > 0) * scale)
_relu_backward = into_first(lambda weights, hidden, scale: weights * (hidden > 0) * scale)


@kernel
def _gradient(optimiser: OptimiserState, index: int) -> Row:
    row = optimiser.rows[index]
    if not row.is_touched:
        row.is_touched, optimiser.touched[optimiser.touched_count] = True, index
        optimiser.touched_count += 1
    return row.gradient


@kernel
def _input_backward(
    optimiser: OptimiserState, first_row: int, buffer: RolloutBuffer, vector: Vector, gradient: Row
) -> None:
    for place in range(vector.start, vector.stop):
        entry = buffer.entries[place]
        add_scaled(_gradient(optimiser, first_row + entry.feature), gradient, entry.value)


@inlined
def _value_backward(
    optimiser: OptimiserState, network: Network, buffer: RolloutBuffer, decision: Decision
) -> None:
    """Of the squared error."""
    hidden, gradient = optimiser.activations.position, optimiser.position_gradient
    target = decision.value + decision.advantage
    error = target - net.value_of(network, buffer, decision.position, hidden)
    _add_relu(_gradient(optimiser, net.VALUE_OUT), hidden, error)
    copy_into(gradient, network.rows[net.VALUE_OUT])
    _relu_backward(gradient, hidden, error)
    _input_backward(optimiser, net.VALUE_IN, buffer, buffer.vectors[decision.position], gradient)


@inlined
def _policy_backward(
    optimiser: OptimiserState,
    network: Network,
    buffer: RolloutBuffer,
    decision: Decision,
    advantage: float,
) -> None:
    """Of the clipped objective, plus the entropy bonus."""
    hidden, logits = optimiser.activations.moves, optimiser.activations.logits
    position, first = optimiser.activations.position, decision.position + 1
    net.input_layer(network, net.POLICY_IN, buffer, buffer.vectors[decision.position], position)
    best, total, weighted = -1e300, 0.0, 0.0
    for place in range(decision.moves):
        move, logits[place] = buffer.vectors[first + place], -1e300
        if move.probability > _UNLIKELY / decision.moves or place == decision.chosen:
            logits[place] = net.logit_of(network, buffer, move, position, hidden[place])
            best = max(best, logits[place])
    for place in range(decision.moves):
        weight = exp(logits[place] - best)
        total, weighted = total + weight, weighted + weight * logits[place]
    old_probability = buffer.vectors[first + decision.chosen].probability
    ratio = exp(logits[decision.chosen] - best) / total / old_probability
    is_clipped = not (ratio - 1) * advantage < _CLIP_COEF * abs(advantage)
    surrogate = 0.0 if is_clipped else advantage * min(ratio, 2.0)
    wipe(optimiser.position_gradient)
    for place in range(decision.moves):
        probability = exp(logits[place] - best) / total
        logit_gradient = surrogate * ((place == decision.chosen) - probability)
        logit_gradient -= optimiser.ent_coef * probability * (logits[place] - weighted / total)
        if abs(logit_gradient) > 1e-4:
            move = buffer.vectors[first + place]
            _logit_backward(optimiser, network, buffer, move, hidden[place], logit_gradient)
    vector = buffer.vectors[decision.position]
    _input_backward(optimiser, net.POLICY_IN, buffer, vector, optimiser.position_gradient)


@inlined
def _logit_backward(
    optimiser: OptimiserState,
    network: Network,
    buffer: RolloutBuffer,
    move: Vector,
    hidden: Row,
    logit_gradient: float,
) -> None:
    _add_relu(_gradient(optimiser, net.POLICY_OUT), hidden, logit_gradient)
    _add_relu(_gradient(optimiser, net.KIND_OUT + move.kind), hidden, logit_gradient)
    skip, gradient = _gradient(optimiser, net.SKIP + move.kind), optimiser.move_gradient
    for place in range(move.start, move.stop):
        entry = buffer.entries[place]
        skip.lanes[entry.feature % LANES] += logit_gradient * entry.value
    copy_into(gradient, network.rows[net.POLICY_OUT])
    add_scaled(gradient, network.rows[net.KIND_OUT + move.kind], 1.0)
    _relu_backward(gradient, hidden, logit_gradient)
    add_scaled(_gradient(optimiser, net.KIND_IN + move.kind), gradient, 1.0)
    add_scaled(optimiser.position_gradient, gradient, 1.0)
    _input_backward(optimiser, net.POLICY_IN, buffer, move, gradient)


# The tiny terms keep a dead unit's numbers out of the range where processors are slow.
_first_moment = into_first(lambda moment, gradient, _: moment * 0.9 + gradient * 0.1 + 1e-20)
_second_moment = into_first(
    lambda moment, gradient, _: moment * 0.99 + gradient * gradient * 0.01 + 1e-20
)
_adam_direction = into_first(lambda _, first, second: first / (root(second) + 1e-4))


@kernel
def _adam_step(optimiser: OptimiserState, network: Network) -> None:
    for place in range(optimiser.touched_count):
        index = optimiser.touched[place]
        row = optimiser.rows[index]
        _first_moment(row.first_moment, row.gradient, 0.0)
        _second_moment(row.second_moment, row.gradient, 0.0)
        _adam_direction(row.gradient, row.first_moment, row.second_moment)
        row.steps += 1
        warm_up = min(0.3 + row.steps / 100, 1.0)  # in place of Adam's bias correction
        step = optimiser.learning_rate * warm_up / max(row.input_scale, 1.0)
        add_scaled(network.rows[index], row.gradient, step)
        wipe(row.gradient)
        row.is_touched = False
    optimiser.touched_count = 0
