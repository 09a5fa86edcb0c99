"""Proximal policy optimisation (Schulman and others, 2017): one update from one batch of rollouts.

Gradients are worked out by hand, and point uphill. Features are sparse, so Adam steps only the rows
that a minibatch touched. There is no discount.
"""

from typing import Annotated

import numpy as np

from gamelab.engine.interface import State
from gamelab.engine.playing import count_winners, play_on
from gamelab.engine.records import Record
from gamelab.engine.rng import Stream, below, child_seed, uniform
from gamelab.engine.state import NOBODY
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.entry_points import native
from gamelab.jit.lanes import LANES, into_first, root
from gamelab.jit.machine import blank_like, copy_into, wipe
from gamelab.players import network as net
from gamelab.players.buffer import (
    TERMINAL,
    TRUNCATED,
    WHOLE,
    Decision,
    RolloutBuffer,
    Vector,
    end_episode,
    is_full,
    practice_in,
)
from gamelab.players.network import (
    DENIED,
    FEATURES,
    OUTPUT,
    SLOTS,
    Activations,
    Network,
    Row,
    Rows,
    add_scaled,
    exp,
)

_CLIP_COEF = 0.2
_MINIBATCH_SIZE = 256
_MOVE_COST = 0.001  # so that, all else being equal, it gets on with the game
_SIGHTINGS = 3  # before a feature gets a row
_INITIAL_SCALE = 0.2  # of the input layers' weights
_OUTPUT_RATE = 0.25  # how fast a move's part of the output layer learns, beside the rest


class Optimiser(Record):
    """All that a training keeps besides the network."""

    gradients: Annotated[list[Rows], FEATURES]
    first_moments: Annotated[list[Rows], FEATURES]
    second_moments: Annotated[list[Rows], FEATURES]
    activations: Activations
    steps: Annotated[list[int], FEATURES]
    # The largest value of each row's feature: in this minibatch, and so far.
    touched: Annotated[list[Annotated[float, np.float32]], FEATURES]
    input_scales: Annotated[list[float], FEATURES]
    # The features that wait for a row, and how often each has been seen.
    waiting: Annotated[list[int], SLOTS]
    sightings: Annotated[list[int], SLOTS]
    rng: Stream
    updates: int
    # Of the episodes, and their ends.
    episode_length: float
    reward_mean: float
    reward_variance: float
    lead_mean: float
    lead_variance: float
    covariance: float
    # As they stand in the schedule.
    learning_rate: float
    ent_coef: float
    gae_lambda: float
    barrier_coef: float
    shaping: float
    whole_rate: float
    update_epochs: int


@kernel
def lead_of(state: State, seat: int, has_rivals: bool) -> float:
    lead = state.score(seat)
    for other in range(state.seats if has_rivals else 0):
        if other != seat:
            lead -= state.score(other) / (state.seats - 1)
    return lead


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
            winners = count_winners(state) if buffer.splits_wins else 1
            for seat in range(state.seats):
                reward = state.evaluate(seat) / max(winners, 1)
                end_episode(buffer, seat, reward, lead_of(state, seat, buffer.has_rivals != 0))
        games += 1
    return games


