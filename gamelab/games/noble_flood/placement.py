"""Where a card may be laid, and the turns in which a round's cards are laid."""

from gamelab.engine.cards import only, rank, suit
from gamelab.engine.rules import rule
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.grid import beside, column_cells, just, occupy, row_cells, show
from gamelab.games.noble_flood.knobs import ALL, FIRST, Knobs
from gamelab.games.noble_flood.state import Few, Layout, Map
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits, members


@kernel
def open_cells(table: Map, knobs: Knobs) -> int:
    """Empty cells that share an edge with the map, and keep it within its size."""
    cells = beside(table.filled) & ~table.filled
    tall = table.bottom - table.top + 1 == knobs.map_size
    wide = table.right - table.left + 1 == knobs.map_size
    if tall or table.top == 0:
        cells &= ~row_cells(table.top - 1)
    if tall or table.bottom == knobs.frame - 1:
        cells &= ~row_cells(table.bottom + 1)
    if wide or table.left == 0:
        cells &= ~column_cells(table.left - 1)
    if wide or table.right == knobs.frame - 1:
        cells &= ~column_cells(table.right + 1)
    return cells


@rule(instead_of="placement")
def may_place(knobs: Knobs, neighbours: int, same_suit: int, same_number: int, near: int) -> bool:
    """From counts of a cell's face-up neighbours. `near` have a number within 1 of the card's."""
    if knobs.placement == 0:  # first
        return same_suit > 0 or near == neighbours
    if knobs.placement == 1:  # second
        return same_suit > 0 or same_number == neighbours
    return same_suit == neighbours or same_number == neighbours


@inlined
def _suited(table: Map, card_suit: int, wild: int) -> int:
    """Cells that have this suit, or the wild one."""
    return table.suits[card_suit] | (table.suits[wild] if 0 <= wild <= state.WILD_NUMBER else 0)


@inlined
def _numbered(table: Map, number: int, wild: int) -> int:
    """Cells that have this number, or the wild one."""
    return table.numbers[number] | table.numbers[max(wild - state.WILD_NUMBER, 0)]


@inlined
def _one_off(table: Map, number: int) -> int:
    return table.numbers[number - 1] | table.numbers[number + 1]


@kernel
def _cells_by_rule(table: Map, knobs: Knobs, card_suit: int, number: int, wild: int) -> int:
    """`may_place`, a cell at a time. For the usual rule, the two below do every cell at once."""
    suited, alike = _suited(table, card_suit, wild), _numbered(table, number, wild)
    near = alike | _one_off(table, number)
    fitting = 0
    for cell in members(open_cells(table, knobs)):
        by = beside(just(cell)) & table.face_up
        same_suit, same_number = count_bits(by & suited), count_bits(by & alike)
        if may_place(knobs, count_bits(by), same_suit, same_number, count_bits(by & near)):
            fitting |= just(cell)
    return fitting


@inlined
def _suit_fits(table: Map, knobs: Knobs, card_suit: int, wild: int) -> int:
    """Cells where every face-up neighbour has this suit; under `first` and `second`, any one."""
    matching = _suited(table, card_suit, wild)
    return ~beside(table.face_up & ~matching) if knobs.placement == ALL else beside(matching)


@inlined
def _number_fits(table: Map, knobs: Knobs, number: int, wild: int) -> int:
    """Cells where every face-up neighbour has this number; under `first`, one within 1 of it."""
    matching = _numbered(table, number, wild)
    if knobs.placement == FIRST:
        matching |= _one_off(table, number)
    return ~beside(table.face_up & ~matching)


@kernel
def fitting_cells(table: Map, knobs: Knobs, card: int, wild: int) -> int:
    """Where a card agrees with its neighbours. A wild suit or number is any one (reading 3)."""
    cells = 0
    suits = range(4) if suit(card) == wild else range(suit(card), suit(card) + 1)
    is_wild = state.WILD_NUMBER + rank(card) == wild
    numbers = range(1, knobs.top_number + 1) if is_wild else range(rank(card), rank(card) + 1)
    if knobs.own_placement:
        for card_suit in suits:
            for number in numbers:
                cells |= _cells_by_rule(table, knobs, card_suit, number, wild)
        return cells
    for card_suit in suits:
        cells |= _suit_fits(table, knobs, card_suit, wild)
    for number in numbers:
        cells |= _number_fits(table, knobs, number, wild)
    return cells


@inlined
def add(few: Few, card: int) -> None:
    few.cards[few.count] = card
    few.count += 1


@kernel
def turn_up(layout: Layout) -> None:
    """Turn the next start card face up, from the left (reading 2)."""
    cells, cards = layout.map.face_down, layout.start_cards
    cells.count -= 1
    cards.count -= 1
    show(layout.map, int(cards.cards[cards.count]), int(cells.cards[cells.count]))


@kernel
def list_options(layout: Layout, knobs: Knobs, seat: int) -> None:
    options, hand = layout.options, layout.hands[seat]
    room, cards = open_cells(layout.map, knobs), 0
    for place in range(hand.count):
        cards |= only(int(hand.cards[place]))
    options.moves, options.count = 0, count_bits(cards)
    for place, card in enumerate(members(cards)):
        cells = room & fitting_cells(layout.map, knobs, card, layout.map.wild)
        options.cards[place], options.cells[place] = card, cells
        options.moves += count_bits(cells)


@kernel
def next_turn(layout: Layout, knobs: Knobs, dealer: int, seat: int) -> int:
    """Open the turn of the first player from `seat` with cards, or finish the map: NOBODY."""
    for _ in range(knobs.players):
        seat = seat if seat < knobs.players else 0
        if layout.hands[seat].count:
            if seat == dealer and layout.start_cards.count:
                turn_up(layout)
            list_options(layout, knobs, seat)
            return seat
        seat += 1
    while layout.start_cards.count:
        turn_up(layout)
    return NOBODY


@kernel
def lay(table: Map, move: int) -> None:
    show(table, state.subject_of(move), occupy(table, state.row_of(move), state.column_of(move)))


@kernel
def part_with(layout: Layout, seat: int, move: int) -> None:
    """Lay or discard a card from a hand."""
    hand, place = layout.hands[seat], 0
    while hand.cards[place] != state.subject_of(move):
        place += 1
    hand.count -= 1
    hand.cards[place], hand.cards[hand.count] = hand.cards[hand.count], 0
    if state.verb_of(move) == state.PLACE:
        lay(layout.map, move)
