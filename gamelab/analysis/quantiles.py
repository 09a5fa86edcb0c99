"""Quantiles, with Woodruff's interval, and their paired differences by resampling deals."""

import math
from collections.abc import Iterator
from copy import copy
from functools import lru_cache

import numpy as np

from gamelab.analysis.intervals import FEW_DEALS, wilson
from gamelab.analysis.splits import value_counts
from gamelab.analysis.totals import Totals, estimate
from gamelab.analysis.trainings import student, too_few

# Deals are resampled in this many bundles at most, so that memory does not grow with the run.
_BUNDLES = 1000
_STEPS = 4000  # likewise, of the values that a resample of trainings may take


def _each_game(totals: Totals, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The deals in a window whose games count, and their values."""
    for _, _, rows, (value,) in totals.values(start, totals.metric.counts, left_out=np.nan):
        kept = np.flatnonzero(~np.isnan(value))
        yield start + rows.start + kept, value.ravel()[kept]


def histogram(totals: Totals) -> tuple[np.ndarray, np.ndarray]:
    """Each value that occurs, in order, and how often."""
    windows = ([values for _, values in _each_game(totals, start)] for start in totals.starts)
    return value_counts(map(np.concatenate, windows))


class Quantile:
    """The least value with a given share of the games at or below it."""

    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self._values, counts = histogram(totals)
        self._shares = counts.cumsum() / max(counts.sum(), 1)
        self.value = self._at(np.array([totals.metric.share]))
        bound = float(self.value[0]) if len(counts) else 0.0
        self.below = estimate(totals.of(f"({totals.metric.counts}) <= {bound!r}", kind="rate"))
        self.n, self.deals = self.below.n, self.below.deals

    @property
    def by_deal(self) -> "Quantile":
        clone = copy(self)
        clone.below = self.below.by_deal
        return clone

    @property
    def trainings(self) -> int:
        return self.below.trainings

    @property
    def lasting(self) -> np.ndarray:
        return self.below.lasting

    def _at(self, shares: np.ndarray) -> np.ndarray:
        if not len(self._values):
            return np.full(len(shares), np.nan)
        places = np.searchsorted(self._shares, shares - 1e-12).clip(max=len(self._values) - 1)
        return np.where(np.isnan(shares), np.nan, self._values[places])

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """An end is infinite where the deals are too few for any of them to bound it."""
        size = self.below.effective_size(level)
        low, high = wilson(self._totals.metric.share, size, level)
        with np.errstate(divide="ignore", invalid="ignore"):
            high = high + 1 / size  # the share lies somewhere below the next game's value
        lowest = np.where(low * size < 0.5, -np.inf, self._at(low))
        return lowest, np.where(high > 1, np.inf, self._at(high))

    def caution(self, level: float) -> str:
        if not self.is_bounded(level):
            units = "trainings" if self.by_deal.is_bounded(level) else "deals"
            return f"has too few {units} to be bounded"
        return too_few(self.trainings, self.deals) if self.deals else ""

    def is_bounded(self, level: float) -> bool:
        return not np.isinf(self.interval(level)).any()

    def resampled(self, weights: np.ndarray, *, trainings: bool = False) -> np.ndarray:
        """The quantile under each row of weights for the bundles of deals, or the trainings."""
        totals, bundles = self._totals, weights.shape[1]
        # No resample strays this far, so the values beyond can share one place at each end.
        radius = 5 / np.sqrt(self.below.contributing[0])
        share = totals.metric.share
        first, last = np.searchsorted(self._shares, [share - radius, share + radius])
        near = self._values[max(first - 1, 0) : last + 2]
        if trainings:  # these may stray anywhere
            near = np.unique(self._at(np.linspace(0, 1, _STEPS + 1)))
        counts = np.zeros(bundles * len(near))
        for start in totals.starts:
            for deals, value in _each_game(totals, start):
                place = np.searchsorted(near, value).clip(max=len(near) - 1)
                counts += np.bincount(deals % bundles * len(near) + place, minlength=len(counts))
        below = weights @ counts.reshape(bundles, -1).cumsum(1)
        return near[(below >= share * below[:, -1:] - 1e-9).argmax(1)]


class QuantileDifference:
    def __init__(self, totals: Totals, baseline: Totals) -> None:
        self._arms = Quantile(totals), Quantile(baseline)
        self._bundles = min(totals.plan.deals, _BUNDLES)
        self._trainings = math.gcd(totals.trainings, baseline.trainings)
        self.value = self._arms[0].value - self._arms[1].value
        self.n, self.deals = self._arms[0].n, max(arm.deals for arm in self._arms)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        if min(arm.below.contributing[0] for arm in self._arms) < 2:
            return np.array([np.nan]), np.array([np.nan])
        if not all(arm.is_bounded(level) for arm in self._arms):
            return np.array([-np.inf]), np.array([np.inf])
        weights = resampling_weights(self._bundles, int(np.clip(20 / (1 - level), 1000, 20_000)))
        differences = self._arms[0].resampled(weights) - self._arms[1].resampled(weights)
        low = np.quantile(differences, [(1 - level) / 2], method="lower")
        high = np.quantile(differences, [(1 + level) / 2], method="higher")
        margin = self._margin_of_training(level)
        return np.minimum(low, self.value - margin), np.maximum(high, self.value + margin)

    def _margin_of_training(self, level: float) -> float:
        """So few units have no tails to resample, so only their spread is taken."""
        if (units := min(self._trainings, self.deals)) < 2:
            return 0.0
        weights = resampling_weights(self._trainings, 1000)
        first, second = (arm.resampled(weights, trainings=True) for arm in self._arms)
        error = np.sqrt(np.mean((first - second - self.value) ** 2) * units / (units - 1))
        return float(student(units, level) * error)

    def caution(self, level: float) -> str:
        few = f"rests on fewer than {FEW_DEALS} deals" if 1 < self.deals < FEW_DEALS else ""
        own = too_few(self._trainings, self.deals) if self.deals else ""
        return self._arms[0].caution(level) or self._arms[1].caution(level) or own or few


@lru_cache(maxsize=2)
def resampling_weights(units: int, resamples: int) -> np.ndarray:
    """How often each unit is drawn in each resample. It is seeded, so results repeat."""
    return np.random.default_rng(0).multinomial(units, [1 / units] * units, resamples).astype(float)
