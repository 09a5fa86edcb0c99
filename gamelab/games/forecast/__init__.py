"""The forecasting game. It is written as a user's game is, but for a rule that variants replace."""

from gamelab.games.forecast.rules import Forecast as GAME

__all__ = ["GAME"]
