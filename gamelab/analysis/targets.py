"""Target bands, and how a setting's figures stand against them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis.groups import Query
from gamelab.analysis.intervals import Array
from gamelab.analysis.precision import split_goal
from gamelab.inputs.errors import InputError, brief, find
from gamelab.inputs.numbers import read_number
from gamelab.runs.plan import Plan


@dataclass
class Target:
    """Every row of a metric must lie in a band, ends included."""

    metric: str
    options: dict[str, Any]  # by, where and pool
    low: float
    high: float
    is_rate: bool
    is_quantile: bool

    def query(self, plan: Plan) -> Query:
        return Query(plan, self.metric, **self.options)

    def outside(self, values: Any) -> Array:
        """How far each value lies outside the band; negative within it. Missing is endless."""
        return np.nan_to_num(
            np.maximum(self.low - values, values - self.high), nan=math.inf, posinf=math.inf
        )

    def holds(self, low: Any, high: Any) -> Array:
        return (low >= self.low) & (high <= self.high)

    def __str__(self) -> str:
        low, high = (
            f"{end * 100:g}%" if self.is_rate else f"{end:g}" for end in (self.low, self.high)
        )
        if math.isinf(self.low):
            return f"at most {high}"
        return f"at least {low}" if math.isinf(self.high) else f"{low} to {high}"


def read_targets(plan: Plan, targets: Any) -> list[Target]:
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(
            "targets must map metrics to bands, like {'first_seat_win_rate': (0.49, 0.51)}, "
            f"not {brief(targets)}."
        )
    found = []
    for metric, goal in targets.items():
        is_band = isinstance(goal, Mapping) and all(str(k).lower() in ("low", "high") for k in goal)
        query, band = split_goal(plan, metric, {"band": goal} if is_band else goal, "band")
        low, high = _band(query.name, band)
        is_rate = query.metric.kind == "rate"
        if is_rate and any(math.isfinite(end) and end > 1 for end in (low, high)):
            raise InputError(
                f"{query.name} is a rate: write its band like 0.49 or '49%', not {band}."
            )
        if knobs := [name for name in (*query.pool, *query.where) if name in plan.settings[0]]:
            raise InputError(
                f"A target is judged a setting at a time, so it cannot name {knobs[0]}."
            )
        options = {"by": query.by, "where": query.where}
        found.append(
            Target(query.name, options, low, high, is_rate, query.metric.kind == "quantile")
        )
    return found


def _band(metric: str, band: Any) -> tuple[float, float]:
    """`(0.49, 0.51)`, `(None, 0.6)`, or in TOML, which has no None, `{high = 0.6}`."""
    if isinstance(band, Mapping):
        ends = {find("key", key, ("low", "high"), f"for {metric}"): v for key, v in band.items()}
        band = ends.get("low"), ends.get("high")
    if isinstance(band, str) or not isinstance(band, Sequence) or len(band) != 2:
        raise InputError(f"The band for {metric} must be (low, high), not {brief(band)}.")
    low, high = (
        endless if end in (None, endless) else read_number(str(end), what=f"The band for {metric}")
        for end, endless in zip(band, (-math.inf, math.inf), strict=True)
    )
    if low > high or (math.isinf(low) and math.isinf(high)):
        raise InputError(
            f"The band for {metric} needs a low end, a high end, or both in that order."
        )
    return low, high


def may_be_met(table: pd.DataFrame, targets: list[Target]) -> bool:
    """Whether every estimate lies in its band, though not yet every interval."""
    estimates = (table["estimate"][table["metric"] == one.metric].to_numpy() for one in targets)
    inside = all((one.outside(own) <= 0).all() for one, own in zip(targets, estimates, strict=True))
    return inside and not table["met"].all()


def verdict_of(target: Target, rows: pd.DataFrame) -> tuple[str, pd.Series]:
    """By the whole interval of every row; and the row that decides."""
    low, high = rows["low"].to_numpy(), rows["high"].to_numpy()
    clear = np.nan_to_num(np.fmax(target.low - high, low - target.high), nan=-math.inf)
    if clear.max() > 0:
        return "missed", rows.iloc[clear.argmax()]
    furthest = np.maximum(target.outside(low), target.outside(high)).argmax()
    return "met" if target.holds(low, high).all() else "unsure", rows.iloc[furthest]
