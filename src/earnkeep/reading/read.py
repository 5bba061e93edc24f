"""Reading a table as people save it. docs/reading.md describes what is read and what is refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import layout, limits, statistical, totals
from earnkeep.reading.cells import Parser
from earnkeep.reading.remarks import Remark
from earnkeep.reading.typed import Demands, Typed
from earnkeep.scratch import IN_MEMORY, Scratch
from earnkeep.table_files import is_parquet
lazy from earnkeep.reading.delimited import delimited_blocks, read_delimited
lazy from earnkeep.reading.parquet import parquet_blocks, read_parquet
lazy from earnkeep.reading.workbook import read_workbook

type Source = Any  # a path; a pandas or polars DataFrame; an Arrow table

DEFAULTS = Read()


def read_typed(source: Source, read: Read, demands: Demands) -> tuple[Typed, list[Remark]]:
    """The data rows, and the remarks that concern the table as a whole."""
    is_file = isinstance(source, str | Path)
    with _refusals_naming(source) if is_file else nullcontext():
        scratch = Scratch() if is_file else IN_MEMORY
        cells = _load(Path(source), read, scratch) if is_file else as_frame(source)
        remarks = cells.attrs.pop("remarks", []) if is_file else []
        layout.refuse_words_under_header(cells)
        cells, summaries = totals.without_summaries(Parser(cells, read, scratch))
        typed = Typed(cells, read, demands, scratch)
        totals.refuse_unlabelled(typed.table)
        return typed, remarks + summaries


def read_table(source: Source, read: Read = DEFAULTS, **demands: Any) -> pd.DataFrame:
    """The data rows, typed as all of them suggest."""
    return read_typed(source, read, Demands(**demands))[0].table


def parse_cells(cells: pd.DataFrame, read: Read = DEFAULTS, **demands: Any) -> pd.DataFrame:
    """As `read_table`, but every row is data."""
    return Typed(cells, read, Demands(**demands)).table


def read_blocks(path: Path, read: Read = DEFAULTS) -> Iterator[pd.DataFrame]:
    """Every row below the header, with the cells as the file has them, a block at a time."""
    with _refusals_naming(path):
        if _is_parquet(path):
            blocks = parquet_blocks(path)
        elif load := _reader_of_whole(path):
            blocks = iter([load(path, read)])
        else:
            blocks = delimited_blocks(path, read)
        for cells in blocks:
            cells.attrs.pop("remarks", None)
            yield cells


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


def _load(path: Path, read: Read, scratch: Scratch) -> pd.DataFrame:
    if _is_parquet(path):
        return read_parquet(path, scratch)
    if load := _reader_of_whole(path):
        return load(path, read)
    return read_delimited(path, read, scratch)


def _is_parquet(path: Path) -> bool:
    if not path.is_dir() and path.stat().st_size == 0:
        raise InputError("it is empty.")
    return path.is_dir() or is_parquet(path)


def _reader_of_whole(path: Path) -> Callable[[Path, Read], pd.DataFrame] | None:
    """None for text. Goes by the first bytes, since extensions mislead, and imports late."""
    limits.IN_BLOCKS.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(32)
    if reader := statistical.reader_for(start):
        return lambda path, read: statistical.read_statistical(path, reader, read.encoding)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook
    return None
