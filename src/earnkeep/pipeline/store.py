"""Tall tables on disk, moved a few columns or rows at a time so that each is held once.

The training rows and the test rows are kept as encoded numbers, a line for each column. The studies
map those, their layouts and the noise table into memory: a job pays only for what it touches.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy from pyarrow.parquet import ParquetWriter, read_metadata

from earnkeep.data.noise import noise_names
from earnkeep.pipeline.files import atomic

ROW = "row"
DENSE_ROWS = 2000
PAGE_HEADER_BYTES = 32  # one takes about 20, so a second page would show


def write_layout(path: str, layout: pd.DataFrame) -> None:
    columns = {ROW: layout.index, **layout}
    table = pa.table({name: cells.to_numpy() for name, cells in columns.items()})
    with atomic(path) as partial, pa.ipc.new_file(os.fspath(partial), table.schema) as file:
        file.write_table(table)


def map_layout(path: str) -> pd.DataFrame:
    table = pa.ipc.open_file(pa.memory_map(path)).read_all()
    columns = {name: table[name].to_numpy() for name in table.column_names}
    return pd.DataFrame(columns, pd.Index(columns.pop(ROW), copy=False), copy=False)


def write_noise(path: str, blocks: Iterable[np.ndarray]) -> None:
    """Each block is a row group, in which each column is one page with no gaps: see `map_noise`."""

    def column(line: np.ndarray) -> pa.Array:  # `pa.array` would import pandas, for half the job
        return pa.Array.from_buffers(pa.float64(), len(line), [None, pa.py_buffer(line)])

    def table(block: np.ndarray) -> pa.Table:
        fields = [pa.field(name, pa.float64(), False) for name in noise_names(block.shape[1])]
        return pa.Table.from_arrays(list(map(column, block.T.copy())), schema=pa.schema(fields))

    _write_parquet(path, map(table, blocks))


def map_noise(path: str, rows: np.ndarray) -> list[MappedLine]:
    """Each column, for these rows. Such a page is a short header, and then the bare numbers."""
    stored, content = read_metadata(path), pa.memory_map(path).read_buffer()
    from_any_byte = np.ndarray((content.size - 7,), "<f8", content, strides=(1,))
    origins, first = np.empty((stored.num_columns, stored.num_row_groups), np.int64), 0
    for at, group in enumerate(map(stored.row_group, range(stored.num_row_groups))):
        for line, chunk in zip(origins, map(group.column, range(len(origins))), strict=True):
            header = chunk.total_compressed_size - 8 * group.num_rows
            if not 0 < header <= PAGE_HEADER_BYTES:
                raise ValueError(f"{path} is not as `write_noise` leaves it")
            line[at] = chunk.data_page_offset + header - 8 * first
        first += group.num_rows
    height = stored.row_group(0).num_rows if len(origins) else 1
    return [MappedLine(from_any_byte, line, height, rows) for line in origins]


class MappedLine(NamedTuple):
    """A column of a Parquet file, of which only the cells that are taken are read."""

    from_any_byte: np.ndarray  # the number that starts at each byte of the file
    origins: np.ndarray  # for each row group, the byte at which row 0 would start
    height: int  # of a row group
    rows: np.ndarray

    def take(self, rows: np.ndarray, /, *, out: Any = None, mode: Any = None) -> np.ndarray:
        stored = self.rows.take(rows)
        if len(rows) >= DENSE_ROWS and np.ptp(stored) < 8 * len(rows):
            low = stored.min()
            return self._stretch(low, stored.max() + 1).take(stored - low, out=out, mode="wrap")
        places = self.origins.take(stored // self.height)
        places += 8 * stored
        return np.positive(self.from_any_byte[places], out=out)

    def _stretch(self, start: int, stop: int) -> np.ndarray:
        """To copy neighbouring rows is far quicker than to pick out each."""
        cuts = [start, *range((start // self.height + 1) * self.height, stop, self.height), stop]
        ends = (self.origins[a // self.height] + 8 * np.array([a, b]) for a, b in pairwise(cuts))
        return np.concatenate([self.from_any_byte[first:last:8] for first, last in ends])


def write_lines(path: str, lines: Iterable[Sequence[float] | np.ndarray]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        for line in lines:
            file.write(np.ascontiguousarray(line, dtype="<f8").data)


def map_lines(path: str, length: int) -> np.ndarray:
    return np.frombuffer(pa.memory_map(path).read_buffer(), dtype="<f8").reshape(-1, length)


def _write_parquet(path: str, blocks: Iterator[pa.Table]) -> None:
    block = next(blocks)
    # Measured values do not compress, and trying costs more than writing them.
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with atomic(path) as partial, ParquetWriter(partial, block.schema, **options) as writer:
        writer.write_table(block)
        for block in blocks:
            writer.write_table(block)
