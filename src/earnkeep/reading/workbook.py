"""Excel and OpenDocument workbooks, through calamine."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import layout, xlsx
from earnkeep.reading.spelling import UNCOMPUTED


def read_workbook(path: Path, read: Read) -> pd.DataFrame:
    try:
        xlsx.check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        name = _sheet_name(book, read.sheet)
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges or []
        except MergedCellsNotSupported:
            sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
        rows = sheet.to_python(skip_empty_area=False)
        uncomputed, percentages = xlsx.beyond_values(path, name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise InputError(
            f"it is not a workbook that can be read ({error}). "
            "Save it again without a password, or unpack it if it is a zip archive."
        ) from error
    for row, column in uncomputed:
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = UNCOMPUTED
    at = layout.find_header(rows, read)
    for first, last in merged:
        _fill(rows, first, last, at)
    header = rows[at] if at >= 0 else [""] * len(rows[0] if rows else [""])
    start = at + 1 + read.skip_rows
    body = [[_as_shown(cell) for cell in row] for row in rows[start:] if _filled(row)]
    columns = np.array(body, dtype=object).reshape(len(body), len(header)).T
    table = layout.table_of(header, list(columns), read)
    named = layout.column_names(header)
    shares = {named[column] for row, column in percentages if row >= start and column < len(named)}
    table.attrs["stored"] = json.dumps({"percentages": sorted(shares)})
    return table


def _fill(
    rows: list[list[Any]], first: tuple[int, int], last: tuple[int, int], header: int
) -> None:
    """A merged cell fills its range, unless it is a title, a name or a note on a row of its own."""
    top, left = first
    if top >= len(rows) or left >= len(rows[top]):
        return
    is_across = top > header and _filled(rows[top]) > 1
    for row in rows[top : last[0] + 1]:
        for column in range(left, min(last[1] + 1, len(row)) if is_across else left + 1):
            row[column] = rows[top][left]


def _sheet_name(book: CalamineWorkbook, asked: str | None) -> str:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if asked is not None:
        known = [sheet.name for sheet in sheets]
        if found := names.find(asked, known):
            return found
        raise InputError(f"`read.sheet`: there is no sheet {asked!r}, only {_listed(known)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(visible) == 1:
        return visible[0]
    tops = {name: _top_rows(book, name) for name in visible}
    tables = [name for name, top in tops.items() if sum(_filled(row) > 1 for row in top) > 2]
    tables = tables or [name for name, top in tops.items() if top]
    if not tables:
        raise InputError("it is empty.")
    if len(tables) > 1:
        raise InputError(f"the sheets {_listed(tables)} each hold a table. Set `read.sheet`.")
    return tables[0]


def _top_rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=layout.TOP_ROWS)


def _filled(row: list[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _as_shown(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _listed(sheets: list[str]) -> str:
    return names.in_words(map(repr, sheets))
