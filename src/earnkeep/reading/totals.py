"""Rows of sums and averages among the data. One of them would outweigh all the others."""

import math
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import pandas as pd

from earnkeep.errors import InputError
from earnkeep.reading.cells import Parser
from earnkeep.reading.layout import column_names, frame_of
from earnkeep.reading.remarks import Remark, remark

_SUM = r"(?i)\b(?:(?:sub)?totals?|totaal|totale|sum|gesamt|\w*summe|\w*ergebnis)\b"
_MEAN = r"(?i)\b(?:average|avg|mean|median|mittelwert|durchschnitt|moyenne)\b"
_LAST_ROWS = 10
_MOST_COLUMNS = 100

Filled = Iterator[tuple[float, np.ndarray]]


def without_summaries(parser: Parser) -> tuple[pd.DataFrame, list[Remark]]:
    """A summary row has a label such as `Total`, and numbers that bear it out.

    Those at the end are cut off, and others emptied, so that every row keeps its number.
    """
    cells = parser.cells
    columns = [column for _, column in cells.iloc[:, :_MOST_COLUMNS].items()]
    texts = [column for column in columns if column.dtype.kind in "OU"]
    sums, means = _labels(texts, _SUM, 0), _labels(texts, _MEAN, len(cells) - _LAST_ROWS)
    if not sums and not means:
        return cells, []
    values = [parser.scratch.keep(parser.as_numbers(column)) for column in columns]
    subtotals = set(_subtotals(sorted(sums), values))
    found = list(subtotals)
    labels = (_labels(texts, _MEAN, 0) if means else {}) | sums
    others = {row: label for row, label in labels.items() if row not in subtotals}
    uses = Counter(others.values())  # a label that recurs is a level
    for row, label in sorted(others.items()):
        if row >= max(len(cells) - _LAST_ROWS, 2) and uses[label] == 1:
            if _summarises(_filled(values, row, found)):
                found.append(row)
            elif row in sums and _dwarfs(_filled(values, row, found)):
                raise InputError(
                    f"data row {row + 1} is labelled {label[:60]!r} and dwarfs the rows above,"
                    " but is not their sum. Delete the row or, if it is data, move it up."
                )
    if not found:
        return cells, []
    found.sort()
    told = remark(
        "summary_rows", None, found, (labels[row] for row in found), "summaries, and left out"
    )
    return _emptied(parser, found), [told]


def _emptied(parser: Parser, rows: list[int]) -> pd.DataFrame:
    cells, is_data = parser.cells, np.ones(len(parser.cells), bool)
    is_data[rows] = False
    sources = np.where(is_data, np.arange(len(cells)), -1)[: np.flatnonzero(is_data)[-1] + 1]
    columns = (column.array.take(sources, allow_fill=True) for _, column in cells.items())
    kept = (parser.scratch.keep(pd.Series(column, copy=False).values) for column in columns)
    table = frame_of(dict(zip(column_names(cells.columns), kept, strict=True)), len(sources))
    table.attrs = cells.attrs
    return table


def _labels(columns: list[pd.Series], pattern: str, first: int) -> dict[int, str]:
    found: dict[int, str] = {}
    for column in columns:
        text = column.iloc[(first := max(first, 0)) :]
        text = (text.map(str) if text.dtype == object else text).astype("str")
        rows = np.flatnonzero(text.str.contains(pattern))
        found |= zip((rows + first).tolist(), text.iloc[rows].tolist(), strict=True)
    return found


def _subtotals(labelled: list[int], values: list[np.ndarray]) -> list[int]:
    """Rows such as `East Total`, if they hold the sum of the rows since the last."""
    for column in values:
        sums = _sums_among(labelled, np.nan_to_num(column))
        # A label may be a name, such as Total Wine, and a sum may be a coincidence.
        if len(sums) >= max(2, len(labelled) / 2):
            others = np.abs(np.nan_to_num(np.delete(column, sums)))
            if np.median(np.abs(column[sums])) > np.quantile(others, 0.9):
                return sums
    return []


def _sums_among(rows: list[int], values: np.ndarray) -> list[int]:
    """Those that add up several rows, or all the sums since the last sum of sums."""
    found: list[int] = []
    start, of_sums = 0, 0.0
    for tried, row in enumerate(rows):
        if tried > 2 * len(found) + 10:
            break
        rows_above = row - start
        expected = values[start:row].sum() if rows_above else of_sums
        if rows_above != 1 and expected and math.isclose(values[row], expected, rel_tol=1e-3):
            found.append(row)
            start = row + 1
            of_sums = of_sums + expected if rows_above else 0.0
    return found


def _filled(values: list[np.ndarray], row: int, summaries: list[int]) -> Filled:
    """Each number of the row, with the numbers above it that are no summaries."""
    for column in values:
        is_data = ~np.isnan(column[:row])
        is_data[[other for other in summaries if other < row]] = False
        if is_data.any() and not math.isnan(column[row]):
            yield float(column[row]), column[:row][is_data]


def _summarises(filled: Filled) -> bool:
    """Whether most of its numbers are summaries, as those of hardly any other row would be."""
    chances, numbers = [], 0
    for value, column in filled:
        numbers += 1
        # A 2 below 1.25 and 3.75 is 2.00; a 2.5 below numbers of full precision was rounded.
        usual = max(map(_decimals, column[:50].tolist()))
        decimals = max(_decimals(value), usual if usual <= 6 else 0)
        rounding, total = 0.51 * 10.0**-decimals, column.sum()
        # A spreadsheet adds up the numbers as they are, and saves them as they are shown.
        is_sum = abs(value - total) <= 1e-3 * abs(total) + rounding * math.sqrt(len(column))
        if is_sum and abs(value) > 2 * np.abs(column).max():
            return True
        if is_sum or min(abs(value - column.mean()), abs(value - np.median(column))) <= rounding:
            chances.append(np.mean(np.abs(column - value) <= rounding))
    return 2 * len(chances) > numbers and bool(math.prod(chances) < 0.02)


def _decimals(value: float) -> int:
    return -min(0, int(Decimal(f"{value:.12g}").as_tuple().exponent))


def _dwarfs(filled: Filled) -> bool:
    large = [value > max(2 * np.abs(column).max(), column.sum() / 2) for value, column in filled]
    return 2 * sum(large) > len(large)


def refuse_unlabelled(table: pd.DataFrame) -> None:
    """A last row of sums may have no label to tell it by."""
    if len(table) < 6:
        return
    filled = table.iloc[-1:, :100].select_dtypes(float).dropna(axis=1).columns
    sums = [name for name in filled if _ends_in_its_sum(table[name].to_numpy())]
    if sums and 2 * len(sums) >= len(filled):
        raise InputError(
            f"data row {len(table)} looks like a total: in {sums[0]!r} it is the sum of the rows "
            "above. Delete the row or, if it is data, move it up."
        )


def _ends_in_its_sum(values: np.ndarray) -> bool:
    above, last = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        total = np.nansum(above) if np.isnan(total := above.sum()) else total
        return bool(abs(total / last - 1) < 1e-5 and np.count_nonzero(np.nan_to_num(above)) >= 5)
