"""`Axis.lookup` in SQL: a table of values over one column's levels or knots."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from earnkeep.data.column import ANSWERS, Column, Kind
from earnkeep.model.axes import PARTS, Axis, Knots
from earnkeep.model.listing import date_name
from earnkeep.model.sql import dates
from earnkeep.model.sql.columns import Columns
from earnkeep.model.sql.syntax import Value, case, number, string

DATE_PARTS = {"weekday": dates.weekday, "season": dates.season, "hour": dates.hour}
BOOLEANS = {"true": "1", "false": "0"}  # as SQLite stores them


def lookup(axis: Axis, values: np.ndarray, columns: Columns) -> str:
    column = columns.model.source_of[axis.column].column
    if column.levels and axis.column not in columns.model.formulas:
        return _by_name(column, values, columns)
    value = columns.value(axis.column)
    if axis.part in PARTS:
        value = Value(DATE_PARTS[axis.part](value), value.gaps)
    gaps = [(test, number(values[axis.gap])) for test in value.gaps]
    if isinstance(axis, Knots):
        *branches, (_, last) = _pieces(axis, values[: axis.gap], value)
        return case(gaps + branches, last)
    points = np.array(column.levels, float) if column.levels else axis.points
    levels = zip(map(number, points), map(number, values), strict=False)
    return case(gaps, case(levels, number(values[-1]), value.text))


def _pieces(axis: Knots, heights: np.ndarray, value: Value) -> Iterator[tuple[str, str]]:
    """Each straight piece, after the test that a row lies before its end."""
    knots, x = axis.points, value.text
    slopes = np.diff(heights) / np.diff(knots)
    if axis.goes_on:
        starts, ends, heights = knots[:-1], knots[1:-1], heights[:-1]
    else:
        starts, ends = np.append(knots[0], knots), knots
        heights, slopes = np.append(heights[0], heights), np.pad(slopes, 1)
    if len(ends) and (choose := _chooser(axis, ends, value)):
        offsets = heights + slopes * (knots[0] - starts)
        yield "", f"{choose(offsets)} + ({x} - {number(knots[0])}) * {choose(slopes)}"
        return
    tests = [*(f"{x} < {number(end)}" for end in ends), ""]
    for test, start, height, slope in zip(tests, starts, heights, slopes, strict=True):
        rise = f" + ({x} - {number(start)}) * {number(slope)}" if slope else ""
        yield test, number(height) + rise


def _chooser(axis: Knots, ends: np.ndarray, value: Value) -> Callable[[np.ndarray], str] | None:
    """A date as a number is long, so its piece is found without writing it at every knot."""
    steps = np.diff(axis.points)
    if value.stamp:
        stamp = f"REPLACE({value.stamp}, 'T', ' ')"
        subject, tests = "", [f"{stamp} < {string(date_name(end))}" for end in ends]
    elif axis.part and not axis.goes_on and np.allclose(steps, steps[0], rtol=1e-12, atol=0):
        subject = f"FLOOR(({value.text} - {number(ends[0])}) / {number(steps[0])})"
        tests = [str(piece - 1) for piece in range(len(ends))]
    else:
        return None
    return lambda each: case(zip(tests, map(number, each), strict=False), number(each[-1]), subject)


def _by_name(column: Column, values: np.ndarray, columns: Columns) -> str:
    """`values` has one for each level, then that of a gap, and that of an unseen level."""
    cell = f"TRIM(COALESCE({columns.text(column.name)}, ''))"
    if any(" " in level for level in column.levels):
        cell = f"REPLACE(REPLACE(REPLACE({cell}, '    ', ' '), '  ', ' '), '  ', ' ')"
    keeps_points = column.match_case or any(level.endswith("..") for level in column.levels)
    keeps_points |= "." in column.levels
    cell = cell if column.match_case else f"LOWER({cell})"
    cell = cell if keeps_points else f"RTRIM({cell}, '.')"

    found: dict[str, float] = {}
    for spelling, slot in [*_spellings(column), *((word, -2) for word in columns.missing)]:
        key = string(spelling if keeps_points else spelling.rstrip("."))
        if not column.match_case:
            # Databases differ on which letters have a case, so they lower both sides alike.
            key = key.encode().lower().decode()
            key = key if key.isascii() else f"LOWER({key})"
        found.setdefault(key, values[slot])
    levels = [(key, number(value)) for key, value in found.items() if value != values[-1]]
    return case(levels, number(values[-1]), cell)


def _spellings(column: Column) -> Iterator[tuple[str, int]]:
    """What a database may show for each level, with its position. The surest come first."""
    words = [*column.levels, *(ANSWERS if column.kind is Kind.YES_NO else ())]
    words += [change(level) for level in column.levels for change in (str.lower, str.upper)]
    words += [re.sub(r"^0+(?=\d+$)|\.0+$", "", level) for level in column.levels]
    slots = column.encode(pd.Series(words)).astype(int)
    known = [(word, slot) for word, slot in zip(words, slots, strict=True) if slot >= 0]
    known += [(BOOLEANS[word], slot) for word, slot in known if word in BOOLEANS]
    yield from known
    yield from ((f"{word}.0", slot) for word, slot in known if re.fullmatch(r"-?\d+", word))
    for word, slot in known:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
            yield f"{word} 00:00:00", slot
