"""The features worth a trial in the next round, found by cheap scores on the residuals."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from scipy.special import chdtrc

from earnkeep.model.features import Feature, with_gap
from earnkeep.model.features.pair import Side, pair, smooth_side
from earnkeep.selection.bar import largest_discovery
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.survey import Survey

MOST_STRAIGHT_TERMS, MOST_CURVES, MOST_PAIRS = 600, 24, 16
WAVES = 10
STRONGEST = 10  # kept effects, among which pairs may bend
MOST_PAIRED_TERMS, MOST_PAIRED_LEVELS = 160, 12
FORMS = ["pp", "ee", "ss", "es", "se"]


class Candidates:
    def __init__(
        self, survey: Survey, fit: Ridge, offered: Collection[str], least_gain: float
    ) -> None:
        """No shape is offered whose score falls far short of `least_gain`."""
        self.survey, self.fit, self.offered, self.least_gain = survey, fit, set(offered), least_gain
        self.has_line = survey.varies & np.array(
            [name in self.offered for name in survey.numbers], bool
        )
        residual, self.weights, self.dispersion = fit.working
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
            lines = self._evidence(self._line_gains(), 1, 1)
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
        frequencies = np.arange(1, WAVES + 1)
        waves = np.cos(np.pi * (np.arange(rows)[:, None] + 0.5) / rows * frequencies)
        gains = np.square(self.scores[survey.order] @ waves) / (self.weights.sum() / 2)
        shares = 1 / frequencies
        evidence = self._evidence(gains @ shares, shares.sum(), shares @ shares)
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

    def pairs(self, straight: Collection[Feature]) -> list[Feature]:
        """The best products of two sides.

        One product, Xᵀ diag(r) X, scores them all, also of columns that are useless alone.
        """
        found = list(self._sides(straight))
        forms, sides = [form for form, _ in found], [side for _, side in found]
        owners = np.unique([s.axis.column + s.axis.part for s in sides], return_inverse=True)[1]
        if len(set(owners)) < 2:
            return []
        cells = self.fit.terms.cells
        X = np.vstack([s.axis.lookup(s.basis, s.axis.read(cells)) for s in sides], dtype=np.float32)
        starts = np.cumsum([0, *(len(side.basis) for side in sides)])[:-1]

        def by_pair(by_term: np.ndarray) -> np.ndarray:
            return np.add.reduceat(np.add.reduceat(by_term, starts, axis=0), starts, axis=1)

        slopes = (X * self.scores.astype(np.float32) @ X.T).astype(float)
        X *= X * np.sqrt(self.weights, dtype=np.float32)
        lengths = (X @ X.T).astype(float) + 1e-9
        evidence = self._evidence(by_pair(slopes**2), by_pair(lengths), by_pair(lengths**2))
        allowed = np.isin(np.char.add(np.array(forms)[:, None], forms), FORMS)
        allowed &= by_pair(slopes**2 / lengths) > self.least_gain / 3
        is_kept = np.isin([side.axis.column for side in sides], self.fit.columns)
        evidence -= np.where(is_kept[:, None] & is_kept, 0.5, np.log(len(sides)))
        first, second = np.nonzero(allowed & (owners[:, None] < owners) & (evidence > 0))
        best = np.argsort(-evidence[first, second].round(6), kind="stable")[:MOST_PAIRS]
        return [pair(sides[first[at]], sides[second[at]]) for at in best]

    def _sides(self, straight: Collection[Feature]) -> Iterator[tuple[str, Side]]:
        """Plain sides of many columns, and the effects and smooth sides of the strongest."""
        fit = self.fit
        effects: dict[tuple[str, str], list[Feature]] = {}
        for feature in fit.expanded:
            if feature.shape not in ("pair", "gaps"):
                effects.setdefault((feature.columns[0], feature.axes[0].part), []).append(feature)
        sizes = {
            key: np.std(sum(fit.weights[f] @ fit.terms.of(f) for f in features))
            for key, features in effects.items()
        }
        for name, part in sorted(effects, key=lambda key: -sizes[key])[:STRONGEST]:
            features = effects[name, part]
            if features[0].shape in ("line", "curve"):
                side = smooth_side(self.survey.number(name))
            else:
                side = Side(features[0].axes[0], features[0].bases[0])
            at = np.append(side.axis.points, np.nan)
            effect = np.sum(
                [f.axes[0].lookup(fit.weights[f] @ f.bases[0], at) for f in features], 0
            )
            yield "e", Side(side.axis, with_gap(effect[:-1], effect[-1]) / sizes[name, part])
            if 1 < len(side.basis) <= MOST_PAIRED_LEVELS:
                yield "s", side

        room = MOST_PAIRED_TERMS
        for feature in sorted(straight, key=lambda f: f.columns[0] not in fit.columns):
            if (
                feature.shape != "gaps" or feature.columns[0] in fit.columns
            ) and feature.size <= min(room, MOST_PAIRED_LEVELS):
                room -= feature.size
                yield "p", Side(feature.axes[0], feature.bases[0])

    def _of_levels(self, feature: Feature) -> float:
        axis = feature.axes[0]
        values = axis.read(self.fit.terms.cells)
        slots = np.isnan(values) if feature.shape == "gaps" else axis.nearest(values)
        sums, counts = np.bincount(slots, self.scores), np.bincount(slots, self.weights)
        used = np.count_nonzero(counts)
        gain = np.square(sums[counts > 0]) @ (1 / counts[counts > 0])
        return float(self._evidence(gain, used - 1, used - 1)) if used > 1 else 0.0

    def _evidence(self, gain: Any, total: Any, squares: Any) -> np.ndarray:
        """The log Bayes factor of a weighted sum of squared scores, taken as a chi-square."""
        ratio = np.maximum(gain / total / self.dispersion, 1)
        return total**2 / squares * (ratio - 1 - np.log(ratio)) / 2
