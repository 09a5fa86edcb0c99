"""Noble Flood's charts: the ladder of contracts, and a map."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.groups import Query
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Names, Run, Where
from gamelab.charts import source, style
from gamelab.charts.curves import lengths
from gamelab.engine.table import Table
from gamelab.games.noble_flood.contracts import MAX_POINTS
from gamelab.games.noble_flood.maps import read_map, spans
from gamelab.inputs.errors import InputError, listed
from gamelab.studies.noble_flood.chances import BAND, chances, kept_apart
from gamelab.studies.noble_flood.flags import to_rescore
from gamelab.studies.noble_flood.playing_cards import Pen, small_card

_MOST_SERIES = 10
_WORST = 5  # contracts to rescore that a ladder points out
_CELL_HEIGHT = 1.3


def contracts(
    run: Run | pd.DataFrame,
    metric: str = "contract_chance",
    *,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The ladder of contracts' chances, against the 10 to 90% band and the points that they earn.

    Player counts are pooled unless `by="players"`. Line-ups and other knobs each get a mark.

    Args:
        run: A run of Noble Flood, or a table from `score_contracts`.
        metric: `contract_chance`, judged on every map, or `contract_success`, only when taken.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        ax: The Axes to draw on. The default is a new figure.
    """
    if isinstance(run, pd.DataFrame):
        if by or where or pool or not {"contract", "chance", "low", "high"} <= set(run.columns):
            raise InputError(
                "Give a run, or a table from score_contracts with no by, where or pool."
            )
        table = run.assign(contract=run.get("name", run["contract"]))
        title, notes = "Contracts' chances", []
    else:
        by = [name for name in listed(by) if name != "lineup"]
        asked = source.ask(run, metric, by, where)
        if pool is None and "players" not in asked.by and not asked.fixes("players"):
            pool = ["players"]
        table = chances(run, metric, pool, level, by=by, where=where)
        table = source.with_listing(named(table, names_of(run.plan)), run.plan)
        query = source.ask(run, metric, by, where, pool)
        title = style.words(query.name)
        notes = [query.metric.doc, source.scope(query), style.sureness(level, [run.plan.deals])]
    ax = _ladder(table.rename(columns={"chance": "estimate"}), ax)
    style.heading(ax, title, *notes, _point_out_worst(table, ax), of=table)
    return ax


def _point_out_worst(table: pd.DataFrame, ax: Axes) -> str:
    """Set the contracts that most need rescoring in bold, and say so."""
    if not {"verdict", "points", "present_points"} <= set(table):
        return ""
    worst = list(map(style.literal, to_rescore(table)["contract"].unique()[:_WORST]))
    for name in ax.get_yticklabels():
        if name.get_text() in worst:
            name.set(fontweight="bold", color=style.COLOURS[1])
    return f"Most in need of rescoring, in bold: {', '.join(worst)}." if worst else ""


def _ladder(table: pd.DataFrame, ax: Axes | None) -> Axes:
    spread = table.groupby("contract", sort=False)["estimate"].agg(["mean", "min", "max"])
    spread = spread.sort_values("mean", ascending=False, kind="stable")
    rung = {name: place for place, name in enumerate(spread.index)}
    apart = source.splitting(table, kept_apart(table))
    series, looks = list(source.series(table, apart)), source.looks(table, apart, joined=False)
    if len(series) > _MOST_SERIES:
        raise InputError(
            f"That is {len(series)} marks for each contract, and a ladder has room for "
            f"{_MOST_SERIES}. Narrow it with where, or merge some with pool."
        )
    ax = style.canvas(ax, (9, 2.3 + 0.21 * len(rung)))
    band = ax.axvspan(*BAND, color=style.BAND, zorder=0)
    entries: list[tuple[object, str]] = []
    ax.hlines(list(rung.values()), spread["min"], spread["max"], color="#9a9a9a", lw=1)
    for index, (name, rows) in enumerate(series):
        dodge = (index - (len(series) - 1) / 2) * min(0.12, 0.4 / len(series))
        drawn = ax.errorbar(
            rows["estimate"],
            rows["contract"].map(rung) + dodge,
            xerr=style.errors(rows),
            markersize=5,
            **looks[index],
        )
        entries.append((drawn, name.removeprefix("lineup ") or "measured"))
    if "present_points" in table:
        known = table.dropna(subset="present_points").drop_duplicates(
            ["contract", "present_points"]
        )
        if len(known):
            points = known["present_points"].astype(float)
            ends = (_chance_of(points + half).clip(0, 1) for half in (0.5, -0.5))
            bars = ax.hlines(known["contract"].map(rung), *ends, color="#bdbdbd", lw=8, zorder=1)
            entries.append((bars, "present points"))
    ax.set_yticks(range(len(rung)), [style.literal(name) for name in rung], size=8.5)
    ax.set(xlim=(-0.02, 1.02), ylim=(max(len(rung), 1) - 0.3, -0.7))
    every = range(1, MAX_POINTS + 1)
    ax.set_xticks(
        [_chance_of(points) for points in every],
        [f"{_chance_of(points):.0%}\n{points}" for points in every],
    )
    ax.set_xlabel("chance, and the points that it is worth")
    ax.grid(alpha=0.25)
    style.legend(ax, [*entries, (band, f"{BAND[0] * 100:g} to {BAND[1]:.0%}")], beside=True)
    return ax


def _chance_of(points: Any) -> Any:
    return (MAX_POINTS - points) / (MAX_POINTS - 1)


def flood_map(
    position: Table | Mapping[str, object] | Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """A map as a picture, with the row and column numbers that a move names.

    Args:
        position: A table, a view or snapshot of one, or rows of text such as `["7H . 7S"]`.
        ax: The Axes to draw on. The default is a new figure.
    """
    if isinstance(position, Table):
        position = position.view(0)
    wild = position.get("wildcard") if isinstance(position, Mapping) else None
    lines = position.get("map") if isinstance(position, Mapping) else position
    cells = read_map(lines)[0]
    rows, columns = spans(lines, 1)
    ax = style.canvas(ax, (0.9 + 0.62 * len(columns), 1 + 0.62 * _CELL_HEIGHT * len(rows)))
    for row in rows:
        for column in columns:
            pen = Pen(ax).at(column, -row * _CELL_HEIGHT)
            if (row, column) in cells:
                small_card(pen, cells[row, column])
            else:
                pen.box(0.92, 1.22, 0.08, facecolor="#f1f2f4", lw=0)
    ax.set_xticks(list(columns))
    ax.set_yticks([-row * _CELL_HEIGHT for row in rows], [str(row) for row in rows])
    ax.set_xlim(columns.start - 0.5, columns.stop - 0.5)
    ax.set_ylim((0.5 - rows.stop) * _CELL_HEIGHT, (0.5 - rows.start) * _CELL_HEIGHT)
    ax.set(aspect="equal", xlabel="column", ylabel="row", frame_on=False)
    ax.tick_params(length=0)
    if wild:
        ax.set_title(style.literal(f"{wild} is wild"), loc="left")
    return ax


def in_report(run: Run, query: Query) -> Iterator[Callable[[], Axes]]:
    yield partial(lengths, run)
    source.pin(query)
    yield partial(contracts, run, where=query.where)
