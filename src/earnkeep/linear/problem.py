"""A least-squares problem, reduced once to a matrix no taller than it is wide.

Every model over any subset of the terms can be read off that matrix, so nothing after
`Problem.of` costs time in the number of rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from earnkeep.errors import InputError
from earnkeep.linear.moments import Pass, Shifted, moments, pass_over
from earnkeep.linear.rows import Rows

# A term of length 1 adds no direction when less than this is left of it.
DEPENDENT = 1e-9
# A Gram matrix squares lengths, so it resolves a direction to 1e-16 / its squared length.
GRAM_SAFE = 1e-5
GRAM_ZERO = 1e-11
LARGE = 1000  # directions. A model of them all takes time with the cube of their number


@dataclass(frozen=True)
class Problem:
    """`terms` and `target` have the inner products of the centred data, scaled to length 1.

    So a residual sum of squares is 1 − R². A constant term is all zeros. Where the rows have
    weights, so have these products and the means.
    """

    terms: np.ndarray
    target: np.ndarray
    rows: int
    means: np.ndarray
    lengths: np.ndarray
    target_mean: float
    target_length: float

    @classmethod
    def of(cls, X: Rows, y: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """`weights`, one a row, are all above zero."""
        rows, width = X.shape
        if rows <= width + 1:
            blocks: Pass = Shifted(X, y, weights)
            ((factor, root),) = blocks
            offset = factor.mean(axis=0) if weights is None else root @ factor / (root @ root)
            factor -= offset if weights is None else np.outer(root, offset)
        else:
            blocks = pass_over(X, y, weights)
            offset, gram = moments(blocks)
            safe = _cholesky_if_safe(gram, blocks, offset)
            factor = _householder(blocks, offset) if safe is None else safe
        return cls.of_factor(factor, blocks.shift + offset, rows)

    @classmethod
    def of_factor(cls, factor: np.ndarray, means: np.ndarray, rows: int) -> Self:
        """`factor` has the inner products of the centred [X y], and is used up."""
        lengths = np.sqrt(np.einsum("ij,ij->j", factor, factor))
        if not np.isfinite(lengths).all():
            raise InputError("the numbers hold NaN or infinity, or are too large to square")
        lengths[lengths == 0] = 1.0
        factor *= 1 / lengths
        return cls(
            factor[:, :-1], factor[:, -1], rows, means[:-1], lengths[:-1], means[-1], lengths[-1]
        )

    @cached_property
    def varies(self) -> np.ndarray:
        """Which terms are not constant."""
        return np.asarray(self.terms.any(axis=0))

    @property
    def max_rank(self) -> int:
        """The most directions that leave a residual degree of freedom."""
        return self.rows - 2

    @property
    def is_large(self) -> bool:
        return min(self.terms.shape) > LARGE

    def only(self, kept: np.ndarray | slice) -> Self:
        """The problem of some of the terms."""
        return replace(
            self, terms=self.terms[:, kept], means=self.means[kept], lengths=self.lengths[kept]
        )

    def correlations(self) -> np.ndarray:
        return np.clip(self.target @ self.terms, -1, 1)

    def in_units(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights and intercept for the data as given; `weights` may hold a model a column."""
        scaled = (weights.T * (self.target_length / self.lengths)).T
        return scaled, self.target_mean - self.means @ scaled


def _cholesky_if_safe(gram: np.ndarray, blocks: Pass, offset: np.ndarray) -> np.ndarray | None:
    """The Gram matrix's factor, if each direction is either clearly there or exactly absent.

    `gram` is used up.
    """
    if not np.isfinite(gram).all():
        return None
    lengths = np.sqrt(np.maximum(gram.diagonal(), 0))
    scale = np.where(lengths > 0, lengths, 1.0)
    gram /= np.outer(scale, scale)
    triangle, pivots, rank, _ = lapack.dpstrf(gram.T, tol=GRAM_SAFE, overwrite_a=True)
    triangle, pivots = np.triu(triangle[:rank]), pivots - 1
    beyond = (lengths > 0)[pivots[rank:]] - np.square(triangle[:, rank:]).sum(axis=0)
    if rank == 0 or beyond.max(initial=0) > GRAM_ZERO:
        return None
    if rank < len(gram):
        # The Gram matrix cannot tell a length of 1e-7 from 0, but the rows can.
        null = np.zeros((len(gram), len(gram) - rank))
        null[pivots[:rank]] = lapack.dtrtrs(triangle[:, :rank], -triangle[:, rank:])[0]
        null[pivots[rank:]] = np.eye(len(gram) - rank)
        null /= scale[:, None]
        left = sum(
            np.square(along - np.outer(root, offset @ null)).sum(axis=0)
            for along, root in blocks.times(null)
        )
        if np.max(left) > (DEPENDENT / 10) ** 2:
            return None
    factor = triangle[:, np.argsort(pivots)]
    factor *= lengths
    return factor


def _householder(blocks: Pass, offset: np.ndarray) -> np.ndarray:
    factor = np.empty((0, len(offset)))
    for block, root in blocks:
        centred = block - np.outer(root, offset)
        factor = np.asarray(np.linalg.qr(np.vstack([factor, centred]), mode="r"))
    return factor
