"""Turning `candidates=` into one game, and each candidate's knobs."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from gamelab import games
from gamelab.backends.kernels.variants import Variant, rulebook_of
from gamelab.engine.knobs import CANDIDATE
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.rules import VARIANT
from gamelab.inputs.errors import InputError, brief, unknown


@dataclass
class Named:
    """A candidate. Its `usual` values give way to those that the whole sweep sets."""

    values: dict[str, Any]
    usual: dict[str, Any]


def read_candidates(
    game: Rulebook, candidates: object, folder: Path | None
) -> tuple[Rulebook, dict[str, Named]]:
    """Where they are of several variants, the game is a mixture of those."""
    if candidates is None:
        return game, {}
    if not isinstance(candidates, Mapping) or not candidates:
        raise InputError(
            "candidates must give each name its knobs, like {'usual': {}, 'other': {'knob': 2}}, "
            f"not {brief(candidates)}."
        )
    if CANDIDATE in game.knobs:
        raise InputError(
            f"{game.name} has a knob called {CANDIDATE}. Rename it, to use candidates."
        )
    own: dict[str, tuple[Rulebook, dict[str, Any]]] = {}
    for name, given in candidates.items():
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A candidate's name must be text, not {brief(name)}.")
        values = {"game": given} if isinstance(given, Variant | str) else given
        if not isinstance(values, Mapping):
            raise InputError(
                f"The candidate {name!r} must be knobs or a variant, not {brief(given)}."
            )
        values = dict(values)
        rules = games.rulebook(values.pop("game", game), folder)
        own[str(name)] = rules, values
        is_related = rules.built_in and game.built_in and rules.schema.family == game.schema.family
        if rules is not game and not is_related:
            raise InputError(f"The candidate {name!r} is not a variant of {game.schema.family}.")
    rulebooks = {rules for rules, _ in own.values()}
    if len(rulebooks) == 1:
        return rulebooks.pop(), {name: Named(values, {}) for name, (_, values) in own.items()}
    variants = [one for rules in rulebooks for one in rules.variants]
    variants.sort(key=lambda one: one.name)
    if twice := [a.name for a, b in pairwise(variants) if a.name == b.name]:
        raise InputError(f"Two different variants are called {twice[0]}. Rename one.")
    mixture = rulebook_of(*variants, mixed=True)
    mixture.source = "\n".join(sorted({rules.source for rules in rulebooks} - {""}))
    named = {}
    for name, (rules, values) in own.items():
        if foreign := [key for key in values if key in mixture.knobs and key not in rules.knobs]:
            raise unknown(
                "knob", foreign[0], rules.knobs, f"of {rules.name}, in the candidate {name!r}"
            )
        added = (knob for one in rules.variants for knob in one.knobs.values())
        named[name] = Named(
            values | {VARIANT: rules.name}, {knob.name: knob.default for knob in added}
        )
    return mixture, named
