"""Playing an experiment into memory or a folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import Differs, InputError
from gamelab.runs import progress, training, workers
from gamelab.runs.audit import first_difference
from gamelab.runs.blocks import Block, HeldBlock, by_cell, gaps, joined
from gamelab.runs.experiment import Experiment
from gamelab.runs.faults import error_of
from gamelab.runs.memory import free_memory
from gamelab.runs.plan import Plan

_SMALL_BLOCK = 1024


def play_missing(
    experiment: Experiment, blocks: list[Block], out: Path | None, jobs: int | None, shown: bool
) -> None:
    """Play whatever `blocks`, or the folder `out`, lacks.

    `blocks` is kept up to date, even if the run is cut short.
    """
    try:
        _play_missing(experiment, blocks, out, jobs, shown)
    except Differs as difference:
        experiment.learned.clear()
        experiment.game.stay_in_python(difference)
        _play_missing(experiment, blocks, out, jobs, shown)


def _play_missing(
    experiment: Experiment, blocks: list[Block], out: Path | None, jobs: int | None, shown: bool
) -> None:
    plan = experiment.plan
    # Blocks in hand were stored, or checked, by this same call.
    audit = (lambda *_: None) if blocks else partial(first_difference, experiment, jobs, shown)
    if out:
        training.recall(experiment, out)
    with _keeping(plan, blocks, out, audit) as (kept, keep):
        have = by_cell(kept)
        missing = {cell: gaps(have[cell.first_id], plan.deals) for cell in plan.cells}
        done = plan.games - sum(len(gap) for cell_gaps in missing.values() for gap in cell_gaps)
        if shown:
            progress.say(
                f"{plan.schema.name}: {plan.size}" + f", {done:,} already played" * (done > 0)
            )
        if done == plan.games:
            return
        unfinished = [cell for cell in missing if missing[cell]]
        workers.get_ready(experiment, unfinished, jobs, shown=shown)
        if out:
            training.store(experiment, out)
        with (
            progress.bar(plan.games, done, shown=shown) as bar,
            closing(workers.share_out(experiment, missing, jobs, out is not None)) as played,
        ):
            for cell, block in played:
                fault, block.batch.fault = block.batch.fault, None
                if block.deals:
                    keep(block)
                    bar.update(len(block.deals))
                if fault:
                    raise error_of(experiment, cell, block.deals.stop, fault)


@contextmanager
def _keeping(
    plan: Plan, blocks: list[Block], out: Path | None, audit: Any
) -> Iterator[tuple[list[Block], Callable[[HeldBlock], None]]]:
    """The blocks that are kept already, and the way to keep another.

    None that compiled code has played is kept, once it is found to differ from Python.
    """
    if out is None:
        _check_memory(plan, plan.games - sum(len(block.deals) for block in blocks))
        try:
            yield blocks, blocks.append
        except Differs:
            blocks.clear()
            raise
        # Joining large ones would save little, and hold their games twice.
        small: Any = [block for block in blocks if len(block.deals) < _SMALL_BLOCK]
        large = [block for block in blocks if len(block.deals) >= _SMALL_BLOCK]
        blocks[:] = [*large, *joined(small)]
        return
    from gamelab.runs.store.folder import writing

    with writing(out, plan, audit) as writer:
        try:
            yield writer.saved, writer.add
        except Differs:
            writer.take_back()
            raise
        finally:
            blocks[:] = [*writer.saved, *writer.waiting]  # in case the last write fails too
            writer.flush()
            blocks[:] = writer.saved


def _check_memory(plan: Plan, games: int) -> None:
    needed = games * plan.bytes_a_game
    # Its tables take as much again. A small run is not worth the look.
    if needed > 10**7 and 2 * needed > (free := free_memory()):
        raise InputError(
            f"{plan.size} would take about {2 * needed / 10**9:,.1f} GB of memory, and "
            f"{free / 10**9:,.1f} GB is free. Store the run with out=, or use fewer deals."
        )
