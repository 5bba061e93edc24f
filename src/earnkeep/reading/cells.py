"""From cells as people spell them to columns of numbers, dates or text."""

from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading.dates import as_dates, naive
from earnkeep.reading.distinct import Distinct, refusal
from earnkeep.reading.layout import Column, column_names, frame_of
from earnkeep.reading.numbers import are_codes, as_numbers, marks_shown
from earnkeep.reading.plain import plain_numbers
from earnkeep.reading.spelling import PLAIN_NUMBER, Habit, as_cell, quantity, spell

DEFAULTS = Read()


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
    return Parser(cells, read).table(as_text, wanted, unwanted)


def dialect_of(cells: pd.DataFrame, read: Read) -> tuple[str, str]:
    """The separator and decimal mark with which to write more cells beside these."""
    separator = cells.attrs.get("separator")
    if separator not in (";", "\t", "|"):
        return ",", "."
    marks = {read.decimal} if read.decimal else Parser(cells, read).marks
    # Spreadsheets separate with semicolons where the comma is taken.
    return separator, "," if marks == {","} or (separator == ";" and not marks) else "."


class Parser:
    """Types the columns of `cells`, and notes their `habits`.

    `usual` has the habits of an earlier table's columns, which settle what this one leaves open.
    """

    def __init__(self, cells: pd.DataFrame, read: Read, usual: Mapping[str, Habit] = {}) -> None:
        self.cells, self.read, self.usual = cells, read, usual
        self.habits: dict[str, Habit] = {}
        self.separator = cells.attrs.get("separator")
        self.gap_codes = [float(code) for code in read.missing if PLAIN_NUMBER.fullmatch(code)]

    def table(
        self, as_text: Collection[str], wanted: Collection[str] | None, unwanted: Collection[str]
    ) -> pd.DataFrame:
        header = dict.fromkeys(column_names(self.cells.columns))
        levelled = set(names.matching(as_text, header))
        needed = set(header if wanted is None else names.matching(wanted, header))
        needed -= set(names.matching(unwanted, header))

        def parse(name: str, column: pd.Series) -> Column:
            if name not in levelled:
                with nullcontext() if name in needed else suppress(InputError):
                    return self.parse(name, column)
            return self.as_written(name, column)

        columns = zip(header, self.cells.items(), strict=True)
        return frame_of({name: parse(name, cells) for name, (_, cells) in columns}, len(self.cells))

    def parse(self, name: str, column: pd.Series) -> Column:
        if types.is_datetime64_any_dtype(column.dtype):
            return naive(column).to_numpy()
        numbers = _exact_floats(column, self.read)
        if numbers is None:
            distinct = Distinct(name, column, self.read.missing)
            usual = self.usual.get(name, Habit())
            mark_elsewhere = partial(self._mark_elsewhere, usual.decimal)
            if found := as_numbers(distinct, self.read.decimal, mark_elsewhere, usual.unit):
                numbers, self.habits[name] = found
            elif dated := as_dates(distinct, self.read.day_first, usual.day_first):
                dates, self.habits[name] = dated
                return dates
            else:
                return _as_text(distinct)
        elif self.separator and (np.modf(numbers[:1000])[0] > 0).any():
            self.habits[name] = Habit(decimal=".")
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
            if not all(PLAIN_NUMBER.fullmatch(spell(cell)) for cell in cells) or are_codes(cells):
                return _as_text(distinct)
            numbers = np.asarray(distinct.spread({cell: float(cell) for cell in cells}, "float64"))
            if np.isinf(numbers).any():
                return _as_text(distinct)
        return self._without_gap_codes(numbers)

    def as_levels(self, name: str, column: pd.Series) -> Column:
        """Text stays text, so that `1.10` is the same level whatever stands in the other rows."""
        if column.dtype.kind in "fiu":
            return self.as_written(name, column)
        distinct = Distinct(name, column, self.read.missing)
        for cell in list(distinct.counts) if self.gap_codes else ():
            if PLAIN_NUMBER.fullmatch(spell(cell)) and float(cell) in self.gap_codes:
                del distinct.counts[cell]
        return _as_text(distinct)

    def _without_gap_codes(self, numbers: np.ndarray) -> np.ndarray:
        if not self.gap_codes:
            return numbers
        return np.where(np.isin(numbers, self.gap_codes), np.nan, numbers)

    def _mark_elsewhere(self, usual: str | None, doubtful: str) -> str | None:
        """The decimal mark for a column that shows none itself, if every hint agrees."""
        if self.marks == {self.separator}:
            return None
        presumed = self.separator == "," or (self.separator is None and "." in doubtful)
        shown = min(self.marks) if len(self.marks) == 1 else "." if presumed else None
        hints = {usual, shown} - {None}
        return hints.pop() if len(hints) == 1 else None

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
