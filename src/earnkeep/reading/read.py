"""Reading a table as people save it. docs/reading.md describes what is read and what is refused."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import layout, limits, totals
from earnkeep.reading.cells import DEFAULTS, Parser, parse_cells

__all__ = ["parse_cells", "read_cells", "read_table"]


Source: TypeAlias = Any  # a path; a pandas or polars DataFrame; an Arrow table


def read_table(
    source: Source,
    read: Read = DEFAULTS,
    *,
    as_text: Collection[str] = (),
    wanted: Collection[str] | None = None,
    unwanted: Collection[str] = (),
) -> pd.DataFrame:
    """The file's data rows, typed as `parse_cells` describes, with `attrs["habits"]`."""
    is_file = isinstance(source, str | Path)
    with _refusals_naming(source) if is_file else nullcontext():
        parser = Parser(
            _load(Path(source), read, convert=True) if is_file else as_frame(source), read
        )
        table = totals.with_subtotals_emptied(parser.table(as_text, wanted, unwanted))
        totals.refuse_unlabelled(table)
        table.attrs["habits"] = parser.habits
        return table


def read_cells(path: Path, read: Read = DEFAULTS) -> pd.DataFrame:
    """The same rows and header as `read_table` gives, with the cells as the file has them."""
    with _refusals_naming(path):
        return _load(path, read, convert=False)


def as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if not hasattr(table, "__arrow_c_stream__"):
        raise InputError(f"the table should be a path or a DataFrame, not a {type(table).__name__}")
    return pa.table(table).to_pandas()


@contextmanager
def _refusals_naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{path} cannot be read: {cause}.") from error


def _load(path: Path, read: Read, *, convert: bool) -> pd.DataFrame:
    """Goes by the first bytes, since extensions mislead. Imports only the reader it needs."""
    if path.is_dir():
        raise InputError("it is a folder. Name the table's file.")
    limits.check_bytes(path.stat().st_size)
    if path.stat().st_size == 0:
        raise InputError("it is empty.")
    with path.open("rb") as file:
        start = file.read(5)
    if start == b"PAR1\x15" or path.suffix.lower() == ".parquet":
        return _read_parquet(path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from earnkeep.reading.workbook import read_workbook

        return read_workbook(path, read)
    from earnkeep.reading.delimited import read_delimited

    return read_delimited(path, read, convert=convert)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with pa.OSFile(bytes(path)) as source:
        file = ParquetFile(source)
        rows, fields = file.metadata.num_rows, file.schema_arrow.names
        limits.check_shape(rows, len(fields))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        if rows == 0:
            raise InputError("it has a header but no rows of data.")
        # pandas stores a nameless index under a name of its own making.
        header = layout.column_names("" if f.startswith("__index_level_") else f for f in fields)
        columns = {
            name: file.reader.read_column(i).to_pandas(integer_object_nulls=True).array
            for i, name in enumerate(header)
        }
    return layout.frame_of(columns, rows)
