"""CSV in which users' text stays text, even when a spreadsheet opens it."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from earnkeep.reading.spelling import SIGNED_NUMBER

# A spreadsheet would run such a cell as a formula, unless it is just a number.
FORMULA = r"'*[-=+@\t\r]"
DEFUSED = re.compile(f"^'(?={FORMULA})")
# In result tables these hold text, even where it looks like a number or a gap.
TEXT = {"added", "advice", "against", "caution", "column", "columns", "config", "decision"}
TEXT |= {"flags", "note", "offer", "other", "reason", "set", "swaps_with", "term", "twin_of"}
TEXT |= {
    "value",
    "other_value",
    "part",
    "other_part",
    "other_kind",
    "beyond",
    "shape",
    "pairs_with",
}
BLOCK_CELLS = 2**20


def write_csv(
    table: pd.DataFrame,
    file: BinaryIO,
    separator: str = ",",
    decimal: str = ".",
    *,
    header: bool = True,
) -> None:
    """Joined here, since pandas' writer is slow and Arrow's puts quotes around all text."""
    if header:
        names = _fields(table.columns.to_series(), separator, decimal).to_pylist()
        file.write(f"{separator.join(names)}\n".encode())
    height = BLOCK_CELLS // (table.shape[1] + 1) + 1000
    for start in range(0, len(table), height):
        block = table.iloc[start : start + height]
        fields = [_fields(cells, separator, decimal) for _, cells in block.items()]
        fields[-1] = pc.binary_join_element_wise(fields[-1], "", "\n")
        lines = pc.binary_join_element_wise(*fields, separator).combine_chunks()
        file.write(
            pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()
        )


def read_csv(path: str | Path) -> pd.DataFrame:
    """A result table, as it was before `write_csv`."""
    table = pd.read_csv(path, dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""])
    for name in TEXT.intersection(table.columns):
        table[name] = table[name].fillna("").str.replace(DEFUSED, "", regex=True)
    return table.rename(columns=lambda name: DEFUSED.sub("", name))


def _fields(cells: pd.Series, separator: str, decimal: str) -> pa.ChunkedArray:
    """The cells as text, with an apostrophe before formulas and quotes where they are needed."""
    if cells.dtype == object:
        cells = cells.map(str, na_action="ignore")  # bytes need not be UTF-8
    if cells.dtype == np.float64:
        text = pa.chunked_array([_as_python_spells(cells.to_numpy())])
    else:
        is_text = (
            isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.categories.dtype == "str"
        )
        is_native = is_text or cells.dtype in ("float64[pyarrow]", np.int64)
        spelled = cells if is_native else cells.astype("str")
        text = pa.table([spelled], [""]).column(0).cast(pa.string())
    if cells.dtype.kind == "f" and decimal != ".":
        text = pc.replace_substring(text, ".", decimal)
    text = text.fill_null("")
    is_number = cells.dtype in (np.int64, np.float64) and not np.isinf(cells.to_numpy()).any()
    if (is_number and decimal != separator) or _is_plain(text, separator):
        return text
    matches = partial(pc.match_substring_regex, text)
    is_formula = pc.and_not(matches(f"^{FORMULA}"), matches(f"^({SIGNED_NUMBER})$"))
    needs_quotes = pc.or_(matches('["\r\n]'), pc.match_substring(text, separator))
    text = pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, text)


def _as_python_spells(values: np.ndarray) -> pa.Array:
    """Arrow is several times faster, and differs only in whole numbers and in exponents."""
    sizes, text = np.abs(values), pa.array(values, from_pandas=True).cast(pa.string())
    differs = (sizes < 1e-4) | (sizes >= 1e9) | (sizes == np.floor(sizes))
    spelled = pa.array(map(repr, values[differs].tolist()), pa.string())
    return pc.replace_with_mask(text, differs, spelled)


def _is_plain(text: pa.ChunkedArray, separator: str) -> bool:
    """Whether no cell needs quotes or an apostrophe. A pattern is slow, so it comes last."""
    with suppress(pa.ArrowInvalid):
        is_filled = pc.not_equal(text, "")
        filled = text if pc.all(is_filled).as_py() else text.filter(is_filled)
        filled[:9].cast(pa.float64())  # a cast that fails is slow too
        return bool(pc.all(pc.is_finite(filled.cast(pa.float64())), min_count=0).as_py())
    suspect = f'^{FORMULA}|["\r\n{separator}]'
    return not pc.any(pc.match_substring_regex(pc.unique(text), suspect)).as_py()
