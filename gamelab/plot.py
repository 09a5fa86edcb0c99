"""Charts. Each takes `ax=` and returns the matplotlib Axes that it drew on."""

from gamelab.charts.card_report import card_report
from gamelab.charts.curves import lengths, sweep
from gamelab.charts.deciding import metagame, sensitivity, tradeoff, worth
from gamelab.charts.grids import heatmap, matchups
from gamelab.charts.play import moves, timeline
from gamelab.charts.rows import bars, forest, mirrors
from gamelab.charts.scorecard import scorecard
from gamelab.charts.seats import seats
from gamelab.studies.ledger_views import published
from gamelab.studies.lien.questions import cards, comebacks
from gamelab.studies.noble_flood.charts import contracts, flood_map

__all__ = [
    "bars",
    "card_report",
    "cards",
    "comebacks",
    "contracts",
    "flood_map",
    "forest",
    "heatmap",
    "lengths",
    "matchups",
    "metagame",
    "mirrors",
    "moves",
    "published",
    "scorecard",
    "seats",
    "sensitivity",
    "sweep",
    "timeline",
    "tradeoff",
    "worth",
]
