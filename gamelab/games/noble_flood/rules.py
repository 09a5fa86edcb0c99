"""The rules of Noble Flood. Steps and readings are numbered as in docs/noble-flood.md.

`placement` says where cards go, and `judging` what they meet.
"""

from types import SimpleNamespace
from typing import Any

from gamelab.engine.knobs import Setting
from gamelab.engine.rng import Stream, below, random_bits
from gamelab.engine.rules import is_replaced, rule
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.grid import cell_at, just, occupy
from gamelab.games.noble_flood.judging import holds
from gamelab.games.noble_flood.knobs import (
    DESIGNER,
    EACH_ROUND,
    EITHER,
    NO_WILDCARD,
    RULEBOOK,
    Knobs,
    write_terms,
)
from gamelab.games.noble_flood.metrics import count_contract, count_turn, survey
from gamelab.games.noble_flood.placement import (
    add,
    may_place,
    next_turn,
    open_cells,
    part_with,
    turn_up,
)
from gamelab.games.noble_flood.slots import fresh_order
from gamelab.games.noble_flood.state import Deck, Layout, Offers, Public, State, subject_of, verb_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into, wipe

# The designer's protocol makes nobody take a contract, so a game could go on for ever (reading 4).
MAX_IDLE_ROUNDS = 20

# Why a move may be refused. `notation` has the words.
NOT_NOW, NO_SUCH_WILDCARD, NOT_ON_OFFER, DEALER_MUST_TAKE = range(1, 5)
NOT_IN_HAND, MUST_PLACE, NOT_OPEN, NO_MATCH = range(5, 9)


# Dealing


@kernel
def gather(deck: Deck, knobs: Knobs) -> None:
    deck.count = 0
    for _ in range(knobs.decks):
        for card in range(4 * knobs.top_number):
            deck.cards[deck.count] = card
            deck.count += 1


@kernel
def draw(deck: Deck, rng: Stream) -> int:
    """A random card. It stays just past the deck's end, so raising `count` puts it back."""
    place = below(rng, deck.count)
    deck.count -= 1
    deck.cards[place], deck.cards[deck.count] = deck.cards[deck.count], deck.cards[place]
    return int(deck.cards[deck.count])


@kernel
def deal(game: State, knobs: Knobs) -> None:
    """Step 1, from the whole deck each round (reading 2)."""
    layout = game.layout
    wipe(layout)
    layout.map.wild = state.NO_WILD
    for card in range(52):
        game.public.discards[card] = 0
    gather(game.deck, knobs)
    row, last_column = (knobs.frame - 1) // 2, (knobs.frame + knobs.hand_size) // 2 - 1
    for place in range(knobs.hand_size):
        add(layout.map.face_down, occupy(layout.map, row, last_column - place))
        add(layout.start_cards, draw(game.deck, game.rng))
    for seat in range(knobs.players):
        for _ in range(knobs.hand_size):
            add(layout.hands[seat], draw(game.deck, game.rng))
    while knobs.protocol == DESIGNER and layout.start_cards.count:
        turn_up(layout)


# Contracts


@rule(high=10**6)
def points_won(knobs: Knobs, points: int, cards: int) -> int:
    """What meeting a contract scores, from its printed points and the cards that it asks for."""
    return points


