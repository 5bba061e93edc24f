"""The terms of features on one sample: kept for a small sample, made in blocks for a tall one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.model.axes import Axis
from earnkeep.model.features import Feature

BLOCK_ROWS = 2**13


class Moments(NamedTuple):
    """Weighted sums over the rows of the constant and the expanded terms."""

    gram: np.ndarray
    by_level: np.ndarray  # a column for each slot of the absorbed levels


class Terms:
    def __init__(self, sample: Sample, *, is_held: bool = True) -> None:
        self.sample, self.cells, self._is_held = sample, sample.gathered(), is_held
        self._made: dict[Feature | Axis, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.sample)

    def of(self, feature: Feature) -> np.ndarray:
        """A line for each term or, for counted levels, each row's slot."""
        if feature.is_counted:
            return self.slots(feature.axes[0])
        if feature not in self._made:
            self._made[feature] = feature.terms(self.cells)
        return self._made[feature]

    def slots(self, axis: Axis) -> np.ndarray:
        if axis not in self._made:
            self._made[axis] = axis.nearest(axis.read(self.cells))
        return self._made[axis]

    def give(self, feature: Feature, terms: np.ndarray) -> None:
        """Terms that were cheaper to make together with others."""
        self._made[feature] = terms

    def sums(self, feature: Feature, values: np.ndarray) -> np.ndarray:
        """Of `values` in each slot of counted levels."""
        return np.bincount(self.of(feature), values, feature.size)

    def linear(self, features: Sequence[Feature], weights: np.ndarray) -> np.ndarray:
        """The intercept, which is the first of `weights`, and the weighted terms."""
        linear = np.full(len(self), weights[0])
        for rows, made in self._blocks(features):
            start = 1
            for terms in made[1:]:
                linear[rows] += weights[start : (start := start + len(terms))] @ terms
        return linear

    def products(self, features: Sequence[Feature], values: np.ndarray) -> np.ndarray:
        """Of the constant and each term with `values`."""
        blocks = self._blocks(features)
        return np.sum(
            [np.concatenate([t @ values[rows] for t in made]) for rows, made in blocks], 0
        )

    def moments(
        self, features: Sequence[Feature], weights: np.ndarray, absorbed: Feature | None
    ) -> Moments:
        size, root = 1 + sum(feature.size for feature in features), np.sqrt(weights)
        gram, by_level = np.zeros((size, size)), np.zeros((size, absorbed.size if absorbed else 0))
        for rows, made in self._blocks(features):
            block = _stacked(made, root[rows])
            gram += block @ block.T
            if absorbed:
                by_level += _by_level(block, root[rows], self.of(absorbed)[rows], absorbed.size)
        return Moments(gram, by_level)

    def whitened(
        self,
        features: Sequence[Feature],
        last: np.ndarray,
        weights: np.ndarray,
        absorbed: tuple[Feature, np.ndarray] | None,
    ) -> np.ndarray:
        """The constant, the terms and `last`, as lines for unweighted least squares.

        Absorbed levels, given with their precisions, are a random effect that this takes out.
        """
        ((_, made),), root = self._blocks(features), np.sqrt(weights)
        lines = _stacked([*made, last[None]], root)
        if absorbed:
            slots, counts = self.of(absorbed[0]), self.sums(absorbed[0], weights)
            pull = (1 - np.sqrt(1 - counts / absorbed[1])) / np.where(counts > 0, counts, 1)
            for line, sums in zip(lines, _by_level(lines, root, slots, len(counts)), strict=True):
                line -= (sums * pull)[slots] * root
        return lines

    def _blocks(self, features: Sequence[Feature]) -> Iterator[tuple[slice, list[np.ndarray]]]:
        height = len(self) if self._is_held else BLOCK_ROWS
        for start in range(0, len(self), height):
            rows = slice(start, start + height)
            cells = self.cells if self._is_held else self.sample.gathered(rows)
            made = [self.of(f) if self._is_held else f.terms(cells) for f in features]
            yield rows, [np.ones((1, min(height, len(self) - start))), *made]


def _stacked(parts: list[np.ndarray], scale: np.ndarray) -> np.ndarray:
    lines = np.concatenate(parts)
    return np.multiply(lines, scale, out=lines) if (scale != 1).any() else lines


def _by_level(lines: np.ndarray, scale: np.ndarray, slots: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(slots, line * scale, size) for line in lines])
