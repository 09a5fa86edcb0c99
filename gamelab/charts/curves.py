"""A metric against a knob or a threshold, and the spread of lengths."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from gamelab.analysis.groups import Query
from gamelab.analysis.levels import groups_of
from gamelab.analysis.quantiles import histogram
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.totals import Totals
from gamelab.analysis.written import MetricLike
from gamelab.charts import source, style
from gamelab.charts.rows import bars
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError, find

_MARKS = {"median_length": "median", "p90_length": "90th percentile"}
_MOST_LINES, _MOST_PANELS = 6, 24
Shares = tuple[np.ndarray, np.ndarray]  # the lengths seen, and the share of games of each


def sweep(
    run: Run,
    metric: MetricLike | None = None,
    *,
    x: str | None = None,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    band: tuple[float, float] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """A metric against one knob, with a line for each value of the rest.

    Where the rest would make more than six lines, they get small charts on one scale.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A name, or a new metric as `summary` takes one. The default is the game's first.
        x: The knob, key or count along the bottom. The default is the first that varies.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        band: A range to shade. The default is the designer's target, if there is one.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.by_first_key(run, metric, by, where, pool)
    table = source.figures(run, query, level)
    target = band or query.metric.target
    columns = source.splitting(table, query.columns) or query.columns
    # Named or listed settings lie along no axis, so each gets a row.
    axes = [name for name in columns if name not in run.plan.listing[0]]
    listed = len(axes) < len(columns) and not set(axes) & {*run.plan.varied, *query.keys}
    # What the games counted makes a curve if it is a number, and otherwise a row for each value.
    counted = [name for name in columns if name in (*query.counted, *query.splits)]
    along = [name for name in counted if _is_number(table[name])]
    x = along[0] if x is None and along else x
    worded = x is None and bool(axes) and axes[0] in counted
    if not columns or worded or (listed and x in (None, CANDIDATE)):
        ax = bars(run, query.asked, by=by, where=where, pool=pool, level=level, ax=ax)
        if target:
            shade = ax.axvspan(target[0], target[1], color=style.BAND, zorder=0)
            ends = [*ax.get_xlim(), *filter(np.isfinite, target)]
            ax.set_xlim(min(ends), max(ends))
            if not ax.get_legend():
                style.legend(ax, [(shade, "target")], beside=True)
        return ax
    x = (axes or columns)[0] if x is None else find("column", x, query.columns, "for x")
    others = [name for name in columns if name != x]
    apart = _panels_by(table, others)
    others = [name for name in others if name not in apart]
    names = [name for name, _ in source.series(table, others)]
    looks = dict(zip(names, source.looks(table, others, joined=_is_number(table[x])), strict=True))
    parts = list(source.series(table, apart))
    if apart:
        across = table[apart[-1]].nunique(dropna=False) if len(apart) > 1 else len(parts)
        ax, panels = style.panels(ax, [name for name, _ in parts], across)
    else:
        panels = [ax := style.canvas(ax)]
    entries: dict[str, Any] = {}
    for panel, (_, rows) in zip(panels, parts, strict=True):
        entries |= _lines(panel, rows, table[x], others, looks)
        _guides(panel, query, x)
        own = copy(query)  # ties may be commoner in one panel than in another
        own.where = query.where | {k: [rows[k].iloc[0]] for k in apart if k in run.plan.varied}
        source.mark_even_shares(panel, run, own, upright=False)
        if target:
            entries["target"] = panel.axhspan(target[0], target[1], color=style.BAND, zorder=0)
    if apart:
        style.outer_labels_only(panels)
    style.legend(ax, [(drawn, name) for name, drawn in entries.items() if name], beside=True)
    source.caption(ax, f"{style.words(query.name)} by {style.words(x)}", query, level, table)
    return ax


