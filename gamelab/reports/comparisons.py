"""Which of a run's rows a report compares with which."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis.groups import Query
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Run
from gamelab.charts import source
from gamelab.inputs.errors import InputError
from gamelab.reports import sentences

_MOST_KNOBS = 4  # that get a sentence each
_MOST_COMPARED = 200  # settings; of more, only those that differ in one knob are compared


@dataclass
class Comparison:
    query: Query
    baseline: Mapping[str, Any]
    columns: list[str]
    # The other rows' differences, with intervals that hold together, and each one's own `figure`.
    table: pd.DataFrame
    scope: str = ""  # what it leaves out, if that is more than the report does

    def sentences(self) -> list[str]:
        said = sentences.changes(self.table, self.columns, self.baseline, self.query.is_rate)
        return [f"{one} {self.scope}".strip() for one in said]


def comparison(run: Run, query: Query, baseline: Mapping[str, Any]) -> Comparison:
    table = run.compare(query.asked, baseline=baseline, simultaneous=True, **query.options)
    columns = list(dict.fromkeys([*query.columns, *baseline]))
    by = list(dict.fromkeys([*query.by, *(name for name in baseline if name not in query.columns)]))
    figures = run.summary(query.asked, by=by, where=query.where, pool=query.pool)
    figures = figures[[*columns, "estimate"]].rename(columns={"estimate": "figure"})
    table = table.merge(figures, how="left", on=columns)
    others = ~np.logical_and.reduce([table[name] == value for name, value in baseline.items()])
    return Comparison(query, baseline, columns, named(table[others], names_of(run.plan)))


def comparisons_by_knob(run: Run, query: Query) -> list[Comparison]:
    """With no baseline named: what each knob does, from its value nearest the default rules."""
    plan, found = run.plan, []
    nearest = source.ask(run, query.asked, **query.options)
    source.pin(nearest, listed=True)
    knobs = [k for k in plan.varied if k not in query.pool and len(query.where.get(k, "..")) > 1]
    listed = [name for name in plan.listing[0] if name in knobs]
    groups = [listed] * bool(listed) + [[name] for name in knobs if name not in listed]
    for group in groups[:_MOST_KNOBS]:
        own = source.ask(run, query.asked, **query.options)
        if len(plan.settings) > _MOST_COMPARED:
            source.pin(own, but=group)
        baseline = {name: nearest.where[name][0] for name in group}
        narrowed = source.scope_text(own) * (own.where != query.where)
        # Counts of rises and falls over several rows of a grid say little, so take its two ends.
        values = own.where.get(group[0]) or plan.values_of(group[0])
        if len(own.columns) > 1 and group != listed and {*map(type, values)} <= {int, float}:
            baseline, own.where[group[0]] = {group[0]: min(values)}, [min(values), max(values)]
        with suppress(InputError):  # some rows have no match there, and the figures still stand
            found.append(comparison(run, own, baseline))
            found[-1].scope = narrowed
    return found
