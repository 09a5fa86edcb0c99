"""Keeping what the learner has learnt: in memory, in the cache, and beside a stored run."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gamelab.engine.bots import Bot
from gamelab.engine.checks import likely_cause
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Content, Setting, digest
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.setups import SETUP
from gamelab.inputs.errors import FAILURES, InputError, PlayError
from gamelab.inputs.ownership import explained
from gamelab.jit import cache
from gamelab.jit.runaway import Runaway
from gamelab.players import learner
from gamelab.players.learner import Weights

FOLDER, SUFFIX = "learned", ".brain"  # within a stored run's folder
_IN_MEMORY = 2000  # trainings, of some tens of kilobytes each
_recent: dict[str, bytes] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Training:
    """One of a learner's trainings at a setting."""

    game: Rulebook
    bot: Bot
    setting: Setting
    number: int

    @cached_property
    def name(self) -> str:
        """All that it depends on, so it is the same in any run that has it."""
        rules = self.game.played_at(self.setting)
        played = with_parts(rules.knobs, self.setting)
        own = {k: v for k, v in played.items() if k in rules.knobs or k == SETUP}
        knobs = {
            k: v.digest if isinstance(v, Content) else v for k, v in rules.changed(own).items()
        }
        bots = [
            (bot.name, bot.version, bot.without, bot.arguments(self.setting) | {"trainings": 0})
            if bot is self.bot
            else (bot.label, bot.version, bot.arguments(self.setting))
            for bot in self.bot.with_helpers
        ]
        known_by = [rules.name, rules.schema.version, knobs, bots, self.bot.seed]
        return f"{digest(known_by)[:16]}-{self.number}"

    @property
    def _cached_as(self) -> str:
        rules = self.game.played_at(self.setting)
        # Editing a knob's default changes neither the game's version nor this training's name.
        defaults = digest([knob.default_text for knob in rules.knobs.values()])[:6]
        return cache.SHARED_HASH + self.name + rules.sources + defaults * (not rules.built_in)

    def recalled(self, folder: Path | None = None) -> bytes | None:
        """From a stored run's `folder` first, as that is what played its games."""
        stored = folder and _read(folder / FOLDER / f"{self.name}{SUFFIX}")
        return stored or _recent.get(self._cached_as) or cache.read(self._cached_as)

    def done(self) -> bytes:
        bot = self.bot
        if bot.helper:
            bot = replace(bot, helper=trained(self.game, bot.helper, self.setting, [self.number]))
        try:
            return learner.train(self.game, bot, self.setting, self.number)
        except InputError:
            raise
        except FAILURES as error:
            cause = error if isinstance(error, PlayError) else explained(error)
            message = f"{bot.label} could not practise {self.game.name}: {cause}"
            if not isinstance(error, PlayError | Runaway):  # a bot's fault, or a game with no end
                message = likely_cause(self.game, self.setting, False) + message
            raise PlayError(message) from error

    def keep(self, packed: bytes) -> None:
        with _lock:
            _recent[self._cached_as] = packed
            if len(_recent) > _IN_MEMORY:
                del _recent[next(iter(_recent))]
        if not cache.read(self._cached_as):
            cache.write(self._cached_as, packed)


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        if learner.is_sound(packed := path.read_bytes()):
            return packed
    return None


def trainings_of(
    game: Rulebook, bot: Bot, setting: Setting, deals: Iterable[int] | None = None
) -> list[Training]:
    """Those that a bot plays these deals with; or all of them, in order."""
    count = bot.trainings(setting)
    numbers = [deal % count for deal in (range(count) if deals is None else deals) if count]
    return [Training(game, bot.learner or bot, setting, number) for number in numbers]


def trained(
    game: Rulebook,
    bot: Bot,
    setting: Setting,
    deals: Iterable[int] | None = None,
    folder: Path | None = None,
) -> Bot:
    """The bot, ready for one deal or for all, trained now if need be."""
    if not bot.learner or bot.learner.learned:
        return bot
    packed = []
    for training in trainings_of(game, bot, setting, deals):
        packed.append(training.recalled(folder) or training.done())
        training.keep(packed[-1])
    return bot.with_weights(Weights(tuple(packed)))
