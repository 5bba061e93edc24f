"""The search for columns whose values tell groups of rows apart, on a bounded sample."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from earnkeep.data.alike import agreement, group_labels, hashed, labelled, match_rate
from earnkeep.data.column import CATEGORIES, NUMBERS, Column, Kind
from earnkeep.data.excerpt import Excerpt

STRETCHES, STRETCH_ROWS = 100, 200  # a long table is searched in stretches, as groups often lie
SEEN_COLUMNS, SEARCHED_COLUMNS = 600, 150
ANCHORS = 96  # rows whose nearest neighbour is sought
PAIRS = 150  # of rows in one group, on which columns are screened
MIN_GROUPS, MANY_GROUPS = 6, 20
CONSTANT = 0.98  # of agreement beyond chance: a mistyped cell does not make a column vary
IMPLIED = 0.75  # the same, for a column that others nearly settle
LIFT = 10  # times as many rows are alike in the groups' columns as if those were independent
NUMBER = "id|nr|no|number|code|key"
ENTITY = re.compile(
    r"(.* )?(id|nr|subject|subj|patient|participant|respondent|person|individual|student|pupil"
    r"|child|customer|client|user|account|member|employee|household|family|firm|company|store|shop"
    r"|branch|school|classroom|teacher|hospital|clinic|doctor|site|centre|center|cluster|herd|farm"
    rf"|animal|device|machine|batch|player|team)( ?(name|{NUMBER}))?"
)


class Key(NamedTuple):
    evidence: float
    groups: int
    columns: list[str]
    is_name: bool  # it is one column, which names the groups and does not measure them

    def subdivides(self, other: Key) -> bool:
        """Whether it only cuts named groups in two or three, where a column of theirs changes."""
        is_part = other.is_name and len(self.columns) > 1 and other.columns[0] in self.columns
        return is_part and self.groups < 3 * other.groups


def likely_keys(frame: Excerpt, columns: Sequence[Column]) -> list[Key]:
    """The best borne out first."""
    if len(frame) < 2 * MIN_GROUPS:
        return []
    table = _Table(frame, columns)
    singles = (_single_key(table, j) for j in range(len(table.columns)))
    joint = (_joint_key(table, key) for key in dict.fromkeys(_joint_candidates(table)))
    keys = sorted(filter(None, [*singles, *joint]), reverse=True)
    return [key for key in keys if not any(map(key.subdivides, keys))]


class _Table:
    """Those of the columns that repeat their values, as numbers and as labels."""

    def __init__(self, frame: Excerpt, columns: Sequence[Column]) -> None:
        if len(frame) > STRETCHES * STRETCH_ROWS:
            starts = np.linspace(0, len(frame) - STRETCH_ROWS, STRETCHES).astype(int)
            frame = frame.take((starts[:, None] + np.arange(STRETCH_ROWS)).ravel())
        self.named = [column for column in columns if ENTITY.fullmatch(_words(column.name))]
        seen = dict.fromkeys([*self.named, *columns[:: 1 + len(columns) // SEEN_COLUMNS]])
        lines = ((column, column.encode(frame[column.name])) for column in seen)
        repeating = (e for e in lines if 1 < len(np.unique(e[1])) <= len(frame) - MIN_GROUPS)
        entries = list(islice(repeating, SEARCHED_COLUMNS))
        self.rows, self.columns = len(frame), [entry[0] for entry in entries]
        self.lines = np.array([entry[1] for entry in entries])
        self.labels = np.array(list(map(labelled, self.lines)), np.int16).reshape(-1, self.rows)
        self.chance = np.array([match_rate(labels) for labels in self.labels])
        self._mixed = np.random.default_rng(0).permutation(self.rows)

    def facts(self, key: Sequence[int], labels: np.ndarray) -> list[int]:
        """`key` and the columns that are constant with it, each saying something of its own.

        A dummy of one group does not, nor does a smooth function of an earlier column.
        """
        one_each = np.empty(int(labels.max()) + 1, int)
        one_each[labels] = np.arange(self.rows)
        rows = self._mixed[~np.isnan(self.lines[key[0]])[self._mixed]]
        rows = rows[one_each[labels[rows]] != rows][:PAIRS]
        if len(rows) < MIN_GROUPS:
            return []
        constant = np.flatnonzero(agreement(self.lines, rows, one_each[labels[rows]]) >= CONSTANT)
        if len(key) == 1 and len(constant) < 2:
            return list(key)
        facts: list[int] = []
        for j in islice(dict.fromkeys([*key, *constant]), 24):
            line, is_number = self.lines[j, one_each], self.columns[j].kind not in CATEGORIES
            ordered = [k for k in facts[:3] if self.columns[k].kind not in CATEGORIES]
            earlier = (self.lines[k, one_each] for k in ordered)
            is_dummy = len(line) - np.bincount(self.labels[j, one_each]).max() < 2
            if not is_dummy and not any(
                _follows(line, other) or (is_number and _follows(other, line)) for other in earlier
            ):
                facts.append(j)
        return facts

    def lift(self, facts: list[int], labels: np.ndarray) -> float:
        return match_rate(labels) / max(self.chance[facts].prod(), 1e-300)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()


def _follows(line: np.ndarray, other: np.ndarray) -> bool:
    """Whether `line` goes smoothly with `other`, as its square or its class does."""
    known = ~np.isnan(line + other)
    order = np.argsort(other[known], kind="stable")
    line, other = line[known][order], other[known][order]
    if np.count_nonzero(np.diff(other)) + 1 < len(other) / 2:
        return False
    steps = np.sign(np.diff(line))
    moves = steps[steps != 0]
    if np.count_nonzero(np.diff(moves)) <= max(1, len(line) // 10):
        return True
    return len(moves) < len(line) / 2 and len(moves) < 2 * len(np.unique(line)) <= len(line) / 2


def _single_key(table: _Table, j: int) -> Key | None:
    column, labels = table.columns[j], table.labels[j]
    if (groups := int(labels.max()) + 1) < MIN_GROUPS or not (facts := table.facts([j], labels)):
        return None
    if len(facts) < 2 and column.kind not in CATEGORIES and column not in table.named:
        return None
    values = table.lines[j][~np.isnan(table.lines[j])]
    is_whole = column.kind is Kind.NUMERIC and not (values % 1).any()
    is_in_runs = bool(np.count_nonzero(np.diff(labels)) < 1.1 * groups)
    is_entity = _is_entity(column, np.bincount(labels), is_whole, is_in_runs)
    if groups < MANY_GROUPS:
        is_shown = len(facts) >= 4 and table.lift(facts, labels) >= LIFT
    else:
        # Levels may just belong to wider classes, but a number's classes would follow its order.
        needed = 2 if column.kind in NUMBERS or table.lift(facts, labels) >= LIFT else 3
        is_shown = len(facts) >= needed
    if not is_entity and not is_shown:
        return None
    is_serial = is_whole and ((np.diff(values) >= 0).all() or np.ptp(values) < 1.2 * groups)
    is_name = bool(is_entity or is_serial or column.kind in {*CATEGORIES, Kind.DATE})
    # Among keys with as many facts, a name is best, and then one column with few gaps.
    evidence = len(facts) + 2 * is_entity + is_name / 2 + len(values) / table.rows / 4
    return Key(evidence, groups, [column.name], is_name)


def _is_entity(column: Column, sizes: np.ndarray, is_whole: bool, is_in_runs: bool) -> bool:
    """Whether a column names groups by the look of it, with no other to bear it out."""
    words = _words(column.name)
    is_even = sizes.var() < sizes.mean() / 2  # more so than rows drawn at random
    if column.kind in CATEGORIES:
        stems = {re.sub(r"[0-9]+$", "#", level) for level in column.levels}
        is_numbered = len(stems) == 1 and stems != {"#"}
        looks_so = len(sizes) >= MANY_GROUPS and (is_numbered or is_even)
        return bool(looks_so or ENTITY.fullmatch(words))
    if not is_whole or not ENTITY.fullmatch(words):
        return False
    # `school` may hold years of schooling, and `household` its size.
    return bool(re.search(f"({NUMBER})$", words) or is_in_runs or sizes.std() < sizes.mean() / 2)


def _joint_key(table: _Table, key: tuple[int, ...]) -> Key | None:
    labels = group_labels(table.lines[list(key)])
    sizes = np.bincount(labels)
    # Answers that merely go together make a few common patterns and a long tail of rare ones.
    if len(sizes) < MIN_GROUPS or sizes.var() > 2 * sizes.mean() ** 2:
        return None
    facts = table.facts(key, labels)
    if len(facts) < 4 or table.lift(facts, labels) < LIFT or not _is_redundant(table, facts):
        return None
    return Key(len(facts), len(sizes), [table.columns[j].name for j in key], False)


def _is_redundant(table: _Table, facts: list[int]) -> bool:
    """Whether each column is settled by the others, which mere correlation does not do.

    A total or a recoding would be, and so is left out first.
    """
    lines = table.lines[facts]
    lines = lines[:, ~np.isnan(lines).any(axis=0)][:, :2000]
    if not lines.size:
        return False
    lines = lines - lines.mean(axis=1, keepdims=True)
    pivots = np.abs(np.diagonal(np.linalg.qr(lines.T, mode="r")))
    own: list[int] = []
    for j, pivot, length in zip(facts, pivots, np.linalg.norm(lines, axis=1), strict=False):
        if pivot > 1e-3 * length and not any(
            _settles(table.labels[k], table.labels[j]) for k in own
        ):
            own.append(j)
    if len(own) < 4:
        return False
    hashes = [hashed(table.labels[j], j) for j in own]
    whole = np.sum(hashes, axis=0)
    alike = match_rate(labelled(whole))
    kept = np.array([alike / match_rate(labelled(whole - part)) for part in hashes])
    settled = (kept - table.chance[own]) / (1 - table.chance[own])
    return bool(np.median(settled) >= IMPLIED and settled.min() >= IMPLIED / 2)


def _settles(labels: np.ndarray, others: np.ndarray) -> bool:
    lookup = np.empty(len(labels), others.dtype)
    lookup[labels] = others
    return bool((lookup[labels] == others).all())


def _joint_candidates(table: _Table) -> Iterator[tuple[int, ...]]:
    """Rows of one group tend to be adjacent or most alike, and then agree in its columns."""
    if len(pool := _free_columns(table)) < 4:
        return
    labels, chance, rows = table.labels[pool], table.chance[pool], np.arange(table.rows)
    for first, second in (rows[:-1], rows[1:]), _nearest_neighbours(labels):
        excess = ((labels[:, first] == labels[:, second]).mean(axis=1) - chance) / (1 - chance)
        order = np.lexsort((chance, -excess.round(2)))
        yield from islice(_plateaus(table, pool[order][excess[order] > 0.2].tolist()), 2)


def _free_columns(table: _Table) -> np.ndarray:
    """All but the flags that exclude or imply one another, as the dummies of one factor do."""
    flags = np.flatnonzero(table.labels.max(axis=1) == 1)
    on = table.labels[flags].astype(np.float32)
    both, each = on @ on.T, on.sum(axis=1)
    cells = [both, each - both, (each - both).T, table.rows - each - each[:, None] + both]
    is_tied = (np.min(cells, axis=0) == 0).sum(axis=0) > 2
    return np.setdiff1d(np.flatnonzero(table.chance < 0.9), flags[is_tied])


def _nearest_neighbours(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some rows, and for each the one that shares most of its values."""
    rows = lines.shape[1]
    anchors = np.linspace(0, rows - 1, min(ANCHORS, rows)).astype(int)
    shared = np.zeros((len(anchors), rows), np.uint8)
    for labels in lines:
        shared += (labels[anchors, None] == labels).view(np.uint8)
    shared[np.arange(len(anchors)), anchors] = 0
    return anchors, shared.argmax(axis=1)


def _plateaus(table: _Table, order: list[int]) -> Iterator[tuple[int, ...]]:
    """The beginnings of `order` whose last columns hardly part the rows any further."""
    labels, alike, was_implied = np.zeros(table.rows, int), 1.0, False
    for position, j in enumerate(order):
        labels = labelled(labels * table.rows + table.labels[j])
        before, alike = alike, match_rate(labels)
        is_implied = alike / before - table.chance[j] >= IMPLIED * (1 - table.chance[j])
        if was_implied and not is_implied:
            yield tuple(sorted(order[:position]))
        if alike * table.rows**2 < 4 * MIN_GROUPS:
            return
        was_implied = is_implied and position >= 2
    if was_implied:
        yield tuple(sorted(order))
