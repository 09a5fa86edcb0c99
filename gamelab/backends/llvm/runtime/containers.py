"""Reading and changing lists and tuples, and what all containers can do."""

import operator
from typing import Any

from gamelab.backends.llvm import host_calls
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, iterators, tables
from gamelab.backends.llvm.runtime.heap import is_instance, is_listed, is_whole, item, kind, size
from gamelab.backends.llvm.runtime.host import cached_call, call_host, call_host_unary, drained
from gamelab.backends.llvm.runtime.operators import add, equal, place_of, subtract, truth, whole
from gamelab.backends.llvm.runtime.words import M, drain, is_below, slow
from gamelab.kit.piles import Cards

RAW = True


def length(value: Any) -> int:
    return size(value) if is_listed(value) else _length(value)


@slow
def _length(value: Any) -> int:
    if kind(value) == v.VIEW:
        value = heap.slot(value, 0)
    if heap.is_table(value):
        return tables.length(value)
    return value.__len__() if is_instance(value) else call_host_unary(len, value)


def iterable(value: Any) -> Any:
    """A list, a tuple or a generator, to loop over."""
    return value if is_listed(value) else _iterable(value)


@slow
def _iterable(value: Any) -> Any:
    if kind(value) == v.GENERATOR:
        return value
    if kind(value) == v.SET:
        raise TypeError("a set has no order of its own. Loop over sorted(...)")
    if heap.is_mapping(value):
        return iterators.entries(value, tables.KEYS)
    if kind(value) == v.VIEW:
        return iterators.entries(heap.slot(value, 0), heap.slot(value, 1))
    if is_instance(value):
        return iterable(value.__iter__())
    return call_host_unary(host_calls.in_order, value)


def items_of(value: Any) -> Any:
    """A list or a tuple of them all."""
    return value if is_listed(value) else _items_of(value)


@slow
def _items_of(value: Any) -> Any:
    if heap.is_mapping(value):
        return tables.listed(value, tables.KEYS)
    if kind(value) == v.VIEW:
        return tables.listed(heap.slot(value, 0), heap.slot(value, 1))
    items = _iterable(value)
    return items if is_listed(items) else drained(items)


def in_any_order(value: Any) -> Any:
    if kind(value) == v.INTERNED:
        return call_host_unary(tuple, value)
    return tables.listed(value, tables.KEYS) if kind(value) == v.SET else value


def unpacked(value: Any, count: int) -> Any:
    items = items_of(value)
    if size(items) != count:
        raise ValueError("there are too many values, or too few")
    return items


def rest_of(value: Any, before: int, after: int) -> Any:
    """As `unpacked`, with a list of the rest after the first few."""
    items = as_list(value)
    if size(items) < before + after:
        raise ValueError("there are too few values")
    parts = get_slice(items, 0, before, None)
    heap.append(parts, get_slice(items, before, size(items) - after, None))
    return heap.add_all(parts, get_slice(items, size(items) - after, None, None))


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
    if not heap.is_mapping(holder):
        return (
            holder.__getitem__(key)
            if is_instance(holder)
            else call_host(operator.getitem, holder, key)
        )
    at = tables.key_place(holder, key)
    if at < 0 and kind(holder) == v.DICT:
        raise KeyError("the dict has no such key")
    return item(holder, at + 1) if at >= 0 else 0


def set_item(holder: Any, key: Any, value: Any) -> None:
    if kind(holder) == v.LIST and is_below(key, size(holder)):
        M[M[heap.changeable(holder) + v.ITEMS] + key] = value
    else:
        _set_item(holder, key, value)


@slow
def _set_item(holder: Any, key: Any, value: Any) -> None:
    if kind(holder) == v.LIST:
        set_item(holder, _place(holder, key), value)
    elif heap.is_mapping(holder):
        tables.put(holder, key, value)
    else:
        holder.__setitem__(key, value)


@slow
def delete(holder: Any, key: Any) -> None:
    if kind(holder) == v.LIST:
        _pop(holder, key)
    elif heap.is_mapping(holder):
        tables.dict_pop(holder, key, v.UNSET if kind(holder) == v.DICT else 0)
    else:
        raise TypeError("del takes only an item of a list or a dict")


@slow
def contains(holder: Any, wanted: Any) -> int:
    if is_listed(holder):
        return place_of(holder, wanted, 1) >= 0
    if heap.is_table(holder):
        return tables.key_place(holder, wanted) >= 0
    if kind(holder) == v.VIEW or kind(holder) == v.GENERATOR:
        return truth(iterators.is_in(holder, wanted))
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
    if is_instance(holder) and holder.__class__ is Cards:
        holder = holder.cards
    step = 1 if step == v.NONE else whole(step)
    if not step or not is_listed(holder):
        raise TypeError("only a list, a tuple, text or a pile can be sliced, and not in steps of 0")
    count = size(holder)
    at = _bound(first, 0 if step > 0 else count - 1, count, -(step < 0))
    end = _bound(last, count if step > 0 else -1, count, -(step < 0))
    part = heap.new(kind(holder), 0, end - at if end > at else at - end)
    while at < end if step > 0 else at > end:
        heap.append(part, item(holder, at))
        at += step
    return part


@slow
def add_to(a: Any, b: Any) -> Any:
    if kind(a) == v.LIST:
        list_extend(a, b)
        return a
    return a.added_(b, 1) if kind(a) == v.COUNTER and heap.is_mapping(b) else add(a, b)


@slow
def take_from(a: Any, b: Any) -> Any:
    return a.added_(b, -1) if kind(a) == v.COUNTER and heap.is_mapping(b) else subtract(a, b)


def refuse_in_place(value: Any) -> None:
    if kind(value) == v.LIST:
        raise TypeError("a list takes += but not *=. Write items = items * 2")


def as_list(values: Any = ()) -> Any:
    return heap.shallow(items_of(values), v.LIST)


def as_tuple(values: Any = ()) -> Any:
    return values if kind(values) == v.TUPLE else heap.shallow(items_of(values), v.TUPLE)


def list_append(items: Any, value: Any) -> None:
    heap.append(items, value)


@slow
def list_extend(items: Any, others: Any) -> None:
    others = iterable(others)
    if is_listed(others):
        heap.add_all(items, others)
    else:
        drain(others, items)


@slow
def list_count(items: Any, wanted: Any) -> int:
    count = 0
    for at in range(size(items)):
        count += equal(item(items, at), wanted)
    return count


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
    if size(items) > 64:
        table = heap.new_table(v.SET, 0, 64)
        for at in range(size(items)):
            tables.set_add(table, item(items, at))
        return tables.listed(table, tables.KEYS)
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


@slow
def shallow_copy(value: Any) -> Any:
    if kind(value) == v.LIST or is_instance(value):
        return list_copy(value)
    if kind(value) == v.WORDS or kind(value) == v.GENERATOR:
        raise TypeError("copy.copy takes a list, a dict, a set or one of your own objects")
    return tables.table_copy(value) if heap.is_table(value) else value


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
    table = heap.new_table(v.DICT, 0, 2 * fields)
    for at in range(heap.slot(instance, 2 * fields)):
        field = heap.slot(instance, fields + at)
        tables.add_new(table, item(names, field), heap.slot(instance, field))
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
        if item(value, at) != v.UNSET or is_instance(value):
            mixed = (mixed ^ mixed >> 31 ^ digest(item(value, at))) * 0x2545F4914F6CDD1D + 1
    return mixed
