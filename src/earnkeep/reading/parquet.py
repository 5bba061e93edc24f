"""A Parquet file, or a folder of parts as one table."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from earnkeep.errors import InputError
from earnkeep.reading import layout, limits
from earnkeep.scratch import Scratch
from earnkeep.table_files import files_of

NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
CELLS_AT_ONCE, BLOCK_CELLS = 2**23, 2**20


class _Part(NamedTuple):
    path: Path
    metadata: FileMetaData
    stored: dict[str, int]  # each column's position in the file
    by_folders: dict[str, pa.Scalar]  # a folder `year=2024` gives each of its rows that cell
    categories: list[str]  # Parquet itself keeps only categories of text

    @property
    def names(self) -> list[str]:
        return list(self.by_folders | self.stored)

    def repeated(self, name: str, rows: int) -> pa.ChunkedArray:
        return pa.chunked_array([pa.repeat(self.by_folders[name], rows)])


def read_parquet(path: Path, scratch: Scratch) -> pd.DataFrame:
    """A few columns at a time, or one, so that the table is never in memory as a whole."""
    parts = _parts(path)
    rows, names = sum(part.metadata.num_rows for part in parts), parts[0].names
    categories = {name for part in parts for name in part.categories}
    columns, step = {}, max(CELLS_AT_ONCE // rows, 1)
    for some in (names[start : start + step] for start in range(0, len(names), step)):
        pieces = [_columns(part, some) for part in parts]
        for name in some:
            cells = _joined(name, [piece.pop(name) for piece in pieces])
            columns[name] = scratch.keep(_typed(cells, name in categories))
    return layout.frame_of(columns, rows)


def parquet_blocks(path: Path) -> Iterator[pd.DataFrame]:
    """The cells as they are stored, some rows at a time."""
    parts = _parts(path)
    names = parts[0].names
    for part in parts:
        with _opened(part.path, part.metadata) as file:
            for batch in file.iter_batches(1000 + BLOCK_CELLS // len(names)):
                found = {name: part.repeated(name, len(batch)) for name in part.by_folders}
                found |= {name: batch.column(at) for name, at in part.stored.items()}
                columns = {n: found[n].to_pandas(integer_object_nulls=True).array for n in names}
                yield layout.frame_of(columns, len(batch))


@contextmanager
def _opened(path: Path, metadata: FileMetaData | None = None) -> Iterator[ParquetFile]:
    with pa.OSFile(bytes(path)) as source:
        yield ParquetFile(source, metadata=metadata, coerce_int96_timestamp_unit="us")


def _parts(table: Path) -> list[_Part]:
    """Checked against one another and the limits before any cell is read."""
    if not (parts := [_part(path, table) for path in files_of(table)]):
        raise InputError("it is a folder with no Parquet file in it. Name the table's file.")
    for part in parts:
        if odd := set(part.names) ^ set(parts[0].names):
            raise InputError(
                f"of the parts {parts[0].path.name} and {part.path.name}, only one has the column"
                f" {min(odd)!r}. Every part should have the same columns."
            )
    groups = [p.metadata.row_group(at) for p in parts for at in range(p.metadata.num_row_groups)]
    limits.IN_BLOCKS.check_shape(
        rows := sum(group.num_rows for group in groups), len(parts[0].names)
    )
    limits.IN_BLOCKS.check_bytes(sum(group.total_byte_size for group in groups))
    if rows == 0:
        raise InputError(layout.NO_ROWS)
    return parts


def _part(path: Path, table: Path) -> _Part:
    with _opened(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
    # pandas stores a nameless index under a name of its own making.
    names = layout.column_names("" if f.startswith("__index_level_") else f for f in schema.names)
    pairs = (map(unquote, folder.split("=", 1)) for folder in path.relative_to(table).parent.parts)
    about = (schema.pandas_metadata or {}).get("columns", [])
    return _Part(
        path,
        metadata,
        {name: at for at, name in enumerate(names)},
        {name: pa.scalar(None if cell == NO_VALUE else cell, "string") for name, cell in pairs},
        [column["field_name"] for column in about if column["pandas_type"] == "categorical"],
    )


def _columns(part: _Part, names: list[str]) -> dict[str, pa.ChunkedArray]:
    with _opened(part.path, part.metadata) as file:
        return {
            name: file.reader.read_column(part.stored[name])
            if name in part.stored
            else part.repeated(name, part.metadata.num_rows)
            for name in names
        }


def _joined(name: str, pieces: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One part may hold whole numbers, or nothing but gaps, where another has fractions."""
    tables = [pa.table([piece], [name]) for piece in pieces]
    try:
        return pa.concat_tables(tables, promote_options="permissive").column(0)
    except pa.ArrowTypeError, pa.ArrowInvalid:
        kinds = " and as ".join(dict.fromkeys(str(piece.type) for piece in pieces))
        raise InputError(f"its parts store the column {name!r} as {kinds}.") from None


def _typed(cells: pa.ChunkedArray, is_category: bool) -> layout.Array:
    """Where it can, in a type for which pandas makes no Python object of each cell."""
    if pa.types.is_decimal(cells.type) or pa.types.is_boolean(cells.type):
        is_number, cells = pa.types.is_decimal(cells.type), cells.cast(pa.string())
        cells = cells.cast(pa.float64()) if is_number else cells
    if pa.types.is_integer(cells.type) and not is_category:
        with suppress(pa.ArrowInvalid):  # a key with too many digits
            cells = cells.cast(pa.float64())
    column = cells.to_pandas(integer_object_nulls=True, date_as_object=False)
    if is_category:
        return pd.Categorical(column)
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
