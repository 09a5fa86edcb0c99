"""Playing stored games again, as no hash of code can show that it is unchanged."""

from contextlib import closing

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.keyed import Keyed
from gamelab.inputs.errors import brief
from gamelab.runs import progress, workers
from gamelab.runs.blocks import Block, HeldBlock, by_cell, within
from gamelab.runs.experiment import Experiment
from gamelab.runs.plan import Cell

_SAMPLE_GAMES = 256
_SAMPLE_CELLS = 64


def first_difference(
    experiment: Experiment, jobs: int | None, shown: bool, blocks: list[Block], whole: bool
) -> str | None:
    stored = by_cell(blocks)
    cells = [cell for cell in experiment.plan.cells if stored[cell.first_id]]
    if not cells:
        return None
    if whole and shown:
        progress.say("Your code or its values may have changed, so every stored game is checked.")
    workers.get_ready(experiment, cells, jobs, shown=shown)
    spans = {cell: [block.deals for block in stored[cell.first_id]] for cell in cells}
    with closing(
        workers.share_out(experiment, spans if whole else _sample(spans), jobs, True)
    ) as again:
        for cell, block in again:
            if cause := _difference(within(stored[cell.first_id], [block.deals]), block):
                return f"for {experiment.plan.describe(cell)}, {cause}"
    return None


def _sample(spans: dict[Cell, list[range]]) -> dict[Cell, list[range]]:
    """The last few deals of cells spread over the grid, with every bot among them."""
    order = np.random.default_rng(0).permutation(len(spans))
    cells = list(map(list(spans).__getitem__, order))
    one_each = {label: cell for cell in cells for label in cell.lineup}
    chosen = dict.fromkeys([*one_each.values(), *cells[:_SAMPLE_CELLS]])
    each = max(_SAMPLE_GAMES // len(chosen), 1)
    return {cell: _last(spans[cell], each) for cell in chosen}


def _last(spans: list[range], count: int) -> list[range]:
    kept = []
    for span in reversed(spans):
        if count > 0:
            kept.append(span[-count:])
        count -= len(span)
    return kept


def _difference(stored: list[Block], block: HeldBlock) -> str | None:
    for part in stored:
        was, now = part.read(), within([block], [part.deals])[0].read()
        for name in was.columns:
            before, after = (_values(batch, name) for batch in (was, now))
            if not np.array_equal(before, after):
                at = next(n for n in range(len(before)) if not np.array_equal(before[n], after[n]))
                values = brief(before[at].tolist()), brief(after[at].tolist())
                return "{} in deal {} was {} and is now {}".format(name, part.deals[at], *values)
    if block.batch.fault:
        return f"deal {block.deals.stop} now fails with {block.batch.fault.cause}"
    return None


def _values(batch: Batch, name: str) -> np.ndarray:
    column = batch.columns[name]
    if isinstance(column, Keyed):
        return np.array(list(map(str, column.tolist())))
    return np.array(batch.ends)[column] if name == "end" else column
