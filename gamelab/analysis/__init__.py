"""Intervals, comparisons, tuning and the meta-game."""
