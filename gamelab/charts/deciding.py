"""Charts for deciding: trade-offs, sensitivity, worth, skill and the meta-game."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Rectangle

from gamelab.analysis.display import figure_text, labels_text
from gamelab.analysis.strength import MARK, marked
from gamelab.analysis.summary import FIGURES
from gamelab.analysis.targets import Target
from gamelab.analysis.tuning import Tuning
from gamelab.charts import source, style
from gamelab.charts.grids import card_squares
from gamelab.charts.rows import dots
from gamelab.engine.knobs import CANDIDATE, label
from gamelab.inputs.errors import InputError, find


def _checked(table: object, column: str, maker: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or column not in table or "estimate" not in table:
        raise InputError(f"This chart needs the table that {maker} returns.")
    return table


def _sureness(table: pd.DataFrame, together: bool = True) -> str:
    return style.sureness(table.attrs.get("level", 0.95), table["deals"], together)


def ladder(table: pd.DataFrame, ax: Axes | None) -> None:
    ax, rows = style.canvas(ax), table.sort_values("budget")
    ax.errorbar(rows["budget"], rows["estimate"], style.errors(rows), capsize=3, **style.look(0))
    if table.attrs["even"]:
        ax.axhline(table.attrs["even"], color=style.FAINT, lw=1, zorder=1)
    ax.set(xscale="log", xlabel=table.attrs["effort"])
    ax.set_ylabel(style.literal(f"win rate of {table.attrs['bot']}"))
    ax.set_xticks(rows["budget"], [f"{budget:,}" for budget in rows["budget"]])
    ax.minorticks_off()
    ax.grid(axis="y", alpha=0.3)
    style.percent(ax.yaxis)
    opponents = style.literal(f"Against {', '.join(table.attrs['against'])}, from every seat.")
    style.heading(ax, "What skill is worth", opponents, _sureness(table, together=False), of=table)


def worth(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """What `gl.mechanic_worth` or `gl.card_worth` found.

    Args:
        table: What either returns.
        ax: The Axes to draw on. The default is a new figure.
    """
    table = _checked(table, "low", "gl.mechanic_worth or gl.card_worth")
    columns = [name for name in table if name not in (*FIGURES, MARK)]
    split = source.splitting(table, columns) or columns[-1:]
    if split[-1:] == ["card"]:
        ax = card_squares(table, ax, centre=0)
    else:
        ranked = table.sort_values("estimate", ascending=False)
        if CANDIDATE in table:  # ranking would shuffle their colours
            ranked.attrs["listing"] = (CANDIDATE,), [(name,) for name in table[CANDIDATE].unique()]
        ax = dots(ranked, split, [], ax, is_rate=True, line=0, signed=True)
        ax.set_xlabel("win rate (percentage points)")
    if "mechanic" in table:
        about = f"The win rate that {style.literal(table['bot'].iloc[0])} loses when denied it."
        style.heading(ax, "What each mechanic is worth", about, _sureness(table), of=table)
    else:
        about = "The win rate with it in the starting hand, less the win rate without."
        style.heading(ax, "What each card is worth", about, _sureness(table), of=table)
    return ax


def metagame(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The equilibrium mix that `gl.metagame` found.

    Args:
        table: What it returns.
        ax: The Axes to draw on. The default is a new figure.
    """
    table = _checked(table, "dominated_by", "gl.metagame")
    *knobs, who = table.columns[: list(table).index("estimate")]
    knobs = source.splitting(table, knobs)
    if not knobs:
        beaten = table["dominated_by"].map(lambda by: f" (dominated by {by})" if by else "")
        table = table.assign(**{who: table[who] + beaten})
    ax = dots(table, [who], knobs, ax, is_rate=True, line=None)
    ax.set(xlim=(-0.03, 1.15), xticks=np.linspace(0, 1, 6), xlabel="share of the mix")
    style.heading(
        ax, "The mix that good players settle on", _sureness(table, together=False), of=table
    )
    return ax


