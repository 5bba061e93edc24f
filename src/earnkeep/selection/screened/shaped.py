"""The rule `screened` from start to end: rows in, a model out."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from earnkeep.config import Method
from earnkeep.data.sample import Sample
from earnkeep.data.studied import studied
from earnkeep.model.fitted import Model
from earnkeep.model.links import IDENTITY, LOG
from earnkeep.selection.screened.candidates import Candidates
from earnkeep.selection.screened.growth import Growth
from earnkeep.selection.screened.hurdles import Hurdles
from earnkeep.selection.screened.pruning import Pruning
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.scale import scales_for
from earnkeep.selection.screened.search import ShapeSearch
from earnkeep.selection.screened.survey import Survey
from earnkeep.selection.screened.tabulate import tabulate
from earnkeep.selection.screened.tall import on_all_rows
from earnkeep.selection.screened.target import A_CROWD, ScaledTarget
from earnkeep.selection.screened.terms import Terms

# Among more columns than this the least gain falls, or many small effects would all be lost.
FEW_COLUMNS = 200


@dataclass(frozen=True)
class Shaped:
    """The search sees at most `study_rows` rows, and the model is then fitted on them all."""

    sample: Sample
    method: Method
    search: ShapeSearch
    fit: Ridge  # on the rows of the search

    @classmethod
    def start(cls, sample: Sample, method: Method, max_k: int | None = None) -> Self:
        """The intercept alone. Copies of a row count once."""
        sample = sample.in_file_order().distinct()
        few = studied(sample, method)
        survey = Survey(Terms(few), method.min_level_rows)
        target = ScaledTarget.of(few, may_tame=True)
        if np.count_nonzero(wild := target.y != few.y) >= A_CROWD:
            # So many may be a kind of their own: then some column foresees each from the others.
            raw = cls._on(sample, method, max_k, survey, ScaledTarget.of(few, may_tame=False))
            foreseen, actual, usual = (
                raw.grown().left_out()[wild],
                few.actual[wild],
                np.median(few.actual),
            )
            if np.mean(np.abs(foreseen - actual) < np.abs(foreseen - usual)) > 0.5:
                return raw
        return cls._on(sample, method, max_k, survey, target)

    @classmethod
    def _on(
        cls, sample: Sample, method: Method, max_k: int | None, survey: Survey, target: ScaledTarget
    ) -> Self:
        is_open = target.family.is_least_squares and sample.schema.transform is None
        scales = scales_for(target.y, sample.y.min()) if is_open else [IDENTITY]
        null = Ridge.null(survey.terms, target.on(scales[0]))
        forced = [name for name in survey.usable if name in sample.schema.keep]
        free = max(len(survey.usable) - len(forced), 1)
        least = method.min_gain * min(FEW_COLUMNS / free, 1) * null.target.null_deviance
        useful = Candidates(survey, null, survey.usable, least).of_use_alone(method.noise_q)
        hurdles = Hurdles(method.noise_q, least, free, useful.difference(forced), forced)
        budget = len(survey.usable) if max_k is None else max_k
        search = ShapeSearch(survey, hurdles, set(survey.usable), method.shapes, scales, budget)
        return cls(sample, method, search, null)

    def grown(self, among: Collection[str] | None = None, forcing: Collection[str] = ()) -> Self:
        """Searched from here on, `among` these columns, and with those in `forcing` all kept."""
        search, usable = self.search, self.search.survey.usable
        offered = set(usable if among is None else among).union(forcing).intersection(usable)
        forced = [
            name
            for name in usable
            if name in offered and (name in forcing or name in self.sample.schema.keep)
        ]
        hurdles = replace(search.hurdles, forced=forced)
        search = replace(search, offered=offered, hurdles=hurdles)
        return replace(self, search=search, fit=search.run(self.fit))

    def holding(self, columns: Collection[str]) -> Self:
        """With the lines or levels of these columns too, whatever their evidence."""
        usable = [name for name in self.search.survey.usable if name in columns]
        return replace(self, fit=self.search.holding(self.fit, usable))

    @property
    def columns(self) -> list[str]:
        return self.fit.columns

    def without(self, column: str) -> Self:
        variances = {f: v for f, v in self.fit.variances.items() if column not in f.columns}
        return replace(self, fit=self.fit.refit(variances, self.search.unshrunk))

    def shorter(self) -> Iterator[Self]:
        """Without the column that is missed least, and so on, down to those in `keep`."""
        pruning, forced = Pruning(self.fit), self.search.hurdles.forced
        for _ in range(len(self.columns) - len(forced)):
            if not (weakest := pruning.weakest_column(forced)):
                return
            pruning.remove(pruning.of_column(weakest))
            yield replace(self, fit=pruning.rest(self.search.unshrunk))

    @property
    def tames(self) -> bool:
        return self.fit.target.is_tamed

    def predict(self, held: Sample) -> np.ndarray:
        return self.model.predict_sample(self.with_sane_trends(held))

    def with_sane_trends(self, rows: Sample) -> Sample:
        """A trend goes on for new rows, but not for a mistyped year among the table's own."""
        return rows.tamed(filter(self.search.survey.is_trend, self.columns))

    def left_out(self) -> np.ndarray:
        """For each row of the search, the prediction of a fit that lacks it."""
        return self.means(self.fit.held_out(Growth(self.fit, []).leverage))

    def means(self, linear: np.ndarray) -> np.ndarray:
        """From the linear predictor of `fit` to the target's units."""
        target = self.fit.target
        means = target.family.link.inverse(target.back_from(self.fit.linear).mean(linear))
        if self.sample.schema.transform == "log":
            return LOG.inverse(means)
        return np.maximum(means, 0) if self.sample.y.min() >= 0 else means

    @cached_property
    def model(self) -> Model:
        blocks: Iterable[Ridge] = [self.fit]
        if len(self.fit.terms) < len(self.sample):
            rows = self.with_sane_trends(self.sample)
            blocks = on_all_rows(self.fit, rows, self.search.unshrunk)
        return tabulate(blocks, self.sample, self.search.survey, self.method.min_level_rows)
