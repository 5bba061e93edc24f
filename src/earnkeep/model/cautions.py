"""What a model saw of each column, and the new rows that it therefore knows too little about."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from earnkeep.data.column import CATEGORIES, Column, Kind

FAR = 0.5  # of the fitted range, beyond either end


class Caution(NamedTuple):
    kind: Literal["gap", "rare_level", "unseen_level", "far_out", "impossible"]
    rows: np.ndarray
    note: str  # empty if the model is at ease


@dataclass(frozen=True)
class Input:
    column: Column
    knows_gaps: bool = False
    extent: tuple[float, float] | None = None  # of a number, without its wild values
    common: tuple[int, ...] = ()  # the levels that are not rare

    def usable(self, values: np.ndarray) -> np.ndarray:
        """An unknown grade says no more than a gap."""
        return np.where(values < 0, np.nan, values) if self.column.kind is Kind.ORDINAL else values

    def cautions(self, values: np.ndarray) -> Iterator[Caution]:
        name, kind = self.column.name, self.column.kind
        if kind in CATEGORIES:
            rare = ~np.isin(values, self.common) & (values >= 0)
            yield Caution("rare_level", rare, f"{name} has a rare level")
        if self.column.levels:
            yield Caution("unseen_level", values < 0, f"{name} has an unseen level")
        yield Caution("gap", np.isnan(values), "" if self.knows_gaps else f"{name} is missing")
        if self.extent and kind in (Kind.NUMERIC, Kind.DATE):
            low, high = self.extent
            far = (values < low - FAR * (high - low)) | (values > high + FAR * (high - low))
            extent = "dates" if kind is Kind.DATE else f"range, {low:.6g} to {high:.6g}"
            yield Caution("far_out", far, f"{name} is far outside the fitted {extent}")
