"""From a ridge fit to a `Model`: its tables, and how far they reach beyond the fitted rows."""

from dataclasses import replace

import numpy as np

from earnkeep.data.column import CATEGORIES
from earnkeep.model.axes import Knots
from earnkeep.model.cautions import FAR, Input
from earnkeep.model.effect import Effect, Weighted, by_columns
from earnkeep.model.features import Feature
from earnkeep.model.fitted import Model
from earnkeep.model.links import IDENTITY, LOG, ROOT
from earnkeep.model.prepare import slots
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.survey import Survey

FURTHEST = 1.0  # standard deviations beyond the fitted range, that a line is drawn on
# Of the range of the fitted predictions, above the highest: with curves or pairs, and without.
BENT_HEADROOM, HEADROOM = 0.05, 0.5


def tabulate(fit: Ridge, survey: Survey, min_level_rows: int) -> Model:
    back = fit.target.back(fit.linear)
    effects = [_effect(fit, survey, group, back.spread) for group in by_columns(fit.variances)]
    sources = [_source(fit, survey, name, min_level_rows) for name in fit.columns]
    model = Model.of(fit.terms.sample, back.centre + back.spread * fit.intercept, sources, effects)
    model = replace(
        model,
        link=model.link if back.scale is IDENTITY else back.scale,
        lift=back.lift,
        floored=model.never_negative,
        intercept_error=back.spread * float(np.sqrt(fit.working.dispersion * fit.inverse[0, 0])),
    )
    fitted = model.mean(back.centre + back.spread * (fit.linear - fit.target.offset))
    return replace(model, ceiling=_ceiling(model, fit, fitted))


def _ceiling(model: Model, fit: Ridge, fitted: np.ndarray) -> float | None:
    """Effects that bend or multiply can turn one odd row into millions, so they stop a little
    above the highest prediction that a fitted row bore out. Only time may lead beyond that."""
    is_bent = any(effect.shape in ("curve", "pair") for effect in model.effects)
    has_trend = any(isinstance(a, Knots) and a.goes_on for e in model.effects for a in e.axes)
    if has_trend or fit.terms.sample.whole.times is not None or not model.family.has_ranges:
        return None
    if not (is_bent or model.link in (ROOT, LOG)) or not np.ptp(fitted):
        return None
    unclipped = fit.target.family.working(fit.target.values, fit.linear)[0]
    borne_out = fitted[unclipped >= fit.working.residual]
    return float(borne_out.max() + (BENT_HEADROOM if is_bent else HEADROOM) * np.ptp(borne_out))


def _effect(fit: Ridge, survey: Survey, features: list[Feature], unit: float) -> Effect:
    """Beyond its knots a curve is flat, a line goes on a little, and a trend goes on for ever."""
    weights = np.concatenate([fit.weights[feature] for feature in features])
    fitted = Weighted(features, unit * weights, unit**2 * fit.covariance(features))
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


def _source(fit: Ridge, survey: Survey, name: str, min_level_rows: int) -> Input:
    column = survey.columns[name]
    if column.kind not in CATEGORIES:
        low, high = survey.number(name).ordered[[0, -1]].tolist()
        return Input(column, name in survey.gaps, (low, high))
    counts = np.bincount(slots(column, fit.terms.cells[name]), minlength=len(column.levels) + 1)
    *levels, knows_gaps = (counts >= min_level_rows).tolist()
    return Input(column, knows_gaps, None, tuple(np.flatnonzero(levels).tolist()))
