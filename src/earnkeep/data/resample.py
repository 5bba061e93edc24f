"""Every way of dividing rows. Each respects the groups or the time order, where there is one."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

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
    groups: np.ndarray | None = None  # of `split.by`
    times: np.ndarray | None = None
    strata: np.ndarray | None = None  # a yes/no target, whose share every division keeps
    copies: np.ndarray | None = None  # copies of a row share a label, and any group or time
    clusters: np.ndarray | None = None  # groups that were found, which divide nothing by themselves

    def take(self, index: np.ndarray) -> Self:
        labels = {name: by[index] for name, by in vars(self).items() if isinstance(by, np.ndarray)}
        return replace(self, rows=len(index), **labels)

    def across_groups(self) -> Self:
        """Its divisions hold out whole groups, set or found: they score new groups."""
        if self.groups is not None or self.clusters is None:
            return self
        return replace(self, groups=linked(self.clusters.astype(int), self.copies), times=None)

    def within_groups(self) -> Self:
        """Its divisions ignore the groups: they score new rows of known groups."""
        return replace(self, groups=None)

    def hold_out(self, share: float, seed: int) -> Parts:
        """The rows that remain, and the `share` held out: the latest, or a random one."""
        held = math.ceil(share * self.rows)
        if self.times is not None:
            order = np.argsort(self.times, kind="stable")
            cut = _nearest_boundary(self.times[order], self.rows - held)
            return order[:cut], order[cut:]
        order = self._shuffled(seed, self.rows)
        cut = held if self._bound is None else _nearest_boundary(self._bound[order], held)
        return order[cut:], order[:cut]

    def draw(self, rows: int, seed: int) -> np.ndarray:
        """A sample of `rows`, taken a group at a time."""
        return self._shuffled(seed, rows).copy()

    def scatter(self, share: float, seed: int) -> Parts:
        """Like `hold_out`, but it differs from seed to seed for time-ordered rows too."""
        return replace(self, groups=self.units(), times=None).hold_out(share, seed)

    def units(self) -> np.ndarray | None:
        """Labels of the sets of rows that are taken as independent of one another."""
        if self.times is None:
            return self._bound
        ends = np.sort(self.times)[(np.arange(1, STRETCHES) * self.rows - 1) // STRETCHES]
        return np.searchsorted(ends, self.times)

    def folds(self, count: int, repeats: int, seed: int) -> list[Parts]:
        """(fit, held out) pairs. In time, they cover the later half, and look only backwards."""
        if self.times is not None:
            order = np.argsort(self.times, kind="stable")
            marks = np.linspace(self.rows / 2, self.rows, count + 1)[:-1]
            cuts = sorted({_nearest_boundary(self.times[order], round(mark)) for mark in marks})
            return [(order[:a], order[a:b]) for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
        members, units = self._members
        if units < 2:
            raise LeftOut("the rows are all in one group")
        return [
            (np.flatnonzero(fold != held), np.flatnonzero(fold == held))
            for repeat in range(repeats)
            for turns in [_inverse(self._dealt(seed + repeat))]
            for fold in [(turns if members is None else turns[members]) % count]
            for held in range(min(count, units))
        ]

    @property
    def _bound(self) -> np.ndarray | None:
        """Labels of the rows that stay together."""
        return self.copies if self.groups is None else self.groups

    @cached_property
    def _members(self) -> tuple[np.ndarray | None, int]:
        """The unit of each row, counted from 0, unless it is its own; and the number of units."""
        if self._bound is None:
            return None, self.rows
        members = ranks(self._bound)
        return members, int(members.max(initial=-1)) + 1

    @cached_property
    def _strata(self) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's stratum, which goes by its rows with the rarer outcome; and their sizes."""
        if self.strata is None:
            return np.zeros(self._members[1], np.int8), np.array([self._members[1]])
        is_rare = self.strata != self.strata[0]  # so that it does not matter which outcome is 1
        is_rare = ~is_rare if is_rare.mean() > 0.5 else is_rare
        if (members := self._members[0]) is not None:
            is_rare = np.ceil(2 * np.log2(1 + np.bincount(members, is_rare)))
        return is_rare.astype(np.int8), np.bincount(is_rare.astype(np.int8))

    def _dealt(self, seed: int) -> np.ndarray:
        """The units in a random order that goes through one stratum after another."""
        order = _inverse(shuffled(self._members[1], seed))
        return order[np.argsort(self._strata[0][order], kind="stable")]

    def _shuffled(self, seed: int, most: int) -> np.ndarray:
        """So many rows in a random order, unit by unit. Every stretch has the strata's shares."""
        if self._bound is None and self.strata is None:
            return shuffled(self.rows, seed)[:most]
        members, sizes = self._members[0], self._strata[1]
        # No more units of a stratum can come early enough.
        heads = [order[:most] for order in np.split(self._dealt(seed), sizes.cumsum()[:-1])]
        progress = [(np.arange(len(h)) + 0.5) / size for h, size in zip(heads, sizes, strict=True)]
        order = np.concatenate(heads)[np.argsort(np.concatenate(progress), kind="stable")][:most]
        if members is None:
            return order
        order = order[: np.searchsorted(np.bincount(members)[order].cumsum(), most) + 1]
        turns = np.full(self._members[1], len(order), np.min_scalar_type(len(order)))
        turns[order] = np.arange(len(order))
        rows = np.flatnonzero((turns := turns[members]) < len(order))
        return rows[np.argsort(turns[rows], kind="stable")][:most]


def ranks(labels: np.ndarray) -> np.ndarray:
    """Labels that are whole and not negative, numbered from 0 in their order."""
    if 16 * len(labels) < labels.max(initial=0):
        return np.unique(labels, return_inverse=True)[1]
    is_used = np.zeros(labels.max(initial=0) + 1, bool)
    is_used[labels] = True
    return (is_used.cumsum() - 1)[labels]


def _inverse(order: np.ndarray) -> np.ndarray:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def linked(labels: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    """Labels of the smallest sets that part no rows which share one of `labels` or of `others`."""
    if others is None:
        return labels
    first, second = ranks(labels), ranks(others)
    nodes = first.max() + second.max() + 2
    edges = coo_array((np.ones(len(first)), (first, second + first.max() + 1)), (nodes, nodes))
    return connected_components(edges, directed=False)[1][first]


def _nearest_boundary(labels: np.ndarray, position: int) -> int:
    boundaries = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    if not len(boundaries):
        raise LeftOut("the rows are all in one group, or all at one time")
    return int(boundaries[np.argmin(np.abs(boundaries - position))])
