"""Rows that repeat another, told apart from rows that are alike by chance."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earnkeep.data.alike import hashed, labelled, set_sizes

MIN_REPEATS, MIN_SHARE = 5, 0.01  # fewer cannot sway a choice, and leave the split as it is
MIN_DISTINCT = 12  # a table of fewer different rows is a coarse one
RARE = 0.1  # a row is common where chance gives it more partners than this
BY_CHANCE = 0.25  # the most of the repeats that chance may account for
PROBES = 12  # columns on which near misses are counted
MAX_ODDS = 20  # one near miss in a column that hardly varies must not outweigh all the copies
STAMP_NAME = re.compile(r"(?i:(^|[\W_])id|time_?stamp)$|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Copies:
    repeats: int  # rows that repeat an earlier one
    originals: int  # rows that are repeated
    differ_in: list[str]  # the ids and time stamps in which copies differ
    example: list[int]  # a row and its first copy, as in splits.csv


def find_copies(
    frame: pd.DataFrame, y: np.ndarray, compared: list[str], grouping: list[str]
) -> tuple[np.ndarray, Copies] | None:
    """A label for each row, shared by its copies. `grouping` names the columns of `split.by`."""
    if not _may_repeat(frame, y, compared):
        return None
    ids = {name for name in compared if _is_id(frame[name])}
    stamps = {name for name in compared if _is_stamp(frame[name]) and name not in grouping}
    # A date may be what tells the rows of a panel apart, and so is tried both ways.
    for ignored in dict.fromkeys(map(frozenset, (ids | stamps, ids, ()))):
        labels = _beyond_chance(frame, y, [name for name in compared if name not in ignored])
        if labels is not None:
            return labels, _record(frame, labels, [name for name in compared if name in ignored])
    return None


def _is_stamp(cells: pd.Series) -> bool:
    return cells.dtype.kind == "M" or bool(STAMP_NAME.search(cells.name))


def _is_id(cells: pd.Series) -> bool:
    """Text, dates, whole numbers or a running clock, different in nearly every row."""
    if cells.dtype.kind == "f":
        first = cells.to_numpy()[:1000]
        if (first % 1 > 0).any() and not (np.diff(first) > 0).all():
            return False
    return all(len(pd.unique(part)) >= 0.95 * len(part) for part in (cells.array[:1000], cells))


def _enough(rows: int) -> float:
    return max(MIN_REPEATS, MIN_SHARE * rows)


def _may_repeat(frame: pd.DataFrame, y: np.ndarray, compared: list[str]) -> bool:
    """Narrow the suspects column by column. Most tables are cleared after one or two."""
    suspects, labels = np.arange(len(y)), labelled(y)
    columns = (frame[name] for name in compared)
    telling = (cells for cells in columns if not _is_stamp(cells) and not _is_id(cells))
    while len(suspects) - (labels.max() + 1) >= _enough(len(y)):
        if (cells := next(telling, None)) is None:
            return True
        shared = set_sizes(labels) > 1
        suspects = suspects[shared]
        labels = labelled(labels[shared] * len(y) + labelled(cells.array[suspects]))
    return False


def _beyond_chance(frame: pd.DataFrame, y: np.ndarray, compared: list[str]) -> np.ndarray | None:
    """Labels of the rare rows' copies, if they are far more than chance would give."""
    rows = len(y)
    hashes, log_chance, probes = np.zeros(rows, np.uint64), np.zeros(rows), []
    for position, cells in enumerate([y, *(frame[name].array for name in sorted(compared))]):
        column = labelled(cells)
        hashes += hashed(column, position)
        log_chance += np.log(np.bincount(column) / rows)[column]
        if position < PROBES:
            probes.append(column)
    labels = labelled(hashes)
    sizes = set_sizes(labels)
    # A set's own rows make its values look common, which matters where the columns are few.
    for column in probes:
        log_chance += np.log1p(-(sizes - 1) / set_sizes(column))
    partners = rows * np.exp(log_chance)

    is_rare = partners < RARE
    once = is_rare / sizes  # so that each set of rows counts once in a sum
    repeats = once @ (sizes - 1)
    if round(repeats) < _enough(rows) or round(once.sum()) < MIN_DISTINCT:
        return None
    if once @ partners > BY_CHANCE * repeats:
        return None
    # Columns that go together make more rows alike than independent ones would. Then rows that
    # miss each other in just one column are common too, and tell how many match by chance.
    once = (partners < 1) / sizes  # a near miss makes its row less rare, and must still be seen
    for position, column in enumerate(probes):
        near_misses = set_sizes(labelled(hashes - hashed(column, position))) - sizes
        alike = set_sizes(column)
        odds = (alike - 1) / np.maximum(rows - alike, 1)
        expected = near_misses * (np.minimum(odds, MAX_ODDS) if position else odds)
        if once @ expected > BY_CHANCE * (once @ (sizes - 1)):
            return None
    return labelled(np.where(is_rare, labels, -1 - np.arange(rows)))


def _record(frame: pd.DataFrame, labels: np.ndarray, ignored: list[str]) -> Copies:
    original = np.unique(labels, return_index=True)[1][labels]
    repeats = np.flatnonzero(original != np.arange(len(labels)))
    columns = ((name, labelled(frame[name])) for name in ignored)
    return Copies(
        len(repeats),
        len(np.unique(labels[repeats])),
        [name for name, column in columns if (column != column[original]).any()],
        frame.index[[original[repeats[0]], repeats[0]]].tolist(),
    )
