"""A weight for each level, shrunk towards the average by how few rows it has."""

import numpy as np

from earnkeep.model.axes import Cells, Levels, Part
from earnkeep.model.features import Feature

MOST_EXPANDED = 40  # more levels than this are counted


def levels(column: str, cells: Cells, part: Part = "") -> Feature:
    """The levels of a nominal column, of whole numbers (`code`), or of a date's `weekday`."""
    values = Levels(column, np.empty(0), part).read(cells)
    gaps = np.isnan(values)
    points, counts = np.unique(values[~gaps], return_counts=True)
    axis = Levels(column, points, part)
    shape = "weekday" if part == "weekday" else "levels"
    if len(points) > MOST_EXPANDED:
        return Feature(shape, (axis,))  # type: ignore[arg-type]
    return Feature(shape, (axis,), (contrasts(np.append(counts, gaps.sum())),))  # type: ignore[arg-type]


def contrasts(counts: np.ndarray) -> np.ndarray:
    """Centred indicators of the slots that have rows. Any other slot is the average level."""
    used = np.flatnonzero(counts)
    basis = np.zeros((len(used), len(counts) + 1))
    basis[:, used] = np.eye(len(used)) - (counts[used] / counts.sum())[:, None]
    return basis[1:] * np.sqrt(2) if len(used) == 2 else basis
