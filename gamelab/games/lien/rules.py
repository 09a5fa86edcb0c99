"""The rules of Lien."""

from gamelab.engine.cards import (
    ACE,
    CLUBS,
    DIAMONDS,
    FULL_DECK,
    HEARTS,
    JACK,
    SPADES,
    card_of,
    of_rank,
    of_suit,
    only,
    rank,
    suit,
)
from gamelab.engine.jit import inlined, kernel
from gamelab.engine.luck import shuffle
from gamelab.engine.machine import count_bits, lowest_bit
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.lien.chains import is_chain, matching
from gamelab.games.lien.knobs import Knobs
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
    MAX_LAID,
    NO_AIM,
    OVER,
    PASS,
    PLAY,
    STALL,
    START,
    STAY,
    WALK,
    WALKED,
    Laid,
    Seat,
    Sitting,
    aim_of,
    cards_of,
    lead_of,
    verb_of,
)

FACES = FULL_DECK & -only(card_of(JACK, 0))
ACES = of_rank(ACE)

(
    WALK_OR_STAY,
    MUST_DISCARD,
    NOT_NOW,
    MUST_ACT,
    NOT_IN_HAND,
    HOLD_FULL,
    NOT_YOURS,
    NEEDS_HELD_CARD,
    NOT_A_CHAIN,
    ACE_MUST_AIM,
    CANNOT_AIM,
    NO_SUCH_FACE,
) = range(1, 13)


@inlined
def players(table: Sitting, seat: int) -> tuple[Seat, Seat]:
    """The player in this seat, and the other. The mask spares every use a bounds check."""
    return table.seats[seat & 1], table.seats[~seat & 1]


# Cards


@kernel
def refill_deck(table: Sitting, cards: int) -> None:
    table.deck_size = count_bits(cards)
    for place in range(table.deck_size):
        table.deck[place] = lowest_bit(cards)
        cards &= cards - 1
    shuffle(table.luck, table.deck, table.deck_size)


@inlined
def draw(table: Sitting, seat: int, count: int) -> None:
    for _ in range(count):
        if not table.deck_size:
            refill_deck(table, table.discards)
            table.discards = 0
            if not table.deck_size:
                return
        table.deck_size -= 1
        card = table.deck[table.deck_size]
        table.seats[seat & 1].hand |= only(card)
        table.result.seats[seat & 1].drawn[card] += 1


@inlined
def lay(laid: Laid, cards: int, value: int) -> None:
    # Only the first draft can fill the row, with stacks whose faces have all left them. More
    # then join the newest.
    if laid.count < MAX_LAID:
        laid.cards[laid.count] = laid.values[laid.count] = 0
        laid.count += 1
    laid.cards[laid.count - 1] |= cards
    laid.values[laid.count - 1] += value
    laid.total += value


@inlined
def pick_up(laid: Laid) -> int:
    cards = laid.cards[0] if laid.count else 0
    while laid.count > 1:
        laid.count -= 1
        cards |= laid.cards[laid.count]
    laid.count = laid.total = 0
    return cards


# The four suits


@inlined
def chips(player: Seat) -> int:
    return player.stack + player.take_pile


@inlined
def face_value(knobs: Knobs, face: int) -> int:
    return knobs.face_values[rank(face) - JACK]


@inlined
def faces_total(knobs: Knobs, player: Seat, face_suit: int) -> int:
    """What a player's faces of one suit do together."""
    total = 0
    for face in range(3):
        total += knobs.face_values[face] * (player.board >> card_of(JACK + face, face_suit) & 1)
    return total


@inlined
def worth(knobs: Knobs, me: Seat, lead: int, length: int) -> int:
    """What a card, or a chain of this length, does."""
    raises = me.raises.total + me.face_raise
    if suit(lead) == DIAMONDS:
        # A diamond never spends raises: a raise must stay worth what its cards show.
        raises = me.raises.total if knobs.fold_raises else 0
    return (rank(lead) + raises) * length


@inlined
def soak(table: Sitting, knobs: Knobs, defender: Seat, amount: int) -> int:
    """What is left of a take after club faces, then guards, oldest first."""
    amount -= faces_total(knobs, defender, CLUBS)
    guards, spent = defender.guards, 0
    while amount > 0 and spent < guards.count:
        amount -= guards.values[spent]
        guards.total -= guards.values[spent]
        table.discards |= guards.cards[spent]
        spent += 1
    if spent:
        guards.count -= spent
        for place in range(guards.count):
            guards.cards[place] = guards.cards[place + spent]
            guards.values[place] = guards.values[place + spent]
    return max(amount, 0)


