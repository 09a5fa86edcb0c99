"""Playing the missing deals of an experiment, in chunks, on joblib."""

import itertools
import math
import time
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import joblib
from joblib.parallel import get_active_backend

from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import setup_in
from gamelab.engine.setups import SETUP
from gamelab.inputs.errors import InputError, PlayError, brief, whole
from gamelab.jit import runaway
from gamelab.jit.background import interruptibly
from gamelab.players.learner import Weights
from gamelab.runs import progress, training
from gamelab.runs.blocks import HeldBlock
from gamelab.runs.experiment import Experiment, cell_seed, with_weights
from gamelab.runs.payloads import GameAndBots, Payload, opened
from gamelab.runs.plan import WINDOW, Cell
from gamelab.runs.processes import backend_for

_CHUNK_SECONDS = 0.2
_LONG_SECONDS = 5.0  # of play in Python, past which it pays to compile or to start processes
# Games handed out for each worker before their results must be stored. Workers can outrun the
# disk, so this is what bounds memory.
_WAVE_GAMES = 8 * WINDOW


_Chunk = tuple[Setting, Cell, dict[str, Weights], int, range]  # the last are its seed and its deals
_Played = list[tuple[Cell, HeldBlock, float]]  # with the seconds that a game took


def _task(sent: GameAndBots | Payload, rules: str, chunks: list[_Chunk]) -> _Played:
    code = opened(sent)
    if code.game.schema.version != rules:
        raise InputError(
            f"A worker has other rules for {code.game.name}. Install one gamelab on all."
        )

    def work() -> _Played:
        played = []
        for setting, cell, weights, seed, deals in chunks:
            bots, started = with_weights(code.bots, cell.lineup, weights), time.perf_counter()
            batch = code.game.play_deals(setting, bots, seed, deals)
            seconds = (time.perf_counter() - started) / len(deals)
            played.append((cell, HeldBlock(cell.first_id, deals[: len(batch)], batch), seconds))
            if batch.fault:
                break
        return played

    seated = [code.bots[label] for _, cell, *_ in chunks for label in cell.lineup]
    return interruptibly(work) if code.game.runs_compiled(seated) else work()


def checked_jobs(jobs: object) -> int | None:
    if jobs is None:
        return None
    if not (workers := whole("jobs", jobs, -1024, 1024)):
        raise InputError(
            f"jobs must be a number of workers, or -1 for all cores, not {brief(jobs)}."
        )
    return workers


