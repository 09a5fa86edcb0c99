"""Tables of estimates, put into words that claim no more than their intervals do."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.display import (
    ENDS,
    capital,
    figure_text,
    for_whom,
    labels_prose,
    labels_text,
    quoted,
    value_text,
)
from gamelab.charts.source import splitting
from gamelab.engine.knobs import CANDIDATE
from gamelab.runs.wording import counted

MOST_NAMED = 6  # rows that a sentence names, where each takes several words
_MOST_LETTERS = 480  # that a sentence spends on naming its cases
_FEW_LETTERS = 60
VERDICTS = {"met": "met", "missed": "missed", "unsure": "unsure"}
VERDICTS[strength.UNSETTLED] = "left open by an unsettled learner"

Row = Mapping[Any, Any]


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


def estimate_text(row: Row, is_rate: bool, unit: str = "") -> str:
    unit = f" {unit}" if unit and pd.notna(row["estimate"]) else ""
    if pd.isna(row["estimate"]) or pd.isna(row["low"]):
        few = " (too few games for a range)" if pd.notna(row["estimate"]) else ""
        return figure_text(row["estimate"], is_rate) + unit + few
    for finer in range(4):  # until rounding no longer passes a doubt off as certainty
        value, low, high = (figure_text(row[end], is_rate, finer) for end in ENDS)
        if low != high or math.isclose(row["low"], row["high"], abs_tol=1e-12):
            break
    return value + unit if low == high else f"{value}{unit} ({low} to {high})"


def gap_text(gap: float, is_rate: bool) -> str:
    return figure_text(gap, is_rate).replace("%", " percentage points")


def span_text(ends: Sequence[float], is_rate: bool) -> str:
    """`4.3 to 11.0`, to follow a `gap_text`."""
    return " to ".join(figure_text(end, is_rate).rstrip("%") for end in ends)


def name_of(row: Row, columns: Sequence[str]) -> str:
    return labels_prose({name: row[name] for name in columns})


def figure_for(row: Row, columns: Sequence[str], is_rate: bool, unit: str = "") -> str:
    """`48.2% (47.0% to 49.4%) for 40 chips`."""
    name = name_of(row, [name for name in columns if pd.notna(row[name])])
    return for_whom(estimate_text(row, is_rate, unit), name)


def some_of(parts: Sequence[str], most: int) -> str:
    """The first few, and how many are left."""
    return joined(parts if len(parts) <= most + 1 else [*parts[:most], f"{len(parts) - most} more"])


def tallied(verdicts: pd.Series, verbs: Mapping[str, tuple[str, str]]) -> str:
    """`3 match and 1 differs`. `verbs` has the singular and plural of each verdict to count."""
    counts = verdicts.value_counts()
    return joined([counted(counts[one], *verbs[one]) for one in verbs if one in counts])


def which(rows: pd.DataFrame, every: pd.DataFrame, columns: Sequence[str]) -> str:
    """` for 20 to 40 chips`. Nothing, for a table of one row."""
    if len(every) == 1:
        return ""
    if len(rows) == len(every):
        return " in both cases" if len(every) == 2 else f" in all {len(every):,} cases"
    chosen, columns = every.index.isin(rows.index), splitting(every, columns)
    cases = list(zip(every[columns].to_dict("records"), chosen, strict=True))
    orders = ([*columns[first:], *columns[:first]] for first in range(len(columns)))
    parts = min((_described(cases, order) for order in orders), key=lambda own: len(joined(own)))
    names = [name_of(row, columns) for row in rows.head(MOST_NAMED + 1).to_dict("records")]
    if len(rows) <= MOST_NAMED and len(every) < math.prod(every[columns].nunique(dropna=False)):
        parts = tuple(names)  # they are no grid, so a part of a name would not read as one
    if len(joined(parts)) <= _MOST_LETTERS:
        return f" for {joined(parts)}"
    return f" in {len(rows):,} of {len(every):,} cases, such as {names[0]} (the table has the rest)"


def _described(cases: list[tuple[Row, bool]], columns: Sequence[str]) -> tuple[str, ...]:
    """Phrases that cover the chosen cases and no others. Values that fare alike share one."""
    if len(outcomes := {chosen for _, chosen in cases}) == 1 or not columns:
        return ("",) if any(outcomes) else ()
    column, parts, alike = columns[0], defaultdict(list), defaultdict(list)
    for case in cases:
        parts[case[0][column]].append(case)
    for value, part in parts.items():
        for phrase in _described(part, columns[1:]):
            alike[phrase].append(value)
    return tuple(
        " with ".join(filter(None, [_values_text(column, values, list(parts)), phrase]))
        for phrase, values in alike.items()
    )


def _values_text(column: str, values: list[Any], every: list[Any]) -> str:
    """`20 to 40 and 90 chips`. Nothing, if they are all that there are."""
    if len(values) == len(every):
        return ""
    if not all(type(one) in (int, float) for one in every):
        return labels_text(
            {column: joined(list(map(quoted if column == CANDIDATE else value_text, values)))}
        )
    texts = []
    for is_chosen, own in groupby(sorted(every), values.__contains__):
        if is_chosen:
            run = list(map(value_text, own))
            texts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return labels_text({column: joined(texts)})


def levels(
    table: pd.DataFrame, columns: Sequence[str], by: Sequence[str], is_rate: bool
) -> list[str]:
    """Each figure where they are few; otherwise the least and the greatest, for each of `by`."""
    known = table.dropna(subset="estimate")
    if known.empty:
        return ["No game gives a figure for it."]
    columns = splitting(table, columns)
    if len(known) <= MOST_NAMED and (len(known) == 1 or not _is_level(known, is_rate)):
        each = [figure_for(row, columns, is_rate) for row in known.to_dict("records")]
        return [f"It is {joined(each)}."]
    first = next((name for name in by if name in columns), None)
    if first is None or len(columns) == 1 or known[first].nunique() > MOST_NAMED:
        return [f"It {span(known, columns, is_rate)}."]
    rest = [name for name in columns if name != first]
    return [
        f"For {labels_prose({first: value})} it {span(rows, rest, is_rate)}."
        for value, rows in known.groupby(first, sort=False, dropna=False)
    ]


def _is_level(rows: pd.DataFrame, is_rate: bool) -> bool:
    """Whether they all read the same."""
    return len({figure_text(value, is_rate) for value in rows["estimate"]}) == 1


def span(rows: pd.DataFrame, columns: Sequence[str], is_rate: bool, unit: str = "") -> str:
    least, most = rows.sort_values("estimate", kind="stable").iloc[[0, -1]].to_dict("records")
    if _is_level(rows, is_rate):
        widest = {"low": rows["low"].min(), "high": rows["high"].max()}
        return f"is {estimate_text(least | widest, is_rate, unit)}{which(rows, rows, columns)}"
    ends = (figure_for(row, columns, is_rate, unit) for row in (least, most))
    return "runs from {}, up to {}".format(*ends)


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that can be called higher or lower."""
    return table[table["low"].notna() & ~strength.marked(table)]


