"""One setting, played in short steps, so that its figures come at once and then tighten."""

import time

from gamelab.analysis.run import Run
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment
from gamelab.tools.sweeps import run_experiment

# A step is short, because a newer setting must wait for it.
_STEP_SECONDS = 0.25
_FIRST_DEALS = 100


class Refinement:
    def __init__(self, experiment: Experiment) -> None:
        """The experiment's `deals` is where it stops."""
        self._experiment = experiment
        self._blocks: list[Block] = []
        bots, trainings = list(experiment.bots.values()), experiment.plan.cells[0].trainings
        self._next = _FIRST_DEALS if experiment.game.is_quick(bots) else max(2, trainings)
        self.deals = 0

    @property
    def done(self) -> bool:
        return self.deals == self._experiment.plan.deals

    def step(self) -> Run:
        """Play some more deals. The run is the one that a sweep of that many would give."""
        deals = min(self.deals + self._next, self._experiment.plan.deals)
        started = time.perf_counter()
        run = run_experiment(self._experiment.with_deals(deals), self._blocks)
        pace = (time.perf_counter() - started) / max(deals - self.deals, 1)
        self.deals, self._next = deals, max(1, min(2 * deals, int(_STEP_SECONDS / pace)))
        return run
