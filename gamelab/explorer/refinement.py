"""One setting, played in short steps, so that its figures come at once and then tighten."""

import time
from collections.abc import Iterator

from gamelab.analysis.run import Run
from gamelab.runs import progress, training
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment
from gamelab.runs.workers import get_ready
from gamelab.tools.sweeps import run_experiment

# A step is short, because a newer setting must wait for it.
_STEP_SECONDS = 0.25
_FIRST_DEALS = 100


def refinements(experiment: Experiment, shown: progress.Shown = False) -> Iterator[Run]:
    """Ever larger runs, up to the experiment's. Each is what a sweep of its size would give.

    A learner's strength is checked last, so that its figures need not wait for that.
    """
    bots, trainings = list(experiment.bots.values()), experiment.plan.cells[0].trainings
    get_ready(experiment, experiment.plan.cells, None, shown=shown)
    step = _FIRST_DEALS if experiment.game.is_quick(bots) else max(2, trainings)
    blocks: list[Block] = []
    deals = 0
    while step := min(step, experiment.plan.deals - deals):
        deals += step
        started = time.perf_counter()
        run = run_experiment(
            experiment.with_deals(deals).unchecked(), blocks, trainings_shown=shown
        )
        seconds_a_deal = (time.perf_counter() - started) / step
        step = max(1, min(2 * deals, int(_STEP_SECONDS / seconds_a_deal)))
        yield run
    if training.unchecked(experiment):
        yield run_experiment(experiment, blocks, trainings_shown=shown)
