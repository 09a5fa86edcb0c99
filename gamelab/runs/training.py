"""Training an experiment's learners before their games, on the same workers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import joblib

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.files import write_whole
from gamelab.jit.background import interruptibly
from gamelab.players.learner import Weights
from gamelab.players.trainings import FOLDER, SUFFIX, Training, trainings_of
from gamelab.runs import progress
from gamelab.runs.experiment import Experiment
from gamelab.runs.payloads import GameAndBots, Payload, opened
from gamelab.runs.plan import Cell

_LONG_PRACTICE = 40_000  # decisions in Python, past which it pays to start processes


def _wanted(experiment: Experiment, cells: Iterable[Cell]) -> dict[tuple[int, str], list[Training]]:
    """By setting and label."""
    game, bots, settings = experiment.game, experiment.bots, experiment.plan.settings
    pairs = ((cell.setting, label) for cell in cells if cell.trainings for label in cell.lineup)
    return {
        (index, label): trainings_of(game, bots[label], settings[index])
        for index, label in dict.fromkeys(pairs)
        if bots[label].learner
    }


def recall(experiment: Experiment, folder: Path) -> None:
    """Take up what a stored run's learners learnt. A training that is lost is left empty."""
    for pair, trainings in _wanted(experiment, experiment.plan.cells).items():
        experiment.learned[pair] = Weights(tuple(one.recalled(folder) or b"" for one in trainings))


def store(experiment: Experiment, folder: Path) -> None:
    for pair, trainings in _wanted(experiment, experiment.plan.cells).items():
        weights = experiment.learned.get(pair)
        for training, packed in zip(trainings, weights.packed if weights else (), strict=False):
            path = folder / FOLDER / f"{training.name}{SUFFIX}"
            if packed and not (path.is_file() and path.read_bytes() == packed):
                path.parent.mkdir(exist_ok=True)
                write_whole(path, packed)


def train_for_table(game: Rulebook, bots: Iterable[Bot], setting: Setting) -> None:
    """Train, in view of the person who waits, the learners that will play one game."""
    each = {one.name: one for bot in bots for one in trainings_of(game, bot, setting, [0])}
    if untrained := [one for one in each.values() if not one.recalled()]:
        with progress.bar(len(untrained), 0, shown=True, unit="trainings") as bar:
            for training in untrained:
                training.keep(training.done())
                bar.update()


def _task(
    sent: GameAndBots | Payload, name: str, label: str, setting: Setting, number: int
) -> tuple[str, bytes]:
    code = opened(sent)
    (training,) = trainings_of(code.game, code.bots[label], setting, [number])
    is_compiled = code.game.runs_compiled(training.bot.with_helpers)
    found = training.recalled()  # another training may have needed it since
    return name, found or (interruptibly(training.done) if is_compiled else training.done())


def train(
    experiment: Experiment,
    cells: Iterable[Cell],
    shared_out: Callable[[Iterable[Any], bool, GameAndBots | None], Iterator[Any]],
    shown: bool,
) -> None:
    """Fill `experiment.learned` for these cells. Only what is not cached is trained."""
    wanted, known = _wanted(experiment, cells), dict[str, bytes | None]()
    named = {one.name: (label, one) for (_, label), each in wanted.items() for one in each}
    for pair, trainings in wanted.items():
        had = experiment.learned.get(pair, Weights((b"",) * len(trainings))).packed
        known |= {one.name: own or one.recalled() for one, own in zip(trainings, had, strict=True)}
    if untrained := {name: pair for name, pair in named.items() if not known[name]}:
        code = GameAndBots(experiment.game, experiment.bots)
        tasks = (
            joblib.delayed(_task)(code, name, label, one.setting, one.number)
            for name, (label, one) in untrained.items()
        )
        bots = [bot for _, one in untrained.values() for bot in one.bot.with_helpers]
        compiled = experiment.game.runs_compiled(bots)
        practice = [one.bot.arguments(one.setting)["practice"] for _, one in untrained.values()]
        is_long = sum(practice) - max(practice) > _LONG_PRACTICE
        with progress.bar(len(untrained), 0, shown=shown, unit="trainings") as bar:
            for name, packed in shared_out(tasks, compiled, code if is_long else None):
                known[name] = packed
                named[name][1].keep(packed)
                bar.update()
    for pair, trainings in wanted.items():
        experiment.learned[pair] = Weights(tuple(known[one.name] or b"" for one in trainings))
