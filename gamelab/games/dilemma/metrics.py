"""What is measured of the dilemma."""

from gamelab.engine.metrics import mean, rate
from gamelab.games.arena import payouts

METRICS = {
    "forfeit_rate": rate("end == 'forfeit'", doc="Matches in which neither total reached the bar."),
    "draw_rate": rate("end == 'draw'", doc="Matches with equal totals at or above the bar."),
    "loss_rate": rate("winner >= 0 and not won", doc="Matches that the other seat won."),
    "points_per_round": mean("score", per="length", doc="A seat's points a round."),
    "defection_rate": rate("defections", per="length", doc="Moves that arrived as defections."),
    "flip_rate": rate("flips", per="length", doc="Moves that flipped in transit."),
    **payouts(forfeit="end == 'forfeit'"),
}
