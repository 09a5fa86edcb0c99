"""Each seat's share of the wins, against a fair share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gamelab.analysis import summary
from gamelab.analysis.display import interval_text
from gamelab.analysis.intervals import Estimate
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.seats import gaps
from gamelab.charts import source, style
from gamelab.inputs.errors import InputError

_MOST_TABLES = 20


def seats(
    run: Run,
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Each seat's share of the wins, against a fair line at 1 / players, for each setting.

    Beside each setting is its gap between the best seat and the worst, from `gl.seat_fairness`.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        by: Split on `bot`, `mirror`, a count or `end`, as in a summary.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    level = summary.checked_level(level)
    found, notes = gaps(run, by, where, pool)
    if len(found) > _MOST_TABLES:
        raise InputError(
            f"That is {len(found)} sets of seats, and the chart has room for {_MOST_TABLES}. "
            "Narrow it with where, or merge some with pool."
        )
    with source.captioned():
        summary.warn([*notes, *summary.cautions(run, found, level)], 1)
    table = summary.table(found, level, False)
    names = source.row_names(table, source.splitting(table, found[0].query.columns))
    tops = np.cumsum([0, *(len(rows.found.seats) + 1.4 for rows in found)])
    ax = style.canvas(ax, (7.6, min(1.9 + 0.2 * tops[-1], 60)))
    ticks: dict[float, str] = {}
    for rows, top, name, gap in zip(found, tops, names, table.to_dict("records"), strict=False):
        own = rows.found.seats
        places = top + 1 + np.arange(len(own))
        ticks |= {place: f"seat {seat}" for place, seat in zip(places, own, strict=True)}
        fair = _shares(ax, list(own.values()), places, level)
        text = f"gap {interval_text(gap, True)}"
        look: Any = {"transform": ax.get_yaxis_transform(), "va": "center", "size": 9}
        ax.text(0.01, top, name, weight="bold", **look)
        ax.text(1, top, text if np.isfinite(gap["high"]) else "too few wins", ha="right", **look)
    ax.set_yticks(list(ticks), list(ticks.values()), size=8.5)
    ax.set(xlim=(0, None), ylim=(tops[-1] - 0.6, -0.8), xlabel="share of the wins")
    style.percent(ax.xaxis)
    ax.grid(axis="x", alpha=0.3)
    style.legend(ax, [(fair, "fair share")], beside=True)
    style.heading(
        ax,
        "Wins by seat",
        "The gap is the best seat's share less the worst's, allowing for luck.",
        "The seats had different bots, so it does not show whether they are fair." if notes else "",
        source.scope(found[0].query),
        style.sureness(level, [table["deals"].min()]),
        of=table,
    )
    return ax


def _shares(ax: Axes, own: list[Estimate], places: np.ndarray, level: float) -> Line2D:
    """Draw one table's seats, and give its fair line."""
    share, low, high = np.array([(one.value, *one.interval(level)) for one in own])[:, :, 0].T
    arms = np.nan_to_num([share - low, high - share]).clip(0)
    ax.errorbar(share, places, xerr=arms, capsize=2, markersize=5, **style.look(0, joined=False))
    # The mean is 1 / players, unless the rows are of one bot among others.
    ends = [places[0] - 0.5, places[-1] + 0.5]
    return ax.plot([share.mean()] * 2, ends, color=style.INK, lw=1.2, zorder=1)[0]
