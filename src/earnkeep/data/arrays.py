"""X and y as Python callers pass them: each becomes what it means, or is refused by name."""

from typing import Any

import numpy as np
import pandas as pd

from earnkeep.errors import InputError

SECOND = np.timedelta64(1, "s")


def check_aligned(X: Any, **others: Any) -> None:
    """Rows are paired by position, so labels in another order leave two ways to pair them."""
    for name, other in others.items():
        if not all(isinstance(one, pd.DataFrame | pd.Series) for one in (X, other)):
            continue
        ours, theirs = X.index, other.index
        if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
            raise InputError(
                f"the index of {name} has the labels of X in another order. Pass"
                f" {name}.loc[X.index] to pair rows by label, or {name}.to_numpy() by position."
            )


def plain(values: Any, name: str = "X") -> Any:
    """The same values, with masked cells as NaN, durations as seconds and periods as dates.

    >>> plain(np.ma.array([1, 2], mask=[False, True]))
    array([ 1., nan])
    """
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse, which is not supported: pass {name}.toarray()")
    if isinstance(values, pd.DataFrame):
        if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in values.dtypes):
            return values
        columns = {at: plain(cells, name) for at, (_, cells) in enumerate(values.items())}
        return pd.DataFrame(columns, values.index).set_axis(values.columns, axis=1)
    if isinstance(values, pd.Series):
        if isinstance(values.dtype, pd.PeriodDtype):
            return values.dt.to_timestamp()
        if isinstance(values.dtype, pd.SparseDtype):
            return values.sparse.to_dense()
        return values.dt.total_seconds() if values.dtype.kind == "m" else values
    if isinstance(values, np.ndarray) and values.dtype.kind == "m":
        values = values / SECOND
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(float if values.dtype.kind in "fiub" else object), np.nan)
    return values


def as_matrix(table: Any, name: str = "X", width: int | None = None) -> np.ndarray:
    """Rows of float64. Whoever factors them refuses NaN, which spares a pass over a large array."""
    matrix = _numbers(table, name)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or width not in (None, matrix.shape[1]):
        raise InputError(f"{name} has shape {matrix.shape}, not (rows, {width or 'columns'})")
    return matrix


def as_target(y: Any, X: Any, name: str = "y") -> np.ndarray:
    """One finite number for each row of `X`, not all the same."""
    check_aligned(X, **{name: y})
    target, rows = _numbers(y, name), X.shape[0] if hasattr(X, "shape") else len(X)
    if target.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} has shape {target.shape}, but there are {rows} rows")
    if not np.isfinite(target).all():
        raise InputError(f"{name} holds NaN or infinity")
    if rows < 2 or not np.ptp(target):
        raise InputError(f"{name} is constant: there is nothing to predict")
    return target.ravel()


def as_weights(sample_weight: Any, rows: int) -> np.ndarray:
    """A finite weight for each row, none below zero and enough of them above it."""
    weights = _numbers(sample_weight, "sample_weight")
    weights = np.full(rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {rows} rows")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise InputError("sample_weight holds a negative weight, NaN or infinity")
    if np.count_nonzero(weights) < 3:
        raise InputError("sample_weight is zero in too many rows: three weights must be above zero")
    return weights


def _numbers(values: Any, name: str) -> np.ndarray:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"{name} has masked cells: fill them, or leave their rows out")
    values = plain(values, name)
    if isinstance(values, pd.DataFrame | pd.Series) and values.isna().any(axis=None):
        raise InputError(f"{name} holds NaN")  # a missing date would become a number
    try:
        if not isinstance(values, pd.DataFrame) and np.asarray(values).dtype.kind == "c":
            raise TypeError("they are complex")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} should hold numbers: {error}") from None
