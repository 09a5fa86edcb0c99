"""Sizing a run so that its intervals are as narrow as asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
from gamelab.analysis.intervals import Estimate
from gamelab.analysis.quantiles import Quantile
from gamelab.inputs.errors import InputError, brief, find
from gamelab.inputs.numbers import read_number
from gamelab.runs.plan import Plan
from gamelab.runs.results import Results

PILOT_DEALS = 200
MAX_TOP_UPS = 6
# The pilot's spread is itself uncertain; a margin saves most second top-ups.
_MARGIN = 1.15
# An interval that rests on no events, or a few, is not believed before this many deals.
_PATIENCE = 50_000
# How far trainings differ shows only as the deals grow, so with a learner they grow by these steps.
_STEPS = 2, 10


def split_goal(
    plan: Plan, metric: object, goal: object, key: str, *others: str
) -> tuple[Query, dict[str, Any]]:
    """A goal is its value, or a dict of `key`, and any of by, where, pool and `others`.

    Gives its query, and its parts by name. Its `metric`, if any, is written out under its name.
    """
    parts = {key: goal}
    if isinstance(goal, Mapping):
        known = (key, "metric", "by", "where", "pool", *others)
        parts = {find("key", name, known, f"for {metric}"): value for name, value in goal.items()}
        if key not in parts:
            raise InputError(f"{metric} needs a {key}.")
    metric = {metric: parts["metric"]} if "metric" in parts else metric
    query = Query(plan, metric, parts.get("by"), parts.get("where"), parts.get("pool"))
    query.groups()  # which refuses a filter that no game meets
    return query, parts


def widths(plan: Plan, precision: object) -> dict[Query, float]:
    if isinstance(precision, float):
        precision = {next(iter(plan.schema.metrics)): precision}
    if not isinstance(precision, Mapping) or not precision:
        raise InputError(
            "precision must map a metric to the width of its interval, like "
            f"{{'{next(iter(plan.schema.metrics))}': 0.01}}, not {brief(precision)}."
        )
    found = {}
    for metric, goal in precision.items():
        query, parts = split_goal(plan, metric, goal, "width")
        found[query] = read_number(str(parts["width"]), what=f"The precision of {query.name}")
        if found[query] <= 0:
            raise InputError(
                f"The precision of {query.name} must be above 0, not {parts['width']}."
            )
    return found


@dataclass
class Needs:
    deals: int  # that the widest 95% interval calls for; the run's own if none is too wide
    found: list[summary.Rows]
    held_back: list[str]  # metrics that are too wide, mostly because their trainings differ


def needs(run: Results, widths: dict[Query, float], *, by_deal: bool = False) -> Needs:
    """`by_deal` sizes the deals' own part of each interval, and leaves out the trainings'."""
    deals, factor, every, held_back = run.plan.deals, 0.0, [], []
    for query, width in widths.items():
        found = summary.estimates(run, query)
        ratios = []
        for one in (rows.found.by_deal if by_deal else rows.found for rows in found):
            growth, held = _growth(one, width)
            ratios += growth[~np.isnan(growth)].tolist()
            if held.any():
                held_back.append(query.name)
        ratio = max(ratios, default=4.0)
        if deals < _PATIENCE and any(rows.found.by_deal.caution(0.95) for rows in found):
            ratio = max(ratio, 4.0)
        # A quantile moves in steps, so its interval says little about how fast it will shrink.
        factor = max(factor, min(ratio, 4.0) if query.metric.kind == "quantile" else ratio)
        every += found
    wanted = deals if factor <= 1 else math.ceil(deals * min(factor, 1e12) * _MARGIN)
    return Needs(wanted, every, list(dict.fromkeys(held_back)))


def _growth(found: Estimate | Quantile, width: float) -> tuple[np.ndarray, np.ndarray]:
    """How many times the deals each row calls for, and whether its trainings keep it too wide."""
    spans = np.diff(found.interval(0.95), axis=0)[0] / width
    if found.trainings < 2:
        return spans**2, np.zeros(len(spans), bool)
    # Once the deals' own interval is half the width, little is left for more of them to do.
    useful = (2 * np.diff(found.by_deal.interval(0.95), axis=0)[0] / width) ** 2
    hopeless = np.where(found.lasting > 0, spans, 0) * found.lasting > 1
    growth = np.where(hopeless, 0, np.minimum((spans**2).clip(*_STEPS), useful))
    held_back = (spans > 1) & ((found.lasting > 0) | (useful <= 1))
    return np.where(spans > 1, growth, spans**2), held_back
