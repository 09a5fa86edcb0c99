"""The plays that bots list as their priorities. Each gives a move, or NO_MOVE if it cannot."""

from gamelab.engine.cards import (
    DIAMONDS,
    HEARTS,
    SPADES,
    of_suit,
    only,
    suit,
)
from gamelab.games.lien import state
from gamelab.games.lien.best_chains import (
    best_chain,
    could_reach,
    lowest_allowed,
    may_chain_from_hand,
    may_try_a_chain,
)
from gamelab.games.lien.chains import connected, matching, same_rank
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.moves import ACING, AIMING, CHAINING, HOLDING, STANDING
from gamelab.games.lien.piles import ACES, FACES
from gamelab.games.lien.rules import guarded, helds_allowed, may_pass, value, worth
from gamelab.games.lien.state import NO_MOVE, PLAY, AgentState, View, cards_of, lead_of, move_of
from gamelab.jit.compiler import apart, inlined
from gamelab.jit.machine import count_bits, highest_bit, lowest_bit, members


@inlined
def amount(view: View, knobs: Knobs, move: int) -> int:
    return worth(knobs, view.me, lead_of(move), count_bits(cards_of(move))) if move else 0


@inlined
def landing(view: View, knobs: Knobs, move: int) -> int:
    """How much of a take gets past the guards."""
    return amount(view, knobs, move) - guarded(knobs, view.rival)


@inlined
def _allowed(agent: AgentState, cards: int) -> int:
    """Those of `cards` whose suits the bot is not denied."""
    return cards & ~((agent.denied & 15) * of_suit(DIAMONDS))


@inlined
def _singles(view: View, agent: AgentState, lead_suit: int) -> int:
    """The cards that would do this suit's job alone."""
    cards = _allowed(agent, view.me.hand & of_suit(lead_suit)) & ~FACES
    return cards & ~ACES if view.rival.board else cards


@inlined
def single(view: View, knobs: Knobs, agent: AgentState, lead_suit: int) -> int:
    cards = _singles(view, agent, lead_suit)
    if not cards:
        return NO_MOVE
    return move_of(PLAY, highest_bit(cards) if knobs.values_rise else _most_valuable(knobs, cards))


@apart
def _most_valuable(knobs: Knobs, cards: int) -> int:
    best = highest_bit(cards)
    while cards:
        card = highest_bit(cards)
        cards -= only(card)
        if value(knobs, card) >= value(knobs, best):
            best = card
    return best


@apart
def _better_chain(view: View, knobs: Knobs, leads: int, shortest: int, best: int) -> int:
    """The biggest chain from `leads`, all of one suit, or `best` if none beats it."""
    pool = connected(leads, view.me.hand | view.me.hold)
    if count_bits(pool) < shortest or not (pool & view.me.hold or may_chain_from_hand(knobs, pool)):
        return best
    most = amount(view, knobs, best)
    while leads:
        lead = highest_bit(leads)
        leads -= only(lead)
        if not could_reach(knobs, view.me, lead, pool, most):
            continue
        cards = best_chain(knobs, view.me, lead, pool, shortest)
        if cards:
            total = worth(knobs, view.me, lead, count_bits(cards))
            fewer = count_bits(cards) < count_bits(cards_of(best))
            if not best or total > most or (total == most and fewer):
                best, most = state.chain_move(lead, cards), total
    return best


@inlined
def chain(
    view: View, knobs: Knobs, agent: AgentState, lead_suit: int, shortest: int, best: int
) -> int:
    leads = _allowed(agent, (view.me.hand | view.me.hold) & of_suit(lead_suit))
    if (leads == 0) | (not may_try_a_chain(knobs, view.me)) | (agent.denied & CHAINING != 0):
        return best
    return _better_chain(view, knobs, leads, shortest, best)


@inlined
def biggest(view: View, knobs: Knobs, agent: AgentState, lead_suit: int) -> int:
    """This suit's biggest card or chain. A tie spends the fewest, then the lowest, cards."""
    return chain(view, knobs, agent, lead_suit, 2, single(view, knobs, agent, lead_suit))


@inlined
def _lowest_single(view: View, knobs: Knobs, agent: AgentState, lead_suit: int, needed: int) -> int:
    """The lowest card that does `needed` alone."""
    for card in members(_singles(view, agent, lead_suit)):
        if worth(knobs, view.me, card, 1) >= needed:
            return move_of(PLAY, card)
    return NO_MOVE


