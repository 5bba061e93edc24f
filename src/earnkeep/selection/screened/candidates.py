"""The features worth a trial in the next round, found by cheap scores on the residuals."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import chdtrc

from earnkeep.model.features import Feature
from earnkeep.selection.bar import largest_discovery
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.survey import Survey

MOST_STRAIGHT_TERMS, MOST_CURVES = 600, 24
FREQUENCIES = np.arange(1, 11)


@lru_cache(2)
def _waves(rows: int) -> np.ndarray:
    return np.cos(np.pi * (np.arange(rows)[:, None] + 0.5) / rows * FREQUENCIES)


class Candidates:
    def __init__(
        self, survey: Survey, fit: Ridge, offered: Collection[str], least_gain: float
    ) -> None:
        """No shape is offered whose score falls far short of `least_gain`."""
        self.survey, self.fit, self.offered, self.least_gain = survey, fit, set(offered), least_gain
        self.has_line = survey.varies & np.array(
            [name in self.offered for name in survey.numbers], bool
        )
        residual, self.weights, _ = fit.working
        self.dispersion = fit.working.dispersion
        self.scores = self.weights * residual

    def of_use_alone(self, q: float) -> set[str]:
        """The columns that beat random ones at false-discovery rate q (Benjamini and Hochberg)."""
        survey = self.survey
        p = dict(zip(survey.numbers, chdtrc(1, self._line_gains() / self.dispersion), strict=True))
        p |= {name: chdtrc(1, 2 * self._of_levels(f)) / 2 for name, f in survey.levels.items()}
        cut = largest_discovery(np.array(list(p.values())), q)
        return {name for name, found in p.items() if found <= cut}

    def _line_gains(self) -> np.ndarray:
        return np.square(self.survey.lines @ self.scores) / self.weights.sum()

    def straight(self) -> list[Feature]:
        """All the lines, gaps and levels or, of very many, the most promising."""
        survey = self.survey
        others = [
            f for name, f in (*survey.levels.items(), *survey.gaps.items()) if name in self.offered
        ]
        sizes = np.array([*self.has_line, *(0 if f.is_counted else f.size for f in others)], int)
        names, order = survey.numbers, np.arange(len(sizes))
        if sizes.sum() > MOST_STRAIGHT_TERMS:
            lines = self.evidence(self._line_gains(), 1, 1)
            order = np.argsort(-np.append(lines, [*map(self._of_levels, others)]), kind="stable")
            order = np.sort(
                order[(np.cumsum(sizes[order]) <= MOST_STRAIGHT_TERMS) | (sizes[order] == 0)]
            )
        return [
            others[at - len(names)] if at >= len(names) else survey.line(names[at])
            for at in order.tolist()
            if at >= len(names) or self.has_line[at]
        ]

    def curves(self) -> list[Feature]:
        """Scored by slow waves along each column's order, and with them the parts of dates."""
        survey, rows = self.survey, len(self.scores)
        gains = np.square(self.scores.take(survey.order) @ _waves(rows)) / (self.weights.sum() / 2)
        shares = 1 / FREQUENCIES
        evidence = self.evidence(gains @ shares, shares.sum(), shares @ shares)
        is_kept = np.isin(survey.numbers, self.fit.columns)
        hopeful = self.has_line & (evidence > np.where(is_kept, 0, 1))
        hopeful &= gains.sum(axis=1) > self.least_gain / 2
        best = np.sort(np.argsort(-evidence * hopeful, kind="stable")[:MOST_CURVES])
        found = [survey.curve(survey.numbers[at]) for at in best[hopeful[best]]]
        return [f for f in found if f] + [
            f for n in survey.dates if n in self.offered for f in survey.calendar(n)
        ]

    def codes(self) -> list[Feature]:
        found = [
            feature
            for name in self.survey.coded
            if name in self.offered and (feature := self.survey.codes(name))
        ]
        evidence = np.array([self._of_levels(feature) for feature in found])
        best = np.sort(np.argsort(-evidence, kind="stable")[:MOST_CURVES])
        return [found[at] for at in best if evidence[at] > 1]

    def _of_levels(self, feature: Feature) -> float:
        axis, slots = feature.axes[0], self.fit.terms.slots(feature.axes[0])
        slots = slots == axis.gap if feature.shape == "gaps" else slots
        sums, counts = np.bincount(slots, self.scores), np.bincount(slots, self.weights)
        used = np.count_nonzero(counts)
        gain = np.square(sums[counts > 0]) @ (1 / counts[counts > 0])
        return float(self.evidence(gain, used - 1, used - 1)) if used > 1 else 0.0

    def evidence(self, gain: Any, total: Any, squares: Any) -> np.ndarray:
        """The log Bayes factor of a weighted sum of squared scores, taken as a chi-square."""
        ratio = np.maximum(gain / total / self.dispersion, 1)
        return total**2 / squares * (ratio - 1 - np.log(ratio)) / 2
