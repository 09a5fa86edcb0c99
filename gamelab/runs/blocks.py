"""A block is the games of one cell over a run of deals, in memory or on disk."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from gamelab.engine.batch import Batch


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


def gaps(blocks: list[Block], deals: int) -> list[range]:
    """The deals below `deals` that no block holds."""
    missing, reached = [], 0
    for block in sorted(blocks, key=lambda block: block.deals.start):
        missing.append(range(reached, min(block.deals.start, deals)))
        reached = max(reached, block.deals.stop)
    return [gap for gap in [*missing, range(reached, deals)] if gap]
