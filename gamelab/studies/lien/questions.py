"""Questions that only Lien can answer: comebacks, and what each card does."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
from gamelab.analysis.levels import groups_of
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.totals import Totals, estimate
from gamelab.analysis.written import MetricLike
from gamelab.charts import source, style
from gamelab.charts.curves import lengths, sweep
from gamelab.charts.grids import card_squares
from gamelab.inputs.errors import InputError, listed


def comebacks(
    run: Run,
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The chance of winning after falling behind, against the size of the deficit.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    by = [*listed(by), "gap"]
    table = source.figures(run, source.ask(run, "comeback_rate", by, where, pool), level)
    # The deepest deficits are too rare to read, and their intervals would swamp the rest.
    readable = table[table["n"] >= 30]
    if len(gaps := list(dict.fromkeys(readable["gap"]))) > 1:
        where = {**(where or {}), "gap": gaps}
    ax = sweep(run, "comeback_rate", x="gap", by=by, where=where, pool=pool, level=level, ax=ax)
    if len(gaps) > 1:
        for panel in ax.child_axes or [ax]:
            panel.set(xlim=(0, max(gaps) + 1), ylim=(0, min(1, readable["high"].max() * 1.1)))
    ax.set(xlabel="behind by at least this much at the end of a round", ylabel="went on to win")
    return ax


def cards(
    run: Run,
    metric: MetricLike = "dead_card_rate",
    *,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """A rate for every card, as 4 suits by 13 ranks.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: A rate that can be split by card.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, metric, "card", where, pool)
    source.pin(query)
    table = source.figures(run, query, level)
    ax = card_squares(table, ax)
    source.caption(ax, f"{style.words(query.name)} by card", query, level, table)
    return ax


def in_report(run: Run, query: Query) -> Iterator[Callable[[], Axes]]:
    yield partial(comebacks, run, where=query.where)
    yield partial(lengths, run)
    yield partial(cards, run)


def card_worth(
    run: Run,
    *,
    by: Names = "card",
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """A player's win rate with each card in their starting hand, less their win rate without it.

    The deal is random, so the card is the cause. All the intervals hold together.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        by: `card`, `suit` or `rank`, and anything else that `Run.summary` can split on.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
    """
    if not isinstance(run, Run) or "dealt_win_rate" not in run.plan.schema.metrics:
        raise InputError(
            "card_worth needs a run of a game that counts starting hands, such as lien."
        )
    query, level = Query(run.plan, "dealt_win_rate", by, where, pool), summary.checked_level(level)
    rows = []
    for group in groups_of(run, query):
        dealt = Totals(run, query, group)
        found = estimate(dealt, dealt.of("won and not dealt", "not dealt"))
        rows.append(summary.Rows(query, group.labels, dealt.keys, found, dealt.cells))
    table = summary.table(rows, level, True).drop(columns="metric")
    if doubtful := [one for one in rows if one.found.trainings or query.splits]:
        summary.warn(summary.cautions(run, doubtful, level), 1)
    table.attrs |= {"level": level}
    return source.with_listing(table, run.plan)
