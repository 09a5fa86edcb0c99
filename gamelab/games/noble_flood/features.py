"""What the learner is told of a round and of each move. It weighs contracts as the planner does."""

from gamelab.engine.cards import rank, suit
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.bots import PER_MISSING_CARD, weigh_offers
from gamelab.games.noble_flood.judging import progress
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.placement import lay
from gamelab.games.noble_flood.rules import count_owned, on_offer
from gamelab.games.noble_flood.state import Map, Mind, View, subject_of
from gamelab.jit.compiler import apart, kernel
from gamelab.jit.machine import copy_into
from gamelab.players.notes import Notes, note, note_which

_SAMPLES = 32
_POINTS = 10  # about what a contract is worth


@apart
def _note_prospects(view: View, knobs: Knobs, mind: Mind, table: Map, notes: Notes) -> None:
    """For its own contracts and the others': the stakes that a move brings nearer, or secures."""
    row, near_own, near_others, met_own, met_others = view.public.row, 0.0, 0.0, 0.0, 0.0
    for place in range(row.count):
        offer = row.offers[place]
        if offer.owner != NOBODY:
            terms = knobs.terms[offer.contract]
            lacking = terms.cards - progress(table, terms, offer.order, knobs.map_size, 0)
            if lacking != mind.lacking[place]:
                stake = (terms.points + terms.penalty) / _POINTS
                near = stake * (PER_MISSING_CARD**lacking - PER_MISSING_CARD ** mind.lacking[place])
                met = stake * (lacking == 0)
                if offer.owner == view.seat:
                    near_own, met_own = near_own + near, met_own + met
                else:
                    near_others, met_others = near_others + near, met_others + met
    note(notes, 3 * near_own)
    note(notes, 3 * near_others / (knobs.players - 1))
    note(notes, met_own)
    note(notes, met_others / (knobs.players - 1))


@kernel
def note_position(view: View, knobs: Knobs, mind: Mind, notes: Notes) -> None:
    public, own, others = view.public, 0.0, 0.0
    if public.phase == state.PICKING:
        mind.samples = _SAMPLES
        weigh_offers(view, knobs, mind)
    for place in range(public.row.count):
        offer = public.row.offers[place]
        if offer.owner != NOBODY:
            terms = knobs.terms[offer.contract]
            lacking = terms.cards - progress(view.map, terms, offer.order, knobs.map_size, 0)
            mind.lacking[place] = lacking
            worth = (terms.points + terms.penalty) * PER_MISSING_CARD**lacking - terms.penalty
            own, others = own + worth * (offer.owner == view.seat), others + worth
    note_which(notes, public.phase, 3)
    note(notes, (view.seat - public.dealer) % knobs.players / knobs.players)
    note(notes, int(view.hand.count) / knobs.hand_size)
    note(notes, count_owned(public.row, view.seat) / 2)
    note(notes, own / _POINTS)
    note(notes, (others - own) / _POINTS / (knobs.players - 1))


@kernel
def note_move(view: View, knobs: Knobs, mind: Mind, move: int, notes: Notes) -> int:
    verb, subject, alike = state.verb_of(move), subject_of(move), 0
    note(notes, 1.0)
    if verb == state.CALL:
        for place in range(view.hand.count):
            card = int(view.hand.cards[place])
            alike += subject == suit(card) or subject == state.WILD_NUMBER + rank(card)
        note(notes, alike / 2)
        return 0 if subject > state.WILD_NUMBER else verb
    notes.next_feature += 1
    if verb == state.TAKE:
        terms = knobs.terms[subject]
        note(notes, mind.gains[on_offer(view.public.row, subject)] / _SAMPLES / _POINTS * 3)
        note(notes, terms.points / _POINTS)
        note(notes, terms.penalty / _POINTS)
        note(notes, terms.cards / 4)
    elif verb == state.PLACE:
        notes.next_feature += 4
        trial = mind.layout.map
        copy_into(trial, view.map)
        lay(trial, move)
        _note_prospects(view, knobs, mind, trial, notes)
    return verb
