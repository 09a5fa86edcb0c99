"""Dicts, Counters and sets: keys and values in the order that they came, and a hash index.

A key that is deleted leaves a gap, until the table next grows. The index lies after the room for
the items, and is brought up to date by the next lookup, so a copy need not carry it.
"""

from typing import Any

from gamelab.backends.llvm import host_calls
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, words
from gamelab.backends.llvm.runtime.heap import is_odd, is_whole, item, kind, size
from gamelab.backends.llvm.runtime.host import cached_call
from gamelab.backends.llvm.runtime.operators import equal, float_bits, is_number, place_of
from gamelab.backends.llvm.runtime.words import M, slow

RAW = True
KEYS, VALUES, PAIRS = range(3)  # what a view shows
_MIX = 0x2545F4914F6CDD1D


def length(table: Any) -> int:
    return (size(table) >> 1) - M[(table & v.PLACE) + v.GAPS]


def is_gap(table: Any, at: int) -> int:
    return item(table, at) == v.UNSET


def stamp(table: Any) -> int:
    """It changes when a key comes or goes."""
    return size(table) + (length(table) << 24)


def hash_of(key: Any) -> int:
    """The same for keys that are equal, wherever they lie."""
    if kind(key) == v.INTERNED and not is_odd(key):
        return key >> v.ALIKE
    return key if is_whole(key) else _hash_of(key)


@slow
def _hash_of(key: Any) -> int:
    if is_number(key):
        bits = float_bits(key)
        return words.to_whole(bits) if words.float_less(bits & ~(-1 << 63), _LARGE) else key
    if is_odd(key):
        plain = cached_call(host_calls.as_key, key, v.UNSET)
        return key >> v.ALIKE if kind(plain) == v.INTERNED else hash_of(plain)
    mixed = kind(key)
    for at in range(size(key) if kind(key) == v.TUPLE else 0):
        mixed = (mixed ^ mixed >> 31 ^ hash_of(item(key, at))) * _MIX + 1
    return mixed


_LARGE = 0x43B0000000000000  # 2.0 ** 60


def _first_slot(key: Any, room: int) -> int:
    return words.high_product(hash_of(key) * 0x9E3779B97F4A7C15, room)


@slow
def key_place(table: Any, key: Any) -> int:
    """Or -1."""
    if size(table) <= v.SCANNED:
        return place_of(table, key, 2)
    place = table & v.PLACE
    if M[place + v.INDEXED] < size(table):
        _update_index(table)
    room = M[place + v.ROOM]
    index, slot = heap.start(table) + room, _first_slot(key, room)
    while M[index + slot] and not equal(item(table, M[index + slot] - 1), key):
        slot = slot + 1 if slot + 1 < room else 0
    return M[index + slot] - 1


@slow
def _update_index(table: Any) -> None:
    place = table & v.PLACE
    room = M[place + v.ROOM]
    index = heap.start(table) + room
    for slot in range(0 if M[place + v.INDEXED] else room):
        M[index + slot] = 0
    for at in range(M[place + v.INDEXED], size(table), 2):
        if not is_gap(table, at):
            slot = _first_slot(item(table, at), room)
            while M[index + slot]:
                slot = slot + 1 if slot + 1 < room else 0
            M[index + slot] = at + 1
    M[place + v.INDEXED] = size(table)


@slow
def put(table: Any, key: Any, value: Any) -> None:
    at = key_place(table, key)
    if at < 0:
        add_new(table, key, value)
    else:
        M[M[heap.changeable(table) + v.ITEMS] + at + 1] = value


def add_new(table: Any, key: Any, value: Any) -> None:
    """A key that it does not have."""
    place = heap.changeable(table)
    if size(table) == M[place + v.ROOM]:
        _grow(table)
    end = heap.start(table) + size(table)
    M[end], M[end + 1], M[place] = key, value, size(table) + 2


@slow
def _grow(table: Any) -> None:
    larger, place = _packed(table, 4 * length(table) + 8), table & v.PLACE
    M[place], M[place + v.ITEMS] = size(larger), heap.start(larger)
    M[place + v.ROOM] = M[(larger & v.PLACE) + v.ROOM]
    M[place + v.GAPS] = M[place + v.INDEXED] = 0


def _packed(table: Any, room: int) -> Any:
    made, end = heap.new_table(kind(table), 2 * length(table), room), 0
    for at in range(0, size(table), 2):
        if not is_gap(table, at):
            heap.set_slot(made, end, item(table, at))
            heap.set_slot(made, end + 1, item(table, at + 1))
            end += 2
    return made


@slow
def table_copy(table: Any) -> Any:
    return _packed(table, 2 * length(table))


def table_clear(table: Any) -> None:
    place = heap.changeable(table)
    M[place] = M[place + v.GAPS] = M[place + v.INDEXED] = 0


@slow
def table___eq__(a: Any, b: Any) -> Any:
    if length(a) != length(b):
        return v.FALSE
    for at in range(0, size(a), 2):
        if not is_gap(a, at):
            place = key_place(b, item(a, at))
            if place < 0 or not equal(item(a, at + 1), item(b, place + 1)):
                return v.FALSE
    return v.TRUE


def entry(table: Any, at: int, part: int) -> Any:
    if part != PAIRS:
        return item(table, at + part)
    pair = heap.new(v.TUPLE, 2, 2)
    heap.set_slot(pair, 0, item(table, at))
    heap.set_slot(pair, 1, item(table, at + 1))
    return pair


@slow
def listed(table: Any, part: int) -> Any:
    found = heap.new(v.LIST, 0, length(table))
    for at in range(0, size(table), 2):
        if not is_gap(table, at):
            heap.append(found, entry(table, at, part))
    return found


def _view(table: Any, part: int) -> Any:
    view = heap.new(v.VIEW, 2, 2)
    heap.set_slot(view, 0, table)
    heap.set_slot(view, 1, part)
    return view


def dict_keys(table: Any) -> Any:
    return _view(table, KEYS)


def dict_values(table: Any) -> Any:
    return _view(table, VALUES)


def dict_items(table: Any) -> Any:
    return _view(table, PAIRS)


def dict_get(table: Any, key: Any, otherwise: Any = None) -> Any:
    at = key_place(table, key)
    return otherwise if at < 0 else item(table, at + 1)


@slow
def dict_pop(table: Any, key: Any, otherwise: Any = v.UNSET) -> Any:
    at = key_place(table, key)
    if at < 0:
        if otherwise == v.UNSET:
            raise KeyError("there is no such key")
        return otherwise
    place, value = heap.changeable(table), item(table, at + 1)
    M[heap.start(table) + at] = M[heap.start(table) + at + 1] = v.UNSET
    M[place + v.GAPS] += 1
    return value


def set_add(members: Any, value: Any) -> None:
    put(members, value, None)


def set_discard(members: Any, value: Any) -> None:
    dict_pop(members, value, None)


def set_remove(members: Any, value: Any) -> None:
    dict_pop(members, value)
