"""A column as its distinct cells, so that each spelling is judged once."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from earnkeep.errors import InputError
from earnkeep.reading.layout import Column
from earnkeep.reading.spelling import Cell, as_cell, spell


class Distinct:
    def __init__(self, name: str, column: pd.Series, missing: Collection[str]) -> None:
        self.name = name
        if not isinstance(column.dtype, pd.StringDtype):
            column = pd.Series([as_cell(value) for value in column], dtype=object)
        self._codes, spellings = pd.factorize(column, use_na_sentinel=False)
        self._cells = [as_cell(spelling) for spelling in spellings.tolist()]
        # The number of rows of each cell that is not missing, in order of first appearance.
        self.counts: dict[Cell, int] = {}
        for cell, rows in zip(self._cells, np.bincount(self._codes).tolist(), strict=True):
            if cell != "" and spell(cell) not in missing:
                self.counts[cell] = self.counts.get(cell, 0) + rows

    def sample(self) -> list[Cell]:
        """Enough cells, from all over, to show that a long column of text is nothing else."""
        return list(self.counts)[:: 1 + len(self.counts) // 500]

    def rows(self, cells: Iterable[Cell]) -> int:
        return sum(self.counts[cell] for cell in cells)

    def spread(self, values: Mapping[Cell, Any], dtype: str) -> Column:
        """The whole column, given the value of each cell. Any other cell is a gap."""
        distinct = pd.Series([values.get(cell) for cell in self._cells], dtype=dtype)
        return distinct.array.take(self._codes)

    def refusal(self, cell: Cell, problem: str) -> InputError:
        row = int(np.argmax(self._codes == self._cells.index(cell)))
        return refusal(self.name, row, cell, problem)

    def odd_cell(self, cell: Cell, kind: str) -> InputError:
        problem = (
            f"is not a {kind}, unlike most of the column. Correct it, add it to `read.missing` "
            "if it marks a gap, or list the column under `nominal` or `drop`."
        )
        if cell == self._cells[0]:
            problem += " If that row is the header, set `read.header_row`; delete a row of units."
        return self.refusal(cell, problem)


def refusal(column: str, row: int, cell: Cell, problem: str) -> InputError:
    return InputError(f"column {column!r}, data row {row + 1}: {spell(cell)[:60]!r} {problem}")
