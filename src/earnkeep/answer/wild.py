"""The training rows whose wild values the fit pulled in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.data.wild import fences
from earnkeep.model.fitted import Model

VARIED = 5  # different values, without which none is far from the rest


class Wild(NamedTuple):
    column: str
    is_target: bool
    rows: list[int]  # as splits.csv numbers them
    values: list[float]
    usual: tuple[float, float]  # the range of the others


def wild_values(sample: Sample, model: Model) -> Iterator[Wild]:
    """In the target and in the kept columns."""
    numbers = [s.column.name for s in model.sources if s.column.kind is Kind.NUMERIC]
    has_wild_targets = model.family.has_wild_values and sample.offset is None
    for name in [model.target] * has_wild_targets + numbers:
        values = sample.actual if name == model.target else sample.values([name])[0]
        ordered = np.sort(values)
        (low,), (high,) = fences(ordered[None])
        rows = np.flatnonzero((values < low) | (values > high))
        if len(rows) and np.count_nonzero(np.diff(ordered) > 0) >= VARIED + len(rows):
            found = sample.positions[rows].tolist(), values[rows].tolist()
            yield Wild(name, name == model.target, *found, (float(low), float(high)))