@inlined
def take(me: Seat, rival: Seat, amount: int) -> None:
    taken = min(amount, chips(rival))
    from_stack = min(taken, rival.stack)
    rival.stack -= from_stack
    rival.take_pile -= taken - from_stack
    me.take_pile += taken


@inlined
def win_back(me: Seat, rival: Seat, amount: int) -> None:
    won = min(amount, rival.take_pile)
    rival.take_pile -= won
    me.stack += won


@inlined
def knock_off(table: Sitting, player: Seat, faces: int) -> None:
    table.discards |= player.board & faces
    player.board &= ~faces


@inlined
def stand(table: Sitting, me: Seat, rival: Seat, face: int) -> None:
    """Only one face of each rank may be on the table."""
    knock_off(table, me, of_rank(rank(face)))
    knock_off(table, rival, of_rank(rank(face)))
    me.board |= only(face)


@inlined
def do_suit(table: Sitting, knobs: Knobs, me: Seat, rival: Seat, move: int, cards: int) -> None:
    """The lead's suit does its job. `cards` are those to be laid or discarded."""
    lead, aim = lead_of(move), aim_of(move)
    amount = worth(knobs, me, lead, count_bits(cards_of(move)))
    if suit(lead) == DIAMONDS:
        if knobs.fold_raises:
            table.discards |= pick_up(me.raises)
        lay(me.raises, cards, amount)
        return
    cards |= pick_up(me.raises)
    me.face_raise = 0
    if suit(lead) == CLUBS:
        lay(me.guards, cards, amount)
        return
    if suit(lead) == SPADES:
        landed = soak(table, knobs, rival, amount)
        if aim == NO_AIM:
            take(me, rival, landed)
        elif landed >= rank(aim):
            knock_off(table, rival, only(aim))
    elif rival.take_pile:
        win_back(me, rival, amount)
    else:
        draw(table, table.to_act, knobs.heart_draw)
    table.discards |= cards


@inlined
def spend(table: Sitting, knobs: Knobs, me: Seat, rival: Seat, move: int) -> bool:
    """Play a card or cash a chain, and say whether it breaks through."""
    cards, alone = cards_of(move), verb_of(move) == PLAY
    guards, board = rival.guards.count, rival.board
    me.hand &= ~cards
    me.hold &= ~cards
    faces = cards & FACES if alone or knobs.faces_enter_from_chains else 0
    if alone and cards & ACES and rival.board:
        knock_off(table, rival, only(aim_of(move)))
        table.discards |= cards
    elif not (alone and faces):
        do_suit(table, knobs, me, rival, move, cards & ~faces)
    while faces:
        stand(table, me, rival, lowest_bit(faces))
        faces &= faces - 1
    return (guards > 0 and not rival.guards.count) or rival.board != board


@inlined
def board_acts(table: Sitting, knobs: Knobs, me: Seat, rival: Seat) -> None:
    me.face_raise += faces_total(knobs, me, DIAMONDS)
    faces = me.board & (of_suit(SPADES) | of_suit(HEARTS))
    while faces and chips(rival):
        face = lowest_bit(faces)
        faces &= faces - 1
        value = face_value(knobs, face)
        if suit(face) == SPADES:
            take(me, rival, soak(table, knobs, rival, value))
        elif rival.take_pile:
            win_back(me, rival, value)
        else:
            draw(table, table.to_act, 1)


# A turn


@kernel
def finish(table: Sitting, winner: int, end: int) -> None:
    table.to_act, table.phase = NOBODY, OVER
    table.result.winner, table.result.end = winner, end
    table.result.length = table.turn / 2
    for seat in range(2):
        player, result = table.seats[seat], table.result.seats[seat]
        result.score = chips(player)
        result.left = player.hand | player.hold


@kernel
def open_turn(table: Sitting, knobs: Knobs) -> None:
    """The board acts, and the player draws."""
    me, rival = players(table, table.to_act)
    table.phase = ACTION
    board_acts(table, knobs, me, rival)
    if not chips(rival):
        finish(table, table.to_act, BROKE)
    elif table.turn > 1 or knobs.guest_first_draw:
        draw(table, table.to_act, knobs.draw_size)


