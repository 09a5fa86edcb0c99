"""A run as one HTML file that needs nothing else."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from pandas.api.types import is_numeric_dtype

from gamelab.analysis.run import Run
from gamelab.analysis.written import Metrics, as_if_declared
from gamelab.charts import source
from gamelab.charts.card_report import card_report, who_played
from gamelab.charts.curves import lengths, sweep
from gamelab.charts.grids import matchups
from gamelab.charts.rows import bars, mirrors
from gamelab.charts.text import readable
from gamelab.engine.knobs import CANDIDATE, label
from gamelab.engine.registry import offered
from gamelab.inputs.errors import Caution, InputError, listed
from gamelab.inputs.files import as_path, write_file
from gamelab.reports.cards import columns_of, table_for
from gamelab.runs.plan import Plan

_MAX_ROWS = 2000
_MAX_SERIES = 6


_PAGES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
_PAGES.filters["commas"] = "{:,}".format
_PAGES.globals |= {"who_played": who_played, "columns_of": columns_of}


def report(
    run: Run, path: str | Path, *, metrics: Metrics = None, cards: pd.DataFrame | bool = True
) -> Path:
    """Write a run's tables and charts to one HTML file, and return its path.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        path: The file to write.
        metrics: Those to show, as `summary` takes them. The first is the headline. The default is
            all that the game has.
        cards: A table from `gl.card_report`, or False for none. By default, a game whose sheet has
            a `key` gets a quick one, which plays more games and seeks no fair costs.
    """
    plan = source.ask(run, None).plan
    plan, names = as_if_declared(plan, metrics if listed(metrics) else list(plan.outline.metrics))
    path = as_path("A report", path)
    judged, no_cards = table_for(run, cards)
    run = copy(run)
    run.plan, headline = plan, names[0]
    fixed = [
        (name, str(label(value)))
        for name, value in plan.settings[0].items()
        if all(setting[name] == value for setting in plan.settings)
    ]
    with warnings.catch_warnings(record=True) as cautions:  # the page's reader must see them
        warnings.simplefilter("always", Caution)
        figures = readable(run, run.summary(names))
    with warnings.catch_warnings(action="ignore", category=Caution):
        charts = [_image(draw) for draw in (_charts(run, names) if len(run) else ())]
    page = _PAGES.get_template("page.html").render(
        run=run,
        plan=plan,
        title=plan.title or f"A sweep of {plan.outline.name}",
        headline=headline,
        metrics=dict(iter(figures.groupby("metric", sort=False))),
        charts=charts,
        cautions=[one.message for one in cautions if one.category is Caution],
        fixed=pd.DataFrame(fixed, columns=["knob", "value"]),
        candidates=_candidates(plan, [name for name, _ in fixed]),
        most_rows=_MAX_ROWS,
        cards=judged,
        no_cards=no_cards,
        cards_chart=None if judged is None else _image(partial(card_report, judged)),
    )
    write_file(path, page, ".html")
    return path


def _charts(run: Run, names: list[str]) -> Iterator[Callable[[], Axes]]:
    """Those that the run has the metrics and line-ups for."""
    plan = run.plan
    lineups, query = [cell.lineup for cell in plan.cells], source.ask(run, names[0])
    if len(plan.settings) > 40 and not plan.listing[0]:
        source.pin(query, but=plan.varied[:2])
    where: Any = query.where
    yield partial(sweep, run, query.name, where=where)
    if plan.varied and query.name != "median_length":
        yield partial(sweep, run, "median_length", where=where)
    if all(len(lineup) == 2 for lineup in lineups):
        if any(first == second for first, second in lineups):
            yield partial(mirrors, run)
        if len(plan.bots) > 1:
            yield partial(matchups, run)
    yield from _counted_charts(run, names)
    if len(plan.settings) > 8:
        source.pin(query)
    # A user's game may share a built-in's name, but has no keys before it is played.
    own = any(plan.keys) and offered(plan.outline.family, "report", None)
    if not own:
        yield partial(lengths, run)
        return
    source.pin(one := source.ask(run, None), listed=True)
    for every, alone in zip(own(run, query), own(run, one), strict=True):
        yield partial(_if_room, every, alone)


def _counted_charts(run: Run, names: list[str]) -> Iterator[Callable[[], Axes]]:
    """A ranking or a curve for each key of what the game counts, with a series for each bot."""
    for name, key in source.counted_keys(run.plan, names):
        query = source.ask(run, name)
        bots = ["bot"] * (query.per_seat and 1 < len(run.plan.bots) <= _MAX_SERIES)
        if len(run.plan.settings) * (len(run.plan.bots) if bots else 1) > _MAX_SERIES:
            source.pin(query, listed=True)
        yield partial(_by_key, run, name, [key, *bots], query.where)


def _by_key(run: Run, name: str, by: list[str], where: Any) -> Axes:
    values = run.summary(name, by=by[0], where=where)[by[0]]
    return (sweep if is_numeric_dtype(values) else bars)(run, name, by=by, where=where)


def _if_room(every: Callable[[], Axes], alone: Callable[[], Axes]) -> Axes:
    """A game's own chart may have no room for every candidate with every line-up."""
    try:
        return every()
    except InputError:
        return alone()


def _candidates(plan: Plan, fixed: list[str]) -> pd.DataFrame:
    """What each name stands for."""
    knobs = [name for name in plan.settings[0] if name not in (*fixed, *plan.varied)]
    named = [one for one in plan.settings if CANDIDATE in plan.varied]
    return pd.DataFrame(
        [{name: label(one[name]) for name in (CANDIDATE, *knobs)} for one in named]
    ).drop_duplicates()


def _image(draw: Callable[[], Axes]) -> tuple[str, str]:
    """A chart's title, and its PNG in base 64."""
    try:
        ax = draw()
    except InputError as error:  # an unfinished run may have nothing yet for one chart
        return str(error), ""
    figure: Any = ax.get_figure()
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    plt.close(figure)
    return ax.get_title(loc="left").replace(r"\$", "$"), base64.b64encode(png.getvalue()).decode()
