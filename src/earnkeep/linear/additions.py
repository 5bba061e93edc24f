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
        self._unseen: list[np.ndarray] = []  # the target along directions that the rest ignores yet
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
        self.residual = self.residual - directions @ along
        self._unseen.append(along)
        if len(terms) > len(blocks):
            self._batches = [
                (members[live], own[live], grams[live])
                for members, own, grams in self._batches
                if (live := self.waiting[members]).any()
            ]

    def gains(self) -> np.ndarray:
        """The rise in R² from adding each block next; 0 for those already in."""
        if self.rss <= PERFECT:
            return np.zeros(len(self.blocks))
        self._catch_up()
        self._refresh_worn()
        state = self._slopes, self._left, self._spent, self._batches
        return np.clip(block_gains(self.blocks, self.waiting, *state), 0, self.rss)

    def _catch_up(self) -> None:
        """Take the newest directions out of every term. The last step of a search is spared it."""
        if not self._unseen:
            return
        along, self._unseen = np.concatenate(self._unseen), []
        overlap = self.basis.directions[:, self.basis.rank - len(along) :].T @ self.problem.terms
        self._slopes[:-1] -= along @ overlap
        self._left -= np.einsum("ij,ij->j", overlap, overlap)
        for _, members, grams in self._batches:
            grams -= block_grams(overlap, members)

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
    gains = np.zeros(len(blocks))
    first = blocks.starts[:-1] if len(left) > len(blocks) else slice(len(blocks))
    np.divide(slopes[first] ** 2, left[first], out=gains, where=~spent[first])
    for members, terms, grams in batches:
        own, steady = slopes[terms], grams.copy()
        np.einsum("ijj->ij", steady)[:] += JITTER
        weights = np.linalg.solve(steady, own[..., None])
        gains[members] = np.einsum("ij,ij->i", own, weights[..., 0])
    return gains * waiting


def block_grams(vectors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """A Gram matrix for each row of `terms`, in which -1 stands for a zero vector."""
    stacked = vectors.T[terms]
    stacked[terms < 0] = 0
    return stacked @ stacked.transpose(0, 2, 1)
