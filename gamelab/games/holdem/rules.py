"""The rules of heads-up no-limit hold'em."""

from gamelab.engine.rng import child_seed
from gamelab.engine.rules import rule
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.holdem import state
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.layout import BOARD, NO_CARDS, board_size, cards_in, completed
from gamelab.games.holdem.metrics import count_hand, count_move
from gamelab.games.holdem.ranking import strength
from gamelab.games.holdem.state import CALL, CHECK, FOLD, PREFLOP, RIVER, Hand, State
from gamelab.jit.compiler import inlined, kernel

FREE_CHECK, NOTHING_TO_CALL, FACING_A_BET, COVERED, RIVAL_ALL_IN, TOO_SMALL, TOO_BIG = range(1, 8)


# Betting


@rule(high=10**12, instead_of="small_blind")
def small_blind(knobs: Knobs, hand: int) -> int:
    """What the button posts. Hands count from 1."""
    return knobs.small_blind


@rule(low=1, high=10**12, instead_of="big_blind")
def big_blind(knobs: Knobs, hand: int) -> int:
    """What the other seat posts, and the least bet."""
    return knobs.big_blind


@inlined
def button(hand_number: int) -> int:
    return (hand_number - 1) % 2


@inlined
def all_in(hand: Hand, seat: int) -> int:
    """The most that a seat can have in on this street."""
    return hand.stacks[seat] + hand.bets[seat]


@inlined
def to_call(hand: Hand, seat: int) -> int:
    return max(0, min(hand.bets[1 - seat] - hand.bets[seat], hand.stacks[seat]))


@inlined
def may_raise(hand: Hand, seat: int) -> bool:
    return all_in(hand, seat) > hand.bets[1 - seat] and hand.stacks[1 - seat] > 0


@inlined
def least_raise(hand: Hand, knobs: Knobs, seat: int) -> int:
    """A full raise, or an all-in for less."""
    full = hand.bets[1 - seat] + max(hand.largest_raise, big_blind(knobs, hand.number))
    return min(full, all_in(hand, seat))


@inlined
def refusal(hand: Hand, knobs: Knobs, seat: int, move: int) -> int:
    """The rule that a move breaks, or LEGAL."""
    if move == CHECK:
        return FACING_A_BET if to_call(hand, seat) else LEGAL
    if move == CALL:
        return LEGAL if to_call(hand, seat) else NOTHING_TO_CALL
    if move == FOLD:
        return LEGAL if to_call(hand, seat) else FREE_CHECK
    if not may_raise(hand, seat):
        return COVERED if hand.stacks[1 - seat] else RIVAL_ALL_IN
    if move < least_raise(hand, knobs, seat):
        return TOO_SMALL
    return LEGAL if move <= all_in(hand, seat) else TOO_BIG


@inlined
def put_in(hand: Hand, seat: int, chips: int) -> None:
    """A seat that is too short puts in what it has."""
    chips = min(chips, hand.stacks[seat])
    hand.stacks[seat] -= chips
    hand.bets[seat] += chips


@inlined
def must_act(hand: Hand, seat: int) -> bool:
    """It has a bet to answer, or has not yet had its turn to make one."""
    return to_call(hand, seat) > 0 or (hand.acted < 2 and may_raise(hand, seat))


@inlined
def collect_bets(hand: Hand) -> None:
    """Chips that are not matched go back."""
    matched = min(hand.bets[0], hand.bets[1])
    for seat in range(2):
        hand.stacks[seat] += hand.bets[seat] - matched
        hand.bets[seat] = 0
    hand.pot += 2 * matched
    hand.largest_raise = hand.acted = 0


# A hand


@inlined
def deal(match: State, known: int) -> None:
    """Each hand has its own seed, so no move changes a later hand's cards."""
    match.shuffle.state = child_seed(match.rng.state, match.hand.number)
    match.cards = completed(match.shuffle, known)
    for seat in range(2):
        match.holes[seat] = cards_in(match.cards, 2 * seat, 2)


@kernel
def open_hand(match: State, knobs: Knobs, known: int) -> None:
    hand = match.hand
    hand.number += 1
    hand.street, hand.board, hand.moves = PREFLOP, 0, 0
    deal(match, known)
    match.to_act = button(hand.number)
    small, big = small_blind(knobs, hand.number), big_blind(knobs, hand.number)
    if small > big:
        raise ValueError("the rule small_blind gave more than the rule big_blind")
    put_in(hand, match.to_act, small)
    put_in(hand, 1 - match.to_act, big)


@inlined
def open_street(match: State, street: int) -> None:
    hand = match.hand
    hand.street, hand.board = street, cards_in(match.cards, BOARD, board_size(street))
    match.to_act = 1 - button(hand.number)


@inlined
def showdown(match: State) -> int:
    """The seat with the better hand, or NOBODY."""
    board = match.hand.board
    lead = strength(match.holes[0] | board) - strength(match.holes[1] | board)
    return NOBODY if lead == 0 else int(lead < 0)


@inlined
def finish(match: State) -> None:
    result, first, second = match.result, match.hand.stacks[0], match.hand.stacks[1]
    match.to_act, result.length = NOBODY, match.hand.number
    result.seats[0].score, result.seats[1].score = first, second
    if first == second:
        result.end = state.DRAW
    else:
        result.winner = int(second > first)
        result.end = state.HANDS if first and second else state.BUST


@kernel
def settle(match: State, knobs: Knobs, winner: int, folded: bool) -> None:
    """Pay the pot, then deal again or end the match. The pot is matched chips, so it is even."""
    hand = match.hand
    half, hand.pot = hand.pot // 2, 0
    for seat in range(2):
        hand.stacks[seat] += half if winner == NOBODY else 2 * half * (seat == winner)
    count_hand(match, winner, half, folded)
    if hand.number < knobs.hands and hand.stacks[0] and hand.stacks[1]:
        open_hand(match, knobs, NO_CARDS)
    else:
        finish(match)


@kernel
def move_on(match: State, knobs: Knobs) -> None:
    """Go on to the next decision, through any streets and hands that have none."""
    hand = match.hand
    while match.to_act != NOBODY and not must_act(hand, match.to_act):
        collect_bets(hand)
        if hand.street < RIVER and hand.stacks[0] and hand.stacks[1]:
            open_street(match, hand.street + 1)
        else:
            open_street(match, RIVER)
            settle(match, knobs, showdown(match), False)


@kernel
def start(match: State, knobs: Knobs) -> None:
    match.hand.stacks[0] = match.hand.stacks[1] = knobs.chips
    open_hand(match, knobs, NO_CARDS)
    move_on(match, knobs)


@kernel
def play(match: State, knobs: Knobs, move: int) -> int:
    hand, seat = match.hand, match.to_act
    refused = refusal(hand, knobs, seat, move)
    if refused:
        return refused
    count_move(match, move)
    hand.acted += 1
    match.to_act = 1 - seat
    if move == FOLD:
        collect_bets(hand)
        settle(match, knobs, 1 - seat, True)
    elif move == CALL:
        put_in(hand, seat, to_call(hand, seat))
    elif move != CHECK:
        hand.largest_raise = max(hand.largest_raise, move - hand.bets[1 - seat])
        put_in(hand, seat, move - hand.bets[seat])
    move_on(match, knobs)
    return LEGAL
