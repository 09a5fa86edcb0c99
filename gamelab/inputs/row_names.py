"""Giving each row of a table of cards a name of its own, and leaving out the sums under them."""

import re
from collections import defaultdict
from math import isclose
from typing import Any

from gamelab.inputs.errors import InputError, brief, caution
from gamelab.inputs.named_rows import MAX_COPIES, Columns, is_blank
from gamelab.inputs.numbers import is_number
from gamelab.inputs.tables import Row

TOTAL = re.compile(r"((grand|sub) ?)?(totals?( cards)?|sum|average|mean):?", re.IGNORECASE)


def without_sums(rows: list[Row]) -> list[Row]:
    rows = rows.copy()
    while len(rows) > 1 and _is_sum(rows[-1], rows[:-1]):
        caution(f"{rows.pop().place} is taken for a sum of the rows above, and not used.")
    return rows


def _is_sum(row: Row, above: list[Row]) -> bool:
    """It says so; or it lacks the text that the others have, and its numbers add up."""
    filled = {column: cell for column, cell in row.cells.items() if not is_blank(cell)}
    if words := [cell for cell in filled.values() if not is_number(cell)]:
        has_note = words[0].lower().rstrip(":") == "total"  # `Sum` beside other text is a card
        return len(words) < len(filled) and (has_note or all(map(TOTAL.fullmatch, words)))
    has_names = any(
        all(one[column] and not is_number(one[column]) for one in above)
        for column in row.cells.keys() - filled.keys()
    )
    return has_names and len(above) > 1 and all(_adds_up(row, above, one) for one in filled)


def _adds_up(row: Row, above: list[Row], column: str) -> bool:
    total = sum(one.number(column) for one in above if is_number(one[column]))
    return isclose(total, row.number(column))


def one_row_each(rows: list[Row], key: str, copies: str, columns: Columns) -> dict[str, Any]:
    """A sheet's data. Rows that are alike become copies of one card. It has `names` only where
    the key's column does not give them."""
    data: dict[str, Any] = {"key": key, "copies": copies, "columns": columns}
    if not key:
        return data | {"names": [f"card {number + 1}" for number in range(len(rows))]}
    if len({*columns[key]}) == len(rows):
        return data
    alike, traits = defaultdict(list), [name for name in columns if name != copies]
    for place in range(len(rows)):
        alike[tuple(columns[name][place] for name in traits)].append(place)
    if len(alike) < len(rows):
        data |= _merged(rows, list(alike.values()), copies, columns)
    names = _told_apart(data["columns"], key, traits)
    if len({name.lower() for name in names}) < len(names):
        raise rows[0].error(f"some rows share a {key}, and cannot be told apart. Rename them.")
    return data if names == data["columns"][key] else data | {"names": names}


def _merged(rows: list[Row], alike: list[list[int]], copies: str, columns: Columns) -> Any:
    counts: list[Any] = columns[copies] if copies else [1] * len(rows)
    for places in alike:
        if copies and len(places) > 1:
            first, again = (rows[place].place for place in places[:2])
            caution(f"{again} is the same card as {first}, so their {copies} are added up.")
    totals = [sum(counts[place] or 0 for place in places) for places in alike]
    if max(totals) > MAX_COPIES:
        raise InputError(f"{rows[0].place}: a card has over {MAX_COPIES:,} copies.")
    copies = copies or ("rows" if "copies" in columns else "copies")
    kept = {name: [cells[places[0]] for places in alike] for name, cells in columns.items()}
    return {"copies": copies, "columns": dict(sorted((kept | {copies: totals}).items()))}


def _told_apart(columns: Columns, key: str, traits: list[str]) -> list[str]:
    """A shared name gains the cells that differ: few of them, and short text before numbers."""
    names, sharing = list(map(str, columns[key])), defaultdict(list)
    for place, name in enumerate(names):
        sharing[name].append(place)
    for name, places in sharing.items():
        said = {one: [_said(one, columns[one][place]) for place in places] for one in traits}
        is_text = {one: str in {type(columns[one][place]) for place in places} for one in traits}
        order = sorted(traits, key=lambda one: (not is_text[one], len("".join(said[one]))))
        tags: list[tuple[str, ...]] = [()] * len(places)
        for _ in traits:
            if len({*tags}) < len(tags):
                longer = (
                    [(*tag, cell) for tag, cell in zip(tags, said[one], strict=True)]
                    for one in order
                )
                tags = max(longer, key=lambda tried: len({*tried}))
        for place, tag in zip(places, tags, strict=True):
            names[place] = f"{name} ({', '.join(tag)})" if tag else name
    return names


def _said(column: str, cell: object) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    column = re.sub(r"[\W_]+", " ", column).strip() or column
    return f"no {column}" if cell is None else f"{column} {brief(cell)}"
