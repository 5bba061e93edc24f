"""What a job asks of a cluster: more for larger inputs, and twice as much on each retry."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from earnkeep.config import Dataset

BASE_MB, BASE_MINUTES = 1000, 10
COPIES = 3  # of its inputs, that a job may hold at once
MB_A_MINUTE = 50


def needs(dataset: Dataset, table: Path | None) -> dict[str, Callable[..., int]]:
    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        return math.ceil(BASE_MB + COPIES * _size_mb(dataset, table, input)) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        first, last = map(int, wildcards.get("repeats", "0-0").split("-"))
        a_repeat = 0.1 + _size_mb(dataset, table, input) / MB_A_MINUTE
        return math.ceil(BASE_MINUTES + a_repeat * (last - first + 1)) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _size_mb(dataset: Dataset, table: Path | None, input: Any) -> float:
    """The raw table stands in for inputs that are smaller, or not yet made."""
    made = sum(path.stat().st_size for path in map(Path, input) if path.is_file())
    raw = 100 * dataset.synthetic.rows if dataset.synthetic else 0
    if table and table.is_file():
        is_packed = table.suffix.lower() not in (".csv", ".tsv", ".txt")
        raw = table.stat().st_size * (10 if is_packed else 2)
    return max(made, raw) / 2**20
