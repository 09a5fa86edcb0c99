"""Which of a run's rows a report compares with which."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis.display import quoted, spaced, value_text, valued
from gamelab.analysis.groups import Query
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Run
from gamelab.charts import source
from gamelab.inputs.errors import InputError
from gamelab.reports import sentences
from gamelab.reports.sentences import Row, estimate_text, joined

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

    @property
    def is_of_settings(self) -> bool:
        """Whether its baseline is several knobs, which make too long a name to keep repeating."""
        return len(self.baseline) > 1 and {*self.baseline} <= {*self.query.plan.varied}

    def setting(self, row: Row) -> str:
        """`placement “all” and hand size 3`."""
        return joined([valued(name, _value(row[name])) for name in self.baseline])

    def change(self, row: Row) -> str:
        """`placement is “all”`, of only the knobs that are not as in the baseline."""
        changed = [name for name, value in self.baseline.items() if row[name] != value]
        return joined([f"{spaced(name)} is {_value(row[name])}" for name in changed])

    def one_by_one(self, figures: pd.DataFrame) -> list[str]:
        """Each setting's figure and difference, if there is just one of each, and they are few."""
        if not self.is_of_settings or len(figures) > sentences.MOST_NAMED:
            return []
        is_rate, start = self.query.is_rate, self.setting(self.baseline)
        settings = {self.setting(row): row for row in figures.to_dict("records")}
        judged = sentences.judged(self.table).to_dict("records")
        if start not in settings or not len(judged) + 1 == len(settings) == len(figures):
            return []
        said = [f"The baseline is {start}. There it is {estimate_text(settings[start], is_rate)}."]
        for row in judged:
            figure = estimate_text(settings[self.setting(row)], is_rate)
            difference = sentences.difference_text(row, is_rate)
            said.append(f"When {self.change(row)}, it is {figure}, which is {difference}.")
        return said

    def sentences(self) -> list[str]:
        said = sentences.changes(self.table, self.columns, self.baseline, self.query.is_rate)
        return [f"{one} {self.scope}".strip() for one in said]


def _value(value: object) -> str:
    """A word such as `all` or `none` could be taken for part of the sentence."""
    return quoted(value) if isinstance(value, str) else value_text(value)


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
    knobs = [k for k in plan.varied if k not in query.pool and not query.fixes(k)]
    for group in plan.knob_groups(knobs)[:_MOST_KNOBS]:
        own = source.ask(run, query.asked, **query.options)
        if len(plan.settings) > _MOST_COMPARED:
            source.pin(own, but=group)
        baseline = {name: nearest.where[name][0] for name in group}
        narrowed = source.scope_text(own) if own.where != query.where else ""
        # Counts of rises and falls over several rows of a grid say little, so take its two ends.
        values = own.where.get(group[0]) or plan.values_of(group[0])
        is_scale = {*map(type, values)} <= {int, float}
        if len(own.columns) > 1 and is_scale and group[0] not in plan.listing[0]:
            baseline, own.where[group[0]] = {group[0]: min(values)}, [min(values), max(values)]
        with suppress(InputError):  # some rows have no match there, and the figures still stand
            found.append(comparison(run, own, baseline))
            found[-1].scope = narrowed
    return found
