"""Reading and changing lists, tuples, dicts and sets."""

import operator
from typing import Any

from gamelab.backends.llvm import host_calls
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap
from gamelab.backends.llvm.runtime.heap import is_instance, is_listed, is_whole, item, kind, size
from gamelab.backends.llvm.runtime.host import cached_call, call_host, call_host_unary
from gamelab.backends.llvm.runtime.operators import add, key_place, place_of, truth, whole
from gamelab.backends.llvm.runtime.words import M, is_below, slow

RAW = True


def length(value: Any) -> int:
    return size(value) if is_listed(value) else _length(value)


@slow
def _length(value: Any) -> int:
    if kind(value) | 1 == v.SET:
        return size(value) >> 1
    return value.__len__() if is_instance(value) else call_host_unary(len, value)


def items_of(value: Any) -> Any:
    """A list or a tuple, to loop over."""
    return value if is_listed(value) else _items_of(value)


@slow
def _items_of(value: Any) -> Any:
    if kind(value) == v.SET:
        raise TypeError("a set has no order of its own. Loop over sorted(...)")
    if kind(value) == v.DICT:
        return dict_keys(value)
    return (
        items_of(value.__iter__())
        if is_instance(value)
        else call_host_unary(host_calls.in_order, value)
    )


def in_any_order(value: Any) -> Any:
    if kind(value) == v.INTERNED:
        return call_host_unary(tuple, value)
    return dict_keys(value) if kind(value) == v.SET else items_of(value)


def unpacked(value: Any, count: int) -> Any:
    items = items_of(value)
    if size(items) != count:
        raise ValueError("there are too many values, or too few")
    return items


def _place(holder: Any, key: Any) -> int:
    at = whole(key)
    at += size(holder) if at < 0 else 0
    if not is_below(at, size(holder)):
        raise IndexError("the list has no such place")
    return at


def get_item(holder: Any, key: Any) -> Any:
    if is_listed(holder) and is_below(key, size(holder)):
        return item(holder, key)
    return _get_item(holder, key)


@slow
def _get_item(holder: Any, key: Any) -> Any:
    if is_listed(holder):
        return item(holder, _place(holder, key))
    if kind(holder) != v.DICT:
        return (
            holder.__getitem__(key)
            if is_instance(holder)
            else call_host(operator.getitem, holder, key)
        )
    at = key_place(holder, key)
    if at < 0:
        raise KeyError("the dict has no such key")
    return item(holder, at + 1)


def set_item(holder: Any, key: Any, value: Any) -> None:
    if kind(holder) == v.LIST and is_below(key, size(holder)):
        M[M[heap.changeable(holder) + v.ITEMS] + key] = value
    else:
        _set_item(holder, key, value)


@slow
def _set_item(holder: Any, key: Any, value: Any) -> None:
    if kind(holder) == v.LIST:
        set_item(holder, _place(holder, key), value)
    elif kind(holder) == v.DICT:
        put(holder, key, value)
    else:
        holder.__setitem__(key, value)


@slow
def put(table: Any, key: Any, value: Any) -> None:
    at = key_place(table, key)
    if at < 0:
        heap.append(table, key)
        heap.append(table, value)
    else:
        M[M[heap.changeable(table) + v.ITEMS] + at + 1] = value


@slow
def delete(holder: Any, key: Any) -> None:
    holder.pop(key)


@slow
def contains(holder: Any, wanted: Any) -> int:
    if is_listed(holder):
        return place_of(holder, wanted, 1) >= 0
    if kind(holder) | 1 == v.SET:
        return key_place(holder, wanted) >= 0
    if is_instance(holder):
        return truth(holder.__contains__(wanted))
    return truth(call_host(operator.contains, holder, wanted))


def _bound(given: Any, usual: int, count: int, least: int) -> int:
    if given == v.NONE:
        return usual
    at = whole(given) + (count if whole(given) < 0 else 0)
    return least if at < least else count + least if at > count + least else at


@slow
def get_slice(holder: Any, first: Any, last: Any, step: Any) -> Any:
    if kind(holder) == v.INTERNED:
        return call_host(
            operator.getitem,
            holder,
            cached_call(host_calls.stepped, cached_call(slice, first, last), step),
        )
    holder, step = items_of(holder), 1 if step == v.NONE else whole(step)
    if not step:
        raise ValueError("a slice's step cannot be 0")
    count, part = size(holder), heap.new(kind(holder), 0, size(holder))
    at = _bound(first, 0 if step > 0 else count - 1, count, -(step < 0))
    end = _bound(last, count if step > 0 else -1, count, -(step < 0))
    while at < end if step > 0 else at > end:
        heap.append(part, item(holder, at))
        at += step
    return part


def add_to(a: Any, b: Any) -> Any:
    return heap.add_all(a, items_of(b)) if kind(a) == v.LIST else add(a, b)


def refuse_in_place(value: Any) -> None:
    if kind(value) == v.LIST:
        raise TypeError("a list takes += but not *=. Write items = items * 2")


def as_list(values: Any) -> Any:
    return heap.shallow(items_of(values), v.LIST)


def as_tuple(values: Any) -> Any:
    return heap.shallow(items_of(values), v.TUPLE)


def list_append(items: Any, value: Any) -> None:
    heap.append(items, value)


@slow
def list_extend(items: Any, others: Any) -> None:
    heap.add_all(items, items_of(others))


def list_pop(items: Any, place: Any = -1) -> Any:
    if place == -1 and size(items):
        M[heap.changeable(items)] -= 1
        return item(items, size(items))
    return _pop(items, place)


