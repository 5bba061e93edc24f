"""The terms of features on one sample: kept for a small sample, made in blocks for a tall one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from earnkeep.data.sample import Sample
from earnkeep.model.features import Feature

BLOCK_ROWS = 2**13


class Absorbed(NamedTuple):
    """Counted levels as a random effect, which whitening takes out of the other terms."""

    feature: Feature
    penalty: float


class Terms:
    def __init__(self, sample: Sample, *, is_held: bool = True) -> None:
        self.sample, self.cells, self._is_held = sample, sample.gathered(), is_held
        self._made: dict[Feature, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.sample)

    def of(self, feature: Feature) -> np.ndarray:
        """A line for each term or, for counted levels, each row's slot."""
        if feature not in self._made:
            axis = feature.axes[0]
            self._made[feature] = (
                axis.nearest(axis.read(self.cells))
                if feature.is_counted
                else feature.terms(self.cells)
            )
        return self._made[feature]

    def give(self, feature: Feature, terms: np.ndarray) -> None:
        """Terms that were cheaper to make together with others."""
        self._made[feature] = terms

    def sums(self, feature: Feature, values: np.ndarray) -> np.ndarray:
        """Of `values` in each slot of counted levels."""
        return np.bincount(self.of(feature), values, feature.size)

    def linear(self, features: Sequence[Feature], weights: np.ndarray) -> np.ndarray:
        """The intercept, which is the first of `weights`, and the weighted terms."""
        if not self._is_held:
            return np.concatenate([weights @ block[:-1] for _, block in self._blocks(features)])
        linear, start = np.full(len(self), weights[0]), 1
        for feature in features:
            linear += weights[start : start + feature.size] @ self.of(feature)
            start += feature.size
        return linear

    def whitened(
        self,
        features: Sequence[Feature],
        response: np.ndarray,
        weights: np.ndarray,
        absorbed: Absorbed | None,
    ) -> Iterator[np.ndarray]:
        """Blocks of the constant, the terms and the response, for unweighted least squares."""
        if absorbed:
            slots, counts = self.of(absorbed.feature), self.sums(absorbed.feature, weights)
            members = sparse.csr_array(
                (weights, slots, np.arange(len(slots) + 1)), (len(slots), len(counts))
            )
            sums = sum(block @ members[rows] for rows, block in self._blocks(features, response))
            pull = 1 - np.sqrt(absorbed.penalty / (absorbed.penalty + counts))
            shifts = sums * (pull / np.where(counts > 0, counts, 1))
        is_weighted = (weights != 1).any()
        for rows, block in self._blocks(features, response):
            if absorbed:
                block -= shifts.take(slots[rows], axis=1)
            if is_weighted:
                block *= np.sqrt(weights[rows])
            yield block

    def _blocks(
        self, features: Sequence[Feature], response: np.ndarray | None = None
    ) -> Iterator[tuple[slice, np.ndarray]]:
        height = len(self) if self._is_held else BLOCK_ROWS
        for start in range(0, len(self), height):
            rows = slice(start, start + height)
            cells = self.cells if self._is_held else self.sample.gathered(rows)
            made = [self.of(f) if self._is_held else f.terms(cells) for f in features]
            ones = np.ones((1, min(height, len(self) - start)))
            yield (
                rows,
                np.concatenate([ones, *made, ones if response is None else response[None, rows]]),
            )
