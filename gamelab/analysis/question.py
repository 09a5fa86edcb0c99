"""What a report is asked: from a call, or from the `[report]` table of the run's experiment."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
from gamelab.analysis.targets import Target, goals_in, read_targets
from gamelab.inputs.errors import Caution, InputError, brief, caution, find, whole
from gamelab.inputs.toml_file import parse_toml
from gamelab.runs.plan import Plan

REPORT = "report"
_OF_METRICS = ("metrics", "by", "where", "pool", "baseline")
KEYS = (*_OF_METRICS, "targets", "notes", "figures", "replays", "cards", "budget")
_BUDGET = 4  # times the deals, which halves an interval


@dataclass
class Question:
    queries: list[Query]  # none, where only targets are asked about
    options: dict[str, Any]  # its by, where and pool
    baseline: dict[str, Any]
    targets: Mapping[str, object] | None
    notes: str
    figures: object
    replays: object
    cards: pd.DataFrame | bool
    budget: int


def checked(plan: Plan, table: object) -> Question:
    """An experiment's `[report]` table, or a call's arguments."""
    if not isinstance(table, Mapping):
        raise InputError(f"report must be a table, under [report], not {brief(table)}.")
    given = {find("key", key, KEYS, "under [report]"): value for key, value in table.items()}
    metrics = given.get("metrics") or next(iter(plan.schema.metrics))
    queries = summary.queries(plan, metrics, given.get("by"), given.get("where"), given.get("pool"))
    baseline = {}
    for query in queries:
        query.groups()  # which refuses a filter that no game meets
        if given.get("baseline") not in (None, {}):
            baseline = summary.baseline_of(query, given["baseline"])
    options = queries[0].options
    if (targets := given.get("targets")) not in (None, {}):
        targets_within(plan, targets, options)
    if not isinstance(cards := given.get("cards", True), bool | pd.DataFrame):
        raise InputError(
            f"cards is true, false or the table that gl.card_report returns, not {brief(cards)}."
        )
    notes = checked_notes(given.get("notes"))
    if targets and not any(given.get(key) for key in ("metrics", "by", "baseline")):
        queries = []
    return Question(
        queries,
        options,
        baseline,
        targets,
        notes,
        given.get("figures"),
        given.get("replays"),
        cards,
        whole("budget", given.get("budget", _BUDGET), 1, 100),
    )


def targets_within(plan: Plan, targets: object, options: Mapping[str, Any]) -> list[Target]:
    """A report's targets, which are about the same rows as its figures."""
    return [one.within(**options) for one in read_targets(plan, goals_in(targets))]


def checked_notes(notes: object) -> str:
    if not isinstance(notes, str | None):
        raise InputError(f"notes must be text, not {brief(notes)}.")
    return notes or ""


def asked_of(plan: Plan, given: Mapping[str, Any]) -> Question:
    """Arguments override the experiment's table. Other metrics drop its splits and baseline too."""
    written = _in_experiment(plan)
    if "metrics" in given:
        written = {key: value for key, value in written.items() if key not in _OF_METRICS}
    return checked(plan, {**plan.usual_report, **written, **given})


def _in_experiment(plan: Plan) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore", category=Caution):  # given when it was run
        tables = parse_toml(plan.files.get("experiment", ""), Path("experiment"), [REPORT])
    table: Any = next((value for key, value in tables.items() if key.strip().lower() == REPORT), {})
    try:
        checked(plan, table)
    except InputError as error:  # arguments overrode the file, or the stored run was extended
        caution(f"The experiment's [report] does not fit this run, and is not used. {error}")
        return {}
    return {key.strip().lower(): value for key, value in table.items()}
