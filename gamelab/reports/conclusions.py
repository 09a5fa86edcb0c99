"""What a metric's figures come to, in the sentence or two that open a report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gamelab.analysis.display import capital, figure_text, for_whom, labels_text, spaced
from gamelab.analysis.groups import Query
from gamelab.analysis.names import named_filter
from gamelab.charts.source import splitting
from gamelab.engine.knobs import CANDIDATE
from gamelab.engine.metrics import is_of_first_seat
from gamelab.engine.registry import offered
from gamelab.reports import sentences
from gamelab.reports.comparisons import Comparison
from gamelab.reports.sentences import Row, figure_for, gap_text, joined, name_of, some_of, which

_SLIGHT = 0.02  # of an edge in win rate


def of_figures(table: pd.DataFrame, query: Query) -> list[str]:
    """Where there is nothing to compare them with."""
    if (known := table.dropna(subset="estimate")).empty:
        return [f"No game gives a figure for {_subject(query)}."]
    span = sentences.span(known, splitting(known, query.columns), query.is_rate, query.unit)
    return [f"{capital(_subject(query))} {span}."]


def _subject(query: Query) -> str:
    """`win rate for tight`."""
    where = named_filter(query.where, query.plan)
    kept = {name: own[0] for name, own in where.items() if len(own) == 1}
    return for_whom(spaced(query.name), labels_text(kept))


def of_changes(compared: Sequence[Comparison], most: int, only_sure: bool) -> list[str]:
    """The knobs that surely move a metric the most; or else, that they do not."""
    known = [one for one in compared if len(sentences.judged(one.table))]
    moving = sorted(known, key=lambda one: -max(_sure(one)["estimate"].abs(), default=0))
    if moving := [one for one in moving[:most] if len(_sure(one))]:
        starts = (one.setting(one.baseline) for one in moving if one.is_of_settings)
        return [*map(_effect, moving), *(f"These changes start from {one}." for one in starts)]
    return [] if only_sure else list(map(_no_effect, known[:most]))


def _sure(compared: Comparison) -> pd.DataFrame:
    table = sentences.judged(compared.table)
    return table[(table["low"] > 0) | (table["high"] < 0)]


def _effect(compared: Comparison) -> str:
    """The largest sure change, and the largest the other way from the same figure."""
    query, baseline, sure = compared.query, compared.baseline, _sure(compared)
    rest = splitting(compared.table, [name for name in compared.columns if name not in baseline])
    largest, *others = sure.sort_values("estimate", key=abs, ascending=False).to_dict("records")
    opposite = [row for row in others if row["estimate"] * largest["estimate"] < 0]
    alike = [row for row in opposite if name_of(row, rest) == name_of(largest, rest)]
    is_players = bool({"bot", "seat", "opponent"} & {*baseline})

    def figure(value: float, labels: Row) -> str:
        text = figure_text(value, query.is_rate)
        if compared.is_of_settings:
            return text if labels is baseline else f"{text} when {compared.change(labels)}"
        return f"{text} {'for' if is_players else 'with'} {name_of(labels, list(baseline))}"

    def verb(row: Row) -> str:
        return "rises" if row["estimate"] > 0 else "falls"

    before = figure(largest["figure"] - largest["estimate"], baseline)
    after = figure(largest["figure"], largest)
    subject = capital(_subject(query))
    if query.unit:
        subject += f", in {query.unit},"
    if is_players:
        said = f"{subject} is {after}, against {before}"
    else:
        said = f"{subject} {verb(largest)} from {before} to {after}"
    if alike:
        said += ". It " if compared.is_of_settings else ", and "
        said += "is " if is_players else f"{verb(alike[0])} to "
        said += figure(alike[0]["figure"], alike[0])
    if rest:
        said += f". That is for {name_of(largest, rest)}, where the difference is largest"
        if opposite and not alike:
            said += f". For {name_of(opposite[0], rest)} it goes the other way"
        elif not opposite and len(sure) == len(compared.table):
            said += f". It goes the same way{which(sure, sure, rest)}"
    return f"{said}. {compared.scope}".strip()


def _no_effect(compared: Comparison) -> str:
    query, table = compared.query, sentences.judged(compared.table)
    knobs = "the " + joined([spaced(name) for name in compared.baseline])
    largest = max(table["high"].max(), -table["low"].min())
    gap = f"{gap_text(largest, query.is_rate)} {query.unit}".strip()
    bound = f" Any difference is at most {gap}." if 0 < largest < np.inf else ""
    return f"Changing {knobs} makes no clear difference to {_subject(query)}.{bound}"


def of_shares(table: pd.DataFrame, query: Query) -> list[str]:
    """Who has an edge, and under which rules least. `table` has each row's `even` share."""
    if (known := sentences.judged(table)).empty:
        return []
    columns = splitting(known, query.columns)
    sides = known[known["low"] > known["even"]], known[known["high"] < known["even"]]
    said = (_first_seat if is_of_first_seat(query.metric) else _players)(known, *sides, query)
    if not (should_be_even(query) and any(map(len, sides))):
        return said
    knobs = [name for name in columns if name in query.plan.varied]
    if fairest := _fairest(known, [CANDIDATE] if CANDIDATE in knobs else knobs):
        return [*fairest, *said] if CANDIDATE in knobs else [*said, *fairest]
    alike = "Nothing that was tried is clearly fairer than the rest. " if knobs else ""
    return [*said, f"{alike}If that edge is too large, give the weaker side something extra."]


