"""The chart of a card report, and the words that go with it."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.card_flags import ALWAYS, CROWDED
from gamelab.analysis.display import value_text
from gamelab.charts import style
from gamelab.inputs.errors import InputError

_SERIES = {"": 0, CROWDED: 0, ALWAYS: 1}
_BESIDE = {"offered": ("offered to", 54), "chosen": ("chosen by", 110)}  # points from the axes
_NEEDED = {"card", "cost", "flag", "fair_cost", "loss", "loss_low", "loss_high", *_BESIDE}


def checked(table: object) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not set(table) >= _NEEDED or "bot" not in table.attrs:
        raise InputError("This needs the table that gl.card_report returns.")
    if table.empty:
        raise InputError("This card report has no cards left in it.")
    return table


def is_in_wins(table: pd.DataFrame) -> bool:
    return table.attrs["measure"] == "win_rate"


def who_played(table: pd.DataFrame) -> str:
    knobs = ", ".join(f"{name} {value_text(v)}" for name, v in table.attrs["setting"].items())
    return f"{table.attrs['bot']} plays itself" + f", at {knobs}" * bool(knobs) + "."


def card_report(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """What a player loses when denied each card, beside how often it is chosen, and its flag.

    Args:
        table: What `gl.card_report` returns, or some of its rows.
        ax: The Axes to draw on. The default is a new figure.
    """
    table = checked(table)
    ax = style.canvas(ax, (9, style.tall(len(table))[1] + 0.3))
    beside: Any = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points", "size": 9}
    for heading, across in _BESIDE.values():
        ax.annotate(heading, (1, -0.8), (across, -3), ha="right", color=style.FAINT, **beside)
    names = []
    for place, row in enumerate(table.to_dict("records")):
        series = _SERIES.get(row["flag"], 3)
        look = style.look(series, joined=False)
        arms = [[max(row["loss"] - row["loss_low"], 0)], [max(row["loss_high"] - row["loss"], 0)]]
        ax.errorbar(row["loss"], place, xerr=arms, capsize=3, **look)
        verdict, ink = row["flag"], look["color"] if row["flag"] == ALWAYS else style.INK
        if pd.notna(row["fair_cost"]):
            verdict += f"; fair at {row['fair_cost']:g}"
        if not verdict and pd.isna(row["chosen"]):
            verdict, ink = "not a choice", style.FAINT
        else:
            for name, (_, across) in _BESIDE.items():
                share = "<1%" if 0 < row[name] < 0.01 else f"{row[name]:.0%}"
                text = share if pd.notna(row[name]) else ""
                ax.annotate(text, (1, place), (across, -3), ha="right", **beside)
        weight = "bold" if series else "normal"
        ax.annotate(verdict, (1, place), (122, -3), color=ink, weight=weight, **beside)
        names.append(row["card"] + (f" ({row['cost']:g})" if pd.notna(row["cost"]) else ""))
    ax.axvline(0, color=style.FAINT, lw=1, zorder=1)
    ax.set_yticks(range(len(names)), list(map(style.literal, names)))
    ax.set_ylim(len(names) - 0.5, -1.1)
    ax.grid(alpha=0.3)
    if is_in_wins(table):
        ax.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}")
    lost = "win rate (percentage points)" if is_in_wins(table) else "score"
    ax.set_xlabel(f"{lost} lost when denied the card")
    costs = "Costs are in brackets." * bool(table["cost"].notna().any())
    sureness = style.sureness(table.attrs["level"], [table.attrs["deals"]], together=True)
    style.heading(
        ax, "What each card is worth", style.literal(who_played(table)), costs, sureness, of=table
    )
    return ax
