"""Some rows of a table. Their cells are taken a column at a time, so the table is never copied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.data import derived
from earnkeep.data.gap_codes import without_codes
from earnkeep.reading.layout import Array


@dataclass(frozen=True)
class Excerpt:
    whole: Mapping[str, Array]  # each column, with every row
    index: pd.Index  # the positions of the rows, rising
    formed: Mapping[str, np.ndarray] = field(default_factory=dict)  # by formulas, for these rows

    @classmethod
    def of(cls, table: pd.DataFrame, index: pd.Index | None = None) -> Self:
        whole = {
            name: cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array
            for name, cells in table.items()
        }
        return cls(whole, pd.RangeIndex(len(table)) if index is None else index)

    @cached_property
    def columns(self) -> dict[str, None]:
        return dict.fromkeys([*self.whole, *self.formed])

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, name: str) -> pd.Series:
        cells = self.formed[name] if name in self.formed else self._among(self.whole[name])
        return pd.Series(cells, self.index, name=name, copy=False)

    def kind(self, name: str) -> str:
        """NumPy's letter for the type of its cells."""
        return "f" if name in self.formed else self.whole[name].dtype.kind

    def gaps(self, name: str) -> int:
        if name in self.formed:
            return int(np.isnan(self.formed[name]).sum())
        is_gap = pd.isna(self.whole[name])
        return int(self._among(is_gap).sum()) if is_gap.any() else 0

    def take(self, positions: np.ndarray | slice) -> Self:
        formed = {name: cells[positions] for name, cells in self.formed.items()}
        return replace(self, index=self.index[positions], formed=formed)

    def with_derived(
        self, formulas: Mapping[str, str], codes: Mapping[str, Sequence[float]]
    ) -> Self:
        """With a column for each formula, which takes a column's `codes` for gaps."""
        if not formulas:
            return self
        words = [word for entry in formulas.items() for word in derived.inputs(*entry)]
        read = pd.DataFrame(index=self.index)
        for name in filter(None, (names.find(word, self.whole) for word in words)):
            read[name] = self[name]
        found = derived.with_derived(without_codes(read, codes), formulas, self.whole)
        return replace(self, formed={name: found[name].to_numpy() for name in formulas})

    def _among(self, cells: Array) -> Array:
        if len(cells) == len(self):
            return cells
        if isinstance(cells, np.ndarray):
            return cells.take(self._rows)
        is_among = np.zeros(len(cells), bool)  # to take by position, Arrow would copy all the text
        is_among[self._rows] = True
        return cells[is_among]

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.index.to_numpy()