def sensitivity(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Which knob moves which metric, from `gl.sensitivity`. Only sure moves are coloured.

    Args:
        table: What it returns.
        ax: The Axes to draw on. The default is a new figure.
    """
    table = _checked(table, "knob", "gl.sensitivity")
    rates = table.attrs.get("rates", ())
    moves = [style.naming({k: v}) for k, v in zip(table["knob"], table["value"], strict=True)]
    down, across = list(dict.fromkeys(moves)), list(dict.fromkeys(table["metric"]))
    shades = np.zeros((len(down), len(across)))
    texts = np.full(shades.shape, "n/a", object)
    headers = {}
    for move, row, is_unsettled in zip(moves, table.itertuples(), marked(table), strict=True):
        at, is_rate = (down.index(move), across.index(row.metric)), row.metric in rates
        headers[row.metric] = f"{style.words(row.metric)}\nnow {figure_text(row.current, is_rate)}"
        if np.isfinite(row.estimate):
            scale = 100 if is_rate else 1
            places = 1 if is_rate or abs(row.current) >= 10 else 2
            margin = max(row.high - row.estimate, row.estimate - row.low) * scale
            text = f"{row.estimate * scale:+z.{places}f} ±{margin:.{places}f}"
            texts[at] = text if row.estimate or margin else "0"
            shades[at] = row.estimate if (row.low > 0 or row.high < 0) and not is_unsettled else 0
    shades /= np.abs(shades).max(0).clip(min=1e-12)
    ax = style.canvas(ax, (max(3 + 1.35 * len(across), 6), style.tall(len(down))[1]))
    sns.heatmap(
        np.sign(shades) * np.sqrt(np.abs(shades)),
        annot=texts,
        fmt="",
        annot_kws={"size": 8.5},
        cmap="PuOr",
        vmin=-1.5,
        vmax=1.5,
        cbar=False,
        linewidths=1,
        xticklabels=list(headers.values()),
        yticklabels=down,
        ax=ax,
    )
    ax.tick_params(length=0, labelrotation=0, labelsize=9)
    about = "One knob at a time; rates in percentage points. Colour is scaled within each column."
    style.heading(ax, "Which knob moves which metric", about, _sureness(table), of=table)
    return ax


def tradeoff(
    found: Tuning, *, x: str | None = None, y: str | None = None, ax: Axes | None = None
) -> Axes:
    """Every setting that `gl.tune` tried, on two targets.

    Args:
        found: What it returns.
        x: The target along the bottom. The default pair is the one that clashes most.
        y: The target up the side.
        ax: The Axes to draw on. The default is a new figure.
    """
    if not isinstance(found, Tuning):
        raise InputError("This chart needs what gl.tune returns.")
    tried, targets = found.tried, {target.metric: target for target in found.targets}
    inside = {name: target.outside(tried[name].to_numpy()) <= 0 for name, target in targets.items()}
    named = [name and find("target", name, targets) for name in (x, y)]
    pairs = [
        pair
        for pair in itertools.permutations(targets, 2)
        if all(want in (None, got) for want, got in zip(named, pair, strict=True))
    ]
    x, y = min(
        pairs,
        key=lambda p: (inside[p[0]] & inside[p[1]]).sum(),
        default=(next(iter(targets)), "knobs_changed"),
    )
    others = np.logical_and.reduce(
        [np.ones(len(tried), bool), *(inside[n] for n in targets if n not in (x, y))]
    )
    ax = style.canvas(ax, (8.6, 5))
    entries: list[tuple[Any, str]] = []
    kept = "meets the other targets" if len(targets) > 2 else "tried"
    groups = (
        (~others, "misses another target", "#bbbbbb", "x"),
        (others, kept, style.COLOURS[0], "o"),
    )
    for rows, name, colour, marker in groups:
        if rows.any():
            small: Any = {"color": colour, "marker": marker, "alpha": 0.6, "lw": 0.8}
            entries.append((ax.scatter(tried[x][rows], tried[y][rows], 14, **small), name))
    large: Any = {"markersize": 9, "markeredgecolor": "black", "zorder": 4, "capsize": 3}
    for series, (rules, rows) in enumerate(found.table.groupby("rules", sort=False), 1):
        changes = {} if rules == "current" else found.changes
        across, up = (_furthest_out(rows, targets.get(name), changes) for name in (x, y))
        errors = style.errors(up), style.errors(across)
        look = style.look(series, joined=False) | large
        drawn = ax.errorbar(across["estimate"], up["estimate"], *errors, **look)
        notes = found.notes or [labels_text({k: label(v)}) for k, v in changes.items()]
        said = "".join(f"\n {note}" for note in notes if changes)
        entries.append((drawn, style.literal(f"{rules}, on fresh deals{said}")))
    xlim, (left, right) = _target_axis(ax.xaxis, x, targets.get(x))
    ylim, (bottom, top) = _target_axis(ax.yaxis, y, targets.get(y))
    box = Rectangle(
        (left, bottom), right - left, top - bottom, fc=style.BAND, ec=style.FAINT, zorder=0
    )
    entries.append((ax.add_patch(box), "target"))
    ax.set(xlim=xlim, ylim=ylim)
    style.legend(ax, entries, beside=True)
    about = (
        "Small marks are rough figures from the search, each for its row furthest from the band."
    )
    title = "The trade-off" if found.best is None else "The settings tried"
    style.heading(ax, title, about, of=found.table)
    return ax


def _target_axis(axis: Axis, name: str, target: Target | None) -> tuple[Any, Any]:
    """Label it, and give limits that show the target's ends, and the band within those limits."""
    first, last = axis.get_view_interval()
    axis.set_label_text(style.words(name) + (f" (target: {target})" if target else ""))
    if target is None:
        return (first, last), (first, last)
    if target.query.is_rate:
        style.percent(axis)
    band, margin = np.array([target.low, target.high]), (last - first) * 0.08
    ends = band[np.isfinite(band)]
    limits = min(first, ends.min() - margin), max(last, ends.max() + margin)
    return limits, band.clip(*limits)


def _furthest_out(
    rows: pd.DataFrame, target: Target | None, changes: dict[str, Any]
) -> pd.DataFrame:
    if target is None:
        return pd.DataFrame(dict.fromkeys(("estimate", "low", "high"), len(changes)), index=[0])
    rows = rows[rows["metric"] == target.metric]
    return rows.iloc[[target.outside(rows["estimate"].to_numpy()).argmax()]]
