"""What all charts share. Series differ in marker and dash as well as colour."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from gamelab.analysis import strength
from gamelab.analysis.display import capital, labels_text, spaced, value_text
from gamelab.charts import fonts
from gamelab.inputs.errors import InputError, brief
from gamelab.runs.wording import counted

_PALETTE = sns.color_palette("colorblind")
COLOURS = [_PALETTE[place] for place in (0, 3, 2, 4, 1, 9, 5, 7)]
INK, FAINT, BAND = "#222222", "#666666", "#dcebdc"
ALARM = "#a84300"
_MARKERS = "osD^vPX*<>"
_DASHES = ("-", "--", "-.", ":")


def look(series: int, *, joined: bool = True, colour: int | None = None) -> dict[str, Any]:
    return {
        "color": COLOURS[(series if colour is None else colour) % len(COLOURS)],
        "marker": _MARKERS[series % len(_MARKERS)],
        "linestyle": _DASHES[series % len(_DASHES)] if joined else "none",
    }


def key(series: int) -> Line2D:
    """For a legend: a marker alone, where colours stand for something else."""
    return Line2D([], [], color=FAINT, marker=look(series)["marker"], linestyle="none")


def mark(ax: Axes, y: float, series: int) -> None:
    """A series' marker, between its name and its row."""
    figure: Any = ax.get_figure()
    beside = ax.get_yaxis_transform() + ScaledTranslation(-0.11, 0, figure.dpi_scale_trans)
    ax.add_artist(Line2D([0], [y], transform=beside, clip_on=False, **look(series, joined=False)))
    ax.tick_params(axis="y", length=0, pad=16)


def literal(text: object) -> str:
    """Users' text as it is: matplotlib would read a pair of dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def words(name: str) -> str:
    return literal(spaced(name))


def shown(value: object) -> str:
    return literal(value_text(value))


def naming(labels: Mapping[str, Any]) -> str:
    return literal(labels_text(labels))


def canvas(ax: Axes | None, size: tuple[float, float] = (7.2, 4.4)) -> Axes:
    if ax is None:
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise InputError(f"ax must be a matplotlib Axes, not {brief(ax)}.")
    sns.despine(ax=ax)
    ax.set_axisbelow(True)
    return ax


def panels(ax: Axes | None, titles: Sequence[str], across: int) -> tuple[Axes, list[Axes]]:
    """Small multiples on one scale, inside an Axes that takes their heading and legend."""
    across = across if across <= 3 else 2 if across == 4 else 3
    down = -(-len(titles) // across)
    ax = canvas(ax, (8.4, 1.6 + 2.1 * down))
    ax.set_axis_off()
    found: list[Axes] = []
    for place, title in enumerate(titles):
        row, column = divmod(place, across)
        box = column / across, 1 - (row + 1) / down, 0.92 / across, 0.78 / down
        shared: Any = {"sharex": found[0], "sharey": found[0]} if found else {}
        found.append(canvas(ax.inset_axes(box, **shared)))
        found[-1].set_title(title.replace(", ", ",\n", len(title) > 75 // across), size=9, pad=3)
        found[-1].tick_params(labelleft=not column, labelbottom=place + across >= len(titles))
        found[-1].tick_params(labelsize=9)
    return ax, found


def outer_labels_only(panels: Sequence[Axes]) -> None:
    for panel in panels:
        for axis in (panel.xaxis, panel.yaxis):
            axis.label.set_visible(axis.majorTicks[0].label1.get_visible())


def tall(rows: int) -> tuple[float, float]:
    """A figure's size for a list of this many rows."""
    return 7.6, min(max(2.6, 1.7 + 0.3 * rows), 60)


def heading(ax: Axes, title: str, *notes: str, of: pd.DataFrame) -> None:
    """A title, over a line or two that say what was measured and how sure it is.

    `of` is the table that is drawn, which knows whether it rests on an unsettled learner.
    """
    figure: Any = ax.get_figure()
    inches = figure.get_figwidth() * ax.get_position().width
    labels = max((len(tick.get_text()) for tick in ax.get_yticklabels()), default=0)
    width = max(int(inches * 17 - labels * 1.1), 40)
    lines = textwrap.wrap(" ".join(filter(None, notes)), width)
    alarm = textwrap.wrap(literal(strength.in_words(strength.note_of(of))), width)
    ax.set_title(capital(title), loc="left", fontweight="bold", pad=8 + 11 * len(lines + alarm))
    look: Any = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
    if alarm:
        ax.annotate(
            "\n".join(alarm), (0, 1), (0, 5 + 11 * len(lines)), size=8.5, color=ALARM, **look
        )
    ax.annotate("\n".join(lines), (0, 1), (0, 5), size=8.5, color=FAINT, **look)
    fonts.cover(figure)  # a chart's heading is the last of its text


def sureness(
    level: float, deals: Iterable[int], together: bool = False, cases: Iterable[float] = ()
) -> str:
    """The sample is that of the point that has the least. `cases` are the points' denominators."""
    kind = "simultaneous intervals" if together else "intervals"
    sizes = set(map(int, deals)) - {0} or {0}
    sample = ("at least " if len(sizes) > 1 else "") + counted(min(sizes), "deal")
    if (fewest := min((one for one in cases if one >= 1), default=np.inf)) < min(sizes):
        sample += f"; the thinnest point rests on {counted(round(fewest), 'case')}"
    return f"{level * 100:g}% {kind}, {sample}."


def percent(axis: Axis) -> None:
    axis.set_major_formatter(PercentFormatter(1))


def errors(table: pd.DataFrame) -> list[pd.Series]:
    """The two arms of each row's error bar."""
    arms = table["estimate"] - table["low"], table["high"] - table["estimate"]
    return [arm.clip(lower=0).replace(np.inf, 0).fillna(0) for arm in arms]


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], *, beside: bool = False) -> None:
    # Passed by hand, as matplotlib hides any label that starts with an underscore.
    if not entries:
        return
    handles, labels = zip(*entries[:24], strict=True)
    look: dict[str, Any] = {"edgecolor": "none", "framealpha": 0.9, "fontsize": 9}
    if beside or len(entries) > 4:
        look |= {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    ax.legend(handles, [f" {label}" for label in labels], **look)
