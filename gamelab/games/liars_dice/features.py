"""What the learner is told of a round and of each move."""

from gamelab.games.liars_dice.bots import chance_of
from gamelab.games.liars_dice.knobs import Knobs
from gamelab.games.liars_dice.moves import least_quantity
from gamelab.games.liars_dice.rules import counting_as, dice_in_play
from gamelab.games.liars_dice.state import LIAR, NO_BID, AgentState, View, face_of, quantity_of
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import count_bits
from gamelab.players.buffer import RolloutBuffer, add_feature, add_one_hot


@kernel
def _add_bid(view: View, knobs: Knobs, agent: AgentState, bid: int, buffer: RolloutBuffer) -> None:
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
    add_feature(buffer, 2 * chance_of(view, knobs, agent, bid) - 1)
    add_one_hot(buffer, quantity_of(bid) - own, 4)
    add_feature(buffer, own / 2)
    add_feature(buffer, 1.0 * min(mine, 2))
    add_feature(buffer, 1.0 * min(theirs, 2))
    add_feature(buffer, face / knobs.faces)


@kernel
def position_features(view: View, knobs: Knobs, agent: AgentState, buffer: RolloutBuffer) -> None:
    table, most = view.table, 0
    for face in range(1, knobs.faces + 1):
        most = max(most, counting_as(knobs, view.cup, face))
    add_feature(buffer, table.dice[view.seat] / 3)
    add_feature(buffer, table.dice[1 - view.seat] / 3)
    add_feature(buffer, most / 2)
    add_one_hot(buffer, table.bidding.count, 4)
    add_feature(buffer, 2 * quantity_of(table.bidding.bid) / dice_in_play(table))
    first = buffer.next_feature
    if table.bidding.bid != NO_BID:
        _add_bid(view, knobs, agent, table.bidding.bid, buffer)
    buffer.next_feature = first + 16


@kernel
def move_features(
    view: View, knobs: Knobs, agent: AgentState, move: int, buffer: RolloutBuffer
) -> int:
    add_feature(buffer, 1.0)
    _add_bid(view, knobs, agent, view.table.bidding.bid if move == LIAR else move, buffer)
    if move == LIAR:
        return 0
    jump = min(quantity_of(move) - least_quantity(view, face_of(move)), 1)
    return 1 + jump + 2 * (face_of(move) == face_of(view.table.bidding.bid))
