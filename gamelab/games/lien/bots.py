"""The four styles and `random`. A style does the first thing on its list that it can."""

from gamelab.engine.bots import built_in
from gamelab.engine.cards import CLUBS, DIAMONDS, SPADES, only
from gamelab.engine.knobs import Knob
from gamelab.engine.luck import below, random_member
from gamelab.engine.state import LEGAL
from gamelab.games.lien import state
from gamelab.games.lien.best_chains import longest_allowed, may_try_a_chain
from gamelab.games.lien.chains import matching
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.plays import (
    ace,
    at_a_face,
    biggest,
    chain,
    face,
    heart_to_draw,
    hold_for_a_chain,
    hold_lowest,
    housekeeping,
    landing,
    last_resort,
    single,
    win_back,
    win_back_alone,
)
from gamelab.games.lien.rules import chips, refusal
from gamelab.games.lien.state import NO_MOVE, Mind, View, move_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits


@inlined
def taker(view: View, knobs: Knobs, mind: Mind) -> int:
    """Goes for the biggest take that gets past the guards."""
    take = biggest(view, knobs, mind, SPADES)
    return (
        housekeeping(view)
        or (take if landing(view, knobs, take) > 0 else NO_MOVE)
        or face(view, mind)
        or win_back(view, knobs, mind)
        or single(view, knobs, mind, DIAMONDS)
        or hold_lowest(view, knobs, mind)
        or take
        or biggest(view, knobs, mind, CLUBS)
        or last_resort(view, knobs, mind)
    )


@inlined
def turtle(view: View, knobs: Knobs, mind: Mind) -> int:
    """Wins back and lays guards before it takes."""
    exposed = view.me.guards.total < mind.guard_to
    return (
        housekeeping(view)
        or win_back(view, knobs, mind)
        or (biggest(view, knobs, mind, CLUBS) if exposed else NO_MOVE)
        or biggest(view, knobs, mind, SPADES)
        or face(view, mind)
        or single(view, knobs, mind, DIAMONDS)
        or hold_lowest(view, knobs, mind)
        or last_resort(view, knobs, mind)
    )


@inlined
def builder(view: View, knobs: Knobs, mind: Mind) -> int:
    """Holds cards and cashes long spade chains."""
    return (
        housekeeping(view)
        or chain(view, knobs, mind, SPADES, longest_allowed(knobs, mind.chain), NO_MOVE)
        or hold_for_a_chain(view, knobs, mind)
        or face(view, mind)
        or win_back_alone(view, knobs, mind)
        or single(view, knobs, mind, DIAMONDS)
        or single(view, knobs, mind, SPADES)
        or single(view, knobs, mind, CLUBS)
        or last_resort(view, knobs, mind)
    )


@inlined
def board(view: View, knobs: Knobs, mind: Mind) -> int:
    """Plays faces and aces, and aims takes at the other player's faces."""
    take = biggest(view, knobs, mind, SPADES) if view.rival.board else NO_MOVE
    return (
        housekeeping(view)
        or ace(view, mind)
        or at_a_face(view, knobs, mind, take)
        or face(view, mind)
        or win_back(view, knobs, mind)
        or single(view, knobs, mind, DIAMONDS)
        or hold_lowest(view, knobs, mind)
        or take
        or biggest(view, knobs, mind, SPADES)
        or biggest(view, knobs, mind, CLUBS)
        or last_resort(view, knobs, mind)
    )


@kernel
def hoarder(view: View, knobs: Knobs, mind: Mind) -> int:
    """Holds one card, raises and draws, and cashes a spade chain only when it ends the sitting."""
    take = biggest(view, knobs, mind, SPADES)
    return (
        housekeeping(view)
        or (take if take and landing(view, knobs, take) >= chips(view.rival) else NO_MOVE)
        or (NO_MOVE if view.me.hold else hold_for_a_chain(view, knobs, mind))
        or single(view, knobs, mind, DIAMONDS)
        or heart_to_draw(view, knobs, mind)
        or hold_for_a_chain(view, knobs, mind)
        or win_back_alone(view, knobs, mind)
        or face(view, mind)
        or single(view, knobs, mind, CLUBS)
        or take
        or last_resort(view, knobs, mind)
    )


@kernel
def _random_chain(view: View, mind: Mind) -> int:
    pool = view.me.hand | view.me.hold
    lead = last = random_member(mind.rng, pool)
    cards = only(lead)
    for _ in range(1 + below(mind.rng, count_bits(pool))):
        next_cards = matching(only(last)) & pool & ~cards
        if next_cards:
            last = random_member(mind.rng, next_cards)
            cards |= only(last)
    return state.chain_move(lead, cards)


@kernel
def random(view: View, knobs: Knobs, mind: Mind) -> int:
    """Tries a random kind of move with random cards until one is legal. It never walks away."""
    me, rival = view.me, view.rival
    if view.phase == state.START:
        return housekeeping(view)
    if view.phase == state.DISCARD:
        return move_of(state.DROP, random_member(mind.rng, me.hand))
    for _ in range(100):
        kind, move = below(mind.rng, 4), move_of(state.PASS, 0)
        if kind < 2 and me.hand:
            move = move_of(state.HOLD if kind else state.PLAY, random_member(mind.rng, me.hand))
        elif kind == 2 and may_try_a_chain(knobs, me):
            move = _random_chain(view, mind)
        if kind % 2 == 0 and move != move_of(state.PASS, 0) and rival.board and below(mind.rng, 2):
            move = state.aimed(move, random_member(mind.rng, rival.board))
        if refusal(knobs, me, rival, view.phase, move) == LEGAL:
            return move
    return last_resort(view, knobs, mind)


@kernel
def playout(view: View, knobs: Knobs, mind: Mind) -> int:
    """How search expects both players to go on: a Builder that also finishes and uses aces."""
    take = biggest(view, knobs, mind, SPADES)
    lands = landing(view, knobs, take)
    return (
        housekeeping(view)
        or (take if lands >= min(chips(view.rival), knobs.chips * 2 // 5) else NO_MOVE)
        or face(view, mind)
        or ace(view, mind)
        or hold_for_a_chain(view, knobs, mind)
        or win_back(view, knobs, mind)
        or single(view, knobs, mind, DIAMONDS)
        or take
        or single(view, knobs, mind, CLUBS)
        or last_resort(view, knobs, mind)
    )


STYLES = (
    built_in(taker),
    built_in(turtle, guard_to=Knob(20, low=0, high=10_000, doc="It guards up to this total.")),
    built_in(builder, chain=Knob(3, low=2, high=20, doc="The shortest chain that it cashes.")),
    built_in(board),
)
BOTS = (*STYLES, built_in(random), built_in(hoarder))
