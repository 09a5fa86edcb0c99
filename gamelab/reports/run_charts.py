"""Which charts a run's report draws."""

from collections.abc import Callable, Iterator
from functools import partial

from matplotlib.axes import Axes
from pandas.api.types import is_numeric_dtype

from gamelab.analysis.groups import Query
from gamelab.analysis.names import own_offer
from gamelab.analysis.run import Run, Where
from gamelab.charts import source
from gamelab.charts.curves import lengths, sweep
from gamelab.charts.grids import matchups
from gamelab.charts.rows import bars, mirrors
from gamelab.charts.seats import seats
from gamelab.inputs.errors import InputError

Draw = Callable[[], Axes]

_MAX_SERIES = 6
_MAX_POINTS = 300


def _with_room(run: Run, query: Query) -> Query:
    """The same, with the knobs after the first few at their nearest to the defaults."""
    knobs = [name for name in run.plan.varied if name not in query.pool]
    for shown in range(min(len(knobs), 4), 0, -1):
        query = source.ask(run, query.asked, **query.options)
        if run.plan.listing[0]:
            break
        source.pin(query, but=knobs[:shown])
        groups = query.groups()
        lines = len(groups) / len({group.labels[knobs[0]] for group in groups})
        if len(groups) <= _MAX_POINTS and lines <= (36 if len(query.by) + shown > 2 else 8):
            break
    return source.ask(run, query.asked, **query.options)


def chart_of(run: Run, query: Query, band: tuple[float, float] | None = None) -> Draw:
    query = _with_room(run, query)
    if len(query.columns) > 1 and not {*query.columns} & {*run.plan.varied, *query.keys}:
        return partial(bars, run, query.asked, **query.options)
    return partial(sweep, run, query.asked, band=band, **query.options)


def more_charts(run: Run, asked: list[str]) -> Iterator[Draw]:
    """Those that the run has the metrics and line-ups for, after those of the `asked` metrics."""
    plan, names = run.plan, list(dict.fromkeys([*asked, *run.plan.schema.metrics]))
    lineups, query = [cell.lineup for cell in plan.cells], _with_room(run, source.ask(run, None))
    if plan.varied and "median_length" not in asked:
        yield chart_of(run, source.ask(run, "median_length"))
    if faction := plan.schema.faction:
        yield chart_of(run, source.ask(run, "win_rate", faction))
        if max(map(len, lineups)) > 1:
            yield partial(matchups, run, by=faction)
    if all(len(lineup) == 2 for lineup in lineups):
        if any(first == second for first, second in lineups):
            yield partial(mirrors, run)
        if len(plan.bots) > 1:
            yield partial(matchups, run)
    elif len(plan.settings) <= _MAX_SERIES * 2 and max(map(len, lineups)) > 2:
        yield partial(seats, run)
    yield from _counted_charts(run, names)
    if len(plan.settings) > 8:
        source.pin(query)
    if not (own := own_offer(plan, "report")):
        yield partial(lengths, run)
        return
    source.pin(one := source.ask(run, None), listed=True)
    for every, alone in zip(own(run, query), own(run, one), strict=True):
        yield partial(_if_room, every, alone)


def _counted_charts(run: Run, names: list[str]) -> Iterator[Draw]:
    """A ranking or a curve for each key of what the game counts, with a series for each bot."""
    for name, key in source.counted_keys(run.plan, names):
        query = source.ask(run, name)
        bots = ["bot"] if query.per_seat and 1 < len(run.plan.bots) <= _MAX_SERIES else []
        if len(run.plan.settings) * (len(run.plan.bots) if bots else 1) > _MAX_SERIES:
            source.pin(query, listed=True)
        yield partial(_by_key, run, name, [key, *bots], query.where)


def _by_key(run: Run, name: str, by: list[str], where: Where) -> Axes:
    values = run.summary(name, by=by[0], where=where)[by[0]]
    return (sweep if is_numeric_dtype(values) else bars)(run, name, by=by, where=where)


def _if_room(every: Draw, alone: Draw) -> Axes:
    """A game's own chart may have no room for every candidate with every line-up."""
    try:
        return every()
    except InputError:
        return alone()
