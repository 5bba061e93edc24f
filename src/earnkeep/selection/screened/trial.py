"""A trial of features beside a model: how far they are shrunk, what they gain, and the tests."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from earnkeep.model.features import Feature
from earnkeep.selection.screened.equations import MOST_VARIANCE
from earnkeep.selection.screened.ridge import FULL
lazy from earnkeep.selection.screened.growth import Growth

USUAL_ROWS = 6  # what the usual variance counts for, beside that of a few rows
VARIANCES = np.geomspace(1e-6, MOST_VARIANCE, 44)[:, None]


@dataclass(frozen=True, eq=False)
class Trial:
    """Features beside the model, under the variance that the rows support best."""

    growth: Growth
    features: tuple[Feature, ...]
    slopes: np.ndarray
    lengths: np.ndarray
    mixtures: np.ndarray | None  # that make the terms uncorrelated; counted levels are so already
    inflation: float = 1.0  # of the dispersion, in the rows that the features rest on

    @cached_property
    def _tuned(self) -> tuple[float, float]:
        evidence = self.growth.weigh(self.slopes, self.lengths, VARIANCES, self.inflation)[1].sum(
            axis=1
        )
        return float(evidence.max()), float(VARIANCES[evidence.argmax(), 0])

    @property
    def evidence(self) -> float:
        return self._tuned[0]

    @property
    def variance(self) -> float:
        return self._tuned[1]

    @cached_property
    def precisions(self) -> np.ndarray:
        return self.lengths + self.growth.penalty(np.array(self.variance / self.inflation))

    @cached_property
    def shares(self) -> np.ndarray:
        """How much of each term's least-squares weight is kept. Their sum is the freedom spent."""
        return self.lengths / self.precisions

    @cached_property
    def gain(self) -> float:
        """The fall in the penalised deviance."""
        return float(self.slopes**2 @ (1 / self.precisions))

    @property
    def worth(self) -> float:
        """The fall in deviance that is expected on new rows."""
        return self.gain - self.growth.dispersion * self.shares.sum()

    def main_terms(self, most: int) -> np.ndarray:
        """As many of the uncorrelated terms as it spends degrees of freedom, the longest first."""
        growth = self.growth
        longest = np.argsort(-self.lengths, kind="stable")[
            : min(max(round(self.shares.sum()), 1), most)
        ]
        if self.mixtures is None:
            return (growth.fit.terms.of(self.features[0]) == longest[:, None]) * np.sqrt(
                growth.weights
            )
        return self.mixtures.T[longest] @ growth.offered[growth.terms(self.features)]

    @cached_property
    def directions(self) -> np.ndarray:
        """Their outer products are what it adds to the hat matrix. Counted levels' are sparse."""
        if self.mixtures is None:
            slots = self.growth.fit.terms.of(self.features[0])
            return sparse.csc_array((np.sqrt(self.leverage), slots, np.arange(len(slots) + 1)))
        return (self.mixtures / np.sqrt(self.precisions)).T @ self.growth.beside(self.features)

    @property
    def step(self) -> np.ndarray:
        """How far the fit moves along each of the `directions`."""
        return self.slopes / np.sqrt(self.precisions)

    @cached_property
    def residual(self) -> np.ndarray:
        growth = self.growth
        if self.mixtures is not None:
            return growth.residual - self.step @ self.directions
        effects = (self.slopes / self.precisions)[growth.fit.terms.of(self.features[0])]
        return growth.residual - np.sqrt(growth.weights) * effects

    @cached_property
    def leverage(self) -> np.ndarray:
        """What it adds to each row's."""
        if self.mixtures is not None:
            return np.einsum("ij,ij->j", self.directions, self.directions)
        return self.growth.weights / self.precisions[self.growth.fit.terms.of(self.features[0])]

    @cached_property
    def _room(self) -> np.ndarray:
        before = 1 - np.minimum(self.growth.leverage, FULL)
        # Counted levels' leverage ignores the model's, so the two overlap.
        after = before * (1 - self.leverage) if self.mixtures is None else before - self.leverage
        return np.maximum(after, 1 - FULL)

    def held_out_gain(self) -> float:
        """The fall in the deviance of rows that are each left out of the fit."""
        before = self.growth.residual / (1 - np.minimum(self.growth.leverage, FULL))
        after = self.residual / self._room
        return float(before @ before - after @ after)

    def plain_p_value(self) -> float:
        """The F test, for rows of equal variance."""
        growth, spent = self.growth, self.shares.sum()
        freedom = len(growth.residual) - growth.leverage.sum()
        if self.evidence <= 0 or freedom - spent < 1:
            return 1.0
        variance = growth.dispersion * max(1 - self.gain / (growth.residual @ growth.residual), 0)
        least = growth.fit.target.least_dispersion
        variance = max(variance * freedom / (freedom - spent), least)
        return self.p_value(variance, freedom - spent)

    @cached_property
    def robust_variance(self) -> float:
        """That of the rows which the gain rests on (HC2)."""
        return float(self.leverage @ (self.residual**2 / self._room) / self.leverage.sum())

    def against(self, variance: float) -> Trial:
        """Shrunk as far as errors of this variance would have it, and never less."""
        inflation = variance / self.growth.dispersion
        return (
            replace(self, inflation=inflation) if inflation > 1 and len(self.slopes) > 1 else self
        )

    def robust_p_value(self) -> float:
        """The same test against that variance, on the degrees of freedom of those rows.

        A few rows show their variance badly, so it is drawn towards the usual one (a moderated t).
        """
        trial = self.against(self.robust_variance)
        rows = trial.leverage.sum() ** 2 / (trial.leverage @ trial.leverage)
        usual = self.growth.variance_of(trial.residual, 1 - trial._room)
        variance = (rows * trial.robust_variance + USUAL_ROWS * usual) / (rows + USUAL_ROWS)
        return trial.p_value(variance, rows + USUAL_ROWS)

    def spread_p_value(self) -> float:
        """Against the variance of those rows before the fit, which a bend cannot explain away."""
        growth = self.growth
        squares = growth.residual**2 / (1 - np.minimum(growth.leverage, FULL))
        return self.p_value(self.leverage @ squares / self.leverage.sum(), 100 * len(squares))

    def p_value(self, variance: float, freedom: float) -> float:
        return p_value(
            self.gain, self.shares.sum(), self.shares @ self.shares, variance or 1e-300, freedom
        )


def p_value(gain: float, spent: float, squares: float, variance: float, freedom: float) -> float:
    """Of a shrunken gain, given the sum of its `shares` and of their squares (Satterthwaite)."""
    return (
        float(fdtrc(spent**2 / squares, freedom, gain / spent / variance)) if spent > 1e-9 else 1.0
    )
