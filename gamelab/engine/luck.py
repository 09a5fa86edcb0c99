"""Random streams (SplitMix64), each fixed by seed, line-up, deal and purpose."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gamelab.engine.knobs import digest
from gamelab.engine.records import Record, dtype_of
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import (
    count_bits,
    high_product,
    lowest_bit,
    shift_right,
    signed,
    wrapping_add,
    wrapping_multiply,
)
from gamelab.jit.record_types import RecordType, give_methods

# A stream's purpose. Seat n's bot has BOTS + n.
DECK, NOISE, BOTS = 0, 1, 2

MAX_SEED = 2**63 - 1

STEP = signed(0x9E3779B97F4A7C15)
MIX_1 = signed(0xBF58476D1CE4E5B9)
MIX_2 = signed(0x94D049BB133111EB)
TOSSES = 56


class Stream(Record):
    state: int


def lineup_luck(seed: int, names: Sequence[str] = ()) -> int:
    """The luck of a line-up, from its bots' plain names. With no names, everyone's."""
    return signed(int(digest([seed, *names])[:16], 16))


@inlined
def _mix(bits: int) -> int:
    bits = wrapping_multiply(bits ^ shift_right(bits, 30), MIX_1)
    bits = wrapping_multiply(bits ^ shift_right(bits, 27), MIX_2)
    return bits ^ shift_right(bits, 31)


@inlined
def branch(luck: int, number: int) -> int:
    """Independent luck for each `number`: a line-up's deals, or a deal's purposes."""
    return _mix(wrapping_add(luck, wrapping_multiply(number + 1, STEP)))


@inlined
def random_bits(stream: Stream) -> int:
    stream.state = wrapping_add(stream.state, STEP)
    return _mix(stream.state)


@inlined
def below(stream: Stream, bound: int) -> int:
    """A whole number from 0 to `bound` - 1."""
    return high_product(random_bits(stream), bound)


@inlined
def uniform(stream: Stream) -> float:
    """A number from 0 up to, but never, 1."""
    return shift_right(random_bits(stream), 11) * 2.0**-53


@kernel
def random_member(stream: Stream, members: int) -> int:
    """The place of one set bit of `members`, which must have some."""
    for _ in range(below(stream, count_bits(members))):
        members &= members - 1
    return lowest_bit(members)


@kernel
def shuffle(stream: Stream, items: list[int], count: int) -> None:
    """Shuffle the first `count` items."""
    # The stream's next draws, worked out apart from it so that none waits on the one before.
    luck, draws = stream.state, max(count - 1, 0)
    stream.state = wrapping_add(luck, wrapping_multiply(draws, STEP))
    for number in range(draws):
        last = draws - number
        other = high_product(branch(luck, number), last + 1)
        items[last], items[other] = items[other], items[last]


@apart
def tosses(stream: Stream, chance: float) -> int:
    """`uniform(stream) < chance`, TOSSES times: a bit for each, lowest first, below one set bit.

    It is several times quicker than one at a time.
    """
    luck, bound, heads = stream.state, math.ceil(chance * 2.0**53), 1 << TOSSES
    stream.state = wrapping_add(luck, wrapping_multiply(TOSSES, STEP))
    for number in range(TOSSES):
        heads |= int(shift_right(branch(luck, number), 11) < bound) << number
    return heads


class Dice(np.random.Generator):
    """NumPy's, but its `choice` gives back a card or a move itself, and not just its text."""

    def choice(self, a: Any, *more: Any, **options: Any) -> Any:
        ours = isinstance(a, Sequence) and len(a) and type(a[0]).__module__.startswith("gamelab.")
        if not ours:
            return super().choice(a, *more, **options)
        places: Any = super().choice(len(a), *more, **options) if more or options else None
        if places is None:
            return a[self.integers(len(a))]
        return [a[place] for place in places] if np.ndim(places) else a[places]

    def __reduce__(self) -> tuple[Any, ...]:
        return Dice, (self.bit_generator,)


def generator(luck: int, purpose: int) -> np.random.Generator:
    """The stream that plain-Python bots and games draw from."""
    return Dice(np.random.PCG64(branch(luck, purpose) % 2**64))


class StreamType(RecordType):
    """A stream, with those methods of NumPy's Generator that games need."""


def _integers(rng: Any, low: int, high: Any = None) -> int:
    first, last = (0, low) if high is None else (low, high)
    if last <= first:
        raise ValueError("rng.integers was given an empty range")
    return first + below(rng, last - first)


RNG_METHODS: dict[str, Any] = {
    "random": lambda rng: uniform(rng),
    "integers": _integers,
    "choice": lambda rng, items: items[below(rng, len(items))],
    "shuffle": lambda rng, items: shuffle(rng, items, len(items)),
}
give_methods(dtype_of(Stream), StreamType, RNG_METHODS)
