"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import layout, limits


def read_workbook(path: Path, read: Read) -> pd.DataFrame:
    try:
        _check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        rows = _rows(book, _sheet_name(book, read.sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"it is not a workbook that can be read ({error}). "
            "Save it again without a password, or unpack it if it is a zip archive."
        ) from error
    at = layout.find_header(rows, read)
    body = [[_as_shown(cell) for cell in row] for row in rows[at + 1 :] if _filled(row)]
    columns = np.array(body, dtype=object).reshape(len(body), len(rows[at])).T
    return layout.table_of(rows[at], list(columns), read)


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), workbook=True)
        # calamine fills the whole rectangle, so one stray cell far away could exhaust the memory.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
                if corner:
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                    limits.check_shape(int(corner[2]), width, workbook=True)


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
    tops = {name: _rows(book, name, layout.TOP_ROWS) for name in visible}
    tables = [name for name, top in tops.items() if sum(_filled(row) > 1 for row in top) > 2]
    tables = tables or [name for name, top in tops.items() if top]
    if not tables:
        raise InputError("it is empty.")
    if len(tables) > 1:
        raise InputError(f"the sheets {_listed(tables)} each hold a table. Set `read.sheet`.")
    return tables[0]


def _rows(book: CalamineWorkbook, name: str, most: int | None = None) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=most)


def _filled(row: list[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _as_shown(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _listed(sheets: list[str]) -> str:
    return names.in_words(map(repr, sheets))
