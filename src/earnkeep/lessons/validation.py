"""The validation rows of a sweep, which score the models of every repeat."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.linear.problem import Problem
from earnkeep.linear.rows import Rows, held_if_small, only
from earnkeep.model.prepare import Preparation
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

    problem: Problem  # of the verbatim terms
    total_weight: float
    mixture: np.ndarray  # a repeat's terms are the verbatim ones times this, plus `constants`
    constants: np.ndarray

    def explained(
        self, terms: np.ndarray, weights: np.ndarray, intercepts: np.ndarray
    ) -> np.ndarray:
        problem, verbatim = self.problem, self.mixture[:, terms] @ weights
        bias = problem.means @ verbatim + self.constants[terms] @ weights + intercepts
        bias = (bias - problem.target_mean) / problem.target_length
        errors = problem.terms @ (verbatim * (problem.lengths / problem.target_length)[:, None])
        errors -= problem.target[:, None]
        return 1 - np.einsum("ij,ij->j", errors, errors) - self.total_weight * bias**2


class Validation:
    """Each repeat learns its own medians and levels. But whatever it learns, its terms are sums
    of the rows' verbatim values, gaps and levels, so one factor of those serves every repeat."""

    def __init__(self, rows: Sample) -> None:
        self._rows, self.response = rows, Response.of(rows)

    def scorer(self, preparation: Preparation) -> Scorer | FactoredScorer:
        if self._factor is None:
            return Scorer(held_if_small(preparation.rows_of(self._rows)), self.response)
        verbatim, problem = self._factor
        return FactoredScorer(problem, len(self._rows), *preparation.in_terms_of(verbatim))

    @cached_property
    def _factor(self) -> tuple[Preparation, Problem] | None:
        if not self.response.is_least_squares or np.isnan(self.response.null_deviance):
            return None
        if len(self._rows) < TALL * len(self._rows.columns):
            return None
        verbatim = Preparation.verbatim(self._rows)
        if len(self._rows) < TALL * len(verbatim.terms):
            return None
        return verbatim, self.response.problem(verbatim.rows_of(self._rows, fitting=True))
