"""All human play."""
