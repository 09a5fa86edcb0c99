"""Whether a contract holds on a map, and how near it is."""

from gamelab.engine.cards import only, rank, suit
from gamelab.games.noble_flood import contracts
from gamelab.games.noble_flood.contracts import ALIKE, ANY, DIFFERENT, RUN
from gamelab.games.noble_flood.grid import (
    LINES,
    beside,
    block_cells,
    column_cells,
    corner_cells,
    just,
    line_cells,
    row_cells,
)
from gamelab.games.noble_flood.knobs import Terms
from gamelab.games.noble_flood.slots import number_slot, start_slot, suit_slot
from gamelab.games.noble_flood.state import Map
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import count_bits, lowest_bit, members, wrapping_multiply

_DIAMONDS = 0x1111111111111  # in a set of cards: the first bit of each number's four


@kernel
def _eligible(table: Map, terms: Terms, order: int) -> int:
    """The cells whose cards have a suit and a number that the contract allows."""
    suits = numbers = 0
    for place in range(terms.from_suits.slots):
        suits |= table.suits[suit_slot(order, place)]
    for each in members(terms.from_suits.named):
        suits |= table.suits[each]
    for place in range(terms.from_numbers.slots):
        numbers |= table.numbers[number_slot(order, place)]
    named = terms.from_numbers.named
    if terms.starts:
        # A run starts at its slot or lower exactly when it has no number past that run's last.
        named = -1 << start_slot(order, terms.starts) + terms.cards & (1 << 14) - 1
    for number in members(named):
        numbers |= table.numbers[number]
    suits = ~suits if terms.from_suits.excluded else suits
    numbers = ~numbers if terms.from_numbers.excluded else numbers
    return table.face_up & suits & numbers


@inlined
def _by_suit(table: Map, relation: int, cells: int) -> int:
    """The most of these cards whose suits are in the relation."""
    if relation == ANY:
        return count_bits(cells)
    most = different = 0
    for each in range(4):
        count = count_bits(cells & table.suits[each])
        most, different = max(most, count), different + (count > 0)
    return most if relation == ALIKE else different


@inlined
def _in_groups(table: Map, terms: Terms, cells: int) -> int:
    """Fill each group, largest first, from the number (or suit) that has most left."""
    found = 0
    for group in range(terms.group_count):
        rest, most, chosen = cells, 0, 0
        while rest:
            card = int(table.cards[lowest_bit(rest)])
            alike = table.numbers[rank(card)] if terms.numbers == ALIKE else table.suits[suit(card)]
            count = _by_suit(table, terms.suits, rest & alike)
            if count > most:
                most, chosen = count, alike
            rest &= ~alike
        found += min(most, terms.groups[group]) if terms.group_count > 1 else most
        cells &= ~chosen
    return found


@kernel
def _different_numbers(cards: int, relation: int) -> int:
    """The most cards of a set that differ in number, with their suits in the relation."""
    if relation == ANY:
        return count_bits((cards | cards >> 1 | cards >> 2 | cards >> 3) & _DIAMONDS)
    if relation == ALIKE:
        most = 0
        for each in range(4):
            most = max(most, count_bits(cards >> each & _DIAMONDS))
        return most
    # Hall's theorem: any choice of suits gives one card a number at most, and each other suit one.
    most = 4
    for suits in range(1, 16):
        some = cards & _DIAMONDS * suits
        numbers = count_bits((some | some >> 1 | some >> 2 | some >> 3) & _DIAMONDS)
        most = min(most, numbers + 4 - count_bits(suits))
    return most


@apart
def _found(table: Map, terms: Terms, cells: int, wanted: int) -> int:
    """The most of the `wanted` cards that these cells supply, wherever they lie."""
    if terms.numbers == ALIKE or terms.group_count > 1:
        return min(_in_groups(table, terms, cells), wanted)
    if terms.numbers == ANY:
        return min(_by_suit(table, terms.suits, cells), wanted)
    cards = most = 0
    for cell in members(cells):
        cards |= only(int(table.cards[cell]))
    window = (1 << 4 * (wanted if terms.numbers == RUN else 13)) - 1
    while True:
        most = max(most, _different_numbers(cards & window, terms.suits))
        if cards <= window:
            return min(most, wanted)
        cards >>= 4


@apart
def _may_add_up(table: Map, terms: Terms, cells: int) -> bool:
    """Whether these cards, with any that are still lacking, can make the contract's sum."""
    total, lacking = 0, max(terms.cards - count_bits(cells), 0)
    for cell in members(cells):
        total += rank(int(table.cards[cell]))
    return terms.least_sum - lacking * terms.top_number <= total <= terms.most_sum - lacking


@inlined
def _after(cell: int) -> int:
    return wrapping_multiply(just(cell), -2)


