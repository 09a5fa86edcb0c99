"""What Noble Flood's reports say of its contracts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.background import kept_with
from gamelab.analysis.display import labels_text
from gamelab.analysis.groups import Query
from gamelab.analysis.run import Run
from gamelab.charts.source import splitting
from gamelab.games.noble_flood.contract_sets import each_scored
from gamelab.games.noble_flood.contracts import points_for
from gamelab.inputs.errors import InputError
from gamelab.reports.page import Page
from gamelab.reports.run_charts import Draw
from gamelab.reports.sentences import Finding, estimate_text, joined
from gamelab.studies.noble_flood.chances import kept_apart
from gamelab.studies.noble_flood.charts import contracts
from gamelab.studies.noble_flood.scores import score_contracts

_MOST_NAMED = 3
_NEEDED = {"contract", "chance", "low", "high", "points", "published_points", "flag"}
_NEEDED |= {"severity", "flag_rank"}
_TERMS = {
    "points": "The rarer a contract, the more it earns: 1 if it always holds, and 10 if never.",
    "penalty": "What it costs to take the contract and fail.",
    "flag": "A contract that is too rare or too sure, or whose points are in doubt or change with "
    "the number of players.",
    "flag rank": "1 is the worst.",
}


def answer(run: Run, query: Query) -> tuple[list[str], Draw] | None:
    """For contracts' chances: the points that they earn, and the ladder."""
    if query.name not in ("contract_chance", "contract_success"):
        return None
    if query.by != ["contract"] or query.where:
        return None
    scores = score_contracts(run, metric=query.name, pool=query.pool)
    return _worth(scores) + _worst(scores), partial(contracts, run, query.name, pool=query.pool)


def page_of(scores: pd.DataFrame) -> Page:
    """The report of a table from `score_contracts`."""
    background = kept_with(scores)
    if background is None or scores.empty or not set(scores) >= _NEEDED:
        raise InputError("This table of scores has lost its rows, or some of its columns.")
    background.metrics |= {"chance": scores.attrs["measure"], **_TERMS}
    no_flags = strength.note_of(scores) or "No contract is surely at fault."
    findings = [
        Finding("Points", _worth(scores) or ["No game gives a figure."], _TERMS["points"]),
        Finding("Flags", _worst(scores) or [no_flags]),
    ]
    table = scores.drop(columns=["low", "high", "severity"])
    table["chance"] = [_chance(row) for row in scores.to_dict("records")]
    table.insert(len(kept_apart(table)) + 1, "name", [c.title for c in each_scored(scores)])
    title = background.title or "What is each contract worth?"
    drawings: list[Draw] = [partial(contracts, scores)]
    tables = {"Contracts": table.sort_values("flag_rank", kind="stable")}
    return Page(title, findings, background, tables, drawings, level=scores.attrs["level"])


def _each_setting(scores: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each setting and line-up, after the words that start a sentence on them."""
    scores = scores.dropna(subset="chance")
    apart = splitting(scores, kept_apart(scores))
    for _, rows in scores.groupby(apart or (lambda _: 0), sort=False):
        labels = labels_text({name: rows[name].iloc[0] for name in apart})
        yield f"With {labels.replace('lineup', 'line-up')}, the" if labels else "The", rows


def _worth(scores: pd.DataFrame) -> list[str]:
    found = []
    for who, rows in _each_setting(scores):
        easy, hard = (
            f"{row['points']} for {row['contract']}, at a chance of {_chance(row)}"
            for row in rows.sort_values("chance").iloc[[-1, 0]].to_dict("records")
        )
        said = [f"{who} {len(rows)} contracts' points run from {easy}, up to {hard}."]
        found.append(" ".join(said + _against_published(rows)))
    return found


def _worst(scores: pd.DataFrame) -> list[str]:
    found = []
    for who, rows in _each_setting(scores):
        worst = rows.dropna(subset="flag_rank").nsmallest(_MOST_NAMED, "flag_rank")
        named = [f"{row['contract']} ({row['flag']})" for row in worst.to_dict("records")]
        found += [f"{who} worst flags: {joined(named)}."] * bool(named)
    return found


def _chance(row: Any) -> str:
    return estimate_text(row | {"estimate": row["chance"]}, True)


def _against_published(rows: pd.DataFrame) -> list[str]:
    rows = rows[~strength.marked(rows)].dropna(subset=["published_points", "low"])
    if rows.empty:
        return []
    least, most = rows["high"].map(points_for), rows["low"].map(points_for)
    published = rows["published_points"]
    off = rows[(published < least) | (published > most)]
    same = ((least == published) & (most == published)).sum()
    found = (
        f"Of the {len(rows)} with published points, {same} clearly earn them, {len(off)} clearly "
        f"do not, and {len(rows) - same - len(off)} are too close to call."
    )
    worst = (off["points"] - off["published_points"]).abs().astype(float).nlargest(_MOST_NAMED)
    named = [
        f"{row['contract']}, which earns {row['points']} and not {row['published_points']}"
        for row in off.loc[worst.index].to_dict("records")
    ]
    return [found + f" The furthest off: {joined(named)}." * bool(named)]
