"""Each contract's chance in a run of Noble Flood, for the scores and the charts alike."""

from typing import Any

import pandas as pd

from gamelab.analysis.groups import listed
from gamelab.analysis.lineups import summary_by_lineup
from gamelab.analysis.run import Run
from gamelab.engine.errors import InputError, brief, find

BAND = (0.1, 0.9)  # the designer's: no contract should be rarer or surer than this


def chances(
    run: Any, metric: Any, pool: Any, level: float = 0.95, by: Any = None, where: Any = None
) -> pd.DataFrame:
    """Columns: whatever is kept apart, then contract, chance, low and high."""
    if not isinstance(run, Run) or run._plan.outline.name != "noble_flood":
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
