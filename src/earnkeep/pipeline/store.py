"""Tall tables on disk, moved a few columns or rows at a time so that each is held once.

Cells are kept in Parquet. The training rows are also kept as encoded numbers, a line for each
column, which the studies map into memory: a job then pays only for the rows that it touches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from earnkeep.data.noise import noise_names
from earnkeep.pipeline.files import atomic

if TYPE_CHECKING:
    import pandas as pd

BLOCK_CELLS = 2**24


def write_rows(path: str, frame: pd.DataFrame, rows: np.ndarray) -> None:
    columns = {name: cells.array for name, cells in frame.items()}
    blocks = np.array_split(rows, max(len(rows) * frame.shape[1] // BLOCK_CELLS, 1))
    tables = ({name: pa.array(cells.take(at)) for name, cells in columns.items()} for at in blocks)
    _write_parquet(path, map(pa.table, tables))


def write_noise(path: str, blocks: Iterable[np.ndarray]) -> None:
    def column(line: np.ndarray) -> pa.Array:  # `pa.array` would import pandas, for half the job
        return pa.Array.from_buffers(pa.float64(), len(line), [None, pa.py_buffer(line)])

    lines = (list(map(column, block.T.copy())) for block in blocks)
    _write_parquet(path, (pa.Table.from_arrays(each, noise_names(len(each))) for each in lines))


def read_rows(path: str, index: pd.Index, rows: np.ndarray | None = None) -> pd.DataFrame:
    """The table, or its `rows`, labelled with `index`."""
    import pandas as pd

    columns = {
        name: cells.to_numpy() if cells.type == pa.float64() else cells.to_pandas().array
        for name, cells in read_columns(path, rows)
    }
    return pd.DataFrame(columns, index=index, copy=False)


def read_columns(path: str, rows: np.ndarray | None) -> Iterator[tuple[str, pa.ChunkedArray]]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        # By position: a name with a dot in it would be taken for a nested field.
        for position, name in enumerate(file.schema_arrow.names):
            cells = file.reader.read_column(position)
            yield name, cells if rows is None else cells.take(rows)


def write_lines(path: str, lines: Iterable[Sequence[float] | np.ndarray]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        for line in lines:
            file.write(np.ascontiguousarray(line, dtype="<f8").data)


def map_lines(path: str, length: int) -> np.ndarray:
    buffer = pa.memory_map(path).read_buffer()
    return np.frombuffer(buffer, dtype="<f8").reshape(-1, length)


def _write_parquet(path: str, blocks: Iterator[pa.Table]) -> None:
    from pyarrow.parquet import ParquetWriter

    block = next(blocks)
    # Measured values do not compress, and trying costs more than writing them.
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with atomic(path) as partial, ParquetWriter(partial, block.schema, **options) as writer:
        writer.write_table(block)
        for block in blocks:
            writer.write_table(block)
