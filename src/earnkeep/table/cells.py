"""From cells as people spell them to columns of numbers, dates or text."""

import re
from collections.abc import Collection
from contextlib import nullcontext, suppress
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.table.dates import as_dates, naive
from earnkeep.table.distinct import Distinct, refusal
from earnkeep.table.layout import Column, column_names, frame_of
from earnkeep.table.numbers import are_codes, as_numbers, marks_shown
from earnkeep.table.plain import plain_numbers
from earnkeep.table.spelling import as_cell, quantity, spell

DEFAULTS = Read()
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def parse_cells(
    cells: pd.DataFrame,
    read: Read = DEFAULTS,
    *,
    as_text: Collection[str] = (),
    wanted: Collection[str] | None = None,
    unwanted: Collection[str] = (),
) -> pd.DataFrame:
    """Every column as float64, naive datetime64 or str, with gaps as NaN or NaT.

    Columns in `as_text` are float64 if every cell is a plain number, and otherwise text. So are
    those in `unwanted`, or not in `wanted`, where a cell would otherwise get them refused.
    """
    header = dict.fromkeys(column_names(cells.columns))
    levelled = set(names.matching(as_text, header))
    needed = set(header if wanted is None else names.matching(wanted, header))
    needed -= set(names.matching(unwanted, header))
    parser = _Parser(cells, read)

    def parse(name: str, column: pd.Series) -> Column:
        if name not in levelled:
            with nullcontext() if name in needed else suppress(InputError):
                return parser.parse(name, column)
        return parser.as_written(name, column)

    columns = {
        name: parse(name, column) for name, (_, column) in zip(header, cells.items(), strict=True)
    }
    return frame_of(columns, len(cells))


def dialect_of(cells: pd.DataFrame, read: Read) -> tuple[str, str]:
    """The separator and decimal mark with which to write more cells beside these."""
    separator = cells.attrs.get("separator")
    if separator not in (";", "\t", "|"):
        return ",", "."
    marks = {read.decimal} if read.decimal else _Parser(cells, read).marks
    # Spreadsheets separate with semicolons where the comma is taken.
    return separator, "," if marks == {","} or (separator == ";" and not marks) else "."


class _Parser:
    def __init__(self, cells: pd.DataFrame, read: Read) -> None:
        self.cells = cells
        self.read = read
        self.separator = cells.attrs.get("separator")
        self.gap_codes = [float(code) for code in read.missing if _PLAIN_NUMBER.fullmatch(code)]

    def parse(self, name: str, column: pd.Series) -> Column:
        if types.is_datetime64_any_dtype(column.dtype):
            return naive(column).to_numpy()
        numbers = _exact_floats(column, self.read)
        if numbers is None:
            distinct = Distinct(name, column, self.read.missing)
            numbers = as_numbers(distinct, self.read.decimal, self._mark_elsewhere)
        if numbers is None:
            dates = as_dates(distinct, self.read.day_first)
            return _as_text(distinct) if dates is None else dates
        if (infinite := np.isinf(numbers)).any():
            row = int(infinite.argmax())
            problem = "is infinite. Correct it, add it to `read.missing`, or `drop` the column."
            raise refusal(name, row, as_cell(column.iloc[row]), problem)
        return self._without_gap_codes(numbers)

    def as_written(self, name: str, column: pd.Series) -> Column:
        numbers = _exact_floats(column, self.read)
        if numbers is None:
            distinct = Distinct(name, column, self.read.missing)
            cells = distinct.counts
            if not all(_PLAIN_NUMBER.fullmatch(spell(cell)) for cell in cells) or are_codes(cells):
                return _as_text(distinct)
            numbers = np.asarray(distinct.spread({cell: float(cell) for cell in cells}, "float64"))
            if np.isinf(numbers).any():
                return _as_text(distinct)
        return self._without_gap_codes(numbers)

    def _without_gap_codes(self, numbers: np.ndarray) -> np.ndarray:
        if not self.gap_codes:
            return numbers
        return np.where(np.isin(numbers, self.gap_codes), np.nan, numbers)

    def _mark_elsewhere(self, doubtful: str) -> str | None:
        """The decimal mark for a column that shows none itself, if the table settles it."""
        if self.separator == ",":
            return None if self.marks == {","} else "."
        if len(self.marks) == 1:
            return next(iter(self.marks))
        return "." if self.separator is None and "." in doubtful else None

    @cached_property
    def marks(self) -> set[str]:
        marks = set()
        for _, column in self.cells.head(1000).items():
            if not types.is_float_dtype(column.dtype):
                numbers = filter(None, (quantity(as_cell(cell)) for cell in column))
                marks |= marks_shown(n for n in numbers if not n.unit or n.has_known_unit)
            elif self.separator and (column % 1 > 0).any():
                marks.add(".")
        return marks


def _exact_floats(column: pd.Series, read: Read) -> np.ndarray | None:
    """The values of a column of plain numbers, unless one needs a closer look."""
    if column.dtype == "str" and len(column):
        return plain_numbers([pa.chunked_array(column).combine_chunks()], read)[0]
    if column.dtype.kind not in "fiu":
        return None
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    too_large = np.inf if column.dtype.kind == "f" else 2**53
    return None if (np.abs(numbers) >= too_large).any() else numbers


def _as_text(column: Distinct) -> Column:
    texts = {cell: spell(cell) for cell in column.counts}
    if all(text.lower() in ("true", "false") for text in texts.values()):
        texts = {cell: text.lower() for cell, text in texts.items()}
    return column.spread(texts, "str") if texts else column.spread({}, "float64")
