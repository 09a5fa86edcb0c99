"""A learner's trainings and the check of its strength, each done once and then kept."""

import hashlib
import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gamelab.engine.bots import HELPERS, Bot
from gamelab.engine.checks import likely_cause
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Content, Setting, digest
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.setups import SETUP
from gamelab.inputs.errors import FAILURES, Differs, InputError, PlayError
from gamelab.inputs.ownership import explained
from gamelab.jit import cache
from gamelab.jit.runaway import Runaway
from gamelab.players import learner, practice, strength
from gamelab.players.learner import Weights

FOLDER, SUFFIX = "learned", ".brain"  # within a stored run's folder
_IN_MEMORY = 2**27  # bytes
_recent: dict[str, bytes] = {}
_lock = threading.Lock()

Report = Callable[[float], None]  # is told the share that is done


@dataclass(frozen=True)
class Job(ABC):
    """Long work for a learner at a setting. Its result is cached, in memory and on disk."""

    game: Rulebook
    bot: Bot
    setting: Setting

    @property
    @abstractmethod
    def name(self) -> str:
        """All that it depends on, so it is the same in any run that has it."""

    @abstractmethod
    def _work(self, report: Report) -> bytes: ...

    @property
    @abstractmethod
    def _failure(self) -> str: ...

    @property
    def _cached_as(self) -> str:
        rules = self.game.played_at(self.setting)
        key = cache.SHARED_HASH + self.name + rules.sources
        if rules.built_in:
            return key
        # Editing a knob's default changes neither the game's version nor this job's name.
        return key + digest([knob.default_text for knob in rules.knobs.values()])[:6]

    def cached(self) -> bytes | None:
        return _recent.get(self._cached_as) or cache.read(self._cached_as)

    def done(self, report: Report = lambda share: None) -> bytes:
        try:
            return self._work(report)
        except InputError:
            raise
        except FAILURES as error:
            cause = error if isinstance(error, PlayError) else explained(error)
            message = f"{self._failure}: {cause}"
            if not isinstance(error, PlayError | Runaway):  # a bot's fault, or a game with no end
                message = likely_cause(self.game, self.setting, False) + message
            raise PlayError(message) from error

    def done_alone(self, report: Report = lambda share: None) -> bytes:
        """Outside a sweep, which would itself start again if compiled play differed."""
        try:
            return self.done(report)
        except Differs as difference:
            self.game.stay_in_python(difference)
            return self.done(report)

    def keep(self, packed: bytes) -> None:
        with _lock:
            _recent[self._cached_as] = packed
            excess = sum(map(len, _recent.values())) - _IN_MEMORY
            while excess > 0:
                excess -= len(_recent.pop(next(iter(_recent))))
        if not cache.read(self._cached_as):
            cache.write(self._cached_as, packed)


@dataclass(frozen=True)
class Training(Job):
    """One of a learner's trainings."""

    number: int

    @cached_property
    def name(self) -> str:
        rules, setting = self.game.played_at(self.setting), self.setting
        played = with_parts(rules.knobs, setting)
        own = {k: v for k, v in played.items() if k in rules.knobs or k == SETUP}
        knobs = {
            k: v.digest if isinstance(v, Content) else v for k, v in rules.changed(own).items()
        }
        bots = [
            (bot.name, bot.version, bot.without, bot.arguments(setting) | {"trainings": 0})
            if bot is self.bot
            else (bot.label, bot.version, bot.arguments(setting))
            for bot in self.bot.with_helpers
        ]
        learners = (bot for bot in self.bot.with_helpers if bot.kind == "learner")
        exact = [learner.is_exact(bot, setting) for bot in learners]
        known_by = [rules.name, rules.schema.version, knobs, bots, exact, self.bot.seed]
        known_by += _hashes(self.bot.start) if self.bot.start else []
        return f"{digest(known_by)[:16]}-{self.number}"

    def path_in(self, folder: Path) -> Path:
        return folder / FOLDER / f"{self.name}{SUFFIX}"

    def recalled(self, folder: Path | None = None) -> bytes | None:
        """From a stored run's `folder` first, as that is what played its games."""
        return (folder and _read(self.path_in(folder))) or self.cached()

    def _work(self, report: Report) -> bytes:
        bot = self.bot
        if bot.helper:
            bot = replace(bot, helper=trained(self.game, bot.helper, self.setting, [self.number]))
        return practice.train(self.game, bot, self.setting, self.number, report)

    @property
    def _failure(self) -> str:
        return f"{self.bot.label} could not practise {self.game.name}"


@dataclass(frozen=True)
class Strength:
    """What the check of one learner at one setting found."""

    results: list[strength.Result]  # worst first
    advice: str

    @property
    def beaten_by(self) -> strength.Result | None:
        """The worst of the results that leave it unsettled."""
        return next((one for one in self.results if one.verdict == "unsettled"), None)


@dataclass(frozen=True)
class Check(Job):
    """Of the strength of a learner that has all its weights."""

    @cached_property
    def name(self) -> str:
        # A stored run's weights need not be those that its trainings would give today.
        weights = _hashes(self.bot.learned)
        rivals = [
            (bot.label, bot.version, bot.arguments(self.setting))
            for bot in self.game.played_at(self.setting).bots.values()
            if bot.kind not in HELPERS
        ]
        return digest([Training(self.game, self.bot, self.setting, 0).name, weights, rivals])

    def _work(self, report: Report) -> bytes:
        given = self.game, self.bot, self.setting
        found = strength.results(*given, report), strength.advice(*given)
        return json.dumps(found, default=float).encode()

    @property
    def _failure(self) -> str:
        return f"The strength of {self.bot.label} at {self.game.name} could not be checked"

    @staticmethod
    def unpacked(packed: bytes) -> Strength:
        results, advice = json.loads(packed)
        return Strength([strength.Result(*one) for one in results], advice)


def _hashes(weights: Weights) -> list[str]:
    return [hashlib.sha256(one).hexdigest() for one in weights.packed]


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
        packed.append(training.recalled(folder) or training.done_alone())
        training.keep(packed[-1])
    return bot.with_weights(Weights(tuple(packed)))