@inlined
def begin_turn(table: Sitting, knobs: Knobs, seat: int) -> None:
    table.turn += 1
    table.to_act, table.phase = seat, START
    if not knobs.may_walk:
        open_turn(table, knobs)


@inlined
def end_turn(table: Sitting, knobs: Knobs, me: Seat) -> None:
    """Ask for a discard if the hand is over the limit. Otherwise the turn passes."""
    if count_bits(me.hand) > knobs.hand_limit:
        table.phase = DISCARD
        return
    me.face_raise = 0
    if table.to_act == HOST:
        lead = chips(table.seats[GUEST]) - chips(table.seats[HOST])
        guest, host = table.result.seats[GUEST], table.result.seats[HOST]
        guest.worst_deficit = max(guest.worst_deficit, -lead)
        host.worst_deficit = max(host.worst_deficit, lead)
    if table.turn >= knobs.turn_cap:
        finish(table, NOBODY, CAP)
    else:
        begin_turn(table, knobs, 1 - table.to_act)


@inlined
def can_act(me: Seat) -> bool:
    if me.hand:
        return True
    held = me.hold
    while held:
        card = held & -held
        held -= card
        if held & matching(card):
            return True
    return False


@inlined
def may_pass(knobs: Knobs, me: Seat, phase: int) -> bool:
    return bool(knobs.may_pass) if phase == BREAK_THROUGH else not can_act(me)


@inlined
def break_through(table: Sitting, knobs: Knobs) -> None:
    table.phase = BREAK_THROUGH
    if not knobs.may_pass and not can_act(table.seats[table.to_act]):
        finish(table, NOBODY, STALL)


@inlined
def may_aim(move: int) -> bool:
    """An ace alone is aimed. So may a take be, but a face alone only ever stands."""
    if verb_of(move) == PLAY and cards_of(move) & (ACES | FACES):
        return rank(lead_of(move)) == ACE
    return suit(lead_of(move)) == SPADES and (verb_of(move) == PLAY or verb_of(move) == CHAIN)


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
    if verb != CHAIN:
        if not cards & me.hand:
            return NOT_IN_HAND
        if verb == HOLD and count_bits(me.hold) >= knobs.hold_size:
            return HOLD_FULL
        if verb == PLAY and cards & ACES and rival.board and aim == NO_AIM:
            return ACE_MUST_AIM
    elif cards & ~(me.hand | me.hold):
        return NOT_YOURS
    elif not cards & only(lead_of(move)) or not is_chain(lead_of(move), cards):
        return NOT_A_CHAIN
    elif not cards & me.hold:
        return NEEDS_HELD_CARD
    if aim == NO_AIM:
        return LEGAL
    if not may_aim(move):
        return CANNOT_AIM
    return LEGAL if rival.board & only(aim) else NO_SUCH_FACE


@kernel
def start(table: Sitting, knobs: Knobs) -> None:
    refill_deck(table, FULL_DECK)
    for seat in range(2):
        table.seats[seat].stack = knobs.chips + (knobs.guest_bonus if seat == GUEST else 0)
        draw(table, seat, knobs.start_hand)
        table.result.seats[seat].dealt = table.seats[seat].hand
    begin_turn(table, knobs, GUEST)


@inlined
def play(table: Sitting, knobs: Knobs, move: int) -> int:
    seat = table.to_act
    me, rival = players(table, seat)
    counts = table.result.seats[seat & 1]
    refused = refusal(knobs, me, rival, table.phase, move)
    if refused:
        return refused
    verb, cards = verb_of(move), cards_of(move)
    extra_action = table.phase == BREAK_THROUGH
    counts.break_throughs += extra_action
    counts.passes += extra_action & (verb == PASS)
    if verb == PLAY or verb == CHAIN:
        if verb == CHAIN:
            counts.longest_chain = max(counts.longest_chain, count_bits(cards))
        broke_through = spend(table, knobs, me, rival, move)
        if not chips(rival):
            finish(table, seat, BROKE)
            return LEGAL
        if broke_through:
            break_through(table, knobs)
            return LEGAL
    elif verb == HOLD:
        me.hand &= ~cards
        me.hold |= cards
    elif verb == DROP:
        me.hand &= ~cards
        table.discards |= cards
        counts.dead[lead_of(move)] += 1
    elif verb == WALK:
        finish(table, NOBODY, WALKED)
        return LEGAL
    elif verb == STAY:
        open_turn(table, knobs)
        return LEGAL
    end_turn(table, knobs, me)
    return LEGAL
