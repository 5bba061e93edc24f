"""weights.csv: a model's weights, a row for each term."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from earnkeep.data.column import Column
from earnkeep.data.sample import Sample
from earnkeep.model.axes import Knots, Levels, pieces
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model
from earnkeep.model.links import LOG, LOGIT
from earnkeep.selection.plain import Plain

HEADER = ["term", "column", "weight", "weight_per_unit", "rows", "role", "kind"]
Row = tuple[str, float, float, int, str]  # term, weight, weight_per_unit, rows, role


def plain_weights(choice: Plain) -> pd.DataFrame:
    preparation = choice.preparation
    rows = [
        (
            t.name,
            t.column,
            weight,
            weight / t.scale,
            t.rows,
            t.role,
            preparation.columns[t.column].kind,
        )
        for t, weight in zip(preparation.terms, choice.fitted[0], strict=True)
    ]
    table = pd.DataFrame(rows, columns=HEADER)
    counts = table[table["role"] == "level"].groupby("column").size()
    whole = [name for name, count in counts.items() if count == len(preparation.weighted[name])]
    return _with_effects(table, whole, choice.model)


def shaped_weights(model: Model, sample: Sample) -> pd.DataFrame:
    """A curve has a row for each straight piece. Pairs are in effects.csv alone."""
    columns = {s.column.name: s.column for s in model.sources}
    rows = [
        (term, axis.column, *numbers, columns[axis.column].kind)
        for effect in model.effects
        if len(effect.axes) == 1
        for axis in effect.axes
        for term, *numbers in (_pieces if isinstance(axis, Knots) else _levels)(
            effect, axis.read(sample.gathered()), columns[axis.column]
        )
    ]
    return _with_effects(pd.DataFrame(rows, columns=HEADER), list(columns), model)


def _pieces(effect: Effect, values: np.ndarray, column: Column) -> Iterator[Row]:
    """`weight` is for one standard deviation, and that of a gap is against the median."""
    (axis,), present = effect.axes, values[~np.isnan(values)]
    slopes, spread = np.diff(effect.values[: axis.gap]) / np.diff(axis.points), present.std()
    if effect.shape == "line":
        yield axis.name, slopes[0] * spread, slopes[0], len(present), "value"
    elif effect.shape != "gaps":
        counts = np.bincount(pieces(axis.points[1:-1], present), minlength=len(slopes)).tolist()
        for (low, high), slope, rows in zip(pairwise(axis.points), slopes, counts, strict=True):
            yield f"{axis.name} from {low:.6g} to {high:.6g}", slope * spread, slope, rows, "value"
    if len(present) == len(values):
        return
    step = (
        effect.values[axis.gap] - axis.lookup(effect.values, np.median(present, keepdims=True))[0]
    )
    if abs(step) > 1e-9 * np.abs(effect.values).max():
        yield f"{axis.name}=missing", step, step, len(values) - len(present), "missing"


def _levels(effect: Effect, values: np.ndarray, column: Column) -> Iterator[Row]:
    (axis,) = effect.axes
    assert isinstance(axis, Levels)
    counts = np.bincount(axis.nearest(values), minlength=axis.slots).tolist()
    gap = "(empty)" if "missing" in column.levels else "missing"
    for label, weight, rows in zip(
        [*axis.labels(column), gap], effect.values, counts, strict=False
    ):
        if rows:
            yield f"{axis.name}={label}", weight, weight, rows, "level"


def _with_effects(table: pd.DataFrame, compared: list[str], model: Model) -> pd.DataFrame:
    """`effect` is the change per unit or, for a level, against the level named in `against`."""
    table = table.assign(effect=table["weight_per_unit"], against="")
    levels = table[(table["role"] == "level") & table["column"].isin(compared)]
    for _, own in levels.groupby("column"):
        commonest = own.loc[own["rows"].idxmax()]
        table.loc[own.index, "effect"] -= commonest["weight"]
        table.loc[own.index, "against"] = commonest["term"]
    is_ratio = model.link in (LOG, LOGIT)
    return table.assign(
        effect_percent=100 * (LOG.inverse(table["effect"].astype(float)) - 1) if is_ratio else None
    )
