"""The learner as a bot: its options, and its choice of move."""

import zlib
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from gamelab.engine.bots import Bot, options_of
from gamelab.engine.interface import Move, State
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.playing import winning_move
from gamelab.engine.records import Record
from gamelab.engine.rng import Stream, child_seed, uniform
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import BaseAgentState, RecentMoves
from gamelab.jit.compiler import kernel
from gamelab.jit.entry_points import native
from gamelab.jit.machine import address_of
from gamelab.players import network as net
from gamelab.players.buffer import (
    MAX_MOVES,
    Decision,
    RolloutBuffer,
    begin_decision,
    buffer_at,
    is_full,
    keep_decision,
)
from gamelab.players.network import DENIED, Activations, Network, exp, network_at
from gamelab.players.ppo import lead_of
from gamelab.players.trainer import InTraining, TrainingConfig

_LAPSES = 0.06
_UNLIKELY = 4.6  # in logits: a move that is 100 times less likely than the best


class Options(Record):
    """A knob here is an option of the bot's label, which `choose` can read in every backend."""

    practice = Knob(
        1,
        low=1,
        high=10**9,
        doc="Decisions that one training learns from. Unset, it may stop sooner.",
    )
    trainings = Knob(6, low=1, high=200, doc="Separate trainings, which share the deals.")
    bluffs = Knob(False, doc="Play a mixed strategy, even where it finds no need to.")

    networks: int  # an address
    network_count: int
    buffer: int  # an address, while it is training
    checks_for_wins: bool  # in one move, which derived features place only roughly
    has_rivals: bool  # so that a win for all is only a tie


class Scratch(Record):
    activations: Activations
    buffer: RolloutBuffer


def learner_bot(config: TrainingConfig, version: object) -> Bot:
    doc = "Teaches itself each setting by self-play. learner(against=bot) learns to beat that bot."
    options = options_of(Options, practice=config.practice)
    return Bot("learner", config, "learner", f"2.{version}", doc, options)


def is_exact(bot: Bot, setting: Setting) -> bool:
    """Whether its practice was asked for, and so is not just the most that it may take."""
    return "practice" in bot.values or f"{bot.name}.practice" in setting


def configure(options: Options, game: Rulebook, bot: Bot, setting: Setting) -> object:
    """Fill in what its label does not say. Gives the networks, which must be kept alive."""
    if bot.learned is None:  # it is only being compiled
        return None
    networks = bot.learned.networks
    options.networks, options.network_count = networks.ctypes.data, len(networks)
    if isinstance(bot.learned, InTraining):
        options.buffer = address_of(bot.learned.buffer)
    else:
        options.checks_for_wins = game.objective == "win" and not game.hides_something
        options.has_rivals = options.checks_for_wins and game.has_rivals(setting)
    return networks


@kernel
def choose(state: State, agent: BaseAgentState, options: Options, scratch: Scratch) -> Move:
    count = min(state.legal_moves(agent.denied), MAX_MOVES)
    if count == 1:
        return state.move(0)
    is_training = options.buffer != 0 and not is_full(buffer_at(options.buffer, 0))
    buffer = buffer_at(options.buffer, 0) if is_training else scratch.buffer
    begin_decision(buffer, is_training)
    state.features(buffer, count, agent.rng.state)
    network = network_at(options.networks, state.deal % options.network_count)
    if options.buffer:
        seat = state.to_act()
        style = child_seed(state.deal, -1 - seat)
        chosen = _explore(network, buffer, scratch.activations, agent.rng, style)
        if is_training:
            keep_decision(buffer, seat, lead_of(state, seat, buffer.has_rivals != 0))
        return state.move(chosen)
    chosen = _play(network, buffer, scratch.activations, agent.rng, agent.recent)
    if options.checks_for_wins and buffer.decisions[0].value > 0:
        winning = winning_move(state, count, chosen, options.has_rivals != 0)
        chosen = winning if winning >= 0 else chosen
    return state.move(chosen)


@native
def _explore(
    network: Network, buffer: RolloutBuffer, activations: Activations, rng: Stream, style: int
) -> int:
    """In training. `style` picks the kinds of move that the seat does without in this game."""
    decision = _forward(network, buffer, activations)
    # Now and then it may make any move, as the game may not end without one of those.
    is_denied = style & 1 and uniform(rng) > _LAPSES
    for place in range(decision.moves if is_denied else 0):
        kind = buffer.vectors[decision.position + 1 + place].kind
        if kind and child_seed(style, kind) & 0xFFFF < buffer.denied * 0x10000:
            activations.logits[place] = DENIED
    return _sample(buffer, decision, activations.logits, 1.0, rng)


