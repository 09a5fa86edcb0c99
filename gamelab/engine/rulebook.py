"""A game as the rest of gamelab sees it, whether it is compiled or plain Python."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from inspect import isroutine
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch, Fault, batch_of
from gamelab.engine.bots import HELPERS, Bot, Denied, bot_from, read_label, wants_memory
from gamelab.engine.habits import reads
from gamelab.engine.knob_parts import changed_parts, whole_of, with_parts
from gamelab.engine.knobs import CANDIDATE, Knob, Setting
from gamelab.engine.luck import BOTS, branch, generator
from gamelab.engine.metrics import RESERVED, Outline
from gamelab.engine.recording import Recording, recorded
from gamelab.engine.rules import Rule
from gamelab.engine.setups import NO_SETUP, SETUP, setup_knob
from gamelab.engine.table import Data, Table
from gamelab.inputs import python_file
from gamelab.inputs.errors import (
    FAILURES,
    IllegalAction,
    InputError,
    PlayError,
    brief,
    find,
)
from gamelab.jit.runaway import Runaway

MAX_DECISIONS = 1_000_000  # in one game; past this the rules are taken never to end
ENDLESS = f"the game had not ended after {MAX_DECISIONS:,} moves. Give it a turn cap"

Player = Callable[[], str]  # a bot in its seat at one table: gives its next move


class Rulebook(ABC):
    name: str
    doc: str
    outline: Outline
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

    sources = ""  # of a built-in game: a hash of its code
    can_imagine = True  # whether hidden things can be dealt again, as search needs
    reshuffles = False  # whether `Table.reshuffled` also deals again whatever nobody has seen
    users_code: Any = None  # the class that a user wrote
    built_in = False  # or a variant of a game that is
    variants: tuple[Any, ...] = ()  # those that it is made of
    rules: Mapping[str, Rule] = {}  # those that a variant may replace

    @abstractmethod
    def table(self, setting: Setting, luck: int, setup: Any = None) -> Table:
        """A new game, from one deal's luck, at `setup` or else the setting's."""

    @abstractmethod
    def own_player(self, bot: Bot, table: Any, seat: int) -> Player:
        """Seat a bot that is not a plain-Python function."""

    @abstractmethod
    def practise(
        self, setting: Setting, lineups: Sequence[Sequence[Bot]], luck: int, first: int, wanted: int
    ) -> int:
        """Play deals from `first`, the line-ups taking turns, until the learner that is practising
        has noted the decisions `wanted`. Gives the number of deals."""

    def check(self, setting: Setting) -> None:  # noqa: B027
        """Refuse knobs that are each in range but cannot be played together."""

    def keys(self, setting: Setting) -> dict[str, list[str]]:
        """For each key of the metrics (card, suit), a label for every place in a tally."""
        return {}

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        """Get ready to play these bots, so that workers find the code waiting."""
        searches = any(one.kind == "search" for bot in bots for one in bot.with_helpers)
        if searches and (leak := self.leak(setting)):
            raise InputError(leak)

    def users_parts(self) -> list[Any]:
        """The user's code in it, which workers must be sent."""
        return [self.users_code]

    def played_at(self, setting: Setting) -> "Rulebook":
        """Where a run mixes variants, the one that this setting plays."""
        return self

    def full_setup(self, setup: Data) -> Data:
        """A sweep's `setup`, with whatever is taken as meant."""
        return setup

    def leak(self, setting: Setting) -> str:
        """How search would see a secret, if it would."""
        return ""

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        """Whether these bots play with no Python, and so can share a process."""
        return False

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
        self, values: Any = None, *, bots: Sequence[Bot] = (), folder: Path | None = None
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
        if setup_in(setting, self) is not None:
            self.table(setting, 0)
        return setting

    def changed(self, setting: Setting) -> Setting:
        """The knobs that differ from their defaults, and parts that differ from their wholes."""
        parts = changed_parts(self.knobs, setting)

        def differs(name: str, value: Any) -> bool:
            if name in self.knobs:
                return not self.knobs[name].is_usual(value, setting)
            if whole_of(self.knobs, name)[0]:
                return name in parts
            return name != CANDIDATE and value != NO_SETUP

        return {name: value for name, value in setting.items() if differs(name, value)}

    def bot(
        self, wanted: Any, folder: Path | None = None, others: Mapping[str, Bot] | None = None
    ) -> Bot:
        """A bot from its label, `file.py:function`, or a function. A label may name `others`."""
        if isinstance(wanted, Bot):
            return wanted
        if isinstance(wanted, Denied):
            return self.varied(self.bot(wanted.bot, folder), {"without": wanted.mechanics})
        if isinstance(wanted, str):
            name, options = read_label(wanted)
            if name == "search" and not self.can_imagine:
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

    def player(self, bot: Bot, table: Table, seat: int) -> Player:
        if bot.kind != "python":
            return self.own_player(bot, table, seat)
        code, rng, arguments = seated(bot, table, seat)
        denied, look = bot.without, table.own_view

        def choose() -> str:
            actions = legal = table.legal_actions()
            if denied:
                actions = table.allowed(legal, denied)
            view = look(seat)
            try:
                action = code(view, list(actions) if denied else actions, rng, **arguments)
            except FAILURES as error:
                raise BotFailed(seat) from error
            if denied and _is_denied(table, action, bot) and len(actions) < len(legal):
                return actions[rng.integers(len(actions))]
            return action

        return choose

    def moves(
        self, table: Table, bots: Sequence[Bot], *, trusted: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Let the bots play a table out, giving each seat and move after it is made.

        `trusted` bots make only listed moves, which need no second check.
        """
        play = table.make if trusted else table.play
        players = [self.player(bot, table, seat) for seat, bot in enumerate(bots)]
        for _ in range(MAX_DECISIONS):
            if (seat := table.to_act) is None:
                return
            action = players[seat]()
            try:
                play(action)
            except IllegalAction as error:
                raise refusal(table, seat, action, error, bool(self.users_code)) from error
            yield seat, action
        raise Runaway(ENDLESS)

    def play_out(self, table: Any, bots: Sequence[Bot]) -> None:
        for _ in self.moves(table, bots):
            pass

    def play_deals(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Batch:
        """Play one line-up's deals, as far as the first fault."""
        rows, fault = [], None
        for deal in deals:
            table = None
            try:
                table = self.table(setting, branch(luck, deal))
                table.deal = deal
                self.play_out(table, bots)
                rows.append(self.result_of(table))
            except FAILURES as error:
                fault = fault_at(table, error)
                break
        batch = self.batch(rows, len(bots))
        batch.fault = fault
        return batch

    def result_of(self, table: Any) -> Any:
        """What `batch` needs of a finished game."""
        return table.row()

    def batch(self, results: list[Any], seats: int) -> Batch:
        return batch_of(results, self.outline, seats)

    def record(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Recording:
        """As `play_deals`, keeping every move."""

        def begun(deal: int) -> tuple[Table, Iterator[tuple[int, str]]]:
            table = self.table(setting, branch(luck, deal))
            table.deal = deal
            return table, self.moves(table, bots)

        return recorded(self.outline, map(begun, deals))

    @property
    def usual_playout(self) -> Bot:
        return self.bots["random"]

    def wins_from(
        self, tables: Sequence[Table], bots: Sequence[Bot], lucks: Sequence[int], playouts: int
    ) -> np.ndarray:
        """For each position of a game, how often each seat wins when the bots play on from it, and
        then how often nobody does. No playout may know the order of the deck, so a game that cannot
        reshuffle is imagined from each seat in turn."""
        wins = np.zeros((len(tables), len(bots) + 1), np.int64)
        imagines = self.can_imagine and not self.reshuffles
        for table, luck, own in zip(tables, lucks, wins, strict=True):
            with table.left_as_it_is(checked=False) as restore:
                for playout in range(playouts):
                    restore()
                    fresh, seat = branch(luck, playout), playout % len(bots)
                    world = table.imagined(seat, fresh) if imagines else table.reshuffled(fresh)
                    world.luck = fresh  # for the bots
                    self.play_out(world, bots)
                    own[world.winners or -1] += 1
        return wins

    def check_names(self) -> None:
        """Refuse a description whose names would collide in a table, or point at nothing."""
        outline = self.outline
        keys = {key for metric in outline.metrics.values() for key in metric.keys}
        counts = [*outline.game_counts, *outline.seat_counts]
        own = [*self.knobs, *(name for name in counts if name not in ("length", "score"))]
        for name in own:
            if name in RESERVED | keys or re.fullmatch(r"(bot|score)_\d+", name):
                raise InputError(f"{self.name}: {name!r} is the name of a column. Rename it.")
            if own.count(name) > 1:
                raise InputError(f"{self.name}: two knobs or counts are called {name!r}.")
        words = {k: v.choices or () for k, v in self.knobs.items() if isinstance(v.default, str)}
        for title, metric in outline.metrics.items():
            outline.check_metric(title, metric, self.knobs, {"end": self.ends, **words})


def _value_in(setting: Setting | None, knob: Knob[Any]) -> Any:
    return setting[knob.name] if setting and knob.name in setting else knob.default_in({})


def setup_in(setting: Setting, game: Rulebook) -> Data | None:
    return setting[SETUP].data if SETUP in setting and SETUP not in game.knobs else None


def seated(bot: Bot, table: Table, seat: int) -> tuple[Any, Any, dict[str, Any]]:
    """A plain-Python bot's code, generator and other arguments, for one game."""
    # A generator takes longer to make than a small game takes to play.
    rng = generator(table.luck, BOTS + seat) if bot.without or reads(bot.code, 2) else None
    arguments = bot.arguments(table.setting)
    if wants_memory(bot.code):
        arguments["memory"] = {}
    # An object could carry what it learnt into the next game, or tell its twin.
    return bot.code if isroutine(bot.code) else deepcopy(bot.code), rng, arguments


def refusal(table: Table, seat: int, action: Any, error: Exception, is_users: bool) -> Exception:
    """The bot is blamed, unless a user's game had listed the move."""
    if isinstance(action, str) and is_users and action in table.legal_actions():
        return RuntimeError(f"a listed move was refused: {error}")
    return BotFailed(seat)


def _is_denied(table: Table, action: Any, bot: Bot) -> bool:
    """An illegal move is not denied: it goes on to be refused, and the bot is blamed."""
    try:
        table.copy().play(action)
    except IllegalAction:
        return False
    return table.uses(" ".join(action.split()), bot.without)


class BotFailed(PlayError):
    """Marks an error, its cause, as one seat's doing."""

    def __str__(self) -> str:
        return f"The bot in seat {self.args[0]} failed: {self.__cause__!r}"


def fault_at(table: Table | None, error: BaseException) -> Fault:
    try:
        position: object = table.snapshot() if table else "not yet dealt"
    except Exception:
        position = "unknown"
    if isinstance(error, BotFailed) and error.__cause__:
        return Fault.of(error.__cause__, error.args[0], position)
    return Fault.of(error, None, position)