@slow
def _pop(items: Any, place: Any) -> Any:
    return heap.take_out(items, _place(items, place))


@slow
def list_insert(items: Any, place: Any, value: Any) -> None:
    at = _bound(place, 0, size(items), 0)
    heap.append(items, value)
    first = heap.start(items)
    for later in range(first + size(items) - 1, first + at, -1):
        M[later] = M[later - 1]
    M[first + at] = value


@slow
def list_index(items: Any, wanted: Any) -> int:
    at = place_of(items, wanted, 1)
    if at < 0:
        raise ValueError("the list has no such item")
    return at


def list_remove(items: Any, wanted: Any) -> None:
    heap.take_out(items, list_index(items, wanted))


@slow
def distinct(items: Any) -> Any:
    """One of each. A bit for each item that has been met spares most of them a search."""
    found, met, last, first = heap.new(v.LIST, 0, size(items)), 0, v.UNSET, heap.start(items)
    for at in range(size(items)):
        one = M[first + at]
        if one != last:
            bits = 1 << (one >> v.ALIKE & 63) if kind(one) == v.INTERNED else -1
            if not met & bits or place_of(found, one, 1) < 0:
                heap.append(found, one)
            met, last = met | bits, one
    return found


def list_copy(holder: Any) -> Any:
    return heap.shallow(holder, kind(holder))


def list_clear(holder: Any) -> None:
    heap.clear(holder)


def _every_other(table: Any, first: int) -> Any:
    listed = heap.new(v.LIST, size(table) >> 1, size(table) >> 1)
    for at in range(size(listed)):
        heap.set_slot(listed, at, item(table, 2 * at + first))
    return listed


@slow
def dict_keys(table: Any) -> Any:
    return _every_other(table, 0)


@slow
def dict_values(table: Any) -> Any:
    return _every_other(table, 1)


@slow
def dict_items(table: Any) -> Any:
    pairs = _every_other(table, 0)
    for at in range(size(pairs)):
        pair = heap.new(v.TUPLE, 2, 2)
        heap.set_slot(pair, 0, item(table, 2 * at))
        heap.set_slot(pair, 1, item(table, 2 * at + 1))
        heap.set_slot(pairs, at, pair)
    return pairs


def dict_get(table: Any, key: Any, otherwise: Any = None) -> Any:
    at = key_place(table, key)
    return otherwise if at < 0 else item(table, at + 1)


@slow
def dict_pop(table: Any, key: Any, otherwise: Any = v.UNSET) -> Any:
    at = key_place(table, key)
    if at < 0:
        return _get_item(table, key) if otherwise == v.UNSET else otherwise
    heap.take_out(table, at)
    return heap.take_out(table, at)


def set_add(members: Any, value: Any) -> None:
    put(members, value, None)


def set_discard(members: Any, value: Any) -> None:
    dict_pop(members, value, None)


def set_remove(members: Any, value: Any) -> None:
    dict_pop(members, value)


def empty_set() -> Any:
    return heap.new(v.SET, 0, 8)


def column_of(value: Any, getter: Any, column: int) -> Any:
    """`attribute_of`, by a shorter way. A column holds words less UNSET, so it starts empty."""
    number = value & (1 << v.ALIKE) - 1
    if kind(value) == v.INTERNED and number < v.COLUMN and M[column + number]:
        return M[column + number] + v.UNSET
    return attribute_of(value, getter, column)


@slow
def attribute_of(value: Any, getter: Any, column: int = 0) -> Any:
    if kind(value) != v.INTERNED:
        raise AttributeError("it has no such attribute. Set it in start or __init__")
    found, number = cached_call(getter, value, v.UNSET), value & (1 << v.ALIKE) - 1
    if column and number < v.COLUMN:
        M[column + number] = found - v.UNSET
    return found


def expect(value: Any, wanted: int) -> None:
    """Once a method has checked its `self`, every later check of it is optimised away."""
    if kind(value) != wanted:
        raise TypeError("a method was given an object of another class")


def note_order(instance: Any, place: int) -> None:
    """After its fields, an instance lists the order that they were set in, and then how many."""
    fields = size(instance) >> 1
    count = heap.slot(instance, 2 * fields)
    heap.set_slot(instance, fields + count, place)
    heap.set_slot(instance, 2 * fields, count + 1)


@slow
def fields_of(instance: Any) -> Any:
    if not is_instance(instance):
        return call_host_unary(vars, instance)
    names, fields = instance.__slots__, size(instance) >> 1
    table = heap.new(v.DICT, 0, 2 * fields)
    for at in range(heap.slot(instance, 2 * fields)):
        heap.append(table, item(names, heap.slot(instance, fields + at)))
        heap.append(table, heap.slot(instance, heap.slot(instance, fields + at)))
    return table


def type_of(value: Any) -> Any:
    if is_instance(value):
        return value.__class__
    return int if is_whole(value) else _type_of(value)


@slow
def _type_of(value: Any) -> Any:
    if heap.is_float(value):
        return float
    if kind(value) <= v.INTERNED:
        return cached_call(type, value, v.UNSET)
    return item(host_calls.TYPES, kind(value) - v.LIST)


@slow
def digest(value: Any) -> int:
    """The same for values that are written alike."""
    if kind(value) == v.INTERNED:
        return value >> v.ALIKE
    if not v.LIST <= kind(value) < v.NO_KIND:
        return value
    mixed = kind(value)
    for at in range(size(value)):
        mixed = (mixed ^ mixed >> 31 ^ digest(item(value, at))) * 0x2545F4914F6CDD1D + 1
    return mixed
