"""What analysis and charts need to know of a game, as plain data that a stored run keeps."""

from dataclasses import dataclass

from gamelab.engine.metrics import Metric

# No knob or count may take one of these names, or `bot_` and a number.
RESERVED = frozenset(
    "game_id deal winner end length seat seats bot opponent mirror won score "  # noqa: SIM905
    "metric estimate low high n deals".split()
)


@dataclass(frozen=True)
class Outline:
    name: str
    version: str
    max_seats: int
    length_unit: str
    zero_sum: bool
    # Each column's kind: int, float, tally (a count for each key) or bits (a bit for each key).
    game_counts: dict[str, str]
    seat_counts: dict[str, str]
    metrics: dict[str, Metric]  # the first is the headline
