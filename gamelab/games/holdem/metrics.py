"""What is measured of hold'em."""

from gamelab.engine.metrics import SHARED_METRICS, mean, rate
from gamelab.games.arena import payouts

METRICS = {
    "first_seat_win_rate": SHARED_METRICS["first_seat_win_rate"],
    "bust_rate": rate("end == 'bust'", doc="Matches that ended with a seat out of chips."),
    "draw_rate": rate("end == 'draw'", doc="Matches that ended with equal chips."),
    "blinds_per_hand": mean(
        "(score - chips) / big_blind", per="length", doc="Big blinds that a seat gained a hand."
    ),
    "showdown_rate": rate("showdowns", per="length", doc="Hands that reached a showdown."),
    "split_rate": rate("splits", per="length", doc="Hands whose pot was split."),
    "fold_rate": rate("folds", per="length", doc="Hands that a seat folded."),
    "raise_rate": rate("raises", per="decisions", doc="A seat's moves that were bets or raises."),
    **payouts(),
}
