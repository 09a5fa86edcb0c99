"""What is measured of liar's dice."""

from gamelab.engine.metrics import mean, rate
from gamelab.games.arena import payouts

METRICS = {
    "opener_game_rate": rate(
        "opener_games", per="games", doc="Games won by the seat that opened them."
    ),
    "opener_round_rate": rate(
        "opener_rounds", per="length", doc="Rounds in which the opener kept its dice."
    ),
    "true_bid_rate": rate("true_bids", per="length", doc="Called bids that were true."),
    "mean_decisions": mean("bids + length", doc="Bids and calls in a match."),
    "first_round_opener_rate": rate(
        "opener_first_rounds", per="games", doc="Rounds with full dice that the opener won."
    ),
    "first_round_true_bid_rate": rate(
        "first_round_true_bids", per="games", doc="Bids called with full dice that were true."
    ),
    "first_round_decisions": mean(
        "first_round_bids + games", per="games", doc="Moves in a round with full dice."
    ),
    **payouts(),
}