@rule(high=10**6, instead_of="penalty")
def points_lost(knobs: Knobs, points: int, cards: int) -> int:
    """What failing it costs."""
    exact = round(knobs.penalty * (10 - points), 12)  # a float may be a hair over
    return -int(-exact // 1)  # rounded up


def penalty_for(points: int, share: float) -> int:
    """By the usual rule, with `share` for the knob `penalty`."""
    knobs: Any = SimpleNamespace(penalty=share)
    return points_lost(knobs, points, 0)


@inlined
def row_size(knobs: Knobs) -> int:
    return knobs.players * knobs.row_per_player


@kernel
def fill_row(game: State, knobs: Knobs) -> None:
    """Step 3: the row of contracts."""
    public = game.public
    while public.row.count < row_size(knobs) and public.pile:
        contract = below(game.noise, knobs.contract_count)
        if not public.turned_up[contract]:
            public.turned_up[contract] = 1
            public.pile -= 1
            offer = public.row.offers[public.row.count]
            offer.contract, offer.owner = contract, NOBODY
            offer.order = fresh_order(game.noise, knobs.top_number)
            public.row.count += 1


@inlined
def runs_short(public: Public, knobs: Knobs) -> bool:
    """Step 6: too few contracts are left to fill the row."""
    return public.pile + public.row.count < row_size(knobs) + (knobs.protocol == DESIGNER)


@kernel
def put_back(public: Public, knobs: Knobs) -> None:
    """Every contract that is not in the row returns to the pile."""
    for contract in range(knobs.contract_count):
        public.turned_up[contract] = 0
    for place in range(public.row.count):
        public.turned_up[public.row.offers[place].contract] = 1
    public.pile = knobs.contract_count - public.row.count


@kernel
def count_owned(row: Offers, owner: int) -> int:
    count = 0
    for place in range(row.count):
        count += row.offers[place].owner == owner
    return count


@kernel
def on_offer(row: Offers, contract: int) -> int:
    """A contract's place in the row, or -1 if it is not there to take."""
    for place in range(row.count):
        if row.offers[place].contract == contract and row.offers[place].owner == NOBODY:
            return place
    return -1


@inlined
def may_pass(public: Public, knobs: Knobs, seat: int) -> bool:
    """Step 3: the dealer must take one."""
    must_take = knobs.protocol == RULEBOOK and seat == public.dealer
    return not must_take or count_owned(public.row, seat) > 0


@kernel
def score_round(game: State, knobs: Knobs) -> None:
    """Judge the contracts taken. The others stay in the row (reading 1)."""
    public, kept = game.public, 0
    public.last_taken.count = 0
    copy_into(public.last_map, game.layout.map)
    for place in range(public.row.count):
        offer = public.row.offers[place]
        if offer.owner == NOBODY:
            if kept < place:
                copy_into(public.row.offers[kept], offer)
            kept += 1
            continue
        terms = knobs.terms[offer.contract]
        offer.met = holds(game.layout.map, terms, offer.order, knobs.map_size)
        points = terms.points if offer.met else -terms.penalty
        public.scores[offer.owner] += points
        count_contract(game, offer, points)
        copy_into(public.last_taken.offers[public.last_taken.count], offer)
        public.last_taken.count += 1
    public.row.count = kept


# A round


@kernel
def begin_picking(game: State, knobs: Knobs) -> None:
    fill_row(game, knobs)
    game.public.phase, game.to_act = state.PICKING, game.public.dealer


@kernel
def begin_round(game: State, knobs: Knobs) -> None:
    """Steps 1 and 2."""
    deal(game, knobs)
    game.public.picks = game.public.passes = 0
    game.public.phase, game.to_act = state.CALLING, game.public.dealer
    if knobs.wildcard == NO_WILDCARD:
        begin_picking(game, knobs)


@kernel
def finish(game: State, knobs: Knobs, end: int) -> None:
    """Step 6: the highest total wins, unless it is shared."""
    result, scores = game.result, game.public.scores
    game.public.phase, game.to_act = state.OVER, NOBODY
    result.end, result.length = end, game.public.rounds
    for seat in range(knobs.players):
        result.seats[seat].score = scores[seat]
        if seat == 0 or scores[seat] > result.top_score:
            result.winner, result.top_score = seat, scores[seat]
        elif scores[seat] == result.top_score:
            result.winner = NOBODY


@inlined
def all_have_dealt(public: Public, knobs: Knobs) -> bool:
    """The ending that `min_rounds` puts in place of step 6's."""
    return 0 < knobs.min_rounds <= public.rounds and public.rounds % knobs.players == 0


@kernel
def end_round(game: State, knobs: Knobs) -> None:
    """Steps 5 and 6."""
    public = game.public
    score_round(game, knobs)
    if not game.is_sampled:
        survey(game, knobs)
    public.rounds += 1
    public.idle_rounds = 0 if public.last_taken.count else public.idle_rounds + 1
    if all_have_dealt(public, knobs):
        finish(game, knobs, state.ALL_DEALT)
    elif runs_short(public, knobs) and not knobs.min_rounds:
        finish(game, knobs, state.OUT_OF_CONTRACTS)
    elif public.idle_rounds >= MAX_IDLE_ROUNDS:
        finish(game, knobs, state.IDLE)
    else:
        if knobs.reshuffle == EACH_ROUND:
            public.row.count = 0
        if knobs.reshuffle == EACH_ROUND or runs_short(public, knobs):
            put_back(public, knobs)
        if knobs.protocol == RULEBOOK:
            public.dealer = (public.dealer + 1) % knobs.players
        begin_round(game, knobs)


@kernel
def pass_turn(game: State, knobs: Knobs, seat: int) -> None:
    """Step 4, from `seat` on."""
    game.public.phase = state.PLACING
    game.to_act = next_turn(game.layout, knobs, game.public.dealer, seat)
    if game.to_act == NOBODY:
        end_round(game, knobs)


@inlined
def wildcard_count(knobs: Knobs) -> int:
    return 4 + (knobs.top_number if knobs.wildcard == EITHER else 0)


@kernel
def placing_refusal(layout: Layout, knobs: Knobs, move: int) -> int:
    table, options, place = layout.map, layout.options, 0
    while place < options.count and options.cards[place] != subject_of(move):
        place += 1
    if place == options.count:
        return NOT_IN_HAND
    if verb_of(move) == state.DISCARD:
        return MUST_PLACE if options.moves else LEGAL
    row, column = state.row_of(move), state.column_of(move)
    # Cells wrap round, so a far row or column would pass for a near one.
    if not (
        table.top - 1 <= row <= table.bottom + 1 and table.left - 1 <= column <= table.right + 1
    ):
        return NOT_OPEN
    if options.cells[place] & just(cell_at(row, column)):
        return LEGAL
    return NO_MATCH if open_cells(table, knobs) & just(cell_at(row, column)) else NOT_OPEN


@inlined
def refusal(game: State, knobs: Knobs, move: int) -> int:
    """The rule that a move breaks, or LEGAL."""
    phase, verb = game.public.phase, verb_of(move)
    if phase == state.CALLING and verb == state.CALL:
        return LEGAL if subject_of(move) < wildcard_count(knobs) else NO_SUCH_WILDCARD
    if phase == state.PICKING and verb == state.TAKE:
        return LEGAL if on_offer(game.public.row, subject_of(move)) >= 0 else NOT_ON_OFFER
    if phase == state.PICKING and verb == state.PASS:
        return LEGAL if may_pass(game.public, knobs, game.to_act) else DEALER_MUST_TAKE
    if phase == state.PLACING and (verb == state.PLACE or verb == state.DISCARD):
        return placing_refusal(game.layout, knobs, move)
    return NOT_NOW


@kernel
def start(game: State, knobs: Knobs) -> None:
    game.survey.state = random_bits(game.noise)
    game.public.pile = knobs.contract_count
    begin_round(game, knobs)


@kernel
def play(game: State, knobs: Knobs, move: int) -> int:
    """A call, a pick or a card. Picking ends when all have passed in a row (reading 1)."""
    refused = refusal(game, knobs, move)
    if refused:
        return refused
    public, seat, verb = game.public, game.to_act, verb_of(move)
    if verb == state.CALL:
        game.layout.map.wild = subject_of(move)
        begin_picking(game, knobs)
    elif verb == state.TAKE or verb == state.PASS:
        if verb == state.TAKE:
            public.row.offers[on_offer(public.row, subject_of(move))].owner = seat
        public.picks += 1
        public.passes = public.passes + 1 if verb == state.PASS else 0
        game.to_act = seat + 1 if seat + 1 < knobs.players else 0
        if public.passes == knobs.players or not count_owned(public.row, NOBODY):
            pass_turn(game, knobs, public.dealer)
    else:
        count_turn(game, move)
        part_with(game.layout, seat, move)
        pass_turn(game, knobs, seat + 1)
    return LEGAL


def fill_knobs(setting: Setting, knobs: Knobs) -> None:
    contracts, designer = contracts_in(setting["contracts"]), setting["protocol"] == "designer"
    # By the rule book the map may grow any way from its middle. The designer's grid was fixed.
    knobs.frame = knobs.map_size if designer else 2 * knobs.map_size - 1
    knobs.contract_count, knobs.own_placement = len(contracts), is_replaced(knobs, may_place)
    for terms, contract in zip(knobs.terms, contracts, strict=False):
        write_terms(terms, contract, setting["top_number"], as_simulated=designer)
        terms.points = points_won(knobs, contract.points, int(terms.cards))
        terms.penalty = points_lost(knobs, contract.points, int(terms.cards))
