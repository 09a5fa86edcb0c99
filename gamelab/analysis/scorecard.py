"""Each candidate against each target."""

from collections import defaultdict
from itertools import chain
from typing import Any

import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.background import background_of
from gamelab.analysis.names import names_of
from gamelab.analysis.targets import HELD_BACK, Target, verdict_of
from gamelab.analysis.trainings import needs_more
from gamelab.engine.knobs import CANDIDATE
from gamelab.runs.observing import Observer
from gamelab.runs.replay import Using
from gamelab.runs.results import Results


def scorecard(
    run: Results, goals: list[Target], level: float, using: Using
) -> tuple[pd.DataFrame, list[str]]:
    """The table, and its cautions. The goals all pool the same knobs, if any."""
    plan, records, every, held_back = run.plan, [], [], dict[str, list[str]]()
    observer = Observer(using=using, shown=True)
    apart = [name for name in plan.varied if name not in goals[0].query.pool]
    nearest = [plan.labels(index) for index in plan.nearest_first(range(len(plan.settings)))]

    def setting_of(labels: dict[str, Any]) -> tuple[Any, ...]:
        return tuple(labels[name] for name in apart)

    cells: dict[tuple[Any, ...], dict[str, list[summary.Rows]]] = defaultdict(dict)
    for goal in goals:
        for group in goal.query_for(plan).groups():
            cells[setting_of(group.labels)][goal.metric] = []
        for rows in goal.estimates(run, observer):
            cells[setting_of(rows.labels)][goal.metric].append(rows)
            every.append(rows)
        # Otherwise a row may be missing only for want of games.
        if run.finished and not plan.has_people:
            goal.expect(cells.get(setting_of(nearest[0]), {}).get(goal.metric, []))
    settings = {}
    for setting, found in cells.items():
        labels = dict(zip(apart, setting, strict=True))
        name = _name(labels)
        settings[name] = labels
        for goal in (goal for goal in goals if goal.metric in found):
            own = goal.table(found[goal.metric], level)
            verdict, row = verdict_of(goal, own)
            if verdict == "unsure" and own[HELD_BACK].any():
                what = f"{goal.metric} for {name}" if labels else goal.metric
                held_back.setdefault(name, []).append(what)
            figures = {key: row[key] for key in ("metric", "estimate", "low", "high")}
            split = {key: row[key] for key in goal.query.by if key not in labels}
            records.append({CANDIDATE: name, **figures, "verdict": verdict, **split})
    table = pd.DataFrame(records)
    table.attrs = {
        "colours": {name: plan.series(settings[name], n) for n, name in enumerate(settings)},
        "level": level,
        "deals": [min((rows.found.deals for rows in every), default=plan.deals)],
        "targets": {goal.metric: str(goal) for goal in goals},
        "bands": {goal.metric: (goal.low, goal.high) for goal in goals},
        "units": {goal.metric: goal.query.unit for goal in goals},
        "rates": [goal.metric for goal in goals if goal.query.is_rate],
        "settings": settings,
        "scopes": {goal.metric: goal.scope for goal in goals},
        "names": names_of(plan),
        "nearest_first": [_name({name: labels[name] for name in apart}) for labels in nearest],
        "held_back": list(held_back),  # the settings that are unsure for want of trainings
    }
    background_of(plan, goals).keep_with(table)
    strength.mark(
        table, list(table["verdict"] == strength.UNSETTLED), summary.unsettled_note(every)
    )
    notes = table.attrs["cautions"] = summary.cautions(run, every, level)
    if held_back:  # which a report says in its own words
        unsure = "; ".join(chain(*held_back.values()))
        advice = f"Each {needs_more(plan.cells)}."
        notes = [*notes, f"Unsure because the learner's trainings differ: {unsure}. {advice}"]
    return table, notes


def _name(labels: dict[str, Any]) -> str:
    parts = (value if name == CANDIDATE else f"{name} {value}" for name, value in labels.items())
    return ", ".join(parts) or "as played"
