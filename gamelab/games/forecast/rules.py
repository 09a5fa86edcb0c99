"""The rules of forecast."""

import math
from itertools import accumulate, pairwise
from typing import Any

from gamelab.engine.knobs import Knob
from gamelab.engine.metrics import mean as average
from gamelab.engine.rules import rule
from gamelab.games import arena
from gamelab.games.forecast.bots import last, mean, predict, trend
from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.kit.game import Game
from gamelab.kit.sheets import CsvKnob


def standing_pat(view: dict[str, Any], action: str) -> bool:
    """Predicting exactly the last value."""
    return _prediction(action) == _prediction(predict(view["values"][-1]))


@rule(high=1e308)
def miss(knobs: Any, prediction: float, truth: float) -> float:
    """How far off a prediction is. The smaller miss wins the round."""
    return abs(prediction - truth)


class Forecast(Game):
    """Forecast: both seats predict the next value of a series, and the closer wins the round."""

    version = 1
    length_unit = "rounds"

    window = Knob(20, low=2, high=10_000, doc="Past values that both seats see.")
    rounds = Knob(5, low=1, high=10_000, doc="Predictions in a match.")
    series = CsvKnob(doc="The oracle, oldest value first. With none, a seeded random walk.")
    column = Knob("", doc="The column of the series, if it has more than one of numbers.")
    ante = arena.ArenaKnobs.ante

    bots = [last, mean, trend]
    seat_counts = ["error"]
    metrics = {
        "mean_error": average("error", per="length", doc="How far off a prediction is."),
        **arena.payouts(),
    }
    mechanics = {"standing_pat": standing_pat}

    def check(self) -> None:
        if self.series is None:
            if self.column:
                raise InputError(f"column is {self.column!r}, but no series was given.")
            return
        if self.series.newest_first:
            raise InputError("The series has its newest date first. Sort it with the oldest first.")
        size = len(self.series.numbers(self.column, ragged=True))
        needed = self.window + self.rounds
        if size < needed:
            raise InputError(
                f"The series has {size} values, but a window of {self.window} and {self.rounds} "
                f"rounds need {needed}."
            )

    def start(self) -> None:
        needed = self.window + self.rounds
        if self.series is None:
            values = (100 + self.rng.standard_normal(needed).cumsum()).round(3).tolist()
        else:
            oracle = self.series.numbers(self.column, ragged=True)
            first = self.rng.integers(len(oracle) - needed + 1)
            values = list(oracle[first : first + needed])
        self.values, self.future = values[: self.window], values[self.window :]
        self.pending: float | None = None
        self.last_predictions: list[float] = []
        self.error = [0.0, 0.0]

    def legal_actions(self) -> list[str]:
        """Some examples: any number may be predicted."""
        view = {"values": self.values}
        return list(dict.fromkeys(bot(view, [], None) for bot in (last, mean, trend)))

    def is_legal(self, action: str) -> bool:
        return math.isfinite(_prediction(action))

    def play(self, action: str) -> None:
        if self.pending is None:
            self.pending, self.to_act = _prediction(action), 1
            return
        self.last_predictions = [self.pending, _prediction(action)]
        truth = self.future.pop(0)
        misses = [miss(self, prediction, truth) for prediction in self.last_predictions]
        self.error = [total + miss for total, miss in zip(self.error, misses, strict=True)]
        # 0.1 and 0.3 are equally close to 0.2, though not in binary.
        if not math.isclose(*misses, rel_tol=1e-12, abs_tol=abs(truth) * 1e-14):
            self.scores[misses.index(min(misses))] += 1
        self.values = [*self.values[1:], truth]
        self.pending, self.to_act = None, 0
        self.length += 1
        if not self.future:
            first, second = self.scores
            self.finish(None if first == second else int(second > first))

    def view(self, seat: int) -> dict[str, Any]:
        return {
            "seat": seat,
            "to_act": self.to_act,
            "rounds_left": len(self.future),
            "rounds_won": self.scores,
            "last_predictions": self.last_predictions,
            "values": self.values,
        }

    def redeal(self, seat: int) -> None:
        """Sample a future whose steps are drawn from the window's own."""
        steps = [after - before for before, after in pairwise(self.values)]
        drawn = self.rng.choice(steps, len(self.future)).tolist()
        self.future = list(accumulate(drawn, initial=self.values[-1]))[1:]
        if self.pending is not None:
            self.pending = _prediction(str(self.rng.choice(self.legal_actions())))


def _prediction(action: str) -> float:
    verb, _, text = action.lower().partition(" ")
    try:
        if verb == "predict" and abs(number := float(text)) < 1e300:
            return number
    except ValueError:
        pass
    raise IllegalAction("a move is predict and a finite number, such as predict 101.5.")
