"""A card report, as the cells of a table in the page."""

import math
import warnings
from typing import NamedTuple

import pandas as pd

from gamelab.analysis.card_flags import MEANINGS
from gamelab.analysis.card_metrics import METRICS
from gamelab.analysis.display import figure_text
from gamelab.analysis.run import Run
from gamelab.charts.card_report import checked, is_in_wins
from gamelab.engine.knobs import Content
from gamelab.inputs.errors import Caution, IllegalAction, InputError, PlayError
from gamelab.tools.card_report import card_report, judge_of

_DEALS = 200  # at most, when nobody asked for the wait
_HOW = "Make the table with gl.card_report(run), and give it to gl.report as cards=."


class CardEntry(NamedTuple):
    text: str
    order: object  # what it sorts by; empty for last
    interval: str = ""


def table_for(run: Run, cards: pd.DataFrame | bool) -> tuple[pd.DataFrame | None, str]:
    """The card report to show; or, for a game with cards, why there is none."""
    if not isinstance(cards, bool):
        return checked(cards), ""
    sheets = [one.data for one in run.plan.settings[0].values() if isinstance(one, Content)]
    if not (cards and len(run) and any(isinstance(s, dict) and "key" in s for s in sheets)):
        return None, ""
    if run.plan.bots[judge_of(run, run.plan.cells)]["kind"] == "search":
        return None, f"Search would take too long to judge the cards here. {_HOW}"
    try:
        with warnings.catch_warnings(action="ignore", category=Caution):  # the page has them
            return card_report(run, reprice=False, deals=min(max(run.plan.deals, 2), _DEALS)), ""
    except (InputError, IllegalAction, PlayError) as error:  # the rest of the page is still due
        return None, f"The cards could not be judged. {error} {_HOW}"


def columns_of(table: pd.DataFrame) -> list[tuple[str, str, list[CardEntry]]]:
    """Each one's heading, its meaning and its entries. One with no figures is left out."""

    def plain(name: str) -> list[CardEntry]:
        if name in ("card", "flag"):
            return [CardEntry(text, text) for text in table[name]]
        return [CardEntry("", "") if math.isnan(v) else CardEntry(f"{v:g}", v) for v in table[name]]

    def figures(name: str, is_rate: bool) -> list[CardEntry]:
        rows = table[[name, f"{name}_low", f"{name}_high"]].to_numpy().tolist()
        return [_figure(value, ends, is_rate) for value, *ends in rows]

    flags = [f"{k.capitalize()}: {v}" for k, v in MEANINGS.items() if k in {*table["flag"]}]
    lost = "The win rate" if is_in_wins(table) else "The score"
    columns = [
        ("card", "", plain("card")),
        ("cost", "", plain("cost")),
        ("flag", " ".join(flags), plain("flag")),
        ("fair cost", "The nearest cost at which it is a real choice.", plain("fair_cost")),
        ("loss", f"{lost} that a player loses when denied it.", figures("loss", is_in_wins(table))),
        *(
            (name.replace("_", " "), metric.doc, figures(name, metric.kind == "rate"))
            for name, metric in METRICS.items()
        ),
    ]
    return [column for column in columns if any(entry.text for entry in column[2])]


def _figure(value: float, ends: list[float], is_rate: bool) -> CardEntry:
    if math.isnan(value):
        return CardEntry("", "")
    interval = " to ".join(figure_text(end, is_rate).rstrip("%") for end in ends)
    return CardEntry(figure_text(value, is_rate), value, interval)
