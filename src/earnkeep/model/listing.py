"""Effects as they are handed over: grades by name, dates as dates, and knots only at bends."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from earnkeep.data.column import UNSEEN, Column, labels
from earnkeep.data.derived import EPOCH
from earnkeep.model.axes import PARTS, Axis, Knots, Levels
from earnkeep.model.cautions import Input
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model

ROUNDING = 1e-13  # of an effect's largest value
MICROSECONDS_A_DAY = 86_400e6


def listed(model: Model, points: Callable[[Knots], np.ndarray] | None = None) -> list[Effect]:
    """The model's effects, unchanged in value. `points` may put more of them on a line."""
    return [_listed(effect, model.source_of, points) for effect in model.effects]


def _listed(
    effect: Effect, sources: dict[str, Input], points: Callable[[Knots], np.ndarray] | None
) -> Effect:
    axes = list(effect.axes)
    tables = [table for table in (effect.values, effect.errors) if table is not None]
    for at, axis in reversed(list(enumerate(axes))):  # each in turn is the last dimension
        source, unlisted = sources[axis.column], np.nan if isinstance(axis, Knots) else np.inf
        if levels := source.column.levels:
            axes[at], unlisted = Levels(axis.column, np.arange(len(levels)), axis.part), UNSEEN
        elif isinstance(axis, Knots) and len(axes) == 1 and _is_straight(axis, effect.values):
            ends = replace(axis, points=axis.points[[0, -1]])
            axes[at] = replace(ends, points=points(ends)) if points else ends
        cells = source.usable(np.append(axes[at].points, [np.nan, unlisted]))
        tables = [axis.lookup(table, cells).T for table in tables]
    return Effect(effect.shape, tuple(axes), *tables)


def _is_straight(axis: Knots, values: np.ndarray) -> bool:
    chord = np.interp(axis.points, axis.points[[0, -1]], values[[0, axis.gap - 1]])
    return bool(np.abs(values[: axis.gap] - chord).max() <= ROUNDING * np.abs(values).max())


def without_rounding(values: np.ndarray) -> np.ndarray:
    """With zero for what only rounding sets apart from zero."""
    return np.where(np.abs(values) > ROUNDING * np.abs(values).max(), values, 0)


def holds_dates(axis: Axis, model: Model) -> bool:
    """Whether its points are days since 1970."""
    return axis.column in model.dates and axis.part not in PARTS


def point_names(axis: Axis, column: Column, as_dates: bool) -> list[str]:
    """Each level or knot of a listed axis, as text that loses no digit."""
    if column.levels:
        return list(column.levels)
    if as_dates:
        return [date_name(days) for days in axis.points]
    if isinstance(axis, Levels):
        return axis.labels(column) if axis.part == "weekday" else labels(axis.points.tolist())
    return [repr(point).removesuffix(".0") for point in axis.points.tolist()]


def date_name(days: float) -> str:
    moment = EPOCH + np.timedelta64(round(days * MICROSECONDS_A_DAY), "us")
    return str(moment).replace("T", " ").removesuffix(".000000").removesuffix(" 00:00:00")
