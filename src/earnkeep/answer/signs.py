"""Kept columns that pull one way in the model and the other way alone."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.data.wild import tamed
from earnkeep.model.fitted import Model

CLEAR = 0.5  # the correlation of an effect with its column's, for it to have a sign at all


class Reversal(NamedTuple):
    """Average slopes in the target's units: for one unit or, given `level`, for that level."""

    column: str
    beside: float
    alone: float
    level: str | None


def reversals(model: Model, rows: Sample, columns: Collection[str]) -> Iterator[Reversal]:
    cells, y = rows.gathered(), tamed(rows.actual / rows.exposure)
    sources = {source.column.name: source.column for source in model.sources}
    effects = [e for e in model.effects if all(name in rows.cells for name in e.columns)]
    linear = sum((effect.at(cells) for effect in effects), np.full(len(rows), model.intercept))
    for effect in effects:
        name, (axis, *others) = effect.columns[0], effect.axes
        column, x, level = sources[name], cells[name], None
        if (
            others
            or axis.part
            or name not in columns
            or (column.kind in CATEGORIES and len(column.levels) != 2)
        ):
            continue
        there, own = ~np.isnan(x), effect.at(cells)
        if column.kind in CATEGORIES:
            rarer = int(x[there].mean() < 0.5)
            x, level = x == rarer, column.levels[rarer]
        x, weights = (
            tamed(x[there].astype(float)),
            None if rows.weights is None else rows.weights[there],
        )
        change = model.mean(linear) - model.mean(linear - own + own.mean())
        (spread, beside, alone), (_, size, _), _ = np.cov(
            [x, change[there], y[there]], aweights=weights
        )
        if beside * alone < 0 and beside**2 > CLEAR**2 * spread * size:
            yield Reversal(name, beside / spread, alone / spread, level)
