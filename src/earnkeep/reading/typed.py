"""A whole table's columns, typed as the settings demand, with what became of their odd cells."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import dates, numbers
from earnkeep.reading.cells import Parser, has_fractions
from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.layout import Array, column_names, columns_of, frame_of
from earnkeep.reading.remarks import Remark, RemarkKind, remark
from earnkeep.reading.spelling import FEW, PLAIN_NUMBER, UNCOMPUTED, Cell, is_gap, spell
from earnkeep.scratch import IN_MEMORY, Scratch

MOST_REMEMBERED = 20  # of a column's odd cells
TELLING_ROWS = 1000  # that are looked at for a decimal point
_DIGIT = re.compile(r"\d")


class Demands(NamedTuple):
    """Names and globs. A column that is `unwanted`, or not `wanted`, is never refused."""

    as_text: Collection[str] = ()  # float64 if every cell is a plain number, and otherwise text
    as_values: Collection[str] = ()  # whatever category or label the file stores
    strict: Collection[str] = ()  # no odd cell is let pass
    wanted: Collection[str] | None = None
    unwanted: Collection[str] = ()


class Typed:
    """Every column as float64, naive datetime64 or str, with gaps as NaN or NaT."""

    def __init__(
        self, cells: pd.DataFrame, read: Read, demands: Demands, scratch: Scratch = IN_MEMORY
    ) -> None:
        self._parser, self.scratch = Parser(cells, read, scratch), scratch
        header = dict.fromkeys(column_names(cells.columns))
        self._cells = dict(zip(header, columns_of(cells), strict=True))
        self._as_text, self._as_values, self._strict, unwanted = (
            set(names.matching(listed, header))
            for listed in (demands.as_text, demands.as_values, demands.strict, demands.unwanted)
        )
        wanted = header if demands.wanted is None else names.matching(demands.wanted, header)
        self._needed = (set(wanted) - unwanted) | self._strict
        self._judged: dict[str, tuple[Distinct, Habit]] = {}
        self._remarkable: dict[str, tuple[Distinct, Reading]] = {}
        self._plain: list[str] = []
        self.habits: dict[str, Habit] = {}

        columns, faults = {}, []
        for name, column in self._cells.items():
            try:
                columns[name] = scratch.keep(self._type(name, column))
            except InputError as fault:
                faults += [str(fault)] if name in self._needed else []
                self._judged.pop(name, None)
                columns[name] = scratch.keep(self._parser.as_levels(name, column))
        refuse_all(faults)
        self.table = frame_of(columns, len(cells))

    def remarks(self, rows: np.ndarray) -> list[Remark]:
        """On the cells of these rows alone."""
        in_order = (name for name in self._cells if name in self._needed)
        needed = filter(None, map(self._remarkable.get, in_order))
        return [r for cells, reading in needed for r in _remarks_on(cells.among(rows), reading)]

    def habits_as_json(self) -> dict[str, Any]:
        return {name: saved for name, habit in self.habits.items() if (saved := habit.to_json())}

    def replace(self, name: str, cells: Array) -> None:
        self.table[name] = pd.Series(self.scratch.keep(cells), copy=False)

    def learn_from(self, rows: np.ndarray) -> None:
        """Type each column as these rows alone would. What does not fit in others is a gap."""
        for name, (cells, before) in self._judged.items():
            if name not in self._strict and (habit := self._learn(cells.among(rows))) != before:
                try:
                    self.replace(name, self._apply(cells, habit, is_checked=False))
                except InputError:
                    if name in self._needed:
                        raise
        for name in self._plain:
            self._note_plain(name, self.table[name].to_numpy()[rows[:TELLING_ROWS]])
        for cells, reading in self._remarkable.values():
            self._settle(cells.among(rows), reading, rows)

    def _settle(self, cells: Distinct, reading: Reading, rows: np.ndarray) -> None:
        """Remember no more of a column's spelling than `rows` show, if they can be read alone."""
        name, habit, parser = cells.name, reading.habit, self._parser
        may_be_plain = habit.kind == "number" and name not in parser.labels
        if may_be_plain and (values := parser.plain(self._cells[name].iloc[rows])) is not None:
            self._note_plain(name, values)
            return
        unsettled = habit._replace(decimal=None, day_first=None)
        with suppress(InputError):
            alone = reading if unsettled == habit else parser.apply(cells, unsettled)
            if alone.values.items() <= reading.values.items():
                self.habits[name] = alone.habit

    def _type(self, name: str, column: pd.Series) -> Array:
        parser, is_level = self._parser, name in self._as_text
        if name not in parser.labels and (values := parser.plain(column)) is not None:
            if is_level:
                return parser.as_levels(name, column) if values.dtype.kind == "M" else values
            if not dates.may_be_compact(values):
                self._plain.append(name)
                self._note_plain(name, values)
                return values
        cells = parser.distinct(name, column)
        refuse_uncomputed(cells)
        habit = self._learn(cells)
        might_differ = habit != Habit("text") or any(map(_has_digit, cells.sample()))
        self._judged |= {name: (cells, habit)} if might_differ else {}
        return self._apply(cells, habit, is_checked=True)

    def _note_plain(self, name: str, values: np.ndarray) -> None:
        self.habits.pop(name, None)
        if self._cells[name].dtype.kind == "m":
            self.habits[name] = Habit("duration", clock_parts=[3])
        elif values.dtype.kind == "f" and self._parser.separator:
            self.habits[name] = Habit(decimal="." if has_fractions(values[:TELLING_ROWS]) else None)

    def _learn(self, cells: Distinct) -> Habit:
        name, labels, cells = cells.name, self._parser.labels.get(cells.name), cells.varied()
        is_value = name in self._as_values or (name in self._strict and len(cells.counts) > 2)
        if labels and not is_value:
            if name in self._as_text or all(spell(cell) in labels for cell in cells.counts):
                return Habit("text", labels=labels)
        elif name in self._as_text:
            is_plain = all(PLAIN_NUMBER.fullmatch(spell(cell)) for cell in cells.counts)
            is_finite = is_plain and all(np.isfinite(float(cell)) for cell in cells.counts)
            is_number = is_finite and not numbers.are_codes(cells.counts)
            return Habit(decimal=".") if is_number else Habit("text")
        # Long text is also stored as a category merely to save room.
        is_category = isinstance(self._cells[name].dtype, pd.CategoricalDtype) and not is_value
        if is_category and (len(cells.counts) <= FEW or str not in map(type, cells.counts)):
            return Habit("text")
        habit = self._parser.learn(cells, compact_dates=not is_value)
        habit = habit._replace(is_fraction=name in self._parser.percentages and not habit.unit)
        if habit.kind == "text":
            return habit
        words = [cell for cell in cells.filled() if not _has_digit(cell)]
        return habit._replace(odd=[*habit.odd, *sorted(map(spell, words))][:MOST_REMEMBERED])

    def _apply(self, cells: Distinct, habit: Habit, *, is_checked: bool) -> Array:
        name = cells.name
        if name in self._as_text and habit.kind == "number":
            return np.asarray(cells.spread({c: _plain(c) for c in cells.counts}, "float64"))
        reading = self._parser.apply(cells, habit)
        if habit.kind == "date" and not reading.values:  # they only looked like dates
            reading = self._parser.apply(cells, Habit("text"))
        odd = odd_cells(cells, reading)
        if name in self._strict and (faulty := [*odd, *reading.limits, *reading.flags]):
            raise _odd_refusal(cells, faulty, reading, may_be_dropped=False)
        if odd and is_checked and not (cells.are_few(odd) and cells.are_most(reading.values)):
            raise _odd_refusal(cells, odd, reading, may_be_dropped=True)
        self.habits.pop(name, None)
        if reading.habit != Habit("text"):
            self.habits[name] = reading.habit
        self._remarkable.pop(name, None)
        if reading.habit.kind != "text":
            self._remarkable[name] = cells, reading
        return self._parser.spread(cells, reading)


