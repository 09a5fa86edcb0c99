"""Each contract's chance in a run of Noble Flood, for the scores and the charts alike."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.run import Names, Run, Where
from gamelab.inputs.errors import InputError, brief, find, listed
from gamelab.runs.plan import Cell

BAND = (0.1, 0.9)  # the designer's: no contract should be rarer or surer than this


def chances(
    run: Run, metric: str, pool: Names, level: float = 0.95, by: Names = None, where: Where = None
) -> pd.DataFrame:
    """Columns: whatever is kept apart, then contract, chance, low and high."""
    if not isinstance(run, Run) or run.plan.schema.family != "noble_flood":
        raise InputError(f"Contracts come from a run of noble_flood, not {brief(run, 90)}.")
    metric = find("metric", metric, ("contract_chance", "contract_success"), "for contracts")
    by = [*(name for name in listed(by) if name != "contract"), "contract"]
    names_bots = any(str(name).startswith("bot") for name in (*by, *listed(where)))
    summary = Run.summary if names_bots else summary_by_lineup
    table = summary(run, metric, by=by, where=where, pool=pool, level=level)
    return table.drop(columns=["metric", "n", "deals"]).rename(columns={"estimate": "chance"})


def kept_apart(table: pd.DataFrame) -> list[str]:
    """The columns before `contract`."""
    return list(table.columns[: list(table.columns).index("contract")])


def short_name(lineup: tuple[str, ...]) -> str:
    """`planner v random`, at any table where random fills the seats after the first."""
    while len(lineup) > 1 and lineup[-1] == lineup[-2]:
        lineup = lineup[:-1]
    return " v ".join(lineup)


def summary_by_lineup(run: Run, metric: str, **options: Any) -> pd.DataFrame:
    """`run.summary`, with a column `lineup` if the run has more than one."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    for cell in run.plan.cells:
        cells[short_name(cell.lineup)].append(cell)
    if len(cells) == 1:
        return run.summary(metric, **options)
    parts = []
    for name, own in cells.items():
        narrowed = copy(run)
        narrowed.plan = replace(run.plan, cells=own)
        parts.append(narrowed.summary(metric, **options))
        parts[-1].insert(1, "lineup", name)
    return strength.stacked(parts)
