"""What one bot gains by taking a seat from another, measured on fresh deals from every seat."""

from typing import NamedTuple

import numpy as np

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import is_among
from gamelab.inputs.errors import PlayError
from gamelab.players.utility import SCORE, WIN, objective_of

_FEWEST_DEALS, _MOST_DEALS = 60, 12_000


class Gain(NamedTuple):
    """As a share of games. In a game for score, a standard deviation of scores counts as a half,
    which is what that of a win is."""

    estimate: float
    error: float  # its standard error

    @property
    def low(self) -> float:
        return self.estimate - 1.96 * self.error

    @property
    def high(self) -> float:
        return self.estimate + 1.96 * self.error

    def less(self, other: "Gain") -> "Gain":
        return Gain(self.estimate - other.estimate, (self.error**2 + other.error**2) ** 0.5)


def gain(
    game: Rulebook, setting: Setting, challenger: Bot, field: Bot, seed: int, decisions: int
) -> Gain:
    """One of the two is a trained learner, which knows how many deals make so many `decisions`."""
    seats, objective = game.seats(setting), objective_of(game, setting)
    learned = field.learned or challenger.learned
    length = max(learned.networks["game_length"].mean(), 1)
    deals = range(int(np.clip(decisions / length / seats, _FEWEST_DEALS, _MOST_DEALS)))

    def results(own: int | None) -> np.ndarray:
        lineup = [challenger if seat == own else field for seat in range(seats)]
        batch = game.play_deals(setting, lineup, seed, deals)
        if batch.fault:
            raise PlayError(batch.fault.cause)
        if objective == SCORE:
            return np.array([batch.columns[f"score_{seat}"] for seat in range(seats)], float)
        return np.array([is_among(batch.columns["winner"], seat) for seat in range(seats)], float)

    played = np.array([results(own) for own in range(seats)])  # by its seat, any seat, and deal
    own = played[range(seats), range(seats)].mean(0)
    # Among rivals, a fair share is the table's mean. Otherwise it takes games without it to tell.
    usual = played if objective == WIN else results(None)[None]
    gains = own - usual.mean((0, 1))
    if objective == SCORE:
        gains /= 2 * np.concatenate([played, usual]).std() or 1
    return Gain(float(gains.mean()), float(gains.std(ddof=1)) / len(deals) ** 0.5)
