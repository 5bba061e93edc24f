"""Groups of rows, such as a store's or a patient's, found from the candidate columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from earnkeep.data.alike import hashed, jointly, labelled, match_rate, set_sizes
from earnkeep.data.column import CATEGORIES, NUMBERS, Column, Kind
from earnkeep.data.resample import shuffled

SEARCH_ROWS, SEARCH_COLUMNS = 20_000, 150
ANCHORS, PAIRS = 96, 200  # rows whose nearest neighbour is sought; pairs that screen a column
MIN_GROUPS, MANY_GROUPS = 6, 20
CONSTANT = 0.98  # of agreement beyond chance: a mistyped cell does not make a column vary
IMPLIED = 0.75  # the same, for a column that others nearly settle
LIFT = 10  # times as many rows are alike in the groups' columns as if those were independent
ENTITY = re.compile(
    r"(.* )?(id|nr|subject|subj|patient|participant|respondent|person|individual|student|pupil"
    r"|child|customer|client|user|account|member|employee|household|family|firm|company|store|shop"
    r"|branch|school|classroom|teacher|hospital|clinic|doctor|site|centre|center|cluster|herd|farm"
    r"|animal|device|machine|batch|player|team)( (name|no|nr|number|code|key))?"
)


@dataclass(frozen=True)
class Groups:
    count: int
    named_by: str | None  # the column that names them, if one does
    between: list[str]  # the other candidates that vary only between groups
    key: list[str]  # the columns whose values tell a row's group; none under `split.by`


class _Found(NamedTuple):
    evidence: float
    groups: int
    key: list[str]
    is_name: bool


def find_groups(frame: pd.DataFrame, columns: Sequence[Column]) -> Groups | None:
    """`frame` holds no copies, and `columns` are in an order that does not depend on the file's."""
    if len(frame) < 2 * MIN_GROUPS:
        return None
    search = _Search(frame, columns)
    judged = sorted(filter(None, map(search.judge, search.keys())), reverse=True)
    for found in [f for f in judged if not any(_subdivides(f, other) for other in judged)][:3]:
        labels = group_labels([c.encode(frame[c.name]) for c in columns if c.name in found.key])
        if _is_gathered(labels):
            name = found.key[0] if found.is_name else None
            others = [column for column in columns if column.name != name]
            return Groups(int(labels.max()) + 1, name, _between(frame, others, labels), found.key)
    return None


def set_groups(
    frame: pd.DataFrame, columns: Sequence[Column], labels: np.ndarray, by: list[str]
) -> Groups:
    """The same account of the groups of `split.by`."""
    name, labels = by[0] if len(by) == 1 else None, labelled(labels)
    others = [column for column in columns if column.name != name]
    return Groups(int(labels.max()) + 1, name, _between(frame, others, labels), [])


def group_labels(key: list[np.ndarray] | np.ndarray) -> np.ndarray:
    """A row with nothing but gaps in its `key` is a group of its own."""
    labels = jointly(key)
    return labelled(np.where(np.isnan(key).all(axis=0), -1 - np.arange(len(labels)), labels))


def _subdivides(found: _Found, other: _Found) -> bool:
    """Whether `found` only cuts named groups in two or three, where a column of theirs changes."""
    is_part = other.is_name and len(found.key) > 1 and other.key[0] in found.key
    return is_part and found.groups < 3 * other.groups


def _is_gathered(labels: np.ndarray) -> bool:
    sizes = set_sizes(labels)
    return bool((sizes > 1).mean() >= 0.6 and sizes.max() <= len(labels) / 3)


def _between(frame: pd.DataFrame, columns: Sequence[Column], labels: np.ndarray) -> list[str]:
    first, second = _partners(labels, SEARCH_ROWS)
    if not len(first):
        return []
    is_involved = np.zeros(len(frame), bool)
    is_involved[first] = is_involved[second] = True
    frame, position = frame[is_involved], np.cumsum(is_involved) - 1
    first, second = position[first], position[second]
    lines = ((column.name, column.encode(frame[column.name])[None]) for column in columns)
    return [name for name, line in lines if _agreement(line, first, second)[0] >= CONSTANT]


