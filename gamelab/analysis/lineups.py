"""A run's line-ups, kept apart even where the number of seats varies."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab.analysis.run import Run
from gamelab.runs.plan import Cell


def short_name(lineup: tuple[str, ...]) -> str:
    """`planner v random`, at any table where random fills the seats after the first."""
    while len(lineup) > 1 and lineup[-1] == lineup[-2]:
        lineup = lineup[:-1]
    return " v ".join(lineup)


def summary_by_lineup(run: Run, metric: str, **options: Any) -> pd.DataFrame:
    """`run.summary`, with a column `lineup` if the run has more than one."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    for cell in run._plan.cells:
        cells[short_name(cell.lineup)].append(cell)
    if len(cells) == 1:
        return run.summary(metric, **options)
    parts = []
    for name, own in cells.items():
        narrowed = copy(run)
        narrowed._plan = replace(run._plan, cells=own)
        parts.append(narrowed.summary(metric, **options))
        parts[-1].insert(1, "lineup", name)
    return pd.concat(parts, ignore_index=True)
