"""The rules of Lien, in the rule book's order. Readings are numbered as in docs/lien.md.

`a & b` is the cards that are in both sets, and `a | b` those in either.
"""

from gamelab.engine.cards import (
    ACE,
    CLUBS,
    DIAMONDS,
    HEARTS,
    JACK,
    KING,
    SPADES,
    card_of,
    of_rank,
    of_suit,
    only,
    rank,
    suit,
)
from gamelab.engine.rules import rule
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.lien import metrics, piles
from gamelab.games.lien.chains import has_a_chain, is_chain
from gamelab.games.lien.knobs import MOST, Knobs
from gamelab.games.lien.piles import (
    ACES,
    FACES,
    has,
    less,
    players,
)
from gamelab.games.lien.state import (
    ACTION,
    BREAK_THROUGH,
    BROKE,
    CAP,
    CHAIN,
    DISCARD,
    DROP,
    GUEST,
    HOLD,
    HOST,
    NO_AIM,
    OVER,
    PASS,
    PLAY,
    STALL,
    START,
    STAY,
    WALK,
    WALKED,
    Seat,
    State,
    aim_of,
    cards_of,
    lead_of,
    verb_of,
)
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import count_bits, members

# Why a move may be refused. `notation` has the words.
WALK_OR_STAY, MUST_DISCARD, NOT_NOW, MUST_ACT, NOT_IN_HAND, HOLD_FULL = range(1, 7)
NOT_YOURS, NEEDS_HELD_CARD, NOT_A_CHAIN, ACE_MUST_AIM, CANNOT_AIM, NO_SUCH_FACE = range(7, 13)
TOO_LONG, NOT_ALLOWED = 13, 14


# The shape of it


@kernel
def start(table: State, knobs: Knobs) -> None:
    piles.refill_deck(table, knobs.deck)
    deal(table, knobs, knobs.given)


@inlined
def deal(table: State, knobs: Knobs, given: list[int]) -> None:
    """`given` has any cards that each hand is to have."""
    for seat in range(2):
        piles.stack_deck(table, given[seat], table.deck_size - seat * knobs.start_hand)
    for seat in range(2):
        table.seats[seat].stack = knobs.chips + (knobs.guest_bonus if seat == GUEST else 0)
        draw(table, seat, knobs.start_hand)
        metrics.count_deal(table, seat)
    begin_turn(table, knobs, GUEST)


@rule(high=MOST)
def card_value(knobs: Knobs, rank: int, suit: int) -> int:
    """What a card is worth as a lead, and what must land to knock a face off."""
    return rank


@inlined
def value(knobs: Knobs, card: int) -> int:
    return card_value(knobs, rank(card), suit(card))


@inlined
def chips(player: Seat) -> int:
    """A player with none is broke, at once (reading 1)."""
    return player.stack + player.take_pile


@inlined
def draw(table: State, seat: int, count: int) -> None:
    """An empty deck is refilled from the discards, if there are any (reading 2)."""
    for _ in range(count):
        if not table.deck_size:
            piles.refill_deck(table, table.discards)
            table.discards = 0
            if not table.deck_size:
                return
        card = piles.top_card(table)
        players(table, seat)[0].hand |= only(card)
        metrics.count_draw(table, seat, card)


@inlined
def begin_turn(table: State, knobs: Knobs, seat: int) -> None:
    """Walking away is offered before the board acts (reading 13)."""
    table.turn += 1
    table.to_act, table.phase = seat, START
    if not knobs.may_walk:
        open_turn(table, knobs)


@kernel
def open_turn(table: State, knobs: Knobs) -> None:
    """The board acts, and the player draws."""
    me, rival = players(table, table.to_act)
    table.phase = ACTION
    board_acts(table, knobs, me, rival)
    if not chips(rival):
        finish(table, table.to_act, BROKE)
    else:
        draw(table, table.to_act, cards_drawn(knobs, table.turn, chips(rival) - chips(me)))


@rule(high=52, instead_of="draw_size guest_first_draw")
def cards_drawn(knobs: Knobs, turn: int, behind: int) -> int:
    """`turn` counts both players' from 1. `behind` is the other's chips less one's own."""
    return knobs.draw_size if turn > 1 or knobs.guest_first_draw else 0


