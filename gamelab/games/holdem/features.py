"""What the learner is told of a hand and of each move."""

from gamelab.games.holdem.bots import winning_chance
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.moves import at_stake, pot_after_calling
from gamelab.games.holdem.rules import all_in, button, least_raise, to_call
from gamelab.games.holdem.state import CALL, REMEMBERED_MOVES, Mind, View
from gamelab.games.holdem.views import lead_of, standing
from gamelab.jit.compiler import kernel
from gamelab.players.notes import Notes, note, note_which

_SAMPLES = 40
LEAST, SMALL, LARGE, SHOVE = range(3, 7)  # kinds of raise, after fold, check and call


@kernel
def _note_raises(view: View, notes: Notes, seat: int) -> None:
    earlier = now = 0
    for place in range(min(view.hand.moves, REMEMBERED_MOVES)):
        logged = int(view.hand.log[place])
        if logged > 0 and logged & 1 == seat:
            this_street = logged >> 1 & 3 == view.hand.street
            earlier, now = earlier + (not this_street), now + this_street
    note(notes, min(earlier, 4) / 2)
    note(notes, min(now, 3) / 1.5)


@kernel
def _standing_after(view: View, knobs: Knobs, gain: float) -> float:
    hand = view.hand
    chips = all_in(hand, 0) + all_in(hand, 1) + hand.pot
    return standing(knobs, lead_of(hand, view.seat) + gain, chips, knobs.hands - hand.number)


@kernel
def note_position(view: View, knobs: Knobs, mind: Mind, notes: Notes) -> None:
    hand, seat, pot = view.hand, view.seat, max(pot_after_calling(view), 1)
    if mind.sampled != 4 * hand.number + hand.street:
        mind.sampled, mind.samples = 4 * hand.number + hand.street, _SAMPLES
        mind.chance = winning_chance(view, mind)
    chips = all_in(hand, 0) + all_in(hand, 1) + hand.pot
    note_which(notes, hand.street, 4)
    note(notes, 1.0 * (seat == button(hand.number)))
    note(notes, 4 * mind.chance - 2)
    note(notes, max(8 * mind.chance - 6, 0.0))
    note(notes, 3 * to_call(hand, seat) / pot)
    note(notes, 2 * (pot / chips) ** 0.5)
    note(notes, pot / (pot + 2 * (at_stake(view) - hand.bets[1 - seat]) + 1))
    note(notes, 2 * _standing_after(view, knobs, 0))
    note(notes, _standing_after(view, knobs, pot / 2) - _standing_after(view, knobs, -pot / 2))
    note(notes, 1 / (knobs.hands - hand.number + 1) ** 0.5)
    _note_raises(view, notes, seat)
    _note_raises(view, notes, 1 - seat)


@kernel
def note_move(view: View, knobs: Knobs, mind: Mind, move: int, notes: Notes) -> int:
    hand, pot = view.hand, max(pot_after_calling(view), 1)
    more = max(min(move, at_stake(view)) - hand.bets[1 - view.seat], 0)
    price = to_call(hand, view.seat) + more if move == CALL or move > 0 else 0
    note(notes, 1.0)
    note(notes, 4 * mind.chance - 2)
    note(notes, 3 * price / (pot + 2 * more))
    note(notes, 2 * (price / (all_in(hand, 0) + all_in(hand, 1) + hand.pot)) ** 0.5)
    # What a showdown for this much would be worth, beside giving up now.
    put_in = hand.pot / 2 + hand.bets[view.seat]
    folded = _standing_after(view, knobs, -put_in)
    gain = _standing_after(view, knobs, put_in + price) - folded
    risk = folded - _standing_after(view, knobs, -put_in - price)
    note(notes, 2 * risk / (gain + risk + 1e-9))
    note(notes, 2 * (mind.chance * gain - (1 - mind.chance) * risk))
    if move < 0:
        return -1 - move
    if move >= at_stake(view):
        return SHOVE
    if move == least_raise(hand, knobs, view.seat):
        return LEAST
    return SMALL if more < pot else LARGE
