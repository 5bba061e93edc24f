"""From a ridge fit to a `Model`: its tables, and how far they reach beyond the fitted rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from earnkeep.data.column import CATEGORIES, Column
from earnkeep.data.sample import Sample
from earnkeep.model.axes import Knots
from earnkeep.model.cautions import FAR, Input
from earnkeep.model.effect import Effect, Weighted, by_columns
from earnkeep.model.features import Feature
from earnkeep.model.fitted import Model
from earnkeep.model.links import IDENTITY, LOG, ROOT
from earnkeep.model.prepare import slots
from earnkeep.selection.screened.equations import Solution, Spread
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.survey import Survey

FURTHEST = 1.0  # standard deviations beyond the fitted range, that a line is drawn on
# Of the range of the fitted predictions, above the highest: with curves or pairs, and without.
BENT_HEADROOM, HEADROOM = 0.05, 0.5


class Tally(NamedTuple):
    """What a model needs of its rows besides their solution."""

    spread: Spread
    totals: np.ndarray  # see `ScaledTarget.totals`
    level_weights: dict[Feature, np.ndarray]  # of counted features
    level_rows: dict[str, np.ndarray]  # of nominal columns
    borne_out: tuple[float, float]  # the range of the linear predictor, where the target is no less

    @classmethod
    def of(cls, fit: Ridge, nominal: Iterable[Column]) -> Self:
        target, terms, working = fit.target, fit.terms, fit.working
        unclipped = target.family.working(target.values, fit.linear)[0]
        borne_out = (fit.linear - target.offset)[unclipped >= working.residual]
        return cls(
            fit.spread,
            target.totals(fit.linear),
            {feature: terms.sums(feature, working.weights) for feature in fit.counted},
            {
                c.name: np.bincount(slots(c, terms.cells[c.name]), minlength=len(c.levels) + 1)
                for c in nominal
            },
            (borne_out.min(initial=np.inf), borne_out.max(initial=-np.inf)),
        )

    def pooled(self, other: Self) -> Self:
        lows, highs = zip(self.borne_out, other.borne_out, strict=True)
        return type(self)(
            self.spread.pooled(other.spread),
            self.totals + other.totals,
            {key: sums + other.level_weights[key] for key, sums in self.level_weights.items()},
            {key: rows + other.level_rows[key] for key, rows in self.level_rows.items()},
            (min(lows), max(highs)),
        )

    def covariance(self, fit: Solution, features: Sequence[Feature]) -> np.ndarray:
        """Of their weights; for counted levels, its diagonal."""
        if (first := features[0]).is_counted:
            penalty = self.spread.penalty(fit.variances[first])
            return self.spread.dispersion / (self.level_weights[first] + penalty)
        terms = np.concatenate([fit.spans[feature] for feature in features])
        return self.spread.dispersion * fit.inverse[np.ix_(terms, terms)]


def tabulate(blocks: Iterable[Ridge], sample: Sample, survey: Survey, min_level_rows: int) -> Model:
    """`blocks` have one solution, and between them the rows of `sample`."""
    fit = next(rest := iter(blocks))
    columns = [survey.columns[name] for name in fit.columns]
    nominal = [column for column in columns if column.kind in CATEGORIES]
    tally = reduce(Tally.pooled, (Tally.of(block, nominal) for block in chain([fit], rest)))
    back = fit.target.back(tally.totals)
    effects = [_effect(fit, tally, survey, own, back.spread) for own in by_columns(fit.variances)]
    sources = [_source(column, tally, survey, min_level_rows) for column in columns]
    model = Model.of(sample, back.centre + back.spread * fit.intercept, sources, effects)
    model = replace(
        model,
        link=model.link if back.scale is IDENTITY else back.scale,
        lift=back.lift,
        floored=model.never_negative,
        intercept_error=back.spread * float(np.sqrt(tally.spread.dispersion * fit.inverse[0, 0])),
    )
    if sample.whole.times is not None:
        return model
    low, high = model.mean(back.centre + back.spread * np.array(tally.borne_out))
    return replace(model, ceiling=_ceiling(model, low, high))


def _ceiling(model: Model, low: float, high: float) -> float | None:
    """Effects that bend or multiply can turn one odd row into millions, so they stop a little
    above the highest prediction that a fitted row bore out. Only time may lead beyond that."""
    is_bent = any(effect.shape in ("curve", "pair") for effect in model.effects)
    has_trend = any(isinstance(a, Knots) and a.goes_on for e in model.effects for a in e.axes)
    if has_trend or not model.family.has_ranges or low == high:
        return None
    if not (is_bent or model.link in (ROOT, LOG)):
        return None
    return float(high + (BENT_HEADROOM if is_bent else HEADROOM) * (high - low))


def _effect(
    fit: Ridge, tally: Tally, survey: Survey, features: list[Feature], unit: float
) -> Effect:
    """Beyond its knots a curve is flat, a line goes on a little, and a trend goes on for ever."""
    weights = np.concatenate([fit.weights[feature] for feature in features])
    fitted = Weighted(features, unit * weights, unit**2 * tally.covariance(fit, features))
    name, shapes = features[0].columns[0], {feature.shape for feature in features}
    if "line" not in shapes:
        return Effect.of(fitted)
    number, is_trend = survey.number(name), survey.is_trend(name)
    low, high = number.ordered[[0, -1]]
    margin = min(FAR * (high - low), FURTHEST * number.scale)
    if fit.terms.sample.whole.times is not None:  # in time, columns drift out of their range
        margin = high - low
    lowest = low - margin if is_trend or low < 0 else max(low - margin, 0)
    is_flag = np.isin(number.ordered, [low, high]).all()
    reach = [lowest, high + margin] if is_trend or not (is_flag or "curve" in shapes) else []
    # A line's standard error turns at its centre.
    return Effect.of(fitted, reach if "curve" in shapes else [*reach, number.centre], is_trend)


def _source(column: Column, tally: Tally, survey: Survey, min_level_rows: int) -> Input:
    name = column.name
    if column.kind not in CATEGORIES:
        low, high = survey.number(name).ordered[[0, -1]].tolist()
        return Input(column, name in survey.gaps, (low, high))
    *levels, knows_gaps = (tally.level_rows[name] >= min_level_rows).tolist()
    return Input(column, knows_gaps, None, tuple(np.flatnonzero(levels).tolist()))
