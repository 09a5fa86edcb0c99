"""What a `gl.Game` class declares, checked."""

import re
from types import CodeType
from typing import Any

from gamelab.engine.bots import bot_from
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.metrics import SHARED_METRICS, Metric
from gamelab.engine.reach import Reach
from gamelab.engine.records import knobs_of
from gamelab.engine.state import MAX_SEATS
from gamelab.inputs.errors import InputError, caution, unknown, whole
from gamelab.kit.components import Kit
from gamelab.kit.counting import Counts
from gamelab.kit.game import Game

OBJECTIVES = ("win", "score")
# Games were free to use these names before gl.Game did, and still are.
_FREE = {"objective", "count", "log", "teams", "teammates", "box_"}
TAKEN = {*dir(Game), *Game.__annotations__} - _FREE


def rewrites(game: type[Game], method: str) -> bool:
    return getattr(game, method, None) is not getattr(Game, method, None)


def _objective(game: type[Game]) -> str:
    """Anything of that name but a single word, or a word that its code reads, is the game's own."""
    word = game.objective
    if not isinstance(word, str) or word in OBJECTIVES:
        return word if isinstance(word, str) else "win"
    codes = (one for one in Reach(game).seen.values() if isinstance(one, CodeType))
    if word.isidentifier() and not any("objective" in code.co_names for code in codes):
        caution(
            f"{unknown('objective', word, OBJECTIVES, f'of {game.__name__}')} Bots play to win."
        )
    return "win"


class Declared:
    """What a game class declares, checked."""

    def __init__(self, game: type[Game], methods: tuple[str, ...]) -> None:
        self._game = game
        self.name = game.name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", game.__name__).lower()
        self.doc = " ".join((game.__doc__ or "").split("\n\n")[0].split())
        self.kit = Kit(game)
        for name in sorted({*self.kit.piles, *self.kit.verbs.methods} & TAKEN):
            raise InputError(f"{game.__name__}: gl.Game uses the name {name}. Rename yours.")
        for method in methods:
            if not rewrites(game, method) and not (method == "play" and self.kit.verbs.methods):
                raise InputError(f"{game.__name__} needs a method called {method}.")
        self.knobs: dict[str, Knob[Any]] = knobs_of(game)
        for name, knob in self.knobs.items():
            if name in TAKEN:
                raise InputError(
                    f"{game.__name__}: gl.Game uses the name {name}. Rename that knob."
                )
            self.knobs[name] = knob.afresh()
        self._last_read: tuple[Setting | None, dict[str, Any]] = None, {}
        self.objective = _objective(game)
        self.counts = Counts(game, offered=not rewrites(game, "count"))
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
        self.mechanics = {
            name: " ".join((use.__doc__ or "").split()) for name, use in game.mechanics.items()
        }

    def unwritten_ends(self) -> tuple[str, ...]:
        """Ends that its metrics look for and its code never spells, which are probably slips."""
        wanted = {end for metric in self.metrics.values() for end in metric.texts("end")}
        return tuple(sorted(wanted - {"win", "draw"} - Reach(self._game).texts)) if wanted else ()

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
