"""A block is the games of one cell over a run of deals, in memory or on disk."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.keyed import Keyed
from gamelab.runs.plan import WINDOW, Cell, Plan


class Block(Protocol):
    first_id: int  # its cell's
    deals: range

    def read(self, columns: Collection[str] | None = None) -> Batch:
        """At least these columns; all of them for None."""


# Plays stored games again, all of them or a sample, and says how the first that differs does.
Audit = Callable[[list[Block], bool], str | None]


@dataclass
class HeldBlock:
    first_id: int
    deals: range
    batch: Batch

    def read(self, columns: Collection[str] | None = None) -> Batch:
        return self.batch.completed()


def joined(blocks: list[HeldBlock]) -> list[HeldBlock]:
    """The same games in as few blocks as can be. Each block costs time whenever it is read."""
    chains: list[list[HeldBlock]] = []
    for block in sorted(blocks, key=lambda block: (block.first_id, block.deals.start)):
        last, start = chains[-1][-1] if chains else None, block.deals.start
        if last and (last.first_id, last.deals.stop) == (block.first_id, start) and start % WINDOW:
            chains[-1].append(block)
        else:
            chains.append([block])
    return [_end_to_end(chain) if len(chain) > 1 else chain[0] for chain in chains]


def _end_to_end(chain: list[HeldBlock]) -> HeldBlock:
    batches = [block.read() for block in chain]
    ends = tuple(dict.fromkeys(end for batch in batches for end in batch.ends))
    columns = {name: [batch.columns[name] for batch in batches] for name in batches[0].columns}
    columns["end"] = [np.array([*map(ends.index, b.ends)])[b.columns["end"]] for b in batches]
    chained = {name: _chained(parts) for name, parts in columns.items()}
    batch = Batch(chained, ends, schema=batches[0].schema)
    return HeldBlock(chain[0].first_id, range(chain[0].deals.start, chain[-1].deals.stop), batch)


def _chained(parts: list[Any]) -> Any:
    return Keyed.end_to_end(parts) if isinstance(parts[0], Keyed) else np.concatenate(parts)


def by_cell(blocks: Iterable[Block]) -> dict[int, list[Block]]:
    """Each cell's blocks in order, by its `first_id`."""
    found = defaultdict(list)
    for block in sorted(blocks, key=lambda block: block.deals.start):
        found[block.first_id].append(block)
    return found


def cells_played(plan: Plan, blocks: Iterable[Block]) -> list[Cell]:
    ids = {block.first_id for block in blocks}
    return [cell for cell in plan.cells if cell.first_id in ids]


def gaps(blocks: Iterable[Block], deals: int) -> list[range]:
    """The deals below `deals` that no block holds."""
    return _outside([block.deals for block in blocks], deals)


def _outside(spans: list[range], deals: int) -> list[range]:
    missing, reached = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        missing.append(range(reached, min(span.start, deals)))
        reached = max(reached, span.stop)
    return [gap for gap in [*missing, range(reached, deals)] if gap]


@dataclass
class _Slice:
    first_id: int
    deals: range
    whole: Block

    def read(self, columns: Collection[str] | None = None) -> Batch:
        batch, start = self.whole.read(columns), self.deals.start - self.whole.deals.start
        rows = slice(start, start + len(self.deals))
        return Batch({name: column[rows] for name, column in batch.columns.items()}, batch.ends)


def within(blocks: Iterable[Block], spans: Collection[range]) -> list[Block]:
    """The parts of some blocks that lie in these runs of deals."""
    return [
        _Slice(block.first_id, deals, block)
        for block in blocks
        for span in spans
        if (deals := range(max(block.deals.start, span.start), min(block.deals.stop, span.stop)))
    ]


def first_deals(blocks: list[Block], count: int) -> list[Block]:
    """Of one cell's blocks, in order."""
    kept = []
    for block in blocks:
        kept += within([block], [block.deals[: max(count, 0)]])
        count -= len(block.deals)
    return kept


def in_common(cells: dict[int, list[Block]]) -> dict[int, list[Block]]:
    """Each cell's blocks, cut down to the deals that all the cells have."""
    end = max((blocks[-1].deals.stop for blocks in cells.values() if blocks), default=0)
    shared = _outside([gap for blocks in cells.values() for gap in gaps(blocks, end)], end)
    return {first_id: within(blocks, shared) for first_id, blocks in cells.items()}
