"""A column as its distinct cells, so that each spelling is judged once."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd

from earnkeep.errors import InputError
from earnkeep.reading.layout import Array
from earnkeep.reading.spelling import Cell, as_cell, is_gap, quantity, spell
from earnkeep.scratch import Scratch


class Distinct:
    def __init__(
        self, name: str, column: pd.Series, is_missing: Callable[[Cell], bool], scratch: Scratch
    ) -> None:
        self.name, self._scratch = name, scratch
        self.quantity = cache(quantity)
        # Other objects may be unhashable, and their True equals 1.
        if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
            column = pd.Series([as_cell(value) for value in column], dtype=object)
        codes, spellings = pd.factorize(column.array, use_na_sentinel=False)
        self._codes = scratch.keep(codes.astype(np.int32))
        cells = map(as_cell, spellings.tolist())
        self._cells = ["" if is_missing(cell) else cell for cell in cells]
        self._rows: np.ndarray | None = None
        self._count(codes)
        self._gap_marks = set(filter(is_gap, self.counts))

    def _count(self, codes: np.ndarray) -> None:
        # The number of rows of each cell that is not missing, in order of first appearance.
        self.counts: dict[Cell, int] = {}
        for cell, rows in zip(self._cells, np.bincount(codes).tolist(), strict=False):
            if rows and cell != "":
                self.counts[cell] = self.counts.get(cell, 0) + rows

    def among(self, rows: np.ndarray) -> Self:
        """As if all other rows were empty."""
        part = copy(self)
        part._rows = rows
        part._count(self._codes[rows])
        return part

    def varied(self) -> Self:
        """With enough of its different cells for the rules that count them."""
        return self

    def sample(self) -> list[Cell]:
        """Enough cells, from all over, to show that a long column of text is nothing else."""
        return list(self.counts)[:: 1 + len(self.counts) // 500]

    def filled(self) -> list[Cell]:
        """The cells that would not be gaps among numbers or dates."""
        return [cell for cell in self.counts if cell not in self._gap_marks]

    def rows(self, cells: Iterable[Cell]) -> int:
        return sum(self.counts[cell] for cell in cells)

    def are_most(self, cells: Iterable[Cell]) -> bool:
        return 2 * self.rows(cells) > self.rows(self.filled())

    def are_few(self, cells: Iterable[Cell]) -> bool:
        return self.rows(cells) <= max(2, self.rows(self.counts) / 10)

    def positions(self, cells: Iterable[Cell]) -> np.ndarray:
        wanted = set(cells)
        found = np.flatnonzero(np.array([cell in wanted for cell in self._cells])[self._codes])
        return found if self._rows is None else found[np.isin(found, self._rows, kind="table")]

    def examples(self, cells: Iterable[Cell]) -> list[str]:
        """These cells, or some of them, as the file spells them."""
        return sorted(map(spell, cells))

    def example(self, cell: Cell) -> str:
        return self.examples([cell])[0][:60]

    def spread(self, values: Mapping[Cell, Any], dtype: str) -> Array:
        """The whole column, given the value of each cell. Any other cell is a gap."""
        distinct = pd.Series([values.get(cell) for cell in self._cells], dtype=dtype)
        return (distinct.array if dtype == "str" else distinct.to_numpy()).take(self._codes)

    def refusal(self, cell: Cell, problem: str) -> InputError:
        row, text = self.positions([cell])[0] + 1, self.example(cell)
        return InputError(f"column {self.name!r}, data row {row}: {text!r} {problem}")
