"""Variance between trainings. Training n % K plays deal n, so its deals are one cluster."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy  # which loads `special` only when an interval is wanted

from gamelab.runs.plan import Cell


def trainings_of(cells: Iterable[Cell]) -> int:
    """How many sets of deals share no training, in any of these cells; 0 with no learner."""
    return math.gcd(*(cell.trainings for cell in cells))


def by_training(totals: np.ndarray, start: int, trainings: int) -> np.ndarray:
    """The totals of the deals from `start` on, added up for each training."""
    return np.stack([totals[(k - start) % trainings :: trainings].sum(0) for k in range(trainings)])


def too_few(trainings: int, deals: int) -> str:
    """Why an interval cannot cover the variance between trainings, if it cannot."""
    if trainings == 1:
        return (
            "leaves out the luck of training, for which its learners need a number of trainings "
            "in common, 2 or more"
        )
    return f"rests on fewer deals than its {trainings} trainings" if deals < trainings else ""


def needs_more(cells: Iterable[Cell]) -> str:
    most = max(cell.trainings for cell in cells)
    return f"needs more trainings, as in learner(trainings={max(20, 2 * most)})"


def normal(level: float) -> float:
    """How many standard errors an interval reaches each way, if its units are many."""
    return scipy.special.ndtri((1 + level) / 2)


def student(units: int | np.ndarray, level: float) -> np.ndarray:
    return scipy.special.stdtrit(np.where(units > 1, units - 1, np.nan), (1 + level) / 2)


@dataclass
class Spread:
    """An estimate's standard error with the training as the unit. Missing where it has only one."""

    trainings: int
    error: np.ndarray
    contributing: np.ndarray
    tilt: np.ndarray  # how fast the error grows with the estimate, as a share of itself

    def margin(self, level: float) -> np.ndarray:
        return student(self.contributing, level) * self.error

    def stretched(self, level: float) -> np.ndarray:
        """The margins below and above. Near 0, trainings' rates differ by factors, and a few tend
        to miss the large ones. So that side is lengthened."""
        margin = self.margin(level)
        pull = self.tilt * margin
        return margin * (1 + np.maximum([-pull, pull], 0))

    def lasting(self, deal_error: np.ndarray) -> np.ndarray:
        """The share of the error that surely stays, however many deals these trainings play."""
        freedom = np.maximum(self.contributing - 1, 1)
        chance = deal_error * np.sqrt(scipy.special.chdtri(freedom, 0.05) / freedom)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.fmax(1 - chance / self.error, 0)
