"""Which faction each seat plays in a deal. It follows from the deal's seed alone.

A deal's number is read as digits, each of which makes one choice, so the deals go through every
match-up before any comes again. The digits are scrambled afresh on each pass. In a fixed order, a
match-up would always meet the same training of a learner, as those take turns by number too.
"""

from gamelab.engine.rng import DEAL_BITS, child_number, child_seed
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import high_product, shift_right


@kernel
def _digit(number: int, base: int, key: int) -> int:
    """Its last one, moved on by an amount that depends on the key and on all its other digits."""
    return (number + high_product(child_seed(key, number // base), base)) % base


@kernel
def deal_factions(seed: int, factions: int, seats: int, places: list[int]) -> None:
    """Put in `places`, for each seat, the place of its faction in the list of them."""
    key = shift_right(child_number(seed), DEAL_BITS)
    number = child_number(seed) & (1 << DEAL_BITS) - 1
    # The first digit moves every seat's faction on, so each soon has its turn in each seat.
    turn, number = _digit(number, factions, key), number // factions
    different, places[0] = min(seats, factions), 0
    for seat in range(1, different):  # a place among those that are left
        key, left = child_seed(key, -1 - places[seat - 1]), factions - seat
        places[seat], number = _digit(number, left, key), number // left
    for seat in range(different - 2, -1, -1):
        for later in range(seat + 1, different):
            places[later] += places[later] >= places[seat]
    for seat in range(seats):
        places[seat] = (
            (places[seat] + turn) % factions if seat < factions else places[seat - factions]
        )
    for last in range(seats - 1 if seats > factions else 0, 0, -1):  # shuffle in those that repeat
        other, number = _digit(number, last + 1, key), number // (last + 1)
        places[last], places[other] = places[other], places[last]
        key = child_seed(key, -1 - other)
