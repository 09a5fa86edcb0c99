"""Playing the missing deals of an experiment, in chunks, on joblib."""

import itertools
import pickle
import sys
import time
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from typing import Any

import joblib
from joblib.parallel import get_active_backend

from gamelab.engine import user_code
from gamelab.engine.background import interruptibly
from gamelab.engine.bots import Bot
from gamelab.engine.errors import InputError, PlayError, brief, whole
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.runs.blocks import HeldBlock
from gamelab.runs.experiment import Experiment, cell_luck
from gamelab.runs.plan import WINDOW, Cell

_CHUNK_SECONDS = 0.2
# Chunks, and games, handed out for each worker before their results must be collected. Workers
# can outrun the disk, so this is what bounds memory.
_WAVE_CHUNKS = 32
_WAVE_GAMES = 8 * WINDOW


@dataclass
class _Cast:
    """The game and its bots. Threads share it; it is packed once for any other worker."""

    game: Rulebook
    bots: dict[str, Bot]

    @cached_property
    def _packed(self) -> bytes:
        return user_code.pack(
            (self.game, self.bots),
            [
                self.game.users_code,
                *(b.code for b in self.game.bots.values()),
                *(b.code for b in self.bots.values()),
            ],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self._packed, _software())


@dataclass(frozen=True)
class _Parcel:
    """A cast as it reaches a worker. It is opened inside the task, so that errors come home."""

    packed: bytes
    software: str


@lru_cache(maxsize=1)
def _software() -> str:
    return f"gamelab {version('gamelab')} on Python {sys.version_info[0]}.{sys.version_info[1]}"


@lru_cache(maxsize=4)
def _opened(parcel: _Parcel) -> _Cast:
    if parcel.software != _software():
        raise InputError(
            f"A worker has {_software()}, but the sweep has {parcel.software}. They must match."
        )
    try:
        return _Cast(*pickle.loads(parcel.packed))
    except ImportError as error:
        raise InputError(f"A worker lacks what your code imports: {error}.") from None


def _play(
    sent: _Cast | _Parcel, rules: str, setting: Setting, cell: Cell, luck: int, deals: range
) -> tuple[Cell, HeldBlock, float]:
    cast = _opened(sent) if isinstance(sent, _Parcel) else sent
    if cast.game.outline.version != rules:
        raise InputError(
            f"A worker has other rules for {cast.game.name}. Install one gamelab on all."
        )
    bots = [cast.bots[label] for label in cell.lineup]
    work = partial(cast.game.play_deals, setting, bots, luck, deals)
    started = time.perf_counter()
    batch = interruptibly(work) if cast.game.runs_compiled(bots) else work()
    seconds = (time.perf_counter() - started) / len(deals)
    return cell, HeldBlock(cell.first_id, deals[: len(batch)], batch), seconds


def checked_jobs(jobs: Any) -> int | None:
    if jobs is not None and whole("jobs", jobs, -1024, 1024) == 0:
        raise InputError(
            f"jobs must be a number of workers, or -1 for all cores, not {brief(jobs)}."
        )
    return None if jobs is None else int(jobs)


def play(
    experiment: Experiment, missing: Mapping[Cell, list[range]], jobs: int | None
) -> Generator[tuple[Cell, HeldBlock], None, None]:
    """Blocks for the missing deals, in no fixed order."""
    game, plan = experiment.game, experiment.plan
    cast, bots = _Cast(game, experiment.bots), list(experiment.bots.values())
    compiled = game.runs_compiled(bots)
    if jobs is None and compiled:
        jobs = get_active_backend()[1] or -1
    pace: dict[tuple[str, ...], float] = {}  # each line-up's seconds a game, as last seen

    def chunk_size(cell: Cell) -> int:
        if cell.lineup in pace:
            return max(1, int(_CHUNK_SECONDS / max(pace[cell.lineup], 1e-9)))
        quick = all(bot.kind == "kernel" for bot in experiment.lineup(cell))
        return 128 if quick else 1

    def chunks() -> Iterator[tuple[Cell, range]]:
        # A window at a time, so that a run cut short has every cell about equally played.
        for window in range(0, plan.deals, WINDOW):
            for cell, gaps in missing.items():
                for gap in gaps:
                    deals = range(max(gap.start, window), min(gap.stop, window + WINDOW))
                    while deals:
                        size = chunk_size(cell)
                        yield cell, deals[:size]
                        deals = deals[size:]

    def wave(waiting: Iterator[tuple[Cell, range]], workers: int) -> Iterator[Any]:
        room = _WAVE_GAMES * workers
        for cell, deals in itertools.islice(waiting, _WAVE_CHUNKS * workers):
            setting, luck = plan.settings[cell.setting], cell_luck(plan, cell)
            yield joblib.delayed(_play)(cast, plan.outline.version, setting, cell, luck, deals)
            if (room := room - len(deals)) <= 0:
                return

    with joblib.Parallel(
        n_jobs=jobs,
        prefer="threads" if compiled else "processes",
        return_as="generator_unordered",
        batch_size=1,
    ) as parallel:
        waiting = chunks()
        for first in waiting:
            workers = max(joblib.effective_n_jobs(jobs), 1)
            results = parallel(wave(itertools.chain([first], waiting), workers))
            try:
                for cell, block, seconds in results:
                    pace[cell.lineup] = seconds
                    yield cell, block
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
