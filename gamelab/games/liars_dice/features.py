"""What the learner is told of a round and of each move."""

from gamelab.games.liars_dice.bots import chance_of
from gamelab.games.liars_dice.knobs import Knobs
from gamelab.games.liars_dice.moves import least_quantity
from gamelab.games.liars_dice.rules import counting_as, dice_in_play
from gamelab.games.liars_dice.state import LIAR, NO_BID, Mind, View, face_of, quantity_of
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import count_bits
from gamelab.players.notes import Notes, note, note_which


@kernel
def _note_bid(view: View, knobs: Knobs, mind: Mind, bid: int, notes: Notes) -> None:
    """How likely it is to stand, and how often each seat has named its face."""
    bidding, face = view.table.bidding, face_of(bid)
    earlier, mine, theirs = 0, 0, 0
    for quantity in range(quantity_of(bidding.bid) + 1):
        faces = int(bidding.made[quantity])
        if faces >> face & 1:
            number = earlier + count_bits(faces & (1 << face) - 1)
            by_me = (bidding.count - number) % 2 == 0
            mine, theirs = mine + by_me, theirs + (not by_me)
        earlier += count_bits(faces)
    own = counting_as(knobs, view.cup, face)
    note(notes, 2 * chance_of(view, knobs, mind, bid) - 1)
    note_which(notes, quantity_of(bid) - own, 4)
    note(notes, own / 2)
    note(notes, 1.0 * min(mine, 2))
    note(notes, 1.0 * min(theirs, 2))
    note(notes, face / knobs.faces)


@kernel
def note_position(view: View, knobs: Knobs, mind: Mind, notes: Notes) -> None:
    table, most = view.table, 0
    for face in range(1, knobs.faces + 1):
        most = max(most, counting_as(knobs, view.cup, face))
    note(notes, table.dice[view.seat] / 3)
    note(notes, table.dice[1 - view.seat] / 3)
    note(notes, most / 2)
    note_which(notes, table.bidding.count, 4)
    note(notes, 2 * quantity_of(table.bidding.bid) / dice_in_play(table))
    first = notes.next_feature
    if table.bidding.bid != NO_BID:
        _note_bid(view, knobs, mind, table.bidding.bid, notes)
    notes.next_feature = first + 16


@kernel
def note_move(view: View, knobs: Knobs, mind: Mind, move: int, notes: Notes) -> int:
    note(notes, 1.0)
    _note_bid(view, knobs, mind, view.table.bidding.bid if move == LIAR else move, notes)
    if move == LIAR:
        return 0
    jump = min(quantity_of(move) - least_quantity(view, face_of(move)), 1)
    return 1 + jump + 2 * (face_of(move) == face_of(view.table.bidding.bid))
