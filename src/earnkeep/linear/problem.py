"""A least-squares problem, reduced once to a matrix no taller than it is wide.

Every model over any subset of the terms can be read off that matrix, so nothing after
`Problem.of` costs time in the number of rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from earnkeep.errors import InputError
from earnkeep.linear.rows import Rows, row_blocks

# A term of length 1 adds no direction when less than this is left of it.
DEPENDENT = 1e-9
# A Gram matrix squares lengths, so it resolves a direction to 1e-16 / its squared length.
GRAM_SAFE = 1e-5
GRAM_ZERO = 1e-13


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
        blocks = _Shifted(X, y, weights)
        if rows <= width + 1:
            ((factor, root),) = blocks
            offset = factor.mean(axis=0) if weights is None else root @ factor / (root @ root)
            factor -= offset if weights is None else np.outer(root, offset)
        else:
            offset, gram = _moments(blocks)
            safe = _cholesky_if_safe(gram, blocks, offset)
            factor = _householder(blocks, offset) if safe is None else safe
        lengths = np.sqrt(np.einsum("ij,ij->j", factor, factor))
        if not np.isfinite(lengths).all():
            raise InputError("the numbers hold NaN or infinity, or are too large to square")
        lengths[lengths == 0] = 1.0
        factor *= 1 / lengths
        means = blocks.shift + offset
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

    def first(self, terms: int) -> Self:
        """The problem of the first so many terms."""
        kept = slice(terms)
        return replace(
            self, terms=self.terms[:, kept], means=self.means[kept], lengths=self.lengths[kept]
        )

    def correlations(self) -> np.ndarray:
        return np.clip(self.target @ self.terms, -1, 1)

    def in_units(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights and intercept for the data as given; `weights` may hold a model a column."""
        scaled = (weights.T * (self.target_length / self.lengths)).T
        return scaled, self.target_mean - self.means @ scaled


class _Shifted:
    """The blocks of [X y], moved near zero so that a large offset costs no digits.

    Each row is scaled by the root of its weight, and each block comes with those roots.
    """

    def __init__(self, X: Rows, y: np.ndarray, weights: np.ndarray | None) -> None:
        self._X, self._y, self._weights = X, y, weights
        first, *self._later = row_blocks(X)
        head, target = X[first], y[first]
        # A median is one of the values, so a constant column becomes exactly zero.
        spaced = slice(None, None, len(head) // 15 + 1)
        probes = np.sort(np.column_stack([head[spaced], target[spaced]]), axis=0)
        self.shift = probes[len(probes) // 2]
        self._first = self._block(head, first)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        yield self._first
        for rows in self._later:
            yield self._block(self._X[rows], rows)

    def _block(self, X: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = np.empty((len(X), len(self.shift)), order="F" if X.flags.f_contiguous else "C")
        np.subtract(X, self.shift[:-1], out=block[:, :-1])
        np.subtract(self._y[rows], self.shift[-1], out=block[:, -1])
        if self._weights is None:
            return block, np.ones(len(block))
        root = np.sqrt(self._weights[rows])
        block *= root[:, None]
        return block, root


def _moments(blocks: _Shifted) -> tuple[np.ndarray, np.ndarray]:
    """The means and the centred Gram matrix, in one pass."""
    width = len(blocks.shift)
    total, sums, products = 0.0, np.zeros(width), np.zeros((width, width))
    for block, root in blocks:
        total += root @ root
        sums += root @ block
        products += block.T @ block
    return sums / total, products - np.outer(sums, sums / total)


def _cholesky_if_safe(gram: np.ndarray, blocks: _Shifted, offset: np.ndarray) -> np.ndarray | None:
    """The Gram matrix's factor, if each direction is either clearly there or exactly absent."""
    if not np.isfinite(gram).all():
        return None
    lengths = np.sqrt(gram.diagonal())
    scale = np.where(lengths > 0, lengths, 1.0)
    triangle, pivots, rank, _ = lapack.dpstrf(gram / np.outer(scale, scale), tol=GRAM_ZERO)
    triangle, pivots = np.triu(triangle[:rank]), pivots - 1
    if rank == 0 or triangle[-1, rank - 1] ** 2 < GRAM_SAFE:
        return None
    if rank < len(gram):
        # The Gram matrix cannot tell a length of 1e-7 from 0, but the rows can.
        null = np.zeros((len(gram), len(gram) - rank))
        null[pivots[:rank]] = lapack.dtrtrs(triangle[:, :rank], -triangle[:, rank:])[0]
        null[pivots[rank:]] = np.eye(len(gram) - rank)
        null /= scale[:, None]
        left = sum(
            np.square(block @ null - np.outer(root, offset @ null)).sum(axis=0)
            for block, root in blocks
        )
        if np.max(left) > (DEPENDENT / 10) ** 2:
            return None
    return triangle[:, np.argsort(pivots)] * lengths


def _householder(blocks: _Shifted, offset: np.ndarray) -> np.ndarray:
    factor = np.empty((0, len(offset)))
    for block, root in blocks:
        centred = block - np.outer(root, offset)
        factor = np.asarray(np.linalg.qr(np.vstack([factor, centred]), mode="r"))
    return factor
