"""Arithmetic on labels: which rows are alike, and how many would be by chance."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

import numpy as np
import pandas as pd

BLOCK_ROWS = 2**16


def labelled(values: np.ndarray | pd.Series) -> np.ndarray:
    """Each value's number in order of appearance. A gap is a value like any other."""
    labels = pd.factorize(values)[0]  # quicker than with `use_na_sentinel` off
    return pd.factorize(labels)[0] if labels.min(initial=0) < 0 else labels


def hashed(labels: np.ndarray, column: int) -> np.ndarray:
    """Hashes to be added up over columns, so that one column can be taken out again."""
    return pd.util.hash_array(labels.astype(np.int64) + ((column + 1) << 40))


def cell_hashes(cells: pd.Series) -> np.ndarray:
    """Equal for equal cells. Unlike labels, they take no table of all the different ones."""
    hashes = np.empty(len(cells), np.uint64)
    for start in range(0, len(cells), BLOCK_ROWS):
        block = np.asarray(cells.array[start : start + BLOCK_ROWS])
        if block.dtype.kind == "f":  # a zero or a gap may have a sign
            block = np.where(np.isnan(block), np.nan, block + 0.0)
        hashes[start : start + BLOCK_ROWS] = pd.util.hash_array(block)
    return hashes


def count_distinct(values: np.ndarray) -> int:
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))


def joint_labels(lines: Iterable[np.ndarray]) -> np.ndarray:
    """Labels of the rows that are alike in every line."""
    return reduce(lambda one, other: labelled(one * len(one) + other), map(labelled, lines))


def group_labels(key: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Labels of the rows that are alike in every line of `key`. One with only gaps is alone."""
    labels, is_alone = joint_labels(key), np.logical_and.reduce([np.isnan(line) for line in key])
    labels[is_alone] = -1 - np.arange(np.count_nonzero(is_alone))
    return labelled(labels) if is_alone.any() else labels


def set_sizes(labels: np.ndarray) -> np.ndarray:
    """For each row, the number of rows with its label."""
    return np.bincount(labels)[labels]


def match_rate(labels: np.ndarray) -> float:
    """The chance that two different rows have the same label."""
    sizes, rows = np.bincount(labels), len(labels)
    return float(sizes @ (sizes - 1)) / max(rows * (rows - 1), 1)


def first_rows(labels: np.ndarray) -> np.ndarray:
    """The position of the first row with each label, in the order of the rows."""
    if len(labels) * 16 < (count := labels.max(initial=0) + 1):
        return np.sort(np.unique(labels, return_index=True)[1])
    first = np.full(count, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.sort(first[first < len(labels)])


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
