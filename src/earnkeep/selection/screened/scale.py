"""Choosing the target's scale, by the error in the target's own units."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from earnkeep.model.features import Feature
from earnkeep.model.links import IDENTITY, LOG, ROOT, Link
from earnkeep.selection.screened.ridge import Ridge

SKEWED = 0.5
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
        gains -= (first - found).std(axis=1) / np.sqrt(len(first))
    return fits[int(np.argmax(gains))]


def _skewness(values: np.ndarray) -> float:
    centred = values - values.mean()
    return float(centred @ centred**2 / len(values) / (centred.std() ** 3 or 1))
