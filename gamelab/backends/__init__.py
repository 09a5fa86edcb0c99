"""The ways to run a game: as kernels, as plain Python, or compiled through LLVM."""
