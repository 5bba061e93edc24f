"""The training rows whose wild values the fit pulled in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.data.wild import tamed
from earnkeep.model.axes import YEAR
from earnkeep.model.fitted import Model

VARIED = 5  # different values, without which none is far from the rest


class Wild(NamedTuple):
    column: str
    is_target: bool
    rows: list[int]  # as splits.csv numbers them
    values: list[float]  # dates as years
    usual: tuple[float, float]  # the range of the others


def wild_values(sample: Sample, model: Model, tames: bool) -> Iterator[Wild]:
    """In the target and in the kept columns."""
    kinds = {source.column.name: source.column.kind for source in model.sources}
    numbers = [name for name, kind in kinds.items() if kind in (Kind.NUMERIC, Kind.DATE)]
    for name in [model.target] * tames + numbers:
        values = sample.actual if name == model.target else sample.values([name])[0]
        if kinds.get(name) is Kind.DATE:
            values = 1970 + values / YEAR
        pulled_in = tamed(values, sample.offset if name == model.target else None)
        rows = np.flatnonzero((pulled_in < values) | (pulled_in > values))
        if len(rows) and len(np.unique(values[~np.isnan(values)])) > VARIED + len(rows):
            found = sample.positions[rows].tolist(), values[rows].tolist()
            usual = float(np.nanmin(pulled_in)), float(np.nanmax(pulled_in))
            yield Wild(name, name == model.target, *found, usual)
