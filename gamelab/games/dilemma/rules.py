"""The rules of the noisy dilemma."""

from gamelab.engine.rng import below, tosses
from gamelab.engine.rules import rule
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.metrics import count_arrival
from gamelab.games.dilemma.state import COOPERATE, DEFECT, DRAW, FORFEIT, WIN, Arrived, State
from gamelab.jit.compiler import inlined, kernel

NOT_A_MOVE = 1

# A bar of 2.2 over 50 rounds is 110, which floating point makes a hair more.
_HAIR = 1e-7


@rule(low=-(10**9), high=10**9, instead_of="reward temptation sucker punishment")
def payoff(knobs: Knobs, mine: int, theirs: int) -> float:
    """A round's points, from the moves as they arrive: 0 cooperates and 1 defects."""
    if mine == 0:
        return knobs.reward if theirs == 0 else knobs.sucker
    return knobs.temptation if theirs == 0 else knobs.punishment


@rule(low=-(10**12), high=10**12, instead_of="bar")
def bar(knobs: Knobs, rounds: int) -> float:
    """What the higher total must reach, after a match of so many rounds."""
    return knobs.bar * rounds


@inlined
def points(knobs: Knobs, rounds: int, both_defected: int, me: Arrived, rival: Arrived) -> float:
    tempted, suckered = me.defections - both_defected, rival.defections - both_defected
    total = payoff(knobs, COOPERATE, COOPERATE) * (rounds - both_defected - tempted - suckered)
    total += payoff(knobs, DEFECT, DEFECT) * both_defected
    total += payoff(knobs, DEFECT, COOPERATE) * tempted
    return total + payoff(knobs, COOPERATE, DEFECT) * suckered


@inlined
def clears_bar(knobs: Knobs, total: float, rounds: int) -> bool:
    return total >= bar(knobs, rounds) - _HAIR


@kernel
def finish(match: State, knobs: Knobs) -> None:
    result = match.result
    match.to_act, result.length = NOBODY, match.rounds
    for seat in range(2):
        me, rival = match.seats[seat], match.seats[1 - seat]
        result.seats[seat].score = points(knobs, match.rounds, match.both_defected, me, rival)
        result.seats[seat].defections = me.defections
    first, second = result.seats[0].score, result.seats[1].score
    if not clears_bar(knobs, max(first, second), match.rounds):
        result.end = FORFEIT
    elif abs(first - second) < _HAIR:
        result.end = DRAW
    else:
        result.end, result.winner = WIN, 0 if first > second else 1


@inlined
def send(match: State, seat: int, move: int, flip: int) -> int:
    """Put a move through the noisy channel, and return what arrives."""
    arrived = move ^ flip  # the other move, if it flips
    count_arrival(match, seat, arrived, flip)
    return arrived


@inlined
def draw_length(match: State, knobs: Knobs) -> None:
    shortest = max(knobs.min_rounds, match.rounds + 1)
    match.last_round = shortest + below(match.rng, knobs.max_rounds - shortest + 1)


@kernel
def start(match: State, knobs: Knobs) -> None:
    draw_length(match, knobs)


@inlined
def play(match: State, knobs: Knobs, move: int) -> int:
    if move != COOPERATE and move != DEFECT:
        return NOT_A_MOVE
    if match.to_act == 0:
        match.pending, match.to_act = move, 1
        return LEGAL
    match.rounds += 1
    flips = match.flips if match.flips > 1 else tosses(match.noise, knobs.noise)
    match.flips = flips >> 2
    first, second = send(match, 0, match.pending, flips & 1), send(match, 1, move, flips >> 1 & 1)
    match.both_defected += first & second
    match.to_act = 0
    if match.rounds >= match.last_round:
        finish(match, knobs)
    return LEGAL
