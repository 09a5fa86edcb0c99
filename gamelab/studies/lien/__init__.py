"""Lien's table, charts and published figures."""

from gamelab.engine.registry import register

register(
    "lien",
    house="gamelab.studies.lien.scene:HOUSE",
    witness="gamelab.studies.lien.scene:jobs_done",
    report="gamelab.studies.lien.questions:in_report",
    measures="gamelab.studies.lien.figures:MEASURES",
)