def _panels_by(table: pd.DataFrame, others: list[str]) -> list[str]:
    """Where lines would tangle, one column keeps them and the rest make small multiples."""
    if len(others) < 2 or len(table[others].drop_duplicates()) <= _MOST_LINES:
        return []
    sizes = {name: table[name].nunique(dropna=False) for name in reversed(others)}
    lined = max(sizes, key=lambda name: sizes[name] if sizes[name] <= _MOST_LINES else -sizes[name])
    apart = [name for name in others if name != lined]
    return apart if len(table[apart].drop_duplicates()) <= _MOST_PANELS else []


def _lines(
    ax: Axes, table: pd.DataFrame, along: pd.Series, others: list[str], looks: dict[str, Any]
) -> dict[str, Any]:
    """A line for each value of `others`, by name. `along` is the whole chart's column for x."""
    x, numeric, ticks = str(along.name), _is_number(along), list(dict.fromkeys(along))
    drawn: dict[str, Any] = {}
    for name, rows in source.series(table, others):
        look = looks[name]
        if numeric:
            rows = rows.sort_values(x)
            places = rows[x].to_numpy(float)
        else:
            dodge = (list(looks).index(name) - (len(looks) - 1) / 2) * min(0.12, 0.6 / len(looks))
            places = np.array([ticks.index(value) + dodge for value in rows[x]])
        if numeric and len(rows) > 25:
            (drawn[name],) = ax.plot(
                places, rows["estimate"], markevery=len(rows) // 6, markersize=5, **look
            )
            ax.fill_between(places, rows["low"], rows["high"], color=look["color"], alpha=0.2, lw=0)
        else:
            drawn[name] = ax.errorbar(
                places, rows["estimate"], style.errors(rows), capsize=3, **look
            )
    if not numeric:
        names = [style.shown(tick) for tick in ticks]
        slant: Any = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 60 else {}
        ax.set_xticks(range(len(ticks)), names, **slant)
        ax.set_xlim(-0.5, len(ticks) - 0.5)
    elif len(ticks) <= 8 and np.diff(np.sort(ticks) * 1.0).min(initial=np.inf) > np.ptp(ticks) / 16:
        ax.set_xticks(ticks, [style.shown(tick) for tick in ticks])
    elif is_integer_dtype(along):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    return drawn


