"""What a review found."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any

import pandas as pd
import scipy

from gamelab.analysis.background import Background
from gamelab.analysis.display import ENDS
from gamelab.inputs.errors import InputError, whole
from gamelab.reports.page import Page
from gamelab.reviews.page import opening, page_of
from gamelab.runs.replay import Replay

FLAW, UNSURE, SOUND = "flaw", "unsure", "sound"
# A flaw of an earlier kind spoils more of the game.
KINDS = ("rules", "ending", "length", "seats", "faction", "strategy", "target", "card", "skill")
COLUMNS = ["kind", "subject", "verdict", "estimate", "low", "high", "sentence", "repair"]


@dataclass
class Finding:
    kind: str
    subject: str
    verdict: str
    sentence: str
    figure: Sequence[float] = (nan, nan, nan)  # an estimate, and the ends of its interval
    limit: str = ""  # in words, what it would take to be a flaw
    size: float = 1.0  # in limits, to rank flaws of one kind
    is_minor: bool = False  # whatever its kind
    game: Callable[[], Replay] | None = None  # that shows it
    aim: dict[str, Any] | None = None  # targets for the tuner, under which it would be sound
    knobs: dict[str, Any] = field(default_factory=dict)  # of the rules that it was found under
    repair: dict[str, Any] | None = None
    remedy: str = ""  # the repair and its confirmation, in words; or why there is none

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.subject

    @property
    def rank(self) -> tuple[Any, ...]:
        verdict = (FLAW, UNSURE, SOUND).index(self.verdict)
        return verdict, self.is_minor, KINDS.index(self.kind), -self.size

    def __str__(self) -> str:
        return f"{self.sentence} {self.remedy}".strip()


def figure_in(row: Any) -> list[float]:
    return [row[end] for end in ENDS]


def share_of(hits: pd.Series, level: float) -> dict[str, float]:
    """Of some games, with an exact interval."""
    count, games = int(hits.sum()), max(len(hits), 1)
    low, high = scipy.stats.binomtest(count, games).proportion_ci(level)
    return {"estimate": count / games, "low": low, "high": high}


def verdict_of(low: float, high: float, limit: float) -> str:
    """Of a figure that is a flaw above a limit."""
    return FLAW if low > limit else SOUND if high <= limit else UNSURE


@dataclass(repr=False)
class Review:
    """What `review` found. `gl.report` makes a page of it."""

    background: Background
    found: list[Finding] = field(default_factory=list)
    # The main figures for each level of play, from random moves to the best.
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    cards: pd.DataFrame | None = None  # from `gl.card_report`, for a game with a sheet
    interrupted: bool = False
    doubt: str = ""  # why the strong play cannot be trusted, if it cannot
    drawings: list[Callable[[], Any]] = field(default_factory=list)

    @property
    def ranked(self) -> list[Finding]:
        return sorted(self.found, key=lambda one: one.rank)

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each finding: the flaws, worst first, and then the unsure and the sound."""
        rows = [
            vars(one) | dict(zip(ENDS, one.figure, strict=True), sentence=str(one))
            for one in self.ranked
        ]
        return pd.DataFrame(rows, columns=[*COLUMNS, "limit"])

    def replay(self, row: int = 0) -> Replay:
        """A game that shows a flaw. It prints as a transcript.

        Args:
            row: The flaw's row in `findings`, from 0.
        """
        finding = self.ranked[whole("row", row, 0, len(self.found) - 1)]
        if finding.game is None:
            raise InputError(f"No one game shows this finding: {finding.sentence}")
        return finding.game()

    def page(self) -> Page:
        return page_of(self)

    def __repr__(self) -> str:
        wrap = textwrap.TextWrapper(100, subsequent_indent="  ", break_on_hyphens=False).fill
        counts = ", ".join(
            f"{sum(one.verdict == verdict for one in self.found)} {verdict}"
            for verdict in (UNSURE, SOUND)
        )
        return "\n".join([*map(wrap, opening(self)), f"Other findings: {counts}."])
