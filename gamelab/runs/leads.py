"""How the lead went in one game. The measures follow Ludii's, with the chance of winning as lead.

Chances are an array with a row for each position and a column for each side. The last row is the
result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamelab.engine.metrics import mean

MARGIN = 0.2  # by which a side must trail to lose the lead: 60% to 40%, between two
SETTLED = 0.9
_HAIR = 1e-9  # 0.6 - 0.4 is under 0.2 in binary
_GLANCE = 8  # every position first gets one playout in this many


class LeadCounts(NamedTuple):
    """Counts of one game. They join the game's own, so they keep clear of likely names."""

    times_lead_passed: int
    winners_worst_gap: float
    share_settled: float
    widest_swing: float
    was_won: bool


METRICS = {
    "lead_changes": mean("times_lead_passed", doc="Times that the lead passed to another side."),
    "drama": mean(
        "winners_worst_gap", per="was_won", doc="The furthest that the winner's chance fell behind."
    ),
    "decisiveness": mean(
        "share_settled", per="was_won", doc="The share of moves left once the winner was settled."
    ),
    "biggest_swing": mean("widest_swing", doc="The most that one move changed a side's chance."),
}


Spot = tuple[int, int]  # a position and a side


@dataclass
class _Reading:
    """What some chances show, and where."""

    lead_changes: int
    decisiveness: float
    # Each is the first chance less the second.
    drama: tuple[Spot, Spot]
    swing: tuple[Spot, Spot]
    rests_on: set[int]

    @classmethod
    def of(cls, chances: np.ndarray) -> "_Reading":
        behind, moves = chances.max(1, keepdims=True) - chances, len(chances) - 1
        changes, positions = _lead_changes(behind < MARGIN - _HAIR)
        steps = np.diff(chances, axis=0, prepend=chances[:1])
        after, side = divmod(int(np.abs(steps).argmax()), chances.shape[1])
        ends = (after, side), (max(after - 1, 0), side)
        swing = ends if steps[after, side] > 0 else ends[::-1]
        positions |= {position for position, _ in ends}
        if not chances[-1].any():
            return cls(changes, 0, ((moves, 0), (moves, 0)), swing, positions)
        # Of several who share a win, the best placed counts.
        winners = np.where(chances[-1] > 0, chances, -1)
        worst = int((chances.max(1) - winners.max(1)).argmax())
        drama = (worst, int(chances[worst].argmax())), (worst, int(winners[worst].argmax()))
        settled = int(np.flatnonzero(winners.max(1) < SETTLED - _HAIR).max(initial=-1)) + 1
        positions |= {worst, max(settled - 1, 0), settled}
        positions.update(settled + np.flatnonzero(winners[settled:].max(1) < 1))
        return cls(changes, (moves - settled) / max(moves, 1), drama, swing, positions)


def _lead_changes(in_touch: np.ndarray) -> tuple[int, set[int]]:
    """All start as leaders. The lead changes when the last of them has fallen behind."""
    changes, positions, leaders = 0, set(), (1 << in_touch.shape[1]) - 1
    for position, sides in enumerate((in_touch @ (1 << np.arange(in_touch.shape[1]))).tolist()):
        if leaders & sides != leaders:
            positions.add(position)
            changes += not leaders & sides
            leaders = leaders & sides or sides
    return changes, positions


def lead_counts(
    chances_at: Callable[[list[int], int], np.ndarray],
    result: np.ndarray,
    moves: int,
    playouts: int,
) -> LeadCounts:
    """`chances_at` plays some positions out afresh, so many times each.

    Each measure picks out extremes, and so would pick out the noisiest estimates. So a position
    that a measure rests on is judged again, from more playouts, until all that they rest on are.
    """
    chances = np.vstack([chances_at(list(range(moves)), max(playouts // _GLANCE, 1)), result])
    checked = {moves}
    while doubtful := sorted((found := _Reading.of(chances)).rests_on - checked):
        chances[doubtful] = chances_at(doubtful, playouts)
        checked.update(doubtful)
    # The largest of several estimates is still too large, on average. A new look at the same place
    # is too small, as the place may be the wrong one. The truth lies between them.
    gaps = [gap for gap in (found.drama, found.swing) if gap[0] != gap[1]]
    again = sorted({position for gap in gaps for position, _ in gap} - {moves})
    chances[again] = (chances[again] + chances_at(again, playouts)) / 2
    drama, swing = (chances[high] - chances[low] for high, low in (found.drama, found.swing))
    return LeadCounts(found.lead_changes, drama, found.decisiveness, swing, bool(result.any()))
