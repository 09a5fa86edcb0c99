"""The learner as a bot: its options, its choice of move, and one training at a game."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from gamelab.engine.bots import Bot, options_of
from gamelab.engine.interface import Move, State
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.playing import winning_move
from gamelab.engine.records import Record, dtype_of
from gamelab.engine.rng import lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import BaseAgentState
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import address_of
from gamelab.jit.record_types import c_record
from gamelab.players import ppo
from gamelab.players.buffer import (
    MAX_MOVES,
    RolloutBuffer,
    begin_decision,
    buffer_at,
    is_full,
    keep_decision,
)
from gamelab.players.network import Activations, Network, is_ahead, network_at, sample_move
from gamelab.players.ppo import NEARLY_GREEDY, TrainingConfig


class Options(Record):
    """A knob here is an option of the bot's label, which `choose` can read in every backend."""

    practice = Knob(1, low=1, high=10**9, doc="Decisions that one training learns from.")
    trainings = Knob(6, low=1, high=200, doc="Separate trainings, which share the deals.")
    bluffs = Knob(False, doc="Learn slowly, and stay random, for a game of bluff.")

    networks: int  # an address
    network_count: int
    buffer: int  # an address, while it is training
    inverse_temperature: float
    checks_for_wins: bool  # in one move, which derived features place only roughly


class Scratch(Record):
    activations: Activations
    buffer: RolloutBuffer


def learner_bot(config: TrainingConfig, version: object) -> Bot:
    doc = "Teaches itself each setting by self-play. learner(against=bot) learns to beat that bot."
    options = options_of(Options, practice=config.practice)
    return Bot("learner", config, "learner", f"1.{version}", doc, options)


def _config(bot: Bot, setting: Setting) -> TrainingConfig:
    arguments = bot.arguments(setting)
    config = replace(bot.code, practice=arguments["practice"])
    if arguments["bluffs"]:  # quick self-play goes round in circles; slow and random, it settles
        config = replace(config, learning_rate=0.003, ent_coef=0.4, final_ent_coef=0.2)
        config = replace(config, inverse_temperature=1.5, average_weights=True)
    if bot.helper:  # a best response has nothing to hide
        config = replace(config, inverse_temperature=NEARLY_GREEDY, average_weights=False)
    return config


def configure(options: Options, game: Rulebook, bot: Bot, setting: Setting) -> object:
    """Fill in what its label does not say. Gives the networks, which must be kept alive."""
    if bot.learned is None:  # it is only being compiled
        return None
    networks = bot.learned.networks
    options.networks, options.network_count = networks.ctypes.data, len(networks)
    if bot.learned.buffer is not None:
        options.buffer, options.inverse_temperature = address_of(bot.learned.buffer), 1.0
    else:
        options.inverse_temperature = _config(bot, setting).inverse_temperature
        is_wanted = not game.built_in and game.objective == "win"
        options.checks_for_wins = is_wanted and game.can_determinize and not game.leak(setting)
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
    activations = scratch.activations
    chosen = sample_move(network, buffer, activations, options.inverse_temperature, agent.rng)
    if is_training:
        keep_decision(buffer, state.to_act())
    elif options.checks_for_wins and is_ahead(network, buffer, activations):
        winning = winning_move(state, count, chosen)
        chosen = winning if winning >= 0 else chosen
    return state.move(chosen)


@dataclass(frozen=True)
class Weights:
    """Some trained networks, compressed. Deal n is played by number n, counting round and round."""

    packed: tuple[bytes, ...] = field(repr=False)
    buffer = None

    @property
    def networks(self) -> np.ndarray:
        return _unpacked(self.packed)


@dataclass(frozen=True, eq=False)
class InTraining:
    """In place of `Weights`: the one network that is being trained, and its rollouts."""

    networks: np.ndarray
    buffer: RolloutBuffer


@lru_cache(maxsize=8)
def _unpacked(packed: tuple[bytes, ...]) -> np.ndarray:
    return np.frombuffer(bytearray().join(map(zlib.decompress, packed)), dtype_of(Network))


def is_sound(packed: bytes) -> bool:
    try:
        return len(zlib.decompress(packed)) == dtype_of(Network).itemsize
    except zlib.error:
        return False


def is_exact(bot: Bot, setting: Setting) -> bool:
    """Whether its `practice` was asked for."""
    return "practice" in bot.values or "learner.practice" in setting


def train(
    game: Rulebook, bot: Bot, setting: Setting, number: int, report: Callable[[float], None]
) -> bytes:
    """One training, which depends on nothing but the rules, the bot, its seed and `number`."""
    seed = lineup_seed(bot.seed, ["training", str(number)])
    network, buffer = np.zeros(1, dtype_of(Network)), c_record(dtype_of(RolloutBuffer))
    learning, seats = replace(bot, learned=InTraining(network, buffer)), range(game.seats(setting))
    lineups = [[learning for _ in seats]]
    if bot.helper:  # from each seat in turn
        lineups = [[learning if seat == own else bot.helper for seat in seats] for own in seats]
        if bot.helper.kind == "learner":  # it starts level with the one that it is to beat
            network[:] = bot.helper.learned.networks

    def collect(first: int, decisions: int) -> int:
        return game.collect_rollouts(setting, lineups, buffer, seed, first, decisions)

    ppo.train(network, buffer, collect, _config(bot, setting), seed, report)
    return zlib.compress(network.tobytes(), 1)