def _partners(labels: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Random pairs of rows with the same label."""
    mixed = np.random.default_rng(0).permutation(len(labels))
    order = mixed[np.argsort(labels[mixed], kind="stable")]
    same = np.flatnonzero(labels[order[1:]] == labels[order[:-1]])
    same = same[np.linspace(0, len(same) - 1, min(most, len(same))).astype(int)]
    return order[same], order[same + 1]


def _agreement(lines: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each line, 1 if partners always agree, and 0 if no more than other rows. Gaps abstain."""
    left, right = lines[:, first], lines[:, second]
    strangers = right[:, np.random.default_rng(0).permutation(len(second))]
    differing, by_chance = ((np.abs(left - other) > 0).sum(axis=1) for other in (right, strangers))
    return np.where(
        by_chance >= min(10, len(first) / 3), 1 - differing / np.maximum(by_chance, 1), 0
    )


def _is_entity_name(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return bool(ENTITY.fullmatch(" ".join(words).lower()))


class _Search:
    """A bounded sample of the rows, and of the columns that repeat their values."""

    def __init__(self, frame: pd.DataFrame, columns: Sequence[Column]) -> None:
        if len(frame) > SEARCH_ROWS:
            frame = frame.iloc[np.sort(shuffled(len(frame), 0)[:SEARCH_ROWS])]
        stride = -(-len(columns) // (4 * SEARCH_COLUMNS))
        named = [column for column in columns if _is_entity_name(column.name)]
        lines = ((c, c.encode(frame[c.name])) for c in dict.fromkeys([*named, *columns[::stride]]))
        coded = ((column, line, labelled(line)) for column, line in lines)
        repeating = (entry for entry in coded if 0 < entry[2].max() < len(frame) - MIN_GROUPS)
        entries = list(islice(repeating, SEARCH_COLUMNS))
        self.rows, self.columns = len(frame), [entry[0] for entry in entries]
        self.lines = np.array([entry[1] for entry in entries])
        self.labels = np.array([entry[2] for entry in entries], np.int16).reshape(-1, self.rows)
        self.chance = np.array([match_rate(labels) for labels in self.labels])

    def keys(self) -> Iterator[list[int]]:
        """Sets of columns that may tell the groups: each by itself, then those that go together."""
        yield from ([j] for j, labels in enumerate(self.labels) if labels.max() + 1 >= MIN_GROUPS)
        if len(pool := self._free_columns()) >= 3:
            rows = np.arange(self.rows)
            for first, second in (rows[:-1], rows[1:]), self._nearest_neighbours(pool):
                agreeing = (self.labels[pool][:, first] == self.labels[pool][:, second]).mean(1)
                excess = (agreeing - self.chance[pool]) / (1 - self.chance[pool])
                order = np.lexsort((self.chance[pool], -excess.round(2)))
                yield from islice(self._plateaus(pool[order][excess[order] > 0.2]), 2)

    def judge(self, key: list[int]) -> _Found | None:
        labels = self.labels[key[0]] if len(key) == 1 else group_labels(self.lines[key])
        first, second = _partners(labels, PAIRS)
        if len(key) == 1:
            is_known = ~np.isnan(self.lines[key[0], first])
            first, second = first[is_known], second[is_known]
        count = int(labels.max()) + 1
        if count < MIN_GROUPS or len(first) < MIN_GROUPS:
            return None
        constant = np.flatnonzero(_agreement(self.lines, first, second) >= CONSTANT)
        is_entity = len(key) == 1 and self._is_entity(key[0])
        if len(constant) < 2 and not is_entity:
            return None
        facts = self._facts(list(dict.fromkeys([*key, *constant])), labels)
        lift = np.log(match_rate(labels)) - np.log(self.chance[facts]).sum()
        is_shown = lift >= np.log(LIFT) and len(facts) >= (2 if count >= MANY_GROUPS else 4)
        if len(key) == 1 and count >= MANY_GROUPS:
            # Levels may just belong to wider classes, but a number's would follow its order.
            is_shown |= len(facts) >= (2 if self.columns[key[0]].kind in NUMBERS else 3)
        if not is_entity and not (is_shown and (len(key) == 1 or self._is_redundant(facts))):
            return None
        column = self.columns[key[0]]
        is_name = is_entity or (len(key) == 1 and self._is_label(key[0]))
        names = [self.columns[j].name for j in key]
        gaps = np.isnan(self.lines[key]).any(axis=0).mean()
        evidence = len(facts) + 2 * is_entity + is_name / 2 + (len(key) == 1) / 4 - gaps
        return _Found(evidence, count, names, is_name and column.kind is not Kind.ORDINAL)

    def _is_label(self, j: int) -> bool:
        """Whether a column that tells the groups apart names them, and does not measure them."""
        if self.columns[j].kind is not Kind.NUMERIC:
            return True
        values = self.lines[j][~np.isnan(self.lines[j])]
        return not (values % 1).any() and (
            self._runs_in_order(j) or np.ptp(values) < 1.2 * len(set(values))
        )

    def _runs_in_order(self, j: int) -> bool:
        return bool((np.diff(self.lines[j]) >= 0).all())

    def _is_entity(self, j: int) -> bool:
        """Whether a column names groups by the look of it, with no other to bear it out."""
        column, line, sizes = self.columns[j], self.lines[j], np.bincount(self.labels[j])
        if column.kind in CATEGORIES:
            stems = {re.sub(r"[0-9]+$", "#", level) for level in column.levels}
            is_numbered = len(stems) == 1 and stems != {"#"}
            is_even = sizes.var() < sizes.mean() / 2  # more so than rows drawn at random
            looks = len(sizes) >= MANY_GROUPS and (is_numbered or is_even)
            return looks or _is_entity_name(column.name)
        is_whole = column.kind is Kind.NUMERIC and not (line % 1 > 0).any()
        return is_whole and _is_entity_name(column.name) and sizes.max() < 4 * sizes.mean()

    def _facts(self, constant: list[int], labels: np.ndarray) -> list[int]:
        """Those of the columns that are no dummy of one group, nor a smooth function of another."""
        one_each = np.unique(labels, return_index=True)[1]
        facts: list[int] = []
        for j in constant[:24]:
            line = self.lines[j, one_each]
            if len(line) - np.bincount(self.labels[j, one_each]).max() < 2:
                continue
            ordered = [k for k in facts[:4] if self.columns[k].kind not in CATEGORIES]
            others = (self.lines[k, one_each] for k in ordered)
            is_number = self.columns[j].kind not in CATEGORIES
            if not any(_follows(line, o) or (is_number and _follows(o, line)) for o in others):
                facts.append(j)
        return facts

    def _is_redundant(self, facts: list[int]) -> bool:
        """Whether each column is settled by the others, which mere correlation does not do.

        A total or a recoding would be, and so is left out first.
        """
        lines = np.nan_to_num(self.lines[facts, :2000])
        lines = lines - lines.mean(axis=1, keepdims=True)
        pivots = np.abs(np.diagonal(np.linalg.qr(lines.T, mode="r")))
        own: list[int] = []
        for j, pivot, length in zip(facts, pivots, np.linalg.norm(lines, axis=1), strict=False):
            if pivot > 1e-3 * length and not any(self._settles(k, j) for k in own):
                own.append(j)
        if len(own) < 4:
            return False
        hashes = [hashed(self.labels[j], j) for j in own]
        whole = np.sum(hashes, axis=0)
        alike = match_rate(labelled(whole))
        kept = np.array([alike / match_rate(labelled(whole - part)) for part in hashes])
        settled = (kept - self.chance[own]) / (1 - self.chance[own])
        return bool(np.median(settled) >= IMPLIED and settled.min() >= IMPLIED / 2)

    def _settles(self, k: int, j: int) -> bool:
        both = labelled(self.labels[k].astype(int) * self.rows + self.labels[j])
        return bool(both.max() == self.labels[k].max())

    def _free_columns(self) -> np.ndarray:
        """All but the flags that exclude or imply one another, as the dummies of one factor do."""
        flags = np.flatnonzero([labels.max() == 1 for labels in self.labels])
        on = self.labels[flags].astype(np.float32)
        both, each = on @ on.T, on.sum(axis=1)
        cells = [both, each - both, (each - both).T, self.rows - each - each[:, None] + both]
        tied = (np.min(cells, axis=0) == 0).sum(axis=0) > 2
        free = np.setdiff1d(np.arange(len(self.columns)), flags[tied])
        return free[self.chance[free] < 0.9]

    def _nearest_neighbours(self, pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, and for each the one that shares most of its values."""
        anchors = np.linspace(0, self.rows - 1, min(ANCHORS, self.rows)).astype(int)
        shared = np.zeros((len(anchors), self.rows), np.uint8)
        for labels in self.labels[pool]:
            shared += labels[anchors, None] == labels
        shared[np.arange(len(anchors)), anchors] = 0
        return anchors, shared.argmax(axis=1)

    def _plateaus(self, order: np.ndarray) -> Iterator[list[int]]:
        """The beginnings of `order` whose last columns hardly part the rows any further."""
        labels, alike, was_implied = np.zeros(self.rows, int), 1.0, False
        for position, j in enumerate(order):
            labels = labelled(labels * self.rows + self.labels[j])
            before, alike = alike, match_rate(labels)
            is_implied = alike / before - self.chance[j] >= IMPLIED * (1 - self.chance[j])
            if was_implied and not is_implied:
                yield order[:position].tolist()
            if alike * self.rows**2 < 4 * MIN_GROUPS:
                return
            was_implied = is_implied and position >= 2
        if was_implied:
            yield order.tolist()


def _follows(line: np.ndarray, other: np.ndarray) -> bool:
    """Whether `line` goes smoothly with `other`, as its square or its class does."""
    known = ~np.isnan(line + other)
    line, other = line[known], other[known]
    if len(np.unique(other)) < len(other) / 2:
        return False
    steps = np.sign(np.diff(line[np.argsort(other, kind="stable")]))
    moves = steps[steps != 0]
    turns = np.count_nonzero(np.diff(moves))
    return bool(
        turns <= max(1, len(line) // 10) or len(moves) < 2 * len(np.unique(line)) <= len(line) / 2
    )
