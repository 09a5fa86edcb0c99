"""The map's cells, and sets of them as the bits of one number.

Rows and columns wrap round an 8 x 8 board, so a map can grow any way without being moved. No map
spans more than 7, so its far edges never meet.
"""

from gamelab.engine.cards import rank, suit
from gamelab.games.noble_flood.state import Map, place_move
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import shift_right, signed, wrapping_multiply

SIDE = 8
LINES = 2 * SIDE

_LAST_CELL = signed(1 << 63)
_FIRST_COLUMN = 0x0101010101010101
_LAST_COLUMN = signed(_FIRST_COLUMN << 7)


@inlined
def cell_at(row: int, column: int) -> int:
    return (row & 7) << 3 | column & 7


@inlined
def just(cell: int) -> int:
    """The set that holds only this cell."""
    return shift_right(_LAST_CELL, 63 - cell)


@inlined
def row_cells(row: int) -> int:
    return wrapping_multiply(just(cell_at(row, 0)), 255)


@inlined
def column_cells(column: int) -> int:
    return wrapping_multiply(just(cell_at(0, column)), _FIRST_COLUMN)


@inlined
def line_cells(line: int) -> int:
    """The rows, then the columns."""
    return row_cells(line) if line < SIDE else column_cells(line)


@kernel
def block_cells(row: int, column: int, height: int, width: int) -> int:
    rows = columns = 0
    for step in range(height):
        rows |= row_cells(row + step)
    for step in range(width):
        columns |= column_cells(column + step)
    return rows & columns


@inlined
def corner_cells(table: Map) -> int:
    """Those of the smallest rectangle that holds the map."""
    rows = row_cells(table.top) | row_cells(table.bottom)
    return rows & (column_cells(table.left) | column_cells(table.right))


@inlined
def beside(cells: int) -> int:
    """The cells that share an edge with any of these."""
    below = wrapping_multiply(cells, 1 << 8) | shift_right(cells, 56)
    above = shift_right(cells, 8) | wrapping_multiply(cells, 1 << 56)
    right = wrapping_multiply(cells & ~_LAST_COLUMN, 2) | shift_right(cells & _LAST_COLUMN, 7)
    left = shift_right(cells & ~_FIRST_COLUMN, 1) | wrapping_multiply(cells & _FIRST_COLUMN, 128)
    return below | above | right | left


@inlined
def move_to(table: Map, card: int, cell: int) -> int:
    """The move that lays a card on a cell in or beside the map."""
    top, left = table.top - 1, table.left - 1
    return place_move(card, top + ((cell >> 3) - top & 7), left + (cell - left & 7))


@kernel
def occupy(table: Map, row: int, column: int) -> int:
    """Stretch the map over a cell, and return the cell."""
    if not table.filled:
        table.top, table.bottom, table.left, table.right = row, row, column, column
    table.top, table.bottom = min(table.top, row), max(table.bottom, row)
    table.left, table.right = min(table.left, column), max(table.right, column)
    table.filled |= just(cell_at(row, column))
    return cell_at(row, column)


@kernel
def show(table: Map, card: int, cell: int) -> None:
    table.cards[cell] = card
    table.face_up |= just(cell)
    table.suits[suit(card)] |= just(cell)
    table.numbers[rank(card)] |= just(cell)
