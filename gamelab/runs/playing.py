"""Playing an experiment into memory or a folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import Differs, InputError
from gamelab.runs import progress, training, workers
from gamelab.runs.audit import first_difference
from gamelab.runs.blocks import Audit, Block, HeldBlock, by_cell, gaps, joined
from gamelab.runs.experiment import Experiment
from gamelab.runs.faults import error_of
from gamelab.runs.memory import free_memory
from gamelab.runs.plan import Plan

_SMALL_BLOCK = 1024


def play_missing(
    experiment: Experiment,
    blocks: list[Block],
    out: Path | None,
    jobs: int | None,
    shown: bool,
    trainings_shown: progress.Shown,
) -> None:
    """Play whatever `blocks`, or the folder `out`, lacks, and check any learner's strength.

    `blocks` is kept up to date, even if the run is cut short.
    """
    if out:
        training.recall(experiment, out)
    try:
        _play_missing(experiment, blocks, out, jobs, shown, trainings_shown)
    except Differs as difference:
        experiment.game.stay_in_python(difference)
        _play_missing(experiment, blocks, out, jobs, shown, trainings_shown)


def _play_missing(
    experiment: Experiment,
    blocks: list[Block],
    out: Path | None,
    jobs: int | None,
    shown: bool,
    trainings_shown: progress.Shown,
) -> None:
    def audit(stored: list[Block], whole: bool) -> str | None:
        if blocks:  # which were stored, or checked, by this same call
            return None
        try:
            return first_difference(experiment, jobs, shown, stored, whole)
        except Differs:
            training.forget(experiment, stored, out)
            raise

    plan = experiment.plan
    with _keeping(experiment, blocks, out, audit) as (kept, keep):
        have = by_cell(kept)
        missing = {cell: gaps(have[cell.first_id], plan.deals) for cell in plan.cells}
        done = plan.games - sum(len(gap) for cell_gaps in missing.values() for gap in cell_gaps)
        if shown:
            already = f", {done:,} already played" if done else ""
            progress.say(f"{plan.schema.name}: {plan.size}{already}")
        unchecked = training.unchecked(experiment)
        if cells := [*(cell for cell in missing if missing[cell]), *unchecked.values()]:
            workers.get_ready(experiment, cells, jobs, shown=trainings_shown)
            if out:
                training.store(experiment, out)
        # Before the games, so that a run cut short gives no verdict that the check would forbid.
        shared_out = partial(workers.shared_out, jobs=jobs)
        training.check(experiment, unchecked, shared_out, trainings_shown)
        if done == plan.games:
            return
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
    experiment: Experiment, blocks: list[Block], out: Path | None, audit: Audit
) -> Iterator[tuple[list[Block], Callable[[HeldBlock], None]]]:
    """The blocks that are kept already, and the way to keep another.

    Once compiled code is found to differ from Python, nothing that it has just played is kept,
    nor what it has learnt.
    """
    plan = experiment.plan
    if out is None:
        _check_memory(plan, plan.games - sum(len(block.deals) for block in blocks))
        try:
            yield blocks, blocks.append
        except Differs:
            blocks.clear()
            training.forget(experiment, [], None)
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
            training.forget(experiment, writer.saved, out)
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