@native
def update(optimiser: Optimiser, network: Network, buffer: RolloutBuffer) -> int:
    count = buffer.decision_count
    if not count:
        return 0
    _track_rewards(optimiser, buffer)
    for _ in range(optimiser.update_epochs):
        advantage_std = _compute_advantages(optimiser, buffer)
        minibatches = max(count // _MINIBATCH_SIZE, 1)
        offset = below(optimiser.rng, count)
        for minibatch in range(minibatches):
            for place in range(minibatch, count, minibatches):
                decision = buffer.decisions[(offset + place) % count]
                _backward(optimiser, network, buffer, decision, decision.advantage / advantage_std)
            _adam_step(optimiser, network)
    _add_features(optimiser, network, buffer)
    optimiser.updates += 1
    return 0


@kernel
def _randomise(row: Row, rng: Stream, scale: float) -> None:
    for lane in range(LANES):
        row.lanes[lane] = (2 * uniform(rng) - 1) * scale


@kernel
def _add_features(optimiser: Optimiser, network: Network, buffer: RolloutBuffer) -> None:
    """Give a row to each feature that keeps coming up. The first rows start at random."""
    is_first, rng = network.row_count == 0, optimiser.rng
    if is_first:
        _randomise(network.rows[OUTPUT].policy, rng, 0.1)
        _randomise(network.rows[OUTPUT].second, rng, 0.1)
    first_new = network.row_count + 1
    for place in range(buffer.unknown_count):
        entry = buffer.unknown[place]
        key = max(entry.feature, ~entry.feature)
        slot, wait = net.slot_of(network, key), net.first_slot(key)
        if not network.slots[slot]:
            seen = optimiser.sightings[wait] * (optimiser.waiting[wait] == key) + 1
            optimiser.waiting[wait], optimiser.sightings[wait] = key, seen
            # Whole positions must leave room for the features that only good play comes to.
            room = FEATURES // 2 if key & WHOLE else FEATURES - 1
            if seen < _SIGHTINGS or network.row_count >= room:
                continue
            network.row_count += 1
            network.slots[slot], network.keys[network.row_count] = network.row_count, key
            network.is_move[network.row_count] = entry.feature < 0
        row = network.slots[slot]
        optimiser.input_scales[row] = max(optimiser.input_scales[row], abs(entry.value))
    for row in range(first_new, network.row_count + 1):
        scale = is_first * _INITIAL_SCALE / max(optimiser.input_scales[row], 1.0)
        _randomise(network.rows[row].policy, rng, scale)
        _randomise(network.rows[row].second, rng, scale * (not network.is_move[row]))


@kernel
def _track_rewards(optimiser: Optimiser, buffer: RolloutBuffer) -> None:
    """Running moments, as rewards and scores may be of any size."""
    count, rewards, leads = 0, 0.0, 0.0
    for place in range(buffer.decision_count):
        last = buffer.decisions[place]
        if last.next == TERMINAL:
            count, rewards, leads = count + 1, rewards + last.reward, leads + last.final_lead
    if not count:
        return
    rate = 1 / min(optimiser.updates + 1, 20)
    optimiser.episode_length += rate * (buffer.decision_count / count - optimiser.episode_length)
    optimiser.reward_mean += rate * (rewards / count - optimiser.reward_mean)
    optimiser.lead_mean += rate * (leads / count - optimiser.lead_mean)
    rewards = leads = products = 0.0
    for place in range(buffer.decision_count):
        last = buffer.decisions[place]
        if last.next == TERMINAL:
            reward, lead = (
                last.reward - optimiser.reward_mean,
                last.final_lead - optimiser.lead_mean,
            )
            rewards, leads = rewards + reward * reward, leads + lead * lead
            products += reward * lead
    optimiser.reward_variance += rate * (rewards / count - optimiser.reward_variance)
    optimiser.lead_variance += rate * (leads / count - optimiser.lead_variance)
    optimiser.covariance += rate * (products / count - optimiser.covariance)


@kernel
def _compute_advantages(optimiser: Optimiser, buffer: RolloutBuffer) -> float:
    """Generalised advantage estimation. Gives their root mean square.

    A share of the reward, `shaping`, is paid as the lead in score changes. What a point is worth
    comes from the regression of the reward on the lead, so it may be nothing, or less.
    """
    std, squares = optimiser.reward_variance**0.5 + 1e-12, 0.0
    slope = optimiser.covariance / std / (optimiser.lead_variance + 1e-12)
    point = optimiser.shaping * slope
    share = 1 - point * optimiser.covariance / std  # what the lead leaves unexplained
    for place in range(buffer.decision_count - 1, -1, -1):
        decision = buffer.decisions[place]
        target = decision.value
        if decision.next == TERMINAL:
            target = share * (decision.reward - optimiser.reward_mean) / std
            target += point * (decision.final_lead - decision.lead)
        elif decision.next != TRUNCATED:
            after = buffer.decisions[decision.next]
            target = after.value + optimiser.gae_lambda * after.advantage
            target += point * (after.lead - decision.lead) - _MOVE_COST
        decision.advantage = target - decision.value
        squares += decision.advantage * decision.advantage
    return (squares / buffer.decision_count) ** 0.5 + 1e-9


_add_relu = into_first(lambda total, hidden, scale: total + hidden * net.slope_of(hidden) * scale)
_relu_backward = into_first(lambda weights, hidden, scale: weights * net.slope_of(hidden) * scale)


@inlined
def _rows_backward(
    optimiser: Optimiser, buffer: RolloutBuffer, vector: Vector, gradient: Rows
) -> None:
    for place in range(vector.start, vector.stop):
        row, value = buffer.entries[place].feature, buffer.entries[place].value
        optimiser.touched[row] = max(optimiser.touched[row], abs(value))
        add_scaled(optimiser.gradients[row].policy, gradient.policy, value)
        add_scaled(optimiser.gradients[row].second, gradient.second, value)


@inlined
def _backward(
    optimiser: Optimiser,
    network: Network,
    buffer: RolloutBuffer,
    decision: Decision,
    advantage: float,
) -> None:
    """Of the value's squared error, and then of the policy's objective."""
    hidden, position = optimiser.activations.position, buffer.vectors[decision.position]
    target = decision.value + decision.advantage
    decision.value = net.value_of(network, buffer, position, hidden)
    gradient = blank_like(hidden)
    _add_relu(optimiser.gradients[OUTPUT].second, hidden.second, target - decision.value)
    copy_into(gradient.second, network.rows[OUTPUT].second)
    _relu_backward(gradient.second, hidden.second, target - decision.value)

    layers, logits = optimiser.activations.moves, optimiser.activations.logits
    for place in range(decision.moves):
        move, logits[place] = buffer.vectors[decision.position + 1 + place], DENIED
        if move.probability:
            logits[place] = net.logit_of(network, buffer, move, hidden, layers[place])
    _objective_backward(optimiser, buffer, decision, advantage, logits)
    for place in range(decision.moves):
        if abs(logits[place]) > 2e-3:  # any less is not worth the time
            own = blank_like(hidden)
            copy_into(own.policy, layers[place].second)
            _relu_backward(own.policy, layers[place].policy, logits[place])
            _add_relu(own.second, layers[place].policy, logits[place])
            add_scaled(optimiser.gradients[OUTPUT].policy, own.second, 1.0)
            add_scaled(gradient.policy, own.policy, 1.0)
            _rows_backward(optimiser, buffer, buffer.vectors[decision.position + 1 + place], own)
    _rows_backward(optimiser, buffer, position, gradient)


@inlined
def _objective_backward(
    optimiser: Optimiser,
    buffer: RolloutBuffer,
    decision: Decision,
    advantage: float,
    logits: list[float],
) -> None:
    """Replace the logits by the gradient of the clipped objective, the entropy and the barrier."""
    best, total, weighted, allowed = DENIED, 0.0, 0.0, 0
    for place in range(decision.moves):
        best, allowed = max(best, logits[place]), allowed + (logits[place] != DENIED)
    for place in range(decision.moves):
        weight = exp(logits[place] - best)
        total, weighted = total + weight, weighted + weight * logits[place]
    old_probability = buffer.vectors[decision.position + 1 + decision.chosen].probability
    ratio = exp(logits[decision.chosen] - best) / total / old_probability
    is_clipped = not (ratio - 1) * advantage < _CLIP_COEF * abs(advantage)
    surrogate = 0.0 if is_clipped else advantage * min(ratio, 2.0)
    for place in range(decision.moves):
        probability = exp(logits[place] - best) / total
        gradient = surrogate * ((place == decision.chosen) - probability)
        gradient -= optimiser.ent_coef * probability * (logits[place] - weighted / total)
        gradient += optimiser.barrier_coef * (1 / allowed - probability)
        logits[place] = gradient if logits[place] != DENIED else 0.0


# The tiny terms keep a dead unit's numbers out of the range where processors are slow.
_first_moment = into_first(lambda moment, gradient, _: moment * 0.9 + gradient * 0.1 + 1e-20)
_second_moment = into_first(
    lambda moment, gradient, _: moment * 0.99 + gradient * gradient * 0.01 + 1e-20
)
_adam_direction = into_first(lambda _, first, second: first / (root(second) + 1e-4))


@inlined
def _adam_row(weights: Row, gradient: Row, first: Row, second: Row, step: float) -> None:
    _first_moment(first, gradient, 0.0)
    _second_moment(second, gradient, 0.0)
    _adam_direction(gradient, first, second)
    add_scaled(weights, gradient, step)
    wipe(gradient)


@kernel
def _adam_step(optimiser: Optimiser, network: Network) -> None:
    """In place of normalising a feature, its rows step in proportion to its size."""
    optimiser.touched[OUTPUT] = 1.0
    for row in range(network.row_count + 1):
        if optimiser.touched[row]:
            scale = max(optimiser.input_scales[row], optimiser.touched[row], 1.0)
            optimiser.input_scales[row], optimiser.touched[row] = scale, 0.0
            optimiser.steps[row] += 1
            warm_up = min(0.3 + optimiser.steps[row] / 100, 1.0)  # for Adam's bias correction
            step = optimiser.learning_rate * warm_up / scale
            step *= optimiser.whole_rate if network.keys[row] & WHOLE else 1.0
            weights, gradient = network.rows[row], optimiser.gradients[row]
            first, second = optimiser.first_moments[row], optimiser.second_moments[row]
            _adam_row(weights.policy, gradient.policy, first.policy, second.policy, step)
            step *= _OUTPUT_RATE if network.is_move[row] else 1.0
            _adam_row(weights.second, gradient.second, first.second, second.second, step)
