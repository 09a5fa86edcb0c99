"""Figures, the HTML report and the playable table."""
