"""What a run's game, knobs and bots are, kept with it so that a report needs none of their code."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real

from gamelab import games
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError


@dataclass(frozen=True)
class Glossary:
    game: str = ""
    bots: dict[str, str] = field(default_factory=dict)  # by plain name
    knobs: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)  # as they are shown
    origins: dict[str, list[float]] = field(default_factory=dict)  # the defaults that are numbers


def glossary_of(rules: Rulebook, bots: Mapping[str, Bot], setting: Setting) -> Glossary:
    seated, knobs = list(bots.values()), {}
    for name in setting:
        with suppress(InputError):  # a candidate's name is in the setting too
            knobs[name] = rules.knob(name, seated, setting)
    return Glossary(
        " ".join((rules.doc or "").split("\n\n")[0].split()),
        {bot.name: bot.doc for bot in seated},
        {name: knob.doc for name, knob in knobs.items()},
        {name: knob.default_text for name, knob in knobs.items()},
        {name: own for name, knob in knobs.items() if (own := numbers_in(knob.default))},
    )


def built_in_glossary(game: str, setting: Setting) -> Glossary:
    """For sittings, and for runs that were stored without one."""
    if game not in games.NAMES:
        return Glossary()
    rules = games.rulebook(game)
    return glossary_of(rules, rules.bots, setting)


def numbers_in(value: object) -> list[float]:
    items = value if isinstance(value, tuple) else [value]
    return [float(one) for one in items if isinstance(one, Real)]
