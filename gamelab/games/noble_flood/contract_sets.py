"""Reading a set of contracts: by name, from a file, from a list or from a table of scores."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.knobs import Content, digest
from gamelab.engine.table import Data
from gamelab.games.noble_flood.contracts import (
    DESCRIPTION,
    MAX_POINTS,
    OPTIONAL,
    Contract,
    read_contract,
    worded,
)
from gamelab.inputs.errors import InputError, brief, caution, unknown, whole
from gamelab.inputs.files import bundled, locate
from gamelab.inputs.tables import Row, read_table

MAX_CONTRACTS = 128
UNSCORED = 5  # the points of a new contract that has none yet

_FOLDER = bundled("data") / "contracts"
_PUBLISHED = ("base", "moved")
_NAME = re.compile(r"[^\s,/]{1,60}")
_SCORED = (
    *("chance", "low", "high", "penalty", "flag", "measured_under", "lineup", "penalty_knob"),
    *("players", "hand_size", "placement", "wildcard", "top_number", "decks", "map_size"),
    *("row_per_player", "contracts", "protocol", "published_points"),
    *("min_rounds", "reshuffle", "severity", "flag_rank", "present_points", "verdict"),
)
_MEANT = {"name": "display_name", "title": "display_name", "text": "wording", "total": "sum"}

Known = Mapping[str, Contract]


def read_set(value: object, folder: Path | None = None) -> Content:
    """The value of the knob `contracts`."""
    if hasattr(value, "columns"):
        contracts = from_scores(value)
        label = "scored-" + digest(_as_data(contracts))[:6]
    else:
        items = [value] if isinstance(value, str | Path) else value
        if isinstance(items, str | bytes | Mapping | set) or not isinstance(items, Iterable):
            raise InputError(
                "contracts must be a set's name, a file, a list of ids or a table from "
                f"score_contracts, not {brief(value)}."
            )
        parts = [_read_part(item, folder) for item in items]
        # A later one takes the place of an earlier one with its id, so a file can amend a set.
        contracts = list({one.id.lower(): one for _, part in parts for one in part}.values())
        label = "/".join(name for name, _ in parts)
        if len(parts) > 1 and len(label) > 40:
            label = f"{parts[0][0]}/+{len(parts) - 1}-{digest(label)[:4]}"
    if not 0 < len(contracts) <= MAX_CONTRACTS:
        raise InputError(f"A set has 1 to {MAX_CONTRACTS} contracts, not {len(contracts)}.")
    return Content(label, _as_data(contracts))


def _as_data(contracts: Iterable[Contract]) -> list[Data]:
    """Game ids come of this, so it leaves out the display names that `contracts_in` can restore."""
    known = built_in()
    return [
        (replace(c, display_name="") if c.display_name == _usual_name(c, known) else c).cells()
        for c in contracts
    ]


def _usual_name(contract: Contract, known: Known) -> str:
    return known[contract.id].display_name if known.get(contract.id) == contract else ""


@lru_cache(maxsize=64)
def contracts_in(content: Content) -> tuple[Contract, ...]:
    read, known = (read_contract(r["contract"], r["points"], r) for r in content.data), built_in()
    return tuple(replace(c, display_name=c.display_name or _usual_name(c, known)) for c in read)


def published() -> dict[str, Contract]:
    """The contracts that the designer scored, at those points."""
    return {c.id: c for name in _PUBLISHED for c in _bundled_set(name)}


def built_in() -> dict[str, Contract]:
    return {c.id: c for c in _bundled_set("retired")} | published()


def from_scores(table: Any) -> list[Contract]:
    """The contracts of a DataFrame. One from `score_contracts` remembers their descriptions."""
    if "contract" not in table.columns:
        raise InputError("A table of contracts needs the column contract, and may have points.")
    if len(twice := table["contract"][table["contract"].duplicated()]):
        raise InputError(
            f"The table lists {twice.iloc[0]} more than once. Keep the rows of one setting and "
            "line-up, or pool them in score_contracts."
        )
    if "chance" not in table.columns:
        _check_header([str(name) for name in table.columns], "The table of contracts")
    return each_scored(table)


def each_scored(table: Any) -> list[Contract]:
    """A contract for each row of a table of scores, which may cover several sets."""
    sets = {
        label: {c.id: c for c in contracts_in(Content(label, data))}
        for label, data in json.loads(table.attrs.get("contract_sets", "{}")).items()
    }
    known = built_in() | {name: c for part in sets.values() for name, c in part.items()}
    contracts = []
    for cells in table.astype(object).where(table.notna(), "").to_dict("records"):
        texts = {str(column): str(cell) for column, cell in cells.items()}
        row = Row(f"The table's row for {cells['contract']}", texts, ".")
        contracts.append(_read_row(row, known | sets.get(row["contracts"], {})))
    return contracts


def _bundled_set(name: str) -> list[Contract]:
    path = _FOLDER / f"{name}.csv"
    return _read_bundled(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _read_bundled(path: Path, edited: int) -> list[Contract]:
    if path.stem in _PUBLISHED:
        return _read_file(path, {})
    return _read_file(path, published() if path.stem == "retired" else built_in())


def _read_part(item: object, folder: Path | None) -> tuple[str, list[Contract]]:
    if not isinstance(item, str | Path):
        raise InputError(f"A list of contracts holds ids, sets and files, not {brief(item)}.")
    sets = {path.stem.lower(): path.stem for path in sorted(_FOLDER.glob("*.csv"))}
    word, known = str(item).strip().lower(), built_in()
    if isinstance(item, str):
        if word == "all":
            return word, list(published().values())
        if word in sets:
            return word, _bundled_set(sets[word])
        if word in known:
            return word, [known[word]]
        if not re.search(r"[./\\]", word):
            raise unknown("contract or set", item, ["all", *sets, *known])
    return Path(item).stem, _read_file(locate(item, folder), known)


def _read_file(path: Path, known: Known) -> list[Contract]:
    try:
        rows = read_table(path, required=["contract"])
    except InputError as error:
        try:
            rows = read_table(path, required=["id"])
        except InputError:
            raise error from None
    if not 0 < len(rows) <= MAX_CONTRACTS:
        raise InputError(f"{path.name} must list 1 to {MAX_CONTRACTS} contracts, not {len(rows)}.")
    _check_header(rows[0].cells, path.name)
    contracts: dict[str, Contract] = {}
    for row in rows:
        contract = _read_row(row, known)
        if contract.id in contracts:
            raise row.error(f"{contract.id} is listed twice.")
        contracts[contract.id] = contract
    return list(contracts.values())


def _check_header(header: Collection[str], source: str) -> None:
    """A column that nearly spells a missing one is a slip. Any other is passed over aloud."""
    missing = [name for name in ("points", *DESCRIPTION) if name not in header]
    used = ("points", "published_points", *DESCRIPTION, *OPTIONAL)
    others = [name for name in header if name not in used]
    for name in others:
        for meant in get_close_matches(name, missing, n=1, cutoff=0.65):
            raise InputError(f"{source}: its header has {name!r}. Did you mean {meant!r}?")
    # A table of scores has columns for its figures, and for whatever its run varied.
    known: tuple[str, ...] = ("contract", "id", "note", "notes")
    known += _SCORED if "chance" in header else ()
    if unused := [name for name in others if name not in known and "." not in name]:
        hints = "".join(
            f" Did you mean {meant!r}?"
            for name in unused
            for meant in get_close_matches(_MEANT.get(name, name), OPTIONAL, n=1, cutoff=0.7)
            if meant not in header
        )
        caution(
            f"{source}: contracts have no {', '.join(unused)}, so that is not used in play.{hints}"
        )


def _read_row(row: Row, known: Known) -> Contract:
    name = (row["contract"] or row["id"]).lower()
    number = row.number("points") if row["points"] else None
    try:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"a contract's name is one word of up to 60 letters, with no comma or slash, "
                f"not {brief(name)}."
            )
        points = None if number is None else whole("points", number, 1, MAX_POINTS)
        if any(row[column] for column in (*DESCRIPTION, "sum")):
            return read_contract(name, points or UNSCORED, row.cells)
        if name not in known:
            near = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, known, n=1))
            raise InputError(f"{name} is not built in, so it needs the column cards.{near}")
        return worded(replace(known[name], points=points or known[name].points), row.cells)
    except InputError as error:
        raise row.error(error) from None
