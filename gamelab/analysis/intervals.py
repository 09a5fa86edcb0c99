"""Estimates and intervals that take the deal as the independent unit.

Everything is built on one ratio estimator. With per-deal totals y and x over m deals, R = Σy/Σx,
u = (y − R·x)/Σx and SE² = m/(m−1)·Σu². Sums of products are enough, so deals can stream past.
With a learner the same is done over its trainings, and an interval takes in both.
"""

from dataclasses import dataclass, replace

import numpy as np

from gamelab.analysis.trainings import Spread, normal, student, too_few

# Rounding leaves this much, relative to the terms, of a sum of squares that is truly zero.
_ROUNDING = 1e-14

FEW_DEALS = 10  # with fewer, nothing can be told of the shape that an interval relies on
# An estimate's skewness. These come of about sixteen like events, and of six.
_EVEN, _LOPSIDED = 0.25, 0.4


class Moments:
    """Running sums for one ratio (y, x) or two (y, x, y', x'), over some keys at once."""

    def __init__(self, terms: int, keys: int) -> None:
        self.deals = 0
        self.sums = np.zeros((terms, keys))
        self.products = np.zeros((terms, terms, keys))
        self.contributing = np.zeros((terms // 2, keys), np.int64)
        self.shape = np.zeros((2, keys))  # the sums of the residuals' squares and cubes

    def add(self, deals: int, *totals: np.ndarray) -> None:
        """Per-deal totals, each shaped (deals, keys). Unplayed deals may be there as zeros."""
        self.deals += deals
        for i, first in enumerate(totals):
            self.sums[i] += first.sum(0)
            for j in range(i + 1):
                self.products[i, j] += np.einsum("dk,dk->k", first, totals[j])
                self.products[j, i] = self.products[i, j]
            if i % 2:
                self.contributing[i // 2] += np.count_nonzero(first, axis=0)

    def arm(self, number: int) -> "Moments":
        """The sums of one of two ratios."""
        own, terms = Moments(2, self.sums.shape[1]), slice(2 * number, 2 * number + 2)
        own.deals, own.contributing = self.deals, self.contributing[[number]]
        own.sums, own.products = self.sums[terms], self.products[terms, terms]
        return own

    def is_steady(self) -> bool:
        """Whether the first ratio was the same on every deal."""
        (yy, yx), (_, xx) = self.products[:2, :2]
        return bool(np.allclose(yy * xx, yx * yx, rtol=1e-12, atol=0))

    def add_shape(self, deals: int, *totals: np.ndarray) -> None:
        """Residuals are taken from these deals' own ratio, as the whole run's is not yet known."""
        residuals = np.zeros(totals[0].shape)
        for sign, y, x in zip((1, -1), totals[0::2], totals[1::2], strict=False):
            size = np.where(x.any(0), x.sum(0), np.inf)
            residuals += sign * (y - x * (y.sum(0) / size)) * (deals / size)
        squares = residuals * residuals
        self.shape += squares.sum(0), np.einsum("dk,dk->k", squares, residuals)


@dataclass
class Estimate:
    """A ratio, or a difference of two, for each key."""

    kind: str  # rate, mean, or difference (of two rates; that of two means is a mean)
    value: np.ndarray
    variance: np.ndarray
    n: np.ndarray
    deals: int
    contributing: np.ndarray
    trials: np.ndarray  # independent chances of an event: a deal counts once for each of its seeds
    skew: np.ndarray  # of the estimate
    varied: bool  # whether any two games differed
    spread: Spread | None = None  # between the trainings, if a learner played
    arms: tuple["Estimate", ...] = ()  # the two rates of a difference

    @classmethod
    def of(cls, kind: str, moments: Moments, seeds: int, varied: bool) -> "Estimate":
        y, x, m = moments.sums[0::2], moments.sums[1::2], moments.deals
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.where(x != 0, y / x, np.nan)
            signs = np.array([1.0, -1.0])[: len(x), None]
            weights = np.stack([signs / x, -signs * ratios / x], 1).reshape(moments.sums.shape)
            terms = weights[:, None] * moments.products * weights[None]
            squares = terms.sum((0, 1))
            squares = np.where(squares <= _ROUNDING * np.abs(terms).sum((0, 1)), 0.0, squares)
            skew = np.where(squares > 0, moments.shape[1] / moments.shape[0] ** 1.5, 0)
        variance = squares * (m / (m - 1) if m > 1 else np.nan)
        kind = "difference" if kind == "rate" and len(x) == 2 else kind
        deals = moments.contributing.min(0)
        trials = np.maximum(deals, np.minimum(seeds, x.min(0)))
        value = (signs * ratios).sum(0)
        found = cls(kind, value, variance, x[0], m, deals, trials, np.nan_to_num(skew), varied)
        if kind == "difference" and len(x) == 2:
            found.arms = tuple(cls.of("rate", moments.arm(n), seeds, varied) for n in (0, 1))
        return found

    def across(self, trainings: np.ndarray) -> "Estimate":
        """With the variance between trainings, from totals shaped (terms, trainings, keys)."""

        def over(totals: np.ndarray) -> Estimate:
            moments = Moments(len(totals), totals.shape[2])
            moments.add(int(totals.any((0, 2)).sum()), *totals)
            return Estimate.of(self.kind, moments, 0, self.varied)

        coarse, tilt = over(trainings), np.zeros(len(self.value))
        if self.kind != "mean":
            # A rate's spread goes as R(1-R), and an arm counts by its part in the variance.
            arms = [over(arm) for arm in np.split(trainings, len(trainings) // 2)]
            with np.errstate(divide="ignore", invalid="ignore"):
                for sign, arm in zip((1, -1), arms, strict=False):
                    part = arm.variance / sum(one.variance for one in arms)
                    slope = (1 - 2 * arm.value) / (arm.value * (1 - arm.value))
                    tilt += np.where(part > 0, sign * part**2 * slope, 0)
        spread = Spread(trainings.shape[1], coarse.variance**0.5, coarse.contributing, tilt)
        return replace(self, spread=spread)

    @property
    def trainings(self) -> int:
        return self.spread.trainings if self.spread else 0

    @property
    def by_deal(self) -> "Estimate":
        """Of the very trainings that played, and no others."""
        return replace(self, spread=None)

    @property
    def lasting(self) -> np.ndarray:
        """The share of its interval that surely comes of the trainings, and not of the deals."""
        return self.spread.lasting(self.variance**0.5) if self.spread else np.zeros(len(self.value))

    def effective_size(self, level: float) -> np.ndarray:
        """How many independent trials would make a rate this certain."""
        each = self.value * (1 - self.value)
        with np.errstate(divide="ignore", invalid="ignore"):
            steady = np.where(each <= 0, self.trials, self.contributing)
            size = np.where(self.variance == 0, steady, each / self.variance)
            if self.spread is None:
                return size
            coarse = each * (normal(level) / self.spread.margin(level)) ** 2
            return np.where((each > 0) & (coarse < size), coarse, size)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        z, error = normal(level), self.variance**0.5
        unseen = z**2 / (self.trials + z**2)  # the share of trials that could differ, yet not show
        if self.kind == "rate":
            low, high = wilson(self.value, self.effective_size(level), level)
            if self.spread:
                below, above = self.spread.stretched(level)
                # Wilson's has the short side already, and never passes 0 or 1.
                low = np.where(below > above, np.fmin(low, self.value - below).clip(0), low)
                high = np.where(above > below, np.fmax(high, self.value + above).clip(0, 1), high)
            return np.minimum(low, 1 - unseen), np.maximum(high, unseen)
        # Deals with an empty denominator say nothing about the spread.
        margin = student(self.contributing, level) * error
        # A sample tends to miss the long tail, so that side is stretched as Wilson's would be.
        lopsided = np.clip(2.5 * (abs(self.skew) - _EVEN), 0, abs(self.skew))
        pull = z**2 * lopsided * error / 2
        below, above = (
            np.where(side * self.skew > 0, pull + np.hypot(pull, margin), margin)
            for side in (-1, 1)
        )
        if self.kind == "difference":
            # Arms that always agreed may yet differ, but by no more than their own intervals allow.
            first, second = (abs(arm.interval(level) - arm.value) for arm in self.arms)
            least = np.fmin(unseen, np.hypot(first, second[::-1]))
            below, above = np.maximum(below, least[0]), np.maximum(above, least[1])
        if self.spread:
            least = np.nan_to_num(self.spread.stretched(level))
            below, above = np.maximum(below, least[0]), np.maximum(above, least[1])
        return self.value - below, self.value + above

    def caution(self, level: float) -> str:
        """Why an interval here may cover less than it says, if it may."""
        known = np.isfinite(self.variance) & np.isfinite(self.value)
        if self.spread and known.any():
            if why := too_few(self.trainings, self.deals):
                return why
            if (known & (self.contributing > 1) & (self.spread.contributing < 2)).any():
                return "rests on one training"
        # Wilson's interval holds on any number of deals, if each is one trial.
        few = self.contributing < FEW_DEALS
        if self.kind == "rate":
            few = (self.deals < FEW_DEALS) & (self.n >= 2 * self.contributing)
        if (known & few).any():
            return f"rests on fewer than {FEW_DEALS} deals"
        if self.kind == "mean" and (known & (self.variance == 0)).any() and not self.varied:
            return "came out the same in every game, so a rare exception could have been missed"
        if self.kind == "mean" and (known & (abs(self.skew) > _LOPSIDED)).any():
            return "rests on a few unusual deals"
        return ""


def wilson(
    share: float | np.ndarray, size: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):
        pull = normal(level) ** 2 / size
        centre = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)


def each_of(level: float, count: int) -> float:
    """The level at which `count` intervals all hold together (Bonferroni)."""
    return 1 - (1 - level) / max(count, 1)
