"""Three plain forecasts."""

from statistics import fmean, linear_regression
from typing import Any


def predict(value: float) -> str:
    return f"predict {value:.12g}"


def last(view: dict[str, Any], actions: list[str], rng: Any) -> str:
    """Predicts that nothing changes."""
    return predict(view["values"][-1])


def mean(view: dict[str, Any], actions: list[str], rng: Any) -> str:
    """Predicts the mean of the window."""
    return predict(fmean(view["values"]))


def trend(view: dict[str, Any], actions: list[str], rng: Any) -> str:
    """Extends the straight line that best fits the window."""
    values = view["values"]
    slope, intercept = linear_regression(range(len(values)), values)
    return predict(intercept + slope * len(values))
