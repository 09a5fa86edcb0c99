"""Rates and means, and their paired differences, from streamed totals."""

import numpy as np

from gamelab.analysis.intervals import Estimate, Moments
from gamelab.analysis.totals import Totals
from gamelab.engine.errors import InputError


def estimate(*arms: Totals, kind: str = "") -> Estimate:
    """One arm's ratio, or the first of two less the second, deal by deal."""
    moments = Moments(2 * len(arms), len(arms[0].keys))
    for start in sorted({start for arm in arms for start in arm.starts}):
        windows = [arm.window(start) for arm in arms]
        played = np.logical_or.reduce([window[0] for window in windows])
        moments.add(int(played.sum()), *(total for window in windows for total in window[1:]))
    found = Estimate.of(kind or arms[0].metric.kind, moments)
    if found.kind == "rate" and ((found.value < 0) | (found.value > 1 + 1e-9)).any():
        raise InputError(
            f"{arms[0].query.name} is declared as a rate, but lies outside 0 to 1. Make it a mean."
        )
    return found
