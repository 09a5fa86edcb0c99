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
from gamelab.players.trainer import NEARLY_GREEDY, Trainer, TrainingConfig
from gamelab.players.utility import WIN_TOGETHER, objective_of

_MANY_FEATURES = 125  # in a decision, which halves the cap
_FIRST_LOOK = 64  # it is first measured at this fraction of its cap, and then at each doubling
_MATCH = 8  # a match takes this fraction of the decisions so far
_IMPROVING = 0.015  # it stops once a doubling has surely gained less
_IMPROVING_FAST = 0.03  # the last doubling is dear, so the one before must surely have gained this
_COLLAPSED = 0.1  # what an earlier self, or another start, must surely gain on it
_REPLACEMENTS = 2
_SHORT_GAME = 10  # decisions. It has time to learn such a game slowly, so mixing costs nothing.
_PROBE = 32_000  # decisions, for a response to find out whether its best moves are predictable
_PREDICTABLE = 0.02


def train(
    game: Rulebook, bot: Bot, setting: Setting, number: int, report: Callable[[float], None]
) -> bytes:
    """As one of `Weights.packed`. `report` is given the share done, of the most that is likely."""
    seed = lineup_seed(bot.seed, ["training", str(number)])
    if bot.start:
        return _carried_on(game, bot, setting, number, seed, report)
    practice = _Practice(game, bot, setting, seed, report)
    return practice.exactly() if is_exact(bot, setting) else practice.until_no_better()


def _carried_on(
    game: Rulebook, bot: Bot, setting: Setting, number: int, seed: int, report: Callable[..., None]
) -> bytes:
    """From a training under other rules, where its schedules left off, and mixing if that did."""
    before = Weights((bot.start.packed[number % len(bot.start.packed)],))
    network, config = before.networks[0], bot.code
    if network["inverse_temperature"] < NEARLY_GREEDY:
        config = config.for_mixing()
    more = bot.arguments(setting)["practice"]
    trainer = Trainer(game, bot, setting, config, seed, lambda _: report(trainer.done / more))
    trainer.start_from(before.packed[0], min(int(network["practice"]), 2 * config.half_life))
    trainer.train_until(more // 2)
    earlier = trainer.snapshot()
    trainer.train_until(more)
    return trainer.snapshot() + earlier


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
        self._first_look, self._likely = self._cap // _FIRST_LOOK, self._cap

    def exactly(self) -> bytes:
        trainer = self._start()
        trainer.train_until(min(self._cap // 4, 2 * _PROBE))
        trainer = self._mixing(trainer) or trainer
        trainer.train_until(self._cap // 2)
        earlier = trainer.snapshot()
        trainer.train_until(self._cap)
        return trainer.snapshot() + earlier

    def until_no_better(self) -> bytes:
        """A second, short start is a yardstick: only a training that has collapsed loses to it."""
        trainer, other, self._likely = self._start(), self._start(), self._cap // 2
        trainer.train_until(self._first_look)
        if trainer.features > _MANY_FEATURES:
            self._cap, self._likely = self._cap // 2, self._likely // 2
        other.train_until(self._first_look // 2)
        if self._may_mix(trainer) and trainer.game_length <= _SHORT_GAME:
            trainer = self._start(trainer.config.for_mixing())
        elif mixing := self._mixing(trainer):
            trainer, other = mixing, trainer
        yardstick = other.snapshot()
        for attempt in range(1 + _REPLACEMENTS):
            trainer = self._start(trainer.config) if attempt else trainer
            if packed := self._go_on(trainer, yardstick):
                return packed
        return yardstick + yardstick

    def _go_on(self, trainer: Trainer, yardstick: bytes) -> bytes | None:
        """To the end, unless it collapses."""
        # A better mix beats no earlier one. It is only harder to exploit.
        mixes = (trainer.config.inverse_temperature or NEARLY_GREEDY) < NEARLY_GREEDY
        least = self._first_look * (2 if self._bot.helper else 8)  # as its rival may be slow
        decisions = self._cap // 2 if mixes else least
        trainer.train_until(decisions // 2)
        latest, kept = trainer.snapshot(), b""
        while True:
            trainer.train_until(decisions)
            earlier, latest = latest, trainer.snapshot()
            found = self._gain(latest, earlier, min(decisions, self._cap // 4), self._next_seed())
            if found.high < -_IMPROVING and kept:  # longer was worse
                return kept
            ahead = self._gain(latest, yardstick, self._first_look, self._seed)
            if min(found.high, ahead.high) < -_COLLAPSED:
                return None
            if 2 * decisions < self._cap:
                goes_on = found.estimate + found.error > _IMPROVING
            else:
                goes_on = decisions < self._cap and found.low > _IMPROVING_FAST
            if not goes_on:
                return latest + earlier
            kept, decisions = latest + earlier, 2 * decisions

    def _may_mix(self, trainer: Trainer) -> bool:
        """Whether that is still to be decided, and it has a rival to hide something from."""
        game, setting = self._game, self._setting
        is_open = trainer.config.inverse_temperature is None and trainer.done > 0
        is_alone = game.seats(setting) == 1 or objective_of(game, setting) == WIN_TOGETHER
        return is_open and not is_alone and game.hides_something

    def _mixing(self, trainer: Trainer) -> Trainer | None:
        """One that has learnt as long to mix its moves, if that is needed. It is, if a response to
        the trainer's best moves gains more from those than from the mix."""
        if not self._may_mix(trainer):
            return None
        game, setting = self._game, self._setting
        greedy, decisions = self._playing(trainer.snapshot()), min(_PROBE, trainer.done)
        response = best_response(game, greedy, setting, self._next_seed(), lambda _: self._count(0))
        response.train_until(decisions // 2)
        challenger, seed = self._playing(response.snapshot()), self._next_seed()
        found = gain(game, setting, challenger, greedy, seed, decisions)
        if found.low <= 2 * _PREDICTABLE:
            return None
        mixing = self._start(trainer.config.for_mixing())
        mixing.train_until(trainer.done)
        usual = gain(game, setting, challenger, self._playing(mixing.snapshot()), seed, decisions)
        return mixing if found.less(usual).low > _PREDICTABLE else None

    def _gain(self, latest: bytes, earlier: bytes, practice: int, seed: int) -> Gain:
        """Against each other or, if they are to beat some bot, against that."""
        game, setting, rival = self._game, self._setting, self._bot.helper
        self._count(0)
        first, second = self._playing(latest), self._playing(earlier)
        if not rival:
            return gain(game, setting, first, second, seed, practice // _MATCH)
        gains = [
            gain(game, setting, one, rival, seed, practice // _MATCH) for one in (first, second)
        ]
        return gains[0].less(gains[1])

    def _start(self, config: TrainingConfig | None = None) -> Trainer:
        bot = replace(self._bot, code=config or self._bot.code)
        return _trainer(self._game, bot, self._setting, self._next_seed(), self._count)

    def _playing(self, packed: bytes) -> Bot:
        return replace(self._bot, helper=None, learned=Weights((packed,)))

    def _next_seed(self) -> int:
        self._seeds += 1
        return child_seed(self._seed, self._seeds)

    def _count(self, decisions: int) -> None:
        self._done += decisions
        self._report(min(self._done / self._likely, 1))
