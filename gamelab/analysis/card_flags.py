"""What a card's figures say of it, and its place in the ranking."""

import math
from typing import Any

import numpy as np
import pandas as pd
import scipy

ALWAYS, CROWDED, TRAP = "always right", "crowded out", "a trap"
NEVER, UNOFFERED = "never right", "never offered"
TOO_POOR = (TRAP, NEVER, UNOFFERED)
_ORDER = (ALWAYS, "", CROWDED, *TOO_POOR)
MEANINGS = {
    ALWAYS: "a copy is worth far more than the other cards are, for its cost.",
    CROWDED: "it is sound once the cards that are always right have their fair costs.",
    TRAP: "a copy is worth far less than the others, and players do better when denied it.",
    NEVER: "a copy is worth far less than the others, even to a learner that is made to use it.",
    UNOFFERED: "nobody in the run could ever choose it.",
}

# A limit lies beyond the usual spread by enough to matter. Each has the share of sheets that would
# have a card outside that spread, were it normal, and how much matters. A poor card can be no worse
# than a blank, and has more tests to pass, so its limit is the nearer.
_LIMITS = {"least": (0.3, -0.02), "most": (0.075, 0.03)}
# These, and what matters, are in a `unit` of twice the standard deviation of results.
_GLARING, _MISSED, SYNERGY = 0.15, 0.01, 0.015
_FEW = 6  # cards, which cannot show what spread is usual
_SELDOM = 0.2  # of players
_KEPT, _OUTLYING = 0.75, 2.25


def spread(worth: np.ndarray) -> float:
    """The standard deviation of all but the outliers: a trimmed estimate, then reweighted."""
    sizes = np.sort(np.abs(worth))
    kept = sizes[: max(int(_KEPT * len(sizes)), 1)]
    share = len(kept) / len(sizes)
    shrinkage = scipy.special.chdtr(3, scipy.special.chdtri(1, 1 - share)) / share
    rough = math.sqrt(np.mean(kept**2) / shrinkage)
    return math.sqrt(np.mean(sizes[sizes <= _OUTLYING * rough] ** 2))


def limits(worth: np.ndarray, error: np.ndarray, unit: float) -> dict[str, float]:
    """The `least` and the `most` that a sound card among these may be worth. What is only the
    `error` of measuring them is no part of their spread."""
    worth = np.sqrt(np.maximum(worth**2 - error**2, 0))
    found = {}
    for side, (sheets, matters) in _LIMITS.items():
        usual = spread(worth) * -scipy.special.ndtri(sheets / max(len(worth), 2 * _FEW))
        limit = min(usual + abs(matters) * unit, _GLARING * unit if len(worth) < _FEW else math.inf)
        found[side] = math.copysign(limit, matters)
    return found


def leans(table: pd.DataFrame) -> pd.Series:
    """1 for too good and -1 for too poor: past a limit, and surely past half of it. Half is enough
    for a card that hardly anyone chooses."""
    good = (table["worth"] > table["most"]) & (table["worth_low"] > table["most"] / 2)
    is_shunned = table.get("chosen_high", 1) < _SELDOM
    poor = ((table["worth"] < table["least"]) | is_shunned) & (
        table["worth_high"] < table["least"] / 2
    )
    return good.astype(int) - poor


def is_cleared(row: pd.Series, worth: float) -> bool:
    """Whether a second look finds a card within its limit, and at under half of that limit or of
    the `worth` that it was suspected for. A poor card is not cleared by a bot that shuns it too."""
    if worth < 0 and row.get("chosen_high", 1) < _SELDOM and row["worth_high"] < 0:
        return False
    limit = row["most" if worth > 0 else "least"]
    return row["worth"] / limit < 1 and min(row["worth"] / limit, row["worth"] / worth) < 1 / 2


def is_missed(loss_low: Any, unit: float) -> Any:
    """Such a card has its moments, however little a copy taken at random is worth."""
    return loss_low > _MISSED * unit


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    def place(card: str) -> tuple[Any, ...]:
        flag, worth, offered = table.loc[card, ["flag", "worth", "offered"]]
        return _ORDER.index(flag), math.inf if math.isnan(worth) else -worth, -offered, card

    return table.loc[sorted(table.index, key=place)]
