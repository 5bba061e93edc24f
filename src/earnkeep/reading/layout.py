"""Where the table lies among a file's rows: below any title, and above any totals."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading.spelling import as_cell, is_gap, quantity, spell

Column: TypeAlias = np.ndarray | ExtensionArray

TOP_ROWS = 60
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totaal|totale|sum|summe|gesamt(summe|ergebnis)?|average|mean)"
    r"( ?\(.*\))? ?:?",
    re.IGNORECASE,
)


def find_header(rows: Sequence[Sequence[object]], read: Read) -> int:
    """The position of the header among the top rows of a file or sheet."""
    if read.header_row:
        if read.header_row > len(rows) or not any(map(_text, rows[read.header_row - 1])):
            raise InputError(f"`read.header_row` is {read.header_row}, but that row is empty.")
        return read.header_row - 1
    # The left edge of a very wide table tells as much as the whole.
    texts = {i: [_text(cell) for cell in row[:200]] for i, row in enumerate(rows[:TOP_ROWS])}
    filled = {i: sum(map(bool, row)) for i, row in texts.items() if any(row)}
    if not filled:
        raise InputError("it is empty.")

    fullest = max(filled, key=filled.__getitem__)
    if not _has_values(texts[fullest]) and any(
        _has_values(texts[i]) for i in filled if i > fullest
    ):
        return fullest
    usual = statistics.median_high(filled.values())
    # A first column of row labels often has no name.
    header = next(i for i, count in filled.items() if 2 * (count + (not texts[i][0])) > usual)
    _check_has_names([text for text in texts[header] if text], header)
    return header


def column_names(header: Iterable[object]) -> list[str]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(header, start=1):
        name = _text(cell) or f"(column {position})"
        if positions.setdefault(name, position) != position:
            raise InputError(
                f"columns {positions[name]} and {position} are both named {name!r}. Rename one, "
                "or set `read.header_row` if that row is not the header."
            )
    return list(positions)


def table_of(header: Sequence[object], columns: Sequence[Column], read: Read) -> pd.DataFrame:
    """The named columns, less the empty margins and the totals that spreadsheets leave."""
    named = {
        name: column
        for name, cell, column in zip(column_names(header), header, columns, strict=True)
        if _text(cell) or not all(_is_missing(value, read) for value in column)
    }
    rows = len(columns[0])
    while rows > 1 and _is_total(list(named.values()), rows - 1, read):
        rows -= 1
    if rows == 0:
        raise InputError("it has a header but no rows of data.")
    return frame_of({name: column[:rows] for name, column in named.items()}, rows)


def frame_of(columns: Mapping[str, Column], rows: int) -> pd.DataFrame:
    # A copy joins the columns into one block, which pandas prefers, but doubles the memory.
    return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=rows * len(columns) < 5_000_000)


def _text(cell: object) -> str:
    return spell(as_cell(cell))


def _is_missing(cell: object, read: Read) -> bool:
    return _text(cell) in ("", *read.missing)


def _has_values(row: list[str]) -> bool:
    return any(re.match(r"\W*\d", text) or is_gap(text) for text in row)


def _check_has_names(texts: list[str], position: int) -> None:
    are_positions = texts == [str(i) for i in range(len(texts))]
    if not are_positions and all((number := quantity(t)) and not number.unit for t in texts):
        raise InputError(
            f"row {position + 1} holds numbers, not column names. Add a header or set "
            f"`read.separator`; if these are the names, set `read.header_row` to {position + 1}."
        )


def _is_total(columns: list[Column], row: int, read: Read) -> bool:
    """Whether the row starts with a word such as `Total`, which is not a level of its column."""
    filled = [column for column in columns if not _is_missing(column[row], read)]
    labels = next((c for c in filled if not quantity(as_cell(c[row]))), None)
    if labels is None:
        return False
    label = _text(labels[row])
    has_blanks = len(filled) < len(columns)
    is_worded_so = _TOTAL.fullmatch(label) or (has_blanks and label.lower().startswith("total "))
    return bool(is_worded_so) and not (labels[:row] == labels[row]).any()
