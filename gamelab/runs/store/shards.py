"""A stored run's Parquet files. Each holds some blocks, a row group apiece."""

import json
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gamelab.engine.batch import Batch, column_kinds, narrowed, never_counted
from gamelab.engine.keyed import Keyed
from gamelab.engine.knobs import Content, label
from gamelab.engine.state import NOBODY, is_among
from gamelab.inputs.errors import InputError
from gamelab.runs.blocks import HeldBlock
from gamelab.runs.plan import Cell, Plan

_INDEX = b"gamelab.blocks"
_MOST_KEPT = 200_000_000  # bytes
_TEXT = pa.dictionary(pa.int32(), pa.string())
_TYPES = {
    "int": pa.int64(),
    "bits": pa.int64(),
    "float": pa.float64(),
    "tally": pa.list_(pa.field("element", pa.int32(), nullable=False)),
    # A key's values may be text or numbers, so a label is kept as JSON: ["Forge", 3].
    "keyed": pa.list_(pa.struct({"keys": pa.string(), "amount": pa.float64()})),
}
_SEATS = pa.list_(pa.int64())
_KNOB_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: _TEXT}


def _knobs(plan: Plan) -> list[str]:
    return [name for name in plan.settings[0] if name not in plan.unstored]


def _knob_type(plan: Plan, name: str) -> pa.DataType:
    whole = plan.settings[0].get(name.partition(".")[0]) if "." in name else None
    if whole is None:
        return _KNOB_TYPES[type(label(plan.settings[0][name]))]
    kinds = {type(one[name]) for one in plan.settings if one[name] is not None}
    # A sheet's whole number may be given a fraction when the run is extended.
    if kinds <= {int, float} and (isinstance(whole, Content) or kinds != {int}):
        return _KNOB_TYPES[float]
    return _KNOB_TYPES[kinds.pop() if len(kinds) == 1 else str]


def _winners_column(plan: Plan) -> str:
    """A knob or count that has the name already keeps it."""
    taken, name = {*plan.settings[0], *plan.schema.game_counts}, "winners"
    while name in taken:
        name += "_"
    return name


def _arrow_schema(plan: Plan, shared: bool) -> pa.Schema:
    """Every shard has every knob and the game's most seats, so that extending changes no column."""
    seats = plan.schema.max_seats
    return pa.schema(
        {"game_id": pa.int64()}
        | {name: _knob_type(plan, name) for name in _knobs(plan)}
        | {"deal": pa.int64()}
        | {f"bot_{seat}": _TEXT for seat in range(seats)}
        | {name: _TYPES[kind] for name, kind in column_kinds(plan.schema, seats).items()}
        | {"end": _TEXT}
        | ({_winners_column(plan): _SEATS} if shared or plan.schema.shares_wins else {})
    )


def encode(plan: Plan, cells: dict[int, Cell], blocks: list[HeldBlock]) -> tuple[str, pa.Buffer]:
    """A shard's name and bytes. The name ends in their checksum."""
    index = [
        {"first_id": block.first_id, "deals": [block.deals.start, block.deals.stop]}
        | {"stamp": plan.version_hash(cells[block.first_id])}
        for block in blocks
    ]
    # Even a run that was begun without the column must not lose a shared win.
    shared = any((block.batch.columns["winner"] < NOBODY).any() for block in blocks)
    layout = _arrow_schema(plan, shared).with_metadata({_INDEX: json.dumps(index)})
    sink = pa.BufferOutputStream()
    with writer_for(sink, layout, _knobs(plan)) as writer:
        for block in blocks:
            writer.write_table(_table(plan, cells[block.first_id], block, layout))
    data = sink.getvalue()
    return f"{blocks[0].first_id + blocks[0].deals.start}-{zlib.crc32(data):08x}.parquet", data


def writer_for(sink: pa.NativeFile, layout: pa.Schema, knobs: list[str]) -> pq.ParquetWriter:
    # Differences take half as long to write as a dictionary, and tallies are most of the work.
    counters = [one.name for one in layout if one.type == pa.int64()]
    counters += [f"{one.name}.list.element" for one in layout if one.type == _TYPES["tally"]]
    keyed = [one.name for one in layout if one.type == _TYPES["keyed"]]
    repeated = [f"{name}.list.element.{part}" for name in keyed for part in ("keys", "amount")]
    return pq.ParquetWriter(
        sink,
        layout,
        compression="zstd",
        use_dictionary=[name for name in layout.names if name not in counters] + repeated,
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        write_statistics=["game_id", *knobs],
        write_page_checksum=True,
        write_batch_size=2**16,
    )


