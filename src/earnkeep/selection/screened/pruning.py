"""What each feature or column of a ridge fit would cost to lose."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from earnkeep.model.features import Feature, columns_of
from earnkeep.selection.screened.equations import Solution
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.trial import p_value


class Loss(NamedTuple):
    gain: float  # the rise in the penalised deviance
    spent: float  # degrees of freedom
    worth: float  # the expected rise on new rows
    p_value: float


class Pruning:
    """A fit that features leave, with the others' weights kept up to date."""

    def __init__(self, fit: Ridge) -> None:
        self.fit, self.features = fit, list(fit.variances)
        self._inverse = fit.inverse
        self._weights = fit.solved
        self._penalties = fit.penalties

    def of_column(self, column: str) -> list[Feature]:
        return [feature for feature in self.features if column in feature.columns]

    def loss(self, features: Sequence[Feature]) -> Loss:
        fit, terms = self.fit, self._terms(features)
        inverse, weights = self._inverse[terms][:, terms], self._weights[terms]
        kept = np.eye(len(terms)) - inverse * self._penalties[terms]
        gain, spent, squares = (
            weights @ np.linalg.solve(inverse, weights),
            kept.trace(),
            (kept * kept.T).sum(),
        )
        for feature in (feature for feature in features if feature.is_counted):
            counts, precisions = (
                fit.terms.sums(feature, fit.working.weights),
                fit.precisions(feature),
            )
            gain += fit.weights[feature] ** 2 @ precisions
            spent += (counts / precisions).sum()
            squares += np.square(counts / precisions).sum()
        dispersion, freedom = fit.working.dispersion, max(len(fit.terms) - fit.spent, 1)
        p = p_value(gain, spent, squares, dispersion, freedom)
        return Loss(gain, spent, gain - dispersion * spent, p)

    def weakest_column(self, but: Collection[str]) -> str | None:
        free = [name for name in reversed(columns_of(self.features)) if name not in but]
        return min(free, key=lambda name: self.loss(self.of_column(name)).worth, default=None)

    def rest(self, unshrunk: Collection[Feature]) -> Ridge:
        """The fit of the features that remain. For least squares it is at hand."""
        fit, variances = self.fit, {f: self.fit.variances[f] for f in self.features}
        if fit.counted or not fit.target.family.is_least_squares:
            return fit.refit(variances, unshrunk)
        terms = np.append(0, self._terms(self.features))
        weights, inverse = self._weights[terms], self._inverse[np.ix_(terms, terms)]
        found = Solution(
            variances=variances,
            weights={feature: self._weights[fit.spans[feature]] for feature in variances},
            intercept=weights[0],
            inverse=inverse,
            spent=len(terms) - self._penalties[terms] @ inverse.diagonal(),
        )
        return Ridge.of(found, fit.terms, fit.target, fit.terms.linear(found))

    def remove(self, features: Sequence[Feature]) -> None:
        terms = self._terms(features)
        rows = self._inverse[terms]
        pull = np.linalg.solve(rows[:, terms], rows)
        self._weights = self._weights - self._weights[terms] @ pull
        self._inverse = self._inverse - rows.T @ pull
        self.features = [feature for feature in self.features if feature not in features]

    def _terms(self, features: Sequence[Feature]) -> np.ndarray:
        spans = [self.fit.spans[feature] for feature in features if not feature.is_counted]
        return np.concatenate([np.empty(0, int), *spans])
