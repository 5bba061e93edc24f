"""One pass over a tall table's rows, for the least squares of several sets of them.

Each set learns its own medians and levels. But whatever it learns, its terms are sums of the rows'
verbatim values, gaps and levels. So each block of rows is factored once, in those, by any job.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from earnkeep.catalogue import Shard
from earnkeep.config import Method
from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.linear.problem import LARGE, Problem
from earnkeep.linear.stack import Factor
from earnkeep.model.families import FAMILIES
from earnkeep.model.prepare import Preparation, Term
from earnkeep.model.verbatim import Verbatim
from earnkeep.selection.response import Response

BLOCK_ROWS = 2**16  # a table with no more is not worth the detour
ROWS_A_TERM = 1000  # at the least, so that the factors stay far smaller than the rows


class Block(NamedTuple):
    verbatim: Verbatim
    factor: Factor
    sets: list[str]  # those that its rows belong to

    @classmethod
    def of(cls, rows: Sample, verbatim: Verbatim, sets: Iterable[str] = ()) -> Self:
        problem = Response.of(rows).problem(verbatim.rows_of(rows))
        return cls(verbatim, Factor.of(problem, rows.total_weight), list(sets))


@dataclass(frozen=True)
class Factors:
    """Of one set of rows. It is false if they were not factored."""

    blocks: Collection[Block] = ()

    def __bool__(self) -> bool:
        return bool(self.blocks)

    def of_set(self, name: str) -> Self:
        return type(self)([block for block in self.blocks if name in block.sets])

    def moments(self) -> dict[str, tuple[float, float]]:
        """The mean and standard deviation of each numeric column that varies and has no gaps."""
        if not (each := [block.verbatim.without_gaps() for block in self.blocks]):
            return {}
        names = sorted(set.intersection(*each))
        found = self.problem(Preparation({}, [Term(n, n, "value", 0) for n in names], {}))
        pairs = zip(found.means.tolist(), (found.lengths / found.rows**0.5).tolist(), strict=True)
        return dict(zip(names, pairs, strict=True))

    def problem(self, preparation: Preparation, *, fitting: bool = True) -> Problem:
        mixed = (b.factor.mixed(*b.verbatim.mixture(preparation, fitting)) for b in self.blocks)
        return reduce(Factor.stacked, mixed).problem()


NO_FACTORS = Factors()


def is_worth_factoring(training: Sample) -> bool:
    return len(training) > BLOCK_ROWS and FAMILIES[training.schema.family].is_least_squares


def factored(
    training: Sample, sets: Mapping[str, Sample], shard: Shard, method: Method
) -> Iterator[Block]:
    """One job's share of the blocks. Where they begin and end does not depend on the jobs."""
    levels = _weighted_levels(training, sets.values(), method)
    if (terms := len(training.columns) + sum(map(len, levels.values()))) > LARGE:
        return
    # Rows that are in the same sets are factored together.
    membership = np.zeros(len(training.targets), np.uint8)
    for bit, rows in enumerate(sets.values()):
        membership[rows.index] |= 1 << bit
    for block in shard.share_of(training.slices(max(BLOCK_ROWS, ROWS_A_TERM * terms))):
        own = membership[training.index[block]]
        for kind in np.unique(own[own > 0]):
            rows = training.take(block).take(np.flatnonzero(own == kind))
            names = (name for bit, name in enumerate(sets) if kind >> bit & 1)
            yield Block.of(rows, Verbatim.of(rows, levels), names)


def _weighted_levels(
    training: Sample, sets: Iterable[Sample], method: Method
) -> dict[str, set[int]]:
    """For each nominal column, the slots that any of the sets may give a weight."""
    nominal = [column for column in training.columns if column.kind in CATEGORIES]
    many = [column.name for column in nominal if len(column.levels) > method.max_levels]
    levels = {c.name: set(range(0 if c.name in many else len(c.levels) + 1)) for c in nominal}
    for rows in sets if many else ():
        found = Preparation.fit(rows.only(many), method.min_level_rows, method.max_levels)
        for name, slots in found.weighted.items():
            levels[name].update(slots)
    return levels
