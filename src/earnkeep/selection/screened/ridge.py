"""A fit of features to rows that are held in memory, with a ridge penalty for each feature."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from earnkeep.model.features import Feature, columns_of
from earnkeep.selection.screened.equations import Equations, Solution, Spread
from earnkeep.selection.screened.target import ScaledTarget, Working
from earnkeep.selection.screened.terms import Terms

MOST_PASSES = 30
FULL = 0.999  # the leverage of a row that has a weight to itself
SETTLED = 0.2  # of the dispersion: a change in the fit that no test could tell


@dataclass(frozen=True, eq=False)
class Ridge(Solution):
    terms: Terms
    target: ScaledTarget
    linear: np.ndarray

    @classmethod
    def null(cls, terms: Terms, target: ScaledTarget) -> Self:
        intercept, information = target.null[0] - target.offset[0], target.working(target.null, 1)
        inverse = np.array([[1 / information.weights.sum()]])
        return cls({}, {}, intercept, inverse, 1.0, terms, target, target.null)

    @classmethod
    def of(cls, found: Solution, terms: Terms, target: ScaledTarget, linear: np.ndarray) -> Self:
        parts = found.variances, found.weights, found.intercept, found.inverse, found.spent
        return cls(*parts, terms, target, linear)

    @cached_property
    def working(self) -> Working:
        return self.target.working(self.linear, self.spent)

    @property
    def spread(self) -> Spread:
        return self.working.spread

    @cached_property
    def columns(self) -> list[str]:
        return columns_of(self.variances)

    @property
    def penalties(self) -> np.ndarray:
        """For the constant and each expanded term."""
        variances = np.array([self.variances[feature] for feature in self.expanded])
        return self.spread.penalties(self.expanded, variances)

    @property
    def absorbed(self) -> Feature | None:
        return next(iter(self.counted), None)

    @property
    def aim(self) -> np.ndarray:
        """What the expanded and absorbed features are fitted to."""
        backfitted = sum(self.weights[f][self.terms.of(f)] for f in self.counted[1:])
        return self._working_target - backfitted

    def held_out(self, leverage: np.ndarray) -> np.ndarray:
        """Each row's linear predictor, had the row been left out of the fit."""
        leverage = np.minimum(leverage, FULL)
        return self.linear - self.working.residual * leverage / (1 - leverage)

    def precisions(self, counted: Feature) -> np.ndarray:
        penalty = self.spread.penalty(self.variances[counted])
        return self.terms.sums(counted, self.working.weights) + penalty

    def equations(self) -> Equations:
        """Those of the next step."""
        terms, weights = self.terms, self.working.weights
        weighted, are_fixed = weights * self._working_target, self.target.family.is_least_squares
        return Equations(
            terms.moments(self.expanded, self.counted, weights, are_fixed=are_fixed),
            terms.products(self.expanded, weighted),
            [terms.sums(feature, weighted) for feature in self.counted],
            self.spread,
        )

    def refit(
        self,
        variances: Mapping[Feature, float],
        fixed: Collection[Feature] = (),
        passes: int = MOST_PASSES,
    ) -> Ridge:
        """The fit of these features, from this one as a start. `fixed` ones keep their variance."""
        terms, target = self.terms, self.target
        fit = Ridge.of(self.starting(variances), terms, target, self.linear)
        for left in reversed(range(passes)):
            found = fit.equations().solve(fit, fixed)
            before, fit = fit, Ridge.of(found, terms, target, terms.linear(found) + target.offset)
            change = fit.linear - before.linear
            if not left or before.working.weights @ change**2 < SETTLED * before.working.dispersion:
                break
            target.limit_step(before.linear, fit.linear)
        return fit

    @property
    def _working_target(self) -> np.ndarray:
        return self.linear + self.working.residual - self.target.offset
