"""A Parquet file, or a folder of parts as one table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from earnkeep.errors import InputError
from earnkeep.reading import layout, limits
from earnkeep.table_files import files_of

NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path) -> pd.DataFrame:
    if not (parts := files_of(path)):
        raise InputError("it is a folder with no Parquet file in it. Name the table's file.")
    rows = _rows(parts)
    pieces: dict[str, list[pa.ChunkedArray]] = {}
    categories: set[str] = set()
    for part in parts:
        with _opened(part) as file:
            found = _named_by_folders(part.relative_to(path), file.metadata.num_rows)
            found |= _columns(file)
            categories.update(_categories(file))
        if pieces and (odd := found.keys() ^ pieces.keys()):
            raise InputError(
                f"of the parts {parts[0].name} and {part.name}, only one has the column"
                f" {min(odd)!r}. Every part should have the same columns."
            )
        for name in list(found):
            pieces.setdefault(name, []).append(found.pop(name))
    columns = {name: _joined(name, pieces.pop(name)) for name in list(pieces)}
    columns |= {name: pd.Categorical(columns[name]) for name in categories & columns.keys()}
    return layout.frame_of(columns, rows)


@contextmanager
def _opened(path: Path) -> Iterator[ParquetFile]:
    with pa.OSFile(bytes(path)) as source:
        yield ParquetFile(source, coerce_int96_timestamp_unit="us")


def _rows(parts: list[Path]) -> int:
    """Checked against the limits before any cell is read."""
    rows = size = 0
    for part in parts:
        with _opened(part) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            rows += file.metadata.num_rows
            size += sum(group.total_byte_size for group in groups)
            limits.check_shape(rows, len(file.schema_arrow))
    limits.check_bytes(size)
    if rows == 0:
        raise InputError(layout.NO_ROWS)
    return rows


def _header(file: ParquetFile) -> list[str]:
    """pandas stores a nameless index under a name of its own making."""
    fields = file.schema_arrow.names
    return layout.column_names("" if f.startswith("__index_level_") else f for f in fields)


def _columns(file: ParquetFile) -> dict[str, pa.ChunkedArray]:
    return {name: file.reader.read_column(at) for at, name in enumerate(_header(file))}


def _categories(file: ParquetFile) -> list[str]:
    """Parquet itself keeps only categories of text."""
    stored = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    return [column["field_name"] for column in stored if column["pandas_type"] == "categorical"]


def _named_by_folders(part: Path, rows: int) -> dict[str, pa.ChunkedArray]:
    """A folder `year=2024` gives each of its rows that cell."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in part.parent.parts)
    cells = {name: pa.scalar(None if cell == NO_VALUE else cell, "string") for name, cell in pairs}
    return {name: pa.chunked_array([pa.repeat(cell, rows)]) for name, cell in cells.items()}


def _joined(name: str, pieces: list[pa.ChunkedArray]) -> layout.Array:
    """One part may hold whole numbers, or nothing but gaps, where another has fractions."""
    tables = [pa.table([piece], [name]) for piece in pieces]
    try:
        cells = pa.concat_tables(tables, promote_options="permissive").column(0)
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        kinds = " and as ".join(dict.fromkeys(str(piece.type) for piece in pieces))
        raise InputError(f"its parts store the column {name!r} as {kinds}.") from None
    return cells.to_pandas(integer_object_nulls=True).array
