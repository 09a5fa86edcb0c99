"""How much the seat decides who wins, at any number of seats."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.groups import Group, Query
from gamelab.analysis.intervals import Estimate, each_of
from gamelab.analysis.levels import groups_of
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.analysis.totals import Totals, estimate
from gamelab.engine.metrics import ONE_WIN, rate
from gamelab.inputs.errors import InputError, listed
from gamelab.runs.plan import Cell

SHARE = {"seat_gap": rate(f"won {ONE_WIN}", per="winner >= 0", doc="A seat's share of the wins.")}


@dataclass
class Gap:
    """The best seat's share of the wins, less the worst seat's. It reads as an `Estimate` does."""

    seats: dict[int, Estimate]
    pairs: list[Estimate]  # the difference of every two seats, deal by deal

    @property
    def n(self) -> np.ndarray:
        return np.min([one.n for one in self.seats.values()], axis=0)

    @property
    def deals(self) -> int:
        return min(one.deals for one in self.pairs)

    @property
    def value(self) -> np.ndarray:
        """Chance alone spreads the seats, so the gap is shrunk by the sampling variance's share."""
        seen = np.array([pair.value[0] for pair in self.pairs])
        noise = sum(
            np.fmax(pair.variance[0], pair.spread.error[0] ** 2 if pair.spread else np.nan)
            for pair in self.pairs
        )
        real = max(1 - noise / (seen**2).sum(), 0) if seen.any() else 0
        return np.array([abs(seen).max() * real**0.5])

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The gap is the largest difference, so it is bounded whenever they all are."""
        each = each_of(level, len(self.pairs))
        low, high = np.array([pair.interval(each) for pair in self.pairs]).transpose(1, 0, 2)
        least, most = np.maximum(low, -high).max(0), np.maximum(high, -low).max(0)
        return np.minimum(least.clip(0), self.value), most.clip(max=1)

    def caution(self, level: float) -> str:
        return next(filter(None, (pair.caution(level) for pair in self.pairs)), "")


def gaps(run: Run, by: Names, where: Where, pool: Names) -> tuple[list[summary.Rows], list[str]]:
    """A row for each setting, whose `found` is a `Gap`, and what a reader must be told of them."""
    check_run(run, "Seat fairness")
    query = Query(run.plan, SHARE, [*listed(by), "seat"], where, pool)
    tables: dict[tuple[Any, ...], list[Group]] = defaultdict(list)
    for group in groups_of(run, query):
        tables[tuple(pair for pair in group.labels.items() if pair[0] != "seat")].append(group)
    tables = {labels: seats for labels, seats in tables.items() if len(seats) > 1}
    if not tables:
        raise InputError(
            "Seat fairness needs two seats or more to compare, and these rows have one."
        )
    found = [
        summary.Rows(query, dict(labels), [()], _gap(run, query, seats), _cells(seats))
        for labels, seats in tables.items()
    ]
    query.columns.remove("seat")
    uneven = (
        "Not every bot played every seat equally often, so the gap mixes the bots' strength with "
        "the seats'. Play each line-up in every order, or keep where={'mirror': True}."
    )
    return found, [uneven] if any(map(_bots_differ, tables.values())) else []


def _cells(seats: list[Group]) -> list[Cell]:
    return list(dict.fromkeys(cell for group in seats for cell in group.members))


def _gap(run: Run, query: Query, seats: list[Group]) -> Gap:
    cells = _cells(seats)
    if len({len(cell.lineup) for cell in cells}) > 1:
        raise InputError("Tables of different sizes have different seats: keep them apart.")
    totals = {group.labels["seat"]: Totals(run, query, group, [()], cells) for group in seats}
    return Gap(
        {seat: estimate(own) for seat, own in totals.items()},
        [estimate(*pair) for pair in combinations(totals.values(), 2)],
    )


def _bots_differ(seats: list[Group]) -> bool:
    bots = [Counter(cell.lineup[one.labels["seat"]] for cell in one.members) for one in seats]
    return any(own != bots[0] for own in bots)


def seat_fairness(
    run: Run, *, by: Names = None, where: Where = None, pool: Names = None, level: float = 0.95
) -> pd.DataFrame:
    """`seat_gap`: the best seat's share of the wins less the worst's, as a summary gives a metric.

    It is 0 in a fair game, at any number of seats. Luck alone opens a gap, so the estimate is
    shrunk to allow for that. A `low` above 0 shows that seats matter, and `high` bounds how much.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        by: Split on `bot`, `mirror`, a count or `end`, as in a summary.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
    """
    level = summary.checked_level(level)
    found, notes = gaps(run, by, where, pool)
    summary.warn(notes, 1)
    return summary.cautioned_table(run, found, level, False)
