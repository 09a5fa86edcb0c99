"""One bot at one setting: what it does with each card, and what it loses when denied one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.run import Run
from gamelab.analysis.totals import Totals, estimate
from gamelab.engine.bots import Bot
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.engine.rulebook import Rulebook
from gamelab.runs import training
from gamelab.runs.card_counts import KEY, METRICS, CardCounts
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.workers import get_ready
from gamelab.tools.sweeps import run_experiment
from gamelab.tools.worth import in_every_seat, wins_of

_WATCHED = 240  # games, or a quarter of the deals if that is more. This part is never compiled.


@dataclass
class CardTrial:
    game: Rulebook
    bot: Bot
    knobs: dict[str, Any]
    names: Sequence[str]  # of all the cards
    design: dict[str, Any]  # deals, seed and duplicate
    folder: Path | None  # of a stored run, which has what its learner learnt
    level: float
    jobs: int | None
    shown: bool

    def __post_init__(self) -> None:
        self.notes: list[str] = []

    @property
    def measure(self) -> str:
        return "mean_score" if self.game.objective == "score" else "win_rate"

    def _experiment(self, lineups: list[list[Bot]]) -> Experiment:
        return prepare(self.game, knobs=self.knobs, lineups=lineups, **self.design)

    @cached_property
    def _mirror(self) -> Experiment:
        """The bot in every seat, trained."""
        mirror = self._experiment([[self.bot]])
        if self.folder:
            training.recall(mirror, self.folder)
        get_ready(mirror, mirror.plan.cells, self.jobs, shown=self.shown)
        return mirror

    @property
    def watched(self) -> int:
        deals = self.design["deals"]
        return min(deals, max(_WATCHED, deals // 4))

    @cached_property
    def counts(self) -> CardCounts:
        run = run_experiment(self._mirror.with_deals(self.watched), jobs=self.jobs)
        samples = run.samples(run.plan.cells, self.watched, ())
        return CardCounts(run.plan, samples, self.names)

    @cached_property
    def observed(self) -> dict[str, pd.DataFrame]:
        """For each of METRICS, its estimate and interval by card."""
        run = self.counts.run
        queries = summary.queries(run.plan, list(METRICS), KEY, None, None)
        found = [rows for query in queries for rows in summary.estimates(run, query)]
        self.notes += summary.cautions(run, found[:1], self.level)
        table = summary.table(found, self.level, False).set_index(KEY)
        table.loc[table["metric"].isin(self.counts.unknown), ["estimate", "low", "high"]] = math.nan
        return {name: table[table["metric"] == name] for name in METRICS}

    def _measured(self, run: Run, seatings: list[tuple[int, list[Bot]]]) -> Totals:
        metric = SHARED_METRICS[self.measure]
        totals = wins_of(run, seatings).of(metric.counts, metric.per)
        totals.metric = metric
        return totals

    def losses(self, cards: Sequence[str]) -> tuple[pd.DataFrame, float]:
        """By card, from each seat in turn; and what the bot gets when it is denied nothing."""
        seats, bot = len(self._mirror.plan.cells[0].lineup), self.bot
        denied = [replace(bot, without=tuple(sorted({*bot.without, str(c)}))) for c in cards]
        seatings = [in_every_seat(one, [bot], seats) for one in (bot, *denied)]
        experiment = self._experiment([lineup for own in seatings for _, lineup in own])
        # A learner keeps what it learnt with the card, so the two arms differ in nothing else.
        for brains in self._mirror.learned.values():
            experiment.learned.update({(0, label): brains for label in experiment.bots})
        run = run_experiment(experiment, jobs=self.jobs, progress=self.shown)
        whole, *others = (self._measured(run, own) for own in seatings)
        whole.query.columns = [KEY]
        rows = [
            summary.Rows(whole.query, {KEY: str(card)}, [()], estimate(whole, other))
            for card, other in zip(cards, others, strict=True)
        ]
        doubts = {one.found.caution(self.level) for one in rows if one.found.value.any()} - {""}
        self.notes += [f"Do not rely on the interval of loss: it {why}." for why in sorted(doubts)]
        return summary.table(rows, self.level, True).set_index(KEY), estimate(whole).value.item()
