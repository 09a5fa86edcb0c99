"""`random`, which plays as the designer's simulation did, and `planner`."""

from gamelab.engine.bots import built_in
from gamelab.engine.cards import suit
from gamelab.engine.knobs import Knob
from gamelab.engine.rng import Stream, below, random_member, uniform
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.grid import move_to
from gamelab.games.noble_flood.judging import holds, progress
from gamelab.games.noble_flood.knobs import EITHER, Knobs
from gamelab.games.noble_flood.placement import lay, next_turn, part_with
from gamelab.games.noble_flood.rules import count_owned, may_pass
from gamelab.games.noble_flood.state import AgentState, Map, Options, View, move_of
from gamelab.games.noble_flood.views import gather_unseen, guess_layout
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import copy_into, count_bits, members

# The designer's.
SUIT_CALL_CHANCE = 0.66
TAKE_CHANCE = 0.8

# Our guess at how much of a contract's chance is left for each card that it still lacks.
PER_MISSING_CARD = 0.35


@kernel
def _random_placing(table: Map, options: Options, rng: Stream) -> int:
    if not options.moves:
        return move_of(state.DISCARD, options.cards[below(rng, options.count)])
    chosen, place = below(rng, options.moves), 0
    while chosen >= count_bits(options.cells[place]):
        chosen -= count_bits(options.cells[place])
        place += 1
    return move_to(table, options.cards[place], random_member(rng, options.cells[place]))


@kernel
def random(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Calls a suit 66% of the time, takes one contract in 80% of rounds, and lays any card."""
    public = view.public
    if public.phase == state.CALLING:
        if knobs.wildcard != EITHER or uniform(agent.rng) < SUIT_CALL_CHANCE:
            return move_of(state.CALL, below(agent.rng, 4))
        return move_of(state.CALL, state.WILD_NUMBER + 1 + below(agent.rng, knobs.top_number))
    if public.phase == state.PLACING:
        return _random_placing(view.map, view.options, agent.rng)
    wants_one = public.picks < knobs.players and uniform(agent.rng) < TAKE_CHANCE
    if not wants_one and may_pass(public, knobs, view.seat):
        return move_of(state.PASS, 0)
    free = 0
    for place in range(public.row.count):
        free |= (public.row.offers[place].owner == NOBODY) << place
    return move_of(state.TAKE, public.row.offers[random_member(agent.rng, free)].contract)


@kernel
def _longest_suit(view: View, agent: AgentState) -> int:
    """The wildcard that frees the most of its own cards."""
    best, most = 0, 0.0
    for each in range(4):
        count = uniform(agent.rng)
        for place in range(view.hand.count):
            count += suit(int(view.hand.cards[place])) == each
        if count > most:
            best, most = each, count
    return move_of(state.CALL, best)


@kernel
def weigh_offers(view: View, knobs: Knobs, agent: AgentState) -> None:
    """Total what each contract in the row scores, over random endings, once a round."""
    if agent.planned == view.public.rounds + 1:
        return
    agent.planned = view.public.rounds + 1
    row, layout, dealer = view.public.row, agent.layout, view.public.dealer
    gather_unseen(view, knobs, agent.unseen)
    for place in range(row.count):
        agent.gains[place] = 0
    for _ in range(agent.samples):
        guess_layout(view, knobs, agent.unseen, agent.rng, layout)
        seat = next_turn(layout, knobs, dealer, dealer)
        while seat != NOBODY:
            part_with(layout, seat, _random_placing(layout.map, layout.options, agent.rng))
            seat = next_turn(layout, knobs, dealer, seat + 1)
        for place in range(row.count):
            offer = row.offers[place]
            if offer.owner == NOBODY:
                terms = knobs.terms[offer.contract]
                met = holds(layout.map, terms, offer.order, knobs.map_size)
                agent.gains[place] += terms.points if met else -terms.penalty


@kernel
def _best_offer(view: View, knobs: Knobs, agent: AgentState) -> int:
    public, best = view.public, -1
    weigh_offers(view, knobs, agent)
    for place in range(public.row.count):
        free = public.row.offers[place].owner == NOBODY
        if free and (best < 0 or agent.gains[place] > agent.gains[best]):
            best = place
    if agent.gains[best] < 0 and may_pass(public, knobs, view.seat):
        return move_of(state.PASS, 0)
    return move_of(state.TAKE, public.row.offers[best].contract)


@kernel
def _prospects(view: View, knobs: Knobs, table: Map) -> float:
    """What is at stake on each of its contracts, discounted by the cards still missing."""
    row, total = view.public.row, 0.0
    for place in range(row.count):
        offer = row.offers[place]
        if offer.owner == view.seat:
            terms = knobs.terms[offer.contract]
            stake = float(terms.points + terms.penalty)
            for _ in range(progress(table, terms, offer.order, knobs.map_size, 0), terms.cards):
                stake *= PER_MISSING_CARD
            total += stake
    return total


@kernel
def _best_placing(view: View, knobs: Knobs, agent: AgentState) -> int:
    options, trial = view.options, agent.layout.map
    if options.moves < 2 or not count_owned(view.public.row, view.seat):
        return _random_placing(view.map, options, agent.rng)
    best, most = 0, -1.0
    for place in range(options.count):
        for cell in members(options.cells[place]):
            move = move_to(view.map, options.cards[place], cell)
            copy_into(trial, view.map)
            lay(trial, move)
            worth = _prospects(view, knobs, trial) + 1e-9 * uniform(agent.rng)  # ties go at random
            if worth > most:
                best, most = move, worth
    return best


@kernel
def planner(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Takes each contract that pays on average, given its hand, and lays cards to meet them."""
    if view.public.phase == state.CALLING:
        return _longest_suit(view, agent)
    if view.public.phase == state.PICKING:
        return _best_offer(view, knobs, agent)
    return _best_placing(view, knobs, agent)


@kernel
def playout(view: View, knobs: Knobs, agent: AgentState) -> int:
    """How search expects a round to go on: random picks, and the planner's placing."""
    if view.public.phase == state.PLACING:
        return _best_placing(view, knobs, agent)
    return random(view, knobs, agent)


BOTS = (
    built_in(random),
    built_in(
        planner,
        samples=Knob(32, low=1, high=10_000, doc="Endings that it imagines before it picks."),
    ),
)
