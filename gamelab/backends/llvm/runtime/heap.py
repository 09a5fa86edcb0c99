"""Making, changing and copying lists and all else that has items."""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime.words import M, is_below, slow, stack_place, word_at
from gamelab.jit.runaway import MAX_LAPS, Runaway

RAW = True
NO_END = "a loop does not end"
CHANGES_CONSTANT = "this changes a constant. Make a copy in start, and change that"
_FUEL = 1 << 16
_STACK = 1 << 18  # bytes


def kind(value: Any) -> int:
    return value >> v.KIND


def is_whole(value: Any) -> int:
    return is_below(value + (v.SMALL - 1), 2 * v.SMALL - 1)


def is_small(value: Any) -> int:
    """A whole number that takes fewer instructions to tell, and whose sums need no check."""
    return is_below(value + (1 << 31), 1 << 32)


def is_float(value: Any) -> int:
    return not is_below(value + (v.SMALL - 1), v.FLOATS + v.SMALL - 1)


def is_listed(value: Any) -> int:
    return kind(value) | 1 == v.TUPLE


def is_table(value: Any) -> int:
    return is_below(kind(value) - v.DICT, 3)


def is_mapping(value: Any) -> int:
    return kind(value) | 1 == v.COUNTER


def is_generator(value: Any) -> int:
    return kind(value) == v.GENERATOR


def is_odd(value: Any) -> int:
    return value & -v.ODD == v.INTERNED << v.KIND | v.ODD


def is_instance(value: Any) -> int:
    return v.INSTANCE <= kind(value) < v.NO_KIND


def size(holder: Any) -> int:
    return M[holder & v.PLACE]


def start(holder: Any) -> int:
    return M[(holder & v.PLACE) + v.ITEMS]


def item(holder: Any, place: int) -> Any:
    return M[start(holder) + place]


def slot(holder: Any, place: int) -> Any:
    """An item of something that never grows."""
    return M[(holder & v.PLACE) + v.BODY + place]


def set_slot(holder: Any, place: int, value: Any) -> None:
    M[(holder & v.PLACE) + v.BODY + place] = value


def _take(words: int) -> int:
    place = M[v.TOP]
    if place + words > M[v.LIMIT]:
        raise MemoryError("the game has outgrown 64 MB. Keep shorter lists")
    M[v.TOP] = place + words
    return place


def new(sort: int, length: int, room: int) -> Any:
    place = _take(v.BODY + room)
    M[place], M[place + v.ITEMS] = length, place + v.BODY
    M[place + v.ROOM], M[place + v.FORWARD] = room, 0
    return sort << v.KIND | place


def new_table(sort: int, length: int, room: int) -> Any:
    place = _take(-v.INDEXED) - v.INDEXED
    M[place + v.INDEXED] = M[place + v.GAPS] = 0
    table = new(sort, length, room)
    _take(room if room > v.SCANNED else 0)
    return table


@slow
def filled(sort: int, length: int, value: Any) -> Any:
    made = new(sort, length, length)
    for place in range(length):
        set_slot(made, place, value)
    return made


def changeable(holder: Any) -> int:
    if holder & v.PLACE < v.HEAP:
        raise TypeError(CHANGES_CONSTANT)
    return holder & v.PLACE


@slow
def _grow(place: int, length: int) -> None:
    room = 2 * length + 4
    old, fresh = M[place + v.ITEMS], _take(room)
    for at in range(M[place]):
        M[fresh + at] = M[old + at]
    M[place + v.ITEMS], M[place + v.ROOM] = fresh, room


def append(holder: Any, value: Any) -> None:
    place = changeable(holder)
    length = M[place]
    if length == M[place + v.ROOM]:
        _grow(place, length)
    M[M[place + v.ITEMS] + length], M[place] = value, length + 1


