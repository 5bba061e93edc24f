"""What is predicted: its family, what its 0 and 1 stand for, and the columns that go with it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Columns
from earnkeep.data.column import ANSWERS, labels
from earnkeep.data.derived import as_numbers
from earnkeep.errors import InputError


@dataclass(frozen=True)
class Target:
    name: str
    family: str = "normal"
    outcomes: list[str] | None = None  # of a yes/no target: the levels that 0 and 1 stand for
    weight: str | None = None
    exposure: str | None = None

    @classmethod
    def read(cls, frame: pd.DataFrame, name: str, settings: Columns) -> tuple[Self, pd.DataFrame]:
        """The target, and `y`, `weight` and `exposure` for the rows that have something to tell.

        Which of two outcomes is 1 is not settled until `facing` has seen the training rows.
        """
        name = names.resolve(name, frame.columns, "target")
        cells = frame[name].dropna() if frame[name].hasnans else frame[name]
        beside = {
            role: names.resolve(column, frame.columns, role)
            for role, column in (("weight", settings.weight), ("exposure", settings.exposure))
            if column is not None
        }
        rows = pd.DataFrame(index=cells.index)
        for role, column in beside.items():
            if column == name:
                raise InputError(f"{role}: {name!r} is the target")
            rows[role] = _amounts(frame[column].iloc[rows.index], role)
        if "weight" in rows and not (has_weight := rows["weight"].to_numpy() > 0).all():
            rows, cells = rows[has_weight], cells[has_weight]

        y, outcomes = _as_numbers(cells, settings)
        rows["y"] = pd.Series(y, rows.index, copy=False)
        family = settings.family or (
            "count" if settings.exposure else "binary" if outcomes else "normal"
        )
        _check_family(rows["y"].rename(name), family, settings)
        if "exposure" in rows:
            rows = _exposed(rows, name)
        return cls(name, family, outcomes, **beside), rows

    def facing(self, training: np.ndarray, positive: str | None) -> Self:
        """With the outcome to predict last: `positive`, or the affirmative, or the rarer."""
        if self.outcomes is None:
            return self
        keys = [_key(outcome) for outcome in self.outcomes]
        if positive is not None:
            if (wanted := positive) not in self.outcomes:
                wanted = dict(zip(keys, self.outcomes, strict=True)).get(_key(positive), positive)
            if wanted not in self.outcomes:
                raise InputError(
                    f"positive: the target {self.name!r} holds {self.outcomes[0]!r} and"
                    f" {self.outcomes[1]!r}, not {positive!r}"
                )
            is_reversed = wanted == self.outcomes[0]
        elif set(keys) == {"yes", "no"} or {"yes", "true"} & set(map(names.fold, self.outcomes)):
            is_reversed = keys[0] == "yes"
        else:
            are_numbers = pd.to_numeric(pd.Series(self.outcomes), errors="coerce").notna().all()
            is_reversed = not are_numbers and training.mean() > 0.5
        return replace(self, outcomes=self.outcomes[::-1]) if is_reversed else self


def _key(label: str) -> str:
    """What the spellings of one outcome have in common."""
    try:
        key = labels([float(label)])[0]
    except ValueError:
        key = names.fold(label)
    return ANSWERS.get(key, key)


def _amounts(cells: pd.Series, role: str) -> np.ndarray:
    if cells.dtype.kind == "M":
        raise InputError(f"{role}: {cells.name!r} holds dates, not amounts")
    values = as_numbers(cells)
    if (faulty := cells[~(np.isfinite(values) & (values >= 0))]).size:
        found = "is empty" if pd.isna(faulty.iloc[0]) else f"holds {labels(faulty[:1])[0]}"
        others = f" (and {names.count(len(faulty) - 1, 'more row')})" if len(faulty) > 1 else ""
        raise InputError(
            f"{role}: data row {faulty.index[0] + 1} of {cells.name!r} {found}{others}."
            f" Each row with a target needs its {role}, a number that is not negative."
        )
    return values


def _as_numbers(cells: pd.Series, settings: Columns) -> tuple[np.ndarray, list[str] | None]:
    """Numbers as they are or, with their two outcomes, as 0 and 1."""
    if cells.dtype.kind == "M":
        raise InputError(f"the target {cells.name!r} holds dates. It should hold numbers.")
    may_be_binary = settings.family == "binary" or not (settings.family or settings.exposure)
    if cells.dtype.kind in "fiu":
        y = cells.to_numpy(float)
        first = pd.unique(y[:1000])  # which is enough to show that most are not two values
        is_open = settings.family == "binary" or (may_be_binary and len(first) <= 2)
        distinct = np.sort(pd.unique(y)) if is_open else first
        if settings.family == "binary" and len(distinct) > 2:
            raise InputError(
                f"family: binary needs two values, but the target {cells.name!r} holds"
                f" {len(distinct):,}: {names.in_words(labels(distinct))}"
            )
        if may_be_binary and len(distinct) == 2:
            return (y == distinct[1]).astype(float), labels(distinct)
        return y, None

    codes, distinct = pd.factorize(cells)
    spellings = labels(distinct)
    keys = spellings if settings.match_case else [_key(spelling) for spelling in spellings]
    usual: dict[str, str] = {}
    for _, spelling, key in sorted(zip(-np.bincount(codes), spellings, keys, strict=True)):
        usual.setdefault(key, spelling)
    if len(usual) > 2:
        raise InputError(
            f"the target {cells.name!r} holds text with {len(usual):,} different values:"
            f" {names.in_words(map(repr, usual.values()))}. It should hold numbers, or just two"
            " values, such as yes and no. List any that stand for a gap under `read.missing`."
        )
    if not may_be_binary:
        setting = f"family: {settings.family}" if settings.family else "exposure"
        raise InputError(
            f"the target {cells.name!r} holds text ({names.in_words(map(repr, usual.values()))}),"
            f" but `{setting}` needs numbers"
        )
    order = sorted(usual)
    y = np.array([order.index(key) for key in keys], float)[codes]
    return y, [usual[key] for key in order] if len(order) == 2 else None


def _check_family(y: pd.Series, family: str, settings: Columns) -> None:
    if y.min() == y.max():
        return  # refused as constant, which says more
    for setting, is_set, needed in (
        ("transform: log", settings.transform == "log", "normal"),
        ("exposure", settings.exposure is not None, "count"),
        ("positive", settings.positive is not None, "binary"),
    ):
        if is_set and family != needed:
            raise InputError(
                f"`{setting}` goes only with `family: {needed}`,"
                f" and the family of the target {y.name!r} is {family}"
            )
    if settings.transform == "log":
        _refuse_any(y[y <= 0], "transform: log needs a positive target")
    if family == "count":
        _refuse_any(y[y < 0], "a count cannot be negative")


def _exposed(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """A count of 0 under no exposure tells nothing, and any other is impossible."""
    unexposed = rows["y"][rows["exposure"] == 0].rename(name)
    _refuse_any(unexposed[unexposed > 0], "exposure: where it is 0 the count must be 0")
    return rows[rows["exposure"].to_numpy() > 0] if len(unexposed) else rows


def _refuse_any(faulty: pd.Series, rule: str) -> None:
    if faulty.size:
        raise InputError(
            f"{rule}, but data row {faulty.index[0] + 1} of {faulty.name!r}"
            f" holds {faulty.iloc[0]:g}"
        )
