"""The ledger as a chart, and as text."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gamelab.analysis.display import capital
from gamelab.charts import style
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import aligned
from gamelab.reports.sentences import tallied
from gamelab.runs.wording import counted
from gamelab.studies.claims import DIFFERS, INCONCLUSIVE, MATCHES

_VERDICTS = {MATCHES: 0, INCONCLUSIVE: 4, DIFFERS: 1}  # each with the series that it is drawn as
_WORDS = {MATCHES: MATCHES, INCONCLUSIVE: "unsure", DIFFERS: DIFFERS}  # as readers are told them
_REACH = 4.0


def tally(ledger: pd.DataFrame) -> pd.DataFrame:
    """The verdicts, counted apart for each kind of row, as only predictions test anything."""
    kinds = ledger["basis"].where(
        ledger["origin"] == "published", ledger["basis"] + ", never published"
    )
    counts = pd.crosstab(kinds, ledger["verdict"]).reindex(columns=list(_VERDICTS), fill_value=0)
    return counts.sort_index(key=lambda names: names.map(lambda name: (name != "predicted", name)))


def _number(value: float, is_rate: bool) -> str:
    if value != value:
        return "-"
    return f"{value * 100:.{3 if value < 0.999 else 4}g}%" if is_rate else f"{value:.4g}"


def _claimed(row: Any) -> str:
    """As the source's table has it, with any tolerance beyond that."""
    is_figure = row.tolerance > 0 and not re.search(r"to|\d%?\s*[-–]", row.claim)
    if is_figure:
        return f"{row.claim} ± {_number(row.tolerance, '%' in row.claim)}"
    return row.claim


def _measured(row: Any) -> str:
    return f"first: {row.first}" if row.first else _number(row.estimate, row.is_rate)


def _conclusion(ledger: pd.DataFrame) -> str:
    """Of the predictions, if there are any, as only they test anything."""
    tests = ledger[ledger["basis"] == "predicted"]
    verdicts = (tests if len(tests) else ledger)["verdict"]
    verbs = {MATCHES: ("matches", "match"), DIFFERS: ("differs", "differ")}
    verbs[INCONCLUSIVE] = "is unsure", "are unsure"
    noun = "predicted figure" if len(tests) else "figure"
    return f"Of {counted(len(verdicts), noun)}, {tallied(verdicts, verbs)}."


def ledger_text(ledger: pd.DataFrame) -> str:
    lines = [_conclusion(ledger), ""]
    for game, rows in ledger.groupby("game", sort=False):
        table = [("verdict", "basis", "published", "measured (widened 90% interval)", "figure")]
        for row in rows.itertuples():
            low, high = (_number(end, row.is_rate) for end in (row.wide_low, row.wide_high))
            measured = _measured(row) if row.first else f"{_measured(row)} ({low} to {high})"
            claimed = _claimed(row) if row.origin == "published" else f"{_claimed(row)} (ours)"
            table.append((_WORDS[row.verdict], row.basis, claimed, measured, row.figure))
        lines += [str(game), *aligned(table), ""]
    counts = [(kind, *map(str, row)) for kind, *row in tally(ledger).itertuples()]
    return "\n".join([*lines, *aligned([("", *_WORDS.values()), *counts])])


def _places(row: Any) -> tuple[np.ndarray, tuple[float, float]]:
    """A row's estimate and intervals, and its band's ends, on a scale where edges lie at -1 and 1.

    A bound or a ranking has one edge, and an exact figure no width, so they borrow a scale.
    """
    values = np.array([row.estimate, row.low, row.high, row.wide_low, row.wide_high])
    half = (row.most - row.least) / 2
    if 0 < half < math.inf:
        return (values - row.least) / half - 1, (-1, 1)
    edge = row.least if math.isfinite(row.least) else row.most
    unit = np.nanmax([row.wide_high - row.wide_low, abs(edge) / 20, 1e-9])
    if half == 0:
        return (values - edge) / unit, (-0.03, 0.03)
    side = -1 if math.isfinite(row.least) else 1
    return (values - edge) / unit + side, (side, -side * (_REACH + 0.3))


def published(ledger: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Every figure from `gl.reproduce`, against what would count as a match.

    Args:
        ledger: The table that `gl.reproduce` returns.
        ax: The Axes to draw on. The default is a new figure.
    """
    if not isinstance(ledger, pd.DataFrame) or "wide_low" not in ledger:
        raise InputError("This chart needs the table that gl.reproduce returns.")
    ax = style.canvas(ax, (13, style.tall(len(ledger))[1] + 0.7))
    entries: dict[str, Any] = {}
    notes = []
    for place, row in enumerate(ledger.fillna({"first": ""}).itertuples()):
        values, band = _places(row)
        value, low, high, wide_low, wide_high = values.clip(-_REACH, _REACH)
        look = style.look(_VERDICTS[row.verdict], joined=False)
        if abs(values[0]) > _REACH:
            look["marker"] = "<" if values[0] < 0 else ">"
        entries["would match"] = ax.barh(place, band[1] - band[0], 0.85, band[0], color=style.BAND)
        ax.hlines(place, low, high, color=look["color"], lw=4, alpha=0.45)
        ax.plot([wide_low, wide_high], [place] * 2, "|-", color=look["color"], lw=1)
        ax.plot(value, place, markersize=5, **look)
        ours = ", never published" if row.origin != "published" else ""
        notes.append(f"{_claimed(row)[:44]}  →  {_measured(row)[:44]}  ({row.basis}{ours})")
    for verdict, series in _VERDICTS.items():
        entries[_WORDS[verdict]] = Line2D([], [], **style.look(series, joined=False))
    names = [style.literal(name[:70]) for name in ledger["figure"]]
    ax.set_yticks(range(len(ledger)), names, size=8)
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(range(len(ledger)), [style.literal(note) for note in notes], size=8)
    beside.tick_params(length=0)
    ax.set(xlim=(-_REACH - 0.3, _REACH + 0.3), ylim=(max(len(ledger), 1) - 0.5, -0.5), xticks=[])
    ax.legend(
        entries.values(),
        entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=4,
        frameon=False,
        fontsize=8.5,
        columnspacing=1,
    )
    counts = "; ".join(
        f"{kind}: {row[0]} of {sum(row)}" for kind, *row in tally(ledger).itertuples()
    )
    style.heading(
        ax,
        "Published against measured",
        _conclusion(ledger) if len(ledger) else "",
        f"Matches, by basis. {style.literal(capital(counts))}.",
        "Thick bars are 90% intervals. Thin ones add the source's own error, and decide the "
        "verdict. Each row has its own scale, and an arrow is off it.",
        of=ledger,
    )
    return ax
