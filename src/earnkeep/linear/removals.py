"""Minimum-norm least squares, kept up to date while terms leave one at a time."""

import numpy as np
from scipy.linalg import lapack

from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.problem import Problem

# A term is replaceable when more than this share of it lies in the null space.
REPLACEABLE = 1e-9


class Removals:
    """The model of `terms`, which the methods address by position in that list.

    `units` are the lengths of the terms in the scale where the weights should be shortest.
    The weights are `inverse @ target`; `span` is an orthonormal basis of the row space.
    """

    def __init__(self, problem: Problem, terms: np.ndarray, units: np.ndarray | None = None):
        basis = Basis(problem, terms)
        units = np.ones(len(terms)) if units is None else units
        self.rank, self.rss = basis.rank, basis.rss()
        self._spare = len(terms) - basis.rank
        self._target = problem.target @ basis.directions
        if not self._spare:
            self._inverse = basis.triangle_inverse() / units[:, None]
            return
        reduced = problem.terms[:, terms].T @ basis.directions * units[:, None]
        self._span, triangle = np.linalg.qr(reduced)
        self._inverse = self._span @ (lapack.dtrtri(triangle)[0].T if self.rank else triangle)

    def weights(self) -> np.ndarray:
        return self._inverse @ self._target

    def remove(self, term: int) -> None:
        inverse, row = self._inverse, self._inverse[term].copy()
        slack = 1 - self._span[term] @ self._span[term] if self._spare else 0.0
        if slack > REPLACEABLE:
            # Slide along the null space until this term's weight is zero: the fit is unchanged.
            along = self._span @ self._span[term]
            inverse += np.outer(along, row / slack)
            self._span += np.outer(along, self._span[term] / (slack + np.sqrt(slack)))
            self._spare -= 1
        elif row.any():
            inverse -= np.outer(inverse @ row, row / (row @ row))
        inverse[term] = 0
        if self._spare:
            self._span[term] = 0

    def block_costs(self, blocks: Blocks, asked: np.ndarray) -> np.ndarray:
        """The fall in R² if each of the `asked` blocks left alone."""
        costs = self.costs()[blocks.starts[asked]]
        for position in np.flatnonzero(blocks.sizes[asked] > 1):
            own = self._own_directions(blocks.terms([asked[position]]))
            costs[position] = np.square(self._target @ own).sum()
        return costs

    def costs(self) -> np.ndarray:
        """The fall in R² if each term left alone."""
        inflation = self.inflation()
        return np.square(self.weights()) / np.where(inflation > 0, inflation, np.inf)

    def inflation(self) -> np.ndarray:
        """Each term's variance inflation, given unit lengths; infinite if it is replaceable."""
        inflation = np.einsum("ij,ij->i", self._inverse, self._inverse)
        if self._spare:
            inflation[1 - np.einsum("ij,ij->i", self._span, self._span) > REPLACEABLE] = np.inf
        return inflation

    def _own_directions(self, terms: np.ndarray) -> np.ndarray:
        """An orthonormal basis of what only `terms` bring to the model."""
        rows = self._inverse[terms]
        if self._spare:
            shares, mixtures = np.linalg.eigh(self._span[terms] @ self._span[terms].T)
            rows = mixtures[:, 1 - shares <= REPLACEABLE].T @ rows
        return np.linalg.qr(rows.T)[0]
