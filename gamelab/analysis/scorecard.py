"""Each candidate against each target."""

from collections import defaultdict
from typing import Any

import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.targets import read_targets, verdict_of
from gamelab.engine.knobs import CANDIDATE
from gamelab.runs.results import Results


def scorecard(
    run: Results, targets: object, level: float
) -> tuple[pd.DataFrame, list[summary.Rows]]:
    plan, records, every = run.plan, [], []
    goals = read_targets(plan, targets)
    cells: dict[tuple[Any, ...], dict[str, list[summary.Rows]]] = defaultdict(dict)
    for goal in goals:
        for rows in summary.estimates(run, goal.query(plan)):
            setting = tuple(rows.labels[name] for name in plan.varied)
            cells[setting].setdefault(goal.metric, []).append(rows)
            every.append(rows)
    for setting, found in cells.items():
        for goal in (goal for goal in goals if goal.metric in found):
            verdict, row = verdict_of(goal, summary.table(found[goal.metric], level, True))
            figures = {name: row[name] for name in ("metric", "estimate", "low", "high")}
            split = {name: row[name] for name in goal.options["by"] if name not in plan.varied}
            records.append(
                {CANDIDATE: _name(plan.varied, setting), **figures, "verdict": verdict, **split}
            )
    table = pd.DataFrame(records)
    table.attrs = {
        "colours": {
            _name(plan.varied, one): plan.series(dict(zip(plan.varied, one, strict=True)), n)
            for n, one in enumerate(cells)
        },
        "level": level,
        "deals": min(rows.found.deals for rows in every),
        "targets": {goal.metric: str(goal) for goal in goals},
        "rates": [goal.metric for goal in goals if goal.is_rate],
    }
    return table, every


def _name(varied: tuple[str, ...], values: tuple[Any, ...]) -> str:
    parts = (
        value if name == CANDIDATE else f"{name} {value}"
        for name, value in zip(varied, values, strict=True)
    )
    return ", ".join(parts) or "as played"
