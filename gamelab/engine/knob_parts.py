"""Knobs that are part of another: `prices.0` of a list, or `cards.Forge.cost` of a sheet.

A setting holds the whole as it was given, and beside it any parts that are set.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from gamelab.engine.knobs import Knob, Setting
from gamelab.inputs.errors import InputError

Knobs = Mapping[str, Knob[Any]]


def whole_of(knobs: Knobs, name: object) -> tuple[Knob[Any] | None, str]:
    """The knob that `name` is a part of, if any, and the rest of the name."""
    if not isinstance(name, str) or name in knobs:
        return None, ""
    owner, dot, path = re.sub(r"^(\w+)\[(\d+)\]$", r"\1.\2", name.strip()).partition(".")
    found = (knob for own, knob in knobs.items() if knob.has_parts and own.lower() == owner.lower())
    return next(found, None) if dot else None, path


def usual_part(knobs: Knobs, name: str, setting: Setting) -> Any:
    """What the setting's whole has there: None if it has no such part, as a short list may not."""
    whole, path = whole_of(knobs, name)
    try:
        return whole.part(path, setting[whole.name]).default if whole else None
    except InputError:
        return None


def changed_parts(knobs: Knobs, setting: Setting) -> Setting:
    return {
        name: value
        for name, value in setting.items()
        if whole_of(knobs, name)[0] and value != usual_part(knobs, name, setting)
    }


def with_parts(knobs: Knobs, setting: Setting) -> Setting:
    """The setting as it is played: each whole with its parts put in."""
    changes: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in changed_parts(knobs, setting).items():
        owner, _, path = name.partition(".")
        changes[owner][path] = value
    return setting | {name: knobs[name].edited(setting[name], own) for name, own in changes.items()}
