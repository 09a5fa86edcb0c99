"""Tables of estimates, put into words that claim no more than their intervals do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.display import ENDS, capital, figure_text, labels_text, value_text, valued
from gamelab.charts.source import splitting

_MOST_NAMED = 6  # rows that a sentence names, where each takes several words
_MOST_VALUES = 9  # the same, for the values of one column
VERDICTS = {"met": "met", "missed": "missed", "unsure": "too close to call"}
VERDICTS[strength.UNSETTLED] = "left open by an unsettled learner"


@dataclass
class Finding:
    """A paragraph of a report's answer."""

    topic: str
    sentences: list[str]
    about: str = ""  # what the topic means, and what is left out

    def __str__(self) -> str:
        heading = f"{self.topic}. {self.about}".strip()
        return "\n- ".join([heading, *self.sentences])


def joined(parts: Sequence[str]) -> str:
    """With semicolons, where the parts have commas of their own."""
    if len(parts) < 2:
        return "".join(parts)
    if any(", " in part or " and " in part for part in parts):
        return f"{'; '.join(parts[:-1])}; and {parts[-1]}"
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def estimate_text(row: Mapping[Any, Any], is_rate: bool) -> str:
    if pd.isna(row["estimate"]) or pd.isna(row["low"]):
        few = " (too few games for a range)" * pd.notna(row["estimate"])
        return figure_text(row["estimate"], is_rate) + few
    for finer in range(4):  # until rounding no longer passes a doubt off as certainty
        value, low, high = (figure_text(row[end], is_rate, finer) for end in ENDS)
        if low != high or math.isclose(row["low"], row["high"], abs_tol=1e-12):
            break
    return f"{value} ({low} to {high})"


def _name(row: Mapping[Any, Any], columns: Sequence[str]) -> str:
    return labels_text({name: row[name] for name in columns})


def which(rows: pd.DataFrame, every: pd.DataFrame, columns: Sequence[str]) -> str:
    """` for chips 20 and 30`, or a count where they are many. Nothing, for a table of one row."""
    if len(every) == 1:
        return ""
    if len(rows) == len(every):
        return " in both cases" if len(every) == 2 else f" in all {len(every):,} cases"
    for column in columns:  # all the rows of some values, and no others
        own = list(dict.fromkeys(rows[column]))
        if len(own) <= _MOST_VALUES and every[column].isin(own).sum() == len(rows):
            names = [labels_text({column: value}) for value in own]
            if names[0] == valued(column, value_text(own[0])):  # so the name is said once
                return f" for {valued(column, joined(list(map(value_text, own))))}"
            return f" for {joined(names)}"
    if len(rows) * len(columns) <= _MOST_NAMED:
        return f" for {joined([_name(row, columns) for row in rows.to_dict('records')])}"
    return f" in {len(rows):,} of {len(every):,} cases"


def levels(
    table: pd.DataFrame, columns: Sequence[str], by: Sequence[str], is_rate: bool
) -> list[str]:
    """Each figure where they are few; otherwise the least and the greatest, for each of `by`."""
    known = table.dropna(subset="estimate")
    if known.empty:
        return ["No game gives a figure for it."]
    columns = splitting(table, columns)
    if len(known) <= _MOST_NAMED:
        each = [
            estimate_text(row, is_rate) + f" for {_name(row, columns)}" * bool(columns)
            for row in known.to_dict("records")
        ]
        return [f"It is {joined(each)}."]
    first = next((name for name in by if name in columns), None)
    if first is None or len(columns) == 1 or known[first].nunique() > _MOST_NAMED:
        return [f"It {_span(known, columns, is_rate)}."]
    rest = [name for name in columns if name != first]
    return [
        f"For {labels_text({first: value})} it {_span(rows, rest, is_rate)}."
        for value, rows in known.groupby(first, sort=False, dropna=False)
    ]


