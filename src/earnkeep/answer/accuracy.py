"""How good predictions are, and how sure we can be of that."""

from typing import Any

import numpy as np

from earnkeep.config import Score
from earnkeep.data.resample import Structure
from earnkeep.linear.criteria import r2_score

BANDS = 5
WORST_ROWS = 5
MAX_UNITS = 2000  # more are merged at no loss, since only their sums are resampled


def scores(actual: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    errors = np.abs(predicted - actual)
    # No percentage reaches a target of zero.
    relative = np.divide(
        errors, np.abs(actual), where=actual != 0, out=np.full(len(errors), np.inf)
    )
    typical = 100 * np.median(relative)
    return {
        "r2": float(r2_score(actual, errors @ errors)),
        "rmse": np.sqrt(np.mean(errors**2)),
        "mae": errors.mean(),
        "median_percent_error": typical if np.isfinite(typical) else None,
    }


def r2_interval(
    actual: np.ndarray, predicted: np.ndarray, units: np.ndarray, settings: Score
) -> dict[str, float | None]:
    """A 95% bootstrap interval over independent `units` of rows."""
    centred = actual - actual.mean()
    members = np.unique(units, return_inverse=True)[1] % MAX_UNITS
    per_row = [np.ones(len(actual)), centred, centred**2, (predicted - actual) ** 2]
    sums = np.array([np.bincount(members, values) for values in per_row])
    count = sums.shape[1]
    draws = np.random.default_rng(settings.seed).integers(count, size=(settings.draws, count))
    rows, total, squares, errors = (line[draws].sum(axis=1) for line in sums)
    spread = squares - total**2 / rows
    varied = spread > 1e-12 * squares
    if count < 2 or not varied.any():
        return {"r2_low": None, "r2_high": None}
    low, high = np.quantile(1 - errors[varied] / spread[varied], [0.025, 0.975])
    return {"r2_low": low, "r2_high": high}


def diagnosis(actual: np.ndarray, predicted: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    """Bias by band of the prediction, and the rows that weigh most in the squared error."""
    errors = predicted - actual
    edges = np.quantile(predicted, np.arange(1, BANDS) / BANDS, method="lower")
    band = np.searchsorted(np.unique(edges), predicted)
    bands = [
        {
            "rows": len(np.unique(rows[inside])),
            "predicted": predicted[inside].mean(),
            "actual": actual[inside].mean(),
            "bias": errors[inside].mean(),
        }
        for inside in (band == position for position in np.unique(band))
    ]
    distinct, first, members = np.unique(rows, return_index=True, return_inverse=True)
    shares = np.bincount(members, errors**2) / max(errors @ errors, np.finfo(float).tiny)
    worst = [
        {
            "row": distinct[at],
            "actual": actual[first[at]],
            "predicted": predicted[first[at]],
            "share_of_error": shares[at],
        }
        for at in np.argsort(-shares, kind="stable")[:WORST_ROWS]
    ]
    return {"bands": bands, "worst_rows": worst}


def units_of(structure: Structure, rows: np.ndarray) -> np.ndarray:
    """The group, the stretch of time, or else the row itself."""
    units = structure.units()
    return rows if units is None else units


def standard_error(values: np.ndarray, structure: Structure, rows: Any = None) -> float:
    """Of the mean of `values`. Entries with the same label in `rows` repeat one row."""
    units = units_of(structure, np.arange(len(values)) if rows is None else rows)
    sums = np.bincount(np.unique(units, return_inverse=True)[1], values - values.mean())
    return float(np.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1)) / len(values))