@apart
def _shortest_chain(view: View, knobs: Knobs, move: int, needed: int) -> int:
    """The fewest, then the lowest, cards that do `needed` in the suit of `move`, which does."""
    pool = connected(only(lead_of(move)), view.me.hand | view.me.hold)
    for length in range(2, count_bits(cards_of(move)) + 1):
        best, leads = NO_MOVE, pool & of_suit(suit(lead_of(move)))
        allowed = knobs.usual_chains or helds_allowed(
            knobs, length, count_bits(pool & view.me.hold)
        )
        while leads:
            lead = highest_bit(leads)
            leads -= only(lead)
            if not allowed or worth(knobs, view.me, lead, length) < needed:
                continue
            cards = lowest_allowed(knobs, view.me, lead, pool, length)
            if cards and (not best or cards <= cards_of(best)):
                best = state.chain_move(lead, cards)
        if best:
            return best
    return move


@inlined
def win_back_alone(view: View, knobs: Knobs, agent: AgentState) -> int:
    """A heart moves at most the take pile, so every play that empties it is as big as any."""
    if not view.rival.take_pile:
        return NO_MOVE
    enough = _lowest_single(view, knobs, agent, HEARTS, view.rival.take_pile)
    return enough or single(view, knobs, agent, HEARTS)


@inlined
def heart_to_draw(view: View, knobs: Knobs, agent: AgentState) -> int:
    return NO_MOVE if view.rival.take_pile else _lowest_single(view, knobs, agent, HEARTS, 0)


@inlined
def win_back(view: View, knobs: Knobs, agent: AgentState) -> int:
    pile, heart = view.rival.take_pile, win_back_alone(view, knobs, agent)
    if amount(view, knobs, heart) >= pile:
        return heart
    heart = chain(view, knobs, agent, HEARTS, 2, heart)
    return (
        _shortest_chain(view, knobs, heart, pile) if amount(view, knobs, heart) >= pile else heart
    )


@inlined
def face(view: View, agent: AgentState) -> int:
    """The highest face that would not replace one's own."""
    faces = _allowed(agent, view.me.hand & FACES & ~same_rank(view.me.board))
    return move_of(PLAY, highest_bit(faces)) if faces and not agent.denied & STANDING else NO_MOVE


@inlined
def ace(view: View, agent: AgentState) -> int:
    aces = view.me.hand & ACES
    if not aces or not view.rival.board or agent.denied & ACING:
        return NO_MOVE
    return state.aimed(move_of(PLAY, lowest_bit(aces)), highest_bit(view.rival.board))


@inlined
def at_a_face(view: View, knobs: Knobs, agent: AgentState, take: int) -> int:
    """The least that removes the highest face that `take` could remove."""
    faces, lands = view.rival.board, landing(view, knobs, take)
    while faces and not agent.denied & AIMING:
        target = highest_bit(faces)
        if lands >= value(knobs, target):
            needed = amount(view, knobs, take) - lands + value(knobs, target)
            alone = _lowest_single(view, knobs, agent, SPADES, needed)
            return state.aimed(alone or _shortest_chain(view, knobs, take, needed), target)
        faces -= only(target)
    return NO_MOVE


@inlined
def _can_hold(view: View, knobs: Knobs, agent: AgentState) -> bool:
    room = count_bits(view.me.hold) < knobs.hold_size
    return room and view.me.hand != 0 and not agent.denied & HOLDING


@inlined
def hold_lowest(view: View, knobs: Knobs, agent: AgentState) -> int:
    return (
        move_of(state.HOLD, lowest_bit(view.me.hand)) if _can_hold(view, knobs, agent) else NO_MOVE
    )


@inlined
def hold_for_a_chain(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Hold the highest spade, else the highest card that matches most of the others."""
    if not _can_hold(view, knobs, agent):
        return NO_MOVE
    cards = view.me.hand
    if cards & of_suit(SPADES):
        return move_of(state.HOLD, highest_bit(cards & of_suit(SPADES)))
    best, most = 0, -1
    for card in members(cards):
        matches = count_bits(matching(only(card)) & (view.me.hand | view.me.hold))
        if matches >= most:
            best, most = card, matches
    return move_of(state.HOLD, best)


@inlined
def housekeeping(view: View) -> int:
    """Never walk away. Discard the lowest card, aces last."""
    if view.phase == state.DISCARD:
        return move_of(state.DROP, lowest_bit(view.me.hand & ~ACES or view.me.hand))
    return move_of(state.STAY, 0) if view.phase == state.START else NO_MOVE


@apart
def last_resort(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Pass, or an ace, or the lowest card, or a chain when there are only held cards."""
    if may_pass(knobs, view.me, view.phase):
        return move_of(state.PASS, 0)
    if view.me.hand & ACES and view.rival.board:
        return state.aimed(move_of(PLAY, lowest_bit(view.me.hand)), highest_bit(view.rival.board))
    if view.me.hand:
        return move_of(PLAY, lowest_bit(view.me.hand))
    best = NO_MOVE
    for lead_suit in range(4):
        best = _better_chain(view, knobs, view.me.hold & of_suit(lead_suit), 2, best)
    return best
