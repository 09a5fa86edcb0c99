"""Tables of estimates and of paired differences."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis import strength, written
from gamelab.analysis.display import with_percentages
from gamelab.analysis.groups import Query
from gamelab.analysis.intervals import each_of
from gamelab.analysis.levels import Levels
from gamelab.analysis.quantiles import Quantile, QuantileDifference
from gamelab.analysis.splits import NO_EXPERIMENT
from gamelab.analysis.totals import Totals, estimate
from gamelab.inputs.errors import Caution, InputError, brief, listed
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.results import Results

FIGURES = ["estimate", "low", "high", "n", "deals"]


@dataclass
class Rows:
    """One group's rows, a row for each key, waiting for their level."""

    query: Query
    labels: dict[str, Any]
    keys: list[tuple[Any, ...]]
    found: Any  # has value, n, deals, interval(level) and caution(level)
    cells: Collection[Cell]  # whose games they rest on
    is_baseline: bool = False
    ends: Collection[str] = ()  # the ways in which its games ended, if its metric asks

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        return (self.found.value,) * 2 if self.is_baseline else self.found.interval(level)


def queries(
    plan: Plan, metrics: object, by: object = None, where: object = None, pool: object = None
) -> list[Query]:
    """With no metrics named, all those that can be split and filtered as asked."""
    if metrics is not None:
        if not (named := written.all_named(plan, metrics)):
            raise InputError("Name at least one metric, or leave the list out for all of them.")
        return [Query(plan, {name: metric}, by, where, pool) for name, metric in named]
    every = {name: one for name, one in plan.schema.metrics.items() if plan.records(one.names)}
    keys = {key for metric in every.values() for key in metric.keys}
    asked = {name for name in [*listed(by), *listed(where)] if isinstance(name, str)} & keys
    fitting = [name for name, metric in every.items() if asked <= set(metric.keys)]
    return [Query(plan, name, by, where, pool) for name in fitting or every]


def estimates(run: Results, *queries: Query) -> list[Rows]:
    found = []
    for query in queries:
        levels = Levels(run, query)
        for group in levels.groups:
            totals = Totals(run, query, group, levels.keys)
            value = Quantile(totals) if query.metric.kind == "quantile" else estimate(totals)
            if totals.met or not group.parts:
                found.append(
                    Rows(query, group.labels, totals.keys, value, totals.cells, ends=totals.ends)
                )
    return found


def baseline_of(query: Query, baseline: object) -> dict[str, Any]:
    """Checked, and as the run spells it."""
    if not isinstance(baseline, Mapping) or not baseline:
        raise InputError(
            f"baseline must name what to compare with, like {{'knob': 50}}, not {brief(baseline)}."
        )
    fixed = {}
    for given, value in baseline.items():
        name = query.column(given, "baseline")
        if name in (*query.metric.keys, *query.pool, *query.splittable):
            raise InputError(
                f"A baseline names knobs, bots or seats that are kept apart, not {name}."
            )
        fixed[name] = query.value(name, value)
    return fixed


def differences(run: Results, query: Query, baseline: object) -> list[Rows]:
    fixed = baseline_of(query, baseline)
    query.columns = list(dict.fromkeys([*query.columns, *fixed]))
    levels = Levels(run, query)
    from_baseline = copy(query)
    from_baseline.where = query.where | {name: [value] for name, value in fixed.items()}
    baselines = {
        tuple(group.labels.values()): group for group in levels.parted(from_baseline.groups())
    }
    found = []
    for group in levels.groups:
        wanted = group.labels | fixed
        if (other := baselines.get(tuple(wanted.values()))) is None:
            raise InputError(
                f"This run has no games at {wanted} to compare {group.labels} with. "
                "Name more knobs in the baseline."
            )
        totals = Totals(run, query, group, levels.keys, other.members)
        arms = totals, Totals(run, query, other, totals.keys, group.members)
        value = QuantileDifference(*arms) if query.metric.kind == "quantile" else estimate(*arms)
        if totals.met or not group.parts:
            is_baseline, cells = wanted == group.labels, [*group.members, *other.members]
            found.append(
                Rows(query, group.labels, totals.keys, value, cells, is_baseline, totals.ends)
            )
    return found


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {brief(level)}.")
    return float(level)


