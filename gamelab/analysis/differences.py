"""What sets a run's candidates apart, down to the cells of their sheets."""

from typing import Any

from gamelab.analysis.display import labels_prose, spaced, value_text
from gamelab.analysis.names import Names, names_of
from gamelab.engine.knobs import CANDIDATE, Content, Setting, label
from gamelab.runs.plan import Plan

Rows = dict[str, dict[str, Any]]  # a sheet's cells, by the name of their row and then their column


def differences(plan: Plan) -> dict[str, list[str]]:
    """For each candidate, and each file of a varied knob: how it differs from the first."""
    found, names = {}, names_of(plan)
    for column in plan.varied:
        if column == CANDIDATE:
            knobs = [name for name in plan.settings[0] if name not in plan.varied]
        elif isinstance(plan.settings[0][column], Content):
            knobs = [column]
        else:
            continue
        each = {label(one[column]): {k: one[k] for k in knobs} for one in plan.settings}
        (first, before), *others = each.items()
        for name, after in others:
            if changes := _changes(before, after, names):
                ends = labels_prose({column: first}), labels_prose({column: name})
                found["From {} to {}".format(*ends)] = changes
    return found


def _changes(before: Setting, after: Setting, names: Names) -> list[str]:
    found, sheets = [], set[str]()
    for knob in before:  # a sheet comes before the knobs that are its cells
        if knob.partition(".")[0] in sheets:
            continue
        old, new = (_rows(setting, knob, names) for setting in (before, after))
        if old and new:
            sheets.add(knob)
            found += _changed_rows(old, new)
        elif before[knob] != after[knob]:
            found.append(_change(spaced(knob), before[knob], after[knob]))
    return found


def _changed_rows(old: Rows, new: Rows) -> list[str]:
    found = [
        _change(f"{row}'s {spaced(column)}", old[row].get(column), new[row].get(column))
        for row in new
        if row in old
        for column in old[row] | new[row]
        if old[row].get(column) != new[row].get(column)
    ]
    found += [f"{row} added" for row in new if row not in old]
    return found + [f"{row} removed" for row in old if row not in new]


def _change(what: str, old: object, new: object) -> str:
    return f"{what} from {value_text(label(old))} to {value_text(label(new))}"


def _rows(setting: Setting, knob: str, names: Names) -> Rows:
    """As they are played, with any cells that are set as knobs. Nothing, if it is no sheet."""
    data = setting[knob].data if isinstance(setting[knob], Content) else None
    if isinstance(data, list):  # a record for each row, which starts with its id
        return {_name(row, names): {k: v for k, v in row.items() if v != ""} for row in data}
    if not (isinstance(data, dict) and "columns" in data):
        return {}
    columns = data["columns"]
    return {
        row: {
            column: setting.get(f"{knob}.{row}.{column}", cells[place])
            for column, cells in columns.items()
            if place < len(cells)
        }
        for place, row in enumerate(data.get("names") or _row_names(columns, data.get("key")))
    }


def _name(record: dict[str, Any], names: Names) -> str:
    key, own = next(iter(record.items()))
    return names.get(key, {}).get(own, own)


def _row_names(columns: dict[str, list[Any]], key: str | None) -> list[str]:
    """With no key, a column of text that tells the rows apart will do, or else their numbers."""
    size = max(map(len, columns.values()))
    texts = (
        columns[name]
        for name in sorted(columns, key=lambda name: name != "name")
        if len({cell for cell in columns[name] if isinstance(cell, str)}) == size
    )
    cells = columns[key] if key else next(texts, [f"row {n + 1}" for n in range(size)])
    return list(map(str, cells))
