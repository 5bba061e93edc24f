"""The first and only look at every row: drop those with no target, and assign the parts."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Columns, Split
from earnkeep.data import derived
from earnkeep.data.alike import first_rows, joint_labels, labelled
from earnkeep.data.copies import Copies, find_copies
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.resample import Structure, linked
from earnkeep.data.target import Target
from earnkeep.errors import InputError, LeftOut

MIN_ROWS = 12
MIN_FIT_ROWS = 6
MIN_OUTCOME_ROWS = 5  # one to test, one to validate and three to fit


@dataclass(frozen=True)
class Parts:
    """`training` and `test` describe rows, in file order, and are indexed by file position.

    Both have `noise_row`. `training` also has `is_validation` and `by_turn`, which lists
    the training rows in the order that the split returned them. Where they apply, both have
    `group`, `time`, `stratum`, `copy`, `weight` and `exposure`.
    """

    training: pd.DataFrame
    test: pd.DataFrame
    target: Target
    y: pd.Series  # the target of both, as numbers
    without_target: int
    weightless: int  # rows left out for a weight or an exposure of 0
    copies: Copies | None

    def counts(self) -> dict[str, Any]:
        validation = int(self.training["is_validation"].sum())
        return {
            "rows": len(self.training) + len(self.test),
            "fit": len(self.training) - validation,
            "validation": validation,
            "test": len(self.test),
            "without_target": self.without_target,
            "weightless": self.weightless,
            "copies": self.copies and asdict(self.copies),
        }

    def spread_y(self, rows: int) -> np.ndarray:
        """For each of the file's `rows`, with a gap where one is in no part."""
        if rows == len(self.y):
            return self.y.to_numpy()
        y = np.full(rows, np.nan)
        y[self.y.index] = self.y.to_numpy()
        return y

    def table(self) -> pd.DataFrame:
        """The rows of splits.csv."""
        part = np.full(len(self.y), 2, np.int8)
        part[self.training["noise_row"]] = self.training["is_validation"]
        named = pd.Categorical.from_codes(part, ["fit", "validation", "test"])
        return pd.DataFrame({"row": self.y.index, "part": named}, copy=False)


def split(frame: pd.DataFrame, name: str, settings: Columns) -> Parts:
    target, rows = Target.read(frame, name, settings)
    if len(rows) < MIN_ROWS:
        weighted = f" and {'a weight' if target.weight else 'an exposure'} above 0"
        raise InputError(
            f"too few rows: {len(rows)} have a target"
            f"{weighted if target.weight or target.exposure else ''},"
            f" and choosing columns takes {MIN_ROWS}"
        )
    rows, copies = _related(rows, frame, target, settings)
    distinct = (
        rows.iloc[first_rows(rows["copy"].to_numpy())].drop(columns="copy") if copies else rows
    )
    y = distinct["y"].to_numpy()
    _check_outcomes(y, target, MIN_OUTCOME_ROWS, "in the table")
    parts = _divide(structure_of(distinct), settings.split)
    if target.outcomes:
        _check_outcomes(y[parts[0]], target, 2, "among the fit rows")
    fit, validation, test = (_with_copies(part, rows) if copies else part for part in parts)
    return _parts(frame, rows, (fit, validation, test), target, copies, settings)


def unsplit(frame: pd.DataFrame, name: str, settings: Columns) -> Parts:
    """Every row is a training row, however few they are."""
    target, rows = Target.read(frame, name, settings)
    if len(rows) < 2:
        raise InputError(f"too few rows: {names.count(len(rows), 'sample')} to learn from")
    rows, copies = _related(rows, frame, target, settings)
    try:
        fit, validation = structure_of(rows).hold_out(
            settings.split.validation, settings.split.seed
        )
    except LeftOut:
        fit, validation = np.arange(len(rows)), np.arange(0)
    return _parts(frame, rows, (fit, validation, np.arange(0)), target, copies, settings)


def structure_of(rows: pd.DataFrame) -> Structure:
    labels = ("group", "time", "stratum", "copy")
    return Structure(len(rows), *(rows[by].to_numpy() if by in rows else None for by in labels))


def _related(
    rows: pd.DataFrame, frame: pd.DataFrame, target: Target, settings: Columns
) -> tuple[pd.DataFrame, Copies | None]:
    """`rows`, with all that bears on how they may be divided."""
    if settings.split.by:
        rows["group"] = _groups(frame, settings.split.by)[rows.index]
    if settings.split.order:
        rows["time"] = _times(frame, settings.split.order, rows.index)
    if target.outcomes:
        rows["stratum"] = rows["y"].astype(bool)
    if settings.split.independent:
        return rows, None
    table = Excerpt.of(frame, rows.index)
    grouping = names.matching(settings.split.by or [], frame.columns)
    found = find_copies(table, rows["y"].to_numpy(), _compared(frame, target, settings), grouping)
    if found is None:
        return rows, None
    rows["copy"], copies = found
    if "group" in rows:
        rows["group"] = linked(rows["group"].to_numpy(), found[0])
    if "time" in rows:  # a row is known from when it first appears
        rows["time"] = rows.groupby("copy")["time"].transform("min")
    return rows, copies


