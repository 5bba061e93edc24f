"""Result files. Each appears whole or not at all. Planning uses this too, so pandas loads late."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from earnkeep.study import plain
lazy from earnkeep.pipeline.spreadsheet import read_csv, write_csv


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is complete."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    for leftover in final.parent.glob(f".{final.name}.*.partial"):  # of a job that was killed
        leftover.unlink(missing_ok=True)
    partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def write(path: str | Path, content: Any) -> None:
    """Bytes and text as they are, and anything else in the format that the suffix names."""
    suffix = Path(path).suffix
    with atomic(path) as partial:
        if isinstance(content, bytes | str):
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
        elif suffix == ".json":
            partial.write_bytes(to_json(content).encode())
        else:
            with partial.open("wb") as file:
                write_csv(content, file)


def read(path: str | Path) -> Any:
    if Path(path).suffix == ".json":
        return json.loads(Path(path).read_bytes())
    if Path(path).suffix == ".txt":
        return Path(path).read_text(encoding="utf-8")
    if Path(path).suffix == ".svg":
        return Path(path).read_bytes()
    return read_csv(path)


def to_json(content: Any) -> str:
    return json.dumps(plain(content), indent=1, ensure_ascii=False, default=str) + "\n"
