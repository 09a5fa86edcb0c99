"""Making a variant of a built-in game."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gamelab import games
from gamelab.backends.kernels.replacing import check_replacement
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.backends.kernels.variants import Variant, rulebook_of
from gamelab.engine.knobs import CANDIDATE, Knob
from gamelab.engine.records import fields_of
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.rules import VARIANT
from gamelab.engine.setups import SETUP
from gamelab.inputs.errors import InputError, brief, find
from gamelab.kit.declared import RESERVED_NAMES


def variant(
    game: str | Variant,
    name: str,
    *,
    rules: Mapping[str, Callable[..., object]] | None = None,
    knobs: Mapping[str, Knob[bool] | Knob[int] | Knob[float] | Knob[str] | Knob[list[int]]]
    | None = None,
) -> Variant:
    """A built-in game with some rules replaced. It keeps the game's bots and charts.

    Args:
        game: A built-in game's name, or a variant to build on.
        name: What runs and tables will call it.
        rules: Your function for each rule to replace. `gl.describe` lists a game's, with their
            arguments and usual code.
        knobs: New knobs, which your rules read as `knobs.name`.
    """
    earlier = game if isinstance(game, Variant) else None
    base = earlier.base if earlier else games.rulebook(find("built-in game", game, games.NAMES))
    is_name = isinstance(name, str) and re.fullmatch(r"\w[\w +,.-]{0,39}", name)
    if not is_name or name.lower() in games.NAMES:
        raise InputError(
            f"A variant needs a name of its own, of up to 40 letters, not {brief(name)}."
        )
    for what, given in (("rules", rules), ("knobs", knobs)):
        if not isinstance(given, Mapping | None):
            raise InputError(f"{what} must be a dict, by name, not {brief(given)}.")
    own_rules = {
        find("rule", key, base.rules, f"of {base.name}"): code
        for key, code in (rules or {}).items()
    }
    for key, code in own_rules.items():
        check_replacement(base.rules[key], code)
    own_knobs = {key: _new_knob(base, key, knob) for key, knob in (knobs or {}).items()}
    if earlier:
        own_rules, own_knobs = {**earlier.rules, **own_rules}, {**earlier.knobs, **own_knobs}
    rulebook_of(made := Variant(base, str(name), own_rules, own_knobs))  # so that slips show here
    return made


def _new_knob(base: Rulebook, name: object, knob: object) -> Knob[Any]:
    if not isinstance(knob, Knob) or knob.dtype is None:
        raise InputError(
            f"The knob {name} must be a gl.Knob of numbers, true or false, or choices."
        )
    if name in base.knobs:
        raise InputError(f"{base.name} has a knob {name} already. Set it in the sweep.")
    taken = {VARIANT, SETUP, CANDIDATE, *dir(np.record)}
    taken.update(
        fields_of(base.kernels.knobs) if isinstance(base, KernelRulebook) else RESERVED_NAMES
    )
    if not isinstance(name, str) or not name.isidentifier() or name[0] == "_" or name in taken:
        raise InputError(f"A knob cannot be called {brief(name)}. Rename it.")
    (knob := knob.named(name).sized()).check(knob.default)
    return knob
