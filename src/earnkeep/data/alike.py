"""Arithmetic on labels: which rows are alike, and how many would be by chance."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def labelled(values: np.ndarray | pd.Series) -> np.ndarray:
    """Each value's number in order of appearance. A gap is a value like any other."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def hashed(labels: np.ndarray, column: int) -> np.ndarray:
    """Hashes to be added up over columns, so that one column can be taken out again."""
    return pd.util.hash_array(labels.astype(np.int64) + ((column + 1) << 40))


def jointly(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Labels of the sets of rows that are alike in every one of `columns`."""
    return labelled(np.sum([hashed(labelled(c), j) for j, c in enumerate(columns)], axis=0))


def set_sizes(labels: np.ndarray) -> np.ndarray:
    """For each row, the number of rows with its label."""
    return np.bincount(labels)[labels]


def match_rate(labels: np.ndarray) -> float:
    """The chance that two different rows have the same label."""
    sizes, rows = np.bincount(labels), len(labels)
    return float(sizes @ (sizes - 1)) / max(rows * (rows - 1), 1)


def first_rows(labels: np.ndarray) -> np.ndarray:
    """The position of the first row with each label, in the order of the rows."""
    return np.flatnonzero(~pd.Series(labels).duplicated().to_numpy())
