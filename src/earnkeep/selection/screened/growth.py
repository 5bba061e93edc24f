"""What each candidate would add to a ridge fit that grows a feature at a time."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np
from scipy.special import fdtrc

from earnkeep.model.features import Feature
from earnkeep.selection.screened.ridge import FULL, Ridge
from earnkeep.selection.screened.trial import VARIANCES, Trial

COARSE = VARIANCES[6::4]
MOST_IN_A_TEAM = 300
ROOM_TO_GROW = 256  # directions; memory that is never written costs nothing


class Growth:
    """Weights and penalties stay as they were in `fit`, so this is exact for least squares."""

    def __init__(self, fit: Ridge, candidates: Sequence[Feature]) -> None:
        self.fit, self.candidates, self.weights = fit, candidates, fit.working.weights
        expanded = [feature for feature in candidates if not feature.is_counted]
        absorbed = (fit.absorbed, fit.precisions(fit.absorbed)) if fit.absorbed else None
        rows = fit.terms.whitened([*fit.expanded, *expanded], fit.aim, self.weights, absorbed)
        self.model, self.offered = rows[: len(fit.inverse)], rows[len(fit.inverse) : -1]
        ends = np.cumsum([0, *(feature.size for feature in expanded)])
        self.spans = dict(zip(expanded, starmap(slice, pairwise(ends)), strict=True))
        self._starts = ends[:-1]
        self._is_expanded = np.array([not feature.is_counted for feature in candidates], bool)

        # The hat matrix is the sum of the outer products of these directions.
        self._directions = np.empty((len(self.model) + ROOM_TO_GROW, len(self.weights)))
        self._overlaps = np.empty((len(self._directions), len(self.offered)))
        self._rank = 0
        self.residual, self.leverage = rows[-1], np.zeros(len(self.weights))
        self.slopes = self.offered @ self.residual
        self.lengths = np.einsum("ij,ij->i", self.offered, self.offered)
        factor = np.linalg.cholesky(self.model @ self.model.T + np.diag(fit.penalties))
        first = np.matmul(np.linalg.inv(factor), self.model, out=self._room(len(factor)))
        self._enter(first, first @ self.residual)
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

    def trial(self, *features: Feature) -> Trial:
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
            self._gram(terms) + self.fit.spread.penalty(np.inf) * 100 * np.eye(len(lines))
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

    def add(self, trial: Trial) -> None:
        self.added |= dict.fromkeys(trial.features, trial.variance)
        self._steps.append(self.residual - trial.residual)
        if trial.mixtures is None:
            self.residual, self.leverage = trial.residual, self.leverage + trial.leverage
            self.slopes = self.offered @ self.residual
        else:
            room = self._room(len(trial.directions))
            room[:] = trial.directions
            self._enter(room, trial.step)
        self.dispersion = self.variance_of(self.residual, self.leverage)

    def _room(self, count: int) -> np.ndarray:
        """Where the next directions go."""
        if self._rank + count > len(self._directions):
            self._directions, self._overlaps = (
                np.vstack([held, np.empty((count + ROOM_TO_GROW, held.shape[1]))])
                for held in (self._directions, self._overlaps)
            )
        return self._directions[self._rank : self._rank + count]

    def _enter(self, directions: np.ndarray, step: np.ndarray) -> None:
        """The fit moves by `step` along the `directions`, which stand in their `_room`."""
        start, self._rank = self._rank, self._rank + len(directions)
        overlaps = np.matmul(directions, self.offered.T, out=self._overlaps[start : self._rank])
        self.residual = self.residual - step @ directions
        self.slopes = self.slopes - step @ overlaps
        self.lengths = np.maximum(self.lengths - np.square(overlaps).sum(axis=0), 0)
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
        return self.fit.spread.penalty(variances * (self.fit.working.dispersion / self.dispersion))
