"""Result files. Each appears whole or not at all, and users' text stays text in a spreadsheet."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet would run such a cell as a formula, unless it is just a number.
FORMULA = r"'*[-=+@\t\r]"
NUMBER = r"[-+][0-9.,]*([eE][-+]?[0-9]+)?%?"
DEFUSED = re.compile(f"^'(?={FORMULA})")
# In result tables these hold text, even where it looks like a number or a gap.
TEXT = {"added", "advice", "against", "caution", "column", "columns", "config", "decision"}
TEXT |= {"flags", "note", "offer", "other", "reason", "set", "swaps_with", "term", "twin_of"}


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
        elif suffix == ".parquet":
            content.to_parquet(partial)
        else:
            with partial.open("wb") as file:
                write_csv(content, file)


def write_csv(table: "pd.DataFrame", file: BinaryIO) -> None:
    _as_text(table).to_csv(file, index=False, lineterminator="\n")


def read(path: str | Path) -> Any:
    if Path(path).suffix == ".json":
        return json.loads(Path(path).read_bytes())
    if Path(path).suffix == ".svg":
        return Path(path).read_bytes()
    import pandas as pd

    if Path(path).suffix == ".parquet":
        return pd.read_parquet(path)
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXT, str),
        keep_default_na=False,
        na_values=[""],
    )
    for name in TEXT.intersection(table.columns):
        table[name] = table[name].fillna("").str.replace(DEFUSED, "", regex=True)
    return table.rename(columns=lambda name: DEFUSED.sub("", name))


def to_json(content: Any) -> str:
    return json.dumps(_plain(content), indent=1, ensure_ascii=False, default=str) + "\n"


def _as_text(table: "pd.DataFrame") -> "pd.DataFrame":
    """`table`, with an apostrophe before each cell that a spreadsheet would take for a formula."""

    def defused(cells: Any) -> Any:
        text = cells.astype("str")
        risky = text.str.match(FORMULA)
        if risky.any():
            risky &= ~text.str.fullmatch(NUMBER)
        return cells.astype(object).where(~risky, "'" + text) if risky.any() else cells

    safe = table.set_axis(defused(table.columns.to_series()).tolist(), axis=1)
    for position, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind == "O":
            safe.isetitem(position, defused(cells))
    return safe


def _plain(value: Any) -> Any:
    """NumPy's values as Python's, and null for what is not a number."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
