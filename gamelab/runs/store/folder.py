"""A run's folder: a manifest, and Parquet shards that appear whole or not at all."""

import itertools
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gamelab.inputs.errors import InputError
from gamelab.inputs.files import write_whole
from gamelab.runs.blocks import Audit, Block, HeldBlock, joined
from gamelab.runs.plan import Plan
from gamelab.runs.store import manifest, shards

_SHARD_ROWS = 65_536
_SHARD_CELLS = 64

_UNSOUND = "damaged, a copy, or from another run"


def scan(folder: Path, plan: Plan) -> tuple[list[Block], list[Path]]:
    """The blocks of the sound shards, and the shards that are not sound."""
    cells = {cell.first_id: cell for cell in plan.cells}
    held: dict[int, list[range]] = defaultdict(list)
    blocks: list[Block] = []
    damaged = []
    for path in sorted((folder / "games").glob("[!.]*.parquet")):
        found = shards.blocks_in(path, plan, cells, verify=True)
        repeated = any(
            block.deals.start < deals.stop and deals.start < block.deals.stop
            for block in found
            for deals in held[block.first_id]
        )
        if not found or repeated:
            damaged.append(path)
            continue
        for block in found:
            held[block.first_id].append(block.deals)
        blocks += found
    return blocks, damaged


def open_folder(folder: Path) -> tuple[Plan, list[Block]]:
    plan = manifest.read(folder)
    blocks, damaged = scan(folder, plan)
    if damaged:
        warnings.warn(
            f"Left out of {folder} as {_UNSOUND}: {_listed(damaged)}. "
            "The same sweep will set that aside, and play any games that are missing.",
            stacklevel=3,
        )
    return plan, blocks


class RunWriter:
    """Adds blocks to a folder that it has locked."""

    def __init__(self, folder: Path, plan: Plan, audit: Audit) -> None:
        plan, self.saved, damaged = _inherited(folder, plan, audit)
        self._folder, self.plan, self._inherited = folder, plan, len(self.saved)
        self._cells = {cell.first_id: cell for cell in plan.cells}
        self._opened = self._flushed = time.monotonic()
        self.waiting: list[HeldBlock] = []
        self._rows, self._waiting_cells = 0, set[int]()
        self._store_manifest()
        (folder / "games").mkdir(exist_ok=True)
        for left_over in (folder / "games").glob(".*.tmp"):
            left_over.unlink()
        _set_aside(damaged, folder / "damaged")

    def _store_manifest(self) -> None:
        text, path = manifest.encode(self.plan), self._folder / manifest.NAME
        if not path.exists() or path.read_bytes() != text:
            _store(path, text)
        self._stored = deepcopy(self.plan.schema), dict(self.plan.strength)

    def add(self, block: HeldBlock) -> None:
        self.waiting.append(block)
        now = time.monotonic()
        # A kill costs a second or so of a short run, and a long one is not cut into tiny files.
        due = now - self._flushed > min(max((now - self._opened) / 50, 1), 30)
        self._rows += len(block.deals)
        self._waiting_cells.add(block.first_id)
        if due or self._rows >= _SHARD_ROWS or len(self._waiting_cells) >= _SHARD_CELLS:
            self.flush()

    def take_back(self) -> None:
        """All that it has been given."""
        added: Any = self.saved[self._inherited :]
        for path in {block.path for block in added}:
            path.unlink()
        del self.saved[self._inherited :]
        self.waiting, self._rows, self._waiting_cells = [], 0, set()

    def flush(self) -> None:
        if (self.plan.schema, self.plan.strength) != self._stored:
            self._store_manifest()
        if self.waiting:
            name, data = shards.encode(self.plan, self._cells, joined(self.waiting))
            path = self._folder / "games" / name
            _store(path, data)
            self.waiting, self._rows, self._waiting_cells = [], 0, set()
            self.saved += shards.blocks_in(path, self.plan, self._cells, verify=False)
        self._flushed = time.monotonic()


