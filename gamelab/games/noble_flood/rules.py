"""The rules of Noble Flood. `placement` says where cards go, and `judging` what they meet."""

from gamelab.engine.jit import inlined, kernel
from gamelab.engine.luck import Stream, below, random_bits
from gamelab.engine.machine import copy_into, wipe
from gamelab.engine.state import LEGAL, NOBODY
from gamelab.games.noble_flood.grid import cell_at, just, occupy
from gamelab.games.noble_flood.judging import holds
from gamelab.games.noble_flood.knobs import DESIGNER, EITHER, NO_WILDCARD, RULEBOOK, Knobs
from gamelab.games.noble_flood.placement import add, next_turn, open_cells, part_with, turn_up
from gamelab.games.noble_flood.slots import fresh_order
from gamelab.games.noble_flood.state import (
    CALL,
    CALLING,
    DISCARD,
    IDLE,
    NO_WILD,
    OUT_OF_CONTRACTS,
    OVER,
    PASS,
    PICKING,
    PLACE,
    PLACING,
    TAKE,
    Deck,
    Game,
    Layout,
    Offers,
    Public,
    column_of,
    row_of,
    subject_of,
    verb_of,
)

# The designer's protocol makes nobody take a contract, so a game could go on for ever.
MAX_IDLE_ROUNDS = 20

(
    NOT_NOW,
    NO_SUCH_WILDCARD,
    NOT_ON_OFFER,
    DEALER_MUST_TAKE,
    NOT_IN_HAND,
    MUST_PLACE,
    NOT_OPEN,
    NO_MATCH,
) = range(1, 9)


# Dealing


@kernel
def gather(deck: Deck, knobs: Knobs) -> None:
    deck.count = 0
    for _ in range(knobs.decks):
        for card in range(4 * knobs.top_number):
            deck.cards[deck.count] = card
            deck.count += 1


@kernel
def draw(deck: Deck, luck: Stream) -> int:
    """A random card. It stays just past the deck's end, so raising `count` puts it back."""
    place = below(luck, deck.count)
    deck.count -= 1
    deck.cards[place], deck.cards[deck.count] = deck.cards[deck.count], deck.cards[place]
    return int(deck.cards[deck.count])


@kernel
def deal(game: Game, knobs: Knobs) -> None:
    layout = game.layout
    wipe(layout)
    layout.map.wild = NO_WILD
    for card in range(52):
        game.public.discards[card] = 0
    gather(game.deck, knobs)
    row, last_column = (knobs.frame - 1) // 2, (knobs.frame + knobs.hand_size) // 2 - 1
    for place in range(knobs.hand_size):
        add(layout.map.face_down, occupy(layout.map, row, last_column - place))
        add(layout.start_cards, draw(game.deck, game.luck))
    for seat in range(knobs.players):
        for _ in range(knobs.hand_size):
            add(layout.hands[seat], draw(game.deck, game.luck))
    while knobs.protocol == DESIGNER and layout.start_cards.count:
        turn_up(layout)


# Contracts


@inlined
def row_size(knobs: Knobs) -> int:
    return knobs.players * knobs.row_per_player


@kernel
def fill_row(game: Game, knobs: Knobs) -> None:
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
    must_take = knobs.protocol == RULEBOOK and seat == public.dealer
    return not must_take or count_owned(public.row, seat) > 0


@kernel
def score_round(game: Game, knobs: Knobs) -> None:
    """Judge the contracts taken. The others stay in the row."""
    public, result, kept = game.public, game.result, 0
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
        result.seats[offer.owner].taken[offer.contract] = 1
        result.seats[offer.owner].met[offer.contract] = offer.met
        if offer.owner == public.dealer:
            result.dealer_points += points
        else:
            result.other_points += points
        copy_into(public.last_taken.offers[public.last_taken.count], offer)
        public.last_taken.count += 1
    public.row.count = kept


@kernel
def survey(game: Game, knobs: Knobs) -> None:
    """Try every contract on the finished map. They share one order, and so the same slots."""
    order = fresh_order(game.survey, knobs.top_number)
    for contract in range(knobs.contract_count):
        if holds(game.layout.map, knobs.terms[contract], order, knobs.map_size):
            game.result.held[contract] += 1


# A round


@kernel
def begin_picking(game: Game, knobs: Knobs) -> None:
    fill_row(game, knobs)
    game.public.phase, game.to_act = PICKING, game.public.dealer


