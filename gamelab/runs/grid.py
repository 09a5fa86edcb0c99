"""Turning `vary=` into a list of settings."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import CANDIDATE, Knob, Setting, label, told_apart
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError, brief, find
from gamelab.inputs.numbers import read_number
from gamelab.runs.candidates import Named

MAX_SETTINGS = 20_000

Grid = Mapping[str, Iterable[object]]  # each knob's values, or its `from`, `to` and `step`


def values_of(knob: Knob[Any], given: Any, folder: Path | None) -> list[Any]:
    """One knob's checked values, from a list or a range."""
    if isinstance(given, Mapping):
        given = _range(knob.name, given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(
            f"vary needs a list of values for {knob.name}, not {brief(given)}. "
            "To fix a knob for the whole run, use knobs."
        )
    listed = list(itertools.islice(given, MAX_SETTINGS + 1))
    _within_limit(len(listed))
    if not listed:
        raise InputError(f"vary gives {knob.name} no values.")
    values = told_apart([knob.check(value, folder) for value in listed])
    seen = set()
    for value in values:
        if label(value) in seen:
            raise InputError(f"vary lists {knob.name} = {label(value)} twice.")
        seen.add(label(value))
    return values


def _range(name: str, given: Mapping[str, Any]) -> list[Any]:
    """`{from = 20, to = 100, step = 30}` is 20, 50, 80. Decimals keep 0.06 from being missed."""
    parts = {"step": Decimal(1)}
    for key, value in given.items():
        key = find("key", key, ("from", "to", "step"), f"in the range for {name}")
        parts[key] = Decimal(repr(read_number(str(value), what=f"{name}'s {key}")))
    if "from" not in parts or "to" not in parts:
        raise InputError(f"The range for {name} needs from and to, and may have a step.")
    first, last, step = parts["from"], parts["to"], parts["step"]
    if not step or (last - first) / step < 0:
        raise InputError(f"The range for {name} never gets from {first} to {last} by {step}.")
    count = int((last - first) / step) + 1
    _within_limit(count)
    return [float(first + n * step) for n in range(count)]


def _within_limit(settings: int) -> None:
    if settings > MAX_SETTINGS:
        raise InputError(
            f"vary makes {min(settings, 10**12):,} settings or more; the limit is "
            f"{MAX_SETTINGS:,}. Use fewer values."
        )


def axes(
    game: Rulebook, vary: Mapping[str, Any], bots: Sequence[Bot], folder: Path | None
) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for name, values in vary.items():
        knob = game.knob(name, bots)
        if knob.name in found:
            raise InputError(f"vary names {knob.name} twice.")
        found[knob.name] = values_of(knob, values, folder)
    return found


def flattened(knobs: Any, game: Rulebook, bots: Sequence[Bot]) -> Any:
    """TOML reads `builder.chain = 4` as a table inside a table."""
    if not isinstance(knobs, Mapping):
        return knobs
    flat: dict[str, Any] = {}
    owners = {name.lower() for name in (*game.bots, *(bot.name for bot in bots))}
    for name, value in knobs.items():
        if str(name).lower() in owners and name not in game.knobs and isinstance(value, Mapping):
            flat |= {f"{name}.{param}": inner for param, inner in value.items()}
        else:
            flat[name] = value
    return flat


def fixed_knobs(
    game: Rulebook, knobs: Any, varied: Iterable[str], bots: Sequence[Bot], folder: Path | None
) -> dict[str, Any]:
    knobs = flattened({} if knobs is None else knobs, game, bots)
    if not isinstance(knobs, Mapping):
        raise InputError(f"knobs must map names to values, not {brief(knobs)}.")
    fixed = _checked(game, knobs, bots, folder)
    if both := [name for name in varied if name in fixed]:
        raise InputError(f"{both[0]} is in both vary and knobs. Keep it in one.")
    return fixed


def _checked(
    game: Rulebook, values: Mapping[str, Any], bots: Sequence[Bot], folder: Path | None
) -> dict[str, Any]:
    knobs = [(game.knob(name, bots), value) for name, value in values.items()]
    checked = {}
    for knob, value in knobs:
        if knob.name in checked:
            raise InputError(f"{knob.name} is set twice.")
        checked[knob.name] = knob.check(value, folder)
    return checked


def settings(
    game: Rulebook,
    vary: Any,
    knobs: Any,
    bots: Sequence[Bot],
    folder: Path | None,
    check_count: Callable[[int], None],
    candidates: Mapping[str, Named],
) -> tuple[tuple[str, ...], list[Setting]]:
    """The varied knobs' names, and every setting, from a grid or a list of settings.

    `check_count` may refuse their number before the slow work of checking each.
    """
    vary = flattened({} if vary is None else vary, game, bots)
    if isinstance(vary, Mapping):
        grid = axes(game, vary, bots, folder)
        _within_limit(math.prod(map(len, grid.values())))
        changes = [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]
    elif isinstance(vary, list | tuple) and vary and all(isinstance(v, Mapping) for v in vary):
        _within_limit(len(vary))
        changes = [_checked(game, flattened(one, game, bots), bots, folder) for one in vary]
    else:
        raise InputError(
            f"vary must be a grid, like {{'knob': [40, 50]}}, or a list of settings, "
            f"not {brief(vary)}."
        )
    _within_limit(len(changes) * (len(candidates) or 1))
    check_count(len(changes) * (len(candidates) or 1))
    varied = tuple(dict.fromkeys(name for change in changes for name in change))
    for name in varied:
        _tell_apart(changes, name)
    fixed = fixed_knobs(game, knobs, varied, bots, folder)
    own = {
        name: _checked(game, flattened(one.values, game, bots), bots, folder)
        for name, one in candidates.items()
    }
    for name in {knob for values in own.values() for knob in values}:
        if name in varied:
            raise InputError(f"{name} is in both vary and a candidate. Keep it in one.")
        _tell_apart(list(own.values()), name)
    # Every setting has the same keys, so a bot's parameter that one sets is in them all.
    extras = [name for name in (*varied, *itertools.chain(*own.values())) if name not in game.knobs]
    fixed = {name: game.knob(name, bots).default for name in extras} | fixed
    varied = (CANDIDATE,) * bool(candidates) + varied
    found: dict[tuple[Any, ...], Setting] = {}
    for name, change in itertools.product(candidates or [""], changes):
        values = (candidates[name].usual if name else {}) | fixed | own.get(name, {}) | change
        setting = game.setting(values, bots=bots, folder=folder) | (
            {CANDIDATE: name} if name else {}
        )
        shown = tuple(label(setting[name]) for name in varied)
        if shown in found:
            raise InputError(
                f"vary lists the setting {dict(zip(varied, shown, strict=True))} twice."
            )
        found[shown] = setting
    return varied, list(found.values())


def _tell_apart(changes: list[dict[str, Any]], name: str) -> None:
    setters = [change for change in changes if name in change]
    for change, value in zip(setters, told_apart([one[name] for one in setters]), strict=True):
        change[name] = value


def playable(game: Rulebook, values: Mapping[str, Any], bots: Sequence[Bot]) -> bool:
    """A grid may have corners that cannot be dealt."""
    try:
        game.setting(values, bots=bots)
    except InputError:
        return False
    return True
