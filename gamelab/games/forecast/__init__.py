"""The forecasting game. It is written as a user's game is, on gamelab's public names alone."""

from gamelab.games.forecast.rules import Forecast as GAME

__all__ = ["GAME"]
