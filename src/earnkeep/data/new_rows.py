"""New rows, read so that each cell means what it would have meant in the training table."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading.cells import Parser
from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.layout import Array, column_names, frame_of
from earnkeep.reading.spelling import Cell, scales, singular, spell
from earnkeep.reading.typed import odd_cells, refuse_all, refuse_uncomputed

EXPECTED = {
    "number": "numbers",
    "date": "dates such as 2024-01-31",
    "duration": "durations spelled as the model's own were",
}


def typed_as_before(
    cells: pd.DataFrame,
    read: Read,
    wanted: Iterable[str],
    levelled: Collection[str],
    dates: Collection[str],
    habits: Mapping[str, Any],
    settled: dict[str, Any],
) -> pd.DataFrame:
    """Those of the `wanted` columns that `cells` has, under these names.

    `settled` gathers what these cells show of their spelling, for later rows of the same file.
    """
    positions = {name: position for position, name in enumerate(column_names(cells.columns))}
    parser, columns, faults = Parser(cells, read), {}, []
    for name in dict.fromkeys(wanted):
        if (found := names.find(name, positions)) is None:
            continue
        habit = Habit(**habits.get(name, {"kind": "text"} if name in levelled else {}))
        if names.find(name, dates):
            habit = habit._replace(kind="date")
        try:
            shown = settled.setdefault(name, {})
            column = cells.iloc[:, positions[found]]
            columns[name] = _typed(parser, found, column, habit._replace(**shown), shown)
        except InputError as fault:
            faults.append(str(fault))
    refuse_all(faults)
    return frame_of(columns, len(cells))


def _typed(parser: Parser, name: str, column: pd.Series, habit: Habit, shown: dict) -> Array:
    if habit.kind == "text":
        return parser.as_levels(name, column, parser.labels.get(name) or habit.labels)
    if habit.unit == "%" and name in parser.percentages:
        return np.asarray(_typed(parser, name, column, Habit(is_fraction=True), shown)) * 100
    kind = {"M": "date", "m": "duration"}.get(column.dtype.kind, "number")
    kind = "date" if isinstance(column.dtype, pd.PeriodDtype) else kind
    is_as_before = kind == habit.kind and not scales(habit.unit) and "" not in habit.odd
    if is_as_before and (values := parser.plain(column)) is not None:
        return values
    cells = parser.distinct(name, column)
    refuse_uncomputed(cells)
    reading = parser.apply(cells, habit)
    _check_odd_cells(cells, reading, parser)
    for key in ("decimal", "day_first"):
        if (now := getattr(reading.habit, key)) is not None and shown.setdefault(key, now) != now:
            raise InputError(f"column {name!r} is spelled unlike the rows above. Set `read.{key}`.")
    return parser.spread(cells, reading)


def _check_odd_cells(cells: Distinct, reading: Reading, parser: Parser) -> None:
    """A few are gaps, as in the run. A column of another kind or unit is refused."""
    habit = reading.habit

    def unit(cell: Cell) -> str:
        return singular(number.unit) if (number := cells.quantity(cell)) else spell(cell)

    new = [cell for cell in odd_cells(cells, reading) if unit(cell) not in habit.odd]
    is_another_kind = new and not reading.values and parser.learn(cells.varied()).kind != "text"
    if cells.are_few(new) and not is_another_kind:
        return
    if habit.kind == "number" and (number := cells.quantity(new[0])) and number.unit != habit.unit:
        now, then = (f"numbers in {u}" if u else "bare numbers" for u in (number.unit, habit.unit))
        raise InputError(
            f"column {cells.name!r} holds {now}, but the model was fitted on {then}."
            " Write them the same way."
        )
    raise InputError(
        f"column {cells.name!r} should hold {EXPECTED[habit.kind]},"
        f" but data row {cells.positions(new)[0] + 1} holds {cells.example(new[0])!r}"
    )