@inlined
def play(table: State, knobs: Knobs, move: int) -> int:
    """One decision: an action, a discard, or whether to stay."""
    me, rival = players(table, table.to_act)
    refused = refusal(knobs, me, rival, table.phase, move)
    if refused:
        return refused
    metrics.count_move(table, move)
    verb, cards = verb_of(move), cards_of(move)
    if verb == PLAY or verb == CHAIN:
        guards, board = rival.guards.count, rival.board
        play_cards(table, knobs, me, rival, move)
        if not chips(rival):
            finish(table, table.to_act, BROKE)
            return LEGAL
        if breaks_through(rival, guards, board):
            act_again(table, knobs)
            return LEGAL
    elif verb == HOLD:
        me.hand, me.hold = less(me.hand, cards), me.hold | cards
    elif verb == DROP:
        me.hand, table.discards = less(me.hand, cards), table.discards | cards
    elif verb == WALK:
        finish(table, NOBODY, WALKED)
        return LEGAL
    elif verb == STAY:
        open_turn(table, knobs)
        return LEGAL
    end_turn(table, knobs, me)
    return LEGAL


@inlined
def play_cards(table: State, knobs: Knobs, me: Seat, rival: Seat, move: int) -> None:
    """Play a card alone, or cash a chain."""
    cards, alone = cards_of(move), verb_of(move) == PLAY
    me.hand, me.hold = less(me.hand, cards), less(me.hold, cards)
    if alone and cards & FACES:
        stand(table, me, rival, lead_of(move))
    elif alone and cards & ACES and rival.board:
        ace_answers(table, rival, lead_of(move), aim_of(move))
    else:
        faces = faces_entering(knobs, cards)
        do_suit(table, knobs, me, rival, move, less(cards, faces))
        for face in members(faces):
            stand(table, me, rival, face)


@inlined
def end_turn(table: State, knobs: Knobs, me: Seat) -> None:
    """Ask for a discard while the hand is over the limit. Then the turn passes."""
    if count_bits(me.hand) > knobs.hand_limit:
        table.phase = DISCARD
        return
    me.face_raise = 0  # lost if unused (reading 4)
    if table.to_act == HOST:
        metrics.count_round(table, chips(table.seats[GUEST]) - chips(table.seats[HOST]))
    if table.turn >= knobs.turn_cap:
        finish(table, NOBODY, CAP)
    else:
        begin_turn(table, knobs, 1 - table.to_act)


@kernel
def finish(table: State, winner: int, end: int) -> None:
    table.to_act, table.phase = NOBODY, OVER
    table.result.winner, table.result.end = winner, end
    for seat in range(2):
        metrics.count_end(table, seat, chips(table.seats[seat]))


# The four suits


@inlined
def do_suit(table: State, knobs: Knobs, me: Seat, rival: Seat, move: int, cards: int) -> None:
    """The lead's suit does its job. `cards` are those to be laid or discarded."""
    lead = lead_of(move)
    amount = worth(knobs, me, lead, count_bits(cards_of(move)))
    if suit(lead) == DIAMONDS:
        diamonds_raise(table, knobs, me, cards, amount)
        return
    cards |= spend_raises(me)
    if suit(lead) == CLUBS:
        clubs_guard(me, cards, amount)
        return
    if suit(lead) == SPADES:
        spades_take(table, knobs, me, rival, amount, aim_of(move))
    else:
        hearts_win_back(table, me, rival, amount, knobs.heart_draw)
    table.discards |= cards


@inlined
def spades_take(table: State, knobs: Knobs, me: Seat, rival: Seat, amount: int, aim: int) -> None:
    """From the stack first. Aimed at a face, it moves no chips (reading 6)."""
    landed = soak(table, knobs, rival, amount)
    if aim == NO_AIM:
        taken = min(landed, chips(rival))
        from_stack = min(taken, rival.stack)
        rival.stack -= from_stack
        rival.take_pile -= taken - from_stack
        me.take_pile += taken
    elif landed >= value(knobs, aim):
        piles.knock_off(table, rival, only(aim))


@inlined
def clubs_guard(me: Seat, cards: int, amount: int) -> None:
    """A chain is one guard, with the raises tucked under it (reading 10)."""
    piles.lay(me.guards, cards, amount)


