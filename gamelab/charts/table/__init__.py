"""A table that a person plays at, in Jupyter or a terminal."""
