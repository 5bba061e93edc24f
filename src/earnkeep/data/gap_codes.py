"""Numbers such as -999 that stand for a gap: repeated, and apart from the rest of their column."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

OUTERMOST = 8  # different values at each end of a column that may be codes or lie beyond them
MIN_REST = 10  # rows that it takes to tell where a column ends
SEVERAL = 4  # rows, for a code that is not very far out
PROBES = 2000  # rows, whose outermost values mark off a long column's tails
NINES = re.compile(r"9+[7-9]|9{2,}\.9+|9{2,}[0-9]0*|9|8{2,}|7{2,}")


@dataclass(frozen=True)
class GapCode:
    column: str
    value: float
    rows: int  # training rows, with copies counted once


def find_gap_codes(column: str, cells: np.ndarray) -> list[GapCode]:
    if not _repeats_at_an_end(cells):
        return []
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    # Each end is judged without what may be codes at the other.
    low, high = (
        len(list(takewhile(_is_customary, end[:4].tolist()))) for end in (values, values[::-1])
    )
    lower = slice(len(values) - high)
    rows = dict(_at_the_top(values[low:], counts[low:], 1))
    rows |= _at_the_top(-values[lower][::-1], counts[lower][::-1], -1)
    rows |= _negatives(values[lower], counts[lower])
    return [GapCode(column, float(value), int(rows[value])) for value in sorted(rows)]


def without_codes(frame: pd.DataFrame, codes: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """`frame` with gaps in place of each column's `codes`."""
    coded = {name: frame[name] for name, values in codes.items() if values and name in frame}
    if coded:
        frame = frame.copy(deep=False)
    for name, cells in coded.items():
        frame[name] = cells.mask(cells.isin(codes[name]))
    return frame


def _repeats_at_an_end(cells: np.ndarray) -> bool:
    """Whether one of the outermost values recurs. Of a long column, only the tails are sorted."""
    if len(cells) > 2 * PROBES:
        probes = np.unique(cells[:: len(cells) // PROBES])
        if len(probes := probes[~np.isnan(probes)]) >= OUTERMOST:
            cells = cells[(cells <= probes[OUTERMOST - 1]) | (cells >= probes[-OUTERMOST])]
    steps = np.diff(np.sort(cells[~np.isnan(cells)]))
    return not (steps[:OUTERMOST].all() and steps[-OUTERMOST:].all())


@lru_cache(4096)
def _is_customary(value: float) -> bool:
    """Nines and their neighbours, or a negative number such as -1 or -200."""
    digits = f"{abs(value):.7g}" if abs(value) < 1e7 else f"{abs(value):.0f}"
    if value < 0 and re.fullmatch("[1237-9]|[1-9]0+", digits):
        return True
    return bool(NINES.fullmatch(digits))


def _at_the_top(values: np.ndarray, counts: np.ndarray, sign: int) -> list[tuple[float, int]]:
    """The codes among the largest of `values`, which are the column's own times `sign`."""
    for cut, gap, step in _breaks(values, counts):
        if (below := np.cumsum(counts))[cut - 1] < MIN_REST:
            continue
        outer = list(zip(sign * values[cut:], counts[cut:], strict=True))
        edge, rest = values[cut - 1], below[cut - 1]
        # From the middle one of the different values, since most rows may share one.
        reach = max(edge - values[np.searchsorted(below, rest / 2)], edge - values[cut // 2], step)
        codes = [
            (value, rows)
            for value, rows in outer
            if _is_customary(value)
            or (value and rows >= SEVERAL and cut >= SEVERAL and gap > 50 * reach)
        ]
        coded = sum(rows for _, rows in codes)
        if outer[0] not in codes or max(rows for _, rows in codes) < 2:
            continue
        if below[-1] - rest - coded > min(
            coded / 3, SEVERAL
        ):  # a mistyped cell may lie beyond, but no tail
            continue
        # Were it a cap or a tail, the rows just below would be about as far apart as the gap.
        near = min(max(coded, MIN_REST), rest - 1)
        spacing = (edge - values[np.searchsorted(below, rest - near)]) / near
        is_far = gap > 3 * reach and abs(values[cut]) > 10
        if is_far or (coded >= SEVERAL and gap > 10 * spacing):
            return codes
    return []


def _breaks(values: np.ndarray, counts: np.ndarray) -> Iterator[tuple[int, float, float]]:
    """Where the largest values jump to a repeated one: the position, the jump, the usual step."""
    top, rows = values[-2 * OUTERMOST :].tolist(), counts[-2 * OUTERMOST :].tolist()
    steps = [high - low for low, high in pairwise(top)]
    for cut in range(max(2, len(top) - OUTERMOST), len(top)):
        if max(rows[cut:]) > 1 and steps[cut - 1] > 3 * (step := _step(steps[: cut - 1])):
            yield len(values) - len(top) + cut, steps[cut - 1], step


def _step(steps: list[float]) -> float:
    """The usual one of the last few. Among few values, as of doses, it is the greatest."""
    last = sorted(steps[1 - OUTERMOST :])
    return last[-1] if len(last) < OUTERMOST - 1 else last[len(last) // 2]


def _negatives(values: np.ndarray, counts: np.ndarray) -> list[tuple[float, int]]:
    """Customary codes in a column that is otherwise never negative: the sign sets them apart."""
    cut = int(np.searchsorted(values, 0))
    if not 0 < cut <= min(4, len(values) - 3) or not all(map(_is_customary, values[:cut])):
        return []
    rows, rest = counts[cut - 1], values[cut:]
    if values[cut - 1] in (-2, -3):  # these come only after -1
        return []
    if counts[:cut].max() < 2 or counts[cut:].sum() < MIN_REST:
        return []
    if counts[:cut].sum() < 0.002 * counts.sum():  # as where a difference now and then dips below 0
        return []
    if rest[0] - values[cut - 1] <= 1.5 * _step(np.diff(rest[:OUTERMOST]).tolist()) and rest[0] < 1:
        # The next value of a scale, as in -1, 0, 1, 2. That has about as many rows as its
        # neighbours, or is the thin end of a tail.
        usual = counts[cut]
        is_like_them = abs(rows - usual) < 3 * np.sqrt(rows + usual)
        is_alone = cut == 1 or values[cut - 2] < values[cut - 1] - 1
        is_many = rows >= max(2 * SEVERAL, 0.02 * counts.sum())
        if len(rest) < 6 or is_like_them or not (rows > usual or (is_alone and is_many)):
            return []
    return list(zip(values[:cut], counts[:cut], strict=True))
