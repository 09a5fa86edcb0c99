"""Experiments, workers, replays and the store."""
