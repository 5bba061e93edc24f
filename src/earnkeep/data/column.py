"""A column's kind, and its cells as one float each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.data.derived import as_numbers

UNSEEN = -1.0  # the code of a level that the training rows lack; a gap is NaN
ANSWERS = dict.fromkeys(["yes", "y", "true", "t", "1"], "yes") | dict.fromkeys(
    ["no", "n", "false", "f", "0"], "no"
)


class Kind(StrEnum):
    NUMERIC = "numeric"
    DATE = "date"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"
    YES_NO = "yes/no"
    NOISE = "noise"
    IDENTIFIER = "identifier"
    TEXT = "text"
    CONSTANT = "constant"
    EMPTY = "empty"
    DROPPED = "dropped"


NUMBERS = {Kind.NUMERIC, Kind.DATE, Kind.NOISE}
CATEGORIES = {Kind.NOMINAL, Kind.YES_NO}
USABLE = NUMBERS | CATEGORIES | {Kind.ORDINAL}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    match_case: bool = False
    gap_codes: tuple[float, ...] = ()  # numbers, such as -999, that stand for a gap

    def __post_init__(self) -> None:
        # JSON gives a string and a list.
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "levels", tuple(self.levels))
        object.__setattr__(self, "gap_codes", tuple(self.gap_codes))

    def encode(self, cells: pd.Series) -> np.ndarray:
        """Numbers as they are, dates as days, and levels as their positions in `levels`."""
        if self.kind in NUMBERS:
            values = as_numbers(cells)
            if not self.gap_codes:
                return values
            return np.where(np.isin(values, self.gap_codes), np.nan, values)
        positions = {self.key(level): position for position, level in enumerate(self.levels)}
        codes, distinct = pd.factorize(cells.array)
        # A spreadsheet may have respelled a level that looks like a number: 2.0 as 2.
        keys = list(map(self.key, labels(distinct.tolist())))
        alike = {_number(key): position for key, position in reversed(positions.items())}
        lookup = [positions.get(key, alike.get(_number(key), UNSEEN)) for key in keys]
        return np.array([*lookup, np.nan])[codes]

    def key(self, label: str) -> str:
        """What two spellings of one level have in common."""
        key = label if self.match_case else names.fold(label).removesuffix(".")
        # A file whose codes are all digits gives numbers, so "07" may come back as 7.
        key = key.lstrip("0") or "0" if key.isdigit() else key
        return ANSWERS.get(key, key) if self.kind is Kind.YES_NO else key


def _number(key: str) -> Decimal | str:
    """To the digits of a float32, unless it is whole."""
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+|,[0-9]{1,2})?", key):
        return key
    number = Decimal(key.replace(",", "."))
    return number if number == int(number) or len(key) > 30 else Decimal(str(np.float32(number)))


def _digits(value: float) -> str:
    """A float32 of 0.1 is 0.100000001490116 once it is a float64."""
    is_narrow = abs(value) < 1e4 and float(np.float32(value)) == value and len(repr(value)) > 16
    return str(np.float32(value)) if is_narrow else f"{value:.15g}"


def labels(values: Iterable[object]) -> list[str]:
    """Cells as the names of levels: 20.0 is "20"."""
    return [
        _digits(float(value)) if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
        for value in values
    ]
