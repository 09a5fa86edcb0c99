"""Training an experiment's learners, and checking their strength, on its games' workers."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.files import write_whole
from gamelab.jit.background import interruptibly
from gamelab.players.learner import Weights
from gamelab.players.trainings import Check, Job, Training, trainings_of
from gamelab.runs import progress
from gamelab.runs.blocks import Block, cells_played
from gamelab.runs.experiment import Experiment
from gamelab.runs.payloads import GameAndBots, Payload, opened
from gamelab.runs.plan import Cell, Seated
from gamelab.runs.progress import Shown

_LONG_PRACTICE = 40_000  # decisions in Python, past which it pays to start processes

SharedOut = Callable[[Iterable[Any], bool, GameAndBots | None], Any]


def _wanted(experiment: Experiment, cells: Iterable[Cell]) -> dict[Seated, list[Training]]:
    game, bots, settings = experiment.game, experiment.bots, experiment.plan.settings
    pairs = ((cell.setting, label) for cell in cells if cell.trainings for label in cell.lineup)
    return {
        (index, label): trainings_of(game, bots[label], settings[index])
        for index, label in dict.fromkeys(pairs)
        if (learner := bots[label].learner) and not learner.learned
    }


def recall(experiment: Experiment, folder: Path) -> None:
    """Take up what a stored run's learners learnt. A training that is lost is left empty."""
    for pair, trainings in _wanted(experiment, experiment.plan.cells).items():
        experiment.learned[pair] = Weights(tuple(one.recalled(folder) or b"" for one in trainings))


def store(experiment: Experiment, folder: Path) -> None:
    for pair, trainings in _wanted(experiment, experiment.plan.cells).items():
        weights = experiment.learned.get(pair)
        for training, packed in zip(trainings, weights.packed if weights else (), strict=False):
            path = training.path_in(folder)
            if packed and not (path.is_file() and path.read_bytes() == packed):
                path.parent.mkdir(exist_ok=True)
                write_whole(path, packed)


def forget(experiment: Experiment, kept: Iterable[Block], folder: Path | None) -> None:
    """Drop the weights and strength of every learner but those that played the games `kept`."""
    plan = experiment.plan
    played = _wanted(experiment, cells_played(plan, kept))
    names = {one.name for each in played.values() for one in each}
    for pair, trainings in _wanted(experiment, plan.cells).items():
        if pair in played:
            continue
        plan.strength.pop(pair, None)
        if weights := experiment.learned.get(pair):  # two labels may share a training
            each = zip(trainings, weights.packed, strict=True)
            packed = (own if one.name in names else b"" for one, own in each)
            experiment.learned[pair] = Weights(tuple(packed))
        for training in trainings:
            if folder and training.name not in names:
                training.path_in(folder).unlink(missing_ok=True)


def train_for_table(game: Rulebook, bots: Iterable[Bot], setting: Setting) -> None:
    """Train, in view of the person who waits, the learners that will play one game."""
    each = {one.name: one for bot in bots for one in trainings_of(game, bot, setting, [0])}
    if untrained := [one for one in each.values() if not one.cached()]:
        with progress.Tasks("Training", True, len(untrained)) as tasks:
            for place, training in enumerate(untrained):
                training.keep(training.done_alone(tasks.slot(place).opened()))
                tasks.finish(place)


def _job(code: GameAndBots, label: str, setting: Setting, which: int | Weights) -> Job:
    """The training of this number, or the check of these weights."""
    bot = code.bots[label].learner
    assert bot
    if isinstance(which, Weights):
        return Check(code.game, bot.with_weights(which), setting)
    return Training(code.game, bot, setting, which)


def _task(sent: GameAndBots | Payload, slot: progress.Slot, *asked: Any) -> tuple[int, bytes]:
    job = _job(opened(sent), *asked)
    if found := job.cached():  # another training may have needed it since
        return slot.place, found
    work = partial(job.done, slot.opened())
    is_compiled = job.game.runs_compiled(job.bot.with_helpers)
    return slot.place, interruptibly(work) if is_compiled else work()