def _where_settled(table: pd.DataFrame) -> str:
    is_marked = strength.marked(table).any()
    return ", leaving out what rests on an unsettled learner" if is_marked else ""


def _sides(table: pd.DataFrame, columns: Sequence[str], mark: float | pd.Series) -> list[str]:
    """Which rows are surely above the mark, which surely below, and which neither."""
    above, below = table["low"] > mark, table["high"] < mark
    if len(table) > 1 and not (above | below).any():
        cases = "either case" if len(table) == 2 else f"any of the {len(table):,} cases"
        return [f"not clearly different in {cases}"]
    sides = {"higher": above, "lower": below, "not clearly different": ~above & ~below}
    return _each_kind({word: table[chosen] for word, chosen in sides.items()}, table, columns)


def _each_kind(
    kinds: Mapping[str, pd.DataFrame], every: pd.DataFrame, columns: Sequence[str]
) -> list[str]:
    """The cases of each kind. The kind that has the most of a long table is left to the last."""
    kinds = {word: rows for word, rows in kinds.items() if len(rows)}
    said = {word: word + which(rows, every, columns) for word, rows in kinds.items()}
    most = max(kinds, key=lambda word: len(kinds[word]))
    if len(kinds) > 1 and len(kinds[most]) > MOST_NAMED and len(said[most]) > _FEW_LETTERS:
        del said[most]
        return [*said.values(), f"{most} in the other {len(kinds[most]):,} cases"]
    return list(said.values())


