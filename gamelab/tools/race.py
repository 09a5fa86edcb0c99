"""Successive halving: many settings on a few shared deals, then fewer on more."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gamelab.analysis import summary
from gamelab.analysis.intervals import each_of
from gamelab.analysis.targets import Target
from gamelab.engine.knobs import label
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment
from gamelab.tools.sweeps import run_experiment

HALVINGS = 6
_FEWEST_DEALS = 12
# The last round has room for this many at least, and each before it for half as many again.
_FINALISTS = 4
_AT_ONCE = 100
# A setting is looked at in every round, so ruling it out takes more than the usual evidence.
_RULING_OUT = 0.999


@dataclass(eq=False)
class Candidate:
    values: dict[str, Any]  # of every varied knob
    changes: int
    distance: float
    deals: int = 0
    worst: list[float] = field(default_factory=list)  # each target's row that is furthest out
    doubt: float = math.inf  # how far out the worst target is, in widths of its interval
    ruled_out: bool = False
    meets: bool = False
    surely_meets: bool = False
    blocks: list[Block] = field(default_factory=list, repr=False)


def tiers(axes: dict[str, list[Any]], current: dict[str, Any]) -> Iterator[list[Candidate]]:
    """The grid's settings: those that change no knob, then one, then two."""
    others = {name: [v for v in values if v != current[name]] for name, values in axes.items()}
    steps = {name: _distances(values, current[name]) for name, values in others.items()}
    for changes in range(len(axes) + 1):
        yield [
            Candidate(
                current | dict(zip(names, values, strict=True)),
                changes,
                sum(steps[name][value] for name, value in zip(names, values, strict=True)),
            )
            for names in itertools.combinations(axes, changes)
            for values in itertools.product(*(others[name] for name in names))
        ]


def _distances(values: list[Any], current: Any) -> dict[Any, float]:
    """Each value's step from the current one, as a share of the knob's range. A switch is 1."""
    if isinstance(current, bool) or not isinstance(current, int | float | tuple):
        return dict.fromkeys(values, 1.0)
    points = np.array([current, *values], float).reshape(len(values) + 1, -1)
    steps = np.abs(points[1:] - points[0]).sum(1) / (np.ptp(points, axis=0).sum() or 1)
    return dict(zip(values, steps.round(12).tolist(), strict=True))


@dataclass
class Race:
    experiment: Callable[[list[dict[str, Any]]], Experiment]  # for these settings
    targets: list[Target]
    level: float
    jobs: int | None
    played: Callable[[int], None]  # is told of the games as they are played
    games: int = 0

    def winner(self, field: list[Candidate], deals: int) -> Candidate | None:
        """The nearest candidate whose intervals all lie in their bands after `deals` deals."""
        entered = len(field)
        for halving in range(HALVINGS + 1):
            so_far = min(max(deals >> (HALVINGS - halving), _FEWEST_DEALS), deals)
            waiting = [candidate for candidate in field if candidate.deals < so_far]
            for first in range(0, len(waiting), _AT_ONCE):
                self.measure(waiting[first : first + _AT_ONCE], so_far)
            if halving < HALVINGS:
                hopeful = sorted(
                    (c for c in field if not c.ruled_out), key=lambda c: (c.doubt, c.distance)
                )
                floor = _FINALISTS * 1.5 ** (HALVINGS - 1 - halving)
                kept = _kept(hopeful, math.ceil(max(entered / 2**halving, floor)))
                for dropped in set(field) - set(kept):
                    dropped.blocks = []
                field = kept
        for candidate in field:
            candidate.blocks = []
        return min((c for c in field if c.meets), key=lambda c: (c.distance, c.doubt), default=None)

    def measure(self, candidates: list[Candidate], deals: int) -> None:
        experiment = self.experiment([one.values for one in candidates]).with_deals(deals)
        plan = experiment.plan
        blocks = [block for candidate in candidates for block in candidate.blocks]
        before = sum(len(block.deals) for block in blocks)
        run = run_experiment(experiment, blocks, jobs=self.jobs)
        self.games += len(run) - before
        self.played(len(run) - before)
        figures: dict[tuple[Any, ...], list[list[Any]]] = defaultdict(
            lambda: [[] for _ in self.targets]
        )
        for place, target in enumerate(self.targets):
            for rows in summary.estimates(run, target.query(plan)):
                figures[tuple(rows.labels[name] for name in plan.varied)][place].append(rows.found)
        for candidate in candidates:
            candidate.deals, candidate.blocks = deals, []
            self._judge(
                candidate, figures[tuple(label(candidate.values[name]) for name in plan.varied)]
            )
        for cell in plan.cells:
            if not candidates[cell.setting].ruled_out:
                candidates[cell.setting].blocks += run.blocks[cell.first_id]

    def _judge(self, candidate: Candidate, figures: list[list[Any]]) -> None:
        candidate.worst, doubts, meets, ruled_out, sure = [], [], [], [], []
        for target, found in zip(self.targets, figures, strict=True):
            value = np.concatenate([one.value for one in found] or [[np.nan]])
            low, high = _ends(found, each_of(self.level, len(value)))
            floor, ceiling = _ends(found, each_of(_RULING_OUT, len(value)))
            outside = target.outside(value)
            candidate.worst.append(float(value[outside.argmax()]))
            with np.errstate(invalid="ignore"):
                width = np.nan_to_num(np.fmax(ceiling - floor, 1e-9), nan=1e-9)
            doubts.append((outside / width).max())
            meets.append(target.holds(low, high).all())
            sure.append(target.holds(floor, ceiling).all())
            ruled_out.append(((ceiling < target.low) | (floor > target.high)).any())
        candidate.surely_meets, candidate.meets = all(sure), all(meets)
        candidate.doubt, candidate.ruled_out = max(doubts), any(ruled_out)


def _ends(found: list[Any], level: float) -> Any:
    return np.concatenate([one.interval(level) for one in found] or [[[np.nan]] * 2], axis=1)


def _kept(hopeful: list[Candidate], room: int) -> list[Candidate]:
    """Half the places go to the likeliest, the rest to the smallest changes that seem to do."""
    sure = min((c.distance for c in hopeful if c.surely_meets), default=math.inf)
    hopeful = [candidate for candidate in hopeful if candidate.distance <= sure]
    likeliest = hopeful[: math.ceil(room / 2)]
    rest = sorted(hopeful[len(likeliest) :], key=lambda c: (max(c.doubt, 0), c.distance))
    return likeliest + rest[: room - len(likeliest)]
