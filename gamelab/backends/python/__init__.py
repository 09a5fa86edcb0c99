"""Running a `gl.Game` as it is written. Its rows are the reference for compiled play."""
