"""A sitting, what one player sees of it, and a move as one number. Card sets are bit masks."""

from typing import Annotated

from gamelab.engine.cards import JACK, card_of
from gamelab.engine.records import Bits, Record, Tally
from gamelab.engine.state import BaseAgentState, BaseResult, BaseSeatResult, BaseState, BaseView
from gamelab.jit.compiler import inlined

GUEST, HOST = 0, 1

PHASES = ("start", "action", "break_through", "discard", "over")
START, ACTION, BREAK_THROUGH, DISCARD, OVER = range(5)

ENDS = ("broke", "cap", "stall", "walk")
BROKE, CAP, STALL, WALKED = range(4)

MAX_LAID = 16


class Laid(Record):
    """A player's guards, or their raises, oldest first."""

    count: int
    total: int
    cards: Annotated[list[int], MAX_LAID]
    values: Annotated[list[int], MAX_LAID]


class Seat(Record):
    stack: int
    take_pile: int
    hand: int
    hold: int
    board: int
    face_raise: int
    guards: Laid
    raises: Laid


class SeatResult(BaseSeatResult):
    worst_deficit: int
    break_throughs: int
    passes: int
    longest_chain: int
    dealt: Bits
    left: Bits  # in hand or hold at the end
    drawn: Annotated[list[Tally], 52]
    dead: Annotated[list[Tally], 52]


class Result(BaseResult):
    length: float  # type: ignore[assignment]
    seats: Annotated[list[SeatResult], 2]


class State(BaseState):
    result: Result
    turn: int
    phase: int
    discards: int
    deck_size: int
    deck: Annotated[list[int], 52]  # the top card is last
    seats: Annotated[list[Seat], 2]


class View(BaseView):
    turn: int
    phase: int
    discards: int
    deck_size: int
    rival_hand_size: int
    rival_hold_size: int
    me: Seat
    rival: Seat  # with an empty hand and hold


class AgentState(BaseAgentState):
    chain: int
    guard_to: int
    to_finish: int  # the learner's: the take that would leave the other broke


# A move is a card (6 bits), the face aimed at (4), a chain flag, then a chain's cards or a verb.
NO_MOVE = 0
NO_AIM = card_of(JACK, 0) - 1
VERBS = ("", "play", "hold", "discard", "pass", "walk", "stay", "chain")
PLAY, HOLD, DROP, PASS, WALK, STAY, CHAIN = range(1, 8)


@inlined
def move_of(verb: int, card: int) -> int:
    return verb << 11 | card


@inlined
def chain_move(lead: int, cards: int) -> int:
    return cards << 11 | 1 << 10 | lead


@inlined
def aimed(move: int, face: int) -> int:
    return move | (face - NO_AIM) << 6


@inlined
def verb_of(move: int) -> int:
    return CHAIN if move >> 10 & 1 else move >> 11


@inlined
def lead_of(move: int) -> int:
    return move & 63


@inlined
def aim_of(move: int) -> int:
    return NO_AIM + (move >> 6 & 15)


@inlined
def cards_of(move: int) -> int:
    return move >> 11 if move >> 10 & 1 else 1 << lead_of(move)
