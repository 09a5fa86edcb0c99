"""Charts that are grids. Each square gives its figure and interval, so colour is never needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from gamelab.analysis.display import figure_text
from gamelab.analysis.even import even_share
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.strength import MARK
from gamelab.analysis.summary import FIGURES
from gamelab.analysis.written import MetricLike
from gamelab.charts import source, style
from gamelab.engine.cards import SUIT_SYMBOLS, SUITS
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError, find, listed

_HEAD = object()  # stands for the row that holds a grid's name


def squares(
    table: pd.DataFrame,
    x: str,
    y: str,
    ax: Axes | None,
    *,
    is_rate: bool,
    centre: float | None,
    order: list[Any],
    apart: Sequence[str],
) -> Axes:
    """Any table of estimate, low and high, laid out by two of its other columns.

    Each value of the columns `apart` gets a grid under its name, and all share one scale.
    """
    across = list(dict.fromkeys(table[x]))
    grids = source.row_names(table, apart)
    heads = [_HEAD] if apart else []
    down = [(grid, one) for grid in dict.fromkeys(grids) for one in (*heads, *order)]
    values = np.full((len(down), len(across)), np.nan)
    texts = np.full(values.shape, "", object)
    for grid, row in zip(grids, table.to_dict("records"), strict=True):
        at = down.index((grid, row[y])), across.index(row[x])
        margin = max(row["high"] - row["estimate"], row["estimate"] - row["low"])
        values[at] = row["estimate"]
        texts[at] = figure_text(row["estimate"], is_rate)
        if np.isfinite(margin):
            texts[at] += f"\n±{margin * 100:.1f}" if is_rate else f"\n±{figure_text(margin, False)}"
    height = min(1.9 + 0.4 * len(down), 60) if apart else min(max(3.6, 1.9 + 0.55 * len(down)), 14)
    ax = style.canvas(ax, (min(max(6.5, 2.6 + 0.64 * len(across)), 16), height))
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    colours: dict[str, Any] = {"cmap": "cividis", "vmin": known.min(), "vmax": known.max()}
    if centre is not None:
        radius = np.abs(known - centre).max() * 1.25 or 0.01
        colours = {"cmap": "PuOr", "vmin": centre - radius, "vmax": centre + radius}
    bar = {"shrink": min(1, 4 / height), "anchor": (0, 1)} if apart else {}
    sns.heatmap(
        values,
        annot=texts if max(len(across), len(order)) <= 22 else False,
        fmt="",
        annot_kws={"size": 8 if len(across) > 6 or apart else 10},
        linewidths=1,
        xticklabels=[style.shown(value) for value in across],
        yticklabels=["" if one is _HEAD else style.shown(one) for _, one in down],
        cbar_kws={"format": PercentFormatter(1) if is_rate else None, "pad": 0.02} | bar,
        ax=ax,
        **colours,
    )
    ax.tick_params(length=0)
    ax.tick_params(axis="y", labelrotation=0)
    ax.set(xlabel=style.words(x), ylabel=style.words(y))
    if apart:
        looks = source.looks(table, apart, joined=False)
        for place, (name, look) in enumerate(zip(dict.fromkeys(grids), looks, strict=True)):
            spot = 0.01, place * (len(order) + 1) + 0.6
            on_row = ax.get_yaxis_transform()
            ax.add_artist(Line2D(*zip(spot), transform=on_row, clip_on=False, **look))
            ax.annotate(name, spot, (9, 0), on_row, "offset points", va="center", weight="bold")
    elif y == CANDIDATE and (places := source.listed_places(table)) is not None:
        for name, number in dict(zip(table[y], places, strict=True)).items():
            style.mark(ax, order.index(name) + 0.5, number)
    return ax


def _apart(table: pd.DataFrame, listing: Sequence[str]) -> Sequence[str]:
    return listing if source.splitting(table, listing) else ()


def heatmap(
    run: Run,
    metric: MetricLike | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """A metric over two knobs, or any two things that `by=` takes.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A name, or a new metric as `summary` takes one. The default is the game's first.
        x: What goes across. The default is the first thing that varies.
        y: What goes up. The default is the next.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    named = [name for name in (x, y) if name is not None]
    query = source.ask(run, metric, [*named, *listed(by)], where, pool)
    x, y = (name and find("column", name, query.columns) for name in (x, y))
    spare = [name for name in dict.fromkeys([*query.by, *query.columns]) if name not in (x, y)]
    if len(spare) + len(named) < 2:
        raise InputError("A heatmap needs two things that vary: knobs, or names given as x and y.")
    if CANDIDATE in spare and len(spare) + len(named) > 2:
        spare.sort(key=lambda name: name == CANDIDATE)  # each gets a grid
    elif CANDIDATE in spare and y is None:
        y = spare.pop(spare.index(CANDIDATE))  # names read best down the side
    x, y = x or spare.pop(0), y or spare.pop(0)
    source.pin(query, but=[x, y])
    table = source.figures(run, query, level)
    apart = _apart(table, source.side_by_side(query, but=[x, y]))
    if extra := source.splitting(table, [name for name in spare if name not in apart]):
        raise InputError(f"A heatmap has no room for {extra[0]}. Give it one value in where.")
    down = list(dict.fromkeys(table[y]))
    order = down[::-1] if y in query.plan.varied and y != CANDIDATE else down
    is_rate, centre = query.is_rate, even_share(run, query)
    ax = squares(table, x, y, ax, is_rate=is_rate, centre=centre, order=order, apart=apart)
    source.caption(ax, style.words(query.name), query, level, table)
    return ax


def matchups(
    run: Run,
    metric: MetricLike = "win_rate",
    *,
    by: str = "bot",
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Each bot's or faction's result against each other, over every seat.

    Candidates, or a list of settings, get a grid each.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A metric of one seat.
        by: `"bot"`, or the name of the game's `gl.Faction`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    factions = source.ask(run, metric).plan.schema.faction_counts
    by = find("name", by, ["bot", *factions[:1]], "in by for matchups")
    other = "opponent" if by == "bot" else factions[1]
    query = source.ask(run, metric, [by, other], where, pool)
    source.pin(query)
    table = source.figures(run, query, level)
    bots = list(dict.fromkeys([*table[by], *table[other]]))
    table = table.sort_values(other, key=lambda column: column.map(bots.index), kind="stable")
    down = [bot for bot in bots if bot in set(table[by])]
    is_rate, centre = query.is_rate, even_share(run, query)
    apart = _apart(table, source.side_by_side(query))
    ax = squares(table, other, by, ax, is_rate=is_rate, centre=centre, order=down, apart=apart)
    title = f"{style.words(query.name)} against each {style.words(other)}"
    style.heading(ax, title, source.scope(query), style.sureness(level, table["deals"]), of=table)
    return ax


def card_squares(table: pd.DataFrame, ax: Axes | None, centre: float | None = None) -> Axes:
    symbols = dict(zip(SUITS, SUIT_SYMBOLS, strict=True))
    table = table.assign(rank=table["card"].str[:-1], suit=table["card"].str[-1].map(symbols))
    down = [symbol for symbol in "♠♥♦♣" if symbol in set(table["suit"])]
    others = [
        name for name in table if name not in (*FIGURES, MARK, "metric", "card", "rank", "suit")
    ]
    apart = source.splitting(table, others)
    ax = squares(table, "rank", "suit", ax, is_rate=True, centre=centre, order=down, apart=apart)
    ax.tick_params(axis="y", labelsize=18)
    ax.set(xlabel="", ylabel="")
    return ax
