"""Which settings of a vast grid are worth playing, judged by what each change does on its own.

Every knob is first moved one step each way. A beam search then adds those effects up, one more
change at a time, and only the settings that it expects most of are played. What they come to takes
the place of the guess, so changes that do not add up are found out.

This only chooses the settings, in place of `race.tiers`. The one `Race` plays and judges them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from gamelab.analysis.targets import Target
from gamelab.engine.knobs import Knob
from gamelab.runs.grid import nudged
from gamelab.tools.race import Candidate

_PARTS = 10  # a step is this fraction of a number
_MOST_STEPS = 8  # that one knob may go
_SMALL = (1, 2)  # the steps in one small change
_WIDTH = 400  # of the beam
_STEP_COST = 0.1  # in loss, so that of two settings that do as well, the nearer is played
_PATIENCE = 2  # rounds that get no nearer, before it gives up


class Line(NamedTuple):
    """The values that a knob takes, step after step, as it moves one way."""

    name: str
    values: list[Any]


Steps = tuple[tuple[int, int], ...]  # a setting: how far it goes along each of some lines


def lines_from(knob: Knob[Any], now: Any) -> list[Line]:
    """For a knob that was given no values."""
    if knob.choices or type(now) not in (int, float):
        return [Line(knob.name, [value]) for value in nudged(knob, now) if value != now]
    found = []
    for sign in (-1, 1):
        values = [now]
        for _ in range(_MOST_STEPS):
            near = nudged(knob, values[-1], _PARTS)
            values += [one for one in near if sign * (one - values[-1]) > 0]
        if len(values) > 1:
            found.append(Line(knob.name, values[1:]))
    return found


@dataclass
class BeamSearch:
    lines: list[Line]
    current: Candidate  # which has been raced
    targets: list[Target]
    playable: Callable[[Candidate], bool]
    most_changes: int
    played: int  # settings, in each round

    def tiers(self) -> Iterator[list[Candidate]]:
        """Those of one small change, then of two. Each must be raced before the next is asked."""
        firsts: list[Steps] = [((line, 1),) for line in range(len(self.lines))]
        singles = {steps: self._candidate(steps) for steps in firsts}
        raced = {steps: one for steps, one in singles.items() if self.playable(one)}
        yield list(raced.values())
        now = self._figures(self.current)
        moves = [(steps[0][0], size) for steps in raced for size in _SMALL]
        effects = [size * (self._figures(raced[((line, 1),)]) - now) for line, size in moves]
        beam: dict[Steps, np.ndarray] = {(): now}
        least, nearest_in = self._loss(now), 0
        for changes in count(1):
            if not moves or changes > nearest_in + _PATIENCE:
                return
            if not (beam := self._widened(beam, moves, np.array(effects))):
                return
            hopeful = {steps: self._candidate(steps) for steps in list(beam)[: self.played]}
            new = {k: one for k, one in hopeful.items() if k not in raced and self.playable(one)}
            raced |= new
            yield list(new.values())
            for steps in beam.keys() & raced.keys():
                beam[steps] = self._figures(raced[steps])
                if (loss := self._loss(beam[steps])) < 0.9 * least:
                    least, nearest_in = loss, changes

    def _widened(
        self, beam: dict[Steps, np.ndarray], moves: list[tuple[int, int]], effects: np.ndarray
    ) -> dict[Steps, np.ndarray]:
        """The best that one more move makes of its settings, best first, with expected figures."""
        parents, found = list(beam), dict[Steps, np.ndarray]()
        sizes = np.array([size for _, size in moves])
        losses = np.array(
            [
                self._loss(beam[one] + effects) + _STEP_COST * (sum(dict(one).values()) + sizes)
                for one in parents
            ]
        )
        for place in losses.argsort(axis=None, kind="stable").tolist():
            parent, move = divmod(place, len(moves))
            if len(found) == _WIDTH or not np.isfinite(losses[parent, move]):
                break
            if steps := self._moved(parents[parent], *moves[move]):
                found.setdefault(steps, beam[parents[parent]] + effects[move])
        return found

    def _moved(self, steps: Steps, line: int, size: int) -> Steps:
        """Nothing, if it cannot go that way."""
        moved = dict(steps)
        moved[line] = moved.get(line, 0) + size
        knobs = {self.lines[one].name for one in moved}
        fits = moved[line] <= len(self.lines[line].values)
        if fits and len(moved) == len(knobs) <= self.most_changes:
            return tuple(sorted(moved.items()))
        return ()

    def _candidate(self, steps: Steps) -> Candidate:
        changes = {self.lines[line].name: self.lines[line].values[far - 1] for line, far in steps}
        return self.current.changed(changes)

    def _figures(self, candidate: Candidate) -> np.ndarray:
        """For each row that the current rules have."""
        rows = self.current.first_look
        return np.array([candidate.first_look.get(row, (np.nan,))[0] for row in rows])

    def _loss(self, figures: np.ndarray) -> Any:
        """How far the rows are from lying well inside their bands, in margins of error."""
        targets, total = {one.metric: one for one in self.targets}, np.zeros(figures.shape[:-1])
        for place, ((metric, _), (_, margin)) in enumerate(self.current.first_look.items()):
            outside = targets[metric].outside(figures[..., place])
            total += np.maximum(outside / max(1e-9, margin) + 1, 0) ** 2
        return total
