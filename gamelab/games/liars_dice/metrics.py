"""What is measured of liar's dice, and the counting that the rules call for it."""

from gamelab.engine.metrics import mean, rate
from gamelab.games.arena import payouts
from gamelab.games.liars_dice.state import (
    Bidding,
    State,
    face_of,
    quantity_of,
)
from gamelab.jit.compiler import inlined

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


@inlined
def count_round(match: State, true: bool, loser: int, first: bool) -> None:
    table, result = match.table, match.result
    table.rounds += 1
    result.bids += table.bidding.count
    result.true_bids += true
    result.opener_rounds += loser != table.opener
    if first:
        result.first_round_bids += table.bidding.count
        result.first_round_true_bids += true
        result.opener_first_rounds += loser != table.opener


@inlined
def count_bid(bidding: Bidding, bid: int) -> None:
    bidding.count += 1
    bidding.made[quantity_of(bid)] |= 1 << face_of(bid)
