"""Charts with a row for each estimate: a dot and its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.run import Names, Run, Where
from gamelab.charts import source, style
from gamelab.charts.text import figure_text
from gamelab.engine.errors import InputError


def dots(
    table: pd.DataFrame,
    rows: Sequence[str],
    series: Sequence[str],
    ax: Axes | None,
    *,
    is_rate: bool,
    line: float | None,
    signed: bool = False,
) -> Axes:
    """Any table of estimate, low and high. `rows` and `series` name its other columns."""
    names = list(dict.fromkeys(source.row_names(table, rows)))
    groups = list(source.series(table, series))
    ax = style.canvas(ax, style.tall(round(len(names) * max(1, len(groups) / 2.5))))
    entries = []
    for index, (name, part) in enumerate(groups):
        dodge = (index - (len(groups) - 1) / 2) * min(0.25, 0.75 / len(groups))
        places = [names.index(row) + dodge for row in source.row_names(part, rows)]
        look = style.look(index, joined=False)
        drawn = ax.errorbar(part["estimate"], places, xerr=style.errors(part), capsize=3, **look)
        entries += [(drawn, name)] if name else []
        if len(groups) == 1:
            for place, value, high in zip(places, part["estimate"], part["high"], strict=True):
                if np.isfinite(value):
                    text = ("+" if signed and value > 0 else "") + figure_text(value, is_rate)
                    at = (np.fmax(value, high), place)
                    box = {"color": "white", "pad": 0.5}
                    ax.annotate(
                        text,
                        at,
                        (8, 0),
                        textcoords="offset points",
                        va="center",
                        size=8.5,
                        bbox=box,
                    )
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
    metric: str | None = None,
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    simultaneous: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A metric with its interval, in a row for each bot, seat, key or setting."""
    query = source.ask(run, metric, by, where, pool)
    table = source.figures(run, query, level, simultaneous)
    rows, series = _rows_and_series(table, query.columns, query.by)
    is_rate = query.metric.kind == "rate"
    ax = dots(table, rows, series, ax, is_rate=is_rate, line=source.even_share(query))
    ax.set_xlabel(style.words(query.name))
    style.heading(
        ax,
        style.words(query.name + (f" by {' and '.join(rows)}" if 0 < len(rows) < 3 else "")),
        style.literal(query.metric.doc),
        source.scope(query),
        style.sureness(
            level, table["deals"], "simultaneous intervals" if simultaneous else "intervals"
        ),
    )
    return ax


def mirrors(
    run: Run,
    metric: str | None = None,
    *,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The first seat's bias where a bot meets itself, so that only the seat can matter."""
    plan = source.ask(run, metric).plan
    if not any(len(set(cell.lineup)) == 1 for cell in plan.cells):
        raise InputError("This run has no mirrors: no line-up has one bot in every seat.")
    metric = metric or next(n for n, m in plan.outline.metrics.items() if m.counts == "winner == 0")
    query = source.ask(run, metric, "bot", {**(where or {}), "mirror": True}, pool)
    if len(query.groups()) > 8 * len(plan.bots):
        source.pin(query)
    table = source.figures(run, query, level, simultaneous=True)
    series = source.splitting(table, [name for name in query.columns if name != "bot"])
    is_rate = query.metric.kind == "rate"
    ax = dots(table, ["bot"], series, ax, is_rate=is_rate, line=source.even_share(query))
    ax.set_xlabel(style.words(query.name))
    del query.where["mirror"]
    sureness = style.sureness(level, table["deals"], "simultaneous intervals")
    style.heading(ax, f"{style.words(query.name)} in each mirror", source.scope(query), sureness)
    return ax


def forest(
    run: Run,
    metric: str | None = None,
    *,
    baseline: Mapping[str, Any],
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    simultaneous: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Paired differences from a baseline, as `run.compare` gives them."""
    query = source.ask(run, metric, by, where, pool)
    options: Any = {"by": by, "where": where, "pool": pool, "simultaneous": simultaneous}
    table = run.compare(query.name, baseline=baseline, level=level, **options)
    fixed = {query.column(name, "baseline"): value for name, value in baseline.items()}
    others = ~np.logical_and.reduce([table[k] == query.value(k, v) for k, v in fixed.items()])
    columns = source.splitting(table, list(dict.fromkeys([*query.columns, *fixed]))) or list(fixed)
    table = table[others] if others.any() else table
    is_rate = query.metric.kind == "rate"
    ax = dots(table, columns, [], ax, is_rate=is_rate, line=0, signed=True)
    ax.set_xlabel(f"change in {style.words(query.name)}" + " (percentage points)" * is_rate)
    style.heading(
        ax,
        f"Change in {style.words(query.name)}",
        f"From {style.naming(fixed)}, deal by deal.",
        source.scope(query),
        style.sureness(
            level, table["deals"], "simultaneous intervals" if simultaneous else "intervals"
        ),
    )
    return ax


def published(ledger: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How far each figure from `gl.reproduce` lies from the published one, in tolerances."""
    if not isinstance(ledger, pd.DataFrame) or "verdict" not in ledger:
        raise InputError("This chart needs the table that gl.reproduce returns.")
    table = ledger[ledger["tolerance"] > 0]
    ax = style.canvas(ax, (9.5, style.tall(len(table))[1]))
    reach = 4.0
    offsets = table[["estimate", "low", "high"]].sub(table["published"], axis=0)
    offsets = offsets.div(table["tolerance"], axis=0).reset_index(drop=True)
    entries: list[tuple[Any, str]] = [
        (ax.axvspan(-1, 1, color=style.BAND, zorder=0), "within tolerance")
    ]
    for series, verdict in ((0, "matches"), (4, "inconclusive"), (1, "differs")):
        part = offsets[(table["verdict"] == verdict).to_numpy()].clip(-reach, reach)
        if len(part):
            look = style.look(series, joined=False)
            drawn = ax.errorbar(
                part["estimate"], part.index, xerr=style.errors(part), capsize=3, **look
            )
            entries.append((drawn, verdict))
    for place, offset in enumerate(offsets["estimate"]):
        if abs(offset) > reach:
            ax.text(
                np.sign(offset) * (reach + 0.45),
                place,
                f"{offset:+.0f}",
                ha="center",
                va="center",
                size=8,
            )
    ax.axvline(0, color=style.FAINT, lw=1, zorder=1)
    ax.set_yticks(
        range(len(table)), [style.literal(name[:70]) for name in table["figure"]], size=8.5
    )
    ax.set(xlim=(-reach - 0.9, reach + 0.9), ylim=(max(len(table), 1) - 0.5, -0.5))
    ax.set_xlabel("measured less published, in tolerances")
    style.legend(ax, entries, beside=True)
    style.heading(
        ax,
        "Published against measured",
        "90% intervals. A verdict also allows for the source's own error.",
    )
    return ax
