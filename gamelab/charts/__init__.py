"""Figures that serve any game."""
