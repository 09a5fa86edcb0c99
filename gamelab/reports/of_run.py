"""A run's report: the answer to its question first, and then all the rest."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.background import background_of
from gamelab.analysis.display import capital, spaced
from gamelab.analysis.even import even_shares
from gamelab.analysis.groups import Query
from gamelab.analysis.question import Question, asked_of, targets_within
from gamelab.analysis.run import Run
from gamelab.analysis.scorecard import scorecard
from gamelab.analysis.summary import warn
from gamelab.analysis.targets import Target
from gamelab.analysis.written import as_if_declared
from gamelab.charts import source
from gamelab.charts.card_report import card_report
from gamelab.charts.rows import forest
from gamelab.charts.text import readable
from gamelab.engine.knobs import CANDIDATE, label
from gamelab.inputs.errors import Caution, InputError
from gamelab.reports import of_scorecard, sentences
from gamelab.reports.cards import table_for
from gamelab.reports.controls import controls_of
from gamelab.reports.page import Page, drawn, own_figures, own_replays
from gamelab.reports.run_charts import chart_of, more_charts, own_offer
from gamelab.reports.sentences import Finding
from gamelab.runs.plan import Plan

_MOST_KNOBS = 4  # that get a sentence each
_MOST_COMPARED = 200  # settings; of more, only those that differ in one knob are compared
_MOST_IN_A_FOREST = 30


class RunReport:
    """`page` has the answer at once, for a terminal to print while the rest is made."""

    def __init__(self, run: Run, given: Mapping[str, Any]) -> None:
        self.played, self.run = run, copy(run)
        with _collecting() as cautions:
            self.question = question = asked_of(run.plan, given)
            asked = [query.asked for query in question.queries]
            self.run.plan, self.names = as_if_declared(run.plan, asked)
            plan = self.run.plan
            title = plan.title or f"A sweep of {plan.schema.name}"
            self.page = page = Page(title, [], background_of(plan), {}, [], notes=question.notes)
            goals = _designers(question) if question.targets is None else question.targets
            self.targets = targets_within(plan, goals, question.options) if goals else []
            self.tables = [self._answer(query) for query in question.queries]
            self._judge()
        self._tell_strength()
        page.cautions = cautions
        page.figures = own_figures(question.figures)
        page.replays = own_replays(question.replays, run)

    def _answer(self, query: Query) -> pd.DataFrame:
        run, page, baseline = self.run, self.page, self.question.baseline
        table = run.summary(query.asked, **query.options)
        topic = capital(spaced(query.name))
        page.tables[topic] = readable(run, table).drop(columns="metric")
        page.background.metrics[query.name] = query.metric.doc
        offer = own_offer(run, "answer") if len(run) else None
        said, draw = (offer and offer(run, query)) or ([], None)
        said = said or sentences.levels(table, query.columns, query.by, query.is_rate)
        if baseline:
            said = _changes(run, query, baseline) + said
        elif len(run):
            said += _changes_by_knob(run, query)
        if not {"bot", "seat"} & {*baseline}:
            said += _against_even(run, query)
        unit = f"Counted in {run.plan.schema.length_unit}." * (query.metric.counts == "length")
        about = filter(None, [query.metric.doc, unit, source.scope_text(query)])
        page.findings.append(Finding(topic, said, " ".join(about)))
        if len(run):
            page.drawings.append(draw or chart_of(run, query, _band(self.targets, query)))
            if baseline and query.name == self.names[0] and len(table) <= _MOST_IN_A_FOREST:
                options: Any = {"baseline": baseline, "simultaneous": True, **query.options}
                page.drawings.append(partial(forest, run, query.asked, **options))
        return table

    def _judge(self) -> None:
        if not (self.targets and len(self.run)):
            return
        table, notes = scorecard(self.run, self.targets, 0.95, ())
        warn(notes, 1)
        card = of_scorecard.page_of(table)
        self.page.findings += card.findings
        self.page.background.metrics |= card.background.metrics
        if self.question.targets:
            self.page.tables |= card.tables
            self.page.drawings += card.drawings

    def _tell_strength(self) -> None:
        """An unsettled learner comes before any answer."""
        plan = self.run.plan
        if note := strength.note_on(plan, plan.cells):
            said = [note, "Its figures are shown and marked, but nothing is judged by them."]
            self.page.findings.insert(0, Finding("The learner's strength", said))
        if plan.strength:
            rows = self.run.strength().drop_duplicates(["setting", "bot"])
            gains = [sentences.estimate_text(row, True) for row in rows.to_dict("records")]
            shown = rows[["setting", "bot", "rival"]].assign(gain=gains, verdict=rows["verdict"])
            self.page.tables["The learner against its hardest rival"] = shown

    def whole(self) -> Page:
        run, page, plan = self.run, self.page, self.run.plan
        judged, no_cards = table_for(self.played, self.question.cards)
        with _collecting() as cautions:
            every = run.summary()
        with warnings.catch_warnings(action="ignore", category=Caution):
            charts = [drawn(draw) for draw in (more_charts(run, self.names) if len(run) else ())]
        tables = list(zip(self.question.queries, self.tables, strict=True))
        for name, rows in every.groupby("metric", sort=False):
            tables.append((source.ask(run, name), rows))
        page.findings[:0] = [Finding(*one) for one in self.played.remarks().items()]
        page.template = "run.html"
        page.more = {
            "run": run,
            "candidates": _candidates(plan),
            "controls": controls_of(run, tables),
            "more_charts": charts,
            "metrics": dict(iter(readable(run, every).groupby("metric", sort=False))),
            "more_cautions": [one for one in cautions if one not in page.cautions],
            "cards": judged,
            "no_cards": no_cards,
            "cards_chart": None if judged is None else drawn(partial(card_report, judged)),
        }
        return page


@contextmanager
def _collecting() -> Iterator[list[str]]:
    """Cautions, which the page's reader must see."""
    found: list[str] = []
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always", Caution)
        yield found
    said = dict.fromkeys(str(one.message) for one in given if one.category is Caution)
    found += [one for one in said if not one.startswith(strength.NOTE)]  # the page opens with it