def _span(rows: pd.DataFrame, columns: Sequence[str], is_rate: bool) -> str:
    ordered = rows.sort_values("estimate", kind="stable")
    least, most = ordered.iloc[[0, -1]].to_dict("records")
    if least["estimate"] == most["estimate"]:
        widest = {"low": rows["low"].min(), "high": rows["high"].max()}
        return f"is {estimate_text(least | widest, is_rate)}{which(rows, rows, columns)}"
    ends = (f"{estimate_text(row, is_rate)} for {_name(row, columns)}" for row in (least, most))
    return "runs from {}, up to {}".format(*ends)


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that can be called higher or lower."""
    return table[table["low"].notna() & ~strength.marked(table)]


def _where_settled(table: pd.DataFrame) -> str:
    return ", leaving out what rests on an unsettled learner" * bool(strength.marked(table).any())


def _sides(table: pd.DataFrame, columns: Sequence[str], mark: float | pd.Series) -> list[str]:
    """Which rows are surely above the mark, which surely below, and which neither."""
    above, below = table["low"] > mark, table["high"] < mark
    if len(table) > 1 and not (above | below).any():
        return [f"not clearly different in any of the {len(table):,} cases"]
    sides = {"higher": above, "lower": below, "not clearly different": ~above & ~below}
    return [
        word + which(table[chosen], table, columns)
        for word, chosen in sides.items()
        if chosen.any()
    ]


def against_even(table: pd.DataFrame, columns: Sequence[str], evens: pd.Series) -> list[str]:
    """`table` has intervals that hold together, and `evens` an even share for each of its rows."""
    if (known := _judged(table)).empty:
        return []
    evens = evens[known.index].round(12)
    sides = _sides(known, splitting(known, columns), evens)
    even = " to ".join(dict.fromkeys(f"{end * 100:.3g}%" for end in (evens.min(), evens.max())))
    return [f"Compared with an even share, {even}, it is {joined(sides)}{_where_settled(table)}."]


def changes(
    table: pd.DataFrame, columns: Sequence[str], baseline: Mapping[str, Any], is_rate: bool
) -> list[str]:
    """`table` has the differences from the baseline, with intervals that hold together."""
    if (known := _judged(table)).empty:
        return []
    columns = splitting(known, columns)
    arm = _name(known.head(1).to_dict("records")[0], list(baseline))
    subject = "it" if set(baseline) & set(columns) else f"the figure for {arm}"
    start = f"Compared with {labels_text(baseline)}, {subject} is"
    sides = joined(_sides(known, columns, 0))

    def size(row: Mapping[Any, Any], sign: int) -> str:
        low, high = sorted(sign * row[end] for end in ("low", "high"))
        high = min(high, 1) if is_rate else high  # no two rates are further apart
        return f"{gap(sign * row['estimate'])}{unit} ({gap(low)} to {gap(high)})"

    def gap(value: float) -> str:
        return figure_text(value, is_rate).rstrip("%")

    unit = " percentage points" * is_rate
    sure = {"rise": (1, known[known["low"] > 0]), "fall": (-1, known[known["high"] < 0])}
    found = [f"{start} {sides}{_where_settled(table)}."]
    for word, (sign, rows) in sure.items():
        if len(rows):
            row = rows.iloc[[(sign * rows["estimate"]).argmax()]].to_dict("records")[0]
            place = f", for {_name(row, columns)}" * (len(known) > 1)
            word = {"rise": "lead", "fall": "lag"}[word] if {"bot", "seat"} & {*baseline} else word
            found.append(f"The {'largest ' * (len(rows) > 1)}{word} is {size(row, sign)}{place}.")
    largest = max(known["high"].max(), -known["low"].min())
    if len(found) == 1 and 0 < largest < float("inf"):
        found.append(f"A difference of up to {gap(largest)}{unit} is not ruled out.")
    return [" ".join(found)]


def verdicts(rows: pd.DataFrame, columns: Sequence[str], by: Sequence[str], is_rate: bool) -> str:
    """One target's rows of a scorecard, whose columns `by` name the figure that decides each."""
    if len(rows) == 1:
        (row,) = rows.to_dict("records")
        who = _name(row, [name for name in by if pd.notna(row[name])])
        figure = estimate_text(row, is_rate) + f" for {who}" * bool(who)
        return f"{capital(VERDICTS[row['verdict']])}, at {figure}."
    parts = [
        word + which(own, rows, columns)
        for verdict, word in VERDICTS.items()
        if len(own := rows[rows["verdict"] == verdict])
    ]
    return f"{capital(joined(parts))}."
