"""The normal equations of features, and their solution with a ridge penalty each.

A feature's weights are taken as normal with a variance of its own, set by marginal likelihood
(MacKay's updates); its penalty is the dispersion over that variance. Counted levels stay out of
the Gram matrix: the largest set is absorbed exactly, and any others are backfitted.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from earnkeep.model.features import Feature

# The upper bound keeps weights finite where a column separates the classes.
LEAST_VARIANCE, MOST_VARIANCE = 1e-8, 400.0
STEADYING = 1e-11  # of the rows: the least penalty, under which any Gram matrix has a factor
UPDATES_A_PASS = 2


class Spread(NamedTuple):
    """Of some rows' working residuals."""

    scatter: float  # the variance of a score, so unequal weights and overdispersion both count
    weight: float
    least: float  # of the dispersion

    @property
    def dispersion(self) -> float:
        return max(self.scatter, self.least)

    def penalty(self, variance: float | np.ndarray) -> np.ndarray:
        return np.maximum(self.dispersion / variance, STEADYING * self.weight)

    def penalties(self, features: Sequence[Feature], variances: np.ndarray) -> np.ndarray:
        """For the constant and each term, given a variance for each feature."""
        sizes = [feature.size for feature in features]
        return np.append(self.penalty(np.inf), np.repeat(self.penalty(variances), sizes))

    def pooled(self, other: Self) -> Self:
        weight = self.weight + other.weight
        scatter = self.scatter * self.weight + other.scatter * other.weight
        return type(self)(scatter / weight, weight, self.least)


class Moments(NamedTuple):
    """Weighted sums over the rows. The lists have an entry for each counted feature."""

    gram: np.ndarray  # of the constant and the expanded terms
    by_level: list[np.ndarray]  # of those, with a column for each slot
    crossed: list[Any]  # sparse: of its slots with the slots of all the others


@dataclass(frozen=True, eq=False)
class Solution:
    variances: dict[Feature, float]  # in the order of entry
    weights: dict[Feature, np.ndarray]
    intercept: float
    inverse: np.ndarray  # of the penalised Gram matrix of the constant and the `expanded` terms
    spent: float  # degrees of freedom

    @cached_property
    def expanded(self) -> list[Feature]:
        return [feature for feature in self.variances if not feature.is_counted]

    @cached_property
    def counted(self) -> list[Feature]:
        return sorted((f for f in self.variances if f.is_counted), key=lambda f: -f.size)

    @cached_property
    def spans(self) -> dict[Feature, np.ndarray]:
        """Where the terms of each expanded feature stand in `inverse`."""
        return spans_of(self.expanded)

    @property
    def solved(self) -> np.ndarray:
        """The intercept and the weights of the expanded terms, as `inverse` orders them."""
        return np.concatenate([[self.intercept], *(self.weights[f] for f in self.expanded)])

    def starting(self, variances: Mapping[Feature, float]) -> Solution:
        """As a start for these features."""
        weights = {f: self.weights.get(f, np.zeros(f.size)) for f in variances}
        return Solution(dict(variances), weights, 0.0, self.inverse, self.spent)


@dataclass(frozen=True)
class Equations:
    """All that one Newton step needs of some rows. Those of blocks of rows add up."""

    moments: Moments
    products: np.ndarray  # of the constant and the expanded terms, with the working target
    level_sums: list[np.ndarray]  # of the working target
    spread: Spread

    def __add__(self, other: Self) -> Self:
        (gram, *lists), (other_gram, *other_lists) = self.moments, other.moments
        summed = (
            list(map(add, *pair, strict=True)) for pair in zip(lists, other_lists, strict=True)
        )
        return type(self)(
            Moments(gram + other_gram, *summed),
            self.products + other.products,
            list(map(add, self.level_sums, other.level_sums, strict=True)),
            self.spread.pooled(other.spread),
        )

    def solve(self, start: Solution, fixed: Collection[Feature]) -> Solution:
        """`fixed` features keep their variance."""
        effects = [start.weights[feature] for feature in start.counted]
        gram, products = self._beside_levels(start, effects)
        starts = [span[0] for span in start.spans.values()]
        tuned = np.array([start.variances[feature] for feature in start.expanded])
        is_free = np.array([feature not in fixed for feature in start.expanded], dtype=bool)
        for update in range(UPDATES_A_PASS + 1):
            penalties = self.spread.penalties(start.expanded, tuned)
            inverse = _inverse(gram + np.diag(penalties))
            solved, freedom = inverse @ products, 1 - penalties * inverse.diagonal()
            if update == UPDATES_A_PASS or not is_free.any():
                break
            found = _variance(np.add.reduceat(solved**2, starts), np.add.reduceat(freedom, starts))
            tuned = np.where(is_free, found, tuned)

        variances = start.variances | dict(zip(start.expanded, tuned.tolist(), strict=True))
        weights = start.weights | {feature: solved[span] for feature, span in start.spans.items()}
        intercept, spent = solved[0], freedom.sum()
        for at, feature in enumerate(start.counted):
            by_level = self.moments.by_level[at]
            counts, sums = by_level[0], self._unexplained(at, effects) - solved @ by_level
            for _ in range(UPDATES_A_PASS + 1):
                precision = counts + self.spread.penalty(variances[feature])
                effects[at], used = sums / precision, (counts / precision).sum()
                variances[feature] = float(_variance(effects[at] @ effects[at], used))
            average = effects[at] @ counts / counts.sum()  # which an unseen level then gets
            weights[feature] = np.where(counts > 0, effects[at] - average, 0)
            intercept, spent = intercept + average, spent + used
        return Solution(variances, weights, intercept, inverse, spent)

    def _beside_levels(
        self, start: Solution, effects: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The equations of the expanded terms, with the first counted feature absorbed."""
        gram, by_level, _ = self.moments
        if not effects:
            return gram, self.products
        absorbed, penalty = by_level[0], self.spread.penalty(start.variances[start.counted[0]])
        means = absorbed / (absorbed[0] + penalty)
        backfitted = sum(map(np.matmul, by_level[1:], effects[1:], strict=True))
        products = self.products - backfitted - means @ self._unexplained(0, effects)
        return gram - means @ absorbed.T, products

    def _unexplained(self, at: int, effects: list[np.ndarray]) -> np.ndarray:
        """One counted feature's sums, less what the others explain."""
        if not (others := effects[:at] + effects[at + 1 :]):
            return self.level_sums[at]
        return self.level_sums[at] - self.moments.crossed[at] @ np.concatenate(others)


def spans_of(features: Sequence[Feature]) -> dict[Feature, np.ndarray]:
    """The places of their terms, after the constant's."""
    ends = np.cumsum([1, *(feature.size for feature in features)])
    return dict(zip(features, starmap(np.arange, pairwise(ends)), strict=True))


def _variance(squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    return np.clip(squares / np.maximum(freedom, 1e-9), LEAST_VARIANCE, MOST_VARIANCE)


def _inverse(matrix: np.ndarray) -> np.ndarray:
    half = lapack.dtrtri(np.linalg.cholesky(matrix), lower=True)[0]
    return half.T @ half
