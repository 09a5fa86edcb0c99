"""Turning `vary=` into a list of settings."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knob_parts import usual_part, whole_of
from gamelab.engine.knobs import CANDIDATE, Knob, Setting, label, told_apart
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError, brief, find, listed
from gamelab.inputs.numbers import read_number
from gamelab.runs.candidates import Named

MAX_SETTINGS = 20_000
_RANGE = ("from", "to", "step")

Grid = Mapping[str, Iterable[object]]  # each knob's values, or its `from`, `to` and `step`


def values_of(knob: Knob[Any], given: object, folder: Path | None) -> list[Any]:
    """One knob's checked values, from a list or a range."""
    if isinstance(given, Mapping):
        given = _range(knob.name, given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(
            f"vary needs a list of values for {knob.name}, not {brief(given)}. "
            "To fix a knob for the whole run, use knobs."
        )
    wanted = list(itertools.islice(given, MAX_SETTINGS + 1))
    _within_limit(len(wanted))
    if not wanted:
        raise InputError(f"vary gives {knob.name} no values.")
    values = told_apart([knob.check(value, folder) for value in wanted])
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
        key = find("key", key, _RANGE, f"in the range for {name}")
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
    game: Rulebook,
    vary: Mapping[str, Any],
    bots: Sequence[Bot],
    folder: Path | None,
    around: Setting,
) -> dict[str, list[Any]]:
    """Each knob's values. A part's whole is varied too, or in `around`, or at its default."""
    found: dict[str, list[Any]] = {}
    around, names = dict(around), {}
    for name in sorted(vary, key=lambda name: _is_part(game, name)):
        knob = game.knob(name, bots, around)
        if knob.name in found:
            raise InputError(f"vary names {knob.name} twice.")
        names[name], found[knob.name] = knob.name, values_of(knob, vary[name], folder)
        around[knob.name] = found[knob.name][0]
    return {names[name]: found[names[name]] for name in vary}


def one_by_one(
    game: Rulebook, vary: object, bots: Sequence[Bot], folder: Path | None, current: Setting
) -> list[tuple[Knob[Any], list[Any] | None]]:
    """Each knob with its values, or None if it has only been named. A column is its cells."""
    if not isinstance(vary, Mapping):
        if not all(isinstance(name, str) for name in listed(vary)):
            raise InputError(f"vary must name knobs, or give their values, not {brief(vary)}.")
        vary = dict.fromkeys(listed(vary))
    found = {}
    for name, wanted in flattened(vary, game, bots).items():
        wanted = list(wanted) if isinstance(wanted, Iterator) else wanted  # it may serve many
        for knob in game.knobs_called(name, bots, current):
            if knob.name in found:
                raise InputError(f"vary names {knob.name} twice.")
            found[knob.name] = knob, None if wanted is None else values_of(knob, wanted, folder)
    return list(found.values())


def nudged(knob: Knob[Any], value: Any, parts: int = 5) -> list[Any]:
    """Its values one step away. A number is so many `parts`, each at least 1 if it is whole."""
    if isinstance(value, tuple):
        has_numbers = value and type(value[0]) in (int, float)
        return [tuple(item + step for item in value) for step in (-1, 1)] if has_numbers else []
    if knob.choices:
        return list(knob.choices)
    if isinstance(value, bool):
        return [not value]
    if not isinstance(value, int | float):
        return []
    if knob.is_whole and isinstance(value, int):
        values = [value + sign * max(round(abs(value) / parts), 1) for sign in (-1, 1)]
    else:
        step = abs(value) / parts or min(knob.high - knob.low, 1) / 20
        values = [float(f"{value + sign * step:.6g}") for sign in (-1, 1)]  # type: ignore[misc]
    return [one for one in values if knob.low <= one <= knob.high]


def _is_part(game: Rulebook, name: object) -> bool:
    return whole_of(game.knobs, name)[0] is not None


