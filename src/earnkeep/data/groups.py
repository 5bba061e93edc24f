"""Groups of rows, such as a store's or a patient's, and the columns that vary only between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earnkeep.data.alike import agreement, group_labels, labelled
from earnkeep.data.column import Column
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.group_keys import CONSTANT, likely_keys

PAIRS = 5000  # of rows in one group, on which a column is seen to be constant
MOST_ROWS = 2**20  # among which those are sought


@dataclass(frozen=True)
class Groups:
    count: int
    named_by: str | None  # the column that names them, if one does
    between: list[str]  # the other candidates that vary only between groups
    key: list[str]  # the columns whose values tell a row's group; none under `split.by`


def find_groups(frame: Excerpt, columns: Sequence[Column]) -> Groups | None:
    """`frame` holds no copies, and `columns` are in an order that does not depend on the file's."""
    for key in likely_keys(frame, columns)[:3]:
        lines = [c.encode(frame[c.name]) for c in columns if c.name in key.columns]
        sizes = np.bincount(labels := group_labels(lines))
        if sizes[sizes > 1].sum() / len(labels) >= 0.6 and sizes.max() <= len(labels) / 3:
            name = key.columns[0] if key.is_name else None
            count = len(sizes) - int(np.logical_and.reduce([np.isnan(c) for c in lines]).sum())
            return Groups(count, name, _between(frame, columns, name, labels), key.columns)
    return None


def set_groups(
    frame: Excerpt, columns: Sequence[Column], labels: np.ndarray, by: list[str]
) -> Groups:
    """The same account of the groups of `split.by`."""
    name, labels = by[0] if len(by) == 1 else None, labelled(labels)
    return Groups(int(labels.max()) + 1, name, _between(frame, columns, name, labels), [])


def _between(
    frame: Excerpt, columns: Sequence[Column], named_by: str | None, labels: np.ndarray
) -> list[str]:
    random = np.random.default_rng(0)
    mixed = random.permutation(len(labels))[:MOST_ROWS]
    order = mixed[np.argsort(labels[mixed], kind="stable")]
    same = random.permutation(np.flatnonzero(np.diff(labels[order]) == 0))[:PAIRS]
    if not len(same):
        return []
    involved, positions = np.unique([order[same], order[same + 1]], return_inverse=True)
    frame, (first, second) = frame.take(involved), positions.reshape(2, -1)
    lines = ((c.name, c.encode(frame[c.name])[None]) for c in columns if c.name != named_by)
    return [name for name, line in lines if agreement(line, first, second)[0] >= CONSTANT]
