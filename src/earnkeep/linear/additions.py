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
            (members, terms, block_grams(problem.terms, terms))
            for members, terms in blocks.batches()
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
            grams -= block_grams(overlap, members)

    def gains(self) -> np.ndarray:
        """The rise in R² from adding each block next; 0 for those already in."""
        if self.rss <= PERFECT:
            return np.zeros(len(self.blocks))
        self._refresh_worn()
        state = self._slopes, self._left, self._spent, self._batches
        return np.clip(block_gains(self.blocks, self.waiting, *state), 0, self.rss)

    def _refresh_worn(self) -> None:
        worn = np.flatnonzero((self._left < WORN) & ~self._spent)
        if len(worn):
            remainder = self.basis.remainder(self.problem.terms[:, worn])
            self._left[worn] = np.einsum("ij,ij->j", remainder, remainder)
            self._slopes[worn] = self.residual @ remainder
            self._spent[worn] = self._left[worn] < DEPENDENT**2


def block_gains(
    blocks: Blocks,
    waiting: np.ndarray,
    slopes: np.ndarray,
    left: np.ndarray,
    spent: np.ndarray,
    batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]],
) -> np.ndarray:
    """What each `waiting` block takes off a sum of squares, from each term's product with the
    residual, its squared length outside the model, and each batch's Gram matrices out there."""
    gains, first = np.zeros(len(blocks)), blocks.starts[:-1]
    np.divide(slopes[first] ** 2, left[first], out=gains, where=~spent[first])
    for members, terms, grams in batches:
        live = waiting[members]
        own = slopes[terms[live]]
        weights = np.linalg.solve(grams[live] + JITTER * np.eye(terms.shape[1]), own[..., None])
        gains[members[live]] = np.einsum("ij,ij->i", own, weights[..., 0])
    return gains * waiting


def block_grams(vectors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """A Gram matrix for each row of `terms`, in which -1 stands for a zero vector."""
    stacked = vectors.T[terms] * (terms >= 0)[..., None]
    return stacked @ stacked.transpose(0, 2, 1)