def flattened(knobs: object, game: Rulebook, bots: Sequence[Bot]) -> Any:
    """TOML reads `builder.chain = 4` or `cards.Forge.cost = 4` as tables inside a table."""
    if not isinstance(knobs, Mapping):
        return knobs
    flat: dict[str, Any] = {}
    owners = {name.lower() for name in (*game.bots, *(bot.name for bot in bots))}
    for name, value in knobs.items():
        if not isinstance(value, Mapping):
            flat[name] = value
        elif str(name).lower() in owners and name not in game.knobs:
            flat |= {f"{name}.{param}": inner for param, inner in value.items()}
        elif _is_part(game, f"{name}.") and not _is_range(value):
            flat |= flattened({f"{name}.{key}": inner for key, inner in value.items()}, game, bots)
        else:
            flat[name] = value
    return flat


def _is_range(table: Mapping[Any, Any]) -> bool:
    keys = {str(key).lower() for key in table}
    return keys <= set(_RANGE) and keys != {"step"}


def _fixed(game: Rulebook, knobs: object, bots: Sequence[Bot]) -> Mapping[str, Any]:
    knobs = flattened({} if knobs is None else knobs, game, bots)
    if not isinstance(knobs, Mapping):
        raise InputError(f"knobs must map names to values, not {brief(knobs)}.")
    return knobs


def fixed_knobs(
    game: Rulebook, knobs: object, bots: Sequence[Bot], folder: Path | None
) -> dict[str, Any]:
    return game.checked(_fixed(game, knobs, bots), bots, folder)


def settings(
    game: Rulebook,
    vary: object,
    knobs: object,
    bots: Sequence[Bot],
    folder: Path | None,
    check_count: Callable[[int], None],
    candidates: Mapping[str, Named],
) -> tuple[tuple[str, ...], list[Setting]]:
    """The varied knobs' names, and every setting, from a grid or a list of settings.

    `check_count` may refuse their number before the slow work of checking each.
    """
    vary, knobs = flattened({} if vary is None else vary, game, bots), _fixed(game, knobs, bots)
    # Wholes come first, as a part is checked against the list or sheet that it is a part of.
    parts = {name: value for name, value in knobs.items() if _is_part(game, name)}
    fixed = game.checked({k: v for k, v in knobs.items() if k not in parts}, bots, folder)
    own = {
        name: game.checked(flattened(one.values, game, bots), bots, folder, fixed)
        for name, one in candidates.items()
    }
    around = fixed | next(iter(own.values()), {})
    if isinstance(vary, Mapping):
        grid = axes(game, vary, bots, folder, around)
        _within_limit(math.prod(map(len, grid.values())))
        changes = [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]
    elif isinstance(vary, list | tuple) and vary and all(isinstance(v, Mapping) for v in vary):
        _within_limit(len(vary))
        changes = [game.checked(flattened(one, game, bots), bots, folder, around) for one in vary]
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
    fixed |= game.checked(parts, bots, folder, around | changes[0])
    if both := [name for name in varied if name in fixed]:
        raise InputError(f"{both[0]} is in both vary and knobs. Keep it in one.")
    for name in {knob for values in own.values() for knob in values}:
        if name in varied:
            raise InputError(f"{name} is in both vary and a candidate. Keep it in one.")
        _tell_apart(list(own.values()), name)
    # Every setting has the same keys, so a part or a bot's parameter that one sets is in them all.
    extras = dict.fromkeys(n for n in itertools.chain(varied, *own.values()) if n not in game.knobs)
    unset = {name: game.knob(name, bots).default for name in extras if not _is_part(game, name)}
    if candidates:
        varied = (CANDIDATE, *varied)
    found: dict[tuple[Any, ...], Setting] = {}
    for name, change in itertools.product(candidates or [""], changes):
        values = (candidates[name].usual if name else {}) | unset | fixed | own.get(name, {})
        setting = _with_all(game, game.setting(values | change, bots=bots, folder=folder), extras)
        setting |= {CANDIDATE: name} if name else {}
        shown = tuple(label(setting[name]) for name in varied)
        if shown in found:
            raise InputError(
                f"vary lists the setting {dict(zip(varied, shown, strict=True))} twice."
            )
        found[shown] = setting
    return varied, list(found.values())


def _with_all(game: Rulebook, setting: Setting, extras: Iterable[str]) -> Setting:
    parts = {name: usual_part(game.knobs, name, setting) for name in extras if name not in setting}
    names = [*game.knobs, *sorted({*setting, *parts} - set(game.knobs))]
    return {name: setting[name] if name in setting else parts[name] for name in names}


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
