"""A run's report: the answer to its question first, and then all the rest."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
from gamelab.analysis.names import named, names_of, own_offer
from gamelab.analysis.question import Question, asked_of, targets_within
from gamelab.analysis.run import Run
from gamelab.analysis.summary import warn
from gamelab.analysis.written import as_if_declared
from gamelab.charts import source
from gamelab.charts.card_report import card_report
from gamelab.charts.rows import forest
from gamelab.charts.text import readable
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import Caution
from gamelab.reports import conclusions, of_scorecard, sentences
from gamelab.reports.cards import conclusion_of, faults_in, table_for
from gamelab.reports.comparisons import Comparison, comparison, comparisons_by_knob
from gamelab.reports.controls import controls_of
from gamelab.reports.page import Page, drawn, own_figures, own_replays
from gamelab.reports.run_charts import chart_of, more_charts
from gamelab.reports.sentences import Finding
from gamelab.tools.follow_up import judged

_MOST_IN_A_FOREST = 30
_NO_TARGET = "No target was set, so no candidate is called the best. Choose by these figures."
_TOO_WEAK = "The bot that learnt these rules still plays too weakly for all of them to be judged."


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
            self._lacks_a_choice = CANDIDATE in plan.varied
            self.tables = [self._answer(query) for query in question.queries]
            self._judge()
        self._tell_strength()
        page.cautions = cautions
        page.figures = own_figures(question.figures)
        page.replays = own_replays(question.replays, run)

    def _answer(self, query: Query) -> pd.DataFrame:
        run, page, baseline = self.run, self.page, self.question.baseline
        summary = run.summary(query.asked, **query.options)
        topic = capital(spaced(query.name))
        page.tables[topic] = readable(run, summary).drop(columns="metric")
        page.background.metrics[query.name] = query.metric.doc
        table = named(summary, names_of(run.plan))
        offer = own_offer(run.plan, "answer") if len(run) else None
        own: Page | None = offer and offer(run, query)
        if baseline:
            compared = [comparison(run, query, baseline)]
        else:
            compared = comparisons_by_knob(run, query) if len(run) and not own else []
        changes = [said for one in compared for said in one.sentences()]
        said = [] if own else sentences.levels(table, query.columns, query.by, query.is_rate)
        said = changes + said if baseline else said + changes
        if len(compared) == 1 and not own:
            said = compared[0].one_by_one(table) or said
        shares = None if {"bot", "seat"} & {*baseline} else _with_even_shares(run, query)
        if shares is not None:
            said += sentences.against_even(shares, query.columns, shares["even"])
        self._conclude(query, table, shares, compared, own)
        unit = f"Counted in {query.unit}." if query.unit else ""
        about = filter(None, [query.metric.doc, unit, source.scope_text(query)])
        if said:
            page.findings.append(Finding(topic, said, " ".join(about)))
        if len(run):
            page.drawings += own.drawings if own else [chart_of(run, query, self._band(query))]
            if baseline and query.name == self.names[0] and len(table) <= _MOST_IN_A_FOREST:
                options: Any = {"baseline": baseline, "simultaneous": True, **query.options}
                page.drawings.append(partial(forest, run, query.asked, **options))
        if own:
            page.findings += own.findings
            page.tables |= own.tables
            page.background.metrics |= own.background.metrics
        return summary

    def _conclude(
        self,
        query: Query,
        table: pd.DataFrame,
        shares: pd.DataFrame | None,
        compared: list[Comparison],
        own: Page | None,
    ) -> None:
        """The first metric is the one that the question is about, so it has the most said of it."""
        is_first, said = query.name == self.names[0], []
        # A target decides what to choose, and a second choice would only contradict it.
        if shares is not None and not (self.question.targets or (self.targets and compared)):
            said += conclusions.of_shares(shares, query)
            self._lacks_a_choice &= not conclusions.should_be_even(query)
        effects = conclusions.of_changes(compared, most=2 if is_first else 1, only_sure=bool(said))
        said = said + effects if conclusions.should_be_even(query) else effects + said
        said += own.conclusion if own else []
        if not (said or query.name in [one.query.name for one in self.targets]):
            said = conclusions.of_figures(table, query)
        # What several metrics share is said once, after the last of them.
        self.page.conclusion = [one for one in self.page.conclusion if one not in said] + said

    def _band(self, query: Query) -> tuple[float, float] | None:
        """The target to shade, if these very figures have just one, with two ends."""
        own = [
            (one.low, one.high)
            for one in self.targets
            if (one.query.name, one.query.options) == (query.name, query.options)
            and one.cells(query.plan) == query.cells()
        ]
        return own[0] if len(own) == 1 and np.isfinite(own[0]).all() else None

    def _judge(self) -> None:
        """The user's own targets come before all else, and those that the game declares after."""
        page = self.page
        if not (self.targets and len(self.run)):
            if self._lacks_a_choice and page.conclusion:
                page.conclusion.append(_NO_TARGET)
            return
        card = of_scorecard.page_of(judged(self.run, self.targets, self.question.budget))
        warn(card.cautions, 1)
        page.background.metrics |= card.background.metrics
        if self.question.targets:
            page.conclusion[:0], page.findings[:0] = card.conclusion, card.findings
            page.tables |= card.tables
            page.drawings += card.drawings
        else:
            page.conclusion += card.conclusion
            page.findings += card.findings

    def _tell_strength(self) -> None:
        """An unsettled learner comes before any answer."""
        plan = self.run.plan
        if note := strength.note_on(plan, plan.cells):
            said = [note, "Its figures are shown and marked, but nothing is judged by them."]
            self.page.findings.insert(0, Finding("The learner's strength", said))
            self.page.conclusion.insert(0, _TOO_WEAK)
        if plan.strength:
            rows = self.run.strength().drop_duplicates(["setting", "bot"])
            gains = [sentences.estimate_text(row, True) for row in rows.to_dict("records")]
            shown = rows[["setting", "bot", "rival"]].assign(gain=gains, verdict=rows["verdict"])
            self.page.tables["The learner against its hardest rival"] = shown

    def whole(self) -> Page:
        run, page = self.run, self.page
        cards, no_cards = table_for(self.played, self.question.cards)
        if cards is not None:
            is_asked = not isinstance(self.question.cards, bool)
            leads = is_asked or (len(faults_in(cards)) and not self.question.targets)
            place = 0 if leads else len(page.conclusion)
            page.conclusion[place:place] = conclusion_of(cards)
        with _collecting() as cautions:
            every = run.summary()
        with warnings.catch_warnings(action="ignore", category=Caution):
            charts = [drawn(draw) for draw in (more_charts(run, self.names) if len(run) else ())]
        tables = list(zip(self.question.queries, self.tables, strict=True))
        for name, rows in every.groupby("metric", sort=False):
            tables.append((source.ask(run, name), rows))
        remarks = self.played.remarks()
        page.conclusion[:0] = remarks.pop("", [])
        page.findings[:0] = [Finding(*one) for one in remarks.items()]
        page.template = "run.html"
        page.more = {
            "run": run,
            "controls": controls_of(run, tables),
            "more_charts": charts,
            "metrics": dict(iter(readable(run, every).groupby("metric", sort=False))),
            "more_cautions": [one for one in cautions if one not in page.cautions],
            "cards": cards,
            "no_cards": no_cards,
            "cards_chart": None if cards is None else drawn(partial(card_report, cards)),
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


def _designers(question: Question) -> dict[str, Any]:
    """The bands that the game declares, for the metrics that are asked for whole."""
    whole = (query for query in question.queries if not (query.by or query.where or query.pool))
    return {query.name: query.metric.target for query in whole if query.metric.target}


def _with_even_shares(run: Run, query: Query) -> pd.DataFrame | None:
    """A win rate's rows, with intervals that hold together, and an even share for each."""
    players = {"bot", "seat", run.plan.schema.faction}
    if query.per_seat and not players & {*query.by, *query.where}:
        return None
    if (evens := even_shares(run, query)) is None:
        return None
    table = run.summary(query.asked, **query.options, simultaneous=True)
    return table.assign(even=evens["estimate"].round(12))
