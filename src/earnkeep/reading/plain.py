"""The fast way with numbers: many columns at once, where no cell needs a second look."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from earnkeep.config import Read
from earnkeep.reading.spelling import MAYBE_WHOLE, PLAIN_NUMBER, SURELY_WHOLE

_POWERS = 10.0 ** np.arange(16)


def exact_floats(column: pd.Series, read: Read) -> np.ndarray | None:
    """The values of a column of plain numbers, unless one needs a closer look."""
    if column.dtype.kind not in "fiu":
        if column.dtype != "str" or not len(column) or is_worded(column.array[0], read):
            return None
        return plain_numbers([pa.chunked_array(column).combine_chunks()], read)[0]
    if column.dtype == np.float64:
        return None if np.isinf(numbers := column.to_numpy()).any() else numbers
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    too_large = np.inf if column.dtype.kind == "f" else 2**53
    return None if (np.abs(numbers) >= too_large).any() else numbers


def is_worded(cell: object, read: Read) -> bool:
    """Whether this one cell shows that its column is not all plain numbers."""
    is_filled = isinstance(cell, str) and cell not in ("", *read.missing)
    return is_filled and not PLAIN_NUMBER.fullmatch(str(cell))


def is_fraction(cell: str, read: Read) -> bool:
    """Whether this one cell shows that points in its column are decimal, and zeros no padding."""
    is_number = read.decimal != "," and cell not in read.missing and PLAIN_NUMBER.fullmatch(cell)
    return bool(is_number) and not re.match(MAYBE_WHOLE, cell)


def plain_numbers(columns: list[pa.Array], read: Read) -> list[np.ndarray | None]:
    """For each column of text, its values if it holds only plain numbers and gaps."""
    if not columns:
        return []
    shape = len(columns), len(columns[0])
    cells = _without_markers(pa.concat_arrays(columns), read)
    try:
        values = _grid(cells.cast(pa.float64()), shape)
    except pa.ArrowInvalid:
        half = len(columns) // 2
        if half == 0:
            return [None]
        return plain_numbers(columns[:half], read) + plain_numbers(columns[half:], read)

    is_plain = (np.isfinite(values) | _grid(cells.is_null(), shape)).all(axis=1)
    # Patterns are slow, and a first cell such as 0.25 shows that a column needs none.
    firsts = cells.take(np.arange(0, len(cells), shape[1])).to_pylist()
    unsure = [i for i, cell in enumerate(firsts) if not cell or re.match(MAYBE_WHOLE, cell)]
    lengths = _grid(pc.binary_length(cells).fill_null(0), shape) if unsure else values
    if read.decimal == ",":
        is_plain &= _all_match(cells, SURELY_WHOLE, shape[1])
    elif unsure := [i for i in unsure if not _are_bare_digits(values[i], lengths[i])]:
        cells = pa.concat_arrays([cells.slice(i * shape[1], shape[1]) for i in unsure])
        is_whole = _all_match(cells, SURELY_WHOLE, shape[1])
        if not is_whole.all():
            is_plain[unsure] &= is_whole | ~_all_match(cells, MAYBE_WHOLE, shape[1])
    return [column if plain else None for column, plain in zip(values, is_plain, strict=True)]


def _are_bare_digits(values: np.ndarray, lengths: np.ndarray) -> bool:
    """Whether each cell is a small whole number, too short for any padding or point."""
    sizes = np.fmax(np.abs(values), 1)  # a gap has length 0
    if not sizes.max() < 1e14 or (np.floor(sizes) != sizes).any():
        return False
    return bool((_POWERS.take(lengths - (values < 0) - 1, mode="clip") <= sizes).all())


def _without_markers(cells: pa.Array, read: Read) -> pa.Array:
    markers = ["", *read.missing]
    # Lengths are cheap to compare, and most numbers are longer than any marker.
    is_short = pc.less_equal(pc.binary_length(cells), max(len(m.encode()) for m in markers))
    if not pc.any(pc.is_in(cells.filter(is_short), pa.array(markers))).as_py():
        return cells
    return pc.if_else(pc.is_in(cells, pa.array(markers)), None, cells)


def _all_match(cells: pa.Array, pattern: str, rows: int) -> np.ndarray:
    matches = pc.match_substring_regex(cells, pattern).fill_null(True)
    return np.asarray(_grid(matches, (-1, rows)).all(axis=1))


def _grid(cells: pa.Array, shape: tuple[int, int]) -> np.ndarray:
    return cells.to_numpy(zero_copy_only=False).reshape(shape)
