"""What the training rows show about each column, in its best form and beside the kept ones.

Gains are shares of the headline score. Where the model has another scale, a left-out column is
credited with the same part of the unexplained variation that it would remove on that scale.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from earnkeep.linear.criteria import gain_needed
from earnkeep.model.links import IDENTITY
from earnkeep.selection.bar import largest_discovery
from earnkeep.selection.screened.candidates import Candidates
from earnkeep.selection.screened.growth import Growth
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.shaped import Shaped
from earnkeep.selection.screened.trial import Trial

Z_ONE_SIDED_95 = 1.645
COLUMNS_AT_ONCE = 200
REFITTED_ALONE = 30  # the strongest columns; a score is as good as a fit for the others
STRONG = 0.02
FEW_TERMS = 10  # degrees of freedom


@dataclass(frozen=True)
class Gain:
    gain: float
    gain_high: float
    noise_bar: float
    clears_bar: bool = True
    is_fragile: bool = False
    curve_gain: float = 0.0  # of a shape that clears the bar


class Alone(NamedTuple):
    score: float
    is_of_use: bool  # it beats random columns
    separates: bool = False  # it sorts many rows by their target without an error


class Evidence:
    def __init__(self, found: Shaped) -> None:
        self.found, self.fit, self.survey = found, found.fit, found.search.survey
        self.hurdles = found.search.hurdles.beside(list(found.fit.variances))
        self.rows = rows = self.survey.terms.sample
        target, is_log = self.fit.target, rows.schema.transform == "log"
        # The target in its own units, without its wild values.
        self._target = replace(target, y=np.exp(target.y) if is_log else target.y).on(IDENTITY)
        self._unexplained = self._unexplained_by(found)
        self._share = self._unexplained / (target.deviance(self.fit.linear) or 1)
        if target.scale is IDENTITY and not is_log:
            self._share = 1 / target.null_deviance

    @cached_property
    def without(self) -> dict[str, Shaped]:
        return {name: self.found.without(name) for name in self.found.columns}

    def gains(self) -> dict[str, Gain]:
        found = {name: self._of_kept(name) for name in self.found.columns}
        others = [name for name in self.survey.usable if name not in found]
        for name, straight, shapes in self._trials(self.fit, others):
            found[name] = self._of_left_out(straight, shapes)
        return found

    def alone(self) -> dict[str, Alone]:
        """Each column by itself, in its best form."""
        null, search, q = (
            Ridge.null(self.survey.terms, self._target),
            self.found.search,
            self.hurdles.q,
        )
        level, forms, scores, p = q / len(self.survey.usable), {}, {}, {}
        for name, straight, shapes in self._trials(null, self.survey.usable):
            bent = [trial for trial in shapes if search.p_value(trial, level) < level]
            forms[name] = {trial.features[0]: trial.variance for trial in (*straight, *bent)}
            gains = [trial.gain if _rank(trial) > 1 else _plain_gain(trial) for trial in straight]
            gains += [trial.worth for trial in bent]
            scores[name] = min(sum(gains) / self._target.null_deviance, 1)
            p[name] = 0.0 if bent else min(search.p_value(trial, q) for trial in straight)
        cut = largest_discovery(np.array(list(p.values())), q)
        found = {name: Alone(scores[name], p[name] <= cut) for name in p}
        for name in sorted(scores, key=lambda name: -scores[name])[:REFITTED_ALONE]:
            if scores[name] > STRONG:
                found[name] = _fitted_alone(null.refit(forms[name]), found[name].is_of_use)
        return found

    def stands_in(self, name: str, kept: str) -> bool:
        """Whether a column would be worth keeping in the place of another."""
        feature = self.survey.straight(name)[0]
        trial, q = Growth(self.without[kept].fit, [feature]).trial(feature), self.hurdles.q
        return trial.worth > self.hurdles.least_gain and self.found.search.p_value(trial, q) < q

    def _trials(
        self, fit: Ridge, columns: Sequence[str]
    ) -> Iterator[tuple[str, list[Trial], list[Trial]]]:
        """For each column, the trials of its straight features and of its hopeful shapes."""
        candidates = Candidates(self.survey, fit, columns, self.hurdles.least_of_all)
        hopeful = [*candidates.curves(), *candidates.codes()]
        for start in range(0, len(columns), COLUMNS_AT_ONCE):
            straight = {
                n: self.survey.straight(n) for n in columns[start : start + COLUMNS_AT_ONCE]
            }
            shapes = [feature for feature in hopeful if feature.columns[0] in straight]
            growth = Growth(fit, [*(f for own in straight.values() for f in own), *shapes])
            for name, own in straight.items():
                bent = [growth.trial(feature) for feature in shapes if name in feature.columns]
                yield name, [growth.trial(feature) for feature in own], bent

    def _of_kept(self, name: str) -> Gain:
        rest, fit = self.without[name], self.fit
        error, spent = fit.working.dispersion * self._share, max(fit.spent - rest.fit.spent, 1)
        # Shrunken levels can take up a column's work, but only by following their rows' errors too.
        optimism = 2 * error * max(rest.fit.spent - fit.spent, 0)
        gain = max(self._unexplained_by(rest) - self._unexplained + optimism, 0)
        features = [feature for feature in fit.variances if name in feature.columns]
        least, level = self.hurdles.beside(list(rest.fit.variances)).to_stay(features)
        needed = self._needed(level, spent, fit.working.dispersion) * self._share
        high = min(_bound(gain, spent, error), gain + self._unexplained)
        gain, needed = (_beyond_chance(found, spent, error) for found in (gain, needed))
        return Gain(gain, max(high, gain), max(needed, least * self._share))

    def _of_left_out(self, straight: list[Trial], shapes: list[Trial]) -> Gain:
        growth, search = straight[0].growth, self.found.search
        levels = {t: self.hurdles.level(t.features[0]) for t in (*straight, *shapes)}
        p = {trial: search.p_value(trial, level) for trial, level in levels.items()}
        cleared = [trial for trial in levels if p[trial] < levels[trial]]
        curve = max((trial.worth for trial in shapes if trial in cleared), default=0.0)
        gain, spent = sum(map(_plain_gain, straight)), sum(map(_rank, straight)) or 1
        first = straight[0]
        error = growth.dispersion * self._design_effect(first)
        plain = needed = self._needed(levels[first], spent, growth.dispersion)
        if not cleared and gain > plain:  # the other tests discount it, so it has more to show
            needed *= gain / max(self._needed(p[first], spent, growth.dispersion), 1e-3 * gain)
        net, bar = (_beyond_chance(found, spent, growth.dispersion) for found in (gain, needed))
        return Gain(
            gain=self._as_share(net + curve),
            gain_high=self._as_share(max(_bound(gain, spent, error), net) + curve),
            noise_bar=self._as_share(max(bar, self.hurdles.least_gain)),
            clears_bar=bool(cleared),
            is_fragile=not cleared and gain > 2 * plain,
            curve_gain=self._as_share(curve),
        )

    def _as_share(self, deviance: float) -> float:
        return min(deviance * self._share, self._unexplained)

    def _needed(self, level: float, spent: float, dispersion: float) -> float:
        freedom = max(len(self.rows) - self.fit.spent - spent, 1)
        return float(gain_needed(level, dispersion * (freedom + spent), spent, freedom))

    def _design_effect(self, trial: Trial) -> float:
        """How much less dependent rows tell than as many independent ones."""
        structure = self.rows.structure
        units = structure.clusters if structure.units() is None else structure.units()
        if units is None or structure.groups is structure.times is structure.clusters:
            return 1.0
        terms = trial.main_terms(1)[0]
        products = (terms - terms.mean()) * trial.growth.residual
        sums = np.bincount(np.unique(units, return_inverse=True)[1], products)
        return max(float(sums @ sums / (products @ products or 1)), 1.0)

    def _unexplained_by(self, choice: Shaped) -> float:
        target, means = self._target, choice.means(choice.fit.linear)
        return 1 - target.family.explained(target.y, means, target.weights, target.offset)


def _fitted_alone(fit: Ridge, is_of_use: bool) -> Alone:
    """What chance gives to any terms beyond a line's is taken off the score."""
    target, family = fit.target, fit.target.family
    left = target.deviance(fit.linear) + fit.working.dispersion * max(fit.spent - 2, 0)
    separates = family.is_separated(target.y, family.link.inverse(fit.linear))
    return Alone(max(1 - left / target.null_deviance, 0), is_of_use, separates)


def _rank(trial: Trial) -> int:
    return int(np.count_nonzero(trial.lengths > 1e-9 * trial.growth.weights.sum()))


def _plain_gain(trial: Trial) -> float:
    """Without shrinkage."""
    there = trial.lengths > 1e-9 * trial.growth.weights.sum()
    return float(trial.slopes[there] ** 2 @ (1 / trial.lengths[there]))


def _beyond_chance(gain: float, spent: float, error: float) -> float:
    """Any column of many terms fits much of its rows' error, which is no gain."""
    return max(gain - (spent - 1) * error, 0) if spent > FEW_TERMS else gain


def _bound(gain: float, spent: float, error: float) -> float:
    """The root of an F statistic is close to normal, with unit variance."""
    high = (np.sqrt(gain) + Z_ONE_SIDED_95 * np.sqrt(error)) ** 2 - (spent - 1) * error
    return max(high, gain if spent < 2 else 0, Z_ONE_SIDED_95**2 * error)
