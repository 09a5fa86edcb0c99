"""What is measured of Noble Flood."""

from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Metric, mean, rate
from gamelab.games.noble_flood.contracts import MAX_POINTS

# Where player counts are pooled, a map weighs as many as its players, as the designer's did.
METRICS = {
    "contract_chance": Metric(
        "rate",
        "held * players",
        "length * players",
        "Finished maps on which a contract holds, taken or not.",
        ("contract",),
    ),
    "contract_success": Metric(
        "rate", "met", "taken", "Contracts met per contract taken.", ("contract",)
    ),
    "contract_points": Metric(
        "mean",
        f"({MAX_POINTS} * length - {MAX_POINTS - 1} * held) * players",
        "length * players",
        "The points that contract_chance earns, before rounding.",
        ("contract",),
    ),
    "moves_per_turn": mean("moves", per="turns", doc="Legal pairs of a card and a cell, a turn."),
    "discards_per_round": mean("discards", per="length", doc="Cards that could not be laid."),
    "dealer_advantage": mean(
        "dealer_points - other_points / (players - 1)",
        per="length",
        doc="The dealer's mean score in a round, less the other players'.",
    ),
    "winning_score": mean("top_score", doc="The highest total of a game, shared or not."),
    "idle_rate": rate("end == 'idle'", doc="Games stopped because nobody would take a contract."),
}


def keys(setting: Setting) -> dict[str, list[str]]:
    return {"contract": [row["contract"] for row in setting["contracts"].data]}
