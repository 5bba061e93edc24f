"""A sample made ready for the selectors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earnkeep.config import Method
from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.problem import Problem, Rows, row_blocks
from earnkeep.model.prepare import Preparation
from earnkeep.selection.design import Design, Search


@dataclass(frozen=True)
class Prepared:
    sample: Sample
    preparation: Preparation
    design: Design  # a block for each of `preparation.columns`

    @classmethod
    def of(cls, sample: Sample, method: Method, *, keep: bool = True) -> Self:
        """With `keep` false, no column is forced into the models."""
        sample = sample.in_file_order()
        preparation = Preparation.fit(sample, method.min_level_rows, method.max_levels)
        X = _held_if_small(preparation.rows_of(sample, fitting=True))
        forced = sample.schema.keep if keep else []
        structure = sample.structure
        design = Design(
            X,
            sample.y,
            Problem.of(X, sample.y),
            Blocks.by_label(preparation.owners),
            tuple(block for block, name in enumerate(preparation.columns) if name in forced),
            structure.groups,
            structure.times,
            Search(method.whole_columns, nodes=method.subset_nodes),
            preparation.pools(len(sample)),
        )
        return cls(sample, preparation, design)

    @property
    def columns(self) -> list[str]:
        return list(self.preparation.columns)

    def without_noise(self) -> Self:
        """The noise columns come last, so the rest are read off the same factor."""
        blocks = self.design.blocks.subset(np.flatnonzero(~self.is_noise(self.design)))
        preparation = self.preparation.only(range(blocks.starts[-1]))
        problem = self.design.problem.first(len(preparation.terms))
        X = preparation.rows_of(self.sample, fitting=True)
        return type(self)(
            self.sample, preparation, replace(self.design, X=X, problem=problem, blocks=blocks)
        )

    def held_out(self, sample: Sample) -> tuple[Rows, np.ndarray]:
        """Other rows as X and y, prepared with what was learned from these."""
        return _held_if_small(self.preparation.rows_of(sample)), sample.y

    def block_names(self, design: Design) -> list[str]:
        """The names of the units of `design`: this one's columns, or its terms."""
        if design.blocks is self.design.blocks:
            return self.columns
        return [term.name for term in self.preparation.terms]

    def is_noise(self, design: Design) -> np.ndarray:
        noise = np.array([c.kind is Kind.NOISE for c in self.preparation.columns.values()], bool)
        return noise[self.preparation.owners[design.blocks.starts[:-1]]]


def _held_if_small(X: Rows) -> Rows:
    return X[:] if len(row_blocks(X)) <= 4 else X
