"""`random`, which plays as the designer's simulation did, and `planner`."""

from gamelab.engine.bots import built_in
from gamelab.engine.cards import suit
from gamelab.engine.knobs import Knob
from gamelab.engine.luck import Stream, below, random_member, uniform
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.grid import just, move_to
from gamelab.games.noble_flood.judging import holds, progress
from gamelab.games.noble_flood.knobs import EITHER, Knobs
from gamelab.games.noble_flood.placement import lay, next_turn, part_with
from gamelab.games.noble_flood.rules import count_owned, may_pass
from gamelab.games.noble_flood.state import Map, Mind, Options, View, move_of
from gamelab.games.noble_flood.views import gather_unseen, guess_layout
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import copy_into, count_bits, lowest_bit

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
def random(view: View, knobs: Knobs, mind: Mind) -> int:
    """Calls a suit 66% of the time, takes one contract in 80% of rounds, and lays any card."""
    public = view.public
    if public.phase == state.CALLING:
        if knobs.wildcard != EITHER or uniform(mind.rng) < SUIT_CALL_CHANCE:
            return move_of(state.CALL, below(mind.rng, 4))
        return move_of(state.CALL, state.WILD_NUMBER + 1 + below(mind.rng, knobs.top_number))
    if public.phase == state.PLACING:
        return _random_placing(view.map, view.options, mind.rng)
    wants_one = public.picks < knobs.players and uniform(mind.rng) < TAKE_CHANCE
    if not wants_one and may_pass(public, knobs, view.seat):
        return move_of(state.PASS, 0)
    free = 0
    for place in range(public.row.count):
        free |= (public.row.offers[place].owner == NOBODY) << place
    return move_of(state.TAKE, public.row.offers[random_member(mind.rng, free)].contract)


@kernel
def _longest_suit(view: View, mind: Mind) -> int:
    """The wildcard that frees the most of its own cards."""
    best, most = 0, 0.0
    for each in range(4):
        count = uniform(mind.rng)
        for place in range(view.hand.count):
            count += suit(int(view.hand.cards[place])) == each
        if count > most:
            best, most = each, count
    return move_of(state.CALL, best)


@kernel
def weigh_offers(view: View, knobs: Knobs, mind: Mind) -> None:
    """Total what each contract in the row scores, over random endings, once a round."""
    if mind.planned == view.public.rounds + 1:
        return
    mind.planned = view.public.rounds + 1
    row, layout, dealer = view.public.row, mind.layout, view.public.dealer
    gather_unseen(view, knobs, mind.unseen)
    for place in range(row.count):
        mind.gains[place] = 0
    for _ in range(mind.samples):
        guess_layout(view, knobs, mind.unseen, mind.rng, layout)
        seat = next_turn(layout, knobs, dealer, dealer)
        while seat != NOBODY:
            part_with(layout, seat, _random_placing(layout.map, layout.options, mind.rng))
            seat = next_turn(layout, knobs, dealer, seat + 1)
        for place in range(row.count):
            offer = row.offers[place]
            if offer.owner == NOBODY:
                terms = knobs.terms[offer.contract]
                met = holds(layout.map, terms, offer.order, knobs.map_size)
                mind.gains[place] += terms.points if met else -terms.penalty


@kernel
def _best_offer(view: View, knobs: Knobs, mind: Mind) -> int:
    public, best = view.public, -1
    weigh_offers(view, knobs, mind)
    for place in range(public.row.count):
        free = public.row.offers[place].owner == NOBODY
        if free and (best < 0 or mind.gains[place] > mind.gains[best]):
            best = place
    if mind.gains[best] < 0 and may_pass(public, knobs, view.seat):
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
def _best_placing(view: View, knobs: Knobs, mind: Mind) -> int:
    options, trial = view.options, mind.layout.map
    if options.moves < 2 or not count_owned(view.public.row, view.seat):
        return _random_placing(view.map, options, mind.rng)
    best, most = 0, -1.0
    for place in range(options.count):
        cells = options.cells[place]
        while cells:
            move = move_to(view.map, options.cards[place], lowest_bit(cells))
            cells ^= just(lowest_bit(cells))
            copy_into(trial, view.map)
            lay(trial, move)
            worth = _prospects(view, knobs, trial) + 1e-9 * uniform(mind.rng)  # ties go by luck
            if worth > most:
                best, most = move, worth
    return best


@kernel
def planner(view: View, knobs: Knobs, mind: Mind) -> int:
    """Takes each contract that pays on average, given its hand, and lays cards to meet them."""
    if view.public.phase == state.CALLING:
        return _longest_suit(view, mind)
    if view.public.phase == state.PICKING:
        return _best_offer(view, knobs, mind)
    return _best_placing(view, knobs, mind)


@kernel
def playout(view: View, knobs: Knobs, mind: Mind) -> int:
    """How search expects a round to go on: random picks, and the planner's placing."""
    if view.public.phase == state.PLACING:
        return _best_placing(view, knobs, mind)
    return random(view, knobs, mind)


BOTS = (
    built_in(random),
    built_in(
        planner,
        samples=Knob(32, low=1, high=10_000, doc="Endings that it imagines before it picks."),
    ),
)
