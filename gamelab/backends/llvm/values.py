"""How a compiled game lays out its values, in one array of 64-bit words.

A whole number is itself. A float is its bits, shifted clear of the whole numbers. Anything else
is a kind, above a place. What never changes, such as text or a card, is interned: Python keeps it.
"""

from collections import Counter

import numpy as np

from gamelab.kit.piles import Piles

SMALL = 1 << 50  # whole numbers are nearer to zero than this
TOO_LARGE = "a whole number has passed 2**50. Use a float, or a list of smaller numbers"
FLOATS = 3 * SMALL
KIND = 44  # bits below a kind
PLACE = (1 << KIND) - 1
ALIKE = 22  # interned objects are equal if they agree above these bits
ODD = 1 << KIND - 1  # marks an interned object that may also equal a number, a tuple or a set

# Each of a game's classes has a kind of its own, from INSTANCE on.
SINGLE, INTERNED, LIST, TUPLE, DICT, COUNTER, SET, VIEW = range(64, 72)
WORDS, FUNCTION, METHOD, GENERATOR, INSTANCE = range(72, 77)
KINDS: dict[object, int] = {
    list: LIST,
    tuple: TUPLE,
    Piles: TUPLE,
    dict: DICT,
    Counter: COUNTER,
    set: SET,
}
NO_KIND = FLOATS >> KIND
FALSE, TRUE, NONE, UNSET, FAILED = range(SINGLE << KIND, (SINGLE << KIND) + 5)

# From LIST on, a place holds these, and then the items. A dict's are key, value, key, value.
LENGTH, ITEMS, ROOM, FORWARD, BODY = range(5)
# A dict, Counter or set has these before its place. With more room than SCANNED, it has an index.
INDEXED, GAPS, SCANNED = -2, -1, 16

# The first words of the array.
TOP, LIMIT, LINE, WHY, FUEL, LAPS, STACK, PYTHON, STOP, ROWS_END, EVENTS_END = range(11)
# The game that Python put on the heap, where it ends, the game whose counts are kept, and then
# each state that is in use.
POSITION, FLOOR, COUNTED, STATES = range(11, 15)

# What the entry point can be asked to do to one of those states.
START, LOAD, LEGAL_MOVES, MOVE, FUNCTION_MOVE, RANDOM_MOVE, PLAY, LUCK_MARK = range(8)
KEY, TOKENS, DETERMINIZE, RESHUFFLE, DROP_COPY, DREW_NO_LUCK, WINNERS, SCORE, KEEP = range(8, 17)
GIVE_FACTION = 17

# The rest of it. Pages that are never touched take no memory.
CONSTANTS = 32
BRANCHES = 1 << 14  # a byte for each branch of the user's code, which is set when it is taken
RECENT, RECENT_BITS = 1 << 15, 14  # the latest host calls: four words each
MEMO, MEMO_BITS = RECENT + (4 << RECENT_BITS), 18  # and all of them
COLUMNS = MEMO + (4 << MEMO_BITS)  # for each of the first attributes, its first values
COLUMN, MOST_COLUMNS = (1 << 15) + 8, 128  # the 8 keeps them apart in the processor's cache
FIXED = COLUMNS + COLUMN * MOST_COLUMNS  # constant lists, tuples and dicts
ROWS = FIXED + (1 << 22)
EVENTS = ROWS + (1 << 17)
HEAP = EVENTS + (1 << 21)
SPARE = HEAP + (1 << 23)  # where what is still in use waits, while the heap is emptied
END = SPARE + (1 << 21)


def word_of(value: object) -> int | None:
    """Of a number, True, False or None; and None for anything else, NumPy's numbers too."""
    if value is None or type(value) is bool:
        return NONE if value is None else FALSE + value
    if type(value) is int:
        if not -SMALL < value < SMALL:
            raise OverflowError(TOO_LARGE)
        return value
    if type(value) is float:
        if np.isnan(value):
            raise OverflowError("nan is not a number that compiled code has. Use None")
        return int(np.float64(value).view(np.int64)) + FLOATS
    return None
