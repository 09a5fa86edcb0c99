"""The chart of a card report, and the words that go with it."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.card_flags import CROWDED
from gamelab.analysis.display import value_text
from gamelab.charts import style
from gamelab.inputs.errors import InputError

_SERIES = {"": 0, CROWDED: 0}
_NEEDED = {"card", "cost", "flag", "fair_cost", "worth", "worth_low", "worth_high", "least", "most"}
_GOT = {"take": "taking", "draw": "drawing", "play": "playing"}
_MOST_DRAWN = 60  # cards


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
    played = f"{table.attrs['bot']} plays itself"
    return f"{played}, at {knobs}." if knobs else f"{played}."


def what_worth_is(table: pd.DataFrame) -> str:
    gain = "win rate" if is_in_wins(table) else "score"
    has_costs = table.attrs["judged_by"] != "draw" and bool(table["cost"].notna().any())
    typical = "a typical card of its cost" if has_costs else "a typical card"
    return f"The {gain} gained by {_GOT[table.attrs['judged_by']]} one copy, beside {typical}."


def names_of(table: pd.DataFrame) -> pd.Series:
    """With each card's faction, in a report by faction."""
    faction = table.attrs["faction"]
    return table[faction] + "'s " + table["card"] if faction else table["card"]


def card_report(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """What one copy of each card is worth, with the range that is sound, and any flag.

    Args:
        table: What `gl.card_report` returns, or some of its rows.
        ax: The Axes to draw on. The default is a new figure.
    """
    table, more = checked(table), ""
    if len(table) > _MOST_DRAWN:
        oddest = table["worth"].abs().fillna(0).mask(table["flag"] != "", math.inf)
        more = f"These are the {_MOST_DRAWN} of {len(table):,} cards that stand out most."
        table = table[oddest.rank(method="first", ascending=False) <= _MOST_DRAWN]
    ax = style.canvas(ax, (8.4, style.tall(len(table))[1] + 0.3))
    beside: Any = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points", "size": 9}
    for place, row in enumerate(table.to_dict("records")):
        look = style.look(series := _SERIES.get(row["flag"], 1), joined=False)
        ax.fill_betweenx([place - 0.5, place + 0.5], row["least"], row["most"], fc=style.BAND, lw=0)
        arms = [[row["worth"] - row["worth_low"]], [row["worth_high"] - row["worth"]]]
        ax.errorbar(row["worth"], place, xerr=arms, capsize=3, **look)
        verdict = row["flag"]
        if pd.notna(row["fair_cost"]):
            verdict += f"; fair at {row['fair_cost']:g}"
        if not verdict and row["card"] in table.attrs["staples"]:
            verdict = "a staple"
        elif not verdict and pd.isna(row["least"]):
            verdict = "not judged"
        ink, weight = (style.ALARM, "bold") if series else (style.FAINT, "normal")
        ax.annotate(verdict, (1, place), (8, -3), color=ink, weight=weight, **beside)
    costs = table["cost"].map(lambda cost: f" ({cost:g})" if pd.notna(cost) else "")
    ax.axvline(0, color=style.FAINT, lw=1, zorder=1)
    ax.set_yticks(range(len(table)), list(map(style.literal, names_of(table) + costs)))
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.grid(alpha=0.3)
    if is_in_wins(table):
        ax.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}")
    ax.set_xlabel(f"worth of one copy ({'points of win rate' if is_in_wins(table) else 'score'})")
    notes = [what_worth_is(table), "The green range is sound.", more]
    if table["cost"].notna().any():
        notes.append("Costs are in brackets.")
    sureness = style.sureness(table.attrs["level"], [table.attrs["tried"]], together=True)
    played = style.literal(who_played(table))
    style.heading(ax, "What each card is worth", *notes, played, sureness, of=table)
    return ax
