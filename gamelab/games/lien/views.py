"""What a player sees of a sitting, and a sitting determinized from that."""

from gamelab.engine.cards import only
from gamelab.engine.rng import shuffle
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.piles import players, refill_deck, top_card
from gamelab.games.lien.state import Laid, Seat, State, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits

# Copying a few stacks every time is quicker than guessing how many there are.
_USUAL_STACKS = 4


@inlined
def _copy_laid(target: Laid, source: Laid) -> None:
    target.count, target.total = source.count, source.total
    for place in range(_USUAL_STACKS):
        target.cards[place], target.values[place] = source.cards[place], source.values[place]
    place = _USUAL_STACKS
    while place < source.count:
        target.cards[place], target.values[place] = source.cards[place], source.values[place]
        place += 1


@inlined
def _copy_face_up(target: Seat, source: Seat) -> None:
    target.stack, target.take_pile = source.stack, source.take_pile
    target.board, target.face_raise = source.board, source.face_raise
    _copy_laid(target.guards, source.guards)
    _copy_laid(target.raises, source.raises)


@inlined
def observe(table: State, knobs: Knobs, seat: int, view: View) -> None:
    me, rival = players(table, seat)
    view.to_act, view.winner = table.to_act, table.result.winner
    view.turn, view.phase = table.turn, table.phase
    view.discards, view.deck_size = table.discards, table.deck_size
    _copy_face_up(view.me, me)
    _copy_face_up(view.rival, rival)
    view.me.hand, view.me.hold = me.hand, me.hold
    view.rival_hand_size, view.rival_hold_size = count_bits(rival.hand), count_bits(rival.hold)


@kernel
def _seen(player: Seat) -> int:
    cards = player.hand | player.hold | player.board
    for place in range(player.guards.count):
        cards |= player.guards.cards[place]
    for place in range(player.raises.count):
        cards |= player.raises.cards[place]
    return cards


@kernel
def _off_the_top(table: State, count: int) -> int:
    cards = 0
    for _ in range(count):
        cards |= only(top_card(table))
    return cards


@kernel
def determinize(view: View, knobs: Knobs, table: State) -> None:
    me, rival = table.seats[view.seat], table.seats[1 - view.seat]
    table.to_act, table.turn, table.phase = view.to_act, view.turn, view.phase
    table.discards = view.discards
    _copy_face_up(me, view.me)
    _copy_face_up(rival, view.rival)
    me.hand, me.hold = view.me.hand, view.me.hold
    refill_deck(table, knobs.deck & ~(view.discards | _seen(me) | _seen(rival)))
    rival.hand = _off_the_top(table, view.rival_hand_size)
    rival.hold = _off_the_top(table, view.rival_hold_size)


@kernel
def reshuffle(table: State, knobs: Knobs) -> None:
    shuffle(table.rng, table.deck, table.deck_size)