@native
def _play(
    network: Network,
    buffer: RolloutBuffer,
    activations: Activations,
    rng: Stream,
    recent: RecentMoves,
) -> int:
    decision = _forward(network, buffer, activations)
    factor = _avoid_circles(network, buffer, recent, activations.logits)
    if factor == 1:
        _drop_unlikely(activations.logits, decision.moves)
    chosen = _sample(
        buffer, decision, activations.logits, factor * network.inverse_temperature, rng
    )
    recent.keys[recent.made % len(recent.keys)] = buffer.position_key + chosen
    recent.made += 1
    return chosen


@kernel
def _forward(network: Network, buffer: RolloutBuffer, activations: Activations) -> Decision:
    """The decision being made, with its value. Its moves' logits go in `activations`."""
    net.find_rows(network, buffer)
    decision, hidden = buffer.decisions[buffer.decision_count], activations.position
    decision.value = net.value_of(network, buffer, buffer.vectors[decision.position], hidden)
    decision.moves = buffer.vector_count - decision.position - 1
    for place in range(decision.moves):
        move = buffer.vectors[decision.position + 1 + place]
        activations.logits[place] = net.logit_of(
            network, buffer, move, hidden, activations.moves[0]
        )
    return decision


@kernel
def _sample(
    buffer: RolloutBuffer,
    decision: Decision,
    logits: list[float],
    inverse_temperature: float,
    rng: Stream,
) -> int:
    """The place of a move, from the softmax of the logits, which it overwrites."""
    best, total = DENIED, 0.0
    for place in range(decision.moves):
        best = max(best, logits[place])
    weights = logits
    for place in range(decision.moves):
        weights[place] = exp((logits[place] - best) * inverse_temperature)
        total += weights[place]
    left = uniform(rng) * total
    for place in range(decision.moves):
        buffer.vectors[decision.position + 1 + place].probability = weights[place] / total
        if left >= 0 and weights[place] > 0:
            left, decision.chosen = left - weights[place], place
    return decision.chosen


@kernel
def _drop_unlikely(logits: list[float], count: int) -> None:
    """Such moves are made only because training keeps on trying them all."""
    best = DENIED
    for place in range(count):
        best = max(best, logits[place])
    for place in range(count):
        if logits[place] < best - _UNLIKELY:
            logits[place] = DENIED


@kernel
def _avoid_circles(
    network: Network, buffer: RolloutBuffer, recent: RecentMoves, logits: list[float]
) -> float:
    """Mark down the moves that it has lately made from this very position. Gives a factor for the
    inverse temperature, which falls once the game has gone on far longer than in training."""
    if not buffer.position_key:  # a built-in game, which always ends
        return 1.0
    for one in range(len(recent.keys)):
        place, times = recent.keys[one] - buffer.position_key, 0
        if 0 <= place < MAX_MOVES:
            for other in range(len(recent.keys)):
                times += recent.keys[other] == recent.keys[one]
            logits[place] -= times * network.inverse_temperature / 8
    late = recent.made - 3 * network.game_length - 10
    return exp(-late / 4) if late > 0 else 1.0


@dataclass(frozen=True)
class Weights:
    """Some trainings, compressed. Deal n is played by number n, counting round and round.

    Each is two networks, one after the other: as it ended, and as it was with half the practice.
    """

    packed: tuple[bytes, ...] = field(repr=False)

    @property
    def networks(self) -> np.ndarray:
        return _unpacked(self.packed)

    def halfway(self) -> "Weights":
        return Weights(tuple(_split(one)[1] for one in self.packed))


def _split(packed: bytes) -> tuple[bytes, bytes]:
    stream = zlib.decompressobj()
    stream.decompress(packed)
    return packed[: len(packed) - len(stream.unused_data)], stream.unused_data


@lru_cache(maxsize=8)
def _unpacked(packed: tuple[bytes, ...]) -> np.ndarray:
    networks = net.aligned(Network, len(packed))
    for number, one in enumerate(packed):
        net.unpack(one, networks[number : number + 1])
    return networks


def is_sound(packed: bytes) -> bool:
    try:
        return all(map(zlib.decompress, _split(packed)))
    except zlib.error:
        return False
