"""The checks of `check_game` that need sweeps, or more than one setting."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from gamelab.engine.checks import PATIENCE, Broken, Checks
from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import random_play
from gamelab.inputs.errors import FAILURES, Caution
from gamelab.runs.grid import playable
from gamelab.runs.match_file import Match
from gamelab.tools.sweeps import sweep

_QUIETLY: dict[str, Any] = {"jobs": 1, "progress": False}


class Suite(Checks):
    def __init__(self, game: Rulebook, knobs: KnobValues | None, deals: int, seed: int) -> None:
        super().__init__(game, game.setting(knobs), deals, seed)
        self.knobs = knobs
        self.pristine = b""  # the game before it was ever played, if it is in plain Python

    def game_so_far(self) -> Match | None:
        """The random game that is being looked at, up to its `position`."""
        if self.position is None:
            return None
        deal, made = self.position
        moves, lineup = self.played[deal][:made] if made else [], ["random"] * len(self.seats)
        return Match(self.game, self.setting, self.seed_of(deal), moves, lineup, self.seed, deal)

    def search_sees_no_secret(self) -> None:
        if self.game.can_determinize and (leak := self.game.leak(self.setting)):
            raise Broken(leak)

    def games_are_apart(self) -> None:
        self.copies_are_apart()
        self.position = None
        # The game has now been played at one setting. A copy that never was must agree at others.
        for name, value, _ in self._knobs_ends() if self.pristine else ():
            self.place, setting = f"(at {name} = {value})", self.setting | {name: value}
            with suppress(*FAILURES):  # the check of the knobs' ends reports that
                unplayed = pickle.loads(self.pristine)[0]
                if _played_out(self.game, setting) != _played_out(unplayed, setting):
                    break
        else:
            return
        raise Broken("it plays differently after another setting. Keep nothing between games.")

    def ends_exist(self) -> None:
        for end in sorted(set(self.game.schema.unwritten_ends) - self.ends):
            raise Broken(
                f"a metric looks for the end {end!r}, which the rules never spell out, and no "
                f"game had. These had: {', '.join(sorted(self.ends))}."
            )

    def _with(self, name: str, value: object) -> KnobValues:
        return {**(self.knobs or {}), name: value}

    def _knobs_ends(self) -> Iterator[tuple[str, Any, bool]]:
        """Each knob's extreme values that can be played, and whether each is its greatest."""
        for name, knob in self.game.knobs.items():
            for value in knob.extremes():
                if value != self.setting[name] and playable(self.game, self._with(name, value), ()):
                    yield name, value, value == knob.high

    def knobs_ends_play(self) -> None:
        for name, value, greatest in self._knobs_ends():
            other = Suite(self.game, self._with(name, value), 2, self.seed)
            try:
                if self.game.built_in:  # at their ends, built-ins list too many moves
                    lineups = [self.game.default_bots[:1]]
                    sweep(self.game, knobs=other.knobs, lineups=lineups, deals=2, **_QUIETLY)
                else:
                    other.games_end(PATIENCE if greatest else None)
                    other.plain_data()
            finally:
                self.place = f"(at {name} = {label(value)}) {other.place}"

    def replays_equal_rows(self) -> None:
        # The learner would show nothing new of the rules, and is slow to get ready.
        bots = [bot for bot in self.game.bots.values() if bot.kind != "learner"]
        names = [f"{bot.name}(budget=4)" if bot.kind == "search" else bot.name for bot in bots]
        names = [n for n in names if not (n.startswith("search(") and self.game.leak(self.setting))]
        pairs = zip(names, names[1:] + names[:1], strict=True)
        lineups = [pair[: len(self.seats)] for pair in pairs]
        options = {"knobs": self.knobs, "seed": self.seed, **_QUIETLY}
        run = sweep(self.game, lineups=lineups, deals=min(self.deals, 3), **options)
        for game_id in run.games["game_id"]:
            replay = run.replay(game_id)
        str(replay)
        with warnings.catch_warnings(action="ignore", category=Caution):
            run.summary()


def _played_out(game: Rulebook, setting: Setting) -> list[Any]:
    table = game.table(setting, 0)
    seen = [table.snapshot() for _ in random_play(table, np.random.default_rng(0), 50)]
    return [*seen, table.snapshot()]
