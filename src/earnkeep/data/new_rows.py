"""New rows, read so that each cell means what it would have meant in the training table."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Read
from earnkeep.data.column import labels
from earnkeep.errors import InputError
from earnkeep.reading.cells import Parser
from earnkeep.reading.layout import column_names, frame_of
from earnkeep.reading.spelling import Habit, is_gap


def typed_as_before(
    cells: pd.DataFrame,
    read: Read,
    wanted: Iterable[str],
    levelled: Collection[str],
    dates: Collection[str],
    habits: Mapping[str, Any],
) -> pd.DataFrame:
    """Those of the `wanted` columns that `cells` has, under these names."""
    positions = {name: position for position, name in enumerate(column_names(cells.columns))}
    usual = {name: Habit(**habit) for name, habit in habits.items()}
    parser, columns = Parser(cells, read, usual), {}
    for name in dict.fromkeys(wanted):
        if (found := names.find(name, positions)) is None:
            continue
        column = cells.iloc[:, positions[found]]
        if name in levelled and name not in usual:
            columns[name] = parser.as_levels(name, column)
            continue
        typed = pd.Series(parser.parse(name, column), name=name)
        if typed.dtype == "str" and all(map(is_gap, typed.dropna())):
            typed = pd.Series(np.nan, typed.index, name=name)
        columns[name] = typed.array
        _check_dates(typed, expected=bool(names.find(name, dates)))
        _check_unit(typed, parser.habits.get(name, Habit()).unit, usual.get(name, Habit()))
    return frame_of(columns, len(cells))


def _check_dates(cells: pd.Series, expected: bool) -> None:
    """Dates become numbers of days, so nothing later could tell the two apart."""
    if expected != (cells.dtype.kind == "M") and (row := cells.first_valid_index()) is not None:
        what = "dates such as 2024-01-31" if expected else "numbers"
        raise InputError(
            f"column {cells.name!r} should hold {what},"
            f" but data row {row + 1} holds {labels([cells[row]])[0]!r}"
        )


def _check_unit(cells: pd.Series, unit: str, usual: Habit) -> None:
    if cells.dtype.kind == "f" and not usual.takes(unit) and np.nan_to_num(cells).any():
        now, then = (f"numbers in {u}" if u else "bare numbers" for u in (unit, usual.unit))
        hint = " A workbook stores 9% as 0.09." if "%" in (unit, usual.unit) else ""
        raise InputError(
            f"column {cells.name!r} holds {now}, but the model was fitted on {then}."
            f" Write them the same way.{hint}"
        )
