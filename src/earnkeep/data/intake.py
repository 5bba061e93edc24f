"""A table in its parts, with each column typed as the training rows alone would type it."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from earnkeep import names
from earnkeep.config import Dataset
from earnkeep.data.split import Parts, split
from earnkeep.errors import InputError
from earnkeep.reading.cells import Parser
from earnkeep.reading.read import Source, read_table
from earnkeep.reading.remarks import Remark
from earnkeep.reading.spelling import Habit, is_gap, quantity


class Intake(NamedTuple):
    table: pd.DataFrame
    parts: Parts
    habits: dict[str, Any]  # as JSON
    remarks: list[Remark]


def take_in(source: Source, settings: Dataset) -> Intake:
    """A word among the test rows is a gap, and does not turn a column of numbers into levels."""
    table = read_table(source, settings.read, **settings.demands())
    habits: dict[str, Habit] = table.attrs.pop("habits", {})
    parts = split(table, settings.target, settings)
    table[parts.target.name] = parts.y
    levelled = set(names.matching(settings.demands()["as_text"], table.columns))
    for name in [name for name, dtype in table.dtypes.items() if dtype == "str"]:
        training = table[name].loc[parts.training.index]
        if name in levelled or not _starts_with_numbers(training):
            continue
        parser = Parser(training.to_frame(), settings.read)
        with suppress(InputError):
            numbers = pd.Series(parser.parse(name, training), training.index)
            if numbers.dtype.kind == "f":
                habits |= parser.habits
                others = table[name].drop(training.index)
                habit = habits.get(name, Habit())
                values = {cell: _value(cell, habit) for cell in others.dropna().unique()}
                rest = others.map(values).astype(float)
                table[name] = pd.concat([numbers, rest.mask(rest.isin(parser.gap_codes))])
    return Intake(table, parts, {name: habit._asdict() for name, habit in habits.items()}, [])


def _starts_with_numbers(cells: pd.Series) -> bool:
    return all(quantity(cell) or is_gap(cell) for cell in cells.dropna()[:20])


def _value(cell: str, habit: Habit) -> float:
    number = quantity(cell)
    if number is None or not habit.takes(number.unit):
        return math.nan
    value = number.values.get(habit.decimal or ".", math.nan)
    return value if math.isfinite(value) else math.nan