def even_text(evens: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{end * 100:.3g}%" for end in (evens.min(), evens.max())))


def against_even(table: pd.DataFrame, columns: Sequence[str], evens: pd.Series) -> list[str]:
    """`table` has intervals that hold together, and `evens` an even share for each of its rows."""
    if (known := judged(table)).empty:
        return []
    evens = evens[known.index]
    sides = _sides(known, splitting(known, columns), evens)
    even = even_text(evens)
    return [f"Compared with an even share, {even}, it is {joined(sides)}{_where_settled(table)}."]


def _size(row: Row, sign: int, is_rate: bool) -> str:
    """Of a difference that has this sign: `1.2 percentage points (0.9 to 1.5)`."""
    least, most = sorted(sign * row[end] for end in ("low", "high"))
    most = min(most, 1) if is_rate else most  # no two rates are further apart
    low, high = (figure_text(end, is_rate).rstrip("%") for end in (least, most))
    size = gap_text(sign * row["estimate"], is_rate)
    return size if low == high else f"{size} ({low} to {high})"


def difference_text(row: Row, is_rate: bool) -> str:
    if row["low"] > 0:
        return f"higher by {_size(row, 1, is_rate)}"
    return f"lower by {_size(row, -1, is_rate)}" if row["high"] < 0 else "not clearly different"


def changes(
    table: pd.DataFrame, columns: Sequence[str], baseline: Mapping[str, Any], is_rate: bool
) -> list[str]:
    """`table` has the differences from the baseline, with intervals that hold together."""
    if (known := judged(table)).empty:
        return []
    columns = splitting(known, columns)
    arm = name_of(known.head(1).to_dict("records")[0], list(baseline))
    subject = "it" if set(baseline) & set(columns) else f"the figure for {arm}"
    start = f"Compared with {labels_prose(baseline)}, {subject} is"
    sides = joined(_sides(known, columns, 0))
    sure = {"rise": (1, known[known["low"] > 0]), "fall": (-1, known[known["high"] < 0])}
    found = [f"{start} {sides}{_where_settled(table)}."]
    for word, (sign, rows) in sure.items():
        if len(rows):
            row = rows.iloc[[(sign * rows["estimate"]).argmax()]].to_dict("records")[0]
            place = f", for {name_of(row, columns)}" if len(known) > 1 else ""
            word = {"rise": "lead", "fall": "lag"}[word] if {"bot", "seat"} & {*baseline} else word
            word = f"largest {word}" if len(rows) > 1 else word
            found.append(f"The {word} is {_size(row, sign, is_rate)}{place}.")
    largest = max(known["high"].max(), -known["low"].min())
    if len(found) == 1 and 0 < largest < float("inf"):
        found.append(f"A difference of up to {gap_text(largest, is_rate)} is not ruled out.")
    return [" ".join(found)]


def verdicts(rows: pd.DataFrame, columns: Sequence[str], by: Sequence[str], is_rate: bool) -> str:
    """One target's rows of a scorecard, whose columns `by` name the figure that decides each."""
    if len(rows) == 1:
        (row,) = rows.to_dict("records")
        return f"{capital(VERDICTS[row['verdict']])}, at {figure_for(row, by, is_rate)}."
    kinds = {word: rows[rows["verdict"] == verdict] for verdict, word in VERDICTS.items()}
    return " ".join(f"{capital(said)}." for said in _each_kind(kinds, rows, columns))
