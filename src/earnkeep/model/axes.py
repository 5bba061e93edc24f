"""Where a cell falls in a table of values: between two knots, or on a level.

Every part of a model is such a table. It has a slot for each knot or level, then one for a gap,
and last one for a level that it does not list.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from earnkeep.data.column import Column, labels

Cells = Mapping[str, np.ndarray]  # by column, as `Column.encode` gives them
Part = Literal["", "code", "weekday", "season", "hour"]

FEW_EDGES, MANY_VALUES = 64, 3000
YEAR = 365.2425
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
THURSDAY = 3  # 1 January 1970, where Monday is 0
PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "weekday": lambda days: (np.floor(days) + THURSDAY) % 7,
    "season": lambda days: days % YEAR,
    "hour": lambda days: days % 1 * 24,
}


def pieces(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many of the rising `edges` lie below each value. To count a few beats a search."""
    if len(edges) > FEW_EDGES or len(values) < MANY_VALUES:
        return np.searchsorted(edges, values)
    count = np.zeros(len(values), np.uint8)
    for edge in edges:
        count += (values > edge).view(np.uint8)
    return count.astype(np.intp)


@dataclass(frozen=True, eq=False)
class Axis(ABC):
    column: str
    points: np.ndarray  # rising
    part: Part = ""  # of a date; `code` is a number taken as levels

    @property
    def gap(self) -> int:
        return len(self.points)

    @property
    def slots(self) -> int:
        return len(self.points) + 2

    @property
    def name(self) -> str:
        return f"{self.column} ({self.part})" if self.part else self.column

    def read(self, cells: Cells) -> np.ndarray:
        values = cells[self.column]
        return PARTS[self.part](values) if self.part in PARTS else values

    @abstractmethod
    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The slot that each value counts towards."""

    @abstractmethod
    def lookup(self, table: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`table` at each value. Its last dimension is the slots, and the result's the values."""


@dataclass(frozen=True, eq=False)
class Levels(Axis):
    def nearest(self, values: np.ndarray) -> np.ndarray:
        if (
            self.points[0] == 0 and self.points[-1] == self.gap - 1
        ):  # as a rule, every code is there
            slots = np.fmax(np.fmin(values, self.gap - 1), 0).astype(int)
        else:
            slots = np.minimum(np.searchsorted(self.points, values), self.gap - 1)
        return np.where(self.points[slots] == values, slots, self.gap + ~np.isnan(values))

    def lookup(self, table: np.ndarray, values: np.ndarray) -> np.ndarray:
        return table.take(self.nearest(values), axis=-1)

    def labels(self, column: Column) -> list[str]:
        """The name of each level."""
        if self.part == "weekday":
            return [WEEKDAYS[int(point)] for point in self.points]
        if self.part == "code":
            return labels(self.points.tolist())
        return [column.levels[int(point)] for point in self.points]


@dataclass(frozen=True, eq=False)
class Knots(Axis):
    """Straight between knots. Beyond the outer ones it is flat, unless it `goes_on`."""

    goes_on: bool = False

    def nearest(self, values: np.ndarray) -> np.ndarray:
        slots = pieces((self.points[1:] + self.points[:-1]) / 2, values)
        return np.where(np.isnan(values), self.gap, slots)

    def lookup(self, table: np.ndarray, values: np.ndarray) -> np.ndarray:
        knots = self.points
        inside = values if self.goes_on else np.clip(values, knots[0], knots[-1])
        slopes = np.diff(table[..., : self.gap]) / np.diff(knots)
        if len(knots) == 2:  # most are lines, which need no search
            found = slopes * (inside - knots[0])
            found += table[..., :1]
        else:
            piece = pieces(knots[1:-1], inside)
            found = slopes.take(piece, axis=-1)
            found *= inside - knots[piece]
            found += table.take(piece, axis=-1)
        if np.isnan(values.sum()):
            found[..., np.isnan(values)] = table[..., self.gap, None]
        return found