@inlined
def soak(table: State, knobs: Knobs, defender: Seat, amount: int) -> int:
    """What lands of a take, after club faces and then guards, oldest first (reading 5)."""
    amount -= faces_total(knobs, defender, CLUBS)
    spent = 0
    while amount > 0 and spent < defender.guards.count:
        amount -= defender.guards.values[spent]
        spent += 1
    if spent:
        piles.discard_oldest(table, defender.guards, spent)
    return max(amount, 0)


@inlined
def hearts_win_back(table: State, me: Seat, rival: Seat, amount: int, or_draw: int) -> None:
    """Only out of the other's take pile. If that is empty, draw (reading 7)."""
    if rival.take_pile:
        won = won_back(rival, amount)
        rival.take_pile -= won
        me.stack += won
    else:
        draw(table, table.to_act, or_draw)


@inlined
def won_back(rival: Seat, amount: int) -> int:
    return min(amount, rival.take_pile)


@inlined
def diamonds_raise(table: State, knobs: Knobs, me: Seat, cards: int, amount: int) -> None:
    if knobs.fold_raises:
        table.discards |= piles.pick_up(me.raises)
    piles.lay(me.raises, cards, amount)


@inlined
def raises_for(knobs: Knobs, me: Seat, lead: int) -> int:
    """What joins a lead: laid raises, and diamond faces (reading 4)."""
    if suit(lead) == DIAMONDS:
        # A raise must stay worth what its cards show (reading 10). The first draft let it grow.
        return me.raises.total if knobs.fold_raises else 0
    return me.raises.total + me.face_raise


@inlined
def spend_raises(me: Seat) -> int:
    """Use them up, and give their cards."""
    me.face_raise = 0
    return piles.pick_up(me.raises)


# Face cards, and aces


@inlined
def stand(table: State, me: Seat, rival: Seat, face: int) -> None:
    """Only one face of each rank may be on the table."""
    piles.knock_off(table, me, of_rank(rank(face)))
    piles.knock_off(table, rival, of_rank(rank(face)))
    me.board |= only(face)


@rule(high=MOST, instead_of="face_values")
def face_value(knobs: Knobs, rank: int, suit: int) -> int:
    """What a standing face does. A jack's rank is 11."""
    return knobs.face_values[rank - 11]


@inlined
def faces_total(knobs: Knobs, player: Seat, face_suit: int) -> int:
    """What a player's faces of one suit do together."""
    total = 0
    for face in range(JACK, KING + 1):
        total += face_value(knobs, face, face_suit) * has(player.board, card_of(face, face_suit))
    return total


@inlined
def guarded(knobs: Knobs, player: Seat) -> int:
    """The most that `soak` could take off."""
    return faces_total(knobs, player, CLUBS) + player.guards.total


@inlined
def board_acts(table: State, knobs: Knobs, me: Seat, rival: Seat) -> None:
    """Jack, queen, king, with no raises (reading 3). Club faces act in `soak`."""
    me.face_raise += faces_total(knobs, me, DIAMONDS)
    for face in members(me.board & (of_suit(SPADES) | of_suit(HEARTS))):
        if not chips(rival):
            break
        amount = face_value(knobs, rank(face), suit(face))
        if suit(face) == SPADES:
            spades_take(table, knobs, me, rival, amount, NO_AIM)
        else:
            hearts_win_back(table, me, rival, amount, 1)


@inlined
def ace_answers(table: State, rival: Seat, ace: int, face: int) -> None:
    """It discards a face, and spends no raises. With no face there it is a 1 (reading 8)."""
    piles.knock_off(table, rival, only(face))
    table.discards |= only(ace)


# Chains


def follows(before: int, card: int) -> bool:
    """Each card of a chain matches the one before it, by suit or by rank."""
    return suit(card) == suit(before) or rank(card) == rank(before)


@inlined
def chain_refusal(knobs: Knobs, me: Seat, lead: int, cards: int) -> int:
    """Two cards or more, in a line in which each `follows`, with one held (reading 9)."""
    if less(cards, me.hand | me.hold):
        return NOT_YOURS
    if not has(cards, lead) or not is_chain(lead, cards):
        return NOT_A_CHAIN
    return size_refusal(knobs, count_bits(cards), count_bits(cards & me.hold))


@inlined
def size_refusal(knobs: Knobs, length: int, held: int) -> int:
    if length > knobs.max_chain:
        return TOO_LONG
    if knobs.min_held > 1 and held < knobs.min_held:
        return NEEDS_HELD_CARD
    return LEGAL if may_chain(knobs, length, held) else NOT_ALLOWED


