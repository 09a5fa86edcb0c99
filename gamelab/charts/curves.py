"""A metric against a knob or a threshold, and the spread of lengths."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from gamelab.analysis.groups import Query
from gamelab.analysis.quantiles import histogram
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.totals import Totals
from gamelab.charts import source, style
from gamelab.charts.rows import bars
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError, find


def sweep(
    run: Run,
    metric: str | None = None,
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

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A metric's name. The default is the game's first.
        x: The knob along the bottom. The default is the first that varies.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., or a metric's own keys.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        band: A range to shade. The default is the designer's target, if there is one.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, metric, by, where, pool)
    table = source.figures(run, query, level)
    columns = source.splitting(table, query.columns) or query.columns
    # Named or listed settings lie along no axis, so each gets a row.
    axes = [name for name in columns if name not in run.plan.listing[0]]
    listed = len(axes) < len(columns) and not set(axes) & {*run.plan.varied, *query.keys}
    if not columns or (listed and x in (None, CANDIDATE)):
        ax = bars(run, query.name, by=by, where=where, pool=pool, level=level, ax=ax)
        if band := band or query.metric.target:  # type: ignore[assignment]
            shade = ax.axvspan(band[0], band[1], color=style.BAND, zorder=0)
            if not ax.get_legend():
                style.legend(ax, [(shade, "target")], beside=True)
        return ax
    x = (axes or columns)[0] if x is None else find("column", x, query.columns, "for x")
    ax = style.canvas(ax)
    numeric = is_numeric_dtype(table[x]) and not is_bool_dtype(table[x])
    ticks = list(dict.fromkeys(table[x]))
    lines = list(source.series(table, [name for name in columns if name != x]))
    entries: list[tuple[Any, str]] = []
    for index, (name, rows) in enumerate(lines):
        others = [column for column in columns if column != x]
        look = style.look(
            source.series_of(run.plan, rows.iloc[0].to_dict(), others, index), joined=numeric
        )
        if numeric:
            rows = rows.sort_values(x)
            places = rows[x].to_numpy(float)
        else:
            dodge = (index - (len(lines) - 1) / 2) * min(0.12, 0.6 / len(lines))
            places = np.array([ticks.index(value) + dodge for value in rows[x]])
        if numeric and len(rows) > 25:
            (drawn,) = ax.plot(
                places, rows["estimate"], markevery=len(rows) // 6, markersize=5, **look
            )
            ax.fill_between(places, rows["low"], rows["high"], color=look["color"], alpha=0.2, lw=0)
        else:
            drawn = ax.errorbar(places, rows["estimate"], style.errors(rows), capsize=3, **look)  # type: ignore[assignment]
        entries += [(drawn, name)] if name else []
    if not numeric:
        names = [style.literal(style.shown(tick)) for tick in ticks]
        slant: Any = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 60 else {}
        ax.set_xticks(range(len(ticks)), names, **slant)
        ax.set_xlim(-0.5, len(ticks) - 0.5)
    elif len(ticks) <= 8 and np.diff(np.sort(ticks) * 1.0).min(initial=np.inf) > np.ptp(ticks) / 16:
        ax.set_xticks(ticks, [style.shown(tick) for tick in ticks])
    elif is_integer_dtype(table[x]):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if (even := source.even_share(query)) is not None:
        ax.axhline(even, color=style.FAINT, lw=1, zorder=1)
    if band := band or query.metric.target:  # type: ignore[assignment]
        entries.append((ax.axhspan(band[0], band[1], color=style.BAND, zorder=0), "target"))
    if query.metric.kind == "rate":
        style.percent(ax.yaxis)
    ax.grid(axis="y", alpha=0.3)
    ax.set(xlabel=style.literal(x), ylabel=_measure(query))
    style.legend(ax, entries, beside=True)
    source.caption(ax, f"{style.words(query.name)} by {style.words(x)}", query, level, table)
    return ax


def _measure(query: Query) -> str:
    unit = f" ({style.literal(query.plan.outline.length_unit)})"
    return style.words(query.name) + (unit if query.metric.counts == "length" else "")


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
    values, counts = histogram(Totals(run, query, query.groups()[0]))
    if not len(values):
        raise InputError("This run has no games yet at that setting.")
    ax = style.canvas(ax)
    shares = counts / counts.sum()
    last = values[np.searchsorted(shares.cumsum(), 0.99 - 1e-9)]
    band = band or query.metric.target  # type: ignore[assignment]
    gap = np.diff(values * 1.0).min(initial=1)
    step = max(gap, np.ceil((last - values[0]) / 70))
    step = 1 if 1 / 2 <= step < 1 and last > 20 else step
    edges = np.arange(values[0] - gap / 2, last + step, step)
    heights = ax.hist(values, edges, weights=shares, color="#9ebfd9", rwidth=0.9)[0]  # type: ignore[arg-type]
    entries: list[tuple[Any, str]] = []
    if band:
        shade = ax.axvspan(band[0], band[1], color=style.BAND, zorder=0)
        entries.append((shade, f"target, {band[0]:g} to {band[1]:g}"))
    table = run.summary(["median_length", "p90_length"], where=query.where, pool=pool, level=level)
    for index, name in enumerate(("median", "90th percentile")):
        row, look = table.iloc[[index]], style.look(index)
        value, low, high = row[["estimate", "low", "high"]].iloc[0]
        ax.axvline(value, color=look["color"], ls=look["linestyle"])
        drawn = ax.errorbar(
            [value], [np.max(heights) * 1.06], xerr=style.errors(row), capsize=4, **look
        )
        entries.append((drawn, f"{name} {value:g} ({low:g} to {high:g})"))
    style.percent(ax.yaxis)
    ax.set(xlabel=style.literal(query.plan.outline.length_unit), ylabel="share of games")
    style.legend(ax, entries)
    cut = (
        f"The longest {shares[values > edges[-1]].sum():.1%} are off the chart."
        if values[-1] > edges[-1]
        else ""
    )
    style.heading(
        ax, "Length of a game", source.scope(query), style.sureness(level, table["deals"]), cut
    )
    return ax
