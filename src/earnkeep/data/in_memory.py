"""A training sample from columns in memory, with no test rows."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from earnkeep.config import Columns
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.infer import infer
from earnkeep.data.sample import Sample
from earnkeep.data.split import unsplit
from earnkeep.errors import InputError

TARGET, WEIGHT, GROUP = "(target)", "(weight)", "(group)"


def training_sample(
    typed: pd.DataFrame,
    y: ArrayLike,
    settings: Columns,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Sample:
    """`typed` is as `parse_cells` gives it. The arrays outrank `weight` and `split.by`."""
    added = {TARGET: _cells(y, "y", len(typed))}
    if sample_weight is not None:
        added[WEIGHT] = _cells(sample_weight, "sample_weight", len(typed))
        settings = settings.model_copy(update={"weight": WEIGHT})
    if groups is not None:
        added[GROUP] = pd.Series(pd.factorize(_cells(groups, "groups", len(typed)))[0], dtype=float)
        grouped = settings.split.model_copy(update={"by": [GROUP], "order": None})
        settings = settings.model_copy(update={"split": grouped})
    own = typed.drop(columns=list(added), errors="ignore").reset_index(drop=True)
    frame = pd.concat([own, pd.DataFrame(added)], axis=1)
    parts = unsplit(frame, TARGET, settings)
    frame[TARGET] = parts.spread_y(len(frame))
    rows = Excerpt.of(frame, parts.training.index)
    return Sample.of(rows, infer(rows, parts.target, settings, parts.training), parts.training)


def _cells(values: ArrayLike, name: str, rows: int) -> pd.Series:
    array = np.asarray(values)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} has shape {array.shape}, but there are {rows} rows")
    cells = pd.Series(array.ravel()).infer_objects()
    if cells.dtype.kind == "f" and np.isinf(cells).any():
        raise InputError(f"{name} holds infinity")
    return cells
