"""A straight line in a number, and a flag for its gaps."""

from typing import NamedTuple

import numpy as np

from earnkeep.model.axes import Knots
from earnkeep.model.features import Feature, with_gap


class Number(NamedTuple):
    """What the rows show of a numeric column, once its wild values are pulled in."""

    column: str
    ordered: np.ndarray  # the values, without the gaps
    centre: float
    scale: float

    @property
    def median(self) -> float:
        rows = len(self.ordered)
        return float(self.ordered[(rows - 1) // 2] + self.ordered[rows // 2]) / 2

    def standardized(self, values: np.ndarray) -> np.ndarray:
        """A basis of the one function that is straight. A gap stands at the median."""
        return with_gap(
            (values - self.centre) / self.scale, (self.median - self.centre) / self.scale
        )


def line(number: Number, goes_on: bool) -> Feature:
    ends = number.ordered[[0, -1]]
    return Feature(
        "line", (Knots(number.column, ends, goes_on=goes_on),), (number.standardized(ends),)
    )


def gaps(number: Number) -> Feature:
    low, high = number.ordered[[0, -1]]
    axis = Knots(number.column, np.array([low, high if high > low else low + max(abs(low), 1)]))
    return Feature("gaps", (axis,), (with_gap(np.zeros(2), 1.0),))
