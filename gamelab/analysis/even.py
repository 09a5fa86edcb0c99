"""An even share: what a win rate would be if no seat or bot had an edge.

Ties and teams put `win_rate` above 1 / seats, and games that nobody wins put it below, so an even
share is measured from the same games as the figure that it is compared with.
"""

from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
from gamelab.engine.metrics import ONE_WIN, SEATS_THAT_WON, is_of_first_seat
from gamelab.runs.results import Results

_NEAR = 0.005  # even shares this close can have one line on a chart


def even_formula(query: Query) -> str | None:
    """The numerator of a win rate, averaged over the seats. None for any other metric."""
    metric = query.metric
    if metric.per.replace(" ", "") not in ("1", "winner>=0"):
        return None
    if not (is_of_first_seat(metric) or (metric.counts == "won" and query.plan.schema.zero_sum)):
        return None
    return f"({'winner >= 0' if ONE_WIN in metric.counts else SEATS_THAT_WON}) / seats"


def even_shares(run: Results, query: Query) -> pd.DataFrame | None:
    """A row for each row of the query's summary."""
    if not (formula := even_formula(query)):
        return None
    even = copy(query)  # which keeps its rows, and the seats that each counts
    even.metric = replace(query.metric, kind="mean", counts=formula)
    return summary.table(summary.estimates(run, even), 0.95, True)


def shared_by(evens: pd.DataFrame | None) -> float | None:
    """The one even share that fits all these rows, if there is one."""
    if evens is None or (evens := evens.dropna(subset="estimate")).empty:
        return None
    mean = float(np.average(evens["estimate"], weights=evens["n"]))
    apart = (evens["low"] - _NEAR > mean) | (evens["high"] + _NEAR < mean)
    return None if apart.any() else round(mean, 12)


def even_share(run: Results, query: Query) -> float | None:
    return shared_by(even_shares(run, query))
