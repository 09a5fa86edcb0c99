"""Errors, and reading users' files."""
