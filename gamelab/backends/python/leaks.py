"""Whether search would see a secret in a user's game.

Two games are played in step, but for one roll or one hidden move. While a seat's views of them
agree, so must the worlds that it determinizes. What a redeal leaves different, search would know.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from gamelab.engine.rng import DECK, NOISE, Generator, child_seed, generator
from gamelab.engine.table import Table, random_play
from gamelab.inputs.errors import FAILURES
from gamelab.kit.plain_data import as_data

_TRIALS, _MOVES = 80, 24
_REDEALS = 12
_PLAYOUTS, _PLAYOUT_MOVES = 20, 300

Deal = Callable[[int, "Nudged"], Table]  # a new table, from its seed and its generator


class Nudged(Generator):
    """A deal's generator, one of whose calls comes out a little differently."""

    def __init__(self, seed: int, call: int) -> None:
        super().__init__(generator(seed, DECK).bit_generator)
        self.call, self.calls, self.other = call, 0, generator(seed, NOISE)

    def __getattribute__(self, name: str) -> Any:
        method = super().__getattribute__(name)
        if name.startswith("_") or not callable(getattr(np.random.Generator, name, None)):
            return method
        return partial(Nudged._draw, self, name, method)

    def _draw(self, name: str, method: Any, *args: Any, **options: Any) -> Any:
        self.calls += 1
        hit, drawn = self.calls == self.call, method(*args, **options)
        if not hit:
            return drawn
        items = args[0] if name == "shuffle" else drawn
        if not isinstance(items, list | np.ndarray) or not len(items):
            return drawn if name == "shuffle" else getattr(self.other, name)(*args, **options)
        one, two = self.other.integers(len(items), size=2)
        if name in ("shuffle", "permutation", "permuted", "choice"):
            if isinstance(items, list):
                items[one], items[two] = items[two], items[one]
            else:
                items[[one, two]] = items[[two, one]]
        else:
            items[one] = getattr(self.other, name)(*args, **options)[one]
        return drawn


def find_leak(game: str, deal: Deal) -> str:
    rng, calls, idle = generator(0, NOISE), 1, Counter[str]()
    for trial in range(_TRIALS):
        seed = child_seed(0, trial)
        # Half the trials change a roll, and half a move.
        call, change = (
            (0, int(rng.integers(1 + trial // 4)))
            if trial % 2
            else (1 + int(rng.integers(calls)), -1)
        )
        counting = Nudged(seed, 0)
        with suppress(*FAILURES):  # other checks report a game that fails
            pair = deal(seed, counting), deal(seed, Nudged(seed, call))
            for seat in itertools.islice(_blind_seats(*pair, change, rng), _MOVES):
                for name in _forgotten(pair, seat):
                    if idle[name] < 4 and _matters(pair, seat, name):
                        return (
                            f"search would see {game}'s {name}, which seat {seat} cannot: it is "
                            "not in that seat's view, and redeal leaves it as it is. Deal it "
                            "again in redeal or, if it is no secret, put it in the view."
                        )
                    idle[name] += 1
        calls = max(min(counting.calls, 1 + trial // 4), 1)
    return ""


def _blind_seats(real: Table, clone: Table, change: int, rng: np.random.Generator) -> Iterator[int]:
    """Play both on, stopping at each turn of a seat that has never seen them differ."""
    blind = set(range(real.seats))
    for number in range(_MOVES):
        if (seat := real.to_act) is None or seat != clone.to_act:
            return
        blind = {one for one in blind if as_data(real.view(one)) == as_data(clone.view(one))}
        actions, others = real.legal_actions(), clone.legal_actions()
        if actions != others:
            blind.discard(seat)
        if not blind:
            return
        if seat in blind:
            yield seat
        move = other = actions[rng.integers(len(actions))]
        if number == change or move not in others:
            other = others[rng.integers(len(others))]
        if other != move:
            blind.discard(seat)
        real.play(move)
        clone.play(other)


def _forgotten(pair: tuple[Table, Table], seat: int) -> list[str]:
    """The attributes with some part that differs between the two, and that no redeal changes."""
    if _leaves(_attributes(pair[0])) == _leaves(_attributes(pair[1])):
        return []
    first = [_leaves(_attributes(table.determinized(seat, 0))) for table in pair]
    paths = {path for path in first[0] | first[1] if first[0].get(path) != first[1].get(path)}
    for seed in range(1, _REDEALS):
        for table, kept in zip(pair, first, strict=True):
            if paths:
                now = _leaves(_attributes(table.determinized(seat, seed)))
                paths = {path for path in paths if now.get(path) == kept.get(path)}
    return sorted({path[0] for path in paths})


def _attributes(table: Any) -> dict[str, Any]:
    return vars(table.game)


def _leaves(attributes: dict[str, Any]) -> dict[tuple[Any, ...], Any]:
    found: dict[tuple[Any, ...], Any] = {}

    def visit(path: tuple[Any, ...], value: Any) -> None:
        if isinstance(value, list):  # a hand that is only shuffled is still the same hand
            found[*path, "in any order"] = sorted(map(repr, value))
        if isinstance(value, list | dict):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                visit((*path, key), item)
        else:
            found[path] = repr(value)

    for name in attributes.keys() - {"rng"}:
        visit((name,), as_data(attributes[name]))
    return found


def _matters(pair: tuple[Table, Table], seat: int, name: str) -> bool:
    """Whether the other game's value of it changes who wins, as a log or a count would not."""
    for seed in range(_PLAYOUTS):
        worlds = [pair[0].determinized(seat, seed) for _ in range(2)]
        with suppress(KeyError):
            _attributes(worlds[1])[name] = _attributes(pair[1].determinized(seat, seed))[name]
        with suppress(*FAILURES):  # the mixture may be no position at all
            if _winners(worlds[0], seed) != _winners(worlds[1], seed):
                return True
    return False


def _winners(world: Table, seed: int) -> list[int]:
    list(random_play(world, generator(seed, NOISE), _PLAYOUT_MOVES))
    return world.winners
