"""One run of training: collect rollouts, update, repeat.

Its schedules go by the decisions so far, so stopping it early is the same as asking for less.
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

NEARLY_GREEDY, MIXED = 12.0, 1.0  # inverse temperatures
_SHORTEST_EPISODE = 4  # as far as `exploring` goes


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters for a game. Sizes are in decisions.

    A pair is a first value and a last. It is half way from one to the other after `half_life`.
    """

    practice: int  # the most, unless more is asked for
    half_life: int = 200_000
    learning_rate: tuple[float, float] = (0.006, 0.001)  # with 100 features a decision
    ent_coef: tuple[float, float] = (0.03, 0.01)
    # The weight of a log barrier, for a whole episode. Unlike entropy, it never gives up on a move.
    exploring: tuple[float, float] = (0.0, 0.0)
    shaping: float = 0.0  # the share of the reward that is paid as the score changes. It fades.
    gae_lambda: float = 0.9
    batch_size: int = 4096
    update_epochs: int = 1
    whole_rate: float = 6.0  # how much faster it learns of a whole position, which is rarely met
    # Half the seats do without this share of the kinds of move, so that it meets other styles.
    denied: float = 0.0
    averaged: float = 0.15  # the share of its training that its final weights are an average of
    inverse_temperature: float | None = None  # once trained; None to find out

    def for_mixing(self) -> "TrainingConfig":
        """Quick self-play goes round in circles. Slow and random, it settles."""
        slow = replace(self, learning_rate=(0.001, 0.0), whole_rate=1.0, averaged=0.3)
        random = replace(slow, ent_coef=(0.1, 0.01), exploring=(0.6, 0.1), denied=0.0)
        return replace(random, gae_lambda=1.0, inverse_temperature=MIXED)

    def for_response(self) -> "TrainingConfig":
        """A best response has nothing to hide."""
        short = replace(self, half_life=50_000, denied=0.0, averaged=0.25)
        return replace(short, inverse_temperature=NEARLY_GREEDY)


@dataclass(frozen=True, eq=False)
class InTraining:
    """In place of `Weights`: the one network that is being trained, and its rollouts."""

    networks: np.ndarray
    buffer: RolloutBuffer


class Trainer:
    """By self-play, or against the bot's `helper`. `report` is given each batch's decisions."""

    def __init__(
        self,
        game: Rulebook,
        bot: Bot,
        setting: Setting,
        config: TrainingConfig,
        seed: int,
        report: Callable[[int], None],
    ) -> None:
        self._game, self._setting, self._seed, self._report = game, setting, seed, report
        self.config, self.done, self._deal, self._head_start = config, 0, 0, 0
        self.features = 0.0  # in a decision, lately
        self._network, self._average = aligned(Network), aligned(Network)
        self._optimiser, self._buffer = aligned(ppo.Optimiser)[0], c_record(dtype_of(RolloutBuffer))
        self._optimiser["rng"]["state"] = child_seed(seed, -NOISE)
        self._buffer.has_rivals = objective_of(game, setting) == WIN
        self._buffer.splits_wins = self._buffer.has_rivals and not game.built_in
        own = replace(bot, learned=InTraining(self._network, self._buffer))
        seats = range(game.seats(setting))
        self._lineups = [[own for _ in seats]]
        if bot.helper:  # from each seat in turn
            self._lineups = [[own if seat == at else bot.helper for seat in seats] for at in seats]

    @property
    def game_length(self) -> float:
        """In decisions, lately."""
        return float(self._average["game_length"][0])

    def start_from(self, weights: bytes, head_start: int = 0) -> None:
        """Its schedules go on as if it had made `head_start` decisions already."""
        unpack(weights, self._network)
        self._head_start = head_start

    def train_until(self, decisions: int) -> None:
        buffer = self._buffer
        while self.done < decisions:
            wanted = max((self._head_start + self.done) // 24, 128)
            wanted = min(wanted, self.config.batch_size, decisions - self.done)
            buffer.denied = self.config.denied
            games = self._game.collect_rollouts(
                self._setting, self._lineups, buffer, self._seed, self._deal, wanted
            )
            size = int(practice_in(buffer, games))
            self._deal, self.done = self._deal + games, self.done + size
            weight = min(size / (self.config.averaged * self.done), 1)
            features = (buffer.entry_count + buffer.unknown_count) / max(buffer.decision_count, 1)
            self.features += weight * (features - self.features)
            self._schedule()
            ppo.update(self._optimiser, self._network[0], buffer)
            self._add_to_average(weight, size / games)
            self._report(size)
            if asked_to_stop():
                raise Runaway("the training was interrupted")

    def _schedule(self) -> None:
        config, optimiser, done = self.config, self._optimiser, self._head_start + self.done
        left = config.half_life / (config.half_life + done)

        def now(first: float, last: float) -> float:
            return last + (first - last) * left

        # Every feature of a decision steps at once, so each must step less where there are many.
        optimiser["learning_rate"] = (
            now(*config.learning_rate) * (100 / max(self.features, 40)) ** 0.5
        )
        optimiser["ent_coef"] = now(*config.ent_coef)
        length = max(optimiser["episode_length"], _SHORTEST_EPISODE)
        optimiser["barrier_coef"] = now(*config.exploring) / length
        optimiser["shaping"] = config.shaping / (1 + done / (5 * config.half_life))
        for name in ("gae_lambda", "update_epochs", "whole_rate"):
            optimiser[name] = getattr(config, name)

    def _add_to_average(self, weight: float, game_length: float) -> None:
        average, network = self._average[0], self._network[0]
        average["row_count"] = network["row_count"]
        average["game_length"] += weight * (game_length - average["game_length"])
        weights = weights_in(average)
        weights += np.float32(weight) * (weights_in(network) - weights)

    def snapshot(self) -> bytes:
        """The running average of its weights, which is steadier than the last of them."""
        average = self._average
        for name in ("keys", "slots", "is_move"):
            average[name] = self._network[name]
        average["practice"] = self.done
        average["inverse_temperature"] = self.config.inverse_temperature or NEARLY_GREEDY
        return packed(average)
