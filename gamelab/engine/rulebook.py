"""A game as the rest of gamelab sees it, whether it is compiled or plain Python."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.bots import HELPERS, Bot, Denied, bot_from, read_label
from gamelab.engine.knob_parts import changed_parts, whole_of, with_parts
from gamelab.engine.knobs import CANDIDATE, Knob, Setting
from gamelab.engine.metrics import DRAMA, RESERVED, Schema
from gamelab.engine.recording import Recording
from gamelab.engine.rules import Rule
from gamelab.engine.setups import NO_SETUP, SETUP, setup_knob
from gamelab.engine.table import Data, Table
from gamelab.inputs import python_file
from gamelab.inputs.errors import Differs, InputError, brief, find

Player = Callable[[], str]  # a bot in its seat at one table: gives its next move
Lineups = Sequence[Sequence[Bot]]


class Rulebook(ABC):
    name: str
    doc: str
    schema: Schema
    knobs: dict[str, Knob[Any]]
    bots: dict[str, Bot]
    default_bots: tuple[str, ...]
    mechanics: dict[str, str]  # what `without` can deny, each with a line of help
    seat_count: int | str  # a number, or the knob that holds it
    objective = "win"  # or "score": what bots play for
    seat_names: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()  # the ways to end, where they are known beforehand
    # For transcripts: a module with `opening(table)` and `narrate(before, action, after) -> Told`.
    narration: Any = None
    source: str = ""  # a user's file, for the record

    sources = ""  # for cached trainings: a hash of a built-in game's code, or how a user's is run
    can_determinize = True  # whether hidden things can be dealt again, as search needs
    reshuffles = False  # whether `Table.reshuffled` also deals again whatever nobody has seen
    users_code: Any = None  # the class that a user wrote
    built_in = False  # or a variant of a game that is
    variants: tuple[Any, ...] = ()  # those that it is made of
    rules: Mapping[str, Rule] = {}  # those that a variant may replace

    @abstractmethod
    def table(self, setting: Setting, seed: int, setup: Any = None) -> Table:
        """A new game, from one deal's seed, at `setup` or else the setting's."""

    @abstractmethod
    def player(self, bot: Bot, table: Table, seat: int) -> Player: ...

    @abstractmethod
    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        """Play one line-up's deals, as far as the first fault."""

    @abstractmethod
    def play_deal(
        self, setting: Setting, bots: Sequence[Bot], seed: int, deal: int
    ) -> tuple[Table, list[str]]:
        """One of those deals at its end, and its moves as the bots wrote them."""

    @abstractmethod
    def record(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Recording:
        """As `play_deals`, keeping every move."""

    @abstractmethod
    def record_moves(self, table: Table, moves: Sequence[str]) -> Recording:
        """Of one game whose moves are known, from its start."""

    @abstractmethod
    def wins_from(
        self, tables: Sequence[Table], bots: Sequence[Bot], seeds: Sequence[int], playouts: int
    ) -> np.ndarray:
        """`playing.count_wins`, for each of some positions of one game."""

    @abstractmethod
    def collect_rollouts(
        self, setting: Setting, lineups: Lineups, buffer: Any, seed: int, first: int, decisions: int
    ) -> int:
        """`ppo.collect_rollouts`, with the line-ups taking turns."""

    def check(self, setting: Setting) -> None:  # noqa: B027
        """Refuse knobs that are each in range but cannot be played together."""

    def keys(self, setting: Setting) -> dict[str, list[str]]:
        """For each key of the metrics (card, suit), a label for every place in a tally."""
        return {}

    def factions(self, setting: Setting) -> tuple[str, ...]:
        """The names of its factions, if it has any. `schema.faction` says what it calls them."""
        return ()

    def teams(self, setting: Setting) -> list[list[int]]:
        """For each seat, the seats of its team."""
        return [[seat] for seat in range(self.seats(setting))]

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        """Get ready to play these bots, so that workers find the code waiting."""
        self.check_secrets(bots, setting)

    def users_parts(self) -> list[Any]:
        """The user's code in it, which workers must be sent."""
        return [self.users_code]

    def played_at(self, setting: Setting) -> "Rulebook":
        """Where a run mixes variants, the one that this setting plays."""
        return self

    def full_setup(self, setup: Data) -> Data:
        """A sweep's `setup`, with whatever is taken as meant."""
        return setup

    def has_rivals(self, setting: Setting) -> bool:
        """Whether one seat's gain is another's loss."""
        return self.schema.zero_sum

    def check_secrets(self, bots: Sequence[Bot], setting: Setting) -> None:  # noqa: B027
        """Refuse bots that would see a secret."""

    @cached_property
    def hides_something(self) -> bool:
        """From some seat, for all that is known."""
        return True

    def leak(self, setting: Setting) -> str:
        """How search would see a secret, if it would; or, with no search, how a playout would."""
        return ""

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        """Whether these bots play with no Python, and so can share a process."""
        return False

    def speed_up(self, bots: Sequence[Bot]) -> None:  # noqa: B027
        """These bots have long work ahead, so compile whatever can be."""

    def stay_in_python(self, difference: Differs) -> None:
        """Compile no more. A game that cannot do without it raises the difference."""
        raise difference

    def is_quick(self, bots: Sequence[Bot]) -> bool:
        """Whether these are sure to play thousands of games a second."""
        return self.runs_compiled(bots) and all(bot.kind in ("kernel", "learner") for bot in bots)

    def seats(self, setting: Setting) -> int:
        return setting[self.seat_count] if isinstance(self.seat_count, str) else self.seat_count

    def seat_name(self, seat: int) -> str:
        return self.seat_names[seat] if self.seat_names else f"seat {seat}"

    def knob(
        self, name: object, bots: Sequence[Bot] = (), setting: Setting | None = None
    ) -> Knob[Any]:
        """One of the game's knobs, a bot's parameter named as `builder.chain`, or a part of a
        knob, such as `cards.Forge.cost`, as it is in `setting` or else by default."""
        known: dict[str, Knob[Any]] = {SETUP: setup_knob(self.full_setup)} if name == SETUP else {}
        known |= self.knobs
        for bot in bots:
            known |= {f"{bot.name}.{param}": bot.param(param) for param in bot.params}
        whole, path = whole_of(self.knobs, name)
        if whole and name not in known:
            return whole.part(path, _value_in(setting, whole))
        owner = str(name).partition(".")[0]
        if "." in str(name) and owner in self.bots and all(bot.name != owner for bot in bots):
            raise InputError(f"{name} is a parameter of {owner}, which is in no line-up.")
        return known[find("knob", name, known, f"of {self.name}")]

    def knobs_called(self, name: object, bots: Sequence[Bot], setting: Setting) -> list[Knob[Any]]:
        """As `knob`, but a column of a sheet stands for each of its cells."""
        whole, path = whole_of(self.knobs, name)
        if whole is None or whole.name in (bot.name for bot in bots):
            return [self.knob(name, bots, setting)]
        return whole.parts(path, _value_in(setting, whole))

    def checked(
        self,
        values: Mapping[str, Any],
        bots: Sequence[Bot],
        folder: Path | None,
        around: Setting | None = None,
    ) -> Setting:
        """Some knobs' values, checked. A part's whole is among them, or else in `around`."""
        checked: Setting = {}
        names = {}
        for name in sorted(values, key=lambda name: whole_of(self.knobs, name)[0] is not None):
            knob = self.knob(name, bots, (around or {}) | checked)
            if knob.name in checked:
                raise InputError(f"{knob.name} is set twice.")
            names[name], checked[knob.name] = knob.name, knob.check(values[name], folder)
        return {names[name]: checked[names[name]] for name in values}

    def setting(
        self, values: object = None, *, bots: Sequence[Bot] = (), folder: Path | None = None
    ) -> Setting:
        """A checked value for every knob: those given, and the defaults."""
        if not isinstance(values, Mapping | None):
            raise InputError(f"knobs must map names to values, not {brief(values)}.")
        given = self.checked(values or {}, bots, folder)
        setting: Setting = {}
        for name, knob in self.knobs.items():
            setting[name] = given.pop(name) if name in given else knob.default_in(setting)
        setting |= dict(sorted(given.items()))
        played = with_parts(self.knobs, setting)
        self.check({name: played[name] for name in self.knobs})
        if setup_in(setting) is not None:
            self.table(setting, 0)
        return setting

    def changed(self, setting: Setting) -> Setting:
        """The knobs that differ from their defaults, and parts that differ from their wholes."""
        parts = changed_parts(self.knobs, setting)

        def differs(name: str, value: object) -> bool:
            if name in self.knobs:
                return not self.knobs[name].is_usual(value, setting)
            if whole_of(self.knobs, name)[0]:
                return name in parts
            return name != CANDIDATE and value != NO_SETUP

        return {name: value for name, value in setting.items() if differs(name, value)}

    def bot(
        self, wanted: object, folder: Path | None = None, others: Mapping[str, Bot] | None = None
    ) -> Bot:
        """A bot from its label, `file.py:function`, or a function. A label may name `others`."""
        if isinstance(wanted, Bot):
            return wanted
        if isinstance(wanted, Denied):
            return self.varied(self.bot(wanted.bot, folder), {"without": wanted.mechanics})
        if isinstance(wanted, str):
            name, options = read_label(wanted)
            if name == "search" and not self.can_determinize:
                raise InputError(
                    f"search needs {self.name} to have a redeal method, which deals again all "
                    "that a seat cannot see."
                )
            if python_file.is_reference(name):
                bot = bot_from(*python_file.load(name, folder))
            else:
                known = {**(others or {}), **self.bots}
                bot = known[find("bot", name, known, f"of {self.name}")]
            return self.varied(bot, options, folder, others)
        if callable(wanted):
            return bot_from(wanted)
        raise InputError(f"A bot is a name or a function, not {brief(wanted)}.")

    def varied(
        self,
        bot: Bot,
        options: Mapping[str, str],
        folder: Path | None = None,
        others: Mapping[str, Bot] | None = None,
    ) -> Bot:
        """A bot with the options of a label, one of which may name another bot."""
        helpers = [name for name in options if name.lower() == HELPERS.get(bot.kind)]
        for name in helpers:
            bot = bot.helped_by(self.bot(options[name], folder, others))
        denied = [n for k, v in options.items() if k.lower() == "without" for n in v.split("+")]
        own = {k: v for k, v in options.items() if k not in helpers}
        return bot.varied(own, self.deniable(denied))

    def deniable(self, names: Iterable[str]) -> Mapping[str, str]:
        """The mechanics that these may name."""
        return self.mechanics

    @property
    def usual_playout(self) -> Bot:
        return self.bots["random"]

    def check_names(self) -> None:
        """Refuse a description whose names would collide in a table, or point at nothing."""
        schema = self.schema
        keys = {key for metric in schema.metrics.values() for key in metric.keys}
        counts = [*schema.game_counts, *schema.seat_counts]
        own = [*self.knobs, *(name for name in counts if name not in ("length", "score"))]
        for name in own:
            is_key = name in keys and name not in schema.faction_counts
            if name in RESERVED or is_key or re.fullmatch(r"(bot|score)_\d+", name):
                raise InputError(f"{self.name}: {name!r} is the name of a column. Rename it.")
            if own.count(name) > 1:
                raise InputError(f"{self.name}: two knobs or counts are called {name!r}.")
        if name := min({SETUP, "game"} & {*self.knobs}, default=""):
            raise InputError(f"{self.name}: {name!r} is a key of candidates. Rename that knob.")
        if name := min(DRAMA & {*counts, *schema.metrics}, default=""):
            raise InputError(f"{self.name}: {name!r} is a measure of gl.drama. Rename yours.")
        words = {k: v.choices or () for k, v in self.knobs.items() if isinstance(v.default, str)}
        for title, metric in schema.metrics.items():
            schema.check_metric(title, metric, self.knobs, {"end": self.ends, **words})


def _value_in(setting: Setting | None, knob: Knob[Any]) -> Any:
    return setting[knob.name] if setting and knob.name in setting else knob.default_in({})


def setup_in(setting: Setting) -> Data | None:
    return setting[SETUP].data if SETUP in setting else None
