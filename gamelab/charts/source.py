"""Getting a chart's figures out of a run."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from pandas.api.types import is_numeric_dtype

from gamelab.analysis.display import labels_text, quoted, spaced, value_text
from gamelab.analysis.even import even_share
from gamelab.analysis.groups import Query
from gamelab.analysis.names import named, named_filter, names_of
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.analysis.splits import NO_EXPERIMENT
from gamelab.charts import style
from gamelab.charts.style import naming
from gamelab.engine.knobs import CANDIDATE, label
from gamelab.inputs.errors import Caution, InputError
from gamelab.runs.plan import Plan

_ROOM = 12  # listed settings, or keys of counts, that can have a chart each


def ask(
    run: Run, metric: object, by: Names = None, where: Where = None, pool: Names = None
) -> Query:
    """A checked query; with no metric, for the game's headline."""
    check_run(run, "This chart")
    name = next(iter(run.plan.schema.metrics)) if metric is None else metric
    return Query(run.plan, name, by, where, pool)


@contextmanager
def captioned() -> Iterator[None]:
    """What a chart's caption says needs no warning too."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", NO_EXPERIMENT, Caution)
        yield


def figures(run: Run, query: Query, level: float, simultaneous: bool = False) -> pd.DataFrame:
    with captioned():
        table = run.summary(query.asked, **query.options, level=level, simultaneous=simultaneous)
    if table.empty:
        raise InputError(f"No game in this run has a figure for {query.name} to draw.")
    return with_listing(named(table, names_of(run.plan)), run.plan)


def by_first_key(run: Run, metric: object, by: Names, where: Where, pool: Names) -> Query:
    """`ask`, for a chart that would otherwise show a count with keys as a single dot."""
    query = ask(run, metric, by, where, pool)
    spare = [key for key in query.metric.keys if key in query.counted and key not in query.where]
    return ask(run, metric, spare[0], where, pool) if spare and not query.columns else query


def counted_keys(plan: Plan, metrics: Iterable[str]) -> list[tuple[str, str]]:
    """Each of these metrics with each key of its counts, which has a ranking or a curve."""
    own = plan.schema.metrics if plan.schema.count_keys else {}
    return [(name, key) for name in metrics if name in own for key in own[name].keys][:_ROOM]


def ranked(table: pd.DataFrame, query: Query, column: str) -> pd.DataFrame:
    """Words that a game counted have no order of their own, so the greatest comes first."""
    is_key = column in query.counted or getattr(query.splits.get(column), "kind", "") == "key"
    if not is_key or is_numeric_dtype(table[column]):
        return table
    means = table.groupby(column, sort=False)["estimate"].transform("mean")
    return table.loc[means.sort_values(ascending=False, kind="stable").index]


def with_listing(table: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """So that a listed setting keeps its look, whichever others are left out."""
    table.attrs["listing"] = plan.listing
    return table


def side_by_side(query: Query, but: Sequence[str] = ()) -> list[str]:
    """The columns that tell listed settings apart, if a chart has room to show them all."""
    columns = list(query.plan.listing[0])
    if set(columns) & {*query.pool, *but}:
        return []
    return columns if len(_listed_kept(query)) <= _ROOM else []


def _listed_kept(query: Query) -> list[tuple[Any, ...]]:
    columns, rows = query.plan.listing
    return [row for row in rows if query.keeps(columns, row)]


def pin(query: Query, *, but: Sequence[str] = (), listed: bool = False) -> None:
    """Narrow a query to the setting nearest the default rules.

    Listed settings all stay if there is room, unless `listed` asks for one of those too.
    """
    plan, but = query.plan, [*but, *([] if listed else side_by_side(query, but))]
    loose = [name for name in plan.varied if name not in (*query.pool, *but)]
    named = [name for name in query.where if name in plan.settings[0]]
    options = [
        index
        for index, setting in enumerate(plan.settings)
        if query.keeps(named, (label(setting[name]) for name in named))
    ]
    if loose and options:
        nearest = plan.labels(plan.nearest_first(options)[0])
        query.where |= {name: [nearest[name]] for name in loose}


def scope(query: Query) -> str:
    return style.literal(scope_text(query))


def scope_text(query: Query) -> str:
    """What some figures leave out or merge."""
    where = named_filter(query.where, query.plan)
    kept = {name: "/".join(map(value_text, v)) for name, v in where.items() if len(v) <= 6}
    pooled = [name for name in query.pool if name in query.plan.varied]
    shown, (columns, rows) = len(_listed_kept(query)), query.plan.listing
    kind = "candidates" if columns == (CANDIDATE,) else "settings"
    some = f" ({shown} of {len(rows)} {kind})" if shown < len(rows) else ""
    notes = [f"For {labels_text(kept) or 'some'}{some}."] if kept or some else []
    notes += [f"All values of {quoted(spaced(name))} are counted together." for name in pooled]
    if query.leaves_out_mirrors and any(len(set(one.lineup)) == 1 for one in query.plan.cells):
        notes.append("Games of a bot against itself are left out.")
    if query.is_observational:
        notes.append(NO_EXPERIMENT)
    return " ".join(notes)


def mark_even_shares(ax: Axes, run: Run, query: Query, *, upright: bool) -> None:
    """A line at an even share; or, for tables of several sizes, a labelled one for each."""
    line = ax.axvline if upright else ax.axhline
    sizes = sorted({len(cell.lineup) for cell in query.cells()})
    for seats in sizes:
        own = copy(query)
        own.seats = seats
        if (even := even_share(run, own)) is None:
            continue
        if len(sizes) == 1:
            line(even, color=style.FAINT, lw=1, zorder=1)
            continue
        line(even, color=style.FAINT, lw=0.8, ls=":")
        at = (even, 0) if upright else (0, even)
        edge = ax.get_xaxis_transform() if upright else ax.get_yaxis_transform()
        text = f"1/{seats}" if math.isclose(even * seats, 1) else f"even for {seats}"
        ax.annotate(text, at, (2, 2), edge, "offset points", size=8, color=style.FAINT)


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
    sureness = style.sureness(level, table["deals"], together, table["n"])
    style.heading(ax, title, style.literal(query.metric.doc), scope(query), sureness, of=table)


def _listing(table: pd.DataFrame) -> tuple[Sequence[str], list[tuple[Any, ...]]]:
    """A table from elsewhere has its candidates in order."""
    return table.attrs.get("listing", ((CANDIDATE,), []))


def listed_places(table: pd.DataFrame) -> pd.Series | None:
    """Each row's place among the listed settings, which gives it one colour in every chart."""
    columns, rows = _listing(table)
    if not columns or not set(columns) <= set(table):
        return None
    own = list(table[list(columns)].itertuples(index=False, name=None))
    rows = rows or list(dict.fromkeys(own))
    return pd.Series([rows.index(one) for one in own], table.index, dtype=int)


def looks(table: pd.DataFrame, columns: Sequence[str], *, joined: bool) -> list[dict[str, Any]]:
    """For each of `series`. Where each is of one listed setting, it has that one's colour, and
    marker and dash are left to tell apart those that share it."""
    parts, places = [rows for _, rows in series(table, columns)], listed_places(table)
    own = [set() if places is None else set(places[rows.index]) for rows in parts]
    if any(len(one) != 1 for one in own) or (len(own) > 1 and len(set().union(*own)) == 1):
        return [style.look(index, joined=joined) for index in range(len(parts))]
    colours = [min(one) for one in own]
    if len(set(colours)) == len(colours):
        return [style.look(colour, joined=joined) for colour in colours]
    rest = [name for name in columns if name not in _listing(table)[0]]
    kinds = [row_names(rows, rest)[0] for rows in parts]
    return [
        style.look(list(dict.fromkeys(kinds)).index(kind), joined=joined, colour=colour)
        for kind, colour in zip(kinds, colours, strict=True)
    ]
