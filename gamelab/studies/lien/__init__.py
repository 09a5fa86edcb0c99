"""Lien's table, charts and published figures."""

from gamelab.engine.registry import register

FIRST_SEAT = "Being the guest"  # as a report speaks of it

register(
    "lien",
    first_seat="gamelab.studies.lien:FIRST_SEAT",
    table_config="gamelab.studies.lien.scene:TABLE_CONFIG",
    witness="gamelab.studies.lien.scene:jobs_done",
    report="gamelab.studies.lien.questions:in_report",
    measures="gamelab.studies.lien.figures:MEASURES",
)
