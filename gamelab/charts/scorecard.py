"""Candidates down, targets across, and a verdict in each cell."""

import textwrap
from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from gamelab.analysis.display import ENDS, interval_text, labels_text, spaced
from gamelab.analysis.names import named
from gamelab.analysis.run import Run
from gamelab.analysis.strength import MARK, UNSETTLED
from gamelab.charts import style
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError

_LOOKS = {"met": ("✓", "#d5ead5"), "unsure": ("?", "#f1f1ef"), "missed": ("✗", "#f7dcc8")}
_LOOKS[UNSETTLED] = "!", "#fdf3e1"
_FIXED = (CANDIDATE, "metric", *ENDS, "verdict")


def scorecard(
    run: Run | pd.DataFrame,
    targets: Mapping[str, object] | None = None,
    *,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Candidates down, targets across, and a verdict in each cell.

    Args:
        run: A run, or the table that its `scorecard` returns.
        targets: With a run: a band for each metric, as `gl.tune` takes them.
        level: With a run: how sure each verdict is.
        ax: The Axes to draw on. The default is a new figure.
    """
    table = run.scorecard(targets or {}, level=level) if isinstance(run, Run) else run
    if not isinstance(table, pd.DataFrame) or not set(_FIXED) <= set(table) or table.empty:
        raise InputError("This chart needs a run and targets, or the table from run.scorecard.")
    down, across = (list(dict.fromkeys(table[name])) for name in (CANDIDATE, "metric"))
    ax = style.canvas(ax, (max(2.6 + 2.1 * len(across), 6.5), min(1.7 + 0.62 * len(down), 60)))
    for row in named(table, table.attrs.get("names", {})).to_dict("records"):
        x, y = across.index(row["metric"]), down.index(row[CANDIDATE])
        sign, shade = _LOOKS[row["verdict"]]
        ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=shade, ec="white", lw=3))
        is_rate = row["metric"] in table.attrs.get("rates", ())
        figure = interval_text(row, is_rate) if pd.notna(row["estimate"]) else "no games"
        splits = [v for k, v in row.items() if k not in (*_FIXED, MARK) and pd.notna(v)]
        who = "".join(f"{style.shown(one)}: " for one in splits)
        write = partial(ax.text, ha="center", va="center")
        write(x, y - 0.16, f"{sign} {row['verdict']}", weight="bold")
        write(x, y + 0.2, who + figure, size=8)
    bands = table.attrs.get("targets", {})
    scopes = [table.attrs.get("scopes", {}).get(name) or spaced(name) for name in across]
    heads = (
        f"{textwrap.fill(s, 22)}\n{bands.get(m, '')}" for s, m in zip(scopes, across, strict=True)
    )
    ax.set_xticks(range(len(across)), list(map(style.literal, heads)))
    settings = table.attrs.get("settings", {})
    names = {name: labels_text(settings.get(name, {})) or name for name in down}
    ax.set_yticks(range(len(down)), list(map(style.literal, names.values())))
    ax.set(xlim=(-0.5, len(across) - 0.5), ylim=(len(down) - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0)
    for place, name in enumerate(down):
        style.mark(ax, place, table.attrs.get("colours", {}).get(name, place))
    meets_all = (table["verdict"] == "met").groupby(table[CANDIDATE]).all()
    passed = "; ".join(names[name] for name in down if meets_all[name])
    answer = f"Every target is met by: {passed}." if passed else "None surely meets every target."
    sureness = style.sureness(table.attrs["level"], table.attrs["deals"]) if table.attrs else ""
    style.heading(ax, "Scorecard", style.literal(answer), sureness, of=table)
    return ax
