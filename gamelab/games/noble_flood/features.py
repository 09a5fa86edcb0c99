"""What the learner is told of a round and of each move. It weighs contracts as the planner does."""

from gamelab.engine.cards import rank, suit
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.bots import PER_MISSING_CARD, weigh_offers
from gamelab.games.noble_flood.judging import progress
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.placement import lay
from gamelab.games.noble_flood.rules import count_owned, on_offer
from gamelab.games.noble_flood.state import AgentState, Map, View, subject_of
from gamelab.jit.compiler import apart, kernel
from gamelab.jit.machine import copy_into, count_bits
from gamelab.players.buffer import RolloutBuffer, add_feature, add_one_hot, set_feature

_SAMPLES = 32
_CONTRACTS = 100  # the feature of the first
_POINTS = 10  # about what a contract is worth


@apart
def _add_prospects(
    view: View, knobs: Knobs, agent: AgentState, table: Map, buffer: RolloutBuffer
) -> None:
    """For its own contracts and the others': the stakes that a move brings nearer, or secures."""
    row, near_own, near_others, met_own, met_others = view.public.row, 0.0, 0.0, 0.0, 0.0
    far_own = far_others = 0.0
    for place in range(row.count):
        offer = row.offers[place]
        if offer.owner != NOBODY:
            terms = knobs.terms[offer.contract]
            lacking = terms.cards - progress(table, terms, offer.order, knobs.map_size, 0)
            if lacking != agent.lacking[place]:
                stake = (terms.points + terms.penalty) / _POINTS
                near = stake * (
                    PER_MISSING_CARD**lacking - PER_MISSING_CARD ** agent.lacking[place]
                )
                met = stake * (lacking == 0)
                if offer.owner == view.seat:
                    near_own, met_own = near_own + near, met_own + met
                    far_own += stake * (agent.lacking[place] - lacking)
                else:
                    near_others, met_others = near_others + near, met_others + met
                    far_others += stake * (agent.lacking[place] - lacking)
    add_feature(buffer, 3 * near_own)
    add_feature(buffer, 3 * near_others / (knobs.players - 1))
    add_feature(buffer, met_own)
    add_feature(buffer, far_own)
    add_feature(buffer, far_others / (knobs.players - 1))
    add_feature(buffer, met_others / (knobs.players - 1))


@apart
def _add_uses(view: View, knobs: Knobs, card: int, buffer: RolloutBuffer) -> None:
    """How many places the card has, and how many of the others in the hand are like it."""
    options, places, alike = view.options, 0, 0
    for place in range(options.count):
        other = int(options.cards[place])
        places += count_bits(options.cells[place]) * (other == card)
        alike += other != card and (suit(other) == suit(card) or rank(other) == rank(card))
    add_feature(buffer, places / 6)
    add_feature(buffer, 1.0 * alike)


@kernel
def position_features(view: View, knobs: Knobs, agent: AgentState, buffer: RolloutBuffer) -> None:
    public, own, others = view.public, 0.0, 0.0
    if public.phase == state.PICKING:
        agent.samples = _SAMPLES
        weigh_offers(view, knobs, agent)
    for place in range(public.row.count):
        offer = public.row.offers[place]
        if offer.owner != NOBODY:
            terms = knobs.terms[offer.contract]
            lacking = terms.cards - progress(view.map, terms, offer.order, knobs.map_size, 0)
            agent.lacking[place] = lacking
            worth = (terms.points + terms.penalty) * PER_MISSING_CARD**lacking - terms.penalty
            own, others = own + worth * (offer.owner == view.seat), others + worth
    add_one_hot(buffer, public.phase, 3)
    add_feature(buffer, (view.seat - public.dealer) % knobs.players / knobs.players)
    add_feature(buffer, int(view.hand.count) / knobs.hand_size)
    add_feature(buffer, count_owned(public.row, view.seat) / 2)
    add_feature(buffer, own / _POINTS)
    add_feature(buffer, (others - own) / _POINTS / (knobs.players - 1))


@kernel
def move_features(
    view: View, knobs: Knobs, agent: AgentState, move: int, buffer: RolloutBuffer
) -> int:
    verb, subject, alike = state.verb_of(move), subject_of(move), 0
    add_feature(buffer, 1.0)
    if verb == state.CALL:
        for place in range(view.hand.count):
            card = int(view.hand.cards[place])
            alike += subject == suit(card) or subject == state.WILD_NUMBER + rank(card)
        add_feature(buffer, alike / 2)
        return 0 if subject > state.WILD_NUMBER else verb
    buffer.next_feature += 1
    if verb == state.TAKE:
        terms = knobs.terms[subject]
        add_feature(
            buffer, agent.gains[on_offer(view.public.row, subject)] / _SAMPLES / _POINTS * 3
        )
        add_feature(buffer, terms.points / _POINTS)
        add_feature(buffer, terms.penalty / _POINTS)
        add_feature(buffer, terms.cards / 4)
        set_feature(buffer, _CONTRACTS + subject, 1.0)  # as some are easier to steer than others
    elif verb == state.PLACE:
        buffer.next_feature += 4
        trial = agent.layout.map
        copy_into(trial, view.map)
        lay(trial, move)
        _add_prospects(view, knobs, agent, trial, buffer)
        _add_uses(view, knobs, subject, buffer)
    return verb
