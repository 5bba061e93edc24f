"""Rows that repeat another, told apart from rows that are alike by chance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from earnkeep.data.alike import cell_hashes, count_distinct, first_rows, hashed, labelled, set_sizes
from earnkeep.data.excerpt import Excerpt

MIN_REPEATS, MIN_SHARE = 5, 0.01  # fewer cannot sway a choice, and leave the split as it is
MIN_DISTINCT = 12  # a table of fewer different rows is a coarse one
RARE = 0.1  # a row is common where chance gives it more partners than this
BY_CHANCE = 0.25  # the most of the repeats that chance may account for
PROBES = 12  # columns on which near misses are counted
MAX_ODDS = 20  # one near miss in a column that hardly varies must not outweigh all the copies
ODD = np.uint64(0x9E3779B97F4A7C15)  # so that the order of the columns counts in a row's hash
STAMP_NAME = re.compile(r"(?i:(^|[\W_])id|time_?stamp)$|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Copies:
    repeats: int  # rows that repeat an earlier one
    originals: int  # rows that are repeated
    differ_in: list[str]  # the ids and time stamps in which copies differ
    example: list[int]  # a row and its first copy, as in splits.csv


def find_copies(
    frame: Excerpt, y: np.ndarray, compared: list[str], grouping: list[str]
) -> tuple[np.ndarray, Copies] | None:
    """A label for each row, shared by its copies. `grouping` names the columns of `split.by`."""
    if not _may_repeat(frame, y, compared):
        return None
    ids = {name for name in compared if _is_id(frame, name)}
    if len(counts := {name for name in ids if frame.kind(name) == "f"}) > 2:
        ids -= {name for name in counts if not _is_stamp(frame, name)}  # so many are measurements
    stamps = {name for name in compared if _is_stamp(frame, name) and name not in grouping}
    # A date may be what tells the rows of a panel apart, and so is tried both ways.
    for ignored in dict.fromkeys(map(frozenset, (ids | stamps, ids, ()))):
        labels = _beyond_chance(frame, y, [name for name in compared if name not in ignored])
        if labels is not None:
            copies = _record(frame, labels, [name for name in compared if name in ignored])
            if copies.repeats >= 2 * MIN_REPEATS or not copies.differ_in:
                return labels, copies
    return None


def _is_stamp(frame: Excerpt, name: str) -> bool:
    return frame.kind(name) == "M" or bool(STAMP_NAME.search(name))


def _is_id(frame: Excerpt, name: str) -> bool:
    """Text, dates, whole numbers or a running clock, different in nearly every row."""
    first = frame.take(slice(1000))[name]
    if first.dtype.kind == "f" and (first % 1 > 0).any() and not (np.diff(first) > 0).all():
        return False
    if len(pd.unique(first)) < 0.95 * len(first):
        return False
    return count_distinct(cell_hashes(frame[name])) >= 0.95 * len(frame)


def _enough(rows: int) -> float:
    return max(MIN_REPEATS, MIN_SHARE * rows)


def _may_repeat(frame: Excerpt, y: np.ndarray, compared: list[str]) -> bool:
    """Count the repeats in ever more columns, numbers first. Most tables need only one or two."""
    hashes = cell_hashes(pd.Series(y, copy=False))
    names = sorted(compared, key=lambda name: frame.kind(name) != "f")
    telling = (name for name in names if not _is_stamp(frame, name) and not _is_id(frame, name))
    step = 1
    while len(y) - count_distinct(hashes) >= _enough(len(y)):
        if not (more := list(islice(telling, step))):
            return True
        for name in more:
            hashes *= ODD
            hashes += cell_hashes(frame[name])
        step *= 2
    return False


def _beyond_chance(frame: Excerpt, y: np.ndarray, compared: list[str]) -> np.ndarray | None:
    """Labels of the rare rows' copies, if they are far more than chance would give."""
    rows, probes = len(y), [_narrow(np.searchsorted(np.unique(y), y))]
    hashes, log_chance = hashed(probes[0], 0), np.log(set_sizes(probes[0]) / rows)
    is_blank = y == 0
    for position, name in enumerate(sorted(compared), 1):
        cells = frame[name]
        column = labelled(cells.array)
        hashes += hashed(column, position)
        log_chance += np.log(np.bincount(column) / rows)[column]
        if cells.dtype.kind == "f":
            is_blank &= ~(np.abs(cells.to_numpy()) > 0)
        if position < PROBES:
            probes.append(_narrow(column))
    labels = labelled(hashes)
    sizes = set_sizes(labels)
    # A set's own rows make its values look common, which matters where the columns are few.
    for column in probes:
        log_chance += np.log1p((1 - sizes) / set_sizes(column))
    partners = np.exp(log_chance, out=log_chance)
    partners *= rows

    # Rows of nothing but zeros, as of days when a shop is shut, are each an event of its own.
    is_rare = (partners < RARE) & ~is_blank
    once = is_rare / sizes  # so that each set of rows counts once in a sum
    repeats = once @ (sizes - 1)
    if round(repeats) < _enough(rows) or round(once.sum()) < MIN_DISTINCT:
        return None
    if once @ partners > BY_CHANCE * repeats:
        return None
    once = (partners < 1) / sizes  # a near miss makes its row less rare, and must still be seen
    most = BY_CHANCE * (once @ (sizes - 1))
    if any(once @ expected > most for expected in _by_near_misses(hashes, sizes, probes)):
        return None
    return labelled(np.where(is_rare, labels, -1 - np.arange(rows)))


def _narrow(labels: np.ndarray) -> np.ndarray:
    return labels.astype(np.min_scalar_type(labels.max()))


def _by_near_misses(
    hashes: np.ndarray, sizes: np.ndarray, probes: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """Estimates of each row's partners by chance that allow for columns which go together.

    Where rows often match by chance, they often miss each other in just one column, too.
    """
    for position, column in enumerate(probes):
        near_misses = set_sizes(labelled(hashes - hashed(column, position))) - sizes
        alike = set_sizes(column)
        odds = (alike - 1) / np.maximum(len(column) - alike, 1)
        yield near_misses * (np.minimum(odds, MAX_ODDS) if position else odds)
    # Among rows that are otherwise alike, the target's next value is about as likely as its own.
    ranks = probes[0]
    next_up = hashes - hashed(ranks, 0) + hashed(ranks + np.int64(1), 0)
    yield pd.Series(hashes).value_counts().reindex(next_up, fill_value=0).to_numpy()


def _record(frame: Excerpt, labels: np.ndarray, ignored: list[str]) -> Copies:
    original = first_rows(labels)[labels]
    repeats = np.flatnonzero(original != np.arange(len(labels)))
    columns = ((name, labelled(frame[name])) for name in ignored)
    return Copies(
        len(repeats),
        len(np.unique(labels[repeats])),
        [name for name, column in columns if (column != column[original]).any()],
        frame.index[[original[repeats[0]], repeats[0]]].tolist(),
    )
