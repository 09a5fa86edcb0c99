"""Sizing a run so that its intervals are as narrow as asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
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


@dataclass
class Width:
    query: Query
    width: float


def split_goal(plan: Plan, metric: str, goal: Any, key: str) -> tuple[Query, Any]:
    """A goal is its value, or a dict of `key`, and any of by, where and pool."""
    parts = {key: goal}
    if isinstance(goal, Mapping):
        known = (key, "by", "where", "pool")
        parts = {find("key", name, known, f"for {metric}"): value for name, value in goal.items()}
        if key not in parts:
            raise InputError(f"{metric} needs a {key}.")
    value = parts.pop(key)
    query = Query(plan, metric, **parts)
    query.groups()  # which refuses a filter that no game meets
    return query, value


def widths(plan: Plan, precision: Any) -> list[Width]:
    if isinstance(precision, float):
        precision = {next(iter(plan.outline.metrics)): precision}
    if not isinstance(precision, Mapping) or not precision:
        raise InputError(
            "precision must map a metric to the width of its interval, like "
            f"{{'{next(iter(plan.outline.metrics))}': 0.01}}, not {brief(precision)}."
        )
    found = []
    for metric, goal in precision.items():
        query, given = split_goal(plan, metric, goal, "width")
        width = read_number(str(given), what=f"The precision of {query.name}")
        if width <= 0:
            raise InputError(f"The precision of {query.name} must be above 0, not {given}.")
        found.append(Width(query, width))
    return found


def deals_needed(run: Results, goals: list[Width]) -> int:
    """How many deals the widest 95% interval calls for; the run's own if none is too wide."""
    deals, factor = run.plan.deals, 0.0
    for goal in goals:
        found = summary.estimates(run, goal.query)
        table = summary.table(found, 0.95, False)
        spans = (table["high"] - table["low"]).dropna()
        ratio = (spans.max() / goal.width) ** 2 if len(spans) else 4.0
        if deals < _PATIENCE and any(rows.found.caution(0.95) for rows in found):
            ratio = max(ratio, 4.0)
        # A quantile moves in steps, so its interval says little about how fast it will shrink.
        factor = max(factor, min(ratio, 4.0) if goal.query.metric.kind == "quantile" else ratio)
    return deals if factor <= 1 else math.ceil(deals * min(factor, 1e12) * _MARGIN)
