"""A run, with the questions that can be put to it."""

from collections.abc import Mapping, Sequence

import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.levels import refuse_unseen
from gamelab.analysis.scorecard import scorecard
from gamelab.analysis.targets import goals_in, read_targets
from gamelab.analysis.written import Metrics
from gamelab.inputs.errors import InputError, brief
from gamelab.runs.replay import Using
from gamelab.runs.results import Results

Names = str | Sequence[str] | None
Where = Mapping[str, object] | None


class Run(Results):
    """The games of a sweep. `games` and `seats` are its rows; `len(run)` counts its games."""

    # As its sweep was told, for any more games that its report plays.
    jobs: int | None = None
    shows_progress = False

    def __repr__(self) -> str:
        is_unsettled = bool(strength.unsettled(self.plan, self.plan.cells))
        note = "; its learner is unsettled" if is_unsettled else ""
        return f"{super().__repr__()[:-1]}{note}>"

    def remarks(self) -> dict[str, list[str]]:
        """What it has of its own to tell a report: sentences by topic, or by none to lead it."""
        return {}

    def strength(self) -> pd.DataFrame:
        """What each rival gains by taking one seat from the learner, worst first at each setting.

        An `estimate` of 0.05 is 5 points. If any `verdict` at a setting is `unsettled`, the learner
        is too weak to judge that setting by. One that was never checked is `unchecked`.
        """
        return strength.table(self.plan)

    def summary(
        self,
        metrics: Metrics = None,
        *,
        by: Names = None,
        where: Where = None,
        pool: Names = None,
        level: float = 0.95,
        simultaneous: bool = False,
    ) -> pd.DataFrame:
        """Each metric with its interval, a row for each setting.

        Args:
            metrics: One name or several, or new ones: `{"long": gl.rate("length > 20")}`. The
                default is all that the game has.
            by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
            where: Keep one value, or a list, of a knob or of anything that `by` takes.
            pool: Merge the settings of these knobs, which are otherwise kept apart.
            level: How sure each interval is.
            simultaneous: Make all the intervals hold together.
        """
        level = summary.checked_level(level)
        queries = summary.queries(self.plan, metrics, by, where, pool)
        found = summary.estimates(self, *queries)
        refuse_unseen(queries)
        return summary.cautioned_table(self, found, level, simultaneous)

    def compare(
        self,
        metrics: Metrics = None,
        *,
        baseline: Mapping[str, object],
        by: Names = None,
        where: Where = None,
        pool: Names = None,
        level: float = 0.95,
        simultaneous: bool = False,
    ) -> pd.DataFrame:
        """As `summary`, but each estimate is the difference from a baseline, deal by deal.

        Args:
            metrics: One name or several, or new ones: `{"long": gl.rate("length > 20")}`. The
                default is all that the game has.
            baseline: The knob values, bot or seat to compare with. The rest is matched row by row.
            by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
            where: Keep one value, or a list, of a knob or of anything that `by` takes.
            pool: Merge the settings of these knobs, which are otherwise kept apart.
            level: How sure each interval is.
            simultaneous: Make all the intervals hold together.
        """
        level = summary.checked_level(level)
        queries = summary.queries(self.plan, metrics, by, where, pool)
        found = [rows for query in queries for rows in summary.differences(self, query, baseline)]
        refuse_unseen(queries)
        return summary.cautioned_table(self, found, level, simultaneous)

    def scorecard(
        self, targets: Mapping[str, object], *, level: float = 0.95, using: Using = ()
    ) -> pd.DataFrame:
        """Each candidate, or setting, against each target: `met`, `missed` or `unsure`.

        A verdict goes by the whole interval. A target with `by` shows the row that decides it, and
        is missed by a setting that lacks a row of the one nearest the default rules. A verdict that
        would rest on an unsettled learner is `unsettled`.

        Args:
            targets: Each metric's goals, as `gl.tune` takes them. A goal's `bots` picks line-ups
                from the run.
            level: How sure each verdict is.
            using: For a measure of `gl.drama`: your own bots or game, if the run was loaded.
        """
        level, goals = summary.checked_level(level), read_targets(self.plan, goals_in(targets))
        table, notes = scorecard(self, goals, level, using)
        summary.warn(notes, 1)
        return table


def check_run(run: object, needed_by: str) -> None:
    if not isinstance(run, Run):
        raise InputError(f"{needed_by} needs a run, from gl.sweep or gl.load, not {brief(run)}.")
