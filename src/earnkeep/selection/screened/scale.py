"""Choosing the target's scale, by the error in the target's own units."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from earnkeep.data.wild import most_wild
from earnkeep.model.features import Feature
from earnkeep.model.links import IDENTITY, LOG, ROOT, Link
from earnkeep.selection.screened.ridge import Ridge

SKEWED = 0.5
SURE, CLEAR = 2, 4  # standard errors
WORTH_A_SCALE = 0.001  # of R²: effects in the target's own units are easier to read


def scales_for(y: np.ndarray, least: float) -> list[Link]:
    """Those that the target allows. The first, to start on, makes it most symmetric."""
    allowed = [IDENTITY, *[ROOT] * bool(least >= 0), *[LOG] * bool(least > 0)]
    return sorted(allowed, key=lambda scale: max(abs(_skewness(scale.forward(y))), SKEWED))


def on_best_scale(
    fit: Ridge, scales: Sequence[Link], leverage: np.ndarray, unshrunk: Collection[Feature]
) -> Ridge:
    """The same features on the scale that predicts best the rows that are each left out."""

    def refitted(scale: Link) -> Ridge:
        target = fit.target.on(scale)
        start = replace(fit, target=target, linear=target.values + fit.linear - fit.target.values)
        return start.refit(fit.variances, unshrunk, passes=2)

    def losses(fit: Ridge) -> np.ndarray:
        target = fit.target
        predicted = np.maximum(target.back_from(fit.linear).mean(fit.held_out(leverage)), 0)
        errors = target.weights * np.square(target.y - predicted) / target.y.var()
        return errors + WORTH_A_SCALE * (target.scale is not IDENTITY)

    if len(scales) < 2:
        return fit
    fits = [fit if scale is fit.target.scale else refitted(scale) for scale in scales]
    first, *_ = found = np.array([losses(fit) for fit in fits])
    gains = (first - found).mean(axis=1)
    if scales[0] is IDENTITY:  # a symmetric target is transformed only for more than chance gives
        gains -= [*map(_standard_error, first - found)]
    gains[[_rests_on_a_few(by_row, fit.linear) for by_row in first - found]] = 0
    return fits[int(np.argmax(gains))]


def _rests_on_a_few(gains: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether the highest predictions gain what chance might, while all the others clearly lose."""
    count = len(gains) - most_wild(len(gains))
    usual = gains[np.argpartition(predicted, count - 1)[:count]]
    is_unsure = gains.mean() < SURE * _standard_error(gains)
    return bool(is_unsure and usual.mean() < -CLEAR * _standard_error(usual))


def _standard_error(values: np.ndarray) -> float:
    return float(values.std() / np.sqrt(len(values)))


def _skewness(values: np.ndarray) -> float:
    centred = values - values.mean()
    return float(centred @ centred**2 / len(values) / (centred.std() ** 3 or 1))
