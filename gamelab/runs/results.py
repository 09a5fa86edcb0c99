"""The games that a run has played, as blocks and as tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsInt

import numpy as np
import pandas as pd

from gamelab.engine.batch import Batch
from gamelab.engine.bots import Bot
from gamelab.engine.keyed import Keyed
from gamelab.engine.knobs import Setting, order_of
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import is_among, seats_in
from gamelab.inputs.errors import InputError, brief, whole
from gamelab.runs.blocks import Block, by_cell, first_deals, in_common
from gamelab.runs.experiment import MAX_DEALS, Experiment
from gamelab.runs.moves import moves_table
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.replay import (
    Replay,
    Sample,
    Using,
    replay_block,
    replay_game,
    same_code,
    setting_for,
)

_Part = dict[str, Any]  # some rows: each column an array, or one value for them all
_SAMPLED_CELLS, _SAMPLED_BLOCKS = 32, 8


class Results:
    def __init__(
        self,
        plan: Plan,
        blocks: Iterable[Block],
        experiment: Experiment | None,
        folder: Path | None = None,
    ) -> None:
        self.plan, self.blocks, self.folder = plan, by_cell(blocks), folder
        self.experiment = experiment  # which a loaded run lacks
        if plan.schema.shares_wins and plan.schema.zero_sum and self._is_cooperative():
            self.plan = replace(plan, schema=replace(plan.schema, zero_sum=False))

    def _is_cooperative(self) -> bool:
        """Whether some games were won by every seat, and none had both a winner and a loser."""
        anyone_won = False
        with suppress(InputError):  # a damaged file is reported when its rows are asked for
            for cell in self.plan.cells[:: len(self.plan.cells) // _SAMPLED_CELLS + 1]:
                for block in self.blocks[cell.first_id][:_SAMPLED_BLOCKS]:
                    for winner in np.unique(block.read(["winner"]).columns["winner"]).tolist():
                        if 0 < (winners := len(seats_in(winner))) < len(cell.lineup):
                            return False
                        anyone_won |= winners > 0
        return anyone_won

    def __len__(self) -> int:
        """The number of games played."""
        return sum(len(block.deals) for blocks in self.blocks.values() for block in blocks)

    @cached_property
    def finished(self) -> bool:
        """Whether every planned game has been played."""
        return len(self) == self.plan.games

    def comparable(self, cells: Iterable[Cell]) -> dict[int, list[Block]]:
        """These cells' blocks, by `first_id`, cut down to the deals that they all finished."""
        if self.finished:
            return self.blocks
        # A line-up that no setting has begun is missing from every row alike.
        begun = [cell.first_id for cell in cells if cell.lineup in self._lineups_begun]
        return defaultdict(list, in_common({first_id: self.blocks[first_id] for first_id in begun}))

    @cached_property
    def _lineups_begun(self) -> set[tuple[str, ...]]:
        return {cell.lineup for cell in self.plan.cells if self.blocks[cell.first_id]}

    def __repr__(self) -> str:
        state = "" if self.finished else f"; unfinished, with {len(self):,} played"
        return f"<Run of {self.plan.schema.name}: {self.plan.size}{state}>"

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game. It is built, and read from a stored run, only when asked for."""
        plan = self.plan
        counts = _plain_counts(plan.schema.game_counts)
        bots = [f"bot_{seat}" for seat in range(max(len(cell.lineup) for cell in plan.cells))]
        faction, parts = plan.schema.faction, []
        sides = [f"{faction}_{seat}" for seat in range(len(bots) if faction else 0)]
        for cell, deals, batch in self._read(
            lambda cell: ["winner", "end", *counts, *sides[: len(cell.lineup)]]
        ):
            part: _Part = {"game_id": cell.first_id + deals, "deal": deals}
            part |= plan.labels(cell.setting)
            part |= dict.fromkeys(bots) | dict(zip(bots, cell.lineup, strict=False))
            for seat, name in enumerate(sides):
                is_seated = seat < len(cell.lineup)
                part[name] = (
                    batch.factions(faction, seat) if is_seated else np.full(len(deals), None)
                )
            part |= {name: _whole(batch.columns[name]) for name in ("winner", *counts)}
            parts.append(part | {"end": np.array(batch.ends, object)[batch.columns["end"]]})
        names = ["game_id", *plan.varied, "deal", *bots, *sides, "winner", "end", *counts]
        table = _joined(parts, names)
        table["winner"] = table["winner"].astype("Int64").mask(table["winner"] < 0)
        return table

    @cached_property
    def seats(self) -> pd.DataFrame:
        """A row for each seat of each game."""
        schema = self.plan.schema
        counts = [
            one for one in _plain_counts(schema.seat_counts) if one not in schema.faction_counts
        ]
        counts = [*schema.faction_counts[:1], *counts]

        def columns(cell: Cell, names: list[str]) -> list[str]:
            return [f"{name}_{seat}" for name in names for seat in range(len(cell.lineup))]

        parts = []
        for cell, deals, batch in self._read(lambda cell: ["winner", *columns(cell, counts)]):
            seats = np.tile(np.arange(len(cell.lineup)), len(deals))
            part: _Part = {
                "game_id": np.repeat(cell.first_id + deals, len(cell.lineup)),
                "seat": seats,
                "bot": np.array(cell.lineup, object)[seats],
                "won": is_among(np.repeat(batch.columns["winner"], len(cell.lineup)), seats),
            }
            for name in counts:
                by_seat = [
                    batch.factions(name, seat)
                    if name == schema.faction
                    else _whole(batch.columns[column])
                    for seat, column in enumerate(columns(cell, [name]))
                ]
                part[name] = np.stack(by_seat, 1).ravel()
            parts.append(part)
        return _joined(parts, ["game_id", "seat", "bot", "won", *counts])

    def _read(self, columns: Callable[[Cell], list[str]]) -> Iterator[tuple[Cell, Any, Batch]]:
        for cell in self._in_order(self.plan.cells):
            for block in self.blocks[cell.first_id]:
                deals = np.arange(block.deals.start, block.deals.stop)
                yield cell, deals, block.read(columns(cell))

    def _in_order(self, cells: Iterable[Cell]) -> list[Cell]:
        """One that does not depend on how the grid was written."""
        shown = [tuple(map(order_of, setting.values())) for setting in self.plan.settings]
        return sorted(cells, key=lambda cell: (shown[cell.setting], cell.lineup))

    def moves(self, deals: int = 200, *, using: Using = ()) -> pd.DataFrame:
        """A row for each move of some games, which are played again and checked against their rows.

        Args:
            deals: How many of each line-up's games, at each setting, from the first.
            using: Your own bots or game, which a loaded run does not hold.
        """
        return moves_table(self.plan, self.samples(self.plan.cells, deals, using))

    def samples(self, cells: Collection[Cell], deals: int, using: Using) -> Iterator[Sample]:
        """The first deals of these cells, played again."""
        deals = whole("deals", deals, 1, MAX_DEALS)
        for cell in self._in_order(cells):
            for block in first_deals(self.blocks[cell.first_id], deals):
                yield self._sample(cell, block, using)

    def code_of(self, cell: Cell, using: Using) -> tuple[Rulebook, Setting, list[Bot]]:
        game, bots = same_code(self.plan, cell, self.experiment, using)
        return game, setting_for(game, self.plan.settings[cell.setting]), bots

    def _sample(self, cell: Cell, block: Block, using: Using) -> Sample:
        return replay_block(self.plan, cell, block, self.experiment, using, self.folder)

    def replay(self, game_id: SupportsInt | str, *, using: Using = ()) -> Replay:
        """Play one game again, and check it against its row. It prints as a transcript.

        Args:
            game_id: From the column of that name.
            using: Your own bots or game, which a loaded run does not hold.
        """
        try:
            number = int(game_id.removesuffix(".0") if isinstance(game_id, str) else game_id)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"A game_id is a whole number, not {brief(game_id)}.") from None
        for cell in self.plan.cells:
            deal = number - cell.first_id
            for block in self.blocks[cell.first_id]:
                if deal in block.deals:
                    row = block.read().row(deal - block.deals.start)
                    return self._replay(cell, deal, row, using)
        ids = (block.first_id + block.deals.start for own in self.blocks.values() for block in own)
        example = min(ids, default=None)
        hint = f" Take one from its game_id column, such as {example}." if example else ""
        raise InputError(f"This run has no game {number}.{hint}")

    def _replay(self, cell: Cell, deal: int, row: dict[str, Any], using: Using) -> Replay:
        return replay_game(self.plan, cell, deal, row, self.experiment, using, self.folder)


def _plain_counts(kinds: dict[str, str]) -> list[str]:
    return [name for name, kind in kinds.items() if kind in ("int", "float", "keyed")]


def _whole(column: np.ndarray | Keyed) -> np.ndarray:
    return column.totals() if isinstance(column, Keyed) else column


def _joined(parts: list[_Part], names: list[str]) -> pd.DataFrame:
    if not parts:
        return pd.DataFrame(columns=names)
    owner = np.repeat(np.arange(len(parts)), [len(part["game_id"]) for part in parts])
    columns = {}
    for name in names:
        values = [part[name] for part in parts]
        if isinstance(values[0], np.ndarray):
            columns[name] = np.concatenate(values)
        else:
            columns[name] = pd.Series(values).array.take(owner)
    return pd.DataFrame(columns, copy=False)
