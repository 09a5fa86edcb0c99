"""A run, with the questions that can be put to it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gamelab.analysis import summary
from gamelab.runs.results import Results

Names = str | Sequence[str] | None
Where = Mapping[str, Any] | None


class Run(Results):
    """The games of a sweep. `games` and `seats` are its rows; `len(run)` counts its games."""

    def summary(
        self,
        metrics: Names = None,
        *,
        by: Names = None,
        where: Mapping[str, Any] | None = None,
        pool: Names = None,
        level: float = 0.95,
        simultaneous: bool = False,
    ) -> pd.DataFrame:
        """Each metric with its interval, a row for each setting.

        `by` splits rows on bot, opponent, seat, mirror, bot_0, ... or a metric's own keys.
        `where` keeps only some values of those, or of knobs. `pool` merges a knob's settings.
        With `simultaneous`, all the intervals of the table hold together at `level`.
        """
        level = summary.checked_level(level)
        queries = summary.queries(self._plan, metrics, by, where, pool)
        found = [rows for query in queries for rows in summary.estimates(self, query)]
        return summary.table(found, level, simultaneous)

    def compare(
        self,
        metrics: Names = None,
        *,
        baseline: Mapping[str, Any],
        by: Names = None,
        where: Mapping[str, Any] | None = None,
        pool: Names = None,
        level: float = 0.95,
        simultaneous: bool = False,
    ) -> pd.DataFrame:
        """As `summary`, but each estimate is the difference from `baseline`, deal by deal.

        `baseline` names knob values, or a bot. What it leaves out is matched row by row.
        """
        level = summary.checked_level(level)
        queries = summary.queries(self._plan, metrics, by, where, pool)
        found = [rows for query in queries for rows in summary.differences(self, query, baseline)]
        return summary.table(found, level, simultaneous)
