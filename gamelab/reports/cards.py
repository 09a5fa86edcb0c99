"""A card report in the page: the cards to change, and the cells of its table."""

import math
import warnings
from typing import Any, NamedTuple

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.card_flags import ALWAYS, CROWDED, MEANINGS, UNOFFERED
from gamelab.analysis.card_metrics import METRICS
from gamelab.analysis.display import figure_text
from gamelab.analysis.run import Run
from gamelab.charts.card_report import checked, is_in_wins, names_of, what_worth_is
from gamelab.engine.knobs import Content
from gamelab.inputs.errors import Caution, IllegalAction, InputError, PlayError
from gamelab.reports.sentences import Row, gap_text, some_of, span_text
from gamelab.tools.card_report import card_report, judge_of

_DEALS = 200  # at most, when nobody asked for the wait
_MOST_SAID = 4  # cards
_HOW = "Whoever made this report can make a card report separately, and add it."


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


def faults_in(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the cards to change, worst first, with the `name` to call each by."""
    found = table.assign(name=names_of(table))[~table["flag"].isin(["", CROWDED])]
    return found.sort_values("worth", key=abs, ascending=False, kind="stable")


def doubts_in(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the cards that have no flag, and may lie past a limit."""
    is_open = (table["worth_low"] < table["least"]) | (table["worth_high"] > table["most"])
    return table[is_open & (table["flag"] == "") & ~table["card"].isin(table.attrs["staples"])]


def fault_text(row: Row, table: pd.DataFrame) -> str:
    if row["flag"] == UNOFFERED:
        return f"{row['name']} is never offered to anyone."
    ends = sorted(abs(row[end]) for end in ("worth_low", "worth_high"))
    is_good, size = row["flag"] == ALWAYS, size_text(abs(row["worth"]), table)
    span = span_text(ends, is_in_wins(table))
    return (
        f"{row['name']} is too {'good' if is_good else 'poor'}: one copy is worth {size} "
        f"({span}) {'more' if is_good else 'less'} than a typical card."
    )


def change_for(row: Row, table: pd.DataFrame) -> tuple[dict[str, float], str]:
    """The knob that mends a card, and that in words; or nothing."""
    keys = ["card", *filter(None, [table.attrs["faction"]])]
    for one in table.attrs["changes"]:
        if all(one[key] == row[key] for key in keys):
            value = int(one["to"]) if one["to"].is_integer() else one["to"]
            said = f"Change its {one['column']} from {one['from']:g} to {value:g}."
            return {one["knob"]: value}, said
    return {}, ""


def pair_text(pair: dict[str, Any], table: pd.DataFrame) -> str:
    whose = f"For {pair[table.attrs['faction']]}, " if table.attrs["faction"] else ""
    size = size_text(pair["synergy"], table)
    scale = 100 if is_in_wins(table) else 1
    ends = f"{scale * pair['low']:.1f} to {scale * pair['high']:.1f}"
    return (
        f"{whose}{' and '.join(pair['cards'])} are worth {size} ({ends}) more together than apart."
    )


def size_text(gap: float, table: pd.DataFrame) -> str:
    return gap_text(gap, is_in_wins(table)) + (" of win rate" if is_in_wins(table) else " in score")


def conclusion_of(table: pd.DataFrame) -> list[str]:
    if strength.note_of(table):
        return ["No card can be judged until the learner plays more strongly."]
    faults, doubts = faults_in(table), some_of([*names_of(doubts_in(table))], _MOST_SAID)
    said = [
        f"{fault_text(row, table)} {change_for(row, table)[1]}".strip()
        for row in faults.head(_MOST_SAID).to_dict("records")
    ]
    if len(faults):
        said.insert(0, f"Change {some_of([*faults['name']], _MOST_SAID)}.")
    elif table["least"].notna().any():
        said = [f"No card is {'surely ' if doubts else ''}too good or too poor."]
    if doubts:
        said.append(f"The verdict is unsure for {doubts}.")
    return said + [pair_text(pair, table) for pair in table.attrs["pairs"][:2]]


def columns_of(table: pd.DataFrame) -> list[tuple[str, str, list[CardEntry]]]:
    """Each one's heading, its meaning and its entries. One with no figures is left out."""

    def plain(name: str) -> list[CardEntry]:
        if name in ("card", "flag", "partner"):
            texts = names_of(table) if name == "card" else table[name]
            return [CardEntry(text, text) for text in texts]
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
        ("fair cost", "The cost at which it is worth what others are.", plain("fair_cost")),
        ("worth", what_worth_is(table), figures("worth", is_in_wins(table))),
        ("loss", f"{lost} that a player loses when denied it.", figures("loss", is_in_wins(table))),
        *(
            (name.replace("_", " "), metric.doc, figures(name, metric.kind == "rate"))
            for name, metric in METRICS.items()
        ),
        ("partner", "The card that it surely gains the most beside.", plain("partner")),
        (
            "synergy",
            "What the two add beyond their own worths.",
            figures("synergy", is_in_wins(table)),
        ),
    ]
    return [column for column in columns if any(entry.text for entry in column[2])]


def _figure(value: float, ends: list[float], is_rate: bool) -> CardEntry:
    if math.isnan(value):
        return CardEntry("", "")
    return CardEntry(figure_text(value, is_rate), value, span_text(ends, is_rate))
