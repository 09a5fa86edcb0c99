"""An order of the suits and one of the numbers, as one number. Slots take the first of each."""

from collections.abc import Sequence

from gamelab.engine.cards import RANKS, SUITS
from gamelab.engine.rng import Stream, below
from gamelab.games.noble_flood.contracts import Contract, number_from, suit_from
from gamelab.inputs.errors import InputError, brief
from gamelab.jit.compiler import inlined, kernel

_SUITS_IN_ORDER = 0b11_10_01_00
_NUMBERS_IN_ORDER = 0xDCBA987654321


@kernel
def _shuffled(stream: Stream, items: int, count: int, bits: int) -> int:
    for last in range(count - 1, 0, -1):
        here, there = bits * last, bits * below(stream, last + 1)
        change = (items >> here ^ items >> there) & (1 << bits) - 1
        items ^= change << here ^ change << there
    return items


@kernel
def fresh_order(stream: Stream, top_number: int) -> int:
    suits = _shuffled(stream, _SUITS_IN_ORDER, 4, 2)
    return _shuffled(stream, _NUMBERS_IN_ORDER, top_number, 4) << 8 | suits


@inlined
def suit_slot(order: int, place: int) -> int:
    return order >> 2 * place & 3


@inlined
def number_slot(order: int, place: int) -> int:
    return order >> 8 + 4 * place & 15


@kernel
def start_slot(order: int, starts: int) -> int:
    """The first number in the order that has a bit in `starts`."""
    for place in range(13):
        if starts >> number_slot(order, place) & 1:
            return number_slot(order, place)
    return 0


def slots_of(contract: Contract, order: int) -> list[str | int]:
    """A contract's slots as people write them: suits, then numbers."""
    order, pool = int(order), contract.from_numbers
    suits = [SUITS[suit_slot(order, place)] for place in range(contract.from_suits.slots)]
    if pool.kind == "start":
        return [*suits, start_slot(order, sum(1 << number for number in pool.values))]
    return [*suits, *(number_slot(order, place) for place in range(pool.slots))]


def order_of(contract: Contract, slots: object, top_number: int) -> int:
    """An order that fills a contract's slots with these."""
    pool, suit_count = contract.from_numbers, contract.from_suits.slots
    allowed = [n for n in range(1, top_number + 1) if pool.kind != "start" or n in pool.values]
    given = slots.replace(",", " ").split() if isinstance(slots, str) else slots
    if isinstance(given, Sequence) and len(given) == suit_count + pool.slots:
        suits = [s for s in dict.fromkeys(map(suit_from, given[:suit_count])) if s is not None]
        numbers = [n for n in dict.fromkeys(map(number_from, given[suit_count:])) if n in allowed]
        if len(suits) + len(numbers) == len(given):
            suits += [s for s in range(len(SUITS)) if s not in suits]
            numbers += [n for n in range(1, len(RANKS) + 1) if n not in numbers]
            return sum(s << 2 * place for place, s in enumerate(suits)) + sum(
                (n or 0) << 8 + 4 * place for place, n in enumerate(numbers)
            )
    wanted = [
        f"{count} different {kind}s {span}" if count > 1 else f"1 {kind} {span}"
        for count, kind, span in (
            (suit_count, "suit", "(D, H, C or S)"),
            (pool.slots, "number", f"from {allowed[0]} to {allowed[-1]}"),
        )
        if count
    ]
    raise InputError(
        f"{contract.id} takes {', then '.join(wanted) or 'no slots, as []'}, not {brief(slots)}."
    )
