"""Rows of sums among typed rows. One of them would outweigh all the others."""

import numpy as np
import pandas as pd

from earnkeep.errors import InputError

_LABEL = r"(?i)\b(?:(?:sub)?totals?|totaal|totale|sum|gesamt|\w*summe|\w*ergebnis)\b"


def with_subtotals_emptied(table: pd.DataFrame) -> pd.DataFrame:
    """Rows such as `East Total` become gaps, if each holds the sum of the rows since the last."""
    is_labelled = np.zeros(len(table), dtype=bool)
    for _, cells in table.select_dtypes("str").items():
        is_labelled |= cells.str.contains(_LABEL).to_numpy()
    rows = np.flatnonzero(is_labelled)
    if not 0 < len(rows) <= len(table) / 4:
        return table
    follows_data = np.diff(rows, prepend=-1) > 1  # any other is a total of totals
    for _, cells in table.iloc[:, :100].select_dtypes(float).items():
        with np.errstate(all="ignore"):
            sums = np.diff(np.nancumsum(cells.mask(is_labelled))[rows], prepend=0)[follows_data]
        if sums.any() and np.allclose(cells.to_numpy()[rows[follows_data]], sums, 1e-3, 0):
            return table[~is_labelled].reindex(table.index)
    return table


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
