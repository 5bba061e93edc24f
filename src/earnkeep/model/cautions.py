"""The new rows that a model knows too little about."""

from collections.abc import Iterator

import numpy as np

from earnkeep.data.column import CATEGORIES, Kind
from earnkeep.model.prepare import Preparation, slots

FAR = 0.5  # of the fitted range, beyond either end

# The kind, which rows, and what to tell the user about each (nothing, if the model is at ease).
Caution = tuple[str, np.ndarray, str]


def find_cautions(preparation: Preparation, cells: dict[str, np.ndarray]) -> Iterator[Caution]:
    knows_gaps = {term.column for term in preparation.terms if term.role == "missing"}
    for name, column in preparation.columns.items():
        values, gaps = cells[name], np.isnan(cells[name])
        if column.kind in CATEGORIES:
            rare = ~np.isin(slots(column, values), preparation.weighted[name])
            yield "rare_level", rare & (values >= 0), f"{name} has a rare level"
            if len(column.levels) in preparation.weighted[name]:
                knows_gaps.add(name)
        if column.levels:
            yield "unseen_level", values < 0, f"{name} has an unseen level"
        yield "gap", gaps, "" if name in knows_gaps else f"{name} is missing"

    for term in preparation.terms:
        kind = preparation.columns[term.column].kind
        if kind in (Kind.NUMERIC, Kind.DATE) and term.low is not None and term.high is not None:
            margin, values = FAR * (term.high - term.low), cells[term.column]
            far = (values < term.low - margin) | (values > term.high + margin)
            extent = "dates" if kind is Kind.DATE else f"range, {term.low:.6g} to {term.high:.6g}"
            yield "far_out", far, f"{term.column} is far outside the fitted {extent}"
