"""The terms of features on some rows, each made once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array

from earnkeep.data.sample import Sample
from earnkeep.model.axes import Axis
from earnkeep.model.features import Feature
from earnkeep.selection.screened.equations import Moments, Solution


class Terms:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.cells = sample, sample.gathered()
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

    def linear(self, found: Solution) -> np.ndarray:
        """The linear predictor, before any offset."""
        linear = np.full(len(self), found.intercept)
        for feature in found.variances:
            weights, terms = found.weights[feature], self.of(feature)
            linear += weights[terms] if feature.is_counted else weights.dot(terms)
        return linear

    def products(self, features: Sequence[Feature], values: np.ndarray) -> np.ndarray:
        """Of the constant and each term with `values`."""
        return np.concatenate([[values.sum()], *(self.of(f) @ values for f in features)])

    def moments(
        self, expanded: Sequence[Feature], counted: Sequence[Feature], weights: np.ndarray
    ) -> Moments:
        lines = self._stacked(expanded, root := np.sqrt(weights))
        by_level = [_by_level(lines, root, self.of(feature), feature.size) for feature in counted]
        crossed = [self._crossed(f, counted, weights) for f in counted if len(counted) > 1]
        return Moments(lines @ lines.T, by_level, crossed)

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
        lines = self._stacked(features, root := np.sqrt(weights), last[None])
        if absorbed:
            slots, counts = self.of(absorbed[0]), self.sums(absorbed[0], weights)
            pull = (1 - np.sqrt(1 - counts / absorbed[1])) / np.where(counts > 0, counts, 1)
            for line, sums in zip(lines, _by_level(lines, root, slots, len(counts)), strict=True):
                line -= (sums * pull)[slots] * root
        return lines

    def _stacked(
        self, features: Sequence[Feature], root: np.ndarray, *more: np.ndarray
    ) -> np.ndarray:
        lines = np.concatenate([np.ones((1, len(self))), *map(self.of, features), *more])
        return np.multiply(lines, root, out=lines) if (root != 1).any() else lines

    def _crossed(self, one: Feature, counted: Sequence[Feature], weights: np.ndarray) -> coo_array:
        """An entry for each row and other feature. They are added up only when blocks are."""
        others = [feature for feature in counted if feature is not one]
        *starts, size = np.cumsum([0, *(feature.size for feature in others)])
        theirs = np.concatenate([at + self.of(f) for at, f in zip(starts, others, strict=True)])
        places = np.tile(self.of(one), len(others)), theirs
        return coo_array((np.tile(weights, len(others)), places), (one.size, size))


def _by_level(lines: np.ndarray, scale: np.ndarray, slots: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(slots, line * scale, size) for line in lines])
