"""Held-out rows, which score the models of every repeat of a sweep."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.linear.problem import Problem
from earnkeep.linear.rows import Rows, held_if_small, only
from earnkeep.model.prepare import Preparation
from earnkeep.model.verbatim import Verbatim
from earnkeep.selection.factors import NO_FACTORS, Block, Factors
from earnkeep.selection.response import Response

TALL = 8  # rows a term, from which on the rows are factored


class Scorer(NamedTuple):
    """Rows, prepared as one repeat prepares them."""

    X: Rows
    response: Response

    def explained(
        self, terms: np.ndarray, weights: np.ndarray, intercepts: np.ndarray
    ) -> np.ndarray:
        """R², or its like, for each column of `weights` on `terms`."""
        deviances = self.response.deviances(only(self.X, terms), weights, intercepts)
        return self.response.explained(deviances)


class FactoredScorer(NamedTuple):
    """The same for least squares, at a cost that does not depend on the rows."""

    problem: Problem

    def explained(
        self, terms: np.ndarray, weights: np.ndarray, intercepts: np.ndarray
    ) -> np.ndarray:
        problem = self.problem.only(terms)
        bias = (problem.means @ weights + intercepts - problem.target_mean) / problem.target_length
        errors = problem.terms @ (weights * (problem.lengths / problem.target_length)[:, None])
        errors -= problem.target[:, None]
        return 1 - np.einsum("ij,ij->j", errors, errors) - problem.rows * bias**2


def scorer(preparation: Preparation, rows: Sample, factors: Factors) -> Scorer | FactoredScorer:
    if factors and np.ptp(rows.y):
        return FactoredScorer(factors.problem(preparation, fitting=False))
    return Scorer(held_if_small(preparation.rows_of(rows)), Response.of(rows))


class Validation:
    """One factor of the validation rows serves every repeat."""

    def __init__(self, rows: Sample) -> None:
        self._rows, self.response = rows, Response.of(rows)

    def scorer(self, preparation: Preparation) -> Scorer | FactoredScorer:
        return scorer(preparation, self._rows, self._factors)

    @cached_property
    def _factors(self) -> Factors:
        rows = self._rows
        if not self.response.is_least_squares or len(rows) < TALL * len(rows.columns):
            return NO_FACTORS
        verbatim = Verbatim.of(rows)
        is_tall = len(rows) >= TALL * len(verbatim.terms)
        return Factors([Block.of(rows, verbatim)] if is_tall else [])
