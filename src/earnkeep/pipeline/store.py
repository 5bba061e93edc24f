"""Tall tables in Parquet, moved a few columns or rows at a time so that each is held once."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from earnkeep.pipeline.files import atomic
from earnkeep.table.noise import noise_names

BLOCK_CELLS = 2**24


def write_rows(path: str, frame: pd.DataFrame, rows: np.ndarray) -> None:
    height = max(BLOCK_CELLS // frame.shape[1], 1)
    columns = {name: cells.array for name, cells in frame.items()}
    blocks = np.array_split(rows, max(len(rows) // height, 1))
    _write(
        path,
        (
            pa.table({name: pa.array(cells.take(at)) for name, cells in columns.items()})
            for at in blocks
        ),
    )


def write_noise(path: str, blocks: Iterable[np.ndarray]) -> None:
    _write(path, (pa.table(dict(zip(noise_names(b.shape[1]), b.T, strict=True))) for b in blocks))


def read_rows(
    path: str,
    index: pd.Index,
    wanted: Collection[str] | None = None,
    rows: np.ndarray | None = None,
) -> pd.DataFrame:
    """The `wanted` columns at `rows` (by default all of each), labelled with `index`."""
    columns = {
        name: cells.to_pandas().array if cells.type != pa.float64() else cells.to_numpy()
        for name, cells in _columns(path, wanted, rows)
    }
    return pd.DataFrame(columns, index=index, copy=False)


def read_noise(path: str, rows: np.ndarray) -> list[np.ndarray]:
    return [cells.to_numpy() for _, cells in _columns(path, None, rows)]


def _write(path: str, blocks: Iterator[pa.Table]) -> None:
    first = next(blocks)
    # Measured values do not compress, and trying costs more than writing them.
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with atomic(path) as partial, pq.ParquetWriter(partial, first.schema, **options) as writer:
        writer.write_table(first)
        del first
        for block in blocks:
            writer.write_table(block)


def _columns(
    path: str, wanted: Collection[str] | None, rows: np.ndarray | None
) -> Iterator[tuple[str, pa.ChunkedArray]]:
    with pq.ParquetFile(Path(path)) as file:
        # By position: a name with a dot in it would be taken for a nested field.
        for position, name in enumerate(file.schema_arrow.names):
            if wanted is None or name in wanted:
                cells = file.reader.read_column(position)
                yield name, cells if rows is None else cells.take(rows)
