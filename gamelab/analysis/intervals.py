"""Estimates and intervals that take the deal as the independent unit.

Everything is built on one ratio estimator. With per-deal totals y and x over m deals, R = Σy/Σx,
u = (y − R·x)/Σx and SE² = m/(m−1)·Σu². Sums of products are enough, so deals can stream past.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

Array = np.ndarray[Any, Any]

# Rounding leaves this much, relative to the terms, of a sum of squares that is truly zero.
_ROUNDING = 1e-14


class Moments:
    """Running sums for one ratio (y, x) or two (y, x, y', x'), over some keys at once."""

    def __init__(self, terms: int, keys: int) -> None:
        self.deals = 0
        self.sums = np.zeros((terms, keys))
        self.products = np.zeros((terms, terms, keys))
        self.contributing = np.zeros((terms // 2, keys), np.int64)

    def add(self, deals: int, *totals: Array) -> None:
        """Per-deal totals, each shaped (deals, keys). Unplayed deals may be there as zeros."""
        self.deals += deals
        for i, first in enumerate(totals):
            self.sums[i] += first.sum(0)
            for j in range(i + 1):
                self.products[i, j] += np.einsum("dk,dk->k", first, totals[j])
                self.products[j, i] = self.products[i, j]
            if i % 2:
                self.contributing[i // 2] += np.count_nonzero(first, axis=0)


@dataclass
class Estimate:
    """A ratio, or a difference of two, for each key."""

    kind: str  # rate or mean
    value: Array
    variance: Array
    n: Array
    deals: int
    contributing: Array

    @classmethod
    def of(cls, kind: str, moments: Moments) -> "Estimate":
        y, x, m = moments.sums[0::2], moments.sums[1::2], moments.deals
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.where(x != 0, y / x, np.nan)
            signs = np.array([1.0, -1.0])[: len(x), None]
            weights = np.stack([signs / x, -signs * ratios / x], 1).reshape(moments.sums.shape)
            terms = weights[:, None] * moments.products * weights[None]
            squares = terms.sum((0, 1))
            squares = np.where(squares <= _ROUNDING * np.abs(terms).sum((0, 1)), 0.0, squares)
        variance = squares * (m / (m - 1) if m > 1 else np.nan)
        kind = kind if len(x) == 1 else "mean"
        return cls(kind, (signs * ratios).sum(0), variance, x[0], m, moments.contributing.min(0))

    @property
    def effective_size(self) -> Array:
        """How many independent trials would make a rate this certain."""
        with np.errstate(divide="ignore", invalid="ignore"):
            size = self.value * (1 - self.value) / self.variance
        return np.where(self.variance == 0, self.contributing, size)

    def interval(self, level: float) -> tuple[Array, Array]:
        if self.kind == "rate":
            return wilson(self.value, self.effective_size, level)
        # Deals with an empty denominator say nothing about the spread.
        freedom = np.where(self.contributing > 1, self.contributing - 1, np.nan)
        margin = stdtrit(freedom, (1 + level) / 2) * np.sqrt(self.variance)
        return self.value - margin, self.value + margin


def wilson(share: Any, size: Array, level: float) -> tuple[Array, Array]:
    with np.errstate(divide="ignore", invalid="ignore"):
        pull = ndtri((1 + level) / 2) ** 2 / size
        centre = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)


def each_of(level: float, count: int) -> float:
    """The level at which `count` intervals all hold together (Bonferroni)."""
    return 1 - (1 - level) / max(count, 1)
