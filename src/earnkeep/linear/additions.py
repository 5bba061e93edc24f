"""What each block of terms would add to a growing model."""

from collections.abc import Sequence

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.criteria import PERFECT
from earnkeep.linear.problem import DEPENDENT, Problem

# A squared length kept by subtraction has few digits left below this.
WORN = 1e-5
# Lets a solve pass over the directions that a block's own terms share.
JITTER = 1e-13


class Additions:
    """A model that grows a block at a time. Each step costs one pass over the problem."""

    def __init__(self, problem: Problem, blocks: Blocks, start: Sequence[int] = ()) -> None:
        self.problem, self.blocks = problem, blocks
        self.basis = Basis(problem)
        self.order: list[int] = []
        self.waiting = np.ones(len(blocks), dtype=bool)
        self.residual = problem.target
        # One more entry, always zero, is what pads blocks of unequal sizes.
        self._slopes = np.append(problem.target @ problem.terms, 0)
        self._left = problem.varies.astype(float)
        self._spent = self._left == 0
        self._batches = [
            (members, terms, _grams(problem.terms, terms)) for members, terms in blocks.batches()
        ]
        if len(start):
            self.add(*start)

    @property
    def rss(self) -> float:
        return float(self.residual @ self.residual)

    def add(self, *blocks: int) -> None:
        self.order += blocks
        self.waiting[list(blocks)] = False
        terms = self.blocks.terms(blocks)
        self._spent[terms] = True
        directions = self.basis.extend(terms)
        along = self.residual @ directions
        overlap = directions.T @ self.problem.terms
        self.residual = self.residual - directions @ along
        self._slopes[:-1] -= along @ overlap
        self._left -= np.einsum("ij,ij->j", overlap, overlap)
        for _, members, grams in self._batches:
            grams -= _grams(overlap, members)

    def gains(self) -> np.ndarray:
        """The rise in R² from adding each block next; 0 for those already in."""
        gains = np.zeros(len(self.blocks))
        if self.rss <= PERFECT:
            return gains
        self._refresh_worn()
        first = self.blocks.starts[:-1]
        np.divide(self._slopes[first] ** 2, self._left[first], out=gains, where=~self._spent[first])
        for members, terms, grams in self._batches:
            live = self.waiting[members]
            slopes = self._slopes[terms[live]]
            steady = grams[live] + JITTER * np.eye(terms.shape[1])
            weights = np.linalg.solve(steady, slopes[..., None])[..., 0]
            gains[members[live]] = np.einsum("ij,ij->i", slopes, weights)
        return np.clip(gains * self.waiting, 0, self.rss)

    def _refresh_worn(self) -> None:
        worn = np.flatnonzero((self._left < WORN) & ~self._spent)
        if len(worn):
            remainder = self.basis.remainder(self.problem.terms[:, worn])
            self._left[worn] = np.einsum("ij,ij->j", remainder, remainder)
            self._slopes[worn] = self.residual @ remainder
            self._spent[worn] = self._left[worn] < DEPENDENT**2


def _grams(vectors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """A Gram matrix for each row of `terms`, in which -1 stands for a zero vector."""
    stacked = vectors.T[terms] * (terms >= 0)[..., None]
    return stacked @ stacked.transpose(0, 2, 1)
