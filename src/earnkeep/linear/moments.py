"""One pass over the rows of [X y]: their means and their Gram matrix."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from earnkeep.linear.rows import Levels, Rows, only, row_blocks


class Shifted:
    """The blocks of [X y], moved near zero so that a large offset costs no digits.

    Each row is scaled by the root of its weight, and each block comes with those roots.
    """

    def __init__(
        self, X: Rows, y: np.ndarray, weights: np.ndarray | None, blocks: list[slice] | None = None
    ) -> None:
        self._X, self._y, self._weights = X, y, weights
        first, *self._later = blocks or row_blocks(X)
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

    def sums(self) -> tuple[float, np.ndarray, np.ndarray]:
        """Of the weights, of each column, and of the products of each two."""
        width = len(self.shift)
        total, sums, products = 0.0, np.zeros(width), np.zeros((width, width))
        for block, root in self:
            total += root @ root
            sums += root @ block
            products += block.T @ block
        return total, sums, products

    def times(self, vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return ((block @ vectors, root) for block, root in self)

    def _block(self, X: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = np.empty((len(X), len(self.shift)), order="F" if X.flags.f_contiguous else "C")
        np.subtract(X, self.shift[:-1], out=block[:, :-1])
        np.subtract(self._y[rows], self.shift[-1], out=block[:, -1])
        if self._weights is None:
            return block, np.ones(len(block))
        root = np.sqrt(self._weights[rows])
        block *= root[:, None]
        return block, root


class Counted:
    """As `Shifted`, but the levels stay codes: a product of two of them is a count of rows."""

    def __init__(self, X: Rows, levels: Levels, y: np.ndarray, weights: np.ndarray | None) -> None:
        self._levels, self._slices, self._weighted = levels, row_blocks(X), weights is not None
        self.shift = np.zeros(X.shape[1] + 1)
        self._dense = np.delete(np.arange(len(self.shift)), np.concatenate(levels.runs))
        self._numbers = Shifted(only(X, self._dense[:-1]), y, weights, self._slices)
        self.shift[self._dense] = self._numbers.shift

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for numbers, root, codes in self._parts():
            block = self._indicators(codes, root).toarray()
            block[:, self._dense] = numbers
            yield block, root

    def sums(self) -> tuple[float, np.ndarray, np.ndarray]:
        width, dense, runs = len(self.shift), self._dense, self._levels.runs
        total, sums, products = 0.0, np.zeros(width), np.zeros((width, width))
        for numbers, root, codes in self._parts():
            indicators, weights = self._indicators(codes, root), root**2 if self._weighted else None
            total += root @ root
            sums += root @ indicators
            sums[dense] += root @ numbers
            crossed = indicators.T @ numbers
            crossed[dense] = numbers.T @ numbers
            products[:, dense] += crossed
            for i, j in combinations_with_replacement(range(len(runs)), 2):
                shape = len(runs[i]) + 1, len(runs[j]) + 1
                counts = np.bincount(codes[i] * shape[1] + codes[j], weights, shape[0] * shape[1])
                products[_span(runs[i]), _span(runs[j])] += counts.reshape(shape)[:-1, :-1]
        for first, second in combinations(map(_span, runs), 2):
            products[second, first] = products[first, second].T
        products[dense] = products[:, dense].T
        return total, sums, products

    def times(self, vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for numbers, root, codes in self._parts():
            yield self._indicators(codes, root) @ vectors + numbers @ vectors[self._dense], root

    def _parts(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for rows, (numbers, root) in zip(self._slices, self._numbers, strict=True):
            yield numbers, root, self._levels.codes(rows)

    def _indicators(self, codes: np.ndarray, root: np.ndarray) -> Any:
        """A sparse block, with zeros in place of the numbers."""
        starts, sizes = np.array([(run.start, len(run)) for run in self._levels.runs]).T
        has_one = sizes > codes.T
        ones = has_one.sum(axis=1)
        parts = np.repeat(root, ones), (codes.T + starts)[has_one], np.append(0, ones.cumsum())
        return csr_array(parts, (len(root), len(self.shift)))


def _span(run: range) -> slice:
    return slice(run.start, run.stop)


Pass = Shifted | Counted


def pass_over(X: Rows, y: np.ndarray, weights: np.ndarray | None) -> Pass:
    levels = None if isinstance(X, np.ndarray) else X.levels()
    if levels is None:
        return Shifted(X, y, weights)
    return Counted(X, levels, y, weights)


def moments(blocks: Pass) -> tuple[np.ndarray, np.ndarray]:
    """The means, less the shift, and the centred Gram matrix."""
    total, sums, products = blocks.sums()
    products -= np.outer(sums / total, sums)
    return sums / total, products
