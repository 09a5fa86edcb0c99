"""The rules of liar's dice."""

from gamelab.engine.knobs import Setting
from gamelab.engine.rng import below, child_seed
from gamelab.engine.rules import is_replaced, rule
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.liars_dice.knobs import MAX_DICE, Knobs
from gamelab.games.liars_dice.metrics import count_bid, count_round
from gamelab.games.liars_dice.state import LIAR, NO_BID, Cup, State, Tabletop, face_of, quantity_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into, lowest_bit, wipe

MUST_BID, NO_SUCH_FACE, NO_SUCH_QUANTITY, NOT_HIGHER = range(1, 5)


@inlined
def dice_in_play(table: Tabletop) -> int:
    return table.dice[0] + table.dice[1]


@rule(instead_of="wild_ones wild_face")
def die_counts(knobs: Knobs, die: int, face: int) -> bool:
    """Whether a die counts towards a bid on this face."""
    return die == face or die == knobs.wild_face or (die == 1 and knobs.wild_ones == 1)


@rule()
def caller_loses(knobs: Knobs, quantity: int, showing: int) -> bool:
    """Whether the seat that called liar loses the die. If not, the bidder does."""
    return showing >= quantity


def fill_knobs(setting: Setting, knobs: Knobs) -> None:
    knobs.own_wilds = is_replaced(knobs, die_counts)


@inlined
def counting_as(knobs: Knobs, cup: Cup, face: int) -> int:
    total, may_count = 0, (2 << knobs.faces) - 2  # a bit for each face
    if not knobs.own_wilds:
        may_count &= 1 << face | 1 << knobs.wild_face | knobs.wild_ones << 1
    while may_count:
        die = lowest_bit(may_count)
        total += int(cup.showing[die]) * die_counts(knobs, die, face)
        may_count &= may_count - 1
    return total


@inlined
def roll(match: State, knobs: Knobs, seat: int) -> None:
    """Each game, round and seat has its own seed, so no move changes a later roll."""
    table, cup = match.table, match.cups[seat]
    round_in_game = 2 * knobs.dice - dice_in_play(table)
    which = (table.game * 2 * MAX_DICE + round_in_game) * 2 + seat
    match.shake.state = child_seed(match.rng.state, which)
    wipe(cup)
    for _ in range(table.dice[seat]):
        cup.showing[1 + below(match.shake, knobs.faces)] += 1


@kernel
def open_round(match: State, knobs: Knobs, opener: int) -> None:
    match.to_act = match.table.opener = opener
    for seat in range(2):
        roll(match, knobs, seat)


@inlined
def game_opener(table: Tabletop) -> int:
    return (table.game - 1) % 2


@kernel
def open_game(match: State, knobs: Knobs) -> None:
    table = match.table
    table.game += 1
    table.dice[0] = table.dice[1] = knobs.dice
    open_round(match, knobs, game_opener(table))


@inlined
def win_game(match: State, knobs: Knobs, winner: int) -> None:
    table, result = match.table, match.result
    table.games_won[winner] += 1
    result.opener_games += winner == game_opener(table)
    if table.games_won[winner] < knobs.games_to_win:
        open_game(match, knobs)
        return
    match.to_act, result.winner = NOBODY, winner
    result.length, result.games = table.rounds, table.game
    for seat in range(2):
        result.seats[seat].score = table.games_won[seat]


@kernel
def call_liar(match: State, knobs: Knobs) -> None:
    table, call, caller = match.table, match.table.last_call, match.to_act
    bid, showing = table.bidding.bid, 0
    for seat in range(2):
        showing += counting_as(knobs, match.cups[seat], face_of(bid))
        copy_into(call.cups[seat], match.cups[seat])
    true = showing >= quantity_of(bid)
    loser = caller if caller_loses(knobs, quantity_of(bid), showing) else 1 - caller
    call.bid, call.caller, call.loser = bid, caller, loser
    count_round(match, true, loser, dice_in_play(table) == 2 * knobs.dice)
    wipe(table.bidding)
    table.dice[loser] -= 1
    if table.dice[loser]:
        open_round(match, knobs, loser)
    else:
        win_game(match, knobs, 1 - loser)


@inlined
def refusal(table: Tabletop, knobs: Knobs, move: int) -> int:
    """The rule that a move breaks, or LEGAL."""
    if move == LIAR:
        return MUST_BID if table.bidding.bid == NO_BID else LEGAL
    if not 1 <= face_of(move) <= knobs.faces:
        return NO_SUCH_FACE
    if not 1 <= quantity_of(move) <= dice_in_play(table):
        return NO_SUCH_QUANTITY
    return LEGAL if move > table.bidding.bid else NOT_HIGHER


@kernel
def start(match: State, knobs: Knobs) -> None:
    open_game(match, knobs)


@inlined
def play(match: State, knobs: Knobs, move: int) -> int:
    refused = refusal(match.table, knobs, move)
    if refused:
        return refused
    if move == LIAR:
        call_liar(match, knobs)
    else:
        match.table.bidding.bid = move
        count_bid(match.table.bidding, move)
        match.to_act = 1 - match.to_act
    return LEGAL
