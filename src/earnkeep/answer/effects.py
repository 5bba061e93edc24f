"""effects.csv: the whole model as one table, from which alone its predictions follow."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from earnkeep.data.column import labels
from earnkeep.data.sample import Sample
from earnkeep.model.axes import Axis, Cells, Knots
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model
from earnkeep.model.listing import holds_dates, listed, point_names
from earnkeep.model.ranges import confidence_range

NUMBERS = ["effect", "low", "high", "rows"]
HEADER = ["column", "value", "other", "other_value", *NUMBERS]
HEADER += ["kind", "other_kind", "part", "other_part", "shape", "beyond", "scale"]
SIDES = [("column", "part", "kind", "value"), ("other", "other_part", "other_kind", "other_value")]
MOST_POINTS = 24  # on a line

Row = dict[str, Any]


def effects(model: Model, sample: Sample) -> pd.DataFrame:
    """`sample` holds the rows that the model was fitted on."""

    def blocks() -> Iterator[Cells]:
        return map(model.cells_of, sample.blocks())

    rows = [*_whole_model(model, len(sample))]
    for effect in listed(model, lambda ends: _along(ends, blocks())):
        rows += _slots(effect, model, sum(_nearest_rows(effect, cells) for cells in blocks()))
    table = pd.DataFrame(rows, columns=HEADER).assign(scale=model.link.name)
    texts = [name for name in HEADER if name not in NUMBERS]
    table[texts] = table[texts].astype("str").fillna("")
    return table.astype(dict.fromkeys(NUMBERS, float) | {"rows": "Int64"})


def _whole_model(model: Model, rows: int) -> Iterator[Row]:
    low, high = confidence_range(np.array(model.intercept), np.array(model.intercept_error, float))
    yield {"kind": "intercept", "effect": model.intercept, "low": low, "high": high, "rows": rows}
    limits = {"lift": model.lift or None, "floor": 0.0 if model.floored else None}
    for kind, number in (limits | {"ceiling": model.ceiling}).items():
        if number is not None:
            yield {"kind": kind, "effect": number}
    if model.exposure:
        yield {"kind": "exposure", "column": model.exposure}
    for name, codes in model.codes.items():
        yield from ({"kind": "gap code", "column": name, "value": code} for code in labels(codes))
    for name, formula in (dict.fromkeys(model.noise, "0") | model.formulas).items():
        yield {"kind": "formula", "column": name, "value": formula}


def _along(ends: Knots, blocks: Iterable[Cells]) -> np.ndarray:
    """A line's ends, and between them the values that occur, or round ones if those are many."""
    (low, high), points = ends.points, np.empty(0)
    for values in map(ends.read, blocks):
        if len(inside := values[(values >= low) & (values <= high)]):
            is_many = len(points) > MOST_POINTS  # then only the outermost matter
            points = np.union1d(points, [inside.min(), inside.max()] if is_many else inside)
            points = np.append(points[:-1][:MOST_POINTS], points[-1])
    if len(points) > MOST_POINTS:
        least = np.ptp(points) / MOST_POINTS
        digits = -int(np.floor(np.log10(least)))
        step = next(step for n in (1, 2, 5, 10) if (step := n * 10.0**-digits) >= least)
        multiples = np.arange(np.ceil(points.min() / step), np.floor(points.max() / step) + 1)
        points = np.round(multiples * step, digits) + 0.0
    # A point that all but touches an end would leave the slope between them to rounding.
    margin = (high - low) / 1000
    return np.union1d(ends.points, points[(points > low + margin) & (points < high - margin)])


def _nearest_rows(effect: Effect, cells: Cells) -> np.ndarray:
    nearest = [axis.nearest(axis.read(cells)) for axis in effect.axes]
    shape = effect.values.shape
    return np.bincount(np.ravel_multi_index(nearest, shape), minlength=effect.values.size)


def _slots(effect: Effect, model: Model, rows: Any) -> Iterator[Row]:
    values = effect.values
    low, high = confidence_range(
        values, np.nan * values if effect.errors is None else effect.errors
    )
    numbers = np.stack([values, low, high, rows.reshape(values.shape)], axis=-1)
    about: Row = {"shape": effect.shape}
    if knots := [axis for axis in effect.axes if isinstance(axis, Knots)]:
        about["beyond"] = "straight" if knots[0].goes_on else "flat"
    for places in product(*(enumerate(_places(axis, model)) for axis in effect.axes)):
        slot = tuple(at for at, _ in places)
        row = about | dict(zip(NUMBERS, numbers[slot], strict=True))
        for side, (_, place) in zip(SIDES, places, strict=False):
            row |= zip(side, place, strict=True)
        yield row


def _places(axis: Axis, model: Model) -> list[tuple[str, str, str, str]]:
    """Our own markers stand in `kind` and leave `value` empty, so no level can pass for one."""
    as_dates = holds_dates(axis, model)
    if isinstance(axis, Knots):
        kind, markers = "date" if as_dates else "number", ["gap"]
    else:
        kind, markers = "level", ["gap", "unseen"]
    values = point_names(axis, model.source_of[axis.column].column, as_dates)
    places = [*((kind, value) for value in values), *((marker, "") for marker in markers)]
    return [(axis.column, axis.part, *place) for place in places]