@contextmanager
def _failing_aloud(backend: Any) -> Iterator[None]:
    """joblib's Dask backend tells nobody of a task that the scheduler gave up on, and so hangs."""
    if not hasattr(backend, "client"):
        yield
        return
    usual = backend.submit

    def submit(work: Any, callback: Any) -> Any:
        future = usual(work, callback=callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    backend.submit = submit
    try:
        yield
    finally:
        del backend.submit


@contextmanager
def _pool(jobs: int | None, compiled: bool, long: GameAndBots | None) -> Iterator[joblib.Parallel]:
    """`long` is the code of any work that is worth starting processes for."""
    if jobs is None and (compiled or (long and long.can_go_unasked)):
        jobs = get_active_backend()[1] or -1
    prefer = "threads" if compiled else "processes"
    with (
        _failing_aloud(get_active_backend()[0]),
        joblib.Parallel(
            n_jobs=jobs,
            backend=backend_for(prefer, jobs),
            prefer=prefer,
            return_as="generator_unordered",
            batch_size=1,
        ) as parallel,
    ):
        yield parallel


def _results(parallel: joblib.Parallel, tasks: Iterable[Any]) -> Generator[Any, None, None]:
    results = parallel(tasks)
    try:
        for result in results:  # noqa: UP028 (closing this must not close them unguarded)
            yield result
    except KeyboardInterrupt:
        runaway.stop()
        raise
    except BrokenExecutor as error:
        raise PlayError(
            "A worker process died. It may have run out of memory, or a bot crashed it."
        ) from error
    except Exception as error:
        if type(error).__module__.startswith("distributed"):
            raise PlayError(f"The cluster failed: {error}") from error
        raise
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib's, on leaving early
            results.close()


def shared_out(
    tasks: Iterable[Any], compiled: bool, long: GameAndBots | None, jobs: int | None
) -> Generator[Any, None, None]:
    """The results of some `joblib.delayed` tasks, in no fixed order."""
    with _pool(jobs, compiled, long) as parallel:
        yield from _results(parallel, tasks)


def get_ready(
    experiment: Experiment, cells: list[Cell], jobs: int | None, *, shown: progress.Shown
) -> None:
    """Compile, and train the learners of these cells."""
    runaway.carry_on()
    game, settings = experiment.game, experiment.plan.settings
    with progress.compiling(shown):
        for index, lineup in dict.fromkeys((cell.setting, cell.lineup) for cell in cells):
            game.check_secrets([experiment.bots[one] for one in lineup], settings[index])
        game.compile(list(experiment.bots.values()), settings[0])
    training.train(experiment, cells, partial(shared_out, jobs=jobs), shown)


def share_out(
    experiment: Experiment, missing: Mapping[Cell, list[range]], jobs: int | None, stored: bool
) -> Generator[tuple[Cell, HeldBlock], None, None]:
    """Blocks for the missing deals, in no fixed order."""
    game, plan = experiment.game, experiment.plan
    code, bots = GameAndBots(game, experiment.bots), list(experiment.bots.values())
    # A user's game makes its moves in Python, from a setup.
    is_set_up = bool(game.users_code) and any(map(setup_in, plan.settings))
    compiled, is_long = game.runs_compiled(bots) and not is_set_up, False
    get_ready(experiment, [cell for cell, gaps in missing.items() if gaps], jobs, shown=False)
    timings: dict[tuple[Any, ...], float] = {}  # seconds a game, as last seen

    def kind(cell: Cell) -> tuple[Any, ...]:
        return cell.lineup, plan.settings[cell.setting].get(SETUP)

    def chunk_size(cell: Cell) -> int:
        if kind(cell) in timings:
            return max(1, int(_CHUNK_SECONDS / max(timings[kind(cell)], 1e-9)))
        quick = game.is_quick([experiment.bots[label] for label in cell.lineup])
        return 128 if quick else 1

    def rounds() -> Iterator[range]:
        """So that a run cut short has deals that every cell finished. Short rounds would only slow
        the quickest bots, whose small runs are over at once."""
        start, step = 0, WINDOW if game.is_quick(bots) else 2 ** max(plan.deals.bit_length() - 4, 3)
        while start < plan.deals:
            yield range(start, start := min(start + step, start // WINDOW * WINDOW + WINDOW))
            if compiled and step < WINDOW:
                seconds = sum(
                    timings.get(kind(cell), math.inf) for cell in missing if missing[cell]
                )
                step = max(step, int(_CHUNK_SECONDS / max(seconds, 1e-9)))

    def chunks() -> Iterator[tuple[Cell, range]]:
        for one in rounds():
            for cell, gaps in missing.items():
                for gap in gaps:
                    deals = range(max(gap.start, one.start), min(gap.stop, one.stop))
                    while deals:
                        size = chunk_size(cell)
                        yield cell, deals[:size]
                        deals = deals[size:]

    def tasks() -> Iterator[list[_Chunk]]:
        """Small chunks go out together, as handing one over costs more than playing it."""
        task: list[_Chunk] = []
        fullness = 0.0
        for cell, deals in chunks():
            setting, weights = plan.settings[cell.setting], experiment.weights(cell)
            task.append((setting, cell, weights, cell_seed(plan, cell), deals))
            fullness += max(len(deals) / chunk_size(cell), len(deals) / WINDOW)
            if fullness >= 0.25:
                yield task
                task, fullness = [], 0.0
        yield from filter(None, [task])

    def wave(waiting: Iterator[list[_Chunk]], workers: int) -> Iterator[Any]:
        room = _WAVE_GAMES * workers if stored else math.inf
        for task in waiting:
            yield joblib.delayed(_task)(code, game.schema.version, task)
            if (room := room - sum(len(deals) for *_, deals in task)) <= 0 or proves_long():
                return

    def proves_long() -> bool:
        return not (compiled or is_long) and estimate.seconds_left > _LONG_SECONDS

    waiting = tasks()
    estimate = _Estimate(sum(len(gap) for gaps in missing.values() for gap in gaps))
    while estimate.games_left:
        with _pool(jobs, compiled, code if is_long else None) as parallel:
            while not proves_long() and (first := next(waiting, None)):
                workers = max(joblib.effective_n_jobs(parallel.n_jobs), 1)
                sent = wave(itertools.chain([first], waiting), workers)
                with closing(_results(parallel, sent)) as results:
                    for cell, block, seconds in itertools.chain.from_iterable(results):
                        timings[kind(cell)] = seconds
                        estimate.add(len(block.deals), seconds)
                        if block.batch.schema:
                            plan.schema.adopt_counts(block.batch.schema)
                            block.batch.schema = plan.schema
                        yield cell, block
        if not proves_long():
            return
        if not is_set_up:
            game.speed_up(bots)
            game.compile(bots, plan.settings[0])
        code, is_long = GameAndBots(game, experiment.bots), True
        compiled = game.runs_compiled(bots) and not is_set_up


@dataclass
class _Estimate:
    games_left: int
    _games: int = 0
    _seconds: float | None = None  # of all but the first games, which are slowed by setting up

    def add(self, games: int, seconds_each: float) -> None:
        self.games_left -= games
        if self._seconds is None:
            self._seconds = 0.0
        else:
            self._games, self._seconds = self._games + games, self._seconds + games * seconds_each

    @property
    def seconds_left(self) -> float:
        """Or 0, until there is enough to go on."""
        seconds = self._seconds or 0.0
        return self.games_left * seconds / self._games if seconds > _CHUNK_SECONDS else 0.0
