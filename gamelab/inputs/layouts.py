"""What people put round a table: a second row of headers, and a tally at its side."""

from collections import Counter
from itertools import zip_longest

from gamelab.inputs.numbers import is_number

Cells = list[str]  # of one line, less the empty ones at its end

_COUNTED = {"count", "total", "copies", "qty", "quantity", "#"}


def _repeats(cells: Cells) -> set[str]:
    return {cell for cell, count in Counter(map(str.lower, cells)).items() if cell and count > 1}


def is_over(upper: Cells, header: Cells) -> bool:
    """Whether the line above a header has names that it needs, and so is no title."""
    fills = any(one and not own for one, own in zip_longest(upper, header))
    is_needed = _repeats(header) or (fills and sum(map(bool, upper)) > 1)
    return bool(is_needed) and not _repeats(joined(upper, header))


def is_under(header: Cells, lower: Cells) -> bool:
    """Whether the line below a header divides some of its columns, and so is no row."""
    first = next(place for place, cell in enumerate(header) if cell)
    pairs = list(zip_longest(header, lower))
    divides = any(
        all(pairs[place - 1]) and pairs[place][1] and not pairs[place][0]
        for place in range(1, len(pairs))
    )
    return divides and not pairs[first][1]


def joined(upper: Cells, lower: Cells) -> Cells:
    """A lower name stands alone, unless it is a number or is used twice: `Costs wood`."""
    names, group, repeats = [], "", _repeats(lower)
    for above, own in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        is_unclear = own.lower() in repeats or is_number(own)
        names.append(f"{group} {own}".strip() if is_unclear else own or above)
    return names


def table_width(header: Cells, body: list[Cells]) -> int | None:
    """The place of an empty column that has a tally beyond it, and not more of the table."""
    filled = {place for cells in (header, *body) for place, cell in enumerate(cells) if cell}
    for gap in (place for place in range(min(filled), max(filled)) if place not in filled):
        names = [cell.lower() for cell in header[gap:] if cell]
        own, beside = (
            [at for at, cells in enumerate(body) if any(cells[part])]
            for part in (slice(gap), slice(gap, None))
        )
        is_short = len(names) > 1 and beside[-1:] < own[-1:] and not _COUNTED.isdisjoint(names[1:])
        clashes = {*names} & {cell.lower() for cell in header[:gap]}
        if not names or clashes or is_short or (len(names) > 1 and beside[-1:] > own[-1:]):
            return gap
    return None
