"""Random streams (SplitMix64), each fixed by seed, line-up, deal and purpose."""

import math
from collections.abc import Iterator, Sequence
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
from gamelab.jit.record_types import give_methods

# A stream's purpose. Seat n's bot has BOTS + n.
DECK, NOISE, BOTS = 0, 1, 2

MAX_SEED = 2**63 - 1

STEP = signed(0x9E3779B97F4A7C15)
MIX_1 = signed(0xBF58476D1CE4E5B9)
MIX_2 = signed(0x94D049BB133111EB)
TOSSES = 56
DEAL_BITS = 32
# Multiplying by one of these undoes multiplying by its namesake.
_UNDO_STEP, _UNDO_1, _UNDO_2 = (signed(pow(one, -1, 2**64)) for one in (STEP, MIX_1, MIX_2))


class Stream(Record):
    state: int


def lineup_seed(seed: int, names: Sequence[str] = (), *, numbered: bool = False) -> int:
    """The seed of a line-up, from its bots' plain names. With no names, everyone's.

    If it is `numbered`, the last DEAL_BITS of each deal's `child_number` are that deal's number.
    """
    bits = int(digest([seed, *names])[:16], 16)
    return signed((bits >> DEAL_BITS << DEAL_BITS) * STEP if numbered else bits)


@inlined
def _mix(bits: int) -> int:
    bits = wrapping_multiply(bits ^ shift_right(bits, 30), MIX_1)
    bits = wrapping_multiply(bits ^ shift_right(bits, 27), MIX_2)
    return bits ^ shift_right(bits, 31)


@inlined
def child_seed(seed: int, number: int) -> int:
    """An independent seed for each `number`: a line-up's deals, or a deal's purposes."""
    return _mix(wrapping_add(seed, wrapping_multiply(number + 1, STEP)))


@inlined
def child_number(seed: int) -> int:
    """The `number` that `child_seed` was given, plus an amount that depends only on the parent."""
    bits = wrapping_multiply(seed ^ shift_right(seed, 31) ^ shift_right(seed, 62), _UNDO_2)
    bits = wrapping_multiply(bits ^ shift_right(bits, 27) ^ shift_right(bits, 54), _UNDO_1)
    bits = wrapping_multiply(bits ^ shift_right(bits, 30) ^ shift_right(bits, 60), _UNDO_STEP)
    return wrapping_add(bits, -1)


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
    seed, draws = stream.state, max(count - 1, 0)
    stream.state = wrapping_add(seed, wrapping_multiply(draws, STEP))
    for number in range(draws):
        last = draws - number
        other = high_product(child_seed(seed, number), last + 1)
        items[last], items[other] = items[other], items[last]


@apart
def tosses(stream: Stream, chance: float) -> int:
    """`uniform(stream) < chance`, TOSSES times: a bit for each, lowest first, below one set bit.

    It is several times quicker than one at a time.
    """
    seed, bound, heads = stream.state, math.ceil(chance * 2.0**53), 1 << TOSSES
    stream.state = wrapping_add(seed, wrapping_multiply(TOSSES, STEP))
    for number in range(TOSSES):
        heads |= int(shift_right(child_seed(seed, number), 11) < bound) << number
    return heads


class Draws(np.ndarray[Any, Any]):
    """An array whose numbers come out as Python's, as NumPy's True + True is True."""

    def __getitem__(self, place: Any) -> Any:
        return _plain(super().__getitem__(place))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __array_wrap__(self, result: Any, *given: Any) -> Any:
        return _plain(result if result.ndim else result[()])

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _plain(drawn: Any) -> Any:
    if isinstance(drawn, np.ndarray):
        return drawn.view(Draws)
    return drawn.item() if isinstance(drawn, np.generic) else drawn


_integers, _random = np.random.Generator.integers, np.random.Generator.random  # quicker than super


class Generator(np.random.Generator):
    """NumPy's, but it gives Python's numbers, and `choice` gives back the item itself."""

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: Any = False,
    ) -> Any:
        drawn = _integers(self, low, high, size, dtype, endpoint)
        return drawn.__index__() if type(drawn) is np.int64 else _plain(drawn)

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return drawn if type(drawn := _random(self, size, dtype, out)) is float else _plain(drawn)

    def permutation(self, *given: Any, **options: Any) -> Any:
        return _plain(super().permutation(*given, **options))

    def choice(self, a: Any, *more: Any, **options: Any) -> Any:
        if not isinstance(a, Sequence) or not len(a):
            return _plain(super().choice(a, *more, **options))
        if not (more or options):
            return a[self.integers(len(a))]
        places = super().choice(len(a), *more, **options)
        if not np.ndim(places):
            return a[int(places)]
        is_ours = type(a[0]).__module__.startswith("gamelab.")
        return [a[place] for place in places] if is_ours else _plain(np.asarray(a)[places])

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self.bit_generator,)


def generator(seed: int, purpose: int) -> np.random.Generator:
    """The stream that plain-Python bots and games draw from."""
    return Generator(np.random.PCG64(child_seed(seed, purpose) % 2**64))


class _StreamMethods(Stream):
    """Those of NumPy's Generator that compiled bots need."""

    def random(self) -> float:
        return uniform(self)

    def integers(self, low: int, high: int | None = None) -> int:
        first, last = (0, low) if high is None else (low, high)
        if last <= first:
            raise ValueError("rng.integers was given an empty range")
        return first + below(self, last - first)

    def choice(self, items: list[int]) -> int:
        return items[below(self, len(items))]

    def shuffle(self, items: list[int]) -> None:
        shuffle(self, items, len(items))


give_methods(dtype_of(Stream), _StreamMethods)
