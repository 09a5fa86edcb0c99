"""The four styles and `random`. A style does the first thing on its list that it can."""

from gamelab.engine.bots import built_in
from gamelab.engine.cards import CLUBS, DIAMONDS, SPADES, only
from gamelab.engine.knobs import Knob
from gamelab.engine.rng import below, random_member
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
from gamelab.games.lien.state import NO_MOVE, AgentState, View, move_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits


@inlined
def taker(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Goes for the biggest take that gets past the guards."""
    take = biggest(view, knobs, agent, SPADES)
    return (
        housekeeping(view)
        or (take if landing(view, knobs, take) > 0 else NO_MOVE)
        or face(view, agent)
        or win_back(view, knobs, agent)
        or single(view, knobs, agent, DIAMONDS)
        or hold_lowest(view, knobs, agent)
        or take
        or biggest(view, knobs, agent, CLUBS)
        or last_resort(view, knobs, agent)
    )


@inlined
def turtle(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Wins back and lays guards before it takes."""
    exposed = view.me.guards.total < agent.guard_to
    return (
        housekeeping(view)
        or win_back(view, knobs, agent)
        or (biggest(view, knobs, agent, CLUBS) if exposed else NO_MOVE)
        or biggest(view, knobs, agent, SPADES)
        or face(view, agent)
        or single(view, knobs, agent, DIAMONDS)
        or hold_lowest(view, knobs, agent)
        or last_resort(view, knobs, agent)
    )


@inlined
def builder(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Holds cards and cashes long spade chains."""
    return (
        housekeeping(view)
        or chain(view, knobs, agent, SPADES, longest_allowed(knobs, agent.chain), NO_MOVE)
        or hold_for_a_chain(view, knobs, agent)
        or face(view, agent)
        or win_back_alone(view, knobs, agent)
        or single(view, knobs, agent, DIAMONDS)
        or single(view, knobs, agent, SPADES)
        or single(view, knobs, agent, CLUBS)
        or last_resort(view, knobs, agent)
    )


@inlined
def board(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Plays faces and aces, and aims takes at the other player's faces."""
    take = biggest(view, knobs, agent, SPADES) if view.rival.board else NO_MOVE
    return (
        housekeeping(view)
        or ace(view, agent)
        or at_a_face(view, knobs, agent, take)
        or face(view, agent)
        or win_back(view, knobs, agent)
        or single(view, knobs, agent, DIAMONDS)
        or hold_lowest(view, knobs, agent)
        or take
        or biggest(view, knobs, agent, SPADES)
        or biggest(view, knobs, agent, CLUBS)
        or last_resort(view, knobs, agent)
    )


@kernel
def hoarder(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Holds one card, raises and draws, and cashes a spade chain only when it ends the sitting."""
    take = biggest(view, knobs, agent, SPADES)
    return (
        housekeeping(view)
        or (take if take and landing(view, knobs, take) >= chips(view.rival) else NO_MOVE)
        or (NO_MOVE if view.me.hold else hold_for_a_chain(view, knobs, agent))
        or single(view, knobs, agent, DIAMONDS)
        or heart_to_draw(view, knobs, agent)
        or hold_for_a_chain(view, knobs, agent)
        or win_back_alone(view, knobs, agent)
        or face(view, agent)
        or single(view, knobs, agent, CLUBS)
        or take
        or last_resort(view, knobs, agent)
    )


@kernel
def _random_chain(view: View, agent: AgentState) -> int:
    pool = view.me.hand | view.me.hold
    lead = last = random_member(agent.rng, pool)
    cards = only(lead)
    for _ in range(1 + below(agent.rng, count_bits(pool))):
        next_cards = matching(only(last)) & pool & ~cards
        if next_cards:
            last = random_member(agent.rng, next_cards)
            cards |= only(last)
    return state.chain_move(lead, cards)


@kernel
def random(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Tries a random kind of move with random cards until one is legal. It never walks away."""
    me, rival = view.me, view.rival
    if view.phase == state.START:
        return housekeeping(view)
    if view.phase == state.DISCARD:
        return move_of(state.DROP, random_member(agent.rng, me.hand))
    for _ in range(100):
        kind, move = below(agent.rng, 4), move_of(state.PASS, 0)
        if kind < 2 and me.hand:
            move = move_of(state.HOLD if kind else state.PLAY, random_member(agent.rng, me.hand))
        elif kind == 2 and may_try_a_chain(knobs, me):
            move = _random_chain(view, agent)
        if kind % 2 == 0 and move != move_of(state.PASS, 0) and rival.board and below(agent.rng, 2):
            move = state.aimed(move, random_member(agent.rng, rival.board))
        if refusal(knobs, me, rival, view.phase, move) == LEGAL:
            return move
    return last_resort(view, knobs, agent)


@kernel
def playout(view: View, knobs: Knobs, agent: AgentState) -> int:
    """How search expects both players to go on: a Builder that also finishes and uses aces."""
    take = biggest(view, knobs, agent, SPADES)
    lands = landing(view, knobs, take)
    return (
        housekeeping(view)
        or (take if lands >= min(chips(view.rival), knobs.chips * 2 // 5) else NO_MOVE)
        or face(view, agent)
        or ace(view, agent)
        or hold_for_a_chain(view, knobs, agent)
        or win_back(view, knobs, agent)
        or single(view, knobs, agent, DIAMONDS)
        or take
        or single(view, knobs, agent, CLUBS)
        or last_resort(view, knobs, agent)
    )


STYLES = (
    built_in(taker),
    built_in(turtle, guard_to=Knob(20, low=0, high=10_000, doc="It guards up to this total.")),
    built_in(builder, chain=Knob(3, low=2, high=20, doc="The shortest chain that it cashes.")),
    built_in(board),
)
BOTS = (*STYLES, built_in(random), built_in(hoarder))
