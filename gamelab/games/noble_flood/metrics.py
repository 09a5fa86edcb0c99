"""What is measured of Noble Flood."""

from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Metric, mean, rate

METRICS = {
    "contract_chance": Metric(
        "rate",
        "held * players",
        "length * players",
        "Finished maps on which a contract holds, taken or not. A map counts once a player.",
        ("contract",),
    ),
    "contract_success": Metric(
        "rate", "met", "taken", "Contracts met per contract taken.", ("contract",)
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
