"""What Noble Flood's reports say of its contracts."""

from functools import partial
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.background import kept_with
from gamelab.analysis.display import capital, labels_prose, quoted
from gamelab.analysis.groups import Query
from gamelab.analysis.run import Run
from gamelab.charts.source import splitting
from gamelab.games.noble_flood.contract_sets import each_scored
from gamelab.games.noble_flood.contracts import Contract
from gamelab.games.noble_flood.wording import text_of
from gamelab.inputs.errors import InputError
from gamelab.reports.page import Page
from gamelab.reports.sentences import Finding, Row, estimate_text, some_of, tallied
from gamelab.runs.wording import counted
from gamelab.studies.noble_flood.chances import kept_apart
from gamelab.studies.noble_flood.charts import contracts
from gamelab.studies.noble_flood.flags import KEEP, UNSURE, to_rescore, worst_first
from gamelab.studies.noble_flood.printing import as_printed
from gamelab.studies.noble_flood.score_tables import settings_of_rows
from gamelab.studies.noble_flood.scores import score_contracts

_MOST_NAMED = 3
_MOST_LISTED = 30  # contracts that get a line each, over all the settings
_NEEDED = {"contract", "name", "chance", "low", "high", "points", "present_points", "verdict"}
_NEEDED |= {"flag", "flag_rank", "penalty"}
_VERBS = {KEEP: ("has fair points", "have fair points"), UNSURE: ("is unsure", "are unsure")}
_TERMS = {
    "present points": "Those that the contract was played at.",
    "fair points": "The rarer a contract, the more it earns: 1 if it always holds, 10 if never.",
    "verdict": "Rescore, if the whole interval of its chance earns other points than it has. Keep, "
    "if all of it earns those. Unsure, if only a part does.",
    "penalty": "What it should cost to take the contract and fail, at its fair points.",
    "flag": "A contract that is too rare or too sure, whose interval straddles two point values, "
    "or whose points change with the number of players.",
    "wording": "As on a printed card. Where a game draws its numbers or suits, these are examples.",
}


def answer(run: Run, query: Query) -> Page | None:
    """For contracts' chances: the points that they earn, and the ladder."""
    if query.name not in ("contract_chance", "contract_success"):
        return None
    if query.by != ["contract"] or query.where:
        return None
    return page_of(score_contracts(run, metric=query.name, pool=query.pool))


def page_of(scores: pd.DataFrame) -> Page:
    """The report of a table from `score_contracts`."""
    background = kept_with(scores)
    if background is None or scores.empty or not set(scores) >= _NEEDED:
        raise InputError("This table of scores has lost its rows, or some of its columns.")
    background.metrics |= {"chance": scores.attrs["measure"], **_TERMS}
    wordings = map(_wording, each_scored(scores), settings_of_rows(scores))
    table = scores.assign(wording=list(wordings))
    table.attrs = {}  # which pandas would copy at every step
    apart = splitting(table, kept_apart(table))
    parts = {
        labels_prose({k: rows[k].iloc[0] for k in apart}).replace("lineup", "line-up"): rows
        for _, rows in table.groupby(apart or (lambda _: 0), sort=False)
    }
    most = max(_MOST_LISTED // len(parts), _MOST_NAMED)
    findings = [one for who, rows in parts.items() for one in _findings(who, rows, most)]
    shown = _shown(pd.concat(map(worst_first, parts.values())), apart)
    title = background.title or "What is each contract worth?"
    page = Page(title, findings, background, {"Contracts": shown}, [partial(contracts, scores)])
    page.conclusion = [said for who, rows in parts.items() for said in _conclusion(who, rows)]
    page.cautions, page.level = [*filter(None, [strength.note_of(scores)])], scores.attrs["level"]
    return page


def _wording(contract: Contract, settings: list[dict[str, Any]]) -> str:
    return text_of(as_printed(contract, 0, settings[0]["top_number"]))


def _conclusion(who: str, rows: pd.DataFrame) -> list[str]:
    """`who` names the rows' setting and line-up, if the table has several."""
    start, counts = f"with {who}, " if who else "", rows["verdict"].value_counts()
    if strength.UNSETTLED in counts:
        return [capital(f"{start}there is no verdict, as it would rest on an unsettled learner.")]
    wrong = to_rescore(rows).to_dict("records")
    if not wrong:
        said = "no contract surely needs rescoring" if UNSURE in counts else "keep all the points"
    elif len(rows) == 1:
        said = f"rescore {_move(wrong[0])}"
    else:
        first = ", starting with" if len(wrong) > 1 else ":"
        said = f"rescore {len(wrong)} of the {len(rows)} contracts{first} {_move(wrong[0])}"
    rest = tallied(rows["verdict"], _VERBS)
    found = [capital(f"{start}{said}.")]
    if rest and (wrong or UNSURE in counts):
        found.append(f"Of {'the rest' if wrong else 'them'}, {rest}.")
        if UNSURE in counts and not who:
            found[-1] += " An unsure one can stay as it is, unless more games tell."
    return [" ".join(found)] if who else found


def _move(row: Row) -> str:
    return (
        f"{quoted(row['name'])} from {counted(row['present_points'], 'point')} to {row['points']}"
    )


def _findings(who: str, rows: pd.DataFrame, most: int) -> list[Finding]:
    wrong = to_rescore(rows).to_dict("records")
    moves = [f"{_move(row)}. {row['wording']} Chance: {_chance(row)}." for row in wrong[:most]]
    if rest := wrong[most:]:
        moves.append(f"Then {some_of(list(map(_move, rest)), most)}.")
    worst = rows.dropna(subset="flag_rank").nsmallest(_MOST_NAMED, "flag_rank")
    flags = [f"{quoted(row['name'])}: {row['flag']}." for row in worst.to_dict("records")]
    scope = f", with {who}" if who else ""
    found = [
        Finding(f"Contracts to rescore{scope}", moves, "The worst is first."),
        Finding(
            f"Contracts to rewrite{scope}",
            flags,
            "No one score suits these, the worst of those that are too rare, too sure, or much "
            "easier at some player counts.",
        ),
    ]
    return [finding for finding in found if finding.sentences]


def _shown(table: pd.DataFrame, apart: list[str]) -> pd.DataFrame:
    table = table.assign(
        contract=table["name"],
        fair_points=table["points"],
        chance=list(map(_chance, table.to_dict("records"))),
    )
    columns = ["verdict", "present_points", "fair_points", "penalty", "chance", "wording", "flag"]
    return table[["contract", *apart, *columns]]


def _chance(row: Row) -> str:
    return estimate_text({**row, "estimate": row["chance"]}, True)
