"""The parts of one view, by key: a hash table with chaining, which is emptied for each decision."""

from typing import Annotated

from gamelab.engine.records import Record
from gamelab.jit.compiler import inlined
from gamelab.players.tokens import END, LARGEST_PILE

CARD = END + 1  # a kind of part, beside the kinds of token
_BUCKETS, _PARTS = 256, 4096


class Part(Record):
    """A number, a word or a pile, by its key; or a card in a pile, by one of its suits."""

    key: int
    next: int  # in its bucket, or 0
    kind: int
    token: int  # where that begins, with its path and its own key
    path: int
    token_key: int
    value: int  # a card's is its rank, and a pile's is where its top card begins
    name: int  # of a card
    copies: int
    ends: int  # whether a card is its pile's top, and its bottom


class _Buckets(Record):
    parts: Annotated[list[int], _BUCKETS]


class Lookup(Record):
    first: _Buckets
    count: int
    parts: Annotated[list[Part], _PARTS]  # from 1
    shown_count: int
    shown: Annotated[list[int], 8]  # the shared piles whose top card is known
    argument_count: int
    arguments: Annotated[list[int], 4]  # of the move in hand
    # For the pile in hand.
    cards: Annotated[list[int], LARGEST_PILE]
    copies: Annotated[list[int], LARGEST_PILE]
    totals: Annotated[list[int], _BUCKETS]  # where some of its features are, by their keys


@inlined
def add_part(
    lookup: Lookup, key: int, kind: int, token: int, path: int, token_key: int, value: int
) -> Part:
    """Once the table is full, the spare part 0."""
    if lookup.count + 1 == _PARTS:
        return lookup.parts[0]
    lookup.count += 1
    part, bucket = lookup.parts[lookup.count], key & _BUCKETS - 1
    part.key, part.kind, part.token, part.path = key, kind, token, path
    part.token_key, part.value, part.next = token_key, value, lookup.first.parts[bucket]
    lookup.first.parts[bucket] = lookup.count
    return part


@inlined
def _from(lookup: Lookup, at: int, key: int) -> int:
    while at and lookup.parts[at].key != key:
        at = lookup.parts[at].next
    return at


@inlined
def first_part(lookup: Lookup, key: int) -> int:
    return _from(lookup, lookup.first.parts[key & _BUCKETS - 1], key)


@inlined
def next_part(lookup: Lookup, at: int) -> int:
    return _from(lookup, lookup.parts[at].next, lookup.parts[at].key)
