"""How a text file separates its cells, and whether its quotes can be trusted."""

import csv
import io
import re
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
lazy import clevercsv

from earnkeep.errors import InputError
from earnkeep.reading import dates
from earnkeep.reading.layout import TOP_ROWS, Array
from earnkeep.reading.spelling import is_gap, quantity

_SAMPLE = 6000  # characters; CleverCSV is slow on more
_RIVALS = ";\t|"  # of the comma
_WORD = r'"[^"\n]*"|\S+'


def separator_of(text: str) -> str:
    """One character, or `spaces` for columns that are lined up."""
    if declared := re.match(r'"?sep=(.)', text):
        return declared[1]
    lines = text.replace("\0", "").splitlines(keepends=True)[:TOP_ROWS] or [""]
    # One long cell of prose would fill the sample with its commas.
    longest = 200 + 10 * statistics.median_low(map(len, lines))
    lines = [line for line in lines if len(line) <= longest]
    whole = "".join(lines)[:_SAMPLE].splitlines(keepends=True)
    sample = "".join(whole[:-1] if len(whole) > 3 else whole)
    separator = _likeliest(sample) if any(rival in sample for rival in _RIVALS) else ","
    return "spaces" if separator not in lines[0] and _are_lined_up(lines, separator) else separator


def _likeliest(sample: str) -> str:
    try:
        found = clevercsv.Detector().detect(sample, delimiters=[",", *_RIVALS])
    except clevercsv.Error:
        found = None
    return (found and found.delimiter) or ","


def _are_lined_up(lines: list[str], separator: str) -> bool:
    """Whether each line has as many words as the first, with a number that is not all of it."""
    first, *rows = [re.findall(_WORD, line) for line in lines if line.strip()] or [[]]
    if len(first) < 2 or {len(row) for row in rows} not in ({len(first)}, {len(first) + 1}):
        return False
    if separator != "," and separator in "".join(lines):
        return False
    cells = [" ".join(row) for row in rows if any(map(quantity, row))]
    is_one = [((n := quantity(c)) and n.unit) or dates.has_form(c) for c in cells]
    return 2 * (len(cells) - sum(map(bool, is_one))) > len(rows)


def with_single_spaces(text: str) -> str:
    lines = text.removeprefix("\ufeff").splitlines()
    return "".join(" ".join(re.findall(_WORD, line)) + "\n" for line in lines)


def rows_of(text: str, separator: str, quotes: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, quotechar='"' if quotes else None
    )


def refuse_stray_quotes(columns: Sequence[Array], separator: str, usual: list[list[str]]) -> None:
    """Two stray quotes make one cell of all the rows between them, and no parser objects."""
    for column in columns:
        if column.dtype.kind == "f" or not _may_break_lines(cells := pd.Series(column)):
            continue
        broken = cells.str.contains("\n", regex=False) | cells.str.contains("\r", regex=False)
        for row in np.flatnonzero(broken):
            if separator in cells.iloc[row] or len(columns) == 1:
                whole = [str(other[row]) for other in columns]
                refuse_hidden_rows(whole, f"data row {row + 1}", separator, len(columns), usual)


def _may_break_lines(cells: pd.Series) -> bool:
    """One look at all the bytes is far quicker than a search of each cell."""
    buffers = filter(None, (chunk.buffers()[2] for chunk in pa.chunked_array(cells).chunks))
    return any(np.frombuffer(text, np.uint8).min() <= ord("\r") for text in buffers)


def refuse_hidden_rows(
    row: list[str], where: str, separator: str, width: int, usual: list[list[str]]
) -> None:
    """Refuses if two of the row's lines have the cells, and the numbers, of the `usual` rows."""
    lines = [
        line.split(separator) for line in re.split(r"[\r\n]+", separator.join(row).strip("\n"))
    ]
    full = [line for line in lines if len(line) >= width]
    if len(full) < 2:
        return
    least = statistics.median_low([_values(other) for other in usual[:9]] or [0]) / 2
    if sum(_values(line) >= least for line in full) >= 2:
        raise stray_quote(where, '"' + max(row, key=lambda cell: len(cell.splitlines())), separator)


def stray_quote(where: str, text: str, separator: str) -> InputError:
    lines = text.strip().splitlines()
    first, last = lines[0].split(separator)[0], lines[-1].split(separator)[-1]
    return InputError(
        f"{where} opens a quote at {first[:40]!r} that runs over {len(lines):,} lines, to"
        f" {last[-40:]!r}, and would hide their rows. Remove the stray quotes, or set"
        " `read.quotes` to false if quotes are plain text in this file, or to true if that is"
        " one cell."
    )


def _values(cells: list[str]) -> int:
    return sum(bool(re.match(r"\W*\d", cell)) or not cell or is_gap(cell) for cell in cells)
