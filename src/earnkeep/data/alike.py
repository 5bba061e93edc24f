"""Arithmetic on labels: which rows are alike, and how many would be by chance."""

from functools import lru_cache

import numpy as np
import pandas as pd


def labelled(values: np.ndarray | pd.Series) -> np.ndarray:
    """Each value's number in order of appearance. A gap is a value like any other."""
    labels = pd.factorize(values)[0]  # quicker than with `use_na_sentinel` off
    return pd.factorize(labels)[0] if labels.min(initial=0) < 0 else labels


def hashed(labels: np.ndarray, column: int) -> np.ndarray:
    """Hashes to be added up over columns, so that one column can be taken out again."""
    return pd.util.hash_array(labels.astype(np.int64) + ((column + 1) << 40))


def group_labels(key: np.ndarray) -> np.ndarray:
    """Labels of the rows that are alike in every line of `key`. One with only gaps is alone."""
    labels = labelled(np.sum([hashed(labelled(line), j) for j, line in enumerate(key)], axis=0))
    return labelled(np.where(np.isnan(key).all(axis=0), -1 - np.arange(len(labels)), labels))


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


def agreement(lines: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each line, 1 if the rows `first` always equal their partners, and 0 if only by chance.

    Gaps abstain, and a line that hardly varies among these rows gets 0.
    """
    left, right = lines[:, first], lines[:, second]
    strangers = right[:, _mixed(len(second))]
    differing, by_chance = ((np.abs(left - other) > 0).sum(axis=1) for other in (right, strangers))
    is_telling = by_chance >= min(10, len(first) / 3)
    return np.where(is_telling, 1 - differing / np.maximum(by_chance, 1), 0)


@lru_cache(64)
def _mixed(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)
