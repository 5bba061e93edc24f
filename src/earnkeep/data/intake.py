"""A table in its parts, with each column typed as the training rows alone would type it."""

from typing import Any, NamedTuple

import pandas as pd

from earnkeep.config import Dataset
from earnkeep.data.split import Parts, split
from earnkeep.reading.read import Source, read_typed
from earnkeep.reading.remarks import Remark
from earnkeep.reading.typed import Demands


class Intake(NamedTuple):
    table: pd.DataFrame
    parts: Parts
    habits: dict[str, Any]  # as JSON
    remarks: list[Remark]


def take_in(source: Source, settings: Dataset) -> Intake:
    """A word among the test rows is a gap, and does not turn a column of numbers into levels."""
    typed, remarks = read_typed(source, settings.read, Demands(**settings.demands()))
    parts = split(typed.table, settings.target, settings)
    training = parts.training.index.to_numpy()
    typed.learn_from(training)
    # Apart, so that what is said of the training rows owes nothing to the others.
    remarks += typed.remarks(training)
    remarks += typed.remarks(typed.table.index.difference(training).to_numpy())
    typed.table[parts.target.name] = parts.y
    return Intake(typed.table, parts, typed.habits_as_json(), remarks)
