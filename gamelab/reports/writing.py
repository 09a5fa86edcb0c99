"""`gl.report`, for each thing that makes a report."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, SupportsInt, runtime_checkable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab.analysis.background import kept_with
from gamelab.analysis.question import KEYS, checked_notes
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.tuning import Tuning
from gamelab.analysis.written import Metrics
from gamelab.engine.registry import offered
from gamelab.inputs.errors import InputError, brief
from gamelab.reports import of_scorecard, of_tuning
from gamelab.reports.of_run import RunReport
from gamelab.reports.page import Page, checked_path, own_figures, own_replays
from gamelab.runs.replay import Replay


@runtime_checkable
class Reportable(Protocol):
    """Such as a review, which is built on reports and so cannot be named here."""

    def page(self) -> Page: ...


def report(
    run: Run | Tuning | pd.DataFrame,
    path: str | Path,
    *,
    metrics: Metrics = None,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    baseline: Mapping[str, object] | None = None,
    targets: Mapping[str, object] | None = None,
    notes: str | None = None,
    figures: Sequence[Axes | Figure] | Mapping[str, Axes | Figure] | None = None,
    replays: Sequence[Replay | SupportsInt] | Mapping[str, Replay | SupportsInt] | None = None,
    cards: pd.DataFrame | bool | None = None,
    budget: int | None = None,
) -> Path:
    """Write one HTML file that opens with its conclusion in words, and return its path.

    A run of an experiment file takes what is not given here from the file's `[report]` table.

    Args:
        run: A run; or what `gl.review`, `gl.tune`, `Run.scorecard` or `gl.score_contracts` returns,
            which take only `notes`, `figures` and `replays`.
        path: The `.html` file to write.
        metrics: Those that answer the question, as `summary` takes them. The default is the game's
            first. All the others are listed at the end.
        by: Split on `bot`, `opponent`, `seat`, `mirror`, `bot_0`, ..., a key, a count or `end`.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        baseline: The knob values, bot or seat to compare with. By default each varied knob is
            compared in turn.
        targets: Each metric's goals, as `gl.tune` takes them. The default is any band that the game
            declares for `metrics`.
        notes: Your own words, as plain text. A blank line starts a paragraph.
        figures: Your own charts: a list, or a dict by caption.
        replays: Games to show move by move, as replays or game ids: a list, or a dict by caption.
        cards: A table from `gl.card_report`, or False for none. By default, a game whose sheet has
            a `key` gets a quick one, which plays more games and seeks no fair costs.
        budget: Where a target's verdict is unsure, play that setting for this many times its deals
            and, if need be, its learner's trainings. The default is 4, and 1 plays no more.
    """
    given = {name: value for name, value in locals().items() if name in KEYS and value is not None}
    path = checked_path(path)
    page = RunReport(run, given).whole() if isinstance(run, Run) else _page_of(run, given)
    page.write(path)
    return path


def _page_of(found: object, given: dict[str, Any]) -> Page:
    background = kept_with(found)
    if isinstance(found, Reportable):
        page = found.page()
    elif isinstance(found, Tuning):
        page = of_tuning.page_of(found)
    elif isinstance(found, pd.DataFrame) and "scopes" in found.attrs:
        page = of_scorecard.page_of(found)
    elif background and (own := offered(background.family, "table_report", None)):
        page = own(found)
    else:
        raise InputError(
            "A report needs a run, a review, a tuning, or the table that scorecard or "
            "score_contracts returns, not "
            f"{'another table' if isinstance(found, pd.DataFrame) else brief(found)}."
        )
    page.notes = checked_notes(given.pop("notes", None))
    page.figures = own_figures(given.pop("figures", None))
    page.replays += own_replays(given.pop("replays", None), None)
    if given:
        raise InputError(f"Only the report of a run takes {' or '.join(given)}.")
    return page