def table(found: list[Rows], level: float, simultaneous: bool) -> pd.DataFrame:
    if simultaneous:
        claims = [np.isfinite(rows.found.value).sum() for rows in found if not rows.is_baseline]
        level = each_of(level, int(sum(claims)))
    names = list(dict.fromkeys(name for rows in found for name in rows.query.columns))
    records = []
    for rows in found:
        figures = rows.found.value, *rows.interval(level), rows.found.n
        for key, *numbers in zip(rows.keys, *figures, strict=True):
            labels = rows.labels | dict(zip(rows.query.keys, key, strict=True))
            records.append((rows.query.name, *map(labels.get, names), *numbers, rows.found.deals))
    frame = pd.DataFrame(records, columns=["metric", *names, *FIGURES])
    if (frame["n"] % 1 == 0).all():
        frame["n"] = frame["n"].astype(np.int64)
    if note := unsettled_note(found):
        each = [bool(strength.unsettled(rows.query.plan, rows.cells)) for rows in found]
        strength.mark(frame, np.repeat(each, [len(rows.keys) for rows in found]).tolist(), note)
    return frame


def unsettled_note(found: list[Rows]) -> str:
    cells = (cell for rows in found for cell in rows.cells)
    return strength.note_on(found[0].query.plan, cells) if found else ""


def cautions(run: Results, found: list[Rows], level: float) -> list[str]:
    """What a reader must know before trusting these rows."""
    doubted: dict[str, dict[str, None]] = defaultdict(dict)
    for rows in found:
        if not rows.is_baseline and (why := rows.found.caution(level)):
            doubted[why][rows.query.name] = None
    notes = [*filter(None, [unsettled_note(found)])]
    notes += [
        f"Do not rely on the interval of {', '.join(names)}: it {why}."
        for why, names in doubted.items()
    ]
    ends = {end for rows in found for end in rows.ends}
    schema, asked = run.plan.schema, dict.fromkeys(rows.query for rows in found)
    for name, metric in {query.name: query.metric for query in asked}.items():
        if metric != schema.metrics.get(name) and ends:
            notes += [
                f"{name} looks for the end {end!r}, which no game had. "
                f"These had: {', '.join(sorted(ends))}."
                for end in sorted(metric.texts("end") - ends - {*schema.unwritten_ends})
            ]
        for end in sorted(metric.texts("end") & set(schema.unwritten_ends) - ends):
            notes.append(
                f"{name} looks for the end {end!r}, which the rules never spell out, and no game "
                f"had. These had: {', '.join(sorted(ends))}."
            )
    notes += dict.fromkeys(
        f"{rows.query.name} divides by zero in some games. Put what it divides by in per=."
        for rows in found
        if "/" in rows.query.metric.counts
        and (~np.isfinite(rows.found.value) & (rows.found.n > 0)).any()
    )
    notes += dict.fromkeys(str(error) for query in asked for error in query.unseen)
    if any(query.is_observational for query in asked):
        notes.append(NO_EXPERIMENT)
    if not run.finished:
        notes.append("The run is unfinished. A row counts only deals that its line-ups all played.")
    return notes


def warn(notes: Iterable[str], depth: int) -> None:
    """`depth` calls lie between the user's line and this one, which the warnings point past."""
    for note in notes:
        warnings.warn(note, Caution, stacklevel=depth + 2)


def cautioned_table(run: Results, found: list[Rows], level: float, together: bool) -> pd.DataFrame:
    """`table`, with a warning for each caution, aimed at the caller of the public function."""
    warn(cautions(run, found, level), 2)
    rates = {rows.query.name for rows in found if rows.query.is_rate}
    return with_percentages(table(found, level, together), rates)
