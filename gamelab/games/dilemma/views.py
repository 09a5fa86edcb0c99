"""What a seat sees of a match, a match determinized from that, and what it is worth."""

from gamelab.engine.rng import Stream, uniform
from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.rules import draw_length
from gamelab.games.dilemma.state import DRAW, PAGE, Arrived, State, View
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import count_bits, shift_right


@apart
def _copy_pages(target: Arrived, source: Arrived, rounds: int) -> None:
    for page in range(rounds // PAGE):
        target.pages[page] = source.pages[page]


@inlined
def _copy_latest(target: Arrived, source: Arrived) -> None:
    target.defections, target.recent = source.defections, source.recent


@inlined
def glance(match: State, knobs: Knobs, seat: int, view: View) -> None:
    """All but the pages of older moves, which no built-in bot reads."""
    view.to_act, view.winner = match.to_act, match.result.winner
    view.rounds, view.both_defected = match.rounds, match.both_defected
    view.sampled_rival = match.sampled_rival
    _copy_latest(view.me, match.seats[seat])
    _copy_latest(view.rival, match.seats[1 - seat])


@inlined
def observe(match: State, knobs: Knobs, seat: int, view: View) -> None:
    glance(match, knobs, seat, view)
    if match.rounds >= PAGE:
        _copy_pages(view.me, match.seats[seat], match.rounds)
        _copy_pages(view.rival, match.seats[1 - seat], match.rounds)


@kernel
def by_habit(rng: Stream, rounds: int, mover: Arrived, other: Arrived) -> int:
    """A guess at a seat's next move, from what it did after recent rounds like the last one.

    With nothing to go on it is tit for tat, nine times in ten.
    """
    alike = (1 << max(0, min(rounds, PAGE - 1) - 1)) - 1
    alike &= ~(shift_right(mover.recent, 1) ^ -(mover.recent & 1))
    alike &= ~(shift_right(other.recent, 1) ^ -(other.recent & 1))
    defections = count_bits(alike & mover.recent) + (0.9 if other.recent & 1 else 0.1)
    return int(uniform(rng) * (count_bits(alike) + 1) < defections)


@kernel
def determinize(view: View, knobs: Knobs, match: State) -> None:
    match.to_act, match.rounds, match.both_defected = view.to_act, view.rounds, view.both_defected
    match.sampled_rival = 1 << (1 - view.seat)
    for seat in range(2):
        arrived = view.me if seat == view.seat else view.rival
        _copy_latest(match.seats[seat], arrived)
        _copy_pages(match.seats[seat], arrived, view.rounds)
    draw_length(match, knobs)
    match.pending = by_habit(match.rng, view.rounds, match.seats[0], match.seats[1])


@kernel
def reshuffle(match: State, knobs: Knobs) -> None:
    match.flips = 0
    draw_length(match, knobs)


@kernel
def evaluate(
    match: State, knobs: Knobs, view: View, seat: int, seats: int, objective: int
) -> float:
    """A forfeit loses the ante just as a loss does."""
    return 0.5 if match.result.end == DRAW else 1.0 * (match.result.winner == seat)
