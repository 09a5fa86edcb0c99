"""Charts with a row for each estimate: a dot and its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.display import figure_text
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.written import MetricLike
from gamelab.charts import source, style
from gamelab.engine.metrics import is_of_first_seat
from gamelab.inputs.errors import InputError


def dots(
    table: pd.DataFrame,
    rows: Sequence[str],
    series: Sequence[str],
    ax: Axes | None,
    *,
    is_rate: bool,
    line: float | None = None,
    signed: bool = False,
) -> Axes:
    """Any table of estimate, low and high. `rows` and `series` name its other columns."""
    labels = source.row_names(table, rows)
    names = list(dict.fromkeys(labels))
    groups = list(source.series(table, series))
    ax = style.canvas(ax, style.tall(round(len(names) * max(1, len(groups) / 2.5))))
    entries, listed = [], source.listed_places(table)
    looks = source.looks(table, series, joined=False)
    # Where each row is of one listed setting, the rows take the colours and the series do not.
    pairs = set() if listed is None else set(zip(labels, listed, strict=True))
    by_row = len(pairs) == len(names) and len({place for _, place in pairs}) > 1
    for index, ((name, part), look) in enumerate(zip(groups, looks, strict=True)):
        dodge = (index - (len(groups) - 1) / 2) * min(0.25, 0.75 / len(groups))
        places = np.array([names.index(row) + dodge for row in source.row_names(part, rows)])
        if by_row and listed is not None:
            colours = listed[part.index].to_numpy()
            for colour in dict.fromkeys(colours):
                look = style.look(index if series else colour, joined=False, colour=colour)
                _error_bars(ax, part[colours == colour], places[colours == colour], look)
            drawn: object = style.key(index)
        else:
            drawn = _error_bars(ax, part, places, look)
        entries += [(drawn, name)] if name else []
        if len(groups) == 1:
            _write_figures(ax, part, places, is_rate, signed)
    if line is not None:
        ax.axvline(line, color=style.FAINT, lw=1, zorder=1)
    if is_rate:
        style.percent(ax.xaxis)
    left, right = ax.get_xlim()
    ax.set_xlim(left, right + (right - left) * 0.1)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.grid(axis="x", alpha=0.3)
    style.legend(ax, entries, beside=True)
    return ax


def _error_bars(ax: Axes, table: pd.DataFrame, places: np.ndarray, look: dict[str, Any]) -> object:
    return ax.errorbar(table["estimate"], places, xerr=style.errors(table), capsize=3, **look)


def _write_figures(
    ax: Axes, table: pd.DataFrame, places: np.ndarray, is_rate: bool, signed: bool
) -> None:
    look: Any = {"textcoords": "offset points", "va": "center", "size": 8.5}
    for place, value, high in zip(places, table["estimate"], table["high"], strict=True):
        if np.isfinite(value):
            text = ("+" if signed and value > 0 else "") + figure_text(value, is_rate)
            at, box = (np.fmax(value, high), place), {"color": "white", "pad": 0.5}
            ax.annotate(text, at, (8, 0), bbox=box, **look)


def _rows_and_series(
    table: pd.DataFrame, columns: Sequence[str], by: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The first of `by` goes down the side, and the rest are series, if they are few."""
    split = source.splitting(table, columns) or list(columns)
    first = [name for name in by if name in split][:1]
    rest = [name for name in split if name not in first]
    if first and rest and len(table[rest].drop_duplicates()) <= 8:
        return first, rest
    return split, []


def bars(
    run: Run,
    metric: MetricLike | None = None,
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    simultaneous: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A metric with its interval, in a row for each bot, seat, key or setting.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A name, or a new metric as `summary` takes one. The default is the game's first.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        simultaneous: Make all the intervals hold together.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.by_first_key(run, metric, by, where, pool)
    table = source.figures(run, query, level, simultaneous)
    rows, series = _rows_and_series(table, query.columns, query.by)
    table = source.ranked(table, query, rows[0]) if len(rows) == 1 else table
    ax = dots(table, rows, series, ax, is_rate=query.is_rate)
    source.mark_even_shares(ax, run, query, upright=True)
    ax.set_xlabel(style.words(query.name))
    title = style.words(query.name + (f" by {' and '.join(rows)}" if 0 < len(rows) < 3 else ""))
    source.caption(ax, title, query, level, table, simultaneous)
    return ax


def mirrors(
    run: Run,
    metric: MetricLike | None = None,
    *,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The first seat's bias where a bot meets itself, so that only the seat can matter.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A name, or a new metric. The default is the first seat's win rate.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    plan = source.ask(run, metric).plan
    if not any(len(set(cell.lineup)) == 1 for cell in plan.cells):
        raise InputError("This run has no mirrors: no line-up has one bot in every seat.")
    metric = metric or next(n for n, m in plan.schema.metrics.items() if is_of_first_seat(m))
    query = source.ask(run, metric, "bot", {**(where or {}), "mirror": True}, pool)
    if len(query.groups()) > 8 * len(plan.bots):
        source.pin(query)
    table = source.figures(run, query, level, simultaneous=True)
    series = source.splitting(table, [name for name in query.columns if name != "bot"])
    ax = dots(table, ["bot"], series, ax, is_rate=query.is_rate)
    source.mark_even_shares(ax, run, query, upright=True)
    ax.set_xlabel(style.words(query.name))
    del query.where["mirror"]
    sureness = style.sureness(level, table["deals"], together=True)
    style.heading(
        ax, f"{style.words(query.name)} in each mirror", source.scope(query), sureness, of=table
    )
    return ax


def forest(
    run: Run,
    metric: MetricLike | None = None,
    *,
    baseline: Mapping[str, object],
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    simultaneous: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Paired differences from a baseline, as `run.compare` gives them.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A name, or a new metric as `summary` takes one. The default is the game's first.
        baseline: The knob values, bot or seat to compare with. The rest is matched row by row.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        simultaneous: Make all the intervals hold together.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, metric, by, where, pool)
    with source.captioned():
        table = run.compare(
            query.asked, baseline=baseline, level=level, simultaneous=simultaneous, **query.options
        )
    fixed = {query.column(name, "baseline"): value for name, value in baseline.items()}
    others = ~np.logical_and.reduce([table[k] == query.value(k, v) for k, v in fixed.items()])
    columns = source.splitting(table, list(dict.fromkeys([*query.columns, *fixed]))) or list(fixed)
    table = named(table[others] if others.any() else table, names_of(run.plan))
    table = source.with_listing(table, run.plan)
    ax = dots(table, columns, [], ax, is_rate=query.is_rate, line=0, signed=True)
    unit = " (percentage points)" if query.is_rate else ""
    ax.set_xlabel(f"change in {style.words(query.name)}{unit}")
    style.heading(
        ax,
        f"Change in {style.words(query.name)}",
        f"From {style.naming(fixed)}, deal by deal.",
        source.scope(query),
        style.sureness(level, table["deals"], simultaneous),
        of=table,
    )
    return ax
