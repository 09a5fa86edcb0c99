"""The ledger as a chart, and as text."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.charts import style
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import aligned


def published(ledger: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How far each figure from `gl.reproduce` lies from the published one, in tolerances.

    Args:
        ledger: The table that `gl.reproduce` returns.
        ax: The Axes to draw on. The default is a new figure.
    """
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


def ledger_text(ledger: pd.DataFrame) -> str:
    def number(value: float) -> str:
        return "-" if value != value else f"{value:.4g}"

    lines = []
    for game, rows in ledger.groupby("game", sort=False):
        table = [("verdict", "published", "measured (90% interval)", "basis", "figure")]
        for row in rows.itertuples():
            tolerance = f" ± {number(row.tolerance)}" if row.tolerance > 0 else ""
            measured = f"{number(row.estimate)} ({number(row.low)} to {number(row.high)})"
            table.append(
                (row.verdict, number(row.published) + tolerance, measured, row.basis, row.figure)
            )
        lines += [str(game), *aligned(table), ""]
    counts = ledger["verdict"].value_counts()
    verdicts = ("matches", "inconclusive", "differs")
    return "\n".join([*lines, ", ".join(f"{name}: {counts.get(name, 0)}" for name in verdicts)])
