"""Every way of dividing rows. Each respects the groups or the time order, where there is one."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from earnkeep.errors import LeftOut

Parts = tuple[np.ndarray, np.ndarray]
STRETCHES = 20  # time-ordered rows are drawn as this many unbroken stretches


def shuffled(rows: int, seed: int) -> np.ndarray:
    """The permutation behind train_test_split and DataFrame.sample, without their imports."""
    return np.random.RandomState(seed).permutation(rows)


@dataclass(frozen=True)
class Structure:
    """How rows depend on one another. The methods return positions among these rows."""

    rows: int
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    def take(self, index: np.ndarray) -> Self:
        groups, times = (None if by is None else by[index] for by in (self.groups, self.times))
        return type(self)(len(index), groups, times)

    def hold_out(self, share: float, seed: int) -> Parts:
        """The rows that remain, and the `share` held out: the latest, or a random one."""
        held = math.ceil(share * self.rows)
        if self.times is not None:
            order = np.argsort(self.times, kind="stable")
            cut = _nearest_boundary(self.times[order], self.rows - held)
            return order[:cut], order[cut:]
        order = self._shuffled(seed)
        cut = held if self.groups is None else _nearest_boundary(self.groups[order], held)
        return order[cut:], order[:cut]

    def draw(self, rows: int, seed: int) -> np.ndarray:
        """A sample of `rows`, taken a group at a time."""
        return self._shuffled(seed)[:rows]

    def scatter(self, share: float, seed: int) -> Parts:
        """Like `hold_out`, but it differs from seed to seed for time-ordered rows too."""
        return type(self)(self.rows, self.units()).hold_out(share, seed)

    def units(self) -> np.ndarray | None:
        """Labels of the sets of rows that are taken as independent of one another."""
        if self.times is None:
            return self.groups
        return np.searchsorted(np.sort(self.times), self.times) * STRETCHES // self.rows

    def folds(self, count: int, repeats: int, seed: int) -> list[Parts]:
        """(fit, held out) pairs. In time, they cover the later half, and look only backwards."""
        if self.times is not None:
            order = np.argsort(self.times, kind="stable")
            marks = np.linspace(self.rows / 2, self.rows, count + 1)[:-1]
            cuts = sorted({_nearest_boundary(self.times[order], round(mark)) for mark in marks})
            return [(order[:a], order[a:b]) for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
        groups = np.arange(self.rows) if self.groups is None else self.groups
        distinct, members = np.unique(groups, return_inverse=True)
        if len(distinct) < 2:
            raise LeftOut("the rows are all in one group")
        return [
            (np.flatnonzero(fold != held), np.flatnonzero(fold == held))
            for repeat in range(repeats)
            for fold in [shuffled(len(distinct), seed + repeat)[members] % count]
            for held in range(min(count, len(distinct)))
        ]

    def _shuffled(self, seed: int) -> np.ndarray:
        if self.groups is None:
            return shuffled(self.rows, seed)
        distinct, members = np.unique(self.groups, return_inverse=True)
        return np.argsort(shuffled(len(distinct), seed)[members], kind="stable")


def _nearest_boundary(labels: np.ndarray, position: int) -> int:
    boundaries = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    if not len(boundaries):
        raise LeftOut("the rows are all in one group, or all at one time")
    return int(boundaries[np.argmin(np.abs(boundaries - position))])
