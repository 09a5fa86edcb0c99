"""A deal's generator, some of whose calls come out a little differently."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from gamelab.backends.python.table import PlainTable
from gamelab.engine.rng import DECK, NOISE, Generator, generator
from gamelab.inputs.ownership import is_ours

Nudge = tuple[int, int]  # the number of a call, and a seed for its change


class Nudged(Generator):
    def __init__(self, seed: int, nudges: Sequence[Nudge] = ()) -> None:
        super().__init__(generator(seed, DECK).bit_generator)
        self.nudges = nudges
        self.callers: list[tuple[int, ...]] = []  # for each call, the lines that led to it

    def __getattribute__(self, name: str) -> Any:
        method = super().__getattribute__(name)
        if name.startswith("_") or not callable(getattr(np.random.Generator, name, None)):
            return method
        return partial(Nudged._draw, self, name, method)

    def _draw(self, name: str, method: Any, *args: Any, **options: Any) -> Any:
        number = len(self.callers)
        self.callers.append(_callers())
        drawn = method(*args, **options)
        for other in (generator(seed, NOISE) for call, seed in self.nudges if call == number):
            again = partial(getattr(other, name), *args, **options)
            drawn = _changed(name, drawn, args[0] if name == "shuffle" else drawn, again, other)
        return drawn


def _changed(name: str, drawn: Any, items: Any, again: Any, rng: np.random.Generator) -> Any:
    """Another number, one other item, or two items swapped."""
    if not isinstance(items, list | np.ndarray) or not len(items):
        others = (again() for _ in range(0 if name == "shuffle" else 8))
        return next((one for one in others if repr(one) != repr(drawn)), drawn)
    one, two = rng.permutation(len(items))[[0, -1]]
    if name not in ("shuffle", "permutation", "permuted", "choice"):
        items[one] = again()[one]
    elif name == "choice" and repr(other := again()[one]) not in map(repr, items):
        items[one] = other
    elif isinstance(items, list):
        items[one], items[two] = items[two], items[one]
    else:
        items[[one, two]] = items[[two, one]]
    return drawn


def _callers() -> tuple[int, ...]:
    """The game's own last few lines, as one helper may roll for both a secret and a public die."""
    lines: list[int] = []
    frame: Any = sys._getframe()  # noqa: SLF001
    while frame and len(lines) < 3 and frame.f_globals.get("__name__") != PlainTable.__module__:
        lines += () if is_ours(frame.f_code.co_filename) else [frame.f_lineno]
        frame = frame.f_back
    return tuple(lines)
