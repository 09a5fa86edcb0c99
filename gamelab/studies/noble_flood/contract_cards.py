"""A contract's card, and the card that explains the icons. The axes' units are millimetres."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from gamelab.charts import fonts
from gamelab.games.noble_flood.contracts import ANYWHERE, BLOCK, CORNERS, LINE, PATH, WHOLE_LINE
from gamelab.games.noble_flood.wording import Filled, text_of
from gamelab.studies.noble_flood.contract_icons import Mark, arranged, icon
from gamelab.studies.noble_flood.playing_cards import FONT, HEIGHT, INK, WIDTH, Pen

MET, FAILED = "#1c6b45", "#a3262b"

_POINTS_PER_MM = 72 / 25.4
_TEXT_WIDTH = WIDTH - 11
_GLUE = "\N{NO-BREAK SPACE}"

_KEY = (
    (ANYWHERE, 2, "Anywhere on the map."),
    (PATH, 3, "A path: each card shares an edge with the last. It may turn."),
    (LINE, 2, "One row or column. Gaps and other cards do not matter."),
    (WHOLE_LINE, 2, "A row or column with no other kind of card in it."),
    (BLOCK, 4, "A block, either way up, with the cards in any order."),
    (CORNERS, 4, "Corners of the smallest rectangle that holds the map."),
)


def _write(pen: Pen, text: str, size: float, width: float, lines: int = 1, **style: Any) -> None:
    """Real text, so that a PDF can be searched. It wraps, then shrinks, to fit `width`."""
    font = FontProperties(family=FONT, size=size, weight=style.get("weight", "normal"))
    families = [FONT, *fonts.fallbacks([(text, font)])]
    font.set_family(families)

    def span(rows: list[str]) -> float:
        widths = (text_to_path.get_text_width_height_descent(row, font, False)[0] for row in rows)
        return max(widths) / _POINTS_PER_MM

    if lines > 1:  # a list in brackets stays on one line, and so does the usual ending
        text = re.sub(
            r"\([^()]{,24}\)|on the map\.$", lambda found: found[0].replace(" ", _GLUE), text
        )
    rows = [text]
    for letters in range(int(2.2 * width * _POINTS_PER_MM / size), 8, -1) if lines > 1 else ():
        if len(narrower := textwrap.wrap(text, letters)) > lines and rows != [text]:
            break
        if span(rows := narrower) <= width:
            break
    size *= min(1, width / span(rows), lines / len(rows))
    style = {"ha": "center", "va": "center", "color": INK, "linespacing": 1.3, **style}
    x, y = pen.place.transform((0, 0))
    pen.ax.text(
        x,
        y,
        "\n".join(rows).replace(_GLUE, " "),
        size=size,
        family=families,
        parse_math=False,
        **style,
    )


def _border(pen: Pen) -> None:
    pen.box(WIDTH - 6, HEIGHT - 6, 2.5, facecolor="none", edgecolor="#c4c8cf", lw=0.6)


def contract_card(pen: Pen, card: Filled, penalty: int) -> None:
    _border(pen)
    _write(pen.at(0, 37.5), card.contract.title, 10.5, _TEXT_WIDTH, weight="bold")
    icon(pen.at(0, 18), card)
    _write(pen.at(0, -11.5), text_of(card), 9.5, _TEXT_WIDTH, lines=5)
    stakes = (
        (f"+{card.contract.points}", "met", MET),
        (f"−{penalty}" if penalty else "0", "failed", FAILED),
    )
    for side, (points, when, colour) in zip((-13.5, 13.5), stakes, strict=True):
        pen.at(side, -32.5).box(24, 13, 2, facecolor="none", edgecolor=colour, lw=1)
        _write(pen.at(side, -31.2), points, 19, 21, weight="bold", color=colour)
        _write(pen.at(side, -36.6), when, 6.5, 21, color=colour)


def key_card(pen: Pen, places: Collection[int]) -> None:
    """It explains a shape only if one of the contracts' `places` is that shape."""
    _border(pen)
    _write(pen.at(0, 37.5), "Noble Flood, by Pandaqi", 7.5, _TEXT_WIDTH, weight="bold")
    shown = (row for row in _KEY if row[0] < BLOCK or row[0] in places)
    rows = [([Mark()] * count, where, text) for where, count, text in shown]
    step = 74 / (len(rows) + 1)
    letters = "A letter is any one number, a shape any one suit. Different ones differ."
    for place, (marks, where, text) in enumerate([*rows, ([Mark("n", "★")], ANYWHERE, letters)]):
        row = pen.at(0, 34.4 - step * (place + 0.5))
        arranged(row.at(-17, 0), marks, where, 19, step - 1.5)
        _write(row.at(-5.5, 0), text, 6.5, 30, lines=4, ha="left")
