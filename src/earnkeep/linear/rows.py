"""Matrices that may be too tall to hold, and so are read a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

BLOCK_CELLS = 2**21
HELD_CELLS = 2**23


class Levels(NamedTuple):
    """The terms of a matrix that indicate levels, each column's as a run of neighbours."""

    runs: list[range]
    # For some rows, a line a run: the position in it of each row's 1, or its length for none.
    codes: Callable[[slice], np.ndarray]


class LazyRows(Protocol):
    """A matrix that makes its rows on request."""

    @property
    def shape(self) -> tuple[int, int]: ...
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...
    def only(self, columns: np.ndarray | slice, /) -> Self: ...
    def levels(self) -> Levels | None:
        """Its levels, if they are so many that counting them beats multiplying them out."""


type Rows = np.ndarray | LazyRows


@dataclass(frozen=True)
class Mapped:
    """`function` of each block of `source`."""

    source: Rows
    function: Callable[[np.ndarray], np.ndarray]
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape[0], self.width

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.function(self.source[rows])

    def only(self, columns: np.ndarray | slice) -> Self:
        width = len(np.arange(self.width)[columns])
        return type(self)(self, lambda block: block[:, columns], width)

    def levels(self) -> None:
        return None


def row_blocks(X: Rows) -> list[slice]:
    """Blocks that depend on the shape alone, so that sums come out the same on every run."""
    rows, width = X.shape
    height = max(BLOCK_CELLS // (width + 1), 2 * width)
    return [slice(start, start + height) for start in range(0, rows, height)]


def only(X: Rows, columns: np.ndarray | slice) -> Rows:
    return X[:, columns] if isinstance(X, np.ndarray) else X.only(columns)


def held_if_small(X: Rows) -> Rows:
    return X[:] if X.shape[0] * X.shape[1] <= HELD_CELLS else X


def times(X: Rows, weights: np.ndarray) -> np.ndarray:
    """X @ weights."""
    return np.concatenate([X[rows] @ weights for rows in row_blocks(X)])


def products(by_row: np.ndarray, X: Rows) -> np.ndarray:
    """by_row @ X."""
    first, *later = row_blocks(X)
    return sum((by_row[..., rows] @ X[rows] for rows in later), by_row[..., first] @ X[first])
