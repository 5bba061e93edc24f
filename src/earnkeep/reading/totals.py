"""Rows of sums among typed rows. One of them would outweigh all the others."""

import math

import numpy as np
import pandas as pd

from earnkeep.errors import InputError

_LABEL = r"(?i)\b(?:(?:sub)?totals?|totaal|totale|sum|gesamt|\w*summe|\w*ergebnis)\b"


def with_subtotals_emptied(table: pd.DataFrame) -> pd.DataFrame:
    """Rows such as `East Total` become gaps, if they hold the sum of the rows since the last."""
    is_labelled = np.zeros(len(table), dtype=bool)
    for _, cells in table.select_dtypes("str").items():
        is_labelled |= cells.str.contains(_LABEL).to_numpy()
    labelled = np.flatnonzero(is_labelled).tolist()
    for _, cells in table.iloc[:, :100].select_dtypes(float).items() if labelled else ():
        sums = _sums_among(labelled, np.nan_to_num(cells))
        # A label may be a name, such as Total Wine, and a sum may be a coincidence.
        if len(sums) >= max(2, len(labelled) / 2):
            return table.drop(table.index[sums]).reindex(table.index)
    return table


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
    if last == 0 or np.count_nonzero(np.nan_to_num(above)) < 5:
        return False
    with np.errstate(all="ignore"):
        return bool(abs(np.nansum(above) / last - 1) < 1e-5)