@kernel
def begin_round(game: Game, knobs: Knobs) -> None:
    deal(game, knobs)
    game.public.picks = game.public.passes = 0
    game.public.phase, game.to_act = CALLING, game.public.dealer
    if knobs.wildcard == NO_WILDCARD:
        begin_picking(game, knobs)


@kernel
def finish(game: Game, knobs: Knobs, end: int) -> None:
    result, scores = game.result, game.public.scores
    game.public.phase, game.to_act = OVER, NOBODY
    result.end, result.length = end, game.public.rounds
    for seat in range(knobs.players):
        result.seats[seat].score = scores[seat]
        if seat == 0 or scores[seat] > result.top_score:
            result.winner, result.top_score = seat, scores[seat]
        elif scores[seat] == result.top_score:
            result.winner = NOBODY


@kernel
def end_round(game: Game, knobs: Knobs) -> None:
    public = game.public
    score_round(game, knobs)
    if not game.imagined:
        survey(game, knobs)
    public.rounds += 1
    public.idle_rounds = 0 if public.last_taken.count else public.idle_rounds + 1
    if public.pile + public.row.count < row_size(knobs) + (knobs.protocol == DESIGNER):
        finish(game, knobs, OUT_OF_CONTRACTS)
    elif public.idle_rounds >= MAX_IDLE_ROUNDS:
        finish(game, knobs, IDLE)
    else:
        if knobs.protocol == RULEBOOK:
            public.dealer = (public.dealer + 1) % knobs.players
        begin_round(game, knobs)


@kernel
def pass_turn(game: Game, knobs: Knobs, seat: int) -> None:
    game.public.phase = PLACING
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
    if verb_of(move) == DISCARD:
        return MUST_PLACE if options.moves else LEGAL
    row, column = row_of(move), column_of(move)
    # Cells wrap round, so a far row or column would pass for a near one.
    if not (
        table.top - 1 <= row <= table.bottom + 1 and table.left - 1 <= column <= table.right + 1
    ):
        return NOT_OPEN
    if options.cells[place] & just(cell_at(row, column)):
        return LEGAL
    return NO_MATCH if open_cells(table, knobs) & just(cell_at(row, column)) else NOT_OPEN


@inlined
def refusal(game: Game, knobs: Knobs, move: int) -> int:
    """The rule that a move breaks, or LEGAL."""
    phase, verb = game.public.phase, verb_of(move)
    if phase == CALLING and verb == CALL:
        return LEGAL if subject_of(move) < wildcard_count(knobs) else NO_SUCH_WILDCARD
    if phase == PICKING and verb == TAKE:
        return LEGAL if on_offer(game.public.row, subject_of(move)) >= 0 else NOT_ON_OFFER
    if phase == PICKING and verb == PASS:
        return LEGAL if may_pass(game.public, knobs, game.to_act) else DEALER_MUST_TAKE
    if phase == PLACING and (verb == PLACE or verb == DISCARD):
        return placing_refusal(game.layout, knobs, move)
    return NOT_NOW


@kernel
def start(game: Game, knobs: Knobs) -> None:
    game.survey.state = random_bits(game.noise)
    game.public.pile = knobs.contract_count
    begin_round(game, knobs)


@kernel
def play(game: Game, knobs: Knobs, move: int) -> int:
    refused = refusal(game, knobs, move)
    if refused:
        return refused
    public, seat, verb = game.public, game.to_act, verb_of(move)
    if verb == CALL:
        game.layout.map.wild = subject_of(move)
        begin_picking(game, knobs)
    elif verb == TAKE or verb == PASS:
        if verb == TAKE:
            public.row.offers[on_offer(public.row, subject_of(move))].owner = seat
        public.picks += 1
        public.passes = public.passes + 1 if verb == PASS else 0
        game.to_act = seat + 1 if seat + 1 < knobs.players else 0
        if public.passes == knobs.players or not count_owned(public.row, NOBODY):
            pass_turn(game, knobs, public.dealer)
    else:
        game.result.turns += 1
        game.result.moves += game.layout.options.moves
        if verb == DISCARD:
            game.result.discards += 1
            public.discards[subject_of(move)] += 1
        part_with(game.layout, seat, move)
        pass_turn(game, knobs, seat + 1)
    return LEGAL
