"""What the learner is told of a hand and of each move."""

from gamelab.games.holdem.bots import winning_chance
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.moves import at_stake, pot_after_calling
from gamelab.games.holdem.rules import all_in, button, least_raise, to_call
from gamelab.games.holdem.state import CALL, REMEMBERED_MOVES, AgentState, View
from gamelab.games.holdem.views import lead_of, standing
from gamelab.jit.compiler import kernel
from gamelab.players.buffer import RolloutBuffer, add_feature, add_one_hot

_SAMPLES = 40
LEAST, SMALL, LARGE, SHOVE = range(3, 7)  # kinds of raise, after fold, check and call


@kernel
def _add_raises(view: View, buffer: RolloutBuffer, seat: int) -> None:
    earlier = now = 0
    for place in range(min(view.hand.moves, REMEMBERED_MOVES)):
        logged = int(view.hand.log[place])
        if logged > 0 and logged & 1 == seat:
            this_street = logged >> 1 & 3 == view.hand.street
            earlier, now = earlier + (not this_street), now + this_street
    add_feature(buffer, min(earlier, 4) / 2)
    add_feature(buffer, min(now, 3) / 1.5)


@kernel
def _standing_after(view: View, knobs: Knobs, gain: float) -> float:
    hand = view.hand
    chips = all_in(hand, 0) + all_in(hand, 1) + hand.pot
    return standing(knobs, lead_of(hand, view.seat) + gain, chips, knobs.hands - hand.number)


@kernel
def position_features(view: View, knobs: Knobs, agent: AgentState, buffer: RolloutBuffer) -> None:
    hand, seat, pot = view.hand, view.seat, max(pot_after_calling(view), 1)
    if agent.sampled != 4 * hand.number + hand.street:
        agent.sampled, agent.samples = 4 * hand.number + hand.street, _SAMPLES
        agent.chance = winning_chance(view, agent)
    chips = all_in(hand, 0) + all_in(hand, 1) + hand.pot
    add_one_hot(buffer, hand.street, 4)
    add_feature(buffer, 1.0 * (seat == button(hand.number)))
    add_feature(buffer, 4 * agent.chance - 2)
    add_feature(buffer, max(8 * agent.chance - 6, 0.0))
    add_feature(buffer, 3 * to_call(hand, seat) / pot)
    add_feature(buffer, 2 * (pot / chips) ** 0.5)
    add_feature(buffer, pot / (pot + 2 * (at_stake(view) - hand.bets[1 - seat]) + 1))
    add_feature(buffer, 2 * _standing_after(view, knobs, 0))
    add_feature(
        buffer, _standing_after(view, knobs, pot / 2) - _standing_after(view, knobs, -pot / 2)
    )
    add_feature(buffer, 1 / (knobs.hands - hand.number + 1) ** 0.5)
    _add_raises(view, buffer, seat)
    _add_raises(view, buffer, 1 - seat)


@kernel
def move_features(
    view: View, knobs: Knobs, agent: AgentState, move: int, buffer: RolloutBuffer
) -> int:
    hand, pot = view.hand, max(pot_after_calling(view), 1)
    more = max(min(move, at_stake(view)) - hand.bets[1 - view.seat], 0)
    price = to_call(hand, view.seat) + more if move == CALL or move > 0 else 0
    add_feature(buffer, 1.0)
    add_feature(buffer, 4 * agent.chance - 2)
    add_feature(buffer, 3 * price / (pot + 2 * more))
    add_feature(buffer, 2 * (price / (all_in(hand, 0) + all_in(hand, 1) + hand.pot)) ** 0.5)
    # What a showdown for this much would be worth, beside giving up now.
    put_in = hand.pot / 2 + hand.bets[view.seat]
    folded = _standing_after(view, knobs, -put_in)
    gain = _standing_after(view, knobs, put_in + price) - folded
    risk = folded - _standing_after(view, knobs, -put_in - price)
    add_feature(buffer, 2 * risk / (gain + risk + 1e-9))
    add_feature(buffer, 2 * (agent.chance * gain - (1 - agent.chance) * risk))
    if move < 0:
        return -1 - move
    if move >= at_stake(view):
        return SHOVE
    if move == least_raise(hand, knobs, view.seat):
        return LEAST
    return SMALL if more < pot else LARGE