def should_be_even(query: Query) -> bool:
    """Seats and factions should win alike, but bots need not."""
    return is_of_first_seat(query.metric) or bool({"seat", query.plan.schema.faction} & {*query.by})


def _first_seat(
    known: pd.DataFrame, above: pd.DataFrame, below: pd.DataFrame, query: Query
) -> list[str]:
    schema, columns = query.plan.schema, splitting(known, query.columns)
    usual = "Sitting first"
    subject = usual if schema.shares_wins else offered(schema.family, "first_seat", usual)
    if above.empty and below.empty:
        figures = sentences.span(known, columns, True)
        most = gap_text(_most_from_even(known).max(), True)
        return [
            f"{subject} shows no clear advantage or handicap{which(known, known, columns)}.",
            f"Its share of the wins {figures}, and even is {sentences.even_text(known['even'])}.",
            f"Any edge is at most {most}. If you can accept that, nothing needs to change.",
        ]
    said: list[str] = []
    sides = [("advantage", above), ("handicap", below)]
    for word, rows in sorted(sides, key=lambda side: -max(_gaps(side[1]), default=0)):
        if len(rows):
            size = "a slight" if _gaps(rows).max() < _SLIGHT else "an" if rows is above else "a"
            said.append(f"{subject} is {size} {word}{which(rows, known, columns)}.")
            said.append(f"It wins {_furthest(rows, columns)}.")
    return said


def _players(
    known: pd.DataFrame, above: pd.DataFrame, below: pd.DataFrame, query: Query
) -> list[str]:
    columns, subject = splitting(known, query.columns), capital(_subject(query))
    if above.empty and below.empty:
        even = sentences.even_text(known["even"])
        return [f"{subject} shows no clear edge{which(known, known, columns)}: even is {even}."]
    return [
        f"{subject} is {word} an even share{which(rows, known, columns)}. "
        f"It is {_furthest(rows, columns)}."
        for word, rows in (("above", above), ("below", below))
        if len(rows)
    ]


def _gaps(rows: pd.DataFrame) -> pd.Series:
    return (rows["estimate"] - rows["even"]).abs()


def _most_from_even(rows: pd.DataFrame) -> pd.Series:
    return rows[["low", "high"]].sub(rows["even"], axis=0).abs().max(axis=1)


def _furthest(rows: pd.DataFrame, columns: Sequence[str]) -> str:
    (row,) = rows.iloc[[_gaps(rows).argmax()]].to_dict("records")
    figure = figure_for(row, columns if len(rows) > 1 else [], True)
    if len(rows) > 1:
        figure = f"as {'much' if row['estimate'] > row['even'] else 'little'} as {figure}"
    even = sentences.even_text(pd.Series([row["even"]]))
    return f"{figure}, where even is {even}"


def _fairest(known: pd.DataFrame, knobs: list[str]) -> list[str]:
    """The setting whose worst row is nearest to even, if it is surely nearer than some other."""
    if not knobs:
        return []
    least = np.fmax(known["low"] - known["even"], known["even"] - known["high"])
    reach = {"gap": _gaps(known), "least": least, "most": _most_from_even(known)}
    each = pd.DataFrame(reach).groupby([known[name] for name in knobs], sort=False).max()
    best, *others = each.sort_values("gap", kind="stable").reset_index().to_dict("records")
    rivals = [name_of(row, knobs) for row in others if row["least"] <= best["most"]]
    if len(rivals) == len(others):
        return []
    gap = gap_text(best["most"], True)
    said = f"For a fair game choose {name_of(best, knobs)}, which is within {gap} of even."
    if rivals:
        said += f" It is not clearly fairer than {some_of(rivals, 3)}."
    return [said]
