"""Observing some of a run's games again, to count things that need the chance of winning.

What comes back is a run with more counts, so that all that summarises a run serves for these too.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np

from gamelab.engine.bots import Bot, wants_memory
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Metric, mean
from gamelab.engine.rng import child_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.inputs.errors import FAILURES, InputError, PlayError, caution
from gamelab.inputs.ownership import explained
from gamelab.jit.background import interruptibly
from gamelab.runs import leads, progress, workers
from gamelab.runs.blocks import HeldBlock
from gamelab.runs.payloads import GameAndBots, Payload, opened
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.replay import Sample, Using
from gamelab.runs.results import Results

PLAYOUTS = 256
MARKS = 20  # steps of a timeline
_GAMES, _GAMES_IN_PYTHON = 300, 60  # for each setting, by default
_SHORT = 15  # moves
FEWEST_DEALS = 12
_AT_ONCE = 4  # games in a task
_PLAYOUT_STREAMS = -100  # and below: streams of a deal's seed that no game uses

Counts = dict[str, float]


class Positions:
    """One game at each of its positions, with bots to play on from any of them."""

    def __init__(self, game: Rulebook, bots: Sequence[Bot], table: Table, moves: list[str]) -> None:
        self._game, self._bots, self.tables = game, bots, []
        for action in moves:
            self.tables.append(table.copy())
            table.play(action)
        self.tables.append(table)
        self._seeds = (child_seed(table.seed, n) for n in itertools.count(_PLAYOUT_STREAMS, -1))
        # Where all can lose, the game itself is a side, which wins when nobody does.
        self._sides = table.seats + (table.seats == 1 or not game.has_rivals(table.setting))
        self.result = np.zeros(table.seats + 1)
        self.result[table.winners or -1] = 1
        self.result = self.result[: self._sides]

    def chances(self, positions: list[int], playouts: int) -> np.ndarray:
        tables, seeds = [self.tables[n] for n in positions], [next(self._seeds) for _ in positions]
        each = self.tables[0].seats  # every seat's view may be needed, and equally often
        playouts = math.ceil(playouts / each) * each
        wins = self._game.wins_from(tables, self._bots, seeds, playouts)
        return wins[:, : self._sides] / playouts


@dataclass(frozen=True)
class DerivedMetrics:
    """What to count of a game that is observed, and the metrics over those counts."""

    count: Callable[[Positions, int], Counts]  # it is also given the playouts
    metrics: dict[str, Metric]
    game_counts: Sequence[str] = ()
    seat_counts: Sequence[str] = ()
    plays_out: bool = True

    def added_to(self, plan: Plan) -> Plan:
        old = plan.schema
        schema = replace(
            old,
            game_counts=old.game_counts | dict.fromkeys(self.game_counts, "float"),
            seat_counts=old.seat_counts | dict.fromkeys(self.seat_counts, "float"),
            metrics=self.metrics,
        )
        return replace(plan, schema=schema)


def _lead_counts(game: Positions, playouts: int) -> Counts:
    return leads.lead_counts(game.chances, game.result, len(game.tables) - 1, playouts)._asdict()


def _marks(game: Positions) -> list[int]:
    return [mark * (len(game.tables) - 1) // MARKS for mark in range(MARKS + 1)]


def _at_marks(game: Positions, known: dict[int, Any]) -> Counts:
    return {
        f"lead_at_{mark}_{seat}": known[position][seat]
        for mark, position in enumerate(_marks(game))
        for seat in range(game.tables[0].seats)
    }


def _chances(game: Positions, playouts: int) -> Counts:
    *open_ones, last = sorted(set(_marks(game)))
    known = dict(zip(open_ones, game.chances(open_ones, playouts), strict=True))
    return _at_marks(game, known | {last: game.result})


def _scores(game: Positions, playouts: int) -> Counts:
    def over_the_best_other(scores: list[float]) -> list[float]:
        return [own - max(scores[:n] + scores[n + 1 :], default=0) for n, own in enumerate(scores)]

    return _at_marks(game, {n: over_the_best_other(game.tables[n].scores()) for n in _marks(game)})


DRAMA = DerivedMetrics(_lead_counts, leads.METRICS, leads.LeadCounts._fields)
_LEADS = [f"lead_at_{mark}" for mark in range(MARKS + 1)]
_BY_RESULT = {
    f"{who} {mark}": mean(f"{name} * ({which})", per=which)
    for who, which in (("winners", "won"), ("losers", "not won"))
    for mark, name in enumerate(_LEADS)
}
TIMELINES = {
    "chance": DerivedMetrics(_chances, _BY_RESULT, seat_counts=_LEADS),
    "score": DerivedMetrics(_scores, _BY_RESULT, seat_counts=_LEADS, plays_out=False),
}


def _stand_ins(game: Rulebook, bots: Sequence[Bot], seats: int) -> list[Bot]:
    """Search is too slow to play thousands of games out, and a person cannot be asked to."""
    quick = [bot.helper or game.usual_playout if bot.kind == "search" else bot for bot in bots]
    return quick or [game.usual_playout] * seats


def _task(
    sent: GameAndBots | Payload,
    setting: Setting,
    count: Callable[[Positions, int], Counts],
    playouts: int,
    games: list[tuple[int, int, int, list[str]]],  # each its id, deal, seed and moves
) -> dict[int, Counts]:
    code = opened(sent)
    game = code.game
    bots = _stand_ins(game, list(code.bots.values()), game.seats(setting))

    def work() -> dict[int, Counts]:
        found = {}
        for game_id, deal, seed, moves in games:
            table = game.table(setting, seed)
            table.deal = deal
            try:
                found[game_id] = count(Positions(game, bots, table, moves), playouts)
            except FAILURES as error:
                cause = explained(error.__cause__ or error)
                raise PlayError(f"Playing on from a position of game {game_id}: {cause}") from error
        return found

    return interruptibly(work) if game.runs_compiled(bots) else work()


@dataclass
class Observer:
    """It remembers games by seed and id, so that a larger sample costs only the rest."""

    derived: DerivedMetrics = DRAMA
    playouts: int = PLAYOUTS
    using: Using = ()
    jobs: int | None = None
    shown: bool = False
    _known: dict[int, dict[int, Counts]] = field(default_factory=lambda: defaultdict(dict))

    def usual_deals(self, run: Results, cells: Collection[Cell]) -> int:
        lineups = max(Counter(cell.setting for cell in cells).values(), default=1)
        first, games = next(run.samples(cells, 1, self.using), None), float(_GAMES)
        if first and self.derived.plays_out and not _is_compiled(first):
            # The moves played out from a game grow as the square of its length.
            games = _GAMES_IN_PYTHON / max(first.recording.lengths[0] / _SHORT, 1) ** 2
        return max(math.ceil(games / lineups), FEWEST_DEALS)

    def observed(self, run: Results, cells: Collection[Cell], deals: int | None) -> Results:
        """The first deals of these cells, with the derived counts and metrics."""
        deals = self.usual_deals(run, cells) if deals is None else deals
        samples, known = list(run.samples(cells, deals, self.using)), self._known[run.plan.seed]
        if self.derived.plays_out:
            for note in dict.fromkeys(note for sample in samples for note in _cautions(sample)):
                caution(note)
        tasks = [task for sample in samples for task in self._tasks(sample, known)]
        games = sum(len(task[-1]) for task in tasks)
        is_long = self.derived.plays_out and games > FEWEST_DEALS
        compiled = all(_is_compiled(sample, is_long) for sample in samples)
        long = tasks[0][0] if is_long else None
        with progress.bar(games, 0, shown=self.shown and games > 0) as bar:
            waiting = itertools.starmap(joblib.delayed(_task), tasks)
            for found in workers.shared_out(waiting, compiled, long, self.jobs):
                known |= found
                bar.update(len(found))
        blocks = (_with_counts(sample, known) for sample in samples)
        derived = Results(self.derived.added_to(run.plan), blocks, None)
        derived.finished = run.finished
        return derived

    def _tasks(self, sample: Sample, known: Container[int]) -> Iterator[tuple[Any, ...]]:
        code = GameAndBots(sample.game, {str(seat): bot for seat, bot in enumerate(sample.bots)})
        games = [
            (game_id, deal, sample.seed_of(deal), moves)
            for deal, moves in zip(sample.deals, sample.recording.actions(), strict=True)
            if (game_id := sample.cell.first_id + deal) not in known
        ]
        for first in range(0, len(games), _AT_ONCE):
            some = games[first : first + _AT_ONCE]
            yield code, sample.setting, self.derived.count, self.playouts, some


def _with_counts(sample: Sample, known: dict[int, Counts]) -> HeldBlock:
    rows = [known[sample.cell.first_id + deal] for deal in sample.deals]
    added = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    return sample.with_counts(added)


def _is_compiled(sample: Sample, is_long: bool = True) -> bool:
    if is_long:
        sample.game.speed_up(sample.bots)
    return sample.game.runs_compiled(sample.bots)


def _cautions(sample: Sample) -> Iterator[str]:
    if not sample.game.can_determinize and sample.game.leak(sample.setting):
        raise InputError(
            f"{sample.game.name} keeps some luck that no seat has seen, such as the order of a "
            "deck, so playouts would foresee the result. Give it a redeal method, which deals "
            "again all that a seat cannot see, or keep the cards in a gl.Pile."
        )
    for bot in sample.bots:
        if bot.kind in ("python", "compiled") and wants_memory(bot.code):
            yield f"{bot.label} starts each playout with no memory, which may shift its chances."
    if not sample.bots or any(bot.kind == "search" for bot in sample.bots):
        whom = "search" if sample.bots else "people and their opponents"
        yield f"The chance of winning is judged with a quick playout bot in place of {whom}."
