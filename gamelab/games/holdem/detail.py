"""What a table of moves says of each one, beyond its text."""

from gamelab.engine.records import Record
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.rules import all_in, to_call
from gamelab.games.holdem.state import CALL, STREETS, State
from gamelab.jit.compiler import kernel

WORDS = {"street": STREETS}


class Detail(Record):
    hand: int
    street: int
    pot: int  # before the move, with this street's bets
    to_call: int
    put_in: int


@kernel
def describe(match: State, knobs: Knobs, move: int, detail: Detail) -> None:
    hand, seat = match.hand, match.to_act
    detail.hand, detail.street = hand.number, hand.street
    detail.pot, detail.to_call = hand.pot + hand.bets[0] + hand.bets[1], to_call(hand, seat)
    detail.put_in = move - hand.bets[seat] if move > 0 else detail.to_call * (move == CALL)


@kernel
def score(match: State, knobs: Knobs, seat: int) -> float:
    """Chips count as a seat's own until the pot is paid."""
    return all_in(match.hand, seat) + match.hand.pot // 2
