"""Settings play shared deals in growing rounds, until each surely misses a target or meets all."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from gamelab.analysis.intervals import each_of
from gamelab.analysis.run import Run
from gamelab.analysis.summary import Rows
from gamelab.analysis.targets import RowName, Target
from gamelab.engine.knobs import label
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment
from gamelab.runs.observing import Observer
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.progress import Stage
from gamelab.tools.sweeps import run_experiment

_ROUNDS = 7  # each has twice the deals of the one before
_ROUNDS_TOGETHER = 3  # after these, the nearest setting goes on alone
_FEWEST_DEALS = 12
_AT_ONCE = 100
# A setting is looked at in every round, so ruling it out takes more than the usual evidence.
_RULING_OUT = 0.999


@dataclass(eq=False)
class Candidate:
    values: dict[str, Any]  # of every varied knob
    changes: int = 0  # knobs that differ from the current rules
    distance: float = 0
    stage: int = 0  # the last that it raced in, of which the rest tell
    deals: int = 0
    worst: dict[str, float] = field(default_factory=dict)  # each target's row that is furthest out
    doubt: float = math.inf  # how far out the worst target is, in widths of its interval
    # From its first round: each target's figures, with the margins they would have in the last.
    first_look: dict[tuple[str, RowName], tuple[float, float]] = field(default_factory=dict)
    ruled_out: bool = False
    meets: bool = False
    surely_meets: bool = False
    blocks: list[Block] = field(default_factory=list, repr=False)

    def changed(self, changes: Mapping[str, Any]) -> "Candidate":
        """The current rules, which this is, with other values for some knobs."""
        distance = sum(_distance(value, self.values[name]) for name, value in changes.items())
        return Candidate(self.values | dict(changes), len(changes), distance)


def tiers(axes: dict[str, list[Any]], current: Candidate, most: int) -> Iterator[list[Candidate]]:
    """A whole grid's settings: those that change one knob, then two, up to `most`."""
    others = {name: [v for v in own if v != current.values[name]] for name, own in axes.items()}
    for changes in range(1, min(most, len(axes)) + 1):
        yield [
            current.changed(dict(zip(names, values, strict=True)))
            for names in itertools.combinations(axes, changes)
            for values in itertools.product(*(others[name] for name in names))
        ]


@lru_cache(maxsize=4096, typed=True)  # a grid asks of the same few steps again and again
def _distance(value: Any, current: Any) -> float:
    """A step as a share of the current value, and so whatever else is in the grid.

    From 0, a step of 10 in a whole number, or of 1 in any other, counts 1. So does a switch, and
    any change that is not of numbers for numbers.
    """
    kinds = {np.asarray(one).dtype.kind for one in (value, current)}
    if not kinds <= set("if") or np.shape(value) != np.shape(current):
        return 1.0
    scale = np.abs(current).sum() or (1 if isinstance(current, float) else 10)
    return round(float(np.abs(np.subtract(value, current)).sum() / scale), 12)


def stages(targets: list[Target], plan: Plan) -> list[list[Target]]:
    """Training and observing cost far more than play, so targets that need neither come first."""
    found = defaultdict(list)
    for one in targets:
        found[any(cell.trainings for cell in one.cells(plan)), one.is_observed].append(one)
    return [found[cost] for cost in sorted(found)]


def narrowed(experiment: Experiment, kept: Container[Cell]) -> Experiment:
    """Only these cells, and their bots."""
    plan = experiment.plan
    cells = [cell for cell in plan.cells if cell in kept]
    labels = {label for cell in cells for label in cell.lineup}
    return replace(
        experiment,
        bots={label: bot for label, bot in experiment.bots.items() if label in labels},
        plan=replace(plan, cells=cells, bots={k: v for k, v in plan.bots.items() if k in labels}),
    )


