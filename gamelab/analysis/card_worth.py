"""What one copy of each card is worth, from games in which chance chose who got which."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis.intervals import each_of
from gamelab.analysis.trainings import student

_CLUSTERS = 40  # of deals, at least
_FEWEST = 5  # lotteries, roughly, for a card to have a worth at all
_FOR_A_TREND = 4  # cards
_SUGGESTIVE = 3.0  # standard errors


@dataclass(frozen=True)
class Luck:
    """A row for each seat of some games. The sparse matrices have a column for each card."""

    luck: scipy.sparse.csr_array  # copies that chance gave the seat, less those that it was due
    copies: scipy.sparse.csr_array  # that it took or drew, by chance or not
    result: np.ndarray  # a win or a score, less what is usual for its seat and match-up
    deal: np.ndarray
    trainings: int

    def only(self, rows: np.ndarray) -> "Luck":
        parts = self.luck, self.copies, self.result, self.deal
        return Luck(*(part[rows] for part in parts), self.trainings)  # type: ignore[call-arg]


def effects(games: Luck, level: float) -> pd.DataFrame:
    """By least squares on the luck, which nothing else can go with. Only cards of one `group` ever
    met in a lottery, so only they can be compared. The `margin`s all hold together."""
    luck = games.luck
    gram = (luck.T @ luck).toarray()
    weights = gram.diagonal()
    _, group = scipy.sparse.csgraph.connected_components(np.abs(gram) > 1e-9)
    # Each is measured from its group's mean, in which a rare and noisy card counts for little.
    shares = (group[:, None] == group) * weights
    centring = np.eye(len(group)) - shares / np.maximum(shares.sum(1, keepdims=True), 1e-9)
    solver = centring @ np.linalg.pinv(gram, rcond=1e-7, hermitian=True)
    effect = solver @ (luck.T @ games.result)
    residual = games.result - luck @ effect
    is_known = weights >= _FEWEST / 2
    level = each_of(level, int(is_known.sum()))
    usual = residual.std() * np.sqrt(np.einsum("ij,jk,ik->i", solver, gram, solver).clip(0))
    margins = [usual * scipy.special.ndtri((1 + level) / 2)]
    for clusters in {_CLUSTERS, games.trainings} - {0, 1}:
        where = games.deal % clusters, np.arange(len(residual))
        sums = scipy.sparse.csr_array((residual, where), (clusters, len(residual))) @ luck
        error = np.linalg.norm(solver @ sums.toarray().T, axis=1)
        margins.append(error * math.sqrt(clusters / (clusters - 1)) * student(clusters, level))
    table = pd.DataFrame({"effect": effect, "margin": np.max(margins, 0), "group": group})
    return table[is_known]


def typical(effect: pd.Series, cost: pd.Series) -> pd.Series:
    """For each card, the effect of a typical one at its cost, which a few faulty cards barely move.

    A dearer card may do more, as whoever can afford it has earned more. It is never due less.
    """
    known, slope = cost.notna(), 0.0
    if known.sum() >= _FOR_A_TREND and cost.nunique() > 1:
        slope = max(scipy.stats.theilslopes(effect[known], cost[known]).slope, 0.0)
    trend = slope * cost.fillna(cost.median()).fillna(0)
    return trend + (effect - trend).median()


def likely_pairs(games: Luck, most: int) -> list[tuple[int, int]]:
    """The cards that seats did best to have together, beside what each gave alone. This is only
    observed, so it says where to experiment."""
    copies = games.copies.astype(np.float32).toarray()
    copies -= copies.mean(0)
    alone = np.linalg.lstsq(copies.T @ copies, copies.T @ games.result, rcond=1e-6)[0]
    weighted = copies * (games.result - copies @ alone).astype(np.float32)[:, None]
    together = weighted.T @ copies
    error = np.sqrt(np.square(weighted, out=weighted).T @ np.square(copies, out=copies))
    scores = np.triu(together / np.maximum(error, 1e-6), 1)
    best = np.argsort(-scores, axis=None)[:most]
    return [divmod(int(at), len(scores)) for at in best if scores.flat[at] > _SUGGESTIVE]
