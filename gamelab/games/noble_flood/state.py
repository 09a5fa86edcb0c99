"""A game, what one player sees of it, and a move as one number."""

from typing import Annotated

import numpy as np

from gamelab.engine.records import Record, Tally
from gamelab.engine.rng import Stream
from gamelab.engine.state import (
    BaseAgentState,
    BaseResult,
    BaseSeatResult,
    BaseState,
    BaseView,
)
from gamelab.games.noble_flood.contract_sets import MAX_CONTRACTS
from gamelab.games.noble_flood.contracts import MAX_LINE
from gamelab.games.noble_flood.knobs import MAX_DECKS, MAX_ROW_PER_PLAYER, MAX_SEATS
from gamelab.jit.compiler import inlined

PHASES = ("call", "pick", "place", "over")
CALLING, PICKING, PLACING, OVER = range(4)

ENDS = ("contracts", "idle", "rounds")
OUT_OF_CONTRACTS, IDLE, ALL_DEALT = range(3)

MAX_ROW = MAX_SEATS * MAX_ROW_PER_PLAYER
NO_WILD = -1
WILD_NUMBER = 3  # a wildcard is a suit, from 0 to 3, or this plus a number

# These keep a view quick to copy. Read one with int(): in plain Python a narrow sum would wrap.
Small = Annotated[int, np.int8]


class Few(Record):
    """A hand, or the face-down start cards."""

    count: Small
    cards: Annotated[list[Small], MAX_LINE]


class Deck(Record):
    count: int
    cards: Annotated[list[Small], 52 * MAX_DECKS]


class Map(Record):
    """What lies on the table. A set of cells is a bit mask: see `grid`."""

    filled: int
    face_up: int
    suits: Annotated[list[int], 4]  # the face-up cells of each
    numbers: Annotated[list[int], 15]  # likewise, with an empty set at each end
    cards: Annotated[list[Small], 64]  # by cell, where it is face up
    face_down: Few  # its cells; the last is turned next
    top: int
    bottom: int
    left: int
    right: int
    wild: int


class Options(Record):
    """Each different card in the hand of the player to act, and where it may be laid."""

    moves: int
    count: int
    cards: Annotated[list[int], MAX_LINE]
    cells: Annotated[list[int], MAX_LINE]


class Layout(Record):
    """Where this round's cards are."""

    map: Map
    start_cards: Few  # those still face down
    hands: Annotated[list[Few], MAX_SEATS]
    options: Options


class Offer(Record):
    order: int  # of the suits and of the numbers, which fills its slots: see `slots`
    contract: Small
    owner: Small
    met: Small


class Offers(Record):
    count: int
    offers: Annotated[list[Offer], MAX_ROW]


class Public(Record):
    """What every player knows, beside the map."""

    phase: int
    rounds: int  # finished
    dealer: int
    picks: int  # takes and passes this round
    passes: int  # in a row
    idle_rounds: int  # in a row, with no contract taken
    scores: Annotated[list[int], MAX_SEATS]
    pile: int  # contracts not yet turned up
    turned_up: Annotated[list[Small], MAX_CONTRACTS]
    row: Offers  # those taken this round stay in it, with an owner
    last_taken: Offers
    last_map: Map
    discards: Annotated[list[Small], 52]  # copies of each card


class SeatResult(BaseSeatResult):
    taken: Annotated[list[Small], MAX_CONTRACTS]
    met: Annotated[list[Small], MAX_CONTRACTS]


class Result(BaseResult):
    turns: int
    moves: int
    discards: int
    dealer_points: int
    other_points: int
    top_score: int
    held: Annotated[list[Tally], MAX_CONTRACTS]  # finished maps on which each contract held
    seats: Annotated[list[SeatResult], MAX_SEATS]


class State(BaseState):
    result: Result
    public: Public
    layout: Layout
    deck: Deck
    survey: Stream  # slots for trying every contract, apart from the rng of play
    is_sampled: bool


class View(BaseView):
    public: Public
    map: Map
    hand: Few
    hand_sizes: Annotated[list[int], MAX_SEATS]
    options: Options  # empty unless it is this seat's turn to place


class AgentState(BaseAgentState):
    samples: int
    planned: int  # the round that `gains` are for, from 1
    gains: Annotated[list[int], MAX_ROW]
    lacking: Annotated[list[int], MAX_ROW]  # the learner's: cards that each contract needs
    layout: Layout
    unseen: Deck


# A move is a verb, its subject (a wildcard, a contract or a card), a row and a column.
VERBS = ("", "call", "take", "pass", "place", "discard")
CALL, TAKE, PASS, PLACE, DISCARD = range(1, 6)
MAX_COORDINATE = 15


@inlined
def move_of(verb: int, subject: int) -> int:
    return verb << 16 | int(subject) << 8


@inlined
def place_move(card: int, row: int, column: int) -> int:
    return move_of(PLACE, card) | row << 4 | column


@inlined
def verb_of(move: int) -> int:
    return move >> 16


@inlined
def subject_of(move: int) -> int:
    return move >> 8 & 255


@inlined
def row_of(move: int) -> int:
    return move >> 4 & MAX_COORDINATE


@inlined
def column_of(move: int) -> int:
    return move & MAX_COORDINATE
