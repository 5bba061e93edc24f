"""A sample made ready for the selectors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earnkeep.config import Method
from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.rows import Rows, held_if_small, only
from earnkeep.model.prepare import Preparation
from earnkeep.selection.design import Design, Search
from earnkeep.selection.factors import NO_FACTORS, Factors
from earnkeep.selection.response import Response


@dataclass(frozen=True)
class Prepared:
    sample: Sample
    preparation: Preparation
    design: Design  # a block for each of `preparation.columns`

    @classmethod
    def of(
        cls, sample: Sample, method: Method, factors: Factors = NO_FACTORS, *, keep: bool = True
    ) -> Self:
        """`factors` of these rows spare a pass over them. Without `keep`, no column is forced."""
        sample = with_weight(sample).in_file_order()
        limits = method.min_level_rows, method.max_levels
        known = factors.moments() if sample.weights is None else {}  # no scale is weighted
        preparation = Preparation.fit(sample, *limits, known)
        forced = sample.schema.keep if keep else []
        structure = sample.structure
        design = replace(
            design_of(preparation, sample, factors),
            blocks=Blocks.by_label(preparation.owners),
            kept=tuple(block for block, name in enumerate(preparation.columns) if name in forced),
            groups=structure.groups,
            times=structure.times,
            search=Search(method.whole_columns, nodes=method.subset_nodes),
            pools=preparation.pools(len(sample)),
        )
        return cls(sample, preparation, design)

    @property
    def columns(self) -> list[str]:
        return list(self.preparation.columns)

    def fit(self, terms: np.ndarray) -> tuple[np.ndarray, float]:
        """The unshrunk weights of `terms` in the target's family, and the intercept."""
        return self.design.fitter.fit(terms)

    def without_noise(self) -> Self:
        """The noise columns come last, so the rest are read off the same factor."""
        blocks = self.design.blocks.subset(np.flatnonzero(~self.is_noise(self.design)))
        preparation = self.preparation.only(range(blocks.starts[-1]))
        terms = slice(len(preparation.terms))
        X, problem = only(self.design.X, terms), self.design.problem.only(terms)
        design = replace(self.design, X=X, problem=problem, blocks=blocks)
        return type(self)(self.sample, preparation, design)

    def held_out(self, sample: Sample) -> tuple[Rows, Response]:
        """Other rows, prepared with what was learned from these."""
        return held_if_small(self.preparation.rows_of(sample)), Response.of(sample)

    def block_names(self, design: Design) -> list[str]:
        """The names of the units of `design`: this one's columns, or its terms."""
        if design.blocks is self.design.blocks:
            return self.columns
        return [term.name for term in self.preparation.terms]

    def is_noise(self, design: Design) -> np.ndarray:
        noise = np.array([c.kind is Kind.NOISE for c in self.preparation.columns.values()], bool)
        return noise[self.preparation.owners[design.blocks.starts[:-1]]]


def design_of(preparation: Preparation, sample: Sample, factors: Factors) -> Design:
    X, response = preparation.rows_of(sample, fitting=True), Response.of(sample)
    if factors:
        return Design.responding(X, response, factors.problem(preparation))
    return Design.responding(X if X.levels() else held_if_small(X), response)


def with_weight(sample: Sample) -> Sample:
    """Without the rows of weight zero, from which nothing may be learned."""
    if sample.weights is None or sample.weights.all():
        return sample
    return sample.take(np.flatnonzero(sample.weights))
