"""What a job asks of a cluster: more for a larger table, and twice as much on each retry."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from earnkeep.config import Dataset
from earnkeep.pipeline import files, paths
from earnkeep.pipeline.steps import Step
from earnkeep.table_files import files_of, is_parquet

BASE_MB, BASE_MINUTES = 1000, 10
MB_A_MINUTE = 50
TABLES = 3  # copies of the whole table, that the job which reads it may hold
ROW_BYTES = 250  # of the layout, the target, predictions and the like
FACTORS = 8  # matrices of terms × terms, or rows × terms where the rows are fewer
SEARCHED = 3  # copies of the terms of `study_rows` rows, with their curves


class Size(NamedTuple):
    rows: int = 0
    columns: int = 0
    terms: int = 0


def needs(
    name: str, dataset: Dataset, table: Path | None, step: Step
) -> dict[str, Callable[..., int]]:
    """A job's own numbers are known once the table is read, which is before it is submitted."""

    def raw() -> int:
        return table_bytes(dataset, table) if step.name == "table" else 0

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        held = TABLES * raw() + _bytes(input)
        if ("training",) in step.reads:
            rows, columns, terms = _size(name)
            cells = FACTORS * min(rows, terms) * terms
            cells += SEARCHED * min(rows, dataset.study_rows) * columns
            held += ROW_BYTES * rows + 8 * cells
        return math.ceil(BASE_MB + held / 2**20) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        first, last = map(int, wildcards.get("repeats", "0-0").split("-"))
        a_repeat = 0.1 + (raw() + _bytes(input)) / 2**20 / MB_A_MINUTE
        return math.ceil(BASE_MINUTES + a_repeat * (last - first + 1)) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _bytes(names: Any) -> int:
    return sum(path.stat().st_size for path in map(Path, names) if path.is_file())


def table_bytes(dataset: Dataset, table: Path | None) -> int:
    """A guess at the table's size in memory."""
    if table is None:
        return 100 * dataset.synthetic.rows if dataset.synthetic else 0
    return sum(map(_unpacked, files_of(table)))


def _unpacked(file: Path) -> int:
    size = file.stat().st_size
    if file.suffix.lower() in (".csv", ".tsv", ".txt"):
        return size
    with suppress(OSError, ValueError):  # the job itself says what is wrong with the file
        if is_parquet(file):
            from pyarrow.parquet import read_metadata

            stored = read_metadata(file)
            return max(size, 8 * stored.num_rows * stored.num_columns)
    return 10 * size


def _size(name: str) -> Size:
    split, columns = (Path(paths.of(name, (f"{s}_study",))["facts"]) for s in ("split", "columns"))
    if not (split.is_file() and columns.is_file()):
        return Size()
    return _read_size(split, columns, columns.stat().st_mtime_ns)


@lru_cache
def _read_size(split: Path, columns: Path, _changed: int) -> Size:
    facts = files.read(split) | files.read(columns)
    return Size(facts["rows"], facts["candidates"], facts.get("terms", 0))
