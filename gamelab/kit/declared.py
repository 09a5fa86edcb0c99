"""What a `gl.Game` class declares, checked."""

import ast
import re
from collections.abc import Iterable, Sequence
from typing import Any

from gamelab.engine.bots import bot_from
from gamelab.engine.dependencies import Dependencies
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import SHARED_METRICS, Metric
from gamelab.engine.records import knobs_of
from gamelab.engine.state import MAX_SEATS
from gamelab.inputs.errors import InputError, unknown, whole
from gamelab.inputs.source import attributes_set
from gamelab.kit.components import Kit
from gamelab.kit.factions import faction_of
from gamelab.kit.game import Game
from gamelab.kit.verbs import unmarked

OBJECTIVES = ("win", "score")
# The engine reads all of gl.Game's names but its helpers, which a game is free to override.
_HELPERS = {"count", "log", "teammates", "ask", "later", "answers"}
RESERVED_NAMES = {*dir(Game), *Game.__annotations__} - _HELPERS


def rewrites(game: type[Game], method: str) -> bool:
    return getattr(game, method, None) is not getattr(Game, method, None)


def may_ask(game: type[Game]) -> bool:
    return not rewrites(game, "ask") and "ask" in Dependencies(game).attributes


def _check_names(game: type[Game], own: Iterable[str]) -> None:
    """`own` are those of its knobs, piles, verbs and faction."""
    clashes = RESERVED_NAMES.intersection(own)
    # These are read before the game starts, so setting one in play would do nothing.
    set_in_play = (one.attr for one in attributes_set(game) if ast.unparse(one.value) == "self")
    clashes |= {"objective", "teams", "box_"}.intersection(set_in_play)
    kinds = {"objective": str, "teams": int | Sequence | property | None, "box_": type(None)}
    clashes |= {name for name, kind in kinds.items() if not isinstance(getattr(game, name), kind)}  # type: ignore[arg-type]
    if clashes:
        raise InputError(f"{game.__name__}: gl.Game uses the name {min(clashes)}. Rename yours.")
    if game.objective not in OBJECTIVES:
        error = unknown("objective", game.objective, OBJECTIVES, f"of {game.__name__}")
        raise InputError(f"{error} gl.Game uses that name, so rename anything else of yours.")


def _lack(game: type[Game], method: str) -> str:
    if method != "play":
        return f"needs a method called {method}"
    if advice := unmarked(game, Dependencies(game).texts):
        return f"has no way to make its moves, so {advice}"
    return "needs a method called play, or @gl.verb above each method that is a move"


class Declared:
    def __init__(self, game: type[Game]) -> None:
        self._game, self.kit, self.faction = game, Kit(game), faction_of(game)
        own = [*knobs_of(game), *self.kit.piles, *self.kit.verbs.methods]
        _check_names(game, [*own, self.faction.name] if self.faction else own)
        self.name = game.name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", game.__name__).lower()
        self.doc = " ".join((game.__doc__ or "").split("\n\n")[0].split())
        for method in ("start", "legal_actions", "play"):
            if rewrites(game, method) or (method == "play" and self.kit.verbs.methods):
                continue
            if method != "legal_actions" or not may_ask(game):
                raise InputError(f"{game.__name__} {_lack(game, method)}.")
        self.knobs = {name: knob.afresh() for name, knob in knobs_of(game).items()}
        self._last_read: tuple[Setting | None, dict[str, Any]] = None, {}
        seats = game.seats
        if isinstance(seats, str):
            if seats not in self.knobs:
                raise InputError(f"{game.__name__}.seats is {seats!r}, but there is no such knob.")
            seats = int(max(self.knobs[seats].choices or [self.knobs[seats].high]))
        self.max_seats = whole(f"The most seats of {game.__name__}", seats, 1, MAX_SEATS)
        for listing in ("bots", "counts", "seat_counts"):
            if not isinstance(getattr(game, listing), list | tuple):
                raise InputError(f"{game.__name__}.{listing} must be a list.")
        for name, metric in game.metrics.items():
            if not isinstance(metric, Metric):
                raise InputError(f"The metric {name} must be made by gl.rate or gl.mean.")
        # A game's first metric is its headline.
        headline = {"first_seat_win_rate": SHARED_METRICS["first_seat_win_rate"]}
        self.metrics = {**game.metrics, **headline, **SHARED_METRICS, **game.metrics}
        self.bots = [bot_from(bot) for bot in game.bots]
        self.default_bots = tuple(bot.name for bot in self.bots) or ("random",)
        if len(set(self.default_bots)) < len(self.default_bots):
            raise InputError(f"Two of {game.__name__}'s bots have one name.")
        if name := min({"search", "learner"}.intersection(self.default_bots), default=""):
            raise InputError(f"{game.__name__}: gamelab has a bot called {name}. Rename yours.")
        self.mechanics = {
            name: " ".join((use.__doc__ or "").split()) for name, use in game.mechanics.items()
        }

    def unwritten_ends(self) -> tuple[str, ...]:
        """Ends that its metrics look for and its code never spells, which are probably slips."""
        wanted = {end for metric in self.metrics.values() for end in metric.texts("end")}
        if not wanted:
            return ()
        return tuple(sorted(wanted - {"win", "draw"} - Dependencies(self._game).texts))

    def with_knobs(self, setting: Setting) -> Game:
        game = self._game()
        last, values = self._last_read  # as games come many to a setting
        if setting != last:
            played = with_parts(self.knobs, setting)
            values = {name: knob.in_game(played[name]) for name, knob in self.knobs.items()}
            self._last_read = dict(setting), values
        for name, value in values.items():
            setattr(game, name, value)
        return game
