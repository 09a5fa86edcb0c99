"""Bots, their variants and their labels."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from gamelab.engine.knobs import Knob, label
from gamelab.engine.records import knobs_of
from gamelab.engine.versions import fingerprint
from gamelab.inputs.errors import InputError, brief, find

COMPILED_MARK = "_gamelab_compiled"
EVERY_MOVE_MARK = "_gamelab_every_move"

# An option may name another bot, with options of its own.
_INNER = r"\((?:[^()]|\([^()]*\))*\)"
_LABEL = re.compile(rf"\s*(?P<name>.*?)\s*(\((?P<options>(?:[^()]|{_INNER})*)\))?\s*", re.DOTALL)
_OPTION = re.compile(rf"(?:[^(),]|{_INNER})+")

HELPERS = {"search": "playout", "learner": "against"}  # by kind, the option that names a bot


@dataclass(frozen=True, repr=False)
class Bot:
    """One way to play, with any parameters set and any mechanics denied.

    Its `code` is by `kind`: a built-in kernel (view, knobs, agent), a user's function (view,
    actions, rng) that runs as Python or compiled, nothing for search, or a `TrainingConfig`.
    """

    name: str
    code: Any
    kind: Literal["kernel", "python", "compiled", "search", "learner"]
    version: str
    doc: str = ""
    params: Mapping[str, Knob[Any]] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    without: tuple[str, ...] = ()
    source: str = ""  # a user's file, for the record
    helper: "Bot | None" = None  # search's playout bot, or the bot that a learner trains against
    seed: int = 0  # of a learner's training
    learned: Any = None  # a learner's weights for one setting
    start: Any = None  # weights that a learner's trainings carry on from

    def __repr__(self) -> str:
        return self.label

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker has its own copy of a game's kernels, and finds this one by name."""
        fields = vars(self) | ({"code": None} if self.kind == "kernel" else {})
        return Bot, tuple(fields.values())

    @property
    def label(self) -> str:
        options = [f"{name}={label(value)}" for name, value in sorted(self.values.items())]
        if self.helper:
            options.append(f"{HELPERS[self.kind]}={self.helper.label}")
        if self.without:
            options.append("without=" + "+".join(self.without))
        return f"{self.name}({', '.join(options)})" if options else self.name

    @property
    def with_helpers(self) -> list["Bot"]:
        return [self, *(self.helper.with_helpers if self.helper else ())]

    @property
    def full_version(self) -> str:
        """With a helper, its own leaves out the game's, so that the helper's parts come last."""
        own = self.version.partition(".")[0]
        return f"{own}+{self.helper.full_version}" if self.helper else self.version

    @property
    def needs_python(self) -> bool:
        """Whether it runs a user's plain function as it plays."""
        playing = self.helper if self.kind == "search" else None
        return self.kind == "python" or bool(playing and playing.needs_python)

    @property
    def learner(self) -> "Bot | None":
        """The learner that makes its moves, or plays them out."""
        return self if self.kind == "learner" else self.helper and self.helper.learner

    def trainings(self, setting: Mapping[str, Any]) -> int:
        return self.learner.arguments(setting)["trainings"] if self.learner else 0

    def helped_by(self, helper: "Bot") -> "Bot":
        if self.kind == helper.kind == "search":
            raise InputError("search cannot play its playouts with search. Raise its budget.")
        return replace(self, helper=helper)

    def with_weights(self, learned: object) -> "Bot":
        if self.kind == "learner":
            return replace(self, learned=learned)
        return replace(self, helper=self.helper and self.helper.with_weights(learned))

    def seeded(self, seed: int) -> "Bot":
        if not self.learner:
            return self
        return replace(self, seed=seed, helper=self.helper and self.helper.seeded(seed))

    def arguments(self, setting: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value: the label's, else the setting's, else the default."""
        return {
            name: self.values.get(name, setting.get(f"{self.name}.{name}", knob.default))
            for name, knob in self.params.items()
        }

    def param(self, name: str) -> Knob[Any]:
        name = find("parameter", name, self.params, f"of the bot {self.name}")
        return self.params[name].named(f"{self.name}.{name}")

    def varied(self, options: Mapping[str, str], mechanics: Mapping[str, str]) -> "Bot":
        values, denied = dict(self.values), set(self.without)
        for given, value in options.items():
            if given.lower() == "without":
                denied |= {find("mechanic", word, mechanics) for word in value.split("+")}
            else:
                known = [*self.params, *filter(None, [HELPERS.get(self.kind)])]
                name = find("parameter", given, known, f"of the bot {self.name}")
                values[name] = self.param(name).check(value)
        return replace(self, values=values, without=tuple(sorted(denied)))


def built_in(code: Callable[..., int], *, name: str = "", version: int = 1, **params: Any) -> Bot:
    """A game's own compiled bot. Each of `params` is a Knob, and a field of the game's AgentState.

    Raise `version` when its play changes, so that old rows are not replayed wrongly.
    """
    return Bot(name or code.__name__, code, "kernel", str(version), first_line(code), params)


def options_of(record: type, **defaults: object) -> dict[str, Knob[Any]]:
    """The knobs of a record, with a game's own defaults for some."""
    knobs = {name: copy(knob) for name, knob in knobs_of(record).items()}
    for name, default in defaults.items():
        knobs[name].default = default
    return knobs


def first_line(code: object) -> str:
    return " ".join((inspect.getdoc(code) or "").split("\n\n")[0].split())


def read_label(text: str) -> tuple[str, dict[str, str]]:
    """`builder(chain=4)` as a name and its options."""
    match = _LABEL.fullmatch(text)
    assert match
    options: dict[str, str] = {}
    for option in filter(str.strip, _OPTION.findall(match["options"] or "")):
        name, equals, value = (part.strip() for part in option.partition("="))
        if not equals or not value:
            raise InputError(f"Cannot read the bot {brief(text)}. Write it like name(option=4).")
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


BotLike = str | Callable[..., object] | Bot | Denied  # text is a label, or `file.py:function`
Bots = BotLike | Sequence[BotLike]
Lineups = Sequence[Sequence[BotLike]]


def without(bot: BotLike, mechanic: str) -> BotLike:
    """A bot denied one mechanic, for `bots=` or `lineups=`: `without("builder", "hold")`.

    Args:
        bot: A bot's label, or your own function.
        mechanic: One that `gl.describe` lists for the game. In your own game it may also be a card,
            a move, or a move's first word.
    """
    if not isinstance(mechanic, str):
        raise InputError(f"A mechanic is named by text, not {brief(mechanic)}.")
    if not isinstance(bot, str):
        return Denied(bot, mechanic)
    name, options = read_label(bot)
    denied = {mechanic, *filter(None, options.pop("without", "").split("+"))}
    listed = [*sorted(options.items()), ("without", "+".join(sorted(denied)))]
    return f"{name}({', '.join(f'{key}={value}' for key, value in listed)})"


def wants_memory(code: Callable[..., Any]) -> bool:
    function = getattr(code, "__code__", None)
    if function is None:
        return "memory" in inspect.signature(code).parameters
    return "memory" in function.co_varnames[: function.co_argcount + function.co_kwonlyargcount]


def bot_from(code: object, source: str = "") -> Bot:
    """A user's function as a bot. Its keywords with plain defaults are its parameters."""
    if not callable(code) or isinstance(code, type):
        raise InputError(f"A bot is a function (view, actions, rng), not {brief(code)}.")
    if isinstance(code, partial) and not code.args:
        with suppress(InputError):  # if it only sets parameters, it is a variant of one bot
            bot = bot_from(code.func, source)
            return replace(bot, values={k: bot.param(k).check(v) for k, v in code.keywords.items()})
    named = code.func if isinstance(code, partial) else code
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    signature = inspect.signature(code)
    try:
        signature.bind(None, None, None, **({"memory": {}} if wants_memory(code) else {}))
    except TypeError:
        raise InputError(
            f"The bot {name} must take (view, actions, rng), but it takes {signature}."
        ) from None
    params = {
        param.name: Knob(param.default)
        for param in list(signature.parameters.values())[3:]
        if isinstance(param.default, bool | int | float | str)
    }
    kind: Any = "compiled" if getattr(code, COMPILED_MARK, False) else "python"
    return Bot(name, code, kind, fingerprint(code), first_line(named), params, source=source)