def _compared(frame: pd.DataFrame, target: Target, settings: Columns) -> list[str]:
    """The columns that a model may draw on, beside the target."""
    offered = set(frame.columns)
    if settings.columns is not None:
        read = (word for entry in settings.derived.items() for word in derived.inputs(*entry))
        offered = set(names.matching([*settings.columns, *settings.keep, *read], offered))
    offered -= set(names.matching(settings.drop, frame.columns))
    offered |= {
        target.weight,
        target.exposure,
        *names.matching(settings.split.by or [], frame.columns),
    }
    return [name for name in frame.columns if name in offered and name != target.name]


def _with_copies(part: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """From positions among the distinct rows, which are their labels, to positions among all."""
    turns = np.full(len(rows), -1)
    turns[part] = np.arange(len(part))
    members = np.flatnonzero((turns := turns[rows["copy"].to_numpy()]) >= 0)
    return members[np.argsort(turns[members], kind="stable")]


def _parts(
    frame: pd.DataFrame,
    rows: pd.DataFrame,
    parts: tuple[np.ndarray, np.ndarray, np.ndarray],
    target: Target,
    copies: Copies | None,
    settings: Columns,
) -> Parts:
    (fit, validation, test), y = parts, rows.pop("y")
    part = np.zeros(len(rows), np.int8)
    part[validation], part[test] = 1, 2
    inside = np.flatnonzero(part < 2)
    places = np.cumsum(part < 2, dtype=np.int32) - 1
    by_turn = np.concatenate([places[fit], places[validation]])
    training = _described(rows, inside, is_validation=part[inside] == 1, by_turn=by_turn)
    if not np.ptp(seen := y.to_numpy()[inside]):
        raise InputError(f"the target {target.name!r} is constant: there is nothing to predict")
    settled = target.facing(seen, settings.positive)
    without = int(frame[target.name].isna().sum())
    return Parts(
        training,
        _described(rows, np.sort(test)),
        settled,
        y if settled == target else 1 - y,
        without,
        len(frame) - without - len(rows),
        copies,
    )


def _described(rows: pd.DataFrame, positions: np.ndarray, **more: np.ndarray) -> pd.DataFrame:
    columns = {name: cells.to_numpy()[positions] for name, cells in rows.items()}
    is_every_row = isinstance(rows.index, pd.RangeIndex) and rows.index[-1] == len(rows) - 1
    index = pd.Index(positions, copy=False) if is_every_row else rows.index[positions]
    return pd.DataFrame(columns | {"noise_row": positions} | more, index, copy=False)


def _check_outcomes(y: np.ndarray, target: Target, needed: int, where: str) -> None:
    for value, outcome in enumerate(target.outcomes or ()):
        if (found := int((y == value).sum())) < needed:
            raise InputError(
                f"too few rows: the target {target.name!r} is {outcome!r} in"
                f" {names.count(found, 'row')} {where}, and each outcome needs {needed}"
            )


def _groups(frame: pd.DataFrame, by: list[str]) -> np.ndarray:
    def folded(cells: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(cells)
        if cells.dtype.kind in "fM":
            return codes
        return np.append(labelled(pd.Series(distinct).map(names.fold)), -1)[codes]

    return joint_labels(folded(frame[key]) for key in names.resolve_all(by, frame, "split.by"))


def _times(frame: pd.DataFrame, order: str, rows: pd.Index) -> np.ndarray:
    cells = frame[names.resolve(order, frame.columns, "split.order")].iloc[rows]
    if cells.isna().any():
        raise InputError(
            f"split.order: {cells.name!r} is empty in data row {cells.isna().idxmax() + 1},"
            " so that row has no place in the order"
        )
    return derived.as_numbers(cells)


def _divide(structure: Structure, settings: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    setting, what = ("by", "groups") if settings.by else ("order", "distinct times")
    refusal = InputError(
        f"split.{setting}: too few {what} to fill each part, or one holds most of the rows"
    )
    try:
        if settings.test:
            training, test = structure.hold_out(settings.test, settings.seed)
        else:
            training, test = np.arange(structure.rows), np.arange(0)
        fit, validation = structure.take(training).hold_out(settings.validation, settings.seed)
    except LeftOut:
        raise refusal from None
    if len(training) < (1 - settings.test) * structure.rows / 2:
        raise refusal
    if len(fit) < MIN_FIT_ROWS or len(validation) < 2:
        raise InputError(
            f"split: too few rows are left, {len(fit)} to fit and {len(validation)} to validate"
        )
    return training[fit], training[validation], test.copy()
