"""Equilibria of a symmetric game. Payoffs are [sample, bot, opponent, ...], with an axis a seat."""

import itertools

import numpy as np

_GENERATIONS = 4000


_TOLERANCE = 1e-3  # of the payoffs' range: what a best reply may gain against an equilibrium
_MOST_BOTS = 12  # that an exact solution may mix


def maximin(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The mix of rows whose worst column is best, and what it is then sure of."""
    solved = _best_mix(matrix, np.r_[np.zeros(len(matrix)), -1], None)
    return solved[:-1], solved[-1]


def maximins(matrices: np.ndarray) -> np.ndarray:
    """Each one's mix. Resamples of few deals are often alike, and are solved once."""
    distinct, places = np.unique(matrices, axis=0, return_inverse=True)
    return np.array([maximin(one)[0] for one in distinct])[places.ravel()]


def maximin_range(matrix: np.ndarray) -> np.ndarray:
    """Each row's least and greatest share, over all the mixes that are as good as the best."""
    sure, aims = maximin(matrix)[1] - 1e-10, np.eye(len(matrix), len(matrix) + 1)
    return np.array(
        [[_best_mix(matrix, side * aim, sure) @ aim for aim in aims] for side in (1, -1)]
    )


def _best_mix(matrix: np.ndarray, costs: np.ndarray, sure_of: float | None) -> np.ndarray:
    """The cheapest shares, and after them what every column leaves that mix."""
    from scipy.optimize import linprog

    rows, columns = matrix.shape
    return linprog(
        costs,
        A_ub=np.c_[-matrix.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[np.r_[np.ones(rows), 0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(sure_of, None)],
    ).x


def _against(payoffs: np.ndarray, mixes: np.ndarray, axes: int = 2) -> np.ndarray:
    """The payoffs with opponents drawn from each sample's mix, until this many axes are left."""
    while payoffs.ndim > axes:
        payoffs = np.einsum("s...b,sb->s...", payoffs, mixes)
    return payoffs


def best_reply_gain(payoffs: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    """How much more than the mix the best single bot earns against it. 0 at an equilibrium."""
    earned = _against(payoffs, mixes)
    return earned.max(1) - (earned * mixes).sum(1)


def is_equilibrium(payoffs: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    return best_reply_gain(payoffs, mixes) <= _TOLERANCE * np.ptp(payoffs[0])


def settle(payoffs: np.ndarray) -> np.ndarray:
    """Where replicator dynamics rest; or, where they only circle, the nearest equilibrium."""
    mixes = replicate(payoffs)
    restless = np.flatnonzero(~is_equilibrium(payoffs, mixes))
    if len(restless):
        mixes[restless] = _nearest_equilibrium(payoffs[restless], mixes[restless])
    return mixes


def _nearest_equilibrium(payoffs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Try each set of bots for a mix against which they all earn the same, and no other more."""
    best, distance = starts.copy(), np.full(len(starts), np.inf)
    likeliest = np.argsort(-starts.mean(0))[:_MOST_BOTS]
    for size in range(1, len(likeliest) + 1):
        for bots in map(list, itertools.combinations(likeliest, size)):
            mixes = np.zeros(starts.shape)
            mixes[:, bots] = _levelled(
                payoffs[np.ix_(range(len(starts)), *[bots] * (payoffs.ndim - 1))]
            )
            away = np.abs(mixes - starts).sum(1)
            nearer = is_equilibrium(payoffs, mixes) & (away < distance)
            best[nearer], distance[nearer] = mixes[nearer], away[nearer]
    return best


def _levelled(payoffs: np.ndarray) -> np.ndarray:
    """Newton's method for a mix against which all bots earn alike. For two seats it is one step."""
    samples, bots = payoffs.shape[:2]
    mixes, others = np.full((samples, bots), 1 / bots), payoffs.ndim - 2
    for _ in range(1 if others == 1 else 25):
        earned, slopes = _against(payoffs, mixes), others * _against(payoffs, mixes, 3)
        errors = np.c_[earned[:, 1:] - earned[:, :1], mixes.sum(1) - 1]
        system = np.concatenate([slopes[:, 1:] - slopes[:, :1], np.ones((samples, 1, bots))], 1)
        mixes = np.clip(mixes - np.einsum("sij,sj->si", np.linalg.pinv(system), errors), 1e-12, 1)
    return mixes / mixes.sum(1, keepdims=True)


def replicate(payoffs: np.ndarray) -> np.ndarray:
    """Let each bot's share grow with its payoff. A mix may cycle, so give its late average."""
    scaled = payoffs / (np.ptp(payoffs[0]) or 1)
    samples, bots = scaled.shape[:2]
    # Kept as logarithms, so that a bot that has all but died out can still return.
    strength, average = np.zeros((samples, bots)), np.zeros((samples, bots))
    for generation in range(_GENERATIONS):
        mix = np.exp(strength - strength.max(1, keepdims=True))
        mix /= mix.sum(1, keepdims=True)
        strength += _against(scaled, mix) / 2
        if generation >= _GENERATIONS // 2:
            average += mix
    return average / average.sum(1, keepdims=True)
