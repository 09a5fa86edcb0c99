"""NumPy's Generator, draw for draw: PCG64, seeded through a SeedSequence.

A generator is WORDS: the halves of its state and of its step, and a spare 32 bits or -1.
"""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import heap, words
from gamelab.backends.llvm.runtime.containers import get_item, length
from gamelab.backends.llvm.runtime.heap import set_slot, slot
from gamelab.backends.llvm.runtime.operators import as_float, truth, whole
from gamelab.backends.llvm.runtime.words import M, high_product, is_below, shift_right, slow
from gamelab.engine import rng as streams

RAW = True
_HIGH, _LOW, _STEP_HIGH, _STEP_LOW, _SPARE = range(5)
_TIMES_HIGH, _TIMES_LOW = 0x2360ED051FC65DA4, 0x4385DF649FCCF645
_HALF = 0xFFFFFFFF


def kept(bits: int) -> Any:
    """A seed, in a form that other code can hold."""
    return heap.filled(v.WORDS, 1, bits)


def child_seed(seed: Any, number: int) -> Any:
    """As `engine.rng.child_seed`."""
    bits = slot(seed, 0) + (number + 1) * streams.STEP
    bits = (bits ^ shift_right(bits, 30)) * streams.MIX_1
    bits = (bits ^ shift_right(bits, 27)) * streams.MIX_2
    return kept(bits ^ shift_right(bits, 31))


def _stirred(pool: Any, value: int, multiplier: int) -> int:
    """The pool's fifth word is the constant that the hash runs on."""
    value ^= slot(pool, 4)
    set_slot(pool, 4, slot(pool, 4) * multiplier & _HALF)
    value = value * slot(pool, 4) & _HALF
    return value ^ value >> 16


def _seed_word(pool: Any, place: int) -> int:
    low = _stirred(pool, slot(pool, place), 0x58F38DED)
    return low | _stirred(pool, slot(pool, place + 1), 0x58F38DED) << 32


@slow
def reseed(rng: Any, seed: Any, purpose: int) -> Any:
    """As `engine.rng.generator`, in place."""
    bits = slot(child_seed(seed, purpose), 0)
    set_slot(rng, 4, 0x43B0D7E5)
    for place in range(4):
        set_slot(rng, place, _stirred(rng, bits & _HALF, 0x931E8875))
        bits = shift_right(bits, 32)
    for source in range(4):
        for target in range(4):
            if source != target:
                stirred = _stirred(rng, slot(rng, source), 0x931E8875)
                mixed = 0xCA01F9DD * slot(rng, target) - 0x4973F715 * stirred & _HALF
                set_slot(rng, target, mixed ^ mixed >> 16)
    set_slot(rng, 4, 0x8B51F9DD)
    high, low = _seed_word(rng, 0), _seed_word(rng, 2)
    step_high, step_low = _seed_word(rng, 0), _seed_word(rng, 2)
    step_high, step_low = step_high << 1 | shift_right(step_low, 63), step_low << 1 | 1
    set_slot(rng, _STEP_HIGH, step_high)
    set_slot(rng, _STEP_LOW, step_low)
    set_slot(rng, _HIGH, step_high + high + is_below(step_low + low, low))
    set_slot(rng, _LOW, step_low + low)
    set_slot(rng, _SPARE, -1)
    _draw(rng)
    return rng


def generator(seed: Any, purpose: int) -> Any:
    return reseed(heap.new(v.WORDS, 5, 5), seed, purpose)


def mark(rng: Any) -> int:
    """It changes with every draw."""
    return shift_right(slot(rng, _LOW), 16) ^ (slot(rng, _SPARE) < 0)


def _draw(rng: Any) -> int:
    high, low, step = slot(rng, _HIGH), slot(rng, _LOW), slot(rng, _STEP_LOW)
    high = high * _TIMES_LOW + low * _TIMES_HIGH + high_product(low, _TIMES_LOW)
    low = low * _TIMES_LOW + step
    high += slot(rng, _STEP_HIGH) + is_below(low, step)
    set_slot(rng, _HIGH, high)
    set_slot(rng, _LOW, low)
    turn = shift_right(high, 58)
    return shift_right(high ^ low, turn) | (high ^ low) << (-turn & 63)


def _draw_half(rng: Any) -> int:
    bits = slot(rng, _SPARE)
    if bits >= 0:
        set_slot(rng, _SPARE, -1)
        return bits
    bits = _draw(rng)
    set_slot(rng, _SPARE, shift_right(bits, 32))
    return bits & _HALF


@slow
def rng_integers(rng: Any, low: Any, high: Any = None, *, endpoint: Any = v.FALSE) -> int:
    first = 0 if high == v.NONE else whole(low)
    span = whole(low if high == v.NONE else high) + truth(endpoint) - first
    if not 0 < span <= 1 << 32:
        raise ValueError("rng.integers takes a range of 1 to 2**32 numbers")
    if span == 1:
        return first
    product = _draw_half(rng) * span
    while product & _HALF < span and product & _HALF < (1 << 32) % span:
        product = _draw_half(rng) * span
    return first + shift_right(product, 32)


@slow
def rng_random(rng: Any) -> Any:
    top = words.to_float(shift_right(_draw(rng), 11))
    return as_float(words.float_divide(top, words.to_float(1 << 53)))


@slow
def rng_choice(rng: Any, a: Any) -> Any:
    return rng_integers(rng, a) if heap.is_whole(a) else get_item(a, rng_integers(rng, length(a)))


@slow
def rng_shuffle(rng: Any, x: Any) -> None:
    if heap.kind(x) != v.LIST:
        raise TypeError("rng.shuffle takes a list")
    first = M[heap.changeable(x) + v.ITEMS]
    for last in range(heap.size(x) - 1, 0, -1):
        other, mask = last + 1, shift_right(-1, words.leading_zeros(last))
        while other > last:
            other = _draw_half(rng) & mask
        M[first + last], M[first + other] = M[first + other], M[first + last]
