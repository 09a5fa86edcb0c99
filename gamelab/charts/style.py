"""What all charts share. Series differ in marker and dash as well as colour."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError, brief

_PALETTE = sns.color_palette("colorblind")
COLOURS = [_PALETTE[place] for place in (0, 3, 2, 4, 1, 9, 5, 7)]
INK, FAINT, BAND = "#222222", "#666666", "#dcebdc"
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
    return literal(name.replace("_", " "))


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).lower() if str(value) in ("True", "False") else str(value)


def naming(labels: Mapping[str, Any]) -> str:
    """`builder, chips 40`: a bot or a key speaks for itself, and a knob needs its name."""
    return literal(
        ", ".join(
            shown(value)
            if name in (CANDIDATE, "bot", "card", "contract", "mechanic")
            else f"{name} {shown(value)}"
            for name, value in labels.items()
        )
    )


def canvas(ax: Axes | None, size: tuple[float, float] = (7.2, 4.4)) -> Axes:
    if ax is None:
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise InputError(f"ax must be a matplotlib Axes, not {brief(ax)}.")
    sns.despine(ax=ax)
    ax.set_axisbelow(True)
    return ax


def tall(rows: int) -> tuple[float, float]:
    """A figure's size for a list of this many rows."""
    return 7.6, min(max(2.6, 1.7 + 0.3 * rows), 60)


def heading(ax: Axes, title: str, *notes: str) -> None:
    """A title, over a line or two that say what was measured and how sure it is."""
    figure: Any = ax.get_figure()
    inches = figure.get_figwidth() * ax.get_position().width
    labels = max((len(tick.get_text()) for tick in ax.get_yticklabels()), default=0)
    lines = textwrap.wrap(" ".join(filter(None, notes)), max(int(inches * 17 - labels * 1.1), 40))
    ax.set_title(
        title[:1].upper() + title[1:], loc="left", fontweight="bold", pad=8 + 11 * len(lines)
    )
    ax.annotate(
        "\n".join(lines),
        (0, 1),
        xycoords="axes fraction",
        xytext=(0, 5),
        textcoords="offset points",
        va="bottom",
        fontsize=8.5,
        color=FAINT,
    )


def sureness(level: float, deals: Iterable[int], together: bool = False) -> str:
    kind = "simultaneous intervals" if together else "intervals"
    return f"{level * 100:g}% {kind}, {max(deals, default=0):,} deals."


def percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1))


def errors(table: Any) -> Any:
    """The two arms of each row's error bar."""
    return [
        (table["estimate"] - table["low"]).clip(lower=0).replace(np.inf, 0).fillna(0),
        (table["high"] - table["estimate"]).clip(lower=0).replace(np.inf, 0).fillna(0),
    ]


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], *, beside: bool = False) -> None:
    # Passed by hand, as matplotlib hides any label that starts with an underscore.
    if entries:
        handles, labels = zip(*entries[:24], strict=True)
        place: Any = (
            {"loc": "upper left", "bbox_to_anchor": (1, 1)} if beside or len(entries) > 4 else {}
        )
        ax.legend(
            handles,
            [f" {label}" for label in labels],
            edgecolor="none",
            framealpha=0.9,
            fontsize=9,
            **place,
        )
