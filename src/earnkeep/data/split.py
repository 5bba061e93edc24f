"""The first and only look at every row: drop those with no target, and assign the parts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Split
from earnkeep.data.derived import as_numbers
from earnkeep.data.resample import Structure
from earnkeep.errors import InputError, LeftOut

MIN_ROWS = 12
MIN_FIT_ROWS = 6


@dataclass(frozen=True)
class Parts:
    """`training` and `test` describe rows, in file order, and are indexed by file position.

    Both have `noise_row`. `training` also has `is_validation`, `turn` (the order in which the
    split returned the row), and `group` or `time` where the split has them.
    """

    training: pd.DataFrame
    test: pd.DataFrame
    without_target: int

    def counts(self) -> dict[str, int]:
        validation = int(self.training["is_validation"].sum())
        return {
            "rows": len(self.training) + len(self.test),
            "fit": len(self.training) - validation,
            "validation": validation,
            "test": len(self.test),
            "without_target": self.without_target,
        }

    def table(self) -> pd.DataFrame:
        """The rows of splits.csv."""
        inner = self.training["is_validation"].map({True: "validation", False: "fit"})
        parts = pd.concat([inner, pd.Series("test", self.test.index)]).sort_index()
        return pd.DataFrame({"row": parts.index, "part": parts.to_numpy()})


def split(frame: pd.DataFrame, target: str, settings: Split, transform: str | None) -> Parts:
    y = _target(frame[names.resolve(target, frame.columns, "target")], transform)
    rows = pd.DataFrame(index=frame.index[~np.isnan(y)])
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"too few rows: {len(rows)} have a target, and choosing columns takes {MIN_ROWS}"
        )
    rows["noise_row"] = np.arange(len(rows))
    if settings.by:
        rows["group"] = _groups(frame, settings.by)[rows.index]
    if settings.order:
        rows["time"] = _times(frame, settings.order, rows.index)

    fit, validation, test = _divide(structure_of(rows), settings)
    training = rows.iloc[np.append(fit, validation)]
    turn = np.arange(len(training))
    training = training.assign(is_validation=turn >= len(fit), turn=turn).sort_index()
    if not np.ptp(y[training.index]):
        raise InputError(f"the target {target!r} is constant: there is nothing to predict")
    return Parts(training, rows.iloc[np.sort(test)], len(frame) - len(rows))


def structure_of(rows: pd.DataFrame) -> Structure:
    groups, times = (rows[by].to_numpy() if by in rows else None for by in ("group", "time"))
    return Structure(len(rows), groups, times)


def _target(cells: pd.Series, transform: str | None) -> np.ndarray:
    if cells.dtype.kind != "f":
        example = cells.dropna().iloc[0] if cells.notna().any() else ""
        what = "dates" if cells.dtype.kind == "M" else "text"
        raise InputError(
            f"the target {cells.name!r} holds {what}, such as {str(example)!r}."
            " A linear model predicts a number; for yes and no, write 1 and 0."
        )
    if transform == "log" and (low := cells[cells <= 0]).size:
        raise InputError(
            f"transform: log needs a positive target, but data row {low.index[0] + 1}"
            f" of {cells.name!r} holds {low.iloc[0]:g}"
        )
    return cells.to_numpy()


def _groups(frame: pd.DataFrame, by: list[str]) -> np.ndarray:
    keys = frame[names.resolve_all(by, frame.columns, "split.by")]
    folded = keys.apply(lambda c: c if c.dtype.kind in "fM" else c.map(names.fold, "ignore"))
    return folded.groupby(list(folded), dropna=False, sort=False).ngroup().to_numpy()


def _times(frame: pd.DataFrame, order: str, rows: pd.Index) -> np.ndarray:
    cells = frame[names.resolve(order, frame.columns, "split.order")].loc[rows]
    if cells.isna().any():
        raise InputError(
            f"split.order: {cells.name!r} is empty in data row {cells.isna().idxmax() + 1},"
            " so that row has no place in the order"
        )
    return as_numbers(cells)


def _divide(structure: Structure, settings: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    training, test = np.arange(structure.rows), np.arange(0)
    setting, what = ("by", "groups") if settings.by else ("order", "distinct times")
    refusal = InputError(
        f"split.{setting}: too few {what} to fill each part, or one holds most of the rows"
    )
    try:
        if settings.test:
            training, test = structure.hold_out(settings.test, settings.seed)
        fit, validation = structure.take(training).hold_out(settings.validation, settings.seed)
    except LeftOut:
        raise refusal from None
    if len(training) < (1 - settings.test) * structure.rows / 2:
        raise refusal
    if len(fit) < MIN_FIT_ROWS or len(validation) < 2:
        raise InputError(
            f"split: too few rows are left, {len(fit)} to fit and {len(validation)} to validate"
        )
    return training[fit], training[validation], test
