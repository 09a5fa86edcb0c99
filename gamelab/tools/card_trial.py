"""One bot at one setting: what it does with each card, and what it loses when denied one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.totals import estimate
from gamelab.engine.bots import Bot
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.engine.rulebook import Rulebook
from gamelab.players.trainings import Strength
from gamelab.runs import progress, training
from gamelab.runs.card_counts import KEY, METRICS, CardCounts
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.workers import get_ready
from gamelab.tools.sweeps import run_experiment
from gamelab.tools.worth import in_every_seat, rows_of, wins_of

_OBSERVED = 240  # games, or a quarter of the deals if that is more. This part is never compiled.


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
    notes: list[str] = field(default_factory=list, init=False)

    @property
    def measure(self) -> str:
        return "mean_score" if self.game.objective == "score" else "win_rate"

    def _experiment(self, lineups: list[list[Bot]]) -> Experiment:
        return prepare(self.game, knobs=self.knobs, lineups=lineups, **self.design).unchecked()

    @cached_property
    def _mirror(self) -> Experiment:
        """The bot in every seat, trained."""
        mirror = self._experiment([[self.bot]])
        if self.folder:
            training.recall(mirror, self.folder)
        get_ready(mirror, mirror.plan.cells, self.jobs, shown=self.shown)
        return mirror

    def unsettled(self, known: Strength | None = None) -> str:
        """Why no verdict may rest on the bot here, if none may. It is checked unless `known`."""
        mirror = replace(self._mirror.with_deals(1), checks_strength=True)
        if known:
            mirror.plan.strength[0, self.bot.label] = known
        if training.unchecked(mirror):
            run_experiment(mirror, jobs=self.jobs, trainings_shown=self.shown)
        return strength.note_on(mirror.plan, mirror.plan.cells)

    @property
    def observed_deals(self) -> int:
        deals = self.design["deals"]
        return min(deals, max(_OBSERVED, deals // 4))

    @cached_property
    def counts(self) -> CardCounts:
        mirror = self._mirror.with_deals(self.observed_deals)
        with progress.Stage("Watching the cards", self.shown):
            run = run_experiment(mirror, jobs=self.jobs)
            samples = run.samples(run.plan.cells, self.observed_deals, ())
            return CardCounts(run.plan, samples, self.names)

    @cached_property
    def observed(self) -> dict[str, pd.DataFrame]:
        """For each of METRICS, its estimate and interval by card."""
        run = self.counts.run
        found = summary.estimates(run, *summary.queries(run.plan, list(METRICS), KEY))
        self.notes += summary.cautions(run, found[:1], self.level)
        table = summary.table(found, self.level, False).set_index(KEY)
        table.loc[table["metric"].isin(self.counts.unknown), ["estimate", "low", "high"]] = math.nan
        return {name: table[table["metric"] == name] for name in METRICS}

    def losses(self, cards: Sequence[str]) -> tuple[pd.DataFrame, float]:
        """By card, from each seat in turn; and what the bot gets when it is denied nothing."""
        seats, bot = len(self._mirror.plan.cells[0].lineup), self.bot
        denied = [replace(bot, without=tuple(sorted({*bot.without, str(c)}))) for c in cards]
        seatings = [in_every_seat(one, [bot], seats) for one in (bot, *denied)]
        experiment = self._experiment([lineup for own in seatings for _, lineup in own])
        # A learner keeps what it learnt with the card, so the two arms differ in nothing else.
        for weights in self._mirror.learned.values():
            experiment.learned.update({(0, label): weights for label in experiment.bots})
        run = run_experiment(experiment, jobs=self.jobs, progress=self.shown)
        metric = SHARED_METRICS[self.measure]
        wins = [wins_of(run, own) for own in seatings]
        whole, *others = (one.of(metric.counts, metric.per, metric.kind) for one in wins)
        rows = rows_of(KEY, list(map(str, cards)), [[whole, other] for other in others])
        doubts = {one.found.caution(self.level) for one in rows if one.found.value.any()} - {""}
        self.notes += [f"Do not rely on the interval of loss: it {why}." for why in sorted(doubts)]
        return summary.table(rows, self.level, True).set_index(KEY), estimate(whole).value.item()