@slow
def add_all(holder: Any, others: Any) -> Any:
    place, more = changeable(holder), size(others)
    length = M[place]
    if length + more > M[place + v.ROOM]:
        _grow(place, length + more)
    target, source = M[place + v.ITEMS] + length, start(others)
    for at in range(more):
        M[target + at] = M[source + at]
    M[place] = length + more
    return holder


@slow
def shallow(holder: Any, sort: int) -> Any:
    return add_all(new(sort, 0, size(holder)), holder)


def clear(holder: Any) -> None:
    M[changeable(holder)] = 0


def take_out(holder: Any, at: int) -> Any:
    place = changeable(holder)
    first, length = M[place + v.ITEMS], M[place] - 1
    value, M[place] = M[first + at], length
    for later in range(first + at, first + length):
        M[later] = M[later + 1]
    return value


@slow
def deep_copy(value: Any, as_python: int = False) -> Any:
    """Each original points at its copy for a while, and is listed at the heap's far end.

    Python's own deepcopy also copies constants, and shares functions.
    """
    limit = M[v.LIMIT]
    clone = _clone(value, as_python)
    for noted in range(M[v.LIMIT], limit):
        M[M[noted] + v.FORWARD] = 0
    M[v.LIMIT] = limit
    return clone


def _clone(value: Any, as_python: int) -> Any:
    if not v.LIST <= kind(value) < v.NO_KIND:
        return value
    if kind(value) == v.FUNCTION if as_python else value & v.PLACE < v.HEAP:
        return value
    clone = M[(value & v.PLACE) + v.FORWARD]
    return clone if clone else new_clone(value, as_python)


@slow
def new_clone(value: Any, as_python: int) -> Any:
    M[v.LIMIT] -= 1
    length, source = size(value), start(value)
    if is_table(value):
        clone = new_table(kind(value), length, length)
        M[(clone & v.PLACE) + v.GAPS] = M[(value & v.PLACE) + v.GAPS]
    else:
        clone = new(kind(value), length, length)
    M[M[v.LIMIT]], M[(value & v.PLACE) + v.FORWARD] = value & v.PLACE, clone
    for at in range(length):
        one = M[source + at]
        set_slot(clone, at, one if kind(value) == v.WORDS else _clone(one, as_python))
    return clone


def visit(value: Any) -> int:
    """Mark a part of a deep copy, unless it is marked. No copy may be made meanwhile."""
    is_shared = kind(value) == v.FUNCTION  # with the original
    is_new = v.LIST <= kind(value) < v.NO_KIND and kind(value) != v.WORDS and not is_shared
    if is_new and value & v.PLACE >= v.HEAP and not M[(value & v.PLACE) + v.FORWARD]:
        M[(value & v.PLACE) + v.FORWARD] = value
        return 1
    return 0


def unmark(value: Any) -> None:
    M[(value & v.PLACE) + v.FORWARD] = 0


@slow
def swept(root: Any, floor: int) -> Any:
    """Move `root` down to `floor`, and drop all else above it."""
    M[v.TOP], M[v.LIMIT] = v.SPARE, v.END
    root = deep_copy(root)
    M[v.TOP], M[v.LIMIT] = floor, v.SPARE
    return deep_copy(root)


def register(place: int) -> Any:
    return M[place]


def set_register(place: int, value: Any) -> None:
    M[place] = value


def note_line(line: int) -> None:
    """On the way out of a failure. The innermost line stands."""
    if not M[v.LINE]:
        M[v.LINE] = line


def lap() -> None:
    M[v.FUEL] -= 1
    if M[v.FUEL] < 0:
        _refuel()


@slow
def _refuel() -> None:
    M[v.FUEL], M[v.LAPS] = _FUEL, M[v.LAPS] + _FUEL
    if M[v.LAPS] > MAX_LAPS or word_at(M[v.STOP]):
        raise Runaway(NO_END)


def descend() -> None:
    """On entering a function that may call itself."""
    lap()
    if stack_place() < M[v.STACK] - _STACK:
        raise RecursionError("calls go too deep. Use a loop")
