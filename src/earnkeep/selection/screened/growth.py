"""What each candidate would add to a ridge fit that grows a feature at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from earnkeep.model.features import Feature
from earnkeep.selection.screened.ridge import FULL, MOST_VARIANCE, Ridge

VARIANCES = np.geomspace(1e-6, MOST_VARIANCE, 44)[:, None]
COARSE = VARIANCES[6::4]
MOST_IN_A_TEAM = 300


class Growth:
    """Weights and penalties stay as they were in `fit`, so this is exact for least squares."""

    def __init__(self, fit: Ridge, candidates: Sequence[Feature]) -> None:
        self.fit, self.candidates, self.weights = fit, candidates, fit.working.weights
        expanded = [feature for feature in candidates if not feature.is_counted]
        (rows,) = fit.terms.whitened(
            [*fit.expanded, *expanded], fit.aim, self.weights, fit.absorbed
        )
        self.model, self.offered = rows[: len(fit.inverse)], rows[len(fit.inverse) : -1]
        ends = np.cumsum([0, *(feature.size for feature in expanded)])
        self.spans = dict(zip(expanded, map(slice, ends, ends[1:]), strict=False))
        self._starts = ends[:-1]
        self._is_expanded = np.array([not feature.is_counted for feature in candidates], bool)

        # The hat matrix is the sum of the outer products of these directions.
        self._directions = np.empty((len(fit.inverse) + 64, len(self.weights)))
        self._overlaps = np.empty((len(self._directions), len(self.offered)))
        self._rank = 0
        self.residual, self.leverage = rows[-1], np.zeros(len(self.weights))
        self.slopes = self.offered @ self.residual
        self.lengths = np.einsum("ij,ij->i", self.offered, self.offered)
        penalties = fit.penalties(np.array([fit.variances[feature] for feature in fit.expanded]))
        factor = np.linalg.cholesky(self.model @ self.model.T + np.diag(penalties))
        self._enter(np.linalg.inv(factor) @ self.model)
        for feature in fit.counted[1:]:
            self.leverage += self.weights / fit.precisions(feature)[fit.terms.of(feature)]
        self.added: dict[Feature, float] = {}  # each with its variance
        self._steps: list[np.ndarray] = []
        self.dispersion = self.variance_of(self.residual, self.leverage)

    @property
    def features(self) -> list[Feature]:
        return [*self.fit.variances, *self.added]

    @property
    def directions(self) -> np.ndarray:
        return self._directions[: self._rank]

    @property
    def parts(self) -> list[np.ndarray]:
        """What each feature of the model adds to each row."""
        fit = self.fit
        return [fit.weights[f] @ self.model[fit.spans[f]] for f in fit.expanded] + self._steps

    def variance_of(self, residual: np.ndarray, leverage: np.ndarray) -> float:
        left = self.weights @ (1 - np.minimum(leverage, FULL))
        return max(self.weights @ residual**2 / left, self.fit.target.least_dispersion)

    def promise(self) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's evidence and gain, as if its terms were uncorrelated."""
        found = np.zeros((2, len(self.candidates)))
        if self.spans:
            found[:, self._is_expanded] = self._best(self.slopes, self.lengths, self._starts)
        for position in np.flatnonzero(~self._is_expanded).tolist():
            found[:, [position]] = self._best(
                *self._sums(self.candidates[position]), np.zeros(1, int)
            )
        return found[0], found[1]

    def trial(self, *features: Feature) -> "Trial":
        if features[0].is_counted:
            return Trial(self, features, *self._sums(features[0]), None)
        terms = self.terms(features)
        lengths, mixtures = np.linalg.eigh(self._gram(terms))
        return Trial(self, features, self.slopes[terms] @ mixtures, lengths.clip(0), mixtures)

    def needed_among(self, lines: Sequence[Feature], level: float) -> list[Feature]:
        """Those of `lines` that the model with them all would miss."""
        freedom = len(self.residual) - self.leverage.sum()
        if not 2 <= len(lines) <= min(0.7 * freedom, MOST_IN_A_TEAM):
            return []
        terms = self.terms(lines)
        inverse = np.linalg.inv(
            self._gram(terms) + self.fit.penalty(np.inf) * 100 * np.eye(len(lines))
        )
        weights = inverse @ self.slopes[terms]
        left = max(1 - weights @ self.slopes[terms] / (self.residual @ self.residual or 1), 0)
        variance = max(
            self.dispersion * left * freedom / (freedom - len(lines)),
            self.fit.target.least_dispersion,
        )
        p = fdtrc(1, freedom - len(lines), weights**2 / inverse.diagonal() / variance)
        return [line for line, found in zip(lines, p, strict=True) if found < level]

    def terms(self, features: Sequence[Feature]) -> slice | np.ndarray:
        spans = tuple(self.spans[feature] for feature in features)
        return spans[0] if len(spans) == 1 else np.r_[spans]

    def _gram(self, terms: slice | np.ndarray) -> np.ndarray:
        new, overlaps = self.offered[terms], self._overlaps[: self._rank, terms]
        return new @ new.T - overlaps.T @ overlaps

    def beside(self, features: Sequence[Feature]) -> np.ndarray:
        """The part of the features' terms that the model does not have."""
        terms = self.terms(features)
        inside = self._overlaps[: self._rank, terms].T @ self.directions
        return self.offered[terms] - inside

    def add(self, trial: "Trial") -> None:
        self.added |= dict.fromkeys(trial.features, trial.variance)
        self._steps.append(self.residual - trial.residual)
        if trial.mixtures is None:
            self.residual, self.leverage = trial.residual, self.leverage + trial.leverage
            self.slopes = self.offered @ self.residual
        else:
            self._enter(trial.directions, trial.residual)
        self.dispersion = self.variance_of(self.residual, self.leverage)

    def _enter(self, directions: np.ndarray, residual: np.ndarray | None = None) -> None:
        if residual is None:
            residual = self.residual - directions @ self.residual @ directions
        start, self._rank = self._rank, self._rank + len(directions)
        if self._rank > len(self._directions):
            self._directions, self._overlaps = (
                np.vstack([held, np.empty((self._rank, held.shape[1]))])
                for held in (self._directions, self._overlaps)
            )
        products = np.vstack([directions, residual]) @ self.offered.T
        self._directions[start : self._rank] = directions
        self._overlaps[start : self._rank], self.slopes = products[:-1], products[-1]
        self.lengths = np.maximum(self.lengths - np.square(products[:-1]).sum(axis=0), 0)
        self.residual = residual
        self.leverage = self.leverage + np.einsum("ij,ij->j", directions, directions)

    def _sums(self, counted: Feature) -> tuple[np.ndarray, np.ndarray]:
        terms = self.fit.terms
        scores = np.sqrt(self.weights) * self.residual
        return terms.sums(counted, scores), terms.sums(counted, self.weights)

    def _best(self, slopes: np.ndarray, lengths: np.ndarray, starts: np.ndarray) -> np.ndarray:
        gains, evidence = (
            np.add.reduceat(by_term, starts, axis=1)
            for by_term in self.weigh(slopes, lengths, COARSE)
        )
        best = evidence.argmax(axis=0), np.arange(len(starts))
        return np.array([evidence[best], gains[best]])

    def weigh(
        self, slopes: np.ndarray, lengths: np.ndarray, variances: np.ndarray, inflation: float = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each variance and uncorrelated term: its gain, and its log Bayes factor."""
        penalties = self.penalty(variances / inflation)
        gains = slopes**2 / (lengths + penalties)
        return gains, (gains / self.dispersion / inflation - np.log1p(lengths / penalties)) / 2

    def penalty(self, variances: np.ndarray) -> np.ndarray:
        return self.fit.penalty(variances * (self.fit.working.dispersion / self.dispersion))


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

    @cached_property
    def residual(self) -> np.ndarray:
        growth = self.growth
        if self.mixtures is not None:
            return growth.residual - self.slopes / np.sqrt(self.precisions) @ self.directions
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

    def against(self, variance: float) -> "Trial":
        """Shrunk as far as errors of this variance would have it, and never less."""
        inflation = variance / self.growth.dispersion
        return (
            replace(self, inflation=inflation) if inflation > 1 and len(self.slopes) > 1 else self
        )

    def robust_p_value(self) -> float:
        """The same test against that variance, on the degrees of freedom of those rows."""
        trial = self.against(self.robust_variance)
        freedom = trial.leverage.sum() ** 2 / (trial.leverage @ trial.leverage)
        return trial.p_value(trial.robust_variance, freedom)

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