def _guides(ax: Axes, query: Query, x: str) -> None:
    if query.is_rate:
        style.percent(ax.yaxis)
    ax.grid(axis="y", alpha=0.3)
    unit = f" ({query.unit})" if query.unit else ""
    ax.set(xlabel=style.words(x), ylabel=style.words(query.name) + style.literal(unit))


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def lengths(
    run: Run,
    *,
    where: Where = None,
    pool: Names = None,
    band: tuple[float, float] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """How long games last, with the median and 90th percentile, against the target band.

    Candidates, or a list of settings, get a row each.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        band: A range to shade. The default is the designer's target, if there is one.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, "median_length", None, where, pool)
    source.pin(query)
    groups, spreads = groups_of(run, query), {}
    for group in groups:
        values, counts = histogram(Totals(run, query, group))
        if len(values):
            name = style.naming({key: group.labels[key] for key in source.side_by_side(query)})
            spreads[name] = values, counts / counts.sum()
    if not spreads:
        raise InputError("This run has no games yet at that setting.")
    edges = _edges(list(spreads.values()))
    with source.captioned():
        table = run.summary(list(_MARKS), where=query.where, pool=pool, level=level)
    table = source.with_listing(table, run.plan)
    if len(groups) == 1:
        ax = style.canvas(ax)
        entries = _alone(ax, next(iter(spreads.values())), edges, table)
    else:
        ax = style.canvas(ax, (8.4, 1.9 + 0.8 * len(spreads)))
        entries = _in_rows(ax, spreads, edges, table, source.side_by_side(query))
    if target := band or query.metric.target:
        shade = ax.axvspan(target[0], target[1], color=style.BAND, zorder=0)
        entries.insert(0, (shade, f"target, {target[0]:g} to {target[1]:g}"))
    ax.set_xlabel(style.literal(query.plan.schema.length_unit))
    style.legend(ax, entries, beside=len(groups) > 1)
    off = max(shares[values > edges[-1]].sum() for values, shares in spreads.values())
    at_most = ", at most," if len(groups) > 1 else ""
    cut = f"The longest {off:.1%}{at_most} are off the chart." if off else ""
    sureness = style.sureness(level, table["deals"])
    style.heading(ax, "Length of a game", source.scope(query), sureness, cut, of=table)
    return ax


def _edges(spreads: list[Shares]) -> np.ndarray:
    """Of bars that hold 99% of each."""
    last = max(own[np.searchsorted(shares.cumsum(), 0.99 - 1e-9)] for own, shares in spreads)
    values = np.unique(np.concatenate([own for own, _ in spreads]))
    gap = np.diff(values * 1.0).min(initial=1)
    step = max(gap, np.ceil((last - values[0]) / 70))
    step = 1 if 1 / 2 <= step < 1 and last > 20 else step
    return np.arange(values[0] - gap / 2, last + step, step)


def _with_interval(row: pd.DataFrame) -> str:
    return "{:g} ({:g} to {:g})".format(*row[["estimate", "low", "high"]].iloc[0])


def _alone(
    ax: Axes, spread: Shares, edges: np.ndarray, table: pd.DataFrame
) -> list[tuple[Any, str]]:
    places = source.listed_places(table)
    fill: Any = {"color": "#9ebfd9"}
    if places is not None:
        fill = {"color": style.look(places.iloc[0])["color"], "alpha": 0.45}
    heights = ax.hist(spread[0], list(edges), weights=spread[1], rwidth=0.9, **fill)[0]
    entries = []
    for index, (metric, name) in enumerate(_MARKS.items()):
        row, look = table[table["metric"] == metric], style.look(index)
        look |= {} if places is None else {"color": style.INK}  # colours stand for settings
        ax.axvline(row["estimate"].item(), color=look["color"], ls=look["linestyle"])
        drawn = ax.errorbar(
            row["estimate"], [np.max(heights) * 1.06], xerr=style.errors(row), capsize=4, **look
        )
        entries.append((drawn, f"{name} {_with_interval(row)}"))
    style.percent(ax.yaxis)
    ax.set_ylabel("share of games")
    return entries


def _in_rows(
    ax: Axes, spreads: dict[str, Shares], edges: np.ndarray, table: pd.DataFrame, columns: list[str]
) -> list[tuple[Any, str]]:
    """A histogram for each, all to one scale, over its median and 90th percentile."""
    heights = {
        name: np.histogram(values, edges, weights=shares)[0]
        for name, (values, shares) in spreads.items()
    }
    scale, names = 0.68 / max(map(max, heights.values())), list[str]()
    looks = source.looks(table, columns, joined=False)
    for (name, rows), look in zip(source.series(table, columns), looks, strict=True):
        if name not in spreads:  # an unfinished run has not reached it
            continue
        floor, fill = -0.25 - len(names), {"color": look["color"], "alpha": 0.6}
        middles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges) * 0.9
        ax.bar(middles, heights[name] * scale, widths, floor, **fill)
        marks = [rows[rows["metric"] == metric] for metric in _MARKS]
        for index, row in enumerate(marks):
            own: Any = style.look(index, joined=False) | {"color": look["color"], "markersize": 5}
            under = [floor - 0.08 - 0.09 * index]  # the two may be equal
            ax.errorbar(row["estimate"], under, xerr=style.errors(row), capsize=2, **own)
        names.append(f"{name}\nmedian {_with_interval(marks[0])}")
    ax.set_yticks(-np.arange(len(names)), names)
    ax.set_ylim(0.5 - len(names), 0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", alpha=0.3)
    return [(style.key(index), name) for index, name in enumerate(_MARKS.values())]
