"""From cells as people spell them to columns of numbers, dates or text."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property, partial

import numpy as np
import pandas as pd
from pandas.api import types

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import dates, durations, numbers
from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.layout import Array
from earnkeep.reading.plain import exact_floats
from earnkeep.reading.spelling import PLAIN_NUMBER, Cell, as_cell, quantity, spell
from earnkeep.reading.stand_ins import StoodIn, spelling_of
from earnkeep.scratch import IN_MEMORY, Scratch


class Parser:
    """What every column of one table shares: the settings, and the hints of the other columns."""

    def __init__(self, cells: pd.DataFrame, read: Read, scratch: Scratch = IN_MEMORY) -> None:
        self.cells, self.read, self.scratch = cells, read, scratch
        self.separator = cells.attrs.get("separator")
        self.gap_codes = [float(code) for code in read.missing if PLAIN_NUMBER.fullmatch(code)]
        # Some formats say more of a column than its cells do. It comes as JSON text, because
        # pandas copies any other `attrs` whole for each column that is taken.
        stored = json.loads(cells.attrs.get("stored", "{}"))
        self.labels: dict[str, dict[str, str]] = stored.get("labels", {})
        self.percentages = set(stored.get("percentages", []))

    def distinct(self, name: str, column: pd.Series) -> Distinct:
        given = name, column, self._is_missing, self.scratch
        spelling = spelling_of(column, lambda probes: self.learn(self.distinct(name, probes)))
        return StoodIn(*given, spelling, self.read.missing) if spelling else Distinct(*given)

    def plain(self, column: pd.Series) -> np.ndarray | None:
        """The values of a column in which no cell needs a second look."""
        if column.dtype.kind == "M" and types.is_datetime64_any_dtype(column.dtype):
            return dates.naive(column).to_numpy()
        if isinstance(column.dtype, pd.PeriodDtype):
            return self.plain(column.dt.to_timestamp())
        if column.dtype.kind == "m":
            return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
        values = exact_floats(column, self.read)
        return None if values is None else self._without_gap_codes(values)

    def learn(self, column: Distinct, *, compact_dates: bool = True) -> Habit:
        habit = dates.learn(column, compact_dates) or durations.learn(column)
        if habit is None and not (numbers.are_ticks(column.filled()) and self._has_points):
            habit = numbers.learn(column)
        return habit or Habit("text")

    def apply(self, column: Distinct, habit: Habit) -> Reading:
        """The habit's decimal mark and order of day and month settle what the cells leave open."""
        if habit.kind == "date":
            return dates.read(column, habit, self.read.day_first)
        if habit.kind == "duration":
            return durations.read(column, habit)
        if habit.kind == "number":
            mark_elsewhere = partial(self._mark_elsewhere, habit.decimal)
            return numbers.read(column, habit, self.read.decimal, mark_elsewhere)
        labels = habit.labels or {}
        texts = {cell: labels.get(spell(cell), spell(cell)) for cell in column.counts}
        if all(text.lower() in ("true", "false") for text in texts.values()):
            texts = {cell: text.lower() for cell, text in texts.items()}
        return Reading(texts, habit)

    def spread(self, column: Distinct, reading: Reading) -> Array:
        if reading.habit.kind == "date":
            return column.spread(reading.values, "datetime64[us]")
        if reading.habit.kind == "text" and reading.values:
            return column.spread(reading.values, "str")
        return self._without_gap_codes(np.asarray(column.spread(reading.values, "float64")))

    def as_levels(
        self, name: str, column: pd.Series, labels: Mapping[str, str] | None = None
    ) -> Array:
        """Text stays text, so that `1.10` is the same level whatever stands in the other rows."""
        if not labels and column.dtype.kind in "fiu" and (values := self.plain(column)) is not None:
            return values
        cells = self.distinct(name, column)
        return self.spread(cells, self.apply(cells, Habit("text", labels=labels)))

    def as_numbers(self, column: pd.Series) -> np.ndarray:
        """Whatever numbers the column holds, with nothing refused."""
        if (values := self.plain(column)) is None:
            cells = self.distinct("", column)
            try:
                reading = self.apply(cells, numbers.learn(cells.varied()) or Habit())
            except InputError:
                reading = Reading({}, Habit())
            values = np.asarray(self.spread(cells, reading))
        return values if values.dtype.kind == "f" else np.full(len(values), np.nan)

    def _is_missing(self, cell: Cell) -> bool:
        is_number = self.gap_codes and PLAIN_NUMBER.fullmatch(spell(cell))
        is_code = is_number and self._is_gap_code(np.array(float(cell)))
        return bool(is_code) or spell(cell) in self.read.missing

    def _is_gap_code(self, values: np.ndarray) -> np.ndarray:
        """A file of float32 holds -999.9 as another number than the config does."""
        with np.errstate(over="ignore"):
            narrow = [float(np.float32(code)) for code in self.gap_codes if code % 1]
        return np.isin(values, self.gap_codes + narrow)

    def _without_gap_codes(self, values: np.ndarray) -> np.ndarray:
        return np.where(self._is_gap_code(values), np.nan, values) if self.gap_codes else values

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
        """The decimal marks that the first rows show."""
        marks = set()
        for _, column in self.cells.head(1000).items():
            if not types.is_float_dtype(column.dtype):
                cells = [cell for cell in set(map(as_cell, column)) if cell != ""]
                found = [n for n in map(quantity, cells) if n and (not n.unit or n.has_known_unit)]
                if not (self.separator == "," and numbers.are_ticks(cells)):
                    marks |= numbers.marks_shown(found)
            elif self.separator and has_fractions(column.to_numpy(float, na_value=np.nan)):
                marks.add(".")
        return marks

    @cached_property
    def _has_points(self) -> bool:
        if self.read.decimal or self.separator:
            return self.read.decimal == "." or (not self.read.decimal and "." in self.marks)
        cells = (as_cell(cell) for _, column in self.cells.head(100).items() for cell in column)
        return "." in self.marks or has_fractions([c for c in cells if isinstance(c, float)])


def has_fractions(values: Iterable[float]) -> bool:
    return bool((np.abs(np.modf(np.asarray(values))[0]) > 0).any())


def dialect_of(cells: pd.DataFrame, read: Read) -> tuple[str, str]:
    """The separator and decimal mark with which to write more cells beside these."""
    separator = cells.attrs.get("separator")
    if separator not in (";", "\t", "|"):
        return ",", "."
    marks = {read.decimal} if read.decimal else Parser(cells, read).marks
    # Spreadsheets separate with semicolons where the comma is taken.
    return separator, "," if marks == {","} or (separator == ";" and not marks) else "."
