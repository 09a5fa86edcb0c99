"""The cells of .xlsx and .ods files, with what their values alone do not show."""

import io
import warnings
import zipfile
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import InputError
from gamelab.inputs.files import MAX_FILE_BYTES, read_bytes

Place = tuple[int, int]  # a row from 1, as the spreadsheet numbers it, and a column from 0


@dataclass
class Worksheet:
    cells: dict[Place, str] = field(default_factory=dict)  # those that hold anything
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    hidden: set[int] = field(default_factory=set)  # rows
    unsaved: set[Place] = field(default_factory=set)  # formulas with no saved value


def read_workbook(path: Path) -> dict[str, Worksheet]:
    raw = io.BytesIO(read_bytes(path))
    try:
        return _ods(raw) if "content.xml" in zipfile.ZipFile(raw).namelist() else _xlsx(raw)
    except Exception as error:  # a damaged archive can fail in any way
        raise InputError(f"Cannot read {path} as .xlsx or .ods: {error}") from None


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _xlsx(raw: io.BytesIO) -> dict[str, Worksheet]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about what saving it would lose
        values, formulas = (openpyxl.load_workbook(raw, data_only=one) for one in (True, False))
    # XlsxWriter saves 0 for every formula, and asks the spreadsheet to work them out.
    archive = zipfile.ZipFile(raw)
    books = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    stand_ins = (None, 0) if any(b'fullCalcOnLoad="1"' in book for book in books) else (None,)
    found = {}
    for source in values.worksheets:
        sheet = found[source.title] = Worksheet()
        # Its public ways through the cells would make every empty one, and there can be billions.
        for (row, column), cell in source._cells.items():  # noqa: SLF001
            if cell.value not in (None, ""):
                sheet.cells[row, column - 1] = _text(cell.value)
            is_formula = formulas[source.title].cell(row, column).data_type == "f"
            if is_formula and cell.value in stand_ins and cell.data_type == "n":
                sheet.unsaved.add((row, column - 1))
        sheet.merged = [
            (range(one.min_row, one.max_row + 1), range(one.min_col - 1, one.max_col))
            for one in source.merged_cells.ranges
        ]
        sheet.hidden = {row for row, look in source.row_dimensions.items() if look.hidden}
    return found


def _ods(raw: io.BytesIO) -> dict[str, Worksheet]:
    from odf import opendocument, table

    found = {}
    for source in opendocument.load(raw).getElementsByType(table.Table):
        sheet = found[source.getAttribute("name")] = Worksheet()
        rows = range(1, 1)
        for line in source.getElementsByType(table.TableRow):
            rows = range(
                rows.stop, rows.stop + int(_attributes(line).get("number-rows-repeated", 1))
            )
            _add_ods_row(sheet, line, rows)
    return found


def _attributes(element: Any) -> dict[str, str]:
    """Less LibreOffice's own, which share their names with the standard's."""
    return {name: value for (space, name), value in element.attributes.items() if "oasis" in space}


def _add_ods_row(sheet: Worksheet, line: Any, rows: range) -> None:
    columns = range(0)
    for cell in (one for one in line.childNodes if one.tagName.endswith("table-cell")):
        given = _attributes(cell)
        columns = range(columns.stop, columns.stop + int(given.get("number-columns-repeated", 1)))
        if "covered" in cell.tagName:  # by a merged cell, so nobody sees what it holds
            continue
        down, across = (int(given.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down * across > 1:
            sheet.merged.append(
                (range(rows[0], rows[0] + down), range(columns[0], columns[0] + across))
            )
        if (text := _ods_text(cell, given)) or (text is None and "formula" in given):
            if len(sheet.cells) + len(rows) * len(columns) > MAX_FILE_BYTES // 2:
                raise ValueError("it has too many cells.")
            sheet.cells |= dict.fromkeys(product(rows, columns), text or "0")
            sheet.unsaved.update(() if text else product(rows, columns))
            if _attributes(line).get("visibility", "visible") != "visible":
                sheet.hidden.update(rows)


def _ods_text(cell: Any, given: dict[str, str]) -> str | None:
    from odf.teletype import extractText

    paragraphs = [extractText(one) for one in cell.childNodes if one.tagName == "text:p"]
    shown = "\n".join(paragraphs)
    if "formula" in given and shown.startswith(("#", "Err:")) and shown.strip("#"):
        return shown  # an error, whose value may be saved as 0
    match given.get("value-type"):
        case "float" | "percentage" | "currency" if given.get("value"):
            return _text(float(given["value"]))
        case "boolean":
            return str(given.get("boolean-value", shown).lower() in ("true", "1"))
        case "date":
            return f"{given['date-value'].replace('T', ' ')} 00:00:00"[:19]
    return shown if paragraphs else given.get("string-value")
