"""What the bots did, and how the lead went. The run plays its own games again for these."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gamelab.analysis import strength, summary
from gamelab.analysis.groups import Group, Query
from gamelab.analysis.levels import groups_of
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.splits import passing
from gamelab.charts import source, style
from gamelab.inputs.errors import InputError, find
from gamelab.runs.moves import moves_table
from gamelab.runs.observing import MARKS, TIMELINES, Observer
from gamelab.runs.replay import Sample, Using

_MOST_BARS = 30
_SHOWN = 0.8  # of a bot's games end within the turns that are drawn
_TALL = 0.8  # a row's bars, of the space between rows
_OTHER = "#d9d9d9"
_PLAYOUTS = 16  # a mean over many games needs few from each


def moves(
    run: Run,
    column: str = "kind",
    *,
    where: Where = None,
    pool: Names = None,
    deals: int = 200,
    using: Using = (),
    ax: Axes | None = None,
) -> Axes:
    """Each bot's mix of moves, turn by turn. A bar is as wide as the share of games still going.

    Args:
        run: The games to play again, from `gl.sweep` or `gl.load`.
        column: The column of `run.moves` that tells moves apart.
        where: Keep one value, or a list, as in a summary: of a knob, `bot`, `won`, a count, ....
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        deals: How many of each line-up's games to play again.
        using: Your own bots or game, which a loaded run does not hold.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, "mean_score", "bot", where, pool)
    source.pin(query)
    groups_of(run, query)  # which refuses a `where` that no game meets, before any costly work
    samples = list(run.samples(query.cells(), deals, using))
    table = moves_table(run.plan, samples)
    column = find("column", column, list(table), "of run.moves")
    seated, rows = pd.MultiIndex.from_arrays([table["game_id"], table["seat"]]), {}
    for group in query.groups():
        if len(own := table[seated.isin(list(_seats_in(query, group, samples)))]):
            names = [*source.side_by_side(query), "bot"]
            rows[style.naming({name: group.labels[name] for name in names})] = own
    if not rows:
        raise InputError(f"None of the first {deals:,} deals has such a move to draw.")
    last = max(int(_last_turns(own).quantile(_SHOWN, "higher")) for own in rows.values())
    step = math.ceil(last / _MOST_BARS)
    colours = _colours([own[column][own["turn"] <= last] for own in rows.values()])
    ax = style.canvas(ax, (8.4, 1.7 + 1.3 * len(rows)))
    others = [
        _mix(ax, own[own["turn"] <= last], column, colours, step, -place)
        for place, own in enumerate(rows.values())
    ]
    ax.set_yticks(_TALL / 2 - np.arange(len(rows)), list(rows))
    ax.tick_params(axis="y", length=0)
    ax.set(xlabel="the bot's own turn", xlim=(0.4, math.ceil(last / step) * step + 0.6))
    ax.set_ylim(0.95 - len(rows), _TALL + 0.05)
    ax.set_xticks(range(1, last + 1, math.ceil(last / 15)))
    keys = [(Patch(color=own), style.shown(name)) for name, own in colours.items()]
    if any(others):
        keys.append((Patch(color=_OTHER), "other"))
    style.legend(ax, keys[::-1], beside=True)
    style.heading(
        ax,
        f"Moves by turn and {style.words(column)}",
        f"A bar is all the moves of {f'{step} turns' if step > 1 else 'a turn'}, "
        "and narrows as games end.",
        source.scope(query),
        f"{table['deal'].nunique():,} deals.",
        of=strength.mark(table, True, strength.note_on(run.plan, query.cells())),
    )
    return ax


def _seats_in(query: Query, group: Group, samples: list[Sample]) -> Iterator[tuple[int, int]]:
    """Each as its game's id and its seat."""
    for sample in samples:
        for seat in group.members.get(sample.cell, ()):
            kept = passing(query.filters(group), sample.rows, seat)
            for deal in itertools.compress(sample.deals, kept):
                yield sample.cell.first_id + deal, seat


def _last_turns(own: pd.DataFrame) -> pd.Series:
    return own.groupby(["game_id", "seat"])["turn"].max()