def _band(targets: list[Target], query: Query) -> tuple[float, float] | None:
    """The target to shade, if these very figures have just one, with two ends."""
    own = [
        (one.low, one.high)
        for one in targets
        if (one.query.name, one.query.options) == (query.name, query.options)
        and one.cells(query.plan) == query.cells()
    ]
    return own[0] if len(own) == 1 and np.isfinite(own[0]).all() else None


def _designers(question: Question) -> dict[str, Any]:
    """The bands that the game declares, for the metrics that are asked for whole."""
    whole = (query for query in question.queries if not (query.by or query.where or query.pool))
    return {query.name: query.metric.target for query in whole if query.metric.target}


def _against_even(run: Run, query: Query) -> list[str]:
    if query.per_seat and not {"bot", "seat"} & {*query.by, *query.where}:
        return []
    if (evens := even_shares(run, query)) is None:
        return []
    table = run.summary(query.asked, **query.options, simultaneous=True)
    return sentences.against_even(table, query.columns, evens["estimate"])


def _changes(run: Run, query: Query, baseline: Mapping[str, Any]) -> list[str]:
    table = run.compare(query.asked, baseline=baseline, simultaneous=True, **query.options)
    others = ~np.logical_and.reduce([table[name] == value for name, value in baseline.items()])
    columns = list(dict.fromkeys([*query.columns, *baseline]))
    return sentences.changes(table[others], columns, baseline, query.is_rate)


def _changes_by_knob(run: Run, query: Query) -> list[str]:
    """With no baseline named: what each knob does, from its value nearest the default rules."""
    plan, found = run.plan, []
    nearest = source.ask(run, query.asked, **query.options)
    source.pin(nearest, listed=True)
    knobs = [k for k in plan.varied if k not in query.pool and len(query.where.get(k, "..")) > 1]
    listed = [name for name in plan.listing[0] if name in knobs]
    groups = [listed] * bool(listed) + [[name] for name in knobs if name not in listed]
    for group in groups[:_MOST_KNOBS]:
        own = source.ask(run, query.asked, **query.options)
        if len(plan.settings) > _MOST_COMPARED:
            source.pin(own, but=group)
        baseline = {name: nearest.where[name][0] for name in group}
        narrowed = source.scope_text(own) * (own.where != query.where)
        # Counts of rises and falls over several rows of a grid say little, so take its two ends.
        values = own.where.get(group[0]) or plan.values_of(group[0])
        if len(own.columns) > 1 and group != listed and {*map(type, values)} <= {int, float}:
            baseline, own.where[group[0]] = {group[0]: min(values)}, [min(values), max(values)]
        with suppress(InputError):  # some rows have no match there, and the figures still stand
            found += [f"{said} {narrowed}".strip() for said in _changes(run, own, baseline)]
    return found


def _candidates(plan: Plan) -> pd.DataFrame:
    """What each name stands for."""
    knobs = [
        name
        for name, value in plan.settings[0].items()
        if name not in plan.varied and any(one[name] != value for one in plan.settings)
    ]
    named = [one for one in plan.settings if CANDIDATE in plan.varied]
    return pd.DataFrame(
        [{name: label(one[name]) for name in (CANDIDATE, *knobs)} for one in named]
    ).drop_duplicates()
