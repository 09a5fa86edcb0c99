"""Playing an experiment into memory or a folder."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from gamelab.engine.batch import Fault, column_kinds
from gamelab.engine.errors import IllegalAction, InputError, PlayError
from gamelab.runs import progress, workers
from gamelab.runs.blocks import Block, HeldBlock, gaps
from gamelab.runs.experiment import Experiment
from gamelab.runs.plan import Cell, Plan

MAX_MEMORY_BYTES = 8 * 10**9


def play(
    experiment: Experiment, blocks: list[Block], *, out: Path | None, jobs: int | None, shown: bool
) -> None:
    """Play whatever `blocks`, or the folder `out`, lacks. `blocks` is kept up to date, even if
    the run is cut short."""
    if out is None:
        _check_memory(experiment.plan)
        _play_missing(experiment, blocks, blocks.append, jobs, shown)
        return
    from gamelab.runs import store

    with store.writing(out, experiment.plan) as writer:
        try:
            _play_missing(experiment, writer.saved, writer.add, jobs, shown, stored=True)
        finally:
            blocks[:] = [*writer.saved, *writer.waiting]  # in case the last write fails too
            writer.flush()
            blocks[:] = writer.saved


def _play_missing(
    experiment: Experiment,
    have: list[Block],
    keep: Callable[[HeldBlock], None],
    jobs: int | None,
    shown: bool,
    stored: bool = False,
) -> None:
    plan = experiment.plan
    by_cell = defaultdict(list)
    for block in have:
        by_cell[block.first_id].append(block)
    missing = {cell: gaps(by_cell[cell.first_id], plan.deals) for cell in plan.cells}
    done = plan.games - sum(len(gap) for cell_gaps in missing.values() for gap in cell_gaps)
    if shown:
        progress.say(
            f"{plan.outline.name}: {plan.size}" + (f", {done:,} already played" if done else "")
        )
    if done == plan.games:
        return
    experiment.game.compile(list(experiment.bots.values()), plan.settings[0])
    with (
        progress.bar(plan.games, done, shown=shown) as bar,
        closing(workers.play(experiment, missing, jobs, stored)) as played,
    ):
        for cell, block in played:
            fault, block.batch.fault = block.batch.fault, None
            if block.deals:
                keep(block)
                bar.update(len(block.deals))
            if fault:
                raise _error(plan, cell, block.deals.stop, fault)


def _error(plan: Plan, cell: Cell, deal: int, fault: Fault) -> Exception:
    culprit = f"The rules of {plan.outline.name}"
    if fault.seat is not None:
        culprit = f"The bot {cell.lineup[fault.seat]}, in seat {fault.seat},"
    message = (
        f"{culprit} {'made an illegal move' if fault.illegal else 'raised an error'} in game "
        f"{cell.first_id + deal} (deal {deal}, {plan.describe(cell)}): {fault.cause}\n"
        f"Position: {fault.position}"
    )
    error = IllegalAction(message) if fault.illegal else PlayError(message)
    if fault.trace:
        error.add_note(fault.trace)
    return error


def _check_memory(plan: Plan) -> None:
    width = max((len(labels) for keys in plan.keys for labels in keys.values()), default=0)
    kinds = column_kinds(plan.outline, max(len(cell.lineup) for cell in plan.cells))
    needed = plan.games * sum(width if kind == "tally" else 8 for kind in kinds.values())
    if needed > MAX_MEMORY_BYTES:
        raise InputError(
            f"{plan.size} would take about {needed / 10**9:,.0f} GB of memory; the limit is "
            f"{MAX_MEMORY_BYTES // 10**9} GB. Store the run with out=, or use fewer deals."
        )
