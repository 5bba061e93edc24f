"""The noise table: standard normal columns, row for row beside the user's."""

from collections.abc import Iterable, Iterator

import numpy as np

lazy from earnkeep.scratch import Scratch

BLOCK_CELLS, BLOCK_ROWS = 2**23, 2**14  # so many rows still fit one page of Parquet


def noise_blocks(rows: int, columns: int, seed: int) -> Iterator[np.ndarray]:
    """One array of shape (rows, columns) from `default_rng(seed)`, a block of rows at a time."""
    generator, height = np.random.default_rng(seed), min(BLOCK_CELLS // max(columns, 1), BLOCK_ROWS)
    for start in range(0, rows, height):
        yield generator.standard_normal((min(height, rows - start), columns))


def noise_lines(blocks: Iterable[np.ndarray], columns: int, rows: np.ndarray) -> list[np.ndarray]:
    """A line for each column, with these of the rows, which rise."""
    lines, start = Scratch().lines(columns, len(rows)), 0
    for block in blocks:
        first, last = np.searchsorted(rows, [start, start + len(block)]).tolist()
        for at, values in enumerate(block[rows[first:last] - start].T):
            lines.write(at, first, values)
        start += len(block)
    return list(lines.values)


def noise_names(count: int, taken: Iterable[str] = ()) -> list[str]:
    """`noise_0`, `noise_1`, …, marked where the user's table has such a name too."""
    plain = [f"noise_{number}" for number in range(count)]
    return plain if set(taken).isdisjoint(plain) else [f"{name} (added)" for name in plain]
