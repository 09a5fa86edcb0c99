"""Bots, their variants and their labels."""

import inspect
import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gamelab.engine.errors import InputError, brief, find
from gamelab.engine.knobs import Knob, label

_LABEL = re.compile(r"\s*(?P<name>.*?)\s*(\((?P<options>[^()]*)\))?\s*", re.DOTALL)


@dataclass(frozen=True)
class Bot:
    """One way to play, with any parameters set and any mechanics denied.

    Its `code` is by `kind`: a built-in kernel (view, knobs, mind), a user's function (view,
    actions, rng) that runs as Python or compiled, or nothing for search.
    """

    name: str
    code: Any
    kind: Literal["kernel", "python", "compiled", "search"]
    version: str
    doc: str = ""
    params: Mapping[str, Knob[Any]] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    without: tuple[str, ...] = ()
    source: str = ""  # a user's file, for the record

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker has its own copy of a game's kernels, and finds this one by name."""
        fields = vars(self) | ({"code": None} if self.kind == "kernel" else {})
        return Bot, tuple(fields.values())

    @property
    def label(self) -> str:
        options = [f"{name}={label(value)}" for name, value in sorted(self.values.items())]
        if self.without:
            options.append("without=" + "+".join(self.without))
        return f"{self.name}({', '.join(options)})" if options else self.name

    def arguments(self, setting: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value: the label's, else the setting's, else the default."""
        return {
            name: self.values.get(name, setting.get(f"{self.name}.{name}", knob.default))
            for name, knob in self.params.items()
        }

    def param(self, name: str) -> Knob[Any]:
        name = find("parameter", name, self.params, f"of the bot {self.name}")
        knob = copy(self.params[name])
        knob.name = f"{self.name}.{name}"
        return knob

    def varied(self, options: Mapping[str, str], mechanics: Mapping[str, str]) -> "Bot":
        values, denied = dict(self.values), set(self.without)
        for given, value in options.items():
            if given.lower() == "without":
                denied |= {find("mechanic", word, mechanics) for word in value.split("+")}
            else:
                name = find("parameter", given, self.params, f"of the bot {self.name}")
                values[name] = self.param(name).check(value)
        return replace(self, values=values, without=tuple(sorted(denied)))


def built_in(code: Callable[..., int], *, name: str = "", version: int = 1, **params: Any) -> Bot:
    """A game's own compiled bot. Each of `params` is a Knob, and a field of the game's mind.

    Raise `version` when its play changes, so that old rows are not replayed wrongly.
    """
    return Bot(name or code.__name__, code, "kernel", str(version), first_line(code), params)


def first_line(code: Any) -> str:
    return " ".join((inspect.getdoc(code) or "").split("\n\n")[0].split())


def read_label(text: str) -> tuple[str, dict[str, str]]:
    """`builder(chain=4)` as a name and its options."""
    match = _LABEL.fullmatch(text)
    assert match
    options: dict[str, str] = {}
    for option in filter(str.strip, (match["options"] or "").split(",")):
        name, equals, value = (part.strip() for part in option.partition("="))
        if not equals or not value:
            raise InputError(f"Cannot read the bot {brief(text)}. Write it like builder(chain=4).")
        if name in options and name != "without":
            raise InputError(f"The bot {brief(text)} sets {name} twice.")
        value = value.strip("'\"")
        options[name] = f"{options[name]}+{value}" if name in options else value
    return match["name"], options


@dataclass(frozen=True)
class Denied:
    """A user's bot, denied some mechanics of whichever game it is seated at."""

    bot: Any
    mechanics: str


def without(bot: Any, mechanic: str) -> Any:
    """A bot denied one mechanic, for `bots=` or `lineups=`: `without("builder", "hold")`."""
    if not isinstance(mechanic, str):
        raise InputError(f"A mechanic is named by text, such as 'hold', not {brief(mechanic)}.")
    if not isinstance(bot, str):
        return Denied(bot, mechanic)
    name, options = read_label(bot)
    denied = {mechanic, *filter(None, options.pop("without", "").split("+"))}
    listed = [*sorted(options.items()), ("without", "+".join(sorted(denied)))]
    return f"{name}({', '.join(f'{key}={value}' for key, value in listed)})"
