"""One run of training: collect rollouts, update, repeat.

Its schedules go by the decisions so far, so it is as good as it can be wherever it is stopped.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.records import dtype_of
from gamelab.engine.rng import NOISE, child_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.jit.record_types import c_record
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players import ppo
from gamelab.players.buffer import RolloutBuffer, practice_in
from gamelab.players.network import Network, aligned, packed, unpack, weights_in
from gamelab.players.utility import WIN, objective_of

NEARLY_GREEDY, MIXED = 8.0, 1.0  # inverse temperatures


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters for a game. Sizes are in decisions."""

    practice: int  # the most, unless more is asked for
    half_life: int = 200_000  # by when the rates below have fallen half way to their last values
    learning_rate: float = 0.004
    final_learning_rate: float = 0.0005
    ent_coef: float = 0.03
    final_ent_coef: float = 0.01
    shaping: float = 0.9  # the share of the reward that is paid as the score changes
    shaping_life: int = 1_000_000
    gae_lambda: float = 0.9
    final_gae_lambda: float = 0.9
    batch_size: int = 2048
    minibatch_size: int = 256
    update_epochs: int = 1
    move_cost: float = 0.001
    sparring: float = 0.0  # the share of seats that go to its earlier selves, and to random play
    window: float = 0.15
    initial_scale: float = 0.2
    output_rate: float = 0.25
    value_rate: float = 1.0
    whole_rate: float = 1.0
    decay: float = 0.0001
    barrier: float = 0.1
    final_barrier: float = 0.0
    noise: float = 0.15
    forced: float = 0.0
    noisy_share: float = 0.5
    inverse_temperature: float | None = None  # once trained; None to find out

    def for_mixing(self) -> "TrainingConfig":
        return replace(self, noise=0.0, inverse_temperature=MIXED)

    def for_response(self) -> "TrainingConfig":
        return replace(self, noise=0.0, inverse_temperature=NEARLY_GREEDY, barrier=0.05, half_life=20_000)


@dataclass(frozen=True, eq=False)
class InTraining:
    """In place of `Weights`: the network that is being trained, then its sparring partners."""

    networks: np.ndarray
    buffer: RolloutBuffer
    sparring: float


class Trainer:
    def __init__(
        self, game: Rulebook, bot: Bot, setting: Setting, config: TrainingConfig, seed: int, report: Callable[[int], None] = lambda _: None
    ) -> None:
        self._game, self._setting, self.config, self._seed = game, setting, config, seed
        self.done = self._deal = 0
        self._report = report
        # After its own come an empty one, which plays at random, and an earlier self.
        self._networks, self._average = aligned(Network, 3), aligned(Network)
        self._networks["inverse_temperature"] = MIXED
        self._optimiser, self._buffer = aligned(ppo.Optimiser)[0], c_record(dtype_of(RolloutBuffer))
        self._optimiser["rng"]["state"] = child_seed(seed, -NOISE)
        self._buffer.has_rivals = objective_of(game, setting) == WIN
        self._buffer.shares_wins = self._buffer.has_rivals and not game.built_in
        seats = range(game.seats(setting))
        sparring = config.sparring * (len(seats) > 1 and not bot.helper and self._buffer.has_rivals)
        own = replace(bot, learned=InTraining(self._networks, self._buffer, sparring))
        self._lineups = [[own for _ in seats]]
        if bot.helper:  # from each seat in turn
            self._lineups = [[own if seat == at else bot.helper for seat in seats] for at in seats]

    def start_from(self, weights: bytes) -> None:
        unpack(weights, self._networks[:1])
        self._networks["inverse_temperature"] = MIXED

    def train_until(self, decisions: int, *_) -> None:
        config, network = self.config, self._networks[0]
        while self.done < decisions:
            size = min(max(self.done // 16, 128), config.batch_size, decisions - self.done)
            self._buffer.noise, self._buffer.noisy_share = config.noise, config.noisy_share
            self._buffer.forced = config.forced
            played = self._game.collect_rollouts(
                self._setting, self._lineups, self._buffer, self._seed, self._deal, size
            )
            self._schedule()
            ppo.update(self._optimiser, network, self._buffer)
            size = int(practice_in(self._buffer, played))
            self._deal, self.done = self._deal + played, self.done + size
            self._average["row_count"] = network["row_count"]
            average = weights_in(self._average[0])
            average += np.float32(min(size / (config.window * self.done), 1)) * (
                weights_in(network) - average
            )
            network["game_length"] += (size / played - network["game_length"]) * min(size / (config.window * self.done), 1)
            self._report(size)
            if asked_to_stop():
                raise Runaway("the training was interrupted")

    def _schedule(self) -> None:
        config, optimiser = self.config, self._optimiser
        left = config.half_life / (config.half_life + self.done)
        for name in ("learning_rate", "ent_coef", "barrier", "gae_lambda"):
            last = getattr(config, f"final_{name}")
            optimiser[name] = last + (getattr(config, name) - last) * left
        optimiser["shaping"] = config.shaping * config.shaping_life / (config.shaping_life + self.done)
        for name in ("move_cost", "update_epochs", "minibatch_size", "initial_scale", "output_rate", "value_rate", "decay", "whole_rate"):
            optimiser[name] = getattr(config, name)

    def snapshot(self, inverse_temperature: float | None = None) -> bytes:
        """The running average of its weights, which is steadier than the last of them."""
        for name in ("keys", "slots", "is_move", "game_length"):
            self._average[name] = self._networks[name][0]
        self._average["practice"] = self.done
        self._average["inverse_temperature"] = inverse_temperature or self.config.inverse_temperature or NEARLY_GREEDY
        return packed(self._average)

    def spar_with(self, weights: bytes) -> None:
        unpack(weights, self._networks[2:])
