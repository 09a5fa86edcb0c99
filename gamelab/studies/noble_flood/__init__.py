"""Noble Flood's table, contract scores, charts and printed cards."""

from gamelab.engine.registry import register

register(
    "noble_flood",
    table_config="gamelab.studies.noble_flood.scene:TABLE_CONFIG",
    report="gamelab.studies.noble_flood.charts:in_report",
    answer="gamelab.studies.noble_flood.reporting:answer",
    names="gamelab.studies.noble_flood.names:names_in",
    table_report="gamelab.studies.noble_flood.reporting:page_of",
    measures="gamelab.studies.noble_flood.figures:MEASURES",
)