@contextmanager
def writing(folder: Path, plan: Plan, audit: Audit) -> Iterator[RunWriter]:
    """Open a new folder, or one whose run `plan` repeats or extends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _refuse_other_files(folder)
        lock = FileLock(folder / ".lock")
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another sweep is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot store a run in {folder}: {error.strerror}.") from None
    try:
        yield RunWriter(folder, plan, audit)
    finally:
        lock.release()


def _refuse_other_files(folder: Path) -> None:
    """Done before the lock is taken, so that a stranger's folder gains nothing."""
    others = [path for path in folder.iterdir() if not path.name.startswith(".")]
    if (folder / manifest.NAME).exists():
        manifest.read(folder)
    elif others and not any(folder.glob("games/*.parquet")):
        raise InputError(
            f"{folder} is not empty ({_listed(others)}) and has no {manifest.NAME}. "
            "Choose a new folder."
        )


def _inherited(folder: Path, plan: Plan, audit: Audit) -> tuple[Plan, list[Block], list[Path]]:
    """The plan to record, and the folder's blocks and unsound shards; or a refusal."""
    if not (folder / manifest.NAME).exists():
        blocks, damaged = scan(folder, plan)
        if damaged:
            raise InputError(
                f"{folder} has no {manifest.NAME}, and games that are damaged or not of this "
                f"experiment ({_listed(damaged)}). Nothing was changed; choose another folder."
            )
        _pass(audit, folder, blocks, False)
        return plan, blocks, []
    old = manifest.read(folder)
    blocks, damaged = scan(folder, old)
    if blocks and plan.schema.shares_wins:  # the audit checks that a count that one lacks was 0
        old.schema.adopt_counts(plan.schema)
        plan.schema.adopt_counts(old.schema)
    if cause := manifest.difference(old, blocks, plan):
        raise InputError(
            f"{folder} holds another experiment: {cause}. A stored run can only gain deals, "
            "knob values or bots. Nothing was changed; choose another folder."
        )
    plan, changed = manifest.carried(old, blocks, plan)
    if damaged:  # some may be sound games that an older copy of the manifest does not list
        blocks, damaged = scan(folder, plan)
    _pass(audit, folder, blocks, changed)
    if not changed:  # or the learner's rivals may have changed too
        plan.strength.update(manifest.strength_kept(old, blocks, plan))
    kept = replace(plan, title=plan.title or old.title, files=_with_earlier(plan.files, old.files))
    return kept, blocks, damaged


def _pass(audit: Audit, folder: Path, blocks: list[Block], whole: bool) -> None:
    if cause := audit(blocks, whole):
        raise InputError(
            f"{folder} holds games that this code does not play: {cause}. A bot, the rules or "
            "their data has changed, or takes luck from outside its rng. Nothing was changed; "
            "choose another folder."
        )


def _with_earlier(files: dict[str, str], earlier: dict[str, str]) -> dict[str, str]:
    """Every text that has gone into the run. One that is replaced becomes `experiment 1`."""
    merged = earlier | files
    for what, text in earlier.items():
        if text not in merged.values():
            merged[next(n for i in itertools.count(1) if (n := f"{what} {i}") not in merged)] = text
    return merged


def _set_aside(paths: list[Path], folder: Path) -> None:
    for path in paths:
        folder.mkdir(exist_ok=True)
        names = itertools.chain([path.name], (f"{n}-{path.name}" for n in itertools.count(2)))
        path.rename(next(folder / name for name in names if not (folder / name).exists()))
    if paths:
        warnings.warn(
            f"Moved to {folder} as {_UNSOUND}: {_listed(paths)}. Any missing games are replayed.",
            stacklevel=2,
        )


def _store(path: Path, data: bytes) -> None:
    try:
        write_whole(path, data)
    except OSError as error:
        raise OSError(
            error.errno,
            f"Cannot write to {path.parent}: {error.strerror}. What was stored is safe. "
            "Put that right, and the same sweep will resume.",
        ) from None


def _listed(paths: list[Path]) -> str:
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return ", ".join(path.name for path in paths[:3]) + more
