"""All that touches numba: compiling, the cache and machine operations."""