def odd_cells(column: Distinct, reading: Reading) -> list[Cell]:
    return [cell for cell in column.counts if cell not in reading.values and not is_gap(cell)]


def _remarks_on(column: Distinct, reading: Reading) -> list[Remark]:
    first_year = reading.habit.first_year
    found: list[tuple[RemarkKind, Collection[Cell], str]] = [
        ("odd_cells", odd_cells(column, reading), "gaps"),
        ("gap_marks", [c for c in column.counts if c not in reading.values and is_gap(c)], "gaps"),
        ("limits", reading.limits, "their limits"),
        ("flags", reading.flags, "numbers without their flags"),
        ("short_years", reading.short_years, f"years from {first_year} to {first_year + 99}"),
    ]
    return [
        remark(kind, column.name, column.positions(cells), column.examples(cells), became)
        for kind, noted, became in found
        if (cells := [cell for cell in noted if cell in column.counts])
    ]


def refuse_uncomputed(column: Distinct) -> None:
    if UNCOMPUTED in column.counts:
        problem = (
            "is a formula with no stored value. Open the workbook in a spreadsheet and save it."
        )
        raise column.refusal(UNCOMPUTED, problem)


def refuse_all(faults: list[str]) -> None:
    if len(faults) > 1:
        raise InputError("\n  ".join([f"{len(faults):,} columns cannot be read:", *faults]))
    if faults:
        raise InputError(faults[0])


def _has_digit(cell: Cell) -> bool:
    return bool(_DIGIT.search(spell(cell)))


def _plain(cell: Cell) -> float:
    return float(cell) if PLAIN_NUMBER.fullmatch(spell(cell)) else np.nan


def _odd_refusal(
    column: Distinct, odd: list[Cell], reading: Reading, *, may_be_dropped: bool
) -> InputError:
    cell, kind = odd[0], reading.habit.kind
    number = column.quantity(cell) if kind == "number" and cell not in reading.values else None
    if number and np.isinf(list(number.values.values())).any():
        problem = "is infinite"
    elif number and reading.values and (number.has_known_unit or reading.habit.unit):
        problem = f"is not in the same unit as {column.example(next(iter(reading.values)))!r}"
    else:
        problem = f"is not a {kind}, unlike most of the column"
    if (others := column.rows(odd) - 1) > 0:
        problem += f" ({names.count(others, 'more row')} too)"
    problem += ". Correct it, or add it to `read.missing` if it marks a gap"
    problem += ", or list the column under `nominal` or `drop`." if may_be_dropped else "."
    if column.positions([cell])[0] == 0:
        problem += (
            " If that row is the header, set `read.header_row`; to skip it, `read.skip_rows`."
        )
    return column.refusal(cell, problem)
