"""A report's parts, and the one HTML file that holds them."""

import base64
import io
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from gamelab.analysis import strength
from gamelab.analysis.background import Background
from gamelab.analysis.display import spaced, value_text
from gamelab.analysis.run import Run
from gamelab.charts import fonts
from gamelab.charts.card_report import who_played
from gamelab.inputs.errors import Caution, InputError, brief, listed
from gamelab.inputs.files import as_path, refuse_overwriting, write_file
from gamelab.reports.cards import columns_of
from gamelab.reports.controls import library
from gamelab.reports.sentences import Finding, some_of
from gamelab.runs.replay import Replay

_MAX_ROWS = 2000
_MOST_CHANGES = 8  # in a sentence; the page lists the rest further down
_DPI = 110


def _columns_of_words(rows: pd.DataFrame) -> list[bool]:
    """Which hold sentences, and so are set from the left."""
    is_long = rows.head(_MAX_ROWS).map(lambda cell: isinstance(cell, str) and len(cell) > 30)
    return is_long.astype(bool).any().tolist()


_PAGES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
_PAGES.filters |= {"commas": "{:,}".format, "spaced": spaced}
_PAGES.filters |= {"shown": lambda cell: "" if pd.isna(cell) else value_text(cell)}
_PAGES.filters |= {"paragraphs": lambda text: re.split(r"\n\s*\n", text.strip())}
_PAGES.tests["off_default"] = lambda knob: knob[2] not in ("", knob[1])
_PAGES.globals |= {"library": library, "who_played": who_played, "columns_of": columns_of}
_PAGES.globals |= {"columns_of_words": _columns_of_words}
_PAGES.globals |= {"most_rows": _MAX_ROWS, "most_changes": _MOST_CHANGES}


class Picture(NamedTuple):
    about: str  # its title, or else why it could not be drawn
    png: str = ""  # in base 64
    width: int = 0
    caption: str = ""


@dataclass
class Page:
    """What every report has. `template` may add to it, from `more`."""

    title: str
    findings: list[Finding]
    background: Background
    tables: dict[str, pd.DataFrame]  # the figures behind the findings, as text
    drawings: list[Callable[[], Axes]]
    cautions: list[str] = field(default_factory=list)
    level: float = 0.95
    # What was found and what to do, in a few sentences. It opens the page, with the first in bold.
    conclusion: list[str] = field(default_factory=list)
    notes: str = ""
    figures: list[Picture] = field(default_factory=list)  # the user's own
    replays: list[tuple[str, str]] = field(default_factory=list)
    template: str = "page.html"
    more: dict[str, Any] = field(default_factory=dict)

    @property
    def all_findings(self) -> list[Finding]:
        """After what sets the candidates apart."""
        each = self.background.differences.items()
        said = [f"{pair}: {some_of(changes, _MOST_CHANGES)}." for pair, changes in each]
        return [Finding("What differs", said), *self.findings] if said else self.findings

    @property
    def sureness(self) -> str:
        who = "Bots played these games, not people"
        if self.background.has_people:
            who = "People played some or all of these games"
        return (
            f"{who}. A range in brackets is a {self.level * 100:g}% interval: "
            "how far luck may have moved the figure."
        )

    def __str__(self) -> str:
        """For a terminal."""
        opening = filter(None, ["\n".join(self.conclusion), self.notes])
        said = [*opening, *map(str, self.all_findings), self.sureness, *self.cautions]
        wrap = textwrap.TextWrapper(100, subsequent_indent="  ", break_on_hyphens=False).fill
        paragraphs = ("\n".join(map(wrap, text.splitlines())) for text in said)
        tables = (f"{name}\n{rows.to_string(index=False)}" for name, rows in self.tables.items())
        return "\n\n".join([self.title, *paragraphs, *tables])

    def write(self, path: Path) -> None:
        with warnings.catch_warnings(action="ignore", category=Caution):  # the page has them
            charts = [drawn(draw) for draw in self.drawings]
        text = _PAGES.get_template(self.template).render(page=self, charts=charts, **self.more)
        write_file(path, strength.in_words(text), ".html")


def checked_path(given: object) -> Path:
    """Before any games are played for it."""
    path = as_path("A report", given)
    refuse_overwriting(path, ".html", b"<!doctype html>")
    if re.fullmatch(r"\.(?!x?html?$)[a-z]+", suffix := path.suffix.lower()):
        how = " To make a PDF, open it in a browser and print it." if suffix == ".pdf" else ""
        raise InputError(
            f"A report is a web page, so name it {path.stem}.html, not {path.name}.{how}"
        )
    return path


def drawn(draw: Callable[[], Axes]) -> Picture:
    try:
        ax = draw()
    except InputError as error:  # an unfinished run may have nothing yet for one chart
        return Picture(str(error))
    picture = _picture(ax)
    plt.close(ax.figure.figure)
    return picture


def _picture(chart: Axes | FigureBase, caption: str = "") -> Picture:
    figure, png = chart.figure.figure, io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI)
    titles = (ax.get_title(side) for ax in figure.axes for side in ("left", "center"))
    about = next(filter(None, [caption, figure.get_suptitle(), *titles]), "A figure")
    data = base64.b64encode(png.getvalue()).decode()
    return Picture(about.replace(r"\$", "$"), data, round(figure.get_figwidth() * _DPI), caption)


def _captioned(given: object) -> list[tuple[str, Any]]:
    """One thing, a list, or a mapping from captions to things."""
    if isinstance(given, Mapping):
        return [(str(caption), thing) for caption, thing in given.items()]
    return [("", thing) for thing in listed(given)]


def own_figures(given: object) -> list[Picture]:
    found = []
    for caption, chart in _captioned(given):
        if not isinstance(chart, Axes | FigureBase):
            raise InputError(
                f"figures takes matplotlib figures, or Axes such as gl.plot returns, not "
                f"{brief(chart)}."
            )
        fonts.cover(chart.figure)
        found.append(_picture(chart, caption))
    return found


def own_replays(given: object, run: Run | None) -> list[tuple[str, str]]:
    found = []
    for caption, game in _captioned(given):
        if isinstance(game, Replay):
            found.append((caption, str(game)))
        elif run is None:
            raise InputError(f"With no run to find {brief(game)} in, give run.replay(game_id).")
        else:
            found.append((caption, str(run.replay(game))))
    return found