@dataclass
class Race:
    experiment: Callable[[list[dict[str, Any]]], Experiment]  # for these settings
    stages: list[list[Target]]  # a setting goes on to the next only if it meets these
    level: float
    jobs: int | None
    progress: Stage  # counts the settings that are done with
    observer: Observer
    shown: bool = False  # whether training shows its progress
    rounds: int = _ROUNDS
    games: int = 0

    def contenders(self, field: list[Candidate], deals: int) -> Iterator[Candidate]:
        """Those whose intervals lie in their bands, nearest first.

        Each is judged on its own games alone, so none is lost by the company that it keeps.
        """
        sizes = sorted({min(max(deals >> n, _FEWEST_DEALS), deals) for n in range(self.rounds)})
        together = min(_ROUNDS_TOGETHER, self.rounds - 1)
        field = sorted(field, key=lambda one: (one.changes, one.distance))
        for first in range(0, len(field), _AT_ONCE):
            heat = field[first : first + _AT_ONCE]
            for size in sizes[:together]:
                self.measure([one for one in heat if not one.ruled_out], size, 0, size / deals)
            for candidate in sorted(heat, key=lambda one: (one.changes, one.distance, one.doubt)):
                self._alone(candidate, sizes[together:], 0)
                for stage in range(1, len(self.stages)):
                    if candidate.meets:
                        candidate.surely_meets = False
                        self._alone(candidate, sizes, stage)
                self.progress.finished += 1
                if candidate.meets:
                    yield candidate

    def _alone(self, candidate: Candidate, sizes: list[int], stage: int) -> None:
        for size in sizes:
            if not candidate.ruled_out and not candidate.surely_meets:
                self.measure([candidate], size, stage, size / sizes[-1])
        candidate.blocks = []

    def run(self, experiment: Experiment, blocks: list[Block]) -> Run:
        before = sum(len(block.deals) for block in blocks)
        run = run_experiment(experiment, blocks, jobs=self.jobs, trainings_shown=self.shown)
        self.games += len(run) - before
        return run

    def measure(
        self, candidates: list[Candidate], deals: int, stage: int = 0, share: float = 1
    ) -> None:
        if not candidates:
            return
        experiment = self.experiment([one.values for one in candidates]).with_deals(deals)
        plan, targets = experiment.plan, self.stages[stage]
        if len(self.stages) > 1:
            experiment = narrowed(experiment, {cell for one in targets for cell in one.cells(plan)})
        blocks = [block for candidate in candidates for block in candidate.blocks]
        run = self.run(experiment.unchecked(), blocks)
        figures = defaultdict(list)  # by setting and target
        for target in targets:
            for rows in target.estimates(run, self.observer, share):
                setting = tuple(rows.labels[name] for name in plan.varied)
                figures[setting, target.metric].append(rows)
        for candidate in candidates:
            candidate.stage, candidate.deals, candidate.blocks = stage, deals, []
            setting = tuple(label(candidate.values[name]) for name in plan.varied)
            self._judge(candidate, [figures[setting, target.metric] for target in targets], share)
        for cell in plan.cells:
            if not candidates[cell.setting].ruled_out:
                candidates[cell.setting].blocks += run.blocks[cell.first_id]

    def _judge(self, candidate: Candidate, figures: list[list[Rows]], share: float) -> None:
        doubts, meets, ruled_out, sure = [], [], [], []
        looks = {}
        for target, rows in zip(self.stages[candidate.stage], figures, strict=True):
            found, names = [one.found for one in rows], [name for name, _ in target.figures(rows)]
            value = np.concatenate([one.value for one in found] or [[np.nan]])
            low, high = _ends(found, each_of(self.level, len(value)))
            # More deals only bring it nearer to what these very trainings give. If that is out of
            # the band it can never meet it, however unsure we are of other trainings.
            by_deal, strict = [one.by_deal for one in found], each_of(_RULING_OUT, len(value))
            floor, ceiling = _ends(by_deal, strict)
            outside = target.outside(value)
            candidate.worst[target.metric] = float(value[outside.argmax()])
            with np.errstate(invalid="ignore"):
                width = np.nan_to_num(np.fmax(ceiling - floor, 1e-9), nan=1e-9)
            doubts.append((outside / np.minimum(width, 1e9)).max())
            meets.append(bool(target.holds(low, high).all()))
            trusted = not any(one.caution(self.level) for one in by_deal)
            sure.append(trusted and bool(target.holds(*_ends(found, strict)).all()))
            ruled_out.append(trusted and ((ceiling < target.low) | (floor > target.high)).any())
            margins = (high - low) / 2 * share**0.5
            for place in outside.argsort()[: len(names)]:  # so the worst bin stands for them all
                if np.isfinite(value[place]):
                    looks[target.metric, names[place]] = value[place], margins[place]
            if target.lost(rows):  # perhaps only for want of deals, so it is not ruled out
                doubts[-1], meets[-1], sure[-1] = math.inf, False, False
        candidate.first_look = candidate.first_look or looks
        candidate.surely_meets, candidate.meets = all(sure), all(meets)
        candidate.doubt, candidate.ruled_out = max(doubts), any(ruled_out)


def _ends(found: list[Any], level: float) -> np.ndarray:
    return np.concatenate([one.interval(level) for one in found] or [[[np.nan]] * 2], axis=1)
