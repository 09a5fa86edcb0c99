"""What a table of moves says of each one, beyond its text."""

from gamelab.engine.records import Record
from gamelab.games.liars_dice.knobs import Knobs
from gamelab.games.liars_dice.rules import counting_as
from gamelab.games.liars_dice.state import LIAR, State, face_of, quantity_of
from gamelab.jit.compiler import kernel


class Detail(Record):
    round_number: int
    dice_left: int
    # These are of the bid that is made, or called.
    quantity: int
    face: int
    own: int  # dice in the seat's cup that count towards it
    showing: int  # in both cups


@kernel
def describe(match: State, knobs: Knobs, move: int, detail: Detail) -> None:
    table, seat = match.table, match.to_act
    bid = table.bidding.bid if move == LIAR else move
    detail.round_number, detail.dice_left = table.rounds + 1, table.dice[seat]
    detail.quantity, detail.face = quantity_of(bid), face_of(bid)
    detail.own = counting_as(knobs, match.cups[seat], face_of(bid))
    detail.showing = detail.own + counting_as(knobs, match.cups[1 - seat], face_of(bid))


@kernel
def score(match: State, knobs: Knobs, seat: int) -> float:
    return match.table.games_won[seat]
