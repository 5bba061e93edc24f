"""Fitting features with a ridge penalty each, set by marginal likelihood (MacKay's updates).

A feature's weights are taken as normal with a variance of its own; its penalty is the dispersion
over that variance. Counted levels stay out of the Gram matrix: the largest set is absorbed
exactly, and any others are backfitted.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from earnkeep.model.features import Feature, columns_of
from earnkeep.selection.screened.target import ScaledTarget, Working
from earnkeep.selection.screened.terms import Moments, Terms

# The upper bound keeps weights finite where a column separates the classes.
LEAST_VARIANCE, MOST_VARIANCE = 1e-8, 400.0
STEADYING = 1e-11  # of the rows: the least penalty, under which any Gram matrix has a factor
MOST_PASSES, UPDATES_A_PASS = 30, 2
FULL = 0.999  # the leverage of a row that has a weight to itself
SETTLED = 0.2  # of the dispersion: a change in the fit that no test could tell


@dataclass(frozen=True, eq=False)
class Ridge:
    terms: Terms
    target: ScaledTarget
    variances: dict[Feature, float]  # in the order of entry
    weights: dict[Feature, np.ndarray]
    intercept: float
    inverse: np.ndarray  # of the penalised Gram matrix of the constant and the `expanded` terms
    linear: np.ndarray
    spent: float  # degrees of freedom

    @classmethod
    def null(cls, terms: Terms, target: ScaledTarget) -> Self:
        intercept, information = target.null[0] - target.offset[0], target.working(target.null, 1)
        inverse = np.array([[1 / information.weights.sum()]])
        return cls(terms, target, {}, {}, intercept, inverse, target.null, 1.0)

    @cached_property
    def working(self) -> Working:
        return self.target.working(self.linear, self.spent)

    @cached_property
    def expanded(self) -> list[Feature]:
        return [feature for feature in self.variances if not feature.is_counted]

    @cached_property
    def counted(self) -> list[Feature]:
        return sorted((f for f in self.variances if f.is_counted), key=lambda f: -f.size)

    @cached_property
    def spans(self) -> dict[Feature, np.ndarray]:
        """Where the terms of each expanded feature stand in `inverse`."""
        ends = np.cumsum([1, *(feature.size for feature in self.expanded)])
        return dict(zip(self.expanded, map(np.arange, ends, ends[1:]), strict=False))

    @cached_property
    def columns(self) -> list[str]:
        return columns_of(self.variances)

    def penalty(self, variance: float | np.ndarray) -> np.ndarray:
        return np.maximum(
            self.working.dispersion / variance, STEADYING * self.working.weights.sum()
        )

    def penalties(self, variances: np.ndarray) -> np.ndarray:
        """For the constant and each expanded term, given a variance for each feature."""
        sizes = [feature.size for feature in self.expanded]
        return np.append(self.penalty(np.inf), np.repeat(self.penalty(variances), sizes))

    @property
    def absorbed(self) -> Feature | None:
        return next(iter(self.counted), None)

    @property
    def aim(self) -> np.ndarray:
        """What the expanded and absorbed features are fitted to."""
        backfitted = sum(self._part(feature) for feature in self.counted[1:])
        return self.linear + self.working.residual - self.target.offset - backfitted

    @property
    def solved(self) -> np.ndarray:
        """The intercept and the weights of the expanded terms, as `inverse` orders them."""
        return np.concatenate([[self.intercept], *(self.weights[f] for f in self.expanded)])

    def linear_on(self, terms: Terms) -> np.ndarray:
        """The linear predictor of any rows, before their offset."""
        counted = sum(self.weights[feature][terms.of(feature)] for feature in self.counted)
        return terms.linear(self.expanded, self.solved) + counted

    def held_out(self, leverage: np.ndarray) -> np.ndarray:
        """Each row's linear predictor, had the row been left out of the fit."""
        leverage = np.minimum(leverage, FULL)
        return self.linear - self.working.residual * leverage / (1 - leverage)

    def precisions(self, counted: Feature) -> np.ndarray:
        return self.terms.sums(counted, self.working.weights) + self.penalty(
            self.variances[counted]
        )

    def covariance(self, features: Sequence[Feature]) -> np.ndarray:
        """Of their weights; for counted levels, its diagonal."""
        if features[0].is_counted:
            return self.working.dispersion / self.precisions(features[0])
        terms = np.concatenate([self.spans[feature] for feature in features])
        return self.working.dispersion * self.inverse[np.ix_(terms, terms)]

    def refit(
        self,
        variances: Mapping[Feature, float],
        fixed: Collection[Feature] = (),
        passes: int = MOST_PASSES,
    ) -> "Ridge":
        """The fit of these features, from this one as a start. `fixed` ones keep their variance."""
        weights = {f: self.weights.get(f, np.zeros(f.size)) for f in variances}
        fit = Ridge(
            self.terms,
            self.target,
            dict(variances),
            weights,
            0.0,
            self.inverse,
            self.linear,
            self.spent,
        )
        family, moments = self.target.family, None
        longest = family.longest_step
        for left in reversed(range(passes)):
            if not moments or not family.is_least_squares:  # whose row weights never change
                moments = self.terms.moments(fit.expanded, fit.working.weights, fit.absorbed)
            before, fit = fit, fit._step(moments, fixed)
            change = fit.linear - before.linear
            if not left or before.working.weights @ change**2 < SETTLED * before.working.dispersion:
                break
            np.clip(fit.linear, before.linear - longest, before.linear + longest, out=fit.linear)
        return fit

    def _part(self, counted: Feature) -> np.ndarray:
        return self.weights[counted][self.terms.of(counted)]

    def _step(self, moments: Moments, fixed: Collection[Feature]) -> "Ridge":
        terms, aim, row_weights = self.terms, self.aim, self.working.weights
        gram, products = moments.gram, terms.products(self.expanded, row_weights * aim)
        if self.absorbed:
            means = moments.by_level / self.precisions(self.absorbed)
            gram = gram - means @ moments.by_level.T
            products -= means @ terms.sums(self.absorbed, row_weights * aim)
        starts = [span[0] for span in self.spans.values()]
        tuned = np.array([self.variances[feature] for feature in self.expanded])
        is_free = np.array([feature not in fixed for feature in self.expanded], dtype=bool)
        for update in range(UPDATES_A_PASS + 1):
            penalties = self.penalties(tuned)
            inverse = _inverse(gram + np.diag(penalties))
            solved, freedom = inverse @ products, 1 - penalties * inverse.diagonal()
            if update == UPDATES_A_PASS or not is_free.any():
                break
            found = _variance(np.add.reduceat(solved**2, starts), np.add.reduceat(freedom, starts))
            tuned = np.where(is_free, found, tuned)

        variances = self.variances | dict(zip(self.expanded, tuned.tolist(), strict=True))
        weights = self.weights | {feature: solved[span] for feature, span in self.spans.items()}
        left = aim - terms.linear(self.expanded, solved)
        intercept, spent = solved[0], freedom.sum()
        for position, feature in enumerate(self.counted):
            left += self._part(feature) if position else 0
            counts, sums = terms.sums(feature, row_weights), terms.sums(feature, row_weights * left)
            for _ in range(UPDATES_A_PASS + 1):
                precision = counts + self.penalty(variances[feature])
                effects, used = sums / precision, (counts / precision).sum()
                variances[feature] = float(_variance(effects @ effects, used))
            left -= effects[terms.of(feature)]
            average = effects @ counts / counts.sum()  # so that an unseen level is the average one
            weights[feature] = np.where(counts > 0, effects - average, 0)
            intercept, spent = intercept + average, spent + used
        linear = self.linear + self.working.residual - left
        return Ridge(terms, self.target, variances, weights, intercept, inverse, linear, spent)


def _variance(squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    return np.clip(squares / np.maximum(freedom, 1e-9), LEAST_VARIANCE, MOST_VARIANCE)


def _inverse(matrix: np.ndarray) -> np.ndarray:
    half = lapack.dtrtri(np.linalg.cholesky(matrix), lower=True)[0]
    return half.T @ half
