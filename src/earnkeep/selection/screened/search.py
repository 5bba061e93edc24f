"""The search: rounds of adding what clears the bar, refitting, and dropping the idle."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earnkeep.data.column import Kind
from earnkeep.linear.criteria import best_first
from earnkeep.model.features import Feature, columns_of
from earnkeep.model.links import Link
from earnkeep.selection.screened.candidates import Candidates
from earnkeep.selection.screened.dependent import dependent_p_value, period_p_value
from earnkeep.selection.screened.equations import MOST_VARIANCE
from earnkeep.selection.screened.growth import Growth
from earnkeep.selection.screened.hurdles import Hurdles
from earnkeep.selection.screened.pairing import pairs
from earnkeep.selection.screened.pruning import Pruning
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.scale import on_best_scale
from earnkeep.selection.screened.survey import Survey
from earnkeep.selection.screened.trial import Trial

MOST_ROUNDS = 6
SCALE_ROUNDS = 2  # the first so many, after each of which the scale is chosen again
TRIED_AT_ONCE = 3
HELD_OUT_SHARE = 0.5  # of the least gain, that must show on rows which are each left out
SOME_EVIDENCE = 0.3
MOST_UNSHRUNK = 10  # levels
FIRST_VARIANCE = 0.1


@dataclass(frozen=True)
class ShapeSearch:
    survey: Survey
    hurdles: Hurdles
    offered: Collection[str]
    shapes: Collection[str]
    scales: Sequence[Link]
    max_k: int

    @cached_property
    def unshrunk(self) -> list[Feature]:
        """Who asks for a column by name wants its weights as the rows give them."""
        asked = self.survey.terms.sample.schema.keep
        features = [self.survey.straight(name)[0] for name in self.survey.usable if name in asked]
        return [feature for feature in features if feature.size <= MOST_UNSHRUNK]

    def holding(self, fit: Ridge, columns: Collection[str]) -> Ridge:
        absent = [self.survey.straight(name)[0] for name in columns if name not in fit.columns]
        variances = {f: MOST_VARIANCE if f in self.unshrunk else FIRST_VARIANCE for f in absent}
        return fit.refit(fit.variances | variances, self.unshrunk) if absent else fit

    def run(self, fit: Ridge) -> Ridge:
        fit = self.holding(fit, self.hurdles.forced)
        for number in range(MOST_ROUNDS):
            growth = Growth(fit, self._candidates(fit, is_first=not number))
            self._grow(growth)
            if number == 1 or not (number or self.shapes):
                self._add_team(growth)
            if growth.added or (fit.variances and not number):
                fit = fit.refit(fit.variances | growth.added, self.unshrunk)
                if number < SCALE_ROUNDS:
                    fit = on_best_scale(fit, self.scales, growth.leverage, self.unshrunk)
                fit = self._pruned(fit)
            elif number or not self.shapes:
                break
        return fit

    def p_value(self, trial: Trial, level: float) -> float:
        """The largest of the tests' p-values. Past `level`, any larger one may come back."""
        feature, p = trial.features[0], trial.plain_p_value()
        new = set(feature.columns).difference(columns_of(trial.growth.features))
        times = [name for name in new if self.survey.runs_with_time(name)]
        if p < level and new and feature.shape in ("curve", "pair"):
            # Any random walk is a curve in time, so only a trend brings time in.
            p = 1.0 if times and feature.shape == "curve" else max(p, trial.spread_p_value())
        if p < level:
            p = max(p, trial.robust_p_value())
        if p < level:
            p = max(p, dependent_p_value(trial, level, bool(times) and feature.shape == "line"))
        if p < level and (periods := self.survey.periods(columns_of(trial.features))) is not None:
            p = max(p, period_p_value(trial, periods))
        return p

    def _candidates(self, fit: Ridge, is_first: bool) -> list[Feature]:
        """Codes and pairs wait for a round, so that lines and curves have the first word."""
        candidates = Candidates(self.survey, fit, self.offered, self.hurdles.least_of_all)
        found = straight = candidates.straight()
        if "curves" in self.shapes:
            found = found + candidates.curves() + ([] if is_first else candidates.codes())
        if "pairs" in self.shapes and not is_first:
            found = found + pairs(candidates, straight)
        return [feature for feature in found if feature not in fit.variances]

    def _grow(self, growth: Growth) -> None:
        waiting = np.array([f not in growth.added for f in growth.candidates], dtype=bool)
        while True:
            hurdles = self.hurdles.beside(growth.features)
            evidence, gains = growth.promise()
            waiting_now = waiting & (evidence > SOME_EVIDENCE) & (gains > hurdles.least_of_all / 2)
            hopeful, trials = np.flatnonzero(waiting_now), dict[int, Trial]()
            for at in hopeful[best_first(evidence[hopeful] / len(growth.residual))].tolist():
                trial = growth.trial(growth.candidates[at])
                waiting[at] = self._is_hopeful(trial, hurdles)
                if waiting[at] and len(trials := trials | {at: trial}) == TRIED_AT_ONCE:
                    break
            if not trials:
                return
            # A feature's level stands for its odds before any row is seen.
            levels = {at: hurdles.level(growth.candidates[at]) for at in trials}
            odds = np.array([trial.evidence + np.log(levels[at]) for at, trial in trials.items()])
            for at in np.array(list(trials))[best_first(odds / len(growth.residual))].tolist():
                waiting[at], trial = False, trials[at]
                is_worth = trial.held_out_gain() > HELD_OUT_SHARE * hurdles.gain(*trial.features)
                if is_worth and self.p_value(trial, levels[at]) < levels[at]:
                    growth.add(trial)
                    break

    def _is_hopeful(self, trial: Trial, hurdles: Hurdles) -> bool:
        """The tests that need no pass over the rows."""
        (feature,) = trial.features
        return (
            trial.worth >= hurdles.gain(feature)
            and trial.plain_p_value() < hurdles.level(feature)
            and self._has_room(feature.columns, hurdles.kept)
        )

    def _has_room(self, columns: Collection[str], kept: Collection[str]) -> bool:
        """Of two columns that are one thing, one is kept: a date, if it is one of them."""
        new, kinds = [name for name in columns if name not in kept], self.survey.kinds
        return (not new or len(kept) + len(new) <= self.max_k) and not any(
            twin in kept
            or twin in columns
            or (twin in self.offered and kinds[twin] is Kind.DATE is not kinds[name])
            for name in new
            for twin in self.survey.twins(name)
        )

    def _add_team(self, growth: Growth) -> None:
        """Lines that none can enter alone, though the model of them all clearly needs them."""
        hurdles = self.hurdles.beside(growth.features)
        lines = [f for f in growth.candidates if f.shape == "line" and f not in growth.added]
        level = hurdles.q / hurdles.columns
        team = growth.needed_among(lines, level)
        if len(team) < 2 or not self._has_room(columns_of(team), hurdles.kept):
            return
        trial, level = growth.trial(*team), level / len(lines)  # there are about m² teams
        if trial.held_out_gain() > hurdles.gain(*team) and self.p_value(trial, level) < level:
            growth.add(trial)
            self._grow(growth)

    def _pruned(self, fit: Ridge) -> Ridge:
        """Without the features and columns that later ones have made idle."""
        pruning = Pruning(fit)

        def margin(features: Sequence[Feature]) -> float:
            loss, rest = pruning.loss(features), [f for f in pruning.features if f not in features]
            gain, level = self.hurdles.beside(rest).to_stay(features)
            return min(loss.worth / (gain or 1e-300), level / (loss.p_value or 1e-300))

        units = [[feature] for feature in fit.variances]
        units += [own for name in fit.columns if len(own := pruning.of_column(name)) > 1]
        held = {pruning.of_column(name)[0] for name in self.hurdles.forced}
        units = [unit for unit in units if held.isdisjoint(unit)]
        while margins := {tuple(u): found for u in units if u and (found := margin(u)) < 1}:
            weakest = min(reversed(margins), key=margins.__getitem__)
            pruning.remove(weakest)
            units = [[feature for feature in unit if feature not in weakest] for unit in margins]
        if len(pruning.features) == len(fit.variances):
            return fit
        return fit.refit({f: fit.variances[f] for f in pruning.features}, self.unshrunk)
