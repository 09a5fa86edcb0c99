"""Experiments, sweeps and the store."""
