"""The terms of features on some rows, each made once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array

from earnkeep.data.sample import Sample
from earnkeep.model.axes import Axis
from earnkeep.model.features import Feature
from earnkeep.selection.screened.equations import Moments, Solution, spans_of


class _Sums(NamedTuple):
    features: set[Feature]
    spans: dict[Feature, np.ndarray]
    gram: np.ndarray
    by_level: dict[Feature, np.ndarray]
    crossed: dict[tuple[Feature, ...], list[coo_array]]


class Terms:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.cells = sample, sample.gathered()
        self._made: dict[Feature | Axis, np.ndarray] = {}
        self._summed: list[_Sums] = []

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
        self,
        expanded: Sequence[Feature],
        counted: Sequence[Feature],
        weights: np.ndarray,
        *,
        are_fixed: bool,
    ) -> Moments:
        """If the weights `are_fixed`, features that were once summed together are not again."""
        wanted = {*expanded, *counted}
        found = next((sums for sums in self._summed if wanted <= sums.features), None)
        if not found:
            lines = self._stacked(expanded, root := np.sqrt(weights))
            by_level = {f: np.array([*map(self._summing(f, root).dot, lines)]) for f in counted}
            found = _Sums(wanted, spans_of(expanded), lines @ lines.T, by_level, {})
            self._summed += [found] if are_fixed else []
        if (key := tuple(counted)) not in found.crossed:
            found.crossed[key] = [self._crossed(f, key, weights) for f in key if len(key) > 1]
        terms = np.concatenate([[0], *(found.spans[feature] for feature in expanded)])
        by_levels = [found.by_level[feature][terms] for feature in counted]
        return Moments(found.gram[np.ix_(terms, terms)], by_levels, found.crossed[key])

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
            summing, counts = self._summing(absorbed[0], root), self.sums(absorbed[0], weights)
            pull = (1 - np.sqrt(1 - counts / absorbed[1])) / np.where(counts > 0, counts, 1)
            spreading = summing.T
            for line in lines:
                line -= spreading @ (pull * (summing @ line))
        return lines

    def _stacked(
        self, features: Sequence[Feature], root: np.ndarray, *more: np.ndarray
    ) -> np.ndarray:
        lines = np.concatenate([np.ones((1, len(self))), *map(self.of, features), *more])
        return np.multiply(lines, root, out=lines) if (root != 1).any() else lines

    def _summing(self, counted: Feature, scale: np.ndarray) -> csc_array:
        """Times a line, it gives the line's scaled sum in each slot."""
        places = self.of(counted), np.arange(len(self) + 1)
        return csc_array((scale, *places), (counted.size, len(self)))

    def _crossed(self, one: Feature, counted: Sequence[Feature], weights: np.ndarray) -> coo_array:
        """An entry for each row and other feature. They are added up only when blocks are."""
        others = [feature for feature in counted if feature is not one]
        *starts, size = np.cumsum([0, *(feature.size for feature in others)])
        theirs = np.concatenate([at + self.of(f) for at, f in zip(starts, others, strict=True)])
        places = np.tile(self.of(one), len(others)), theirs
        return coo_array((np.tile(weights, len(others)), places), (one.size, size))