def _table(plan: Plan, cell: Cell, block: HeldBlock, layout: pa.Schema) -> pa.Table:
    rows, columns = len(block.deals), block.read().columns
    deals = np.arange(block.deals.start, block.deals.stop)
    knobs = plan.settings[cell.setting]
    constants = {name: label(value) for name, value in knobs.items() if value is not None}
    constants |= {f"bot_{seat}": bot for seat, bot in enumerate(cell.lineup)}
    arrays = {
        "game_id": pa.array(cell.first_id + deals),
        "deal": pa.array(deals),
        "winner": pa.array(columns["winner"].astype(np.int64), mask=columns["winner"] < 0),
        "end": pa.DictionaryArray.from_arrays(columns["end"].astype(np.int32), block.batch.ends),
    }
    for one in layout:
        name = one.name
        if name in arrays:
            continue
        if one.type == _SEATS:
            won = is_among(columns["winner"][:, None], np.arange(len(cell.lineup)))
            offsets = np.append(0, won.sum(1).cumsum()).astype(np.int32)
            arrays[name] = pa.ListArray.from_arrays(offsets, won.nonzero()[1], type=_SEATS)
        elif name in constants and one.type == _TEXT:
            arrays[name] = pa.DictionaryArray.from_arrays(
                np.zeros(rows, np.int32), [str(constants[name])]
            )
        elif name in constants:
            arrays[name] = pa.array(np.full(rows, constants[name]), one.type)
        elif name not in columns:
            arrays[name] = pa.nulls(rows, one.type)
        elif isinstance(columns[name], Keyed):
            arrays[name] = _from_keyed(columns[name])
        elif columns[name].ndim == 2:
            offsets = np.arange(rows + 1, dtype=np.int32) * columns[name].shape[1]
            arrays[name] = pa.ListArray.from_arrays(
                offsets, columns[name].astype(np.int32).ravel(), type=one.type
            )
        else:
            arrays[name] = pa.array(columns[name], one.type)
    return pa.table([arrays[one.name] for one in layout], schema=layout)


def _from_keyed(column: Keyed) -> pa.ListArray:
    labels = pa.array([json.dumps(label) for label in column.labels], pa.string())
    parts = labels.take(column.places), pa.array(column.amounts)
    entries = pa.StructArray.from_arrays(parts, fields=list(_TYPES["keyed"].value_type))
    return pa.ListArray.from_arrays(column.starts.astype(np.int32), entries)


def _as_keyed(array: pa.ListArray) -> Keyed:
    texts, amounts = array.flatten().flatten()
    coded = texts.dictionary_encode()
    labels = [tuple(json.loads(text)) for text in coded.dictionary.to_pylist()]
    return Keyed(array.offsets.to_numpy(), coded.indices.to_numpy(), amounts.to_numpy(), labels)


@dataclass(slots=True, eq=False, repr=False)
class StoredBlock:
    first_id: int
    deals: range
    path: Path
    group: int
    plan: Plan
    seats: int
    kept: Batch = field(default_factory=lambda: Batch({}, ()))

    def read(self, columns: Collection[str] | None = None) -> Batch:
        """A small run keeps the columns that have been read. A large one keeps its memory flat."""
        names = list(columns or column_kinds(self.plan.schema, self.seats))
        if self.plan.games * self.plan.bytes_a_game > _MOST_KEPT:
            return self._from_disk(names)
        if missing := [name for name in names if name not in self.kept.columns]:
            new = self._from_disk(missing)
            self.kept = Batch(self.kept.columns | new.columns, new.ends or self.kept.ends)
        return Batch({name: self.kept.columns[name] for name in names}, self.kept.ends)

    def _from_disk(self, names: list[str]) -> Batch:
        winners = _winners_column(self.plan)
        try:
            with pq.ParquetFile(
                self.path, metadata=_footer(self.path), page_checksum_verification=True
            ) as file:
                shared = "winner" in names and winners in file.schema_arrow.names
                columns = [*names, winners] if shared else names
                table = file.read_row_group(self.group, columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"{self.path} has changed since the run was opened ({error}). Load it again."
            ) from None
        batch = Batch({}, ())
        for name in names:
            if name not in table.column_names:  # the count was first met after this was stored
                kind = column_kinds(self.plan.schema, self.seats)[name]
                batch.columns[name] = never_counted(kind, len(table))
                continue
            array = table[name].combine_chunks()
            if name == "end":
                batch.ends, array = tuple(array.dictionary.to_pylist()), array.indices
            elif name == "winner":
                array = array.fill_null(-1)
            if array.type == _TYPES["keyed"]:
                batch.columns[name] = _as_keyed(array)
            elif pa.types.is_list(array.type):
                batch.columns[name] = narrowed(array.flatten().to_numpy()).reshape(len(array), -1)
            else:
                batch.columns[name] = array.to_numpy()
        if shared:
            seats = table[winners].combine_chunks()
            games, each = seats.value_parent_indices().to_numpy(), seats.flatten().to_numpy()
            bits = np.bincount(games, 1 << each, len(seats)).astype(np.int64)
            alone = np.bitwise_count(bits) < 2
            batch.columns["winner"] = np.where(alone, batch.columns["winner"], -bits)
        return batch


@lru_cache(maxsize=64)
def _footer(path: Path) -> pq.FileMetaData:
    return pq.read_metadata(path)


def blocks_in(path: Path, plan: Plan, cells: dict[int, Cell], *, verify: bool) -> list[StoredBlock]:
    """A shard's blocks, or none if it is damaged or belongs to another run."""
    name = re.fullmatch(r"\d+-([0-9a-f]{8})\.parquet", path.name)
    if not name or (verify and zlib.crc32(path.read_bytes()) != int(name[1], 16)):
        return []
    blocks = []
    try:
        for group, entry in enumerate(json.loads(_footer(path).metadata[_INDEX])):
            cell, deals = cells[entry["first_id"]], range(*entry["deals"])
            if entry["stamp"] != plan.version_hash(cell) or deals.stop > plan.deals:
                return []
            blocks.append(StoredBlock(cell.first_id, deals, path, group, plan, len(cell.lineup)))
    except (pa.ArrowException, KeyError, TypeError, ValueError):
        return []
    return blocks
