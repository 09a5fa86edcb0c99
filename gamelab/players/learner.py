"""The learner, written once for every game: it practises, takes a lesson, and practises again."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.luck import NOISE, branch, lineup_luck
from gamelab.engine.records import blank, dtype_of
from gamelab.engine.rulebook import Rulebook
from gamelab.jit.background import interruptibly
from gamelab.jit.cache import SHARED_HASH
from gamelab.jit.compiler import Kernel
from gamelab.jit.entry_points import EntryPoint, compile_entry
from gamelab.jit.machine import address_of
from gamelab.jit.record_types import numba_type
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players import lessons
from gamelab.players.brain import Brain
from gamelab.players.notes import Notes, practised, start_afresh

CACHE = "learner", SHARED_HASH * 2  # the game and sources that name its folder in the cache
_FEWEST_LESSONS = 32
SHARP = 8.0
WARY = 2.0  # for a game that hides something


@dataclass(frozen=True)
class Schooling:
    """How the learner is taught at a game."""

    practice: int
    sharpness: float = SHARP  # of its choices once trained. A game of bluff needs it near 1.
    foresight: float = 0.7  # how far a move is judged by what followed, and not by expectation
    curiosity: float = 0.2  # the bonus for staying unpredictable, at first
    last_curiosity: float = 0.01
    pace: float = 0.008  # Adam's step, at first
    lesson: int = 1024  # decisions
    rereads: int = 2  # of each lesson's notes
    averaged: bool = False  # whether it ends as the mean of its later selves


def _schooling(bot: Bot, setting: Setting) -> Schooling:
    """In a game of bluff, quick self-play goes round in circles. Slow and curious, it settles."""
    if not bot.arguments(setting)["bluffs"]:
        return bot.code
    return replace(
        bot.code, sharpness=1.5, curiosity=0.4, last_curiosity=0.2, pace=0.003, averaged=True
    )


def learner_bot(schooling: Schooling, version: object) -> Bot:
    return Bot(
        "learner",
        schooling,
        "learner",
        f"1.{version}",
        "Teaches itself each setting by self-play. learner(against=bot) learns to beat that bot.",
        {
            "practice": Knob(
                schooling.practice,
                low=1,
                high=10**9,
                doc="Decisions that one training learns from.",
            ),
            "trainings": Knob(6, low=1, high=200, doc="Separate trainings, which share the deals."),
            "bluffs": Knob(False, doc="Learn slowly, and stay random, for a game of bluff."),
        },
    )


@dataclass(frozen=True)
class Brains:
    """What some trainings learnt. Deal n is played by brain n, counting round and round."""

    packed: tuple[bytes, ...] = field(repr=False)
    notes, notes_address = None, 0

    @property
    def array(self) -> np.ndarray:
        return _unpacked(self.packed)


@dataclass(frozen=True, eq=False)
class Learning:
    """In place of `Brains`, during a training: the one brain, and the notes that it keeps."""

    array: np.ndarray
    notes: Any
    notes_address: int


@lru_cache(maxsize=8)
def _unpacked(packed: tuple[bytes, ...]) -> np.ndarray:
    return np.frombuffer(bytearray().join(map(zlib.decompress, packed)), dtype_of(Brain))


def is_sound(packed: bytes) -> bool:
    try:
        return len(zlib.decompress(packed)) == dtype_of(Brain).itemsize
    except zlib.error:
        return False


def sharpness_of(bot: Bot, setting: Setting) -> float:
    """A best response has nothing to hide."""
    return 1.0 if bot.is_practising else SHARP if bot.helper else _schooling(bot, setting).sharpness


def looks_ahead(game: Rulebook, bot: Bot, setting: Setting) -> bool:
    """Whether it checks for a sure win in one, which derived features place only roughly."""
    trained = bot.learned is not None and not bot.is_practising
    wanted = trained and not game.built_in and game.objective == "win"
    return wanted and game.can_imagine and not game.leak(setting)


@cache
def compiled(function: Kernel, *arguments: Any) -> EntryPoint:
    """A part that is the same for every game, to call from Python."""
    kinds = [numba_type(dtype_of(one)) if isinstance(one, type) else one for one in arguments]
    game, sources = CACHE
    return interruptibly(
        lambda: compile_entry(function, tuple(kinds), game=game, sources=sources, blame="")
    )


def train(game: Rulebook, bot: Bot, setting: Setting, number: int) -> bytes:
    """One training, which depends on nothing but the rules, the bot, its seed and `number`."""
    plan, practice = _schooling(bot, setting), bot.arguments(setting)["practice"]
    luck = lineup_luck(bot.seed, ["training", str(number)])
    brain, notes, pupil = np.zeros(1, dtype_of(Brain)), blank(Notes), blank(lessons.Pupil)
    pupil.rng.state, pupil.foresight = branch(luck, -NOISE), plan.foresight
    pupil.rereads, pupil.is_new = plan.rereads, True
    learning = replace(bot, learned=Learning(brain, notes, address_of(notes)))
    seats = range(game.seats(setting))
    lineups = [[learning for _ in seats]]
    if bot.helper:
        lineups = [[learning if s == own else bot.helper for s in seats] for own in seats]
        if bot.helper.kind == "learner":  # it starts level with the one that it is to beat
            brain[:], pupil.is_new = bot.helper.learned.array, False
    study = compiled(lessons.study, lessons.Pupil, Brain, Notes).call
    weights, total = brain.view(np.float32), np.zeros(brain.itemsize // 4)
    done = deal = summed = 0
    lesson = min(plan.lesson, max(practice // _FEWEST_LESSONS, _FEWEST_LESSONS))
    while done < practice:
        start_afresh(notes)
        played = game.practise(setting, lineups, luck, deal, min(lesson, practice - done))
        left = 1 - done / practice
        pupil.pace = plan.pace * (0.05 + 0.95 * left)
        pupil.curiosity = plan.last_curiosity + (plan.curiosity - plan.last_curiosity) * left * left
        study(pupil, brain[0], notes)
        deal, done = deal + played, done + int(practised(notes, played))
        if plan.averaged and not bot.helper and 2 * done > practice:
            total, summed = np.add(total, weights, out=total), summed + 1
        if asked_to_stop():
            raise Runaway("the training was interrupted")
    if summed:
        weights[:] = total / summed
    return zlib.compress(brain.tobytes(), 1)