def _colours(columns: list[pd.Series]) -> dict[object, Any]:
    """For the values that are commonest in any bot's play; numbers stay in order."""
    shares = pd.concat([one.value_counts(normalize=True) for one in columns], axis=1)
    shown = shares.max(axis=1).sort_values(ascending=False, kind="stable").index
    shown = shown[: len(style.COLOURS) - 1]  # the last is grey, as the rest are
    is_number = pd.api.types.is_numeric_dtype(shown)
    return dict(zip(sorted(shown) if is_number else shown, style.COLOURS, strict=False))


def _mix(
    ax: Axes, own: pd.DataFrame, column: str, colours: dict[object, Any], step: int, floor: float
) -> bool:
    """One bot's row. Says whether it has any other moves than those with a colour."""
    bars = (own["turn"] - 1) // step
    counts, lasts = bars.value_counts().sort_index(), _last_turns(own)
    middles = counts.index.to_numpy() * step + (step + 1) / 2
    going = np.array([(lasts > bar * step).mean() for bar in counts.index])
    bottoms = np.full(len(counts), float(floor))
    parts = [(own[column].isin([value]), colour) for value, colour in colours.items()]
    rest = ~own[column].isin(list(colours))
    for chosen, colour in [*parts, (rest, _OTHER)]:
        heights = _TALL * chosen.groupby(bars).mean().to_numpy()
        width = 0.92 * step * going
        ax.bar(middles, heights, width, bottoms, color=colour, edgecolor="white", linewidth=0.3)
        bottoms += heights
    return bool(rest.any())


def timeline(
    run: Run,
    lead: str = "chance",
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    deals: int | None = None,
    level: float = 0.95,
    using: Using = (),
    ax: Axes | None = None,
) -> Axes:
    """The lead from the first move to the last, for those who went on to win and to lose.

    Args:
        run: The games to play again, from `gl.sweep` or `gl.load`.
        lead: `chance`, of winning; or `score`, less the best of the other seats'.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        deals: How many of each line-up's games to play again. The default is as for `gl.drama`.
        level: How sure each interval is.
        using: Your own bots or game, which a loaded run does not hold.
        ax: The Axes to draw on. The default is a new figure.
    """
    query = source.ask(run, "mean_score", by, where, pool)
    source.pin(query)
    groups_of(run, query)  # which refuses a `where` that no game meets, before any costly work
    lead, level = find("lead", lead, TIMELINES), summary.checked_level(level)
    observed = Observer(TIMELINES[lead], _PLAYOUTS, using).observed(run, query.cells(), deals)
    queries = summary.queries(observed.plan, None, **query.options)
    found = summary.estimates(observed, *queries)
    if not any(rows.found.n.any() for rows in found):
        raise InputError("None of the games played again is such a game. Try more deals.")
    table = source.with_listing(summary.table(found, level, False), run.plan)
    columns = source.splitting(table, query.columns)
    ax, entries = style.canvas(ax), []
    # A last move that takes everything would flatten the rest of a chart of scores.
    shares = np.arange(MARKS + (lead == "chance")) / MARKS
    looks = source.looks(table, columns, joined=True)
    for (name, rows), look in zip(source.series(table, columns), looks, strict=True):
        for place, who in enumerate(("winners", "losers")):
            own = rows[rows["metric"].str.startswith(who)][: len(shares)]
            if own["estimate"].notna().any():
                line = look | {"linestyle": ("-", "--")[place]} if name else style.look(place)
                (drawn,) = ax.plot(shares, own["estimate"], markevery=4, markersize=5, **line)
                ax.fill_between(
                    shares, own["low"], own["high"], color=line["color"], alpha=0.15, lw=0
                )
                entries.append((drawn, f"{name}: {who}" if name else who))
    style.percent(ax.xaxis)
    if lead == "chance":
        style.percent(ax.yaxis)
        ax.set(ylabel="chance of winning", ylim=(-0.02, 1.02))
    else:
        ax.axhline(0, color=style.FAINT, lw=1, zorder=1)
        ax.set_ylabel("score, less the best other seat's")
    ax.set_xlabel("share of the game's moves made")
    ax.grid(axis="y", alpha=0.3)
    style.legend(ax, entries, beside=len(entries) > 2)
    title = "The chance of winning" if lead == "chance" else "The lead in score"
    about = "Means, short of the last move." if lead == "score" else "Means."
    sureness = style.sureness(level, table["deals"])
    style.heading(ax, f"{title} over a game", about, source.scope(query), sureness, of=table)
    return ax
