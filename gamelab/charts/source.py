"""Getting a chart's figures out of a run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.groups import Query
from gamelab.analysis.run import Run
from gamelab.charts import style
from gamelab.charts.style import naming
from gamelab.engine.knobs import label
from gamelab.inputs.errors import InputError, brief
from gamelab.runs.plan import Plan


def ask(run: Run, metric: str | None, by: Any = None, where: Any = None, pool: Any = None) -> Query:
    """A checked query; with no metric, for the game's headline."""
    if not isinstance(run, Run):
        raise InputError(f"This chart needs a run, from gl.sweep or gl.load, not {brief(run)}.")
    name = next(iter(run.plan.outline.metrics)) if metric is None else metric
    return Query(run.plan, name, by, where, pool)


def figures(run: Run, query: Query, level: float, simultaneous: bool = False) -> pd.DataFrame:
    return run.summary(query.name, **query.options, level=level, simultaneous=simultaneous)


def pin(query: Query, *, but: Sequence[str] = ()) -> None:
    """Narrow a query to the setting nearest the default rules."""
    plan = query.plan
    loose = [name for name in plan.varied if name not in (*query.pool, *but)]
    wanted = {name: values for name, values in query.where.items() if name in plan.settings[0]}
    options = [
        (changes, index)
        for index, changes in enumerate(plan.changes)
        if all(label(plan.settings[index][name]) in values for name, values in wanted.items())
    ]
    if not loose or not options:
        return
    chosen = {name: label(plan.settings[min(options)[1]][name]) for name in loose}
    query.where |= {name: [value] for name, value in chosen.items()}


def scope(query: Query) -> str:
    """What a chart leaves out or merges."""
    kept = {name: "/".join(map(str, v)) for name, v in query.where.items() if len(v) <= 6}
    pooled = [name for name in query.pool if name in query.plan.varied]
    notes = [f"For {naming(kept)}."] if kept else []
    return " ".join(notes + [f"Over every value of {name}." for name in pooled])


def even_share(query: Query) -> float | None:
    """The value of a win rate in a fair game, if the run has one number of seats."""
    seats = {len(cell.lineup) for cell in query.plan.cells}
    formula = query.metric.counts
    fair = formula == "winner == 0" or (formula == "won" and query.plan.outline.zero_sum)
    return 1 / seats.pop() if fair and len(seats) == 1 else None


def splitting(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of the columns that have more than one value."""
    return [name for name in columns if table[name].nunique(dropna=False) > 1]


def series(table: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    if not columns:
        yield "", table
        return
    for values, rows in table.groupby(list(columns), sort=False, dropna=False):
        yield naming(dict(zip(columns, values, strict=True))), rows


def row_names(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [naming(row) for row in table[list(columns)].to_dict("records")] or [""] * len(table)


def caption(
    ax: Axes, title: str, query: Query, level: float, table: pd.DataFrame, together: bool = False
) -> None:
    """A title, over what the metric means, what is left out, and how sure the figures are."""
    sureness = style.sureness(level, table["deals"], together)
    style.heading(ax, title, style.literal(query.metric.doc), scope(query), sureness)


def series_of(
    plan: Plan | None, row: Mapping[Any, Any], columns: Sequence[str], otherwise: int
) -> int:
    """Which look a row gets. Where these columns name a listed setting and no more, its own."""
    if plan is None or not plan.listing[0]:
        return otherwise
    return plan.series(row, otherwise) if set(columns) == set(plan.listing[0]) else otherwise
