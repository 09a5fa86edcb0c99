"""Drawing cards. Lengths are in the axes' units, which a sheet makes millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from gamelab.engine.cards import RANKS, SUIT_SYMBOLS, rank, suit

WIDTH, HEIGHT = 63.5, 88.9  # poker size
MM_PER_INCH = 25.4

INK, FAINT, BACK = "#1d1f24", "#7b8089", "#35507a"
SUIT_COLOURS = ("#c0262d", "#c0262d", INK, INK)

FONT = "DejaVu Sans"  # it comes with matplotlib, and has the suits

_SIDES = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_SIX = [*_SIDES, (-1, 0), (1, 0)]
_EIGHT = [(x, y) for x in (-1, 1) for y in (-1, -1 / 3, 1 / 3, 1)]
_PIPS: dict[int, Sequence[tuple[float, float]]] = {
    2: [(0, -1), (0, 1)],
    3: [(0, -1), (0, 0), (0, 1)],
    4: _SIDES,
    5: [*_SIDES, (0, 0)],
    6: _SIX,
    7: [*_SIX, (0, 0.5)],
    8: [*_SIX, (0, 0.5), (0, -0.5)],
    9: [*_EIGHT, (0, 0)],
    10: [*_EIGHT, (0, 2 / 3), (0, -2 / 3)],
}


@dataclass(frozen=True)
class Pen:
    """Draws round an origin, at a scale and a tilt. Its lettering scales with the drawing."""

    ax: Axes
    place: Affine2D = field(default_factory=Affine2D)

    def at(self, x: float, y: float, scale: float = 1, tilt: float = 0) -> "Pen":
        moved = Affine2D().scale(scale).rotate_deg(tilt).translate(x, y)
        return Pen(self.ax, Affine2D((moved + self.place).get_matrix()))

    def add(self, patch: Patch) -> None:
        patch.set_transform(self.place + self.ax.transData)
        patch.set_clip_on(False)
        self.ax.add_artist(patch)

    def box(self, width: float, height: float, corner: float, **style: Any) -> None:
        shape = f"round,pad=0,rounding_size={corner}"
        self.add(FancyBboxPatch((-width / 2, -height / 2), width, height, boxstyle=shape, **style))

    def glyphs(self, text: str, size: float, colour: str, most: float = 1e9) -> None:
        """Centred lettering, shrunk if it would be wider than `most`."""
        path, width = _outline(text)
        fit = Affine2D().scale(min(size, most / width))
        self.add(PathPatch(fit.transform_path(path), facecolor=colour, linewidth=0))


@lru_cache(maxsize=256)
def _outline(text: str) -> tuple[Path, float]:
    """Lettering of size 1, centred on its ink, and its width."""
    path = TextPath((0, 0), text, size=1, prop=FontProperties(family=FONT, weight="bold"))
    ink = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY]
    low, high = ink.min(0), ink.max(0)
    return Affine2D().translate(*-(low + high) / 2).transform_path(path), high[0] - low[0]


def blank_sheet(width: float, height: float) -> tuple[Figure, Pen]:
    """A figure of this size in millimetres, and a pen at its bottom left corner."""
    figure = Figure(figsize=(width / MM_PER_INCH, height / MM_PER_INCH), facecolor="white")
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    ax.set_axis_off()
    return figure, Pen(ax)


def playing_card(pen: Pen, card: int) -> None:
    """A full-size face, with no outline: a sheet is cut along its marks."""
    name, symbol, colour = RANKS[rank(card) - 1], SUIT_SYMBOLS[suit(card)], SUIT_COLOURS[suit(card)]
    for tilt in (0, 180):
        corner = pen.at(0, 0, tilt=tilt).at(-WIDTH / 2 + 8, HEIGHT / 2 - 9)
        corner.glyphs(name, 8.5, colour, most=8.5)
        corner.at(0, -8).glyphs(symbol, 7.5, colour)
    for x, y in _PIPS.get(rank(card), ()):
        pen.at(11.5 * x, 25 * y, tilt=180 if y < 0 else 0).glyphs(symbol, 13.5, colour)
    if rank(card) == 1:
        pen.glyphs(symbol, 38, colour)
    elif rank(card) not in _PIPS:
        pen.at(0, 11).glyphs(name, 26, colour)
        pen.at(0, -15).glyphs(symbol, 22, colour)


def small_card(pen: Pen, card: int | None) -> None:
    """A card as it lies on a map, filling most of a 1 x 1.3 cell. None is face down."""
    pen.box(0.92, 1.22, 0.08, facecolor=BACK if card is None else "white", edgecolor=FAINT, lw=0.8)
    if card is None:
        pen.box(0.72, 1.02, 0.05, facecolor="none", edgecolor="white", lw=0.8)
        return
    colour = SUIT_COLOURS[suit(card)]
    pen.at(0, 0.25).glyphs(RANKS[rank(card) - 1], 0.48, colour)
    pen.at(0, -0.25).glyphs(SUIT_SYMBOLS[suit(card)], 0.55, colour)
