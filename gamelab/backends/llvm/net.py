"""The safety net: some compiled games are played again in Python, and compared.

They are the first to take each branch of the user's code, the first of each setting and line-up,
and one in a thousand of the rest.
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gamelab.backends.llvm.comparing import first_difference
from gamelab.backends.llvm.runner import CompiledRunner
from gamelab.engine.batch import Batch, changed_columns
from gamelab.engine.playing import play_games
from gamelab.engine.rng import child_seed
from gamelab.inputs.errors import FAILURES, Differs, brief
from gamelab.inputs.ownership import explained
from gamelab.players import ppo
from gamelab.players.buffer import RolloutBuffer, empty

SAMPLED = 1000  # one game in this many
_NAMED_LINES = 6  # any more would point nowhere


class Net:
    """Around one runner. `in_python` does a job in Python, and gives its state and seconds."""

    def __init__(self, runner: CompiledRunner, seed: int, in_python: Callable[..., Any]) -> None:
        self._runner, self._seed, self._in_python = runner, seed, in_python
        self._checked = runner.build.checked_branches
        self.replayed: dict[int, tuple[Any, str]] = {}  # by deal, its result and its new branches
        self._seconds: list[float] = []

    @property
    def pace(self) -> float:
        """A game's seconds in Python, if any has been played there."""
        return statistics.median(self._seconds or [0.0])

    def in_python(self, *job: object) -> Any:
        state, seconds = self._in_python(*job)
        self._seconds.append(seconds)
        return state

    def check_games(self, deals: range, first: bool) -> None:
        """Of those that the runner has just played."""
        taken, offset = self._runner.taken(), child_seed(self._seed, -1) % SAMPLED
        sampled = deals[(offset - deals.start) % SAMPLED :: SAMPLED]
        for deal in {*deals[:1], *sampled} if first else sampled:
            self._replay(deal)
        self._cover(deals, taken, partial(self._runner.play, self._seed), self._replay)

    def check_rows(self, batch: Batch, deals: range, batch_of: Callable[..., Batch]) -> None:
        if not self.replayed:
            return
        seats = len(self._runner.lineups[0])
        again = batch_of([result for result, _ in self.replayed.values()], seats)
        for place, (deal, (_, branches)) in enumerate(self.replayed.items()):
            row, pythons = batch.row(deal - deals.start), again.row(place)
            for name in changed_columns(pythons, row):
                how = f"{name} is {brief(row.get(name))}, not {brief(pythons[name])}"
                raise self._differs(deal, how, branches)

    def check_practice(self, deals: range, buffer: RolloutBuffer) -> bool:
        """As `check_games`. Gives whether it has used the buffer."""
        taken = self._runner.taken()
        is_new = bool(self._unchecked(taken))
        self._cover(deals, taken, partial(self._practise, buffer), partial(self._redo, buffer))
        self._checked |= taken
        return is_new

    def _unchecked(self, taken: np.ndarray) -> list[int]:
        return np.flatnonzero(taken > self._checked).tolist()

    def _cover(
        self,
        deals: range,
        taken: np.ndarray,
        play: Callable[[range], None],
        replay: Callable[[int], None],
    ) -> None:
        """Find by halving the games that took a branch first, which play itself does not note."""
        if len(deals) == 1 and self._unchecked(taken):
            return replay(deals[0])
        for half in (deals[: len(deals) // 2], deals[len(deals) // 2 :]):
            if half and self._unchecked(taken):
                play(half)
                self._cover(half, self._runner.taken(), play, replay)

    def _replay(self, deal: int) -> None:
        self._runner.play(self._seed, range(deal, deal + 1))
        state = self._compare(deal, play_games, self._seed, deal, 1)
        self.replayed[deal] = state.results[0], self._new_branches()
        self._checked |= self._runner.taken()

    def _practise(self, buffer: RolloutBuffer, deals: range) -> None:
        self._runner.forget_branches()
        for deal in deals:
            empty(buffer)
            self._runner.run(ppo.collect_rollouts, buffer, self._seed, deal, 1)

    def _redo(self, buffer: RolloutBuffer, deal: int) -> None:
        self._practise(buffer, range(deal, deal + 1))
        features = _features(buffer)
        empty(buffer)
        self._compare(deal, ppo.collect_rollouts, buffer, self._seed, deal, 1)
        if features != _features(buffer):
            raise self._differs(deal, "the learner has not seen the same", self._new_branches())
        self._checked |= self._runner.taken()

    def _compare(self, deal: int, *job: object) -> Any:
        try:
            state = self.in_python(*job)
        except FAILURES as error:
            how = f"there is no {explained(error.__cause__ or error)}"
            raise self._differs(deal, how, self._new_branches()) from error
        if found := first_difference(*self._runner.position(), state.table.game):
            raise self._differs(deal, found, self._new_branches())
        return state

    def _new_branches(self) -> str:
        places = self._runner.build.linker.branches
        lines = [*dict.fromkeys(places[at] for at in self._unchecked(self._runner.taken()))]
        return "; ".join(lines) if len(lines) <= _NAMED_LINES else ""

    def _differs(self, deal: int, how: str, branches: str) -> Differs:
        hint = f" That is the first game to take a branch at {branches}" if branches else ""
        return Differs(
            f"{self._runner.name} plays differently when it is compiled. At the end of deal "
            f"{deal}, {how} as in Python.{hint}"
        )


def _features(buffer: RolloutBuffer) -> list[tuple[int, float]]:
    entries = [*buffer.entries[: buffer.entry_count], *buffer.unknown[: buffer.unknown_count]]
    return [(one.feature, one.value) for one in entries]
