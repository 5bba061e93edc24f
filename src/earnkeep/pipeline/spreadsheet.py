"""CSV in which users' text stays text, even when a spreadsheet opens it."""

import re
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from earnkeep.reading.spelling import PLAIN_NUMBER, SIGNED_NUMBER

# A spreadsheet would run such a cell as a formula, unless it is just a number.
FORMULA = r"'*[-=+@\t\r]"
PLAIN = rf"^({PLAIN_NUMBER.pattern})?$"  # needs neither quotes nor an apostrophe
DEFUSED = re.compile(f"^'(?={FORMULA})")
# In result tables these hold text, even where it looks like a number or a gap.
TEXT = {"added", "advice", "against", "caution", "column", "columns", "config", "decision"}
TEXT |= {"flags", "note", "offer", "other", "reason", "set", "swaps_with", "term", "twin_of"}
TEXT |= {"value", "other_value", "part", "other_part", "other_kind", "beyond"}
BLOCK_CELLS = 2**20


def write_csv(
    table: pd.DataFrame, file: BinaryIO, separator: str = ",", decimal: str = "."
) -> None:
    """Joined here, since pandas' writer is slow and Arrow's puts quotes around all text."""
    header = _fields(table.columns.to_series(), separator, decimal).to_pylist()
    file.write(f"{separator.join(header)}\n".encode())
    height = BLOCK_CELLS // (len(header) + 1) + 1000
    for start in range(0, len(table), height):
        block = table.iloc[start : start + height]
        fields = [_fields(cells, separator, decimal) for _, cells in block.items()]
        lines = pc.binary_join_element_wise(*fields, separator).to_pylist()
        file.write("\n".join([*lines, ""]).encode())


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
    text = pa.chunked_array(cells.astype("str")).cast(pa.string()).fill_null("")
    if cells.dtype.kind == "f" and decimal != ".":
        text = pc.replace_substring(text, ".", decimal)
    if pc.all(pc.match_substring_regex(text, PLAIN)).as_py():
        return text
    matches = partial(pc.match_substring_regex, text)
    is_formula = pc.and_not(matches(f"^{FORMULA}"), matches(f"^({SIGNED_NUMBER})$"))
    needs_quotes = pc.or_(matches('["\r\n]'), pc.match_substring(text, separator))
    text = pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, text)
