"""Handing words out: to search and the learner, and to Python as rows and counts."""

from typing import Any

from gamelab.kit.compiler import bench
from gamelab.kit.compiler import values as v
from gamelab.kit.compiler.runtime import heap, words
from gamelab.kit.compiler.runtime.heap import item, set_slot, size, slot
from gamelab.kit.compiler.runtime.operators import float_bits, is_number
from gamelab.kit.compiler.runtime.words import M, address_of, call_kernel, put_at, word_at
from gamelab.players.search import NEVER_ENDS

RAW = True
_WINNERS, _SEATS, _SCORES, _MOVES = map(
    bench.OFFSETS.get, ("winners", "seats", "standings", "moves")
)
_INFINITY = 0x7FF << 52


def _finite(number: Any) -> int:
    if not is_number(number) or float_bits(number) & _INFINITY == _INFINITY:
        raise TypeError("a count must be a number")
    return float_bits(number)


def head(brain: int, notes: int, seat: int, sharpness: Any, luck: Any) -> Any:
    """As `players.stepping.Head`."""
    made = heap.new(v.WORDS, 5, 5)
    set_slot(made, 0, brain)
    set_slot(made, 1, notes)
    set_slot(made, 2, seat)
    set_slot(made, 3, float_bits(sharpness))
    set_slot(made, 4, slot(luck, 0))
    return made


def decide(own: Any, parts: Any) -> int:
    if size(parts) > v.ROWS - v.PARTS:
        raise ValueError("the view is too large for the learner. Leave out its history")
    for at in range(size(parts)):
        M[v.PARTS + at] = float_bits(item(parts, at))
    place = address_of(heap.start(own))
    return call_kernel(M[v.DECIDE], place, M[v.SCRATCH], address_of(v.PARTS), size(parts))


def think(own: Any, budget: int, aim: int) -> Any:
    move = call_kernel(M[v.THINK], M[v.BENCH], address_of(heap.start(own)), budget, aim)
    if move == -1 and not M[v.WHY]:
        raise RuntimeError(NEVER_ENDS)
    return v.FAILED if move == -1 else move


def conclude(notes: int, aim: int, games: int) -> int:
    return call_kernel(M[v.CONCLUDE], M[v.BENCH], notes, aim, games)


def offer(moves: Any) -> int:
    if size(moves) > bench.MOST_LISTED:
        raise ValueError("search takes up to 4,096 moves. Split the move into steps")
    for at in range(size(moves)):
        put_at(M[v.BENCH] + _MOVES + 8 * at, item(moves, at))
    return size(moves)


def offered(count: int) -> Any:
    moves = heap.new(v.LIST, count, count)
    for at in range(count):
        set_slot(moves, at, word_at(M[v.BENCH] + _MOVES + 8 * at))
    return moves


def show_result(winners: Any, scores: Any, seats: int) -> None:
    bits = 0
    for at in range(size(winners)):
        bits |= 1 << item(winners, at)
    put_at(M[v.BENCH] + _WINNERS, bits)
    put_at(M[v.BENCH] + _SEATS, seats)
    if size(scores) != seats:
        raise TypeError("scores needs a number for each seat")
    for seat in range(seats):
        put_at(M[v.BENCH] + _SCORES + 8 * seat, _finite(item(scores, seat)))


def write_row(winners: Any, end: Any, numbers: Any) -> int:
    """Gives whether there is room for another game."""
    place = M[v.ROWS_END]
    M[place], M[place + 1] = winners, end
    for at in range(size(numbers)):
        M[place + 2 + at] = _finite(item(numbers, at))
    M[v.ROWS_END] = place + 2 + size(numbers)
    has_room = M[v.ROWS_END] + 2 + size(numbers) <= v.EVENTS
    return has_room and M[v.EVENTS_END] < v.EVENTS + (v.HEAP - v.EVENTS >> 3)


def write_event(entry: int, seat: int, amount: Any) -> None:
    """Its game is known by where that game's row will go."""
    place = M[v.EVENTS_END]
    if place + 4 > v.HEAP:
        raise MemoryError("one game calls self.count too often. Count totals instead")
    M[place], M[place + 1], M[place + 2] = M[v.ROWS_END], entry, seat
    M[place + 3], M[v.EVENTS_END] = _finite(amount), place + 4


def note_stack() -> None:
    M[v.STACK] = words.stack_place()
