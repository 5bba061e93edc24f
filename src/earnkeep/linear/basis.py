"""Nested models from one factorisation: terms enter in order, and each model is a prefix."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from earnkeep.linear.problem import DEPENDENT, Problem

SHORT = 1e-3  # scaling up a remainder this short scales up its rounding errors too
PANEL = 16  # terms orthogonalised at once; a dependent one restarts only its own panel


class Basis:
    """Orthonormal directions for the terms entered so far; one that adds none is skipped."""

    def __init__(self, problem: Problem, terms: Sequence[int] | np.ndarray = ()) -> None:
        self.problem = problem
        self.independent: list[int] = []
        height, width = problem.terms.shape
        self._room = np.empty((height, min(height, width, problem.rows - 1)), order="F")
        self.extend(terms)

    @property
    def rank(self) -> int:
        return len(self.independent)

    @property
    def directions(self) -> np.ndarray:
        return self._room[:, : self.rank]

    def extend(self, terms: Sequence[int] | np.ndarray) -> np.ndarray:
        """Enter `terms` in order, and return the directions that they add."""
        before = self.rank
        pending = np.asarray(terms, dtype=int)
        while len(pending) and (room := self._room.shape[1] - self.rank):
            if len(pending) == 1:
                self._enter(int(pending[0]))
                break
            panel = pending[: min(PANEL, room)]
            directions, lengths = _orthonormal(self.remainder(self.problem.terms[:, panel]))
            taken = int(np.argmax(np.append(lengths, 0) < DEPENDENT))
            directions = directions[:, :taken]
            if taken and lengths[:taken].min() < SHORT:
                directions = _orthonormal(self.remainder(directions))[0]
            self._room[:, self.rank : self.rank + taken] = directions
            self.independent += panel[:taken].tolist()
            pending = pending[min(taken + 1, len(panel)) :]
        return self._room[:, before : self.rank]

    def _enter(self, term: int) -> None:
        """One term, without the overhead of a panel."""
        left = self.remainder(self.problem.terms[:, term])
        length = math.sqrt(left @ left)
        if DEPENDENT <= length < SHORT:
            left = self.remainder(left)
        if length >= DEPENDENT:
            self._room[:, self.rank] = left / math.sqrt(left @ left)
            self.independent.append(term)

    def trial(self, terms: np.ndarray) -> tuple[list[int], np.ndarray]:
        """Those of `terms` that would add a direction, and the directions. None is entered."""
        rank = self.rank
        directions = self.extend(terms).copy()
        added = self.independent[rank:]
        self.truncate(rank)
        return added, directions

    def truncate(self, rank: int) -> None:
        del self.independent[rank:]

    def remainder(self, vectors: np.ndarray) -> np.ndarray:
        """The part of `vectors` outside the basis."""
        directions = self.directions
        return vectors - directions @ (directions.T @ vectors)

    def triangle_inverse(self) -> np.ndarray:
        """T such that the independent terms times T are the directions."""
        if not self.rank:
            return np.empty((0, 0))
        triangle = self.directions.T @ self.problem.terms[:, self.independent]
        return np.triu(lapack.dtrtri(triangle)[0])

    def in_rows(self, X: np.ndarray) -> np.ndarray:
        """The directions as centred columns with an entry for each row of the problem's X."""
        means, lengths = (
            self.problem.means[self.independent],
            self.problem.lengths[self.independent],
        )
        return (X[:, self.independent] - means) / lengths @ self.triangle_inverse()

    def nested_rss(self) -> np.ndarray:
        """1 − R² of the first 0, 1, 2, … directions; summed from the end to keep small values."""
        parts = np.square(self.problem.target @ self.directions)
        return np.cumsum(np.append(parts, self.rss())[::-1])[::-1]

    def rss(self) -> float:
        residual = self.remainder(self.problem.target)
        return float(residual @ residual)

    def nested_weights(self) -> np.ndarray:
        """A column of weights on all the terms for the first 0, 1, 2, … directions."""
        steps = self.triangle_inverse() * (self.problem.target @ self.directions)
        weights = np.zeros((self.problem.terms.shape[1], self.rank + 1))
        weights[self.independent, 1:] = np.cumsum(steps, axis=1)
        return weights

    def ranks_along(self, terms: np.ndarray) -> np.ndarray:
        """The rank after the first 0, 1, 2, … of `terms`, which were entered in that order."""
        adds = np.zeros(self.problem.terms.shape[1], dtype=int)
        adds[self.independent] = 1
        return np.append(0, np.cumsum(adds[terms]))


def _orthonormal(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Householder QR: the directions, and the length of each vector beside those before it."""
    reflectors, scalars, _, _ = lapack.dgeqrf(vectors)
    return lapack.dorgqr(reflectors, scalars)[0], np.abs(reflectors.diagonal())
