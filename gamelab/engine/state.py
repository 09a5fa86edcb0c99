"""The records that every compiled game extends."""

from collections.abc import Collection
from typing import Annotated, Any

from gamelab.engine.records import Record
from gamelab.engine.rng import DECK, NOISE, Stream, child_seed
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import members, wipe

MAX_SEATS = 12
NOBODY = -1
LEGAL = 0  # what `play` returns when it has made the move; any other number names a refusal


class BaseSeatResult(Record):
    """Each further field becomes a column of `run.seats`."""

    score: int


class BaseResult(Record):
    """Each further field becomes a column of `run.games`. A game redeclares `seats`."""

    winner: int  # a seat, NOBODY or, for a shared win, minus the winners' bits: see `has_won`
    end: int  # a place in the game's `ends`
    length: int
    seats: Annotated[list, 0]


class BaseState(Record):
    """Everything about one game in play. A game redeclares `result`."""

    to_act: int  # NOBODY once it is over
    rng: Stream  # for the deck or the dice
    noise: Stream
    result: BaseResult


class BaseView(Record):
    """What one seat may know."""

    seat: int
    to_act: int
    winner: int


class RecentMoves(Record):
    """What the learner remembers of a game, so as not to go round in circles."""

    made: int
    keys: Annotated[list[int], 8]  # of a position with the move made in it, in a ring


class BaseAgentState(Record):
    """A bot's own: further fields are its parameters, and its memory, which starts at zero."""

    rng: Stream
    denied: int  # a bit for each mechanic that it may not use
    remembered: int  # keys in a user's `memory`
    recent: RecentMoves


@inlined
def clear(state: BaseState, seed: int) -> None:
    """Empty the state, and give it a deal's seed."""
    wipe(state)
    state.result.winner = NOBODY
    reseed(state, seed)


@inlined
def reseed(state: BaseState, seed: int) -> None:
    state.rng.state = child_seed(seed, DECK)
    state.noise.state = child_seed(seed, NOISE)


@inlined
def is_among(winner: Any, seat: Any) -> Any:
    """Whether a result's `winner`, or each in an array of them, includes this seat."""
    return (winner == seat) | ((winner < NOBODY) & (-winner >> seat & 1 == 1))


@inlined
def has_won(result: BaseResult, seat: int) -> bool:
    """Alone, or with others."""
    return is_among(result.winner, seat)


def as_winner(seats: Collection[int]) -> int:
    """A result's `winner`, from the seats that won."""
    if len(different := set(seats)) > 1:
        return -sum(1 << seat for seat in different)
    return next(iter(seats), NOBODY)


def seats_in(winner: int) -> list[int]:
    if winner >= NOBODY:
        return [] if winner == NOBODY else [winner]
    return list(members(-winner))


@inlined
def offer(moves: list[int], count: int, move: int) -> int:
    """Add a move to a list, and return the new count, which may outgrow the list."""
    if count < len(moves):
        moves[count] = move
    return count + 1
