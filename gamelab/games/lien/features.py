"""What the learner is told of a position and of each move, under the rules in force."""

from gamelab.engine.cards import DIAMONDS, HEARTS, SPADES, of_suit, only, suit
from gamelab.games.lien import state
from gamelab.games.lien.chains import connected, matching, same_rank
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.piles import ACES, FACES
from gamelab.games.lien.rules import (
    chain_total,
    chips,
    faces_total,
    guarded,
    helds_allowed,
    value,
    worth,
)
from gamelab.games.lien.state import CHAIN, HOLD, PLAY, AgentState, Seat, View
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import count_bits, highest_bit
from gamelab.players.buffer import RolloutBuffer, add_feature, add_one_hot

PLAYED, STOOD, HELD, CHAINED, DROPPED = range(0, 20, 4)  # kinds of move, plus a suit
AIMED, ACED, PASSED = range(20, 23)


@apart
def _threat(knobs: Knobs, cards: int, hold: int, raises: int) -> int:
    """Roughly the biggest take in these cards, with `hold` held. It is cheaper than a search."""
    spades = cards & of_suit(SPADES)
    if not spades:
        return 0
    lead = value(knobs, highest_bit(spades))
    joined = connected(spades, cards)
    length, most = min(count_bits(joined), knobs.max_chain), lead + raises
    held = count_bits(joined & hold)
    if knobs.usual_chains:
        return chain_total(knobs, lead, raises, length) if length > 1 and held else most
    for cut in range(2, length + 1):
        if helds_allowed(knobs, cut, held):
            most = max(most, chain_total(knobs, lead, raises, cut))
    return most


@inlined
def _add_take(buffer: RolloutBuffer, take: int, needed: int) -> None:
    add_feature(buffer, min(take / needed, 1.5))
    add_feature(buffer, 1.0 * (take >= needed))


@apart
def _add_player(knobs: Knobs, buffer: RolloutBuffer, player: Seat, hand: int, hold: int) -> None:
    add_feature(buffer, min(chips(player) / knobs.chips, 4.0) - 1)
    add_feature(buffer, min(player.take_pile / 20, 3.0))
    add_feature(buffer, min(guarded(knobs, player) / 20, 3.0))
    add_feature(buffer, min((player.raises.total + player.face_raise) / 20, 3.0))
    add_feature(buffer, min(faces_total(knobs, player, SPADES) / 5, 3.0))
    add_feature(buffer, count_bits(player.board) / 2)
    add_feature(buffer, (hand - 4) / 3)
    add_feature(buffer, hold / 2)
    add_feature(buffer, (hand + hold) / 6 if hold else 0.0)


@kernel
def position_features(view: View, knobs: Knobs, agent: AgentState, buffer: RolloutBuffer) -> None:
    me, rival = view.me, view.rival
    agent.to_finish = chips(rival) + guarded(knobs, rival)
    raises = me.raises.total + me.face_raise
    add_one_hot(buffer, view.phase - state.ACTION, 3)
    _add_player(knobs, buffer, me, count_bits(me.hand), count_bits(me.hold))
    _add_player(knobs, buffer, rival, view.rival_hand_size, view.rival_hold_size)
    _add_take(buffer, _threat(knobs, me.hand | me.hold, me.hold, raises), agent.to_finish)
    _add_take(buffer, _threat(knobs, me.hand | me.hold, me.hand | me.hold, raises), agent.to_finish)
    for each in range(4):
        add_feature(buffer, count_bits((me.hand | me.hold) & of_suit(each)) / 2)


@kernel
def move_features(
    view: View, knobs: Knobs, agent: AgentState, move: int, buffer: RolloutBuffer
) -> int:
    me, rival, verb = view.me, view.rival, state.verb_of(move)
    add_feature(buffer, 1.0)
    if verb == state.PASS:
        return PASSED
    lead, cards, aim = state.lead_of(move), state.cards_of(move), state.aim_of(move)
    left, hold, raises = (me.hand | me.hold) & ~cards, me.hold, me.raises.total
    kind, amount, moved = DROPPED + suit(lead), 0, 0
    if verb == HOLD:
        kind, left, hold = HELD + suit(lead), left | cards, hold | cards
    elif verb == PLAY and cards & FACES:
        kind = STOOD + suit(lead)
    elif verb == PLAY and cards & ACES and rival.board:
        kind = ACED
    elif verb == PLAY or verb == CHAIN:
        kind = AIMED if aim != state.NO_AIM else (PLAYED if verb == PLAY else CHAINED) + suit(lead)
        amount = worth(knobs, me, lead, count_bits(cards))
        raises = raises + amount if suit(lead) == DIAMONDS else 0
        if suit(lead) == SPADES:
            moved = max(amount - guarded(knobs, rival), 0)
        elif suit(lead) == HEARTS:
            moved = min(amount, rival.take_pile)
    takes = amount > 0 and suit(lead) == SPADES
    if kind == AIMED:
        breaks, moved = moved >= value(knobs, aim), 0
    elif kind == STOOD + suit(lead):
        breaks = same_rank(cards) & rival.board != 0
    else:
        breaks = takes and rival.guards.count > 0 and amount >= guarded(knobs, rival)
    needed = max(agent.to_finish - (amount if takes and kind != AIMED else 0), 1)
    _add_take(buffer, amount if kind != AIMED else 0, agent.to_finish)
    _add_take(buffer, _threat(knobs, left, hold, raises + me.face_raise * (amount == 0)), needed)
    add_feature(buffer, min(amount / 20, 3.0))
    add_feature(buffer, min(moved / 20, 3.0))
    add_feature(buffer, 1.0 * breaks)
    add_feature(buffer, min(value(knobs, lead) / 6 - 1, 3.0))
    add_feature(buffer, (count_bits(cards) - 1) / 2)
    add_feature(buffer, count_bits(matching(only(lead)) & left & ~cards) / 3)
    add_feature(buffer, 1.0 * (amount > 0 and suit(lead) == HEARTS and not rival.take_pile))
    add_feature(buffer, 1.0 * (kind == STOOD + suit(lead) and same_rank(cards) & me.board != 0))
    add_feature(buffer, 1.0 * (hold & left != 0))
    return kind
