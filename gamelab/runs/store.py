"""A run's folder: a manifest, and Parquet pieces that appear whole or not at all."""

import os
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gamelab.engine.errors import InputError, brief
from gamelab.runs import manifest, pieces
from gamelab.runs.blocks import Block, HeldBlock
from gamelab.runs.plan import Plan

_PIECE_ROWS = 65_536
_PIECE_BLOCKS = 64


def as_folder(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or not str(path).strip():
        raise InputError(f"A run's folder must be a path, not {brief(path)}.")
    return Path(path).expanduser().absolute()


def scan(folder: Path, plan: Plan) -> tuple[list[Block], list[Path]]:
    """The blocks of the sound pieces, and the pieces that are not sound."""
    cells = {cell.first_id: cell for cell in plan.cells}
    held: dict[int, list[range]] = defaultdict(list)
    blocks: list[Block] = []
    damaged = []
    for path in sorted((folder / "games").glob("[!.]*.parquet")):
        found = pieces.blocks_in(path, plan, cells, verify=True)
        repeated = any(
            block.deals.start < deals.stop and deals.start < block.deals.stop
            for block in found
            for deals in held[block.first_id]
        )
        if not found or repeated or any(block.deals.stop > plan.deals for block in found):
            damaged.append(path)
            continue
        for block in found:
            held[block.first_id].append(block.deals)
        blocks += found
    return blocks, damaged


def load(folder: Path) -> tuple[Plan, list[Block]]:
    plan = manifest.read(folder)
    blocks, damaged = scan(folder, plan)
    if damaged:
        warnings.warn(
            f"Left out as damaged: {_listed(damaged)} in {folder}. "
            "Run the same sweep again to replace those games.",
            stacklevel=3,
        )
    return plan, blocks


class Writer:
    """Adds blocks to a folder that it has locked."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        self._cells = {cell.first_id: cell for cell in plan.cells}
        self._opened = self._flushed = time.monotonic()
        self.waiting: list[HeldBlock] = []
        _write_whole(folder / manifest.NAME, manifest.encode(plan))
        (folder / "games").mkdir(exist_ok=True)
        for left_over in (folder / "games").glob(".*.tmp"):
            left_over.unlink()
        self.saved, damaged = scan(folder, plan)
        for path in damaged:
            (folder / "damaged").mkdir(exist_ok=True)
            path.replace(folder / "damaged" / path.name)
        if damaged:
            warnings.warn(
                f"Moved {_listed(damaged)} to {folder / 'damaged'}. Those games are played again.",
                stacklevel=2,
            )

    def add(self, block: HeldBlock) -> None:
        self.waiting.append(block)
        now = time.monotonic()
        # A kill costs a second or so of a short run, and a long one is not cut into tiny files.
        due = now - self._flushed > min(max((now - self._opened) / 50, 1), 30)
        rows = sum(len(block.deals) for block in self.waiting)
        if due or rows >= _PIECE_ROWS or len(self.waiting) >= _PIECE_BLOCKS:
            self.flush()

    def flush(self) -> None:
        if self.waiting:
            name, data = pieces.encode(self._plan, self._cells, self.waiting)
            path = self._folder / "games" / name
            _write_whole(path, data)
            self.waiting = []
            self.saved += pieces.blocks_in(path, self._plan, self._cells, verify=False)
        self._flushed = time.monotonic()


@contextmanager
def writing(folder: Path, plan: Plan) -> Iterator[Writer]:
    """Open a new folder, or one whose run `plan` repeats or extends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _refuse_other_contents(folder, plan)
        lock = FileLock(folder / ".lock")
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another sweep is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot store a run in {folder}: {error.strerror}.") from None
    try:
        _refuse_other_contents(folder, plan)  # again, now that nobody else can be writing
        yield Writer(folder, plan)
    finally:
        lock.release()


def _refuse_other_contents(folder: Path, plan: Plan) -> None:
    if (folder / manifest.NAME).exists():
        if cause := manifest.difference(manifest.read(folder), plan):
            raise InputError(
                f"{folder} holds another experiment: {cause}. A stored run can only gain deals, "
                "knob values or bots. Nothing was changed; choose another folder."
            )
    elif others := [path for path in folder.iterdir() if not path.name.startswith(".")]:
        raise InputError(
            f"{folder} is not empty ({_listed(others)}) and has no {manifest.NAME}. "
            "Choose a new folder."
        )


def _write_whole(path: Path, data: Any) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise OSError(
            error.errno,
            f"Cannot write to {path.parent}: {error.strerror}. What was stored is safe. "
            "Put that right, and the same sweep will resume.",
        ) from None


def _listed(paths: list[Path]) -> str:
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return ", ".join(path.name for path in paths[:3]) + more
