"""Standard errors of effects that allow for rows of unequal spread."""

from dataclasses import replace

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.data.wild import tamed
from earnkeep.model.axes import Cells, Levels
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model
from earnkeep.selection.screened.trial import USUAL_ROWS


def with_robust_errors(model: Model, rows: Sample) -> Model:
    """Each is widened where the rows that it rests on miss by more than the others."""
    cells, weights = model.cells_of(rows), 1.0 if rows.weights is None else rows.weights
    linear = model.linear(cells, len(rows)) + np.log(rows.exposure)
    y = model.link.forward(rows.actual) if model.family.is_least_squares else rows.actual
    residual, variance = model.family.working(y, linear)
    if model.family.is_least_squares:  # on a scale, the intercept is set for the mean
        residual = tamed(residual)
        residual -= residual.mean()
    information = weights * variance
    squares = np.square(information * residual)
    squares *= information.sum() / (squares.sum() or 1)
    return replace(model, effects=[_widened(e, cells, squares, information) for e in model.effects])


def _widened(effect: Effect, cells: Cells, squares: np.ndarray, expected: np.ndarray) -> Effect:
    """By level, and as a whole along knots: for a line, that is the sandwich estimate."""
    if effect.errors is None:
        return effect
    shape = [axis.slots if isinstance(axis, Levels) else 1 for axis in effect.axes]
    nearest = [axis.nearest(axis.read(cells)) for axis in effect.axes]
    slots = np.ravel_multi_index(nearest, shape, mode="clip")
    leverage = np.square(effect.at(cells, effect.errors))
    found, usual, rows = (
        np.bincount(slots, values, int(np.prod(shape)))
        for values in (leverage * squares, leverage * expected, None)
    )
    excess = np.divide(found - usual, usual, out=np.zeros(len(usual)), where=usual > 0).clip(0)
    inflation = 1 + excess * rows / (rows + USUAL_ROWS)
    return replace(effect, errors=effect.errors * np.sqrt(inflation).reshape(shape))
