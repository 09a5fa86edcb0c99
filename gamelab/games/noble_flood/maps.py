"""A map as rows of text: a card, `.` for an empty cell, or `?` for a card face down."""

from typing import Any

from gamelab.engine.cards import NAMES, read_card
from gamelab.games.noble_flood.grid import cell_at, just, occupy, show
from gamelab.games.noble_flood.placement import add
from gamelab.games.noble_flood.state import Map
from gamelab.inputs.errors import InputError, brief

EMPTY, FACE_DOWN = ".", "?"
MAX_TEXT_SIDE = 30

Cells = dict[tuple[int, int], int | None]  # by row and column; None is face down


def read_map(rows: object) -> tuple[Cells, int, int]:
    """The cards of a map, and how many rows and columns it was written with."""
    lines = rows.strip().splitlines() if isinstance(rows, str) else rows
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise InputError(f'A map is rows of text, like ["7H . 7S", "2H 2D 2S"], not {brief(rows)}.')
    grid = [line.split() for line in lines]
    width = len(grid[0]) if grid else 0
    if max(len(grid), width) > MAX_TEXT_SIDE:
        raise InputError(f"A map is written with at most {MAX_TEXT_SIDE} rows and columns.")
    cells: Cells = {}
    for row, words in enumerate(grid):
        if len(words) != width:
            raise InputError(
                f"The map's row {brief(lines[row])} has {len(words)} cells, but its first has "
                f"{width}. Write . for an empty cell."
            )
        for column, word in enumerate(words):
            if word != EMPTY:
                cells[row, column] = None if word == FACE_DOWN else read_card(word, InputError)
    return cells, len(grid), width


def bounds(cells: Cells) -> tuple[range, range]:
    """The rows and the columns that the cards span."""
    rows, columns = zip(*cells, strict=True) if cells else ((0,), (0,))
    return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)


def lay_out(table: Map, cells: Cells, most: int) -> None:
    """Put cards on an empty map. The first one face down will be turned first."""
    rows, columns = bounds(cells)
    if max(len(rows), len(columns)) > most:
        raise InputError(
            f"The map spans {len(rows)} x {len(columns)} cells, over the limit of {most} x {most}."
        )
    for (row, column), card in sorted(cells.items(), reverse=True):
        cell = occupy(table, row, column)
        if card is None:
            add(table.face_down, cell)
        else:
            show(table, card, cell)


def write_map(table: Any, frame: int) -> list[str]:
    filled, face_up, cards = int(table.filled), int(table.face_up), table.cards.tolist()
    grid = [[EMPTY] * frame for _ in range(frame)]
    for row in range(table.top, table.bottom + 1):
        for column in range(table.left, table.right + 1):
            if filled & just(cell := cell_at(row, column)):
                grid[row][column] = NAMES[cards[cell]] if face_up & just(cell) else FACE_DOWN
    return [" ".join(words) for words in grid]


def spans(lines: object, margin: int) -> list[range]:
    """The rows and columns of a written map that its cards span, and a margin round them."""
    cells, *sides = read_map(lines)
    return [
        range(max(span.start - margin, 0), min(span.stop + margin, side or 1))
        for span, side in zip(bounds(cells), sides, strict=True)
    ]


def drawn_map(lines: list[str], margin: int) -> list[str]:
    """A written map for people to read, with its rows and columns numbered."""
    rows, columns = spans(lines, margin)
    grid: list[list[object]] = [["", *columns]]
    grid += [[row, *(lines[row].split()[column] for column in columns)] for row in rows]
    return ["".join(f"{cell!s:>4}" for cell in row) for row in grid]
