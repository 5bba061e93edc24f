"""What the reader did that the answer must tell, as data."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, TypedDict

import numpy as np

MOST_ROWS = 100
MOST_CELLS = 3

RemarkKind = Literal[
    "odd_cells",  # not what the rest of their column holds
    "gap_marks",  # such as ? among numbers
    "limits",  # such as <43
    "flags",  # such as the p in 50.3 p
    "short_years",  # of two digits
    "summary_rows",  # totals and averages
    "repeated_header",
    "row_names",  # the header is one name short
    "encoding",  # a guess, which `read.encoding` overrules
]


class Remark(TypedDict):
    kind: RemarkKind
    column: str | None
    count: int  # of rows
    rows: list[int]  # the first of them, as splits.csv numbers them
    cells: list[str]  # a few, as the file spells them
    became: str  # a phrase that ends "these were read as"


def remark(
    kind: RemarkKind,
    column: str | None,
    rows: Sequence[int] | np.ndarray,
    cells: Iterable[str],
    became: str,
) -> Remark:
    return Remark(
        kind=kind,
        column=column,
        count=len(rows),
        rows=[int(row) for row in rows[:MOST_ROWS]],
        cells=[cell[:60] for cell in islice(cells, MOST_CELLS)],
        became=became,
    )
