"""A block is the games of one cell over a run of deals, in memory or on disk."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.runs.plan import WINDOW


class Block(Protocol):
    first_id: int  # its cell's
    deals: range

    def read(self, columns: Collection[str] | None = None) -> Batch:
        """At least these columns; all of them for None."""


@dataclass
class HeldBlock:
    first_id: int
    deals: range
    batch: Batch

    def read(self, columns: Collection[str] | None = None) -> Batch:
        return self.batch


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
    batches = [block.batch for block in chain]
    ends = tuple(dict.fromkeys(end for batch in batches for end in batch.ends))
    columns = {name: [batch.columns[name] for batch in batches] for name in batches[0].columns}
    columns["end"] = [np.array([*map(ends.index, b.ends)])[b.columns["end"]] for b in batches]
    batch = Batch({name: np.concatenate(parts) for name, parts in columns.items()}, ends)
    return HeldBlock(chain[0].first_id, range(chain[0].deals.start, chain[-1].deals.stop), batch)


def by_cell(blocks: Iterable[Block]) -> dict[int, list[Block]]:
    """Each cell's blocks in order, by its `first_id`."""
    found = defaultdict(list)
    for block in sorted(blocks, key=lambda block: block.deals.start):
        found[block.first_id].append(block)
    return found


def gaps(blocks: list[Block], deals: int) -> list[range]:
    """The deals below `deals` that none of a cell's blocks, in order, holds."""
    missing, reached = [], 0
    for block in blocks:
        missing.append(range(reached, min(block.deals.start, deals)))
        reached = max(reached, block.deals.stop)
    return [gap for gap in [*missing, range(reached, deals)] if gap]
