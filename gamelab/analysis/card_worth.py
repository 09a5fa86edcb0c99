"""What one copy of each card is worth, from games in which chance chose who got which.

A seat's result is regressed on its luck with each card, which nothing else can go with.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis.intervals import each_of
from gamelab.analysis.trainings import normal, student

_CLUSTERS = 40  # of deals
_LENT = 10  # degrees of freedom, to each card's variance from the others'
_FEWEST = 5  # lotteries, roughly, for a card to have a worth at all
_FOR_A_TREND = 4  # cards
_ONE_IN = 6  # cards may be faulty
_SUGGESTIVE = 3.0  # standard errors


@dataclass(frozen=True)
class Luck:
    """A row for each seat of some games. The sparse matrices have a column for each card."""

    luck: scipy.sparse.csr_array  # copies that chance gave the seat, less those that it was due
    copies: scipy.sparse.csr_array  # that it took or drew, by chance or not
    result: np.ndarray  # a win or a score, less what is usual for its seat and match-up
    deal: np.ndarray
    faction: np.ndarray
    trainings: int
    usual: float  # the mean of the results, before that was taken off

    def of(self, faction: str | None) -> "Luck":
        if faction is None:
            return self
        rows = self.faction == faction
        parts = {name: part[rows] for name, part in vars(self).items() if hasattr(part, "shape")}
        return replace(self, **parts)


def _least_squares(
    games: Luck, columns: scipy.sparse.csr_array, contrasts: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """Some contrasts of the coefficients, and their margins. Those are the widest of three ways
    to work them out, as a rare card has few clusters, and a learner's trainings differ. Trainings
    are few, so each variance is moderated towards what all the contrasts show (Smyth, 2004)."""
    gram = (columns.T @ columns).toarray()
    inverse = np.linalg.pinv(gram, rcond=1e-9, hermitian=True)
    coefficients = inverse @ (columns.T @ games.result)
    residual, solver = games.result - columns @ coefficients, contrasts @ inverse
    if not len(contrasts):
        return np.zeros(0), np.zeros(0)
    usual = residual.std() * np.sqrt(np.einsum("ij,ij->i", solver, contrasts).clip(0))
    margins = [usual * normal(level)]
    for clusters in {_CLUSTERS, games.trainings} - {0, 1}:
        where = games.deal % clusters, np.arange(len(residual))
        sums = scipy.sparse.csr_array((residual, where), (clusters, len(residual))) @ columns
        freedom, lent = clusters - 1, min(_LENT, (len(usual) - 1) * (clusters - 1))
        own = np.square(solver @ sums.toarray().T).sum(1) * clusters / freedom
        pooled = usual**2 * np.mean(own / np.maximum(usual**2, 1e-30))
        variance = (freedom * own + lent * pooled) / (freedom + lent)
        margins.append(np.sqrt(variance) * student(clusters + lent, level))
    return contrasts @ coefficients, np.max(margins, 0)


def effects(games: Luck, level: float) -> pd.DataFrame:
    """By column, where there is enough to go on. Only cards of one `group` ever met in a lottery,
    so only they can be compared. The margins all hold together."""
    gram = (games.luck.T @ games.luck).toarray()
    _, group = scipy.sparse.csgraph.connected_components(np.abs(gram) > 1e-9)
    # Each is measured from its group's mean, in which a rare and noisy card counts for little.
    shares = (group[:, None] == group) * gram.diagonal()
    centring = np.eye(len(group)) - shares / np.maximum(shares.sum(1, keepdims=True), 1e-9)
    known = np.flatnonzero(gram.diagonal() >= _FEWEST / 2)
    effect, margin = _least_squares(games, games.luck, centring[known], each_of(level, len(known)))
    error = games.result.std() / np.sqrt(gram.diagonal()[known])  # at least
    figures = {"effect": effect, "margin": margin, "error": error, "group": group[known]}
    return pd.DataFrame(figures, known)


def over_typical(effect: pd.Series, cost: pd.Series, peers: Sequence[str]) -> pd.Series:
    """Each effect, less that of a typical peer at the same cost.

    A dearer card may do more, as whoever can afford it has earned more. It is never due less. The
    line is fitted again without the cards furthest from it, so that faulty ones do not tilt it.
    """
    filled, kept = cost.fillna(cost.mean()).fillna(0), cost[[*peers]].dropna().index
    over = effect - effect[[*peers]].median()
    for _ in range(2):
        if len(kept) >= _FOR_A_TREND and cost[kept].nunique() > 1:
            over = effect - filled * max(scipy.stats.theilslopes(effect[kept], cost[kept]).slope, 0)
            over -= over[[*peers]].median()
            kept = over[kept].abs().nsmallest(len(kept) - len(kept) // _ONE_IN).index
    return over


def likely_pairs(games: Luck, most: int) -> list[tuple[int, int]]:
    """The cards that seats did best to have together, beside what each gave alone. This is only
    observed, so it says where to experiment."""
    copies = games.copies.astype(np.float32).toarray()
    copies -= copies.mean(0)
    result = games.result.astype(np.float32)
    alone = np.linalg.lstsq(copies.T @ copies, copies.T @ result, rcond=1e-5)[0]
    weighted = copies * (result - copies @ alone)[:, None]
    together = weighted.T @ copies
    error = np.sqrt(np.square(weighted, out=weighted).T @ np.square(copies, out=copies))
    scores = np.triu(together / np.maximum(error, 1e-3), 1)
    best = np.argsort(-scores, axis=None)[:most]
    return [divmod(int(at), len(scores)) for at in best if scores.flat[at] > _SUGGESTIVE]


def synergies(
    games: Luck, pairs: Sequence[tuple[int, int]], level: float, are_wins: bool
) -> list[tuple[float, float]]:
    """What luck with both cards of a pair adds to luck with each, and margins that hold together.

    More copies may be worth less each, which the squares take up. A win rate curves too, so that
    two good cards seem to help an underdog more than each does. That much is taken off.
    """
    luck, count = games.luck.tocsc(), games.luck.shape[1]
    squares = [(card, card) for card in sorted({card for pair in pairs for card in pair})]
    added = np.hstack([(luck[:, [a]] * luck[:, [b]]).toarray() for a, b in (*pairs, *squares)])
    columns = scipy.sparse.hstack([luck, added - added.mean(0)], "csr")
    every, margins = _least_squares(
        games, columns, np.eye(columns.shape[1]), each_of(level, len(pairs))
    )
    found = []
    for place, (a, b) in enumerate(pairs):
        rate = np.clip(games.usual + games.result[added[:, place] != 0].mean(), 0.02, 0.98)
        curve = every[a] * every[b] * (1 - 2 * rate) / (rate * (1 - rate)) if are_wins else 0
        found.append((float(every[count + place] - max(curve, 0)), float(margins[count + place])))
    return found
