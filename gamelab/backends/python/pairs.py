"""Pairs of games that go alike but for some luck, a move or a redeal, at any one step.

Random games are watched first, for the steps that change each attribute. The pairs are shared out
evenly among the attributes and the lines that roll, so that a secret which is dealt once, and late,
is tried as often as a die that is rolled on every turn.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gamelab.backends.python.nudging import Nudge, Nudged
from gamelab.backends.python.probes import varied_play
from gamelab.backends.python.table import PlainTable
from gamelab.engine.rng import NOISE, child_seed, generator
from gamelab.inputs.errors import FAILURES
from gamelab.kit.plain_data import as_data

_WATCHED_MOVES, _FEWEST_GAMES = 2000, 4
_ALIKE_GAMES = 12  # in which an attribute goes just the same, for it to be no secret
_TRIALS, _TRIALS_EACH = 24, 4  # of each kind of change: at least so many, and for each attribute
_NUDGES = 24  # that are tried together, at the start of a game

Deal = Callable[[int, Nudged], PlainTable]  # a new table, from its seed and its generator
# From a position and its moves: each attribute that could hold a secret, as text.
Watcher = Callable[[PlainTable, list[str]], dict[str, str]]
Pair = tuple[PlainTable, PlainTable]
Trial = tuple[Pair, set[int]]  # with the seats that cannot tell that a change was made


class Step(NamedTuple):
    """A move of a watched game, or its start, that changed some attributes."""

    seed: int
    moves: list[str]  # all of that game's
    made: int  # by the end of this step
    changed: list[str]
    calls: range  # of the generator
    callers: list[tuple[int, ...]]  # of all of that game's calls
    nudges: int = 0  # to try together


class Steps:
    def __init__(self, deal: Deal, watched: Watcher) -> None:
        self._deal, self._watched, self._rng = deal, watched, generator(0, NOISE)
        self._steps: list[Step] = []
        self._moves = 0
        histories: list[dict[str, list[str]]] = []
        while self._moves < _WATCHED_MOVES or len(histories) < _FEWEST_GAMES:
            histories.append(defaultdict(list))
            self._moves += 10  # for the deal
            with suppress(*FAILURES):  # other checks report a game that fails
                self._watch(len(histories), histories[-1])
        self._varying = set[str]().union(*histories)
        if len(histories) >= _ALIKE_GAMES:
            first = histories[0]
            self._varying -= {n for n in self._varying if all(h[n] == first[n] for h in histories)}

    def _watch(self, number: int, history: dict[str, list[str]]) -> None:
        seed, moves, calls = child_seed(0, number), list[str](), range(0)
        table = self._deal(seed, rng := Nudged(seed))
        for actions, move in varied_play(table, number):
            now, calls = self._watched(table, actions), range(calls.stop, len(rng.callers))
            if changed := [name for name in now if history[name][-1:] != [now[name]]]:
                self._steps.append(Step(seed, moves, len(moves), changed, calls, rng.callers))
            for name in changed:
                history[name].append(now[name])
            moves.append(move)
            self._moves += 1

    def trials(self) -> Iterator[Trial]:
        """Each pair is just after its change."""
        rolls, moves = (defaultdict[Hashable, list[Step]](list) for _ in range(2))
        for step in sorted(self._steps, key=lambda step: step.made):
            varying = [name for name in step.changed if name in self._varying]
            for name in varying if step.made else ():
                moves[name].append(step)
            for call in step.calls if varying else ():
                rolls[step.callers[call], "with the rest"].append(step._replace(nudges=_NUDGES))
                rolls[step.callers[call]].append(step._replace(calls=range(call, call + 1)))
        for change, groups in ((self._roll, rolls), (self._move, moves), (self._redeal, moves)):
            each = list(groups.values())
            for trial in range(max(_TRIALS, _TRIALS_EACH * len(each)) if each else 0):
                steps = each[trial % len(each)]
                with suppress(*FAILURES):  # early steps cost less to reach
                    yield change(steps[int(self._rng.random() ** 2 * len(steps))])

    def _reached(self, step: Step, made: int, nudges: Sequence[Nudge] = ()) -> PlainTable:
        table = self._deal(step.seed, Nudged(step.seed, nudges))
        for move in step.moves[:made]:
            _make(table, table.legal_actions(), move)
        return table

    def _roll(self, step: Step) -> Trial:
        """One card seldom changes a result, so it may change all that it can, unseen by a seat."""
        real, rng = self._reached(step, step.made), self._rng
        seeds = rng.integers(2**32, size=1 + step.nudges * 8 // (8 + step.made)).tolist()
        first, *more = ((step.calls[seed % len(step.calls)], seed) for seed in seeds)
        seat, kept = int(rng.integers(real.seats)), list[Nudge]()
        for nudge in more:
            with suppress(*FAILURES):
                view = self._reached(step, step.made, [*kept, nudge]).seen(seat)
                if as_data(view) == as_data(real.seen(seat)):
                    kept.append(nudge)
        return (real, self._reached(step, step.made, kept or [first])), set(range(real.seats))

    def _move(self, step: Step) -> Trial:
        pair = self._reached(step, step.made - 1), self._reached(step, step.made - 1)
        movers = play_both(pair, step.moves[step.made - 1], True, self._rng)
        return pair, set(range(pair[0].seats)) - movers

    def _redeal(self, step: Step) -> Trial:
        """For a secret that is drawn from others which were dealt long before."""
        pair = self._reached(step, step.made - 1), self._reached(step, step.made - 1)
        seat, bits = int(self._rng.integers(pair[0].seats)), pair[1].game.rng.bit_generator
        kept, bits.state = bits.state, self._rng.bit_generator.state
        pair[1].game.redeal(seat)
        bits.state = kept
        return pair, {seat} - play_both(pair, step.moves[step.made - 1], False, self._rng)


def play_both(
    pair: Pair, move: str, differently: bool, rng: np.random.Generator
) -> set[int | None]:
    """Make a move in each, the same one if it can be. Gives the mover, if it could tell."""
    seat, (actions, others) = pair[0].to_act, (table.legal_actions() for table in pair)
    other = move
    if differently or move not in others:
        choices = [one for one in others if one != move] or others
        other = choices[rng.integers(len(choices))]
    _make(pair[0], actions, move)
    _make(pair[1], others, other)
    return {seat} if other != move or actions != others else set()


def _make(table: PlainTable, actions: list[str], move: str) -> None:
    table.make(actions[actions.index(move)])  # whose arguments are of this game, and no other
