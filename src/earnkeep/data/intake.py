"""A table in its parts, with each column typed as the training rows alone would type it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earnkeep.config import Dataset
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.split import Parts, split
from earnkeep.reading.read import Source, read_typed
from earnkeep.reading.remarks import Remark
from earnkeep.reading.typed import Demands


class Intake(NamedTuple):
    table: pd.DataFrame
    parts: Parts
    habits: dict[str, Any]  # as JSON
    remarks: list[Remark]

    def rows(self, layout: pd.DataFrame) -> Excerpt:
        return Excerpt.of(self.table, layout.index)


def take_in(source: Source, settings: Dataset) -> Intake:
    """A word among the test rows is a gap, and does not turn a column of numbers into levels."""
    typed, remarks = read_typed(source, settings.read, Demands(**settings.demands()))
    parts = split(typed.table, settings.target, settings)
    training = parts.training.index.to_numpy()
    typed.learn_from(training)
    # Apart, so that what is said of the training rows owes nothing to the others.
    remarks += typed.remarks(training)
    is_other = np.ones(len(typed.table), bool)
    is_other[training] = False
    remarks += typed.remarks(np.flatnonzero(is_other))
    typed.replace(parts.target.name, parts.spread_y(len(typed.table)))
    return Intake(typed.table, parts, typed.habits_as_json(), remarks)
