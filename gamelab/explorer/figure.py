"""The explorer's charts, drawn without pyplot so that a side thread can draw them."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_numeric_dtype

from gamelab.analysis import strength, summary
from gamelab.analysis.display import capital
from gamelab.analysis.even import even_share
from gamelab.analysis.quantiles import histogram
from gamelab.analysis.run import Run
from gamelab.analysis.totals import Totals
from gamelab.charts import source, style
from gamelab.engine.knobs import Setting, order_of

_NOW: Any = style.look(0, joined=False) | {"markersize": 6, "capsize": 4, "zorder": 3}
_EARLIER: Any = {"color": style.FAINT, "marker": "s", "mfc": "white", "capsize": 3}
_RANKED = 16  # keys that there is room for


@dataclass
class Measured:
    """What is kept of a setting once its games are let go."""

    setting: Setting
    deals: int
    figures: pd.DataFrame  # by metric
    bots: pd.DataFrame  # win rates, by bot, or by seat when there is one bot
    lengths: tuple[np.ndarray, np.ndarray]
    by_key: dict[tuple[str, str], pd.DataFrame]  # by a metric and a key of its counts
    unsettled: str  # why its learner is, if it is

    @classmethod
    def of(cls, run: Run, metrics: list[str], keys: Iterable[tuple[str, str]]) -> "Measured":
        plan, query = run.plan, source.ask(run, "median_length")
        mixed = any(len(set(cell.lineup)) > 1 for cell in plan.cells)
        by = "bot" if mixed else "seat"
        return cls(
            plan.settings[0],
            plan.deals,
            _figures(run, metrics).set_index("metric"),
            _figures(run, ["win_rate"], by).set_index(by),
            histogram(Totals(run, query, query.groups()[0])),
            {(name, key): _figures(run, [name], key) for name, key in keys},
            strength.note_on(plan, plan.cells),
        )


def _figures(run: Run, metrics: list[str], by: str | None = None) -> pd.DataFrame:
    """`run.summary`, less its cautions, which would be repeated at every step."""
    found = summary.estimates(run, *summary.queries(run.plan, metrics, by))
    return summary.table(found, 0.95, False)


Chart = str | tuple[str, str]  # a metric along a knob, or by a key of its counts
Curve = dict[Any, Measured]  # by a knob's value


class Charts:
    def __init__(self) -> None:
        self._figure = Figure(figsize=(6.4, 4.7), dpi=130)
        places = [(0.11, 0.61, 0.87, 0.32), (0.15, 0.1, 0.34, 0.32), (0.61, 0.1, 0.37, 0.32)]
        self._axes = [style.canvas(self._figure.add_axes(place)) for place in places]
        self._views: dict[Any, tuple[float, float]] = {}

    def draw(
        self, run: Run, chart: Chart, knob: str, now: Measured, start: Measured, curve: Curve
    ) -> bytes:
        for ax in self._axes:
            ax.clear()
            ax.tick_params(labelsize=9)
        if isinstance(chart, str):
            self._curve(self._axes[0], run, chart, knob, now, curve)
        else:
            _by_key(self._axes[0], run, *chart, now, start)
        self._bots(self._axes[1], now, start)
        _lengths(self._axes[2], run, now, start)
        self._figure.savefig(png := io.BytesIO(), format="png", pil_kwargs={"compress_level": 1})
        return png.getvalue()

    def _steady(self, chart: Chart, limits: tuple[float, float]) -> tuple[float, float]:
        """An axis that shrank with its intervals would hide that they tighten."""
        low, high = self._views.get(chart, limits)
        wider = min(low, limits[0]), max(high, limits[1])
        too_loose = wider[1] - wider[0] > 4 * (limits[1] - limits[0])
        self._views[chart] = limits if too_loose else wider
        return self._views[chart]

    def _curve(
        self, ax: Axes, run: Run, metric: str, knob: str, now: Measured, curve: Curve
    ) -> None:
        query = source.ask(run, metric)
        curve = {value: one for value, one in curve.items() if metric in one.figures.index}
        values, known = list(curve), list(curve.values())
        table = pd.DataFrame([one.figures.loc[metric] for one in known])
        places = np.array([sorted(values, key=order_of).index(value) for value in values])
        if any(isinstance(value, str | bool) for value in values):
            ax.set_xticks(places, [style.shown(v)[-20:] for v in values])
            ax.set_xlim(-0.5, len(values) - 0.5)
        else:
            places = np.array(values)
            ax.xaxis.set_major_locator(
                MaxNLocator(8, steps=[1, 2, 5, 10], integer=isinstance(values[0], int))
            )
            if len(values) == 1:
                ax.set_xticks(values)
        order, here = np.argsort(places), [one is now for one in known]
        earlier = table.iloc[order]
        ax.errorbar(places[order], earlier["estimate"], style.errors(earlier), lw=1, **_EARLIER)
        ax.errorbar(places[here], table["estimate"][here], style.errors(table[here]), **_NOW)
        if (even := even_share(run, query)) is not None:
            ax.axhline(even, color=style.FAINT, lw=1, ls=":")
        if target := query.metric.target:
            ax.axhspan(target[0], target[1], color=style.BAND, zorder=0)
        ax.set_ylim(self._steady((metric, knob), ax.get_ylim()))
        if query.is_rate:
            style.percent(ax.yaxis)
        ax.grid(axis="y", alpha=0.3)
        ax.set_xlabel(style.literal(knob), size=9)
        for place, one, high in zip(places, known, table["high"], strict=True):
            if one.unsettled:
                look: Any = {"textcoords": "offset points", "size": 8, "color": style.ALARM}
                ax.annotate(strength.UNSETTLED, (place, high), (0, 3), ha="center", **look)
        _title(ax, f"{style.words(metric)}, at each value tried")

    def _bots(self, ax: Axes, now: Measured, start: Measured) -> None:
        table, rows = now.bots, np.arange(len(now.bots))
        if start is not now:
            first = start.bots.reindex(table.index)
            look = _EARLIER | {"linestyle": "none", "markersize": 4, "capsize": 0}
            ax.errorbar(first["estimate"], rows + 0.3, xerr=style.errors(first), **look)
        ax.errorbar(table["estimate"], rows, xerr=style.errors(table), **_NOW)
        by = str(table.index.name)
        ax.set_yticks(rows, [style.naming({by: name})[:14] for name in table.index])
        ax.set(ylim=(len(rows) - 0.4, -0.6), xlim=self._steady("bots", ax.get_xlim()))
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        style.percent(ax.xaxis)
        ax.grid(axis="x", alpha=0.3)
        _title(ax, f"win rate by {by}")


def _by_key(ax: Axes, run: Run, metric: str, key: str, now: Measured, start: Measured) -> None:
    query = source.ask(run, metric, key)
    table = source.ranked(now.by_key[metric, key], query, key).set_index(key)
    first, title = start.by_key[metric, key].set_index(key), f"{style.words(metric)} by {key}"
    if is_curve := is_numeric_dtype(table.index):
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        ax.set_xlabel(style.literal(key), size=9)
    else:
        if len(table) > _RANKED:
            title += f", the top {_RANKED} of {len(table)}"
        table = table.head(_RANKED)
        first, names = first.reindex(table.index), [style.literal(str(k)[:12]) for k in table.index]
        ax.set_xticks(range(len(table)), names, rotation=25, ha="right", size=7)
    earlier = [] if start is now else [(first, _EARLIER)]
    for one, look in [*earlier, (table, _NOW)]:
        places = one.index if is_curve else range(len(one))
        line = {"linestyle": ("-" if one is table else "--") if is_curve else "none", "lw": 1}
        ax.errorbar(places, one["estimate"], style.errors(one), **look | line)
    if query.is_rate:
        style.percent(ax.yaxis)
    ax.grid(axis="y", alpha=0.3)
    _title(ax, title)


def _lengths(ax: Axes, run: Run, now: Measured, start: Measured) -> None:
    """As the share of games that are over, which needs no bins and so holds still."""
    last = 0.0
    for one, look in ((start, {"color": style.FAINT, "ls": "--"}), (now, {"color": _NOW["color"]})):
        values, counts = one.lengths
        shares = counts.cumsum() / counts.sum()
        last = max(last, values[np.searchsorted(shares, 0.98)])
        ax.step([0, *values, 2 * values[-1] + 1], [0, *shares, 1], where="post", **look)  # type: ignore[arg-type]
    ax.set(xlim=(0, last * 1.1 or 1), ylim=(0, 1.03))
    style.percent(ax.yaxis)
    ax.grid(alpha=0.3)
    ax.set_xlabel(style.literal(run.plan.schema.length_unit), size=9)
    _title(ax, "games over by then")


def _title(ax: Axes, text: str) -> None:
    ax.set_title(capital(text), loc="left", fontweight="bold", size=10.5, y=1)
