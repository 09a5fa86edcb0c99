"""Statistics, and Run."""
