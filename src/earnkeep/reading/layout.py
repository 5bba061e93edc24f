"""Where the table lies among a file's rows: below any title, and without empty margins."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading.remarks import remark
from earnkeep.reading.spelling import as_cell, is_gap, quantity, spell
from earnkeep.scratch import IN_MEMORY, Scratch

type Array = np.ndarray | ExtensionArray

TOP_ROWS = 60
GATHERED_ROWS = 2048  # few enough to stay in the cache
NO_ROWS = "it has a header but no rows of data."


def find_header(rows: Sequence[Sequence[object]], read: Read) -> int:
    """The position of the header among the top rows of a file or sheet; -1 if it has none."""
    if read.header_row == 0:
        return -1
    if read.header_row:
        if read.header_row > len(rows) or not any(map(_text, rows[read.header_row - 1])):
            raise InputError(f"`read.header_row` is {read.header_row}, but that row is empty.")
        return read.header_row - 1
    # The left edge of a very wide table tells as much as the whole.
    texts = {i: [_text(cell) for cell in row[:200]] for i, row in enumerate(rows[:TOP_ROWS])}
    filled = {i: sum(map(bool, row)) for i, row in texts.items() if any(row)}
    if not filled:
        raise InputError("it is empty.")

    fullest = max(filled, key=filled.__getitem__)
    with_values = [i for i in filled if _has_values(texts[i])]
    # Rows of data do not come before the header, though a line or two about the file may.
    is_late = sum(i < fullest and filled[i] >= max(3, filled[fullest] - 1) for i in with_values) > 1
    if fullest not in with_values and max(with_values, default=0) > fullest and not is_late:
        return fullest
    usual = statistics.median_high(filled.values())
    # A first column of row labels often has no name.
    header = next(i for i, count in filled.items() if 2 * (count + (not texts[i][0])) > usual)
    if _is_data(texts[header], [texts[i] for i in filled if i > header]):
        raise InputError(
            f"row {header + 1} holds data, not column names. If the file has no header, set"
            " `read.header_row` to 0, which names the columns '(column 1)' and so on."
            f" If these are the names, set it to {header + 1}."
        )
    return header


def column_names(header: Iterable[object]) -> list[str]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(header, start=1):
        name = _text(cell) or f"(column {position})"
        if positions.setdefault(name, position) != position:
            raise InputError(
                f"columns {positions[name]} and {position} are both named {name!r}. Rename one, "
                "or set `read.header_row` if that row is not the header."
            )
    return list(positions)


def table_of(
    header: Sequence[object], columns: Sequence[Array], read: Read, scratch: Scratch = IN_MEMORY
) -> pd.DataFrame:
    """The named columns, less empty margins and the headers of files that were pasted below."""
    repeats = _repeats(header, columns)
    if repeats.size:
        is_data = ~np.isin(np.arange(len(columns[0])), repeats)
        columns = [scratch.keep(column[is_data]) for column in columns]
    if not len(columns[0]):
        raise InputError(NO_ROWS)
    named = {
        name: column
        for name, cell, column in zip(column_names(header), header, columns, strict=True)
        if _text(cell) or not all(_is_missing(value, read) for value in column)
    }
    table = frame_of(named, len(columns[0]))
    following = repeats - np.arange(len(repeats))
    told = remark("repeated_header", None, following, named, "the header again, and left out")
    table.attrs["remarks"] = [told] if repeats.size else []
    return table


def refuse_words_under_header(cells: pd.DataFrame) -> None:
    """A row of units or questions would pass for one odd cell in each column."""
    tops = [list(map(_text, column)) for _, column in cells.iloc[:25, :200].items()]
    numeric = [top for top in tops if _are_numbers(top[3:] or top[-1:])]
    rows = 0
    for row in list(zip(*numeric, strict=True))[:3]:
        if any(map(_is_number, row)) or sum(bool(text) and not is_gap(text) for text in row) < 2:
            break
        rows += 1
    if rows:
        raise InputError(
            f"data row 1 holds words, such as {max((top[0] for top in numeric), key=len)[:60]!r},"
            " where the other rows hold numbers. If it is a row of units or questions, set"
            f" `read.skip_rows` to {rows}; if it is the header, set `read.header_row`."
        )


def columns_of(cells: pd.DataFrame) -> list[pd.Series]:
    """Those that lie strided in a tall array are gathered first, all in one pass over its rows."""
    columns = [column for _, column in cells.items()]
    if len(cells) <= GATHERED_ROWS:
        return columns
    floats = ((at, c.to_numpy()) for at, c in enumerate(columns) if c.dtype == np.float64)
    strided = {at: values for at, values in floats if not values.flags.contiguous}
    lines = np.empty((len(strided), len(cells)))
    for start in range(0, len(cells), GATHERED_ROWS):
        rows = slice(start, start + GATHERED_ROWS)
        for line, values in zip(lines, strided.values(), strict=True):
            line[rows] = values[rows]
    for at, line in zip(strided, lines, strict=True):
        columns[at] = pd.Series(line, cells.index, name=columns[at].name, copy=False)
    return columns


def frame_of(columns: Mapping[str, Array], rows: int) -> pd.DataFrame:
    # A copy joins the columns into one block, which pandas prefers, but doubles the memory.
    return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=rows * len(columns) < 5_000_000)


def _text(cell: object) -> str:
    return spell(as_cell(cell))


def _is_missing(cell: object, read: Read) -> bool:
    return _text(cell) in ("", *read.missing)


def _has_values(row: list[str]) -> bool:
    return any(re.match(r"\W*\d", text) or is_gap(text) for text in row)


def _is_number(text: str) -> bool:
    return bool((number := quantity(text)) and (not number.unit or number.has_known_unit))


def _are_numbers(texts: list[str]) -> bool:
    filled = [text for text in texts if text and not is_gap(text)]
    return bool(filled) and all(map(_is_number, filled))


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row is like those below it. Numbers in order, such as years, may be names."""
    numbers = [n.values for text in row if (n := quantity(text)) and not n.unit]
    columns = [[other[at] for other in below if at < len(other)] for at in range(len(row))]
    words = [pair for pair in zip(row, columns, strict=True) if not _is_number(pair[0])]
    words = [(text, column) for text, column in words if text and not is_gap(text)]
    if not numbers or [text for text in row if text] == [str(i) for i in range(len(numbers))]:
        return False
    if any(_are_numbers(column) for _, column in words):
        return False
    steps = np.diff([min(values.values()) for values in numbers])
    is_in_order = (steps > 0).all() or (steps < 0).all()
    return not words or not is_in_order or any(text in column for text, column in words)


def _repeats(header: Sequence[object], columns: Sequence[Array]) -> np.ndarray:
    """The rows that hold the header again."""
    named = [
        (_text(name), cells) for name, cells in zip(header, columns, strict=True) if _text(name)
    ]
    if not named or any(cells.dtype.kind == "f" for _, cells in named):
        return np.arange(0)
    first, cells = named[0]
    text = pd.Series(cells, copy=False).astype("str")
    rows = np.flatnonzero(text.str.contains(first, regex=False))
    return rows[[all(_text(cells[row]) == name for name, cells in named) for row in rows]]
