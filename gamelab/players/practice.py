"""One training of the learner: how long it goes on, whether it must mix, and its replacement.

Every rule here counts decisions, so a training depends on nothing but the game, the bot and a seed.
"""

from collections.abc import Callable
from dataclasses import replace

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.players.learner import Weights, is_exact
from gamelab.players.matches import Gain, gain
from gamelab.players.trainer import MIXED, NEARLY_GREEDY, Trainer, TrainingConfig
from gamelab.players.utility import WIN_TOGETHER, objective_of

_MANY_FEATURES = 125  # in a decision, which halves the cap
_FIRST_LOOK = 32  # it is first measured at this fraction of its cap, and then at each doubling
_MATCH = 6  # a match takes this fraction of the decisions so far
_IMPROVING = 0.015  # the least gain from a doubling that is worth another
_COLLAPSED = 0.1  # what an earlier self, or another start, must surely gain on it
_REPLACEMENTS = 2
_PROBE = 32_000  # decisions, for a response to find out whether its best moves are predictable
_PREDICTABLE = 0.03


def train(
    game: Rulebook, bot: Bot, setting: Setting, number: int, report: Callable[[float], None]
) -> bytes:
    """As one of `Weights.packed`. `report` is given the share of the cap that is done."""
    seed = lineup_seed(bot.seed, ["training", str(number)])
    practice = _Practice(game, bot, setting, seed, report)
    return practice.exactly() if is_exact(bot, setting) else practice.until_no_better()


def best_response(
    game: Rulebook, target: Bot, setting: Setting, seed: int, report: Callable[[int], None]
) -> Trainer:
    """Ready to train against one training of a learner, from what that one knows."""
    return _trainer(game, replace(target, helper=target), setting, seed, report)


def _trainer(
    game: Rulebook, bot: Bot, setting: Setting, seed: int, report: Callable[[int], None]
) -> Trainer:
    config: TrainingConfig = bot.code
    if bot.helper:
        config = config.for_response()
    elif bot.arguments(setting)["bluffs"]:
        config = config.for_mixing()
    trainer = Trainer(game, bot, setting, config, seed, report)
    if bot.helper and bot.helper.kind == "learner":
        trainer.start_from(bot.helper.learned.packed[0])
    return trainer


class _Practice:
    def __init__(
        self, game: Rulebook, bot: Bot, setting: Setting, seed: int, report: Callable[[float], None]
    ) -> None:
        self._game, self._bot, self._setting, self._seed = game, bot, setting, seed
        self._cap, self._report = bot.arguments(setting)["practice"], report
        self._done = self._seeds = 0
        self._first_look = self._cap // _FIRST_LOOK

    def exactly(self) -> bytes:
        trainer = self._start()
        trainer.train_until(self._cap // 4)
        self._mix_if_needed(trainer)
        trainer.train_until(self._cap // 2)
        earlier = trainer.snapshot()
        trainer.train_until(self._cap)
        return trainer.snapshot() + earlier

    def until_no_better(self) -> bytes:
        """Two starts race, and the loser stays as a yardstick for the winner."""
        trainer, other = self._start(), self._start()
        for one in (trainer, other):
            one.train_until(self._first_look)
        if trainer.features > _MANY_FEATURES:
            self._cap //= 2
        if self._gain(other.snapshot(), trainer.snapshot(), trainer.done).estimate > 0:
            trainer, other = other, trainer
        yardstick = other.snapshot()
        for _ in range(_REPLACEMENTS):
            packed, has_collapsed = self._go_on(trainer, yardstick)
            if not has_collapsed:
                return packed
            trainer = self._start()
        return self._go_on(trainer, yardstick)[0]

    def _go_on(self, trainer: Trainer, yardstick: bytes) -> tuple[bytes, bool]:
        """To the end. Also gives whether it has collapsed."""
        decisions = 2 * self._first_look
        trainer.train_until(decisions)
        mixes, latest = self._mix_if_needed(trainer), trainer.snapshot()
        while True:
            decisions = min(2 * decisions, self._cap)
            trainer.train_until(decisions)
            earlier, latest = latest, trainer.snapshot()
            is_last = decisions == self._cap
            found = self._gain(latest, earlier, self._cap // _MATCH if is_last else decisions)
            # A better mix beats no earlier one. It is only harder to exploit.
            if is_last or (not mixes and found.estimate + found.error < _IMPROVING):
                behind = min(found.high, self._gain(latest, yardstick, self._cap // _MATCH).high)
                return latest + earlier, behind < -_COLLAPSED

    def _mix_if_needed(self, trainer: Trainer) -> bool:
        """It is, if a response to its best moves gains more from those than from its mix."""
        game, setting, config = self._game, self._setting, trainer.config
        if config.inverse_temperature is not None:
            return config.inverse_temperature < NEARLY_GREEDY
        is_alone = game.seats(setting) == 1 or objective_of(game, setting) == WIN_TOGETHER
        if is_alone or not game.hides_something or not trainer.done:
            return False
        greedy, mixed = (self._playing(trainer.snapshot(one)) for one in (NEARLY_GREEDY, MIXED))
        response = best_response(game, greedy, setting, self._next_seed(), self._add(0))
        response.train_until(decisions := min(_PROBE, trainer.done))
        challenger, seed = self._playing(response.snapshot()), self._next_seed()
        gains = [gain(game, setting, challenger, one, seed, decisions) for one in (greedy, mixed)]
        if mixes := gains[0].less(gains[1]).low > _PREDICTABLE:
            trainer.config = config.for_mixing()
        return mixes

    def _gain(self, latest: bytes, earlier: bytes, practice: int) -> Gain:
        """Against each other or, if they are to beat some bot, against that."""
        game, setting, seed, rival = self._game, self._setting, self._next_seed(), self._bot.helper
        self._add(0)(0)
        first, second = self._playing(latest), self._playing(earlier)
        if not rival:
            return gain(game, setting, first, second, seed, practice // _MATCH)
        gains = [
            gain(game, setting, one, rival, seed, practice // _MATCH) for one in (first, second)
        ]
        return gains[0].less(gains[1])

    def _start(self) -> Trainer:
        return _trainer(self._game, self._bot, self._setting, self._next_seed(), self._add(1))

    def _playing(self, packed: bytes) -> Bot:
        return replace(self._bot, helper=None, learned=Weights((packed,)))

    def _next_seed(self) -> int:
        self._seeds += 1
        return child_seed(self._seed, self._seeds)

    def _add(self, weight: int) -> Callable[[int], None]:
        def add(decisions: int) -> None:
            self._done += weight * decisions
            self._report(min(self._done / self._cap, 1))

        return add