@rule()
def may_chain(knobs: Knobs, length: int, held: int) -> bool:
    """Whether a line with so many held cards may be cashed, within `max_chain` and `min_held`."""
    return held >= 1 or knobs.min_held == 0


@apart
def helds_allowed(knobs: Knobs, length: int, hold: int) -> int:
    """For searches: a bit for each number of the `hold` cards that a chain this long may have."""
    allowed = 0
    for held in range(min(length, hold) + 1):
        allowed |= (size_refusal(knobs, length, held) == LEGAL) << held
    return allowed


@rule(high=MOST)
def chain_total(knobs: Knobs, value: int, raises: int, length: int) -> int:
    """What a chain of two cards or more does. `value` is its lead's."""
    return (value + raises) * length


@inlined
def worth(knobs: Knobs, me: Seat, lead: int, length: int) -> int:
    """What a line of cards does. A card alone does its value and any raises."""
    own, raises = value(knobs, lead), raises_for(knobs, me, lead)
    return chain_total(knobs, own, raises, length) if length > 1 else own + raises


@inlined
def faces_entering(knobs: Knobs, chain: int) -> int:
    """No face in a chain comes into play, except under the first draft."""
    return chain & FACES if knobs.faces_enter_from_chains else 0


# Breaking through


@inlined
def breaks_through(rival: Seat, guards_before: int, board_before: int) -> bool:
    """The action discarded the last of their guards, or one of their faces (reading 11)."""
    return (guards_before > 0 and not rival.guards.count) or rival.board != board_before


@inlined
def act_again(table: State, knobs: Knobs) -> None:
    """The first draft had no pass, and froze if there was nothing to play."""
    table.phase = BREAK_THROUGH
    if not knobs.may_pass and not can_act(knobs, table.seats[table.to_act]):
        finish(table, NOBODY, STALL)


@inlined
def can_act(knobs: Knobs, me: Seat) -> bool:
    return me.hand != 0 or (me.hold != 0 and can_chain_from_hold(knobs, me.hold))


@apart
def can_chain_from_hold(knobs: Knobs, hold: int) -> bool:
    for length in range(2, count_bits(hold) + 1):
        if size_refusal(knobs, length, length) == LEGAL and has_a_chain(hold, length):
            return True
    return False


@inlined
def may_pass(knobs: Knobs, me: Seat, phase: int) -> bool:
    """Only a break-through, or a turn with nothing legal (reading 12)."""
    return bool(knobs.may_pass) if phase == BREAK_THROUGH else not can_act(knobs, me)


# Which moves are legal


@inlined
def refusal(knobs: Knobs, me: Seat, rival: Seat, phase: int, move: int) -> int:
    """The rule that a move breaks, or LEGAL."""
    verb, cards, aim = verb_of(move), cards_of(move), aim_of(move)
    if phase == START:
        return LEGAL if verb == WALK or verb == STAY else WALK_OR_STAY
    if phase == DISCARD:
        if verb != DROP:
            return MUST_DISCARD
    elif verb == PASS:
        return LEGAL if may_pass(knobs, me, phase) else MUST_ACT
    elif verb != PLAY and verb != HOLD and verb != CHAIN:
        return NOT_NOW
    if verb == CHAIN:
        refused = chain_refusal(knobs, me, lead_of(move), cards)
        if refused:
            return refused
    elif not cards & me.hand:
        return NOT_IN_HAND
    elif verb == HOLD and count_bits(me.hold) >= knobs.hold_size:
        return HOLD_FULL
    elif verb == PLAY and cards & ACES and rival.board and aim == NO_AIM:
        return ACE_MUST_AIM
    if aim == NO_AIM:
        return LEGAL
    if not may_aim(move):
        return CANNOT_AIM
    return LEGAL if has(rival.board, aim) else NO_SUCH_FACE


@inlined
def may_aim(move: int) -> bool:
    """An ace alone is aimed. So may a take be, but a face alone only ever stands."""
    if verb_of(move) == PLAY and cards_of(move) & (ACES | FACES):
        return rank(lead_of(move)) == ACE
    return suit(lead_of(move)) == SPADES and (verb_of(move) == PLAY or verb_of(move) == CHAIN)
