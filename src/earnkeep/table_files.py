"""The files that make up a table: one, or a folder of Parquet parts. Planning uses this too."""

import re
from pathlib import Path


def files_of(table: Path) -> list[Path]:
    """A folder's parts come in the order of their names, with `part-2` before `part-10`.

    They may lie in folders such as `year=2024`, as Spark, DuckDB and Arrow write them.
    """
    if not table.is_dir():
        return [table] if table.is_file() else []
    found = []
    for path in sorted(table.iterdir(), key=_natural):
        is_part = "=" in path.name if path.is_dir() else path.is_file() and is_parquet(path)
        if is_part and not path.name.startswith((".", "_")):
            found += files_of(path)
    return found


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".parquet" or file.read(5) == b"PAR1\x15"


def _natural(path: Path) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name), path.name
