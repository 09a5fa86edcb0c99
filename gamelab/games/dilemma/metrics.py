"""What is measured of the dilemma, and the counting that the rules call for it."""

from gamelab.engine.metrics import mean, rate
from gamelab.games.arena import payouts
from gamelab.games.dilemma.state import PAGE, State
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import wrapping_multiply

METRICS = {
    "forfeit_rate": rate("end == 'forfeit'", doc="Matches in which neither total reached the bar."),
    "draw_rate": rate("end == 'draw'", doc="Matches with equal totals at or above the bar."),
    "loss_rate": rate("winner >= 0 and not won", doc="Matches that the other seat won."),
    "points_per_round": mean("score", per="length", doc="A seat's points a round."),
    "defection_rate": rate("defections", per="length", doc="Moves that arrived as defections."),
    "flip_rate": rate("flips", per="length", doc="Moves that flipped in transit."),
    **payouts(forfeit="end == 'forfeit'"),
}


@inlined
def count_arrival(match: State, seat: int, arrived: int, flip: int) -> None:
    sender = match.seats[seat]
    match.result.seats[seat].flips += flip
    sender.defections += arrived
    sender.recent = wrapping_multiply(sender.recent, 2) | arrived
    if match.rounds % PAGE == 0:
        sender.pages[match.rounds // PAGE - 1] = sender.recent
