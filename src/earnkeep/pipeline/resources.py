"""What a job asks of a cluster: more for a larger table, and twice as much on each retry."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

lazy from pyarrow.parquet import read_metadata

from earnkeep.config import Dataset
from earnkeep.pipeline import files, paths
from earnkeep.pipeline.steps import Step
from earnkeep.table_files import files_of, is_parquet

BASE_MB, BASE_MINUTES = 1000, 10
BYTES_A_MINUTE, PRODUCTS_A_MINUTE = 1e9, 2e10
READ_ROW_BYTES, ROW_BYTES = 250, 100  # of row numbers, labels and the like: in `table`, and later
PARSED = 5  # times the size of a file that is read whole
FACTORS = 8  # matrices of terms × terms, or rows × terms where the rows are fewer
SEARCHED = 4  # copies of the terms of `study_rows` rows, with their curves
# These are mapped, or only have to exist.
TALL = (".f64", ".arrow", ".parquet", "/splits.csv", "/test_predictions.csv")


class Guess(NamedTuple):
    """At a table that has not been read."""

    size: float = 0  # in bytes, unpacked
    rows: float = 0
    held: float = 0  # bytes, of a format that cannot be read in blocks


class Size(NamedTuple):
    rows: int = 0
    columns: int = 0
    terms: int = 0


def needs(name: str, dataset: Dataset, table: Guess, step: Step) -> dict[str, Callable[..., int]]:
    """A job's own numbers are known once the table is read, which is before it is submitted."""
    raw = table if step.name in ("table", "checksum") else Guess()

    def fitted() -> Size:
        return _size(name) if ("training",) in step.reads else Size()

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        rows, columns, terms = fitted()
        cells = FACTORS * min(rows, terms) * terms
        cells += SEARCHED * min(rows, dataset.study_rows) * columns
        held: float = ROW_BYTES * rows + 8 * cells
        held += PARSED * _bytes(path for path in input if not path.endswith(TALL))
        held += raw.held + READ_ROW_BYTES * raw.rows if step.name == "table" else 0
        return math.ceil(BASE_MB + held / 2**20) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        first, last = map(int, wildcards.get("repeats", "0-0").split("-"))
        rows, _, terms = fitted()
        minutes = BASE_MINUTES + min(rows, terms) ** 2 * terms / PRODUCTS_A_MINUTE
        a_repeat = 0.1 + (raw.size + raw.held + _bytes(input)) / BYTES_A_MINUTE
        return math.ceil(minutes + a_repeat * (last - first + 1)) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def guess(dataset: Dataset, table: Path | None) -> Guess:
    if table is None:
        rows = dataset.synthetic.rows if dataset.synthetic else 0
        return Guess(100 * rows, rows)
    return Guess(*map(sum, zip(*map(_guess, files_of(table)), strict=True)))


def _guess(file: Path) -> Guess:
    size = file.stat().st_size
    with suppress(OSError, ValueError):  # the job itself says what is wrong with the file
        if is_parquet(file):
            stored = read_metadata(file)
            return Guess(max(size, 8 * stored.num_rows * stored.num_columns), stored.num_rows)
        if file.suffix.lower() in (".csv", ".tsv", ".txt"):
            with file.open("rb") as text:
                top = text.read(2**20)
            return Guess(size, size * top.count(b"\n") / max(len(top), 1))
    if file.suffix.lower() == ".gz":
        return Guess(4 * size, size / 10)
    return Guess(size, size / 100, 30 * size)


def _bytes(names: Iterable[str]) -> int:
    return sum(path.stat().st_size for path in map(Path, names) if path.is_file())


def _size(name: str) -> Size:
    split, columns = (Path(paths.of(name, (f"{s}_study",))["facts"]) for s in ("split", "columns"))
    if not (split.is_file() and columns.is_file()):
        return Size()
    return _read_size(split, columns, columns.stat().st_mtime_ns)


@lru_cache
def _read_size(split: Path, columns: Path, _changed: int) -> Size:
    facts = files.read(split) | files.read(columns)
    return Size(facts["rows"], facts["candidates"], facts.get("terms", 0))