def _done(
    experiment: Experiment,
    jobs: list[tuple[str, Job]],
    is_long: bool,
    shared_out: SharedOut,
    tasks: progress.Tasks,
) -> Iterator[tuple[Job, bytes]]:
    """Each job comes with the label of a bot that needs it. They end in no fixed order."""
    code = GameAndBots(experiment.game, experiment.bots)
    compiled = code.game.runs_compiled([bot for _, job in jobs for bot in job.bot.with_helpers])
    waiting = (
        joblib.delayed(_task)(code, tasks.slot(place), label, job.setting, _which(job))
        for place, (label, job) in enumerate(jobs)
    )
    with closing(shared_out(waiting, compiled, code if is_long else None)) as results:
        for place, packed in results:
            jobs[place][1].keep(packed)
            tasks.finish(place)
            yield jobs[place][1], packed


def _which(job: Job) -> int | Weights:
    return job.number if isinstance(job, Training) else job.bot.learned


def train(
    experiment: Experiment, cells: Iterable[Cell], shared_out: SharedOut, shown: Shown
) -> None:
    """Fill `experiment.learned` for these cells. Only what is not cached is trained."""
    wanted, known = _wanted(experiment, cells), dict[str, bytes | None]()
    named = {one.name: (label, one) for (_, label), each in wanted.items() for one in each}
    for pair, trainings in wanted.items():
        had = experiment.learned.get(pair, Weights((b"",) * len(trainings))).packed
        known |= {one.name: own or one.cached() for one, own in zip(trainings, had, strict=True)}
    if untrained := list[tuple[str, Job]](v for name, v in named.items() if not known[name]):
        practice = [one.bot.arguments(one.setting)["practice"] for _, one in untrained]
        is_long = sum(practice) - max(practice) > _LONG_PRACTICE
        with progress.Tasks("Training", shown, len(untrained)) as tasks:
            for training, packed in _done(experiment, untrained, is_long, shared_out, tasks):
                known[training.name] = packed
    for pair, trainings in wanted.items():
        experiment.learned[pair] = Weights(tuple(known[one.name] or b"" for one in trainings))


def unchecked(experiment: Experiment) -> dict[Seated, Cell]:
    """The learners whose strength is yet to be checked, each with a cell that seats it. One that
    came with its weights was trained for something else, and is not."""
    if not experiment.checks_strength or os.environ.get("GAMELAB_CHECK_STRENGTH") == "0":
        return {}
    learners = {label: bot.learner for label, bot in experiment.bots.items()}
    self_taught = {
        label for label, bot in learners.items() if bot and not (bot.helper or bot.learned)
    }
    return {
        (cell.setting, label): cell
        for cell in experiment.plan.cells
        if cell.trainings
        for label in cell.lineup
        if label in self_taught and (cell.setting, label) not in experiment.plan.strength
    }


def check(
    experiment: Experiment, learners: Collection[Seated], shared_out: SharedOut, shown: Shown
) -> None:
    """Fill the plan's `strength` for these learners, which are trained."""
    plan, code = experiment.plan, GameAndBots(experiment.game, experiment.bots)
    jobs: dict[str, tuple[str, Job]] = {}
    waiting: dict[str, list[Seated]] = {}  # search's playout bot may also have a seat of its own
    for index, label in learners:
        job = _job(code, label, plan.settings[index], experiment.learned[index, label])
        if packed := job.cached():
            plan.strength[index, label] = Check.unpacked(packed)
        else:
            jobs[job.name] = label, job
            waiting.setdefault(job.name, []).append((index, label))
    if jobs:
        with progress.Tasks("Checking strength", shown, len(jobs)) as tasks:
            for job, packed in _done(
                experiment, [*jobs.values()], len(jobs) > 1, shared_out, tasks
            ):
                plan.strength.update(dict.fromkeys(waiting[job.name], Check.unpacked(packed)))
