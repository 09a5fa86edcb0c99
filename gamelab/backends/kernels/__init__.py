"""Running a game that is made of kernels."""