@inlined
def _next_steps(table: Map, terms: Terms, last: int) -> int:
    """The cells that may follow this one along a path, going by these two cards alone."""
    if terms.where != contracts.PATH:
        return _after(last)  # in any order, so each choice of cards is walked once
    card, steps = int(table.cards[last]), beside(just(last))
    if terms.group_count > 1:
        return steps
    if terms.numbers == ALIKE or terms.numbers == RUN:
        steps &= table.numbers[rank(card) + (terms.numbers == RUN)]
    return steps & table.suits[suit(card)] if terms.suits == ALIKE else steps


@apart
def _longest_walk(table: Map, terms: Terms, cells: int, enough: int) -> int:
    """Walk every path, or choice of cards, depth first. `trail` has the cells, six bits each."""
    stepwise = terms.group_count == 1 and terms.numbers != DIFFERENT and terms.suits != DIFFERENT
    if terms.where != contracts.PATH:
        stepwise = terms.numbers == ANY and terms.suits == ANY
    path = trail = length = longest = 0
    steps = cells
    while longest < enough and (steps or length):
        if steps:
            cell = lowest_bit(steps)
            steps ^= just(cell)
            if terms.most_sum and not _may_add_up(table, terms, path | just(cell)):
                continue
            if (
                stepwise
                or not length
                or _found(table, terms, path | just(cell), terms.cards) > length
            ):
                path, trail, length = path | just(cell), trail << 6 | cell, length + 1
                longest = max(longest, length)
                steps = _next_steps(table, terms, cell) & cells & ~path
        else:
            cell = trail & 63
            path, trail, length = path ^ just(cell), trail >> 6, length - 1
            steps = _next_steps(table, terms, trail & 63) if length else cells
            steps &= cells & ~path & _after(cell)  # those not yet tried
    return longest


@apart
def _supplied(table: Map, terms: Terms, cells: int) -> int:
    """As `_found`, but minding the sum."""
    found = _found(table, terms, cells, terms.cards)
    return _longest_walk(table, terms, cells, found) if terms.most_sum else found


@apart
def _best_block(table: Map, terms: Terms, cells: int, least: int) -> int:
    short = 3 if terms.cards == 9 else 2
    best, long = 0, terms.cards // short
    for height in range(short, long + 1):
        width = terms.cards // height
        for row in range(table.top, max(table.top, table.bottom + 1 - height) + 1):
            for column in range(table.left, max(table.left, table.right + 1 - width) + 1):
                some = cells & block_cells(row, column, height, width)
                if count_bits(some) >= max(least, best + 1):
                    best = max(best, _supplied(table, terms, some))
    return best


@inlined
def _best_line(table: Map, terms: Terms, cells: int, least: int) -> int:
    best = 0
    for line in range(LINES):
        some = cells & line_cells(line)
        count = count_bits(some)
        if count < least or count <= best:
            continue
        if terms.where == contracts.LINE:
            best = max(best, _supplied(table, terms, some))
        elif some == table.filled & line_cells(line):
            every_card_counts = _found(table, terms, some, max(count, terms.cards)) == count
            if terms.most_sum and not _may_add_up(table, terms, some):
                continue
            best = count if every_card_counts else best
    return min(best, terms.cards)


@kernel
def _has_short_line(table: Map, side: int) -> bool:
    for line in range(side):
        across, down = table.filled & row_cells(line), table.filled & column_cells(line)
        if count_bits(across) < 2 or count_bits(down) < 2:
            return True
    return False


@apart
def progress(table: Map, terms: Terms, order: int, side: int, least: int) -> int:
    """How many of a contract's cards are in place. Under `least`, the count may be too low.

    `side` is that of the designer's fixed grid.
    """
    if terms.quirk == contracts.SHORT_LINES and _has_short_line(table, side):
        return terms.cards
    cells = _eligible(table, terms, order)
    if terms.where == contracts.CORNERS:
        cells &= corner_cells(table)
    if terms.absent:
        return 0 if cells else terms.cards
    if terms.quirk == contracts.SORTED_AS_TEXT:
        # As text, 10 sorts between 1 and 2: it follows no 9, and it parts the ace from the 2.
        tens = table.numbers[10] | table.numbers[11] | table.numbers[12] | table.numbers[13]
        cells &= ~(tens | table.numbers[1]) if tens else cells
    anywhere = _found(table, terms, cells, terms.cards)
    unordered = terms.where == contracts.ANYWHERE or terms.where == contracts.CORNERS
    if unordered and not terms.most_sum:
        return anywhere
    if anywhere < least:
        return 0
    if unordered or terms.where == contracts.PATH:
        return _longest_walk(table, terms, cells, anywhere)
    if terms.where == contracts.BLOCK:
        return _best_block(table, terms, cells, least)
    return _best_line(table, terms, cells, least)


@inlined
def holds(table: Map, terms: Terms, order: int, side: int) -> bool:
    return progress(table, terms, order, side, terms.cards) == terms.cards
