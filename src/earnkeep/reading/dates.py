"""Whether a column holds dates, and which."""

import re

import pandas as pd

from earnkeep.reading.distinct import Distinct
from earnkeep.reading.layout import Column
from earnkeep.reading.spelling import Cell, Habit, is_gap, spell

_TIME = (
    r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?))?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_LAST = re.compile(
    rf"(?=\d+/|\d\d\.\d\d\.|[\d.-]+\d{{4}})(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})", re.I
)
_CLEAR = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|{_WEEKDAY}{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_WEEKDAY}{_DAY}[- /]?{_MONTH},?[- /]?\d{{4}}){_TIME}",
    re.I,
)
_SHORT_YEAR = re.compile(rf"(\d\d?[- /]{_MONTH}[- /])(\d\d)({_TIME})", re.I)
_WHOLE_MONTH = re.compile(rf"(19|20)\d\d-(0[1-9]|1[0-2])|{_MONTH}[- ]\d{{4}}", re.I)
_FORMS = [_CLEAR, _YEAR_LAST, _SHORT_YEAR, _WHOLE_MONTH]


def as_dates(
    column: Distinct, day_first: bool | None, usual: bool | None
) -> tuple[Column, Habit] | None:
    """The column as naive datetimes, or None if it holds something else. Doubt is refused."""
    if not any(form.fullmatch(spell(cell)) for cell in column.sample() for form in _FORMS):
        return None
    cells = [spell(cell) for cell in column.counts if not is_gap(cell)]
    clear = {cell: cell for cell in cells if _CLEAR.fullmatch(cell)}
    if all(_WHOLE_MONTH.fullmatch(cell) for cell in cells):
        clear = {cell: cell for cell in cells}
    for parts in filter(None, map(_SHORT_YEAR.fullmatch, cells)):
        clear[parts[0]] = parts[1] + _full_year(parts[2]) + parts[3]
    year_last = list(filter(None, map(_YEAR_LAST.fullmatch, cells)))
    if not _are_most(column, [*clear, *(parts[0] for parts in year_last)]):
        return None

    if day_first is None:
        day_first = _is_day_first(column, year_last, usual)
    for parts in year_last:
        day, month = (parts[3], parts[1]) if day_first is False else (parts[1], parts[3])
        clear[parts[0]] = f"{_full_year(parts[4])}-{month:0>2}-{day:0>2}{parts[5]}"
    dates = _parse(pd.Series(clear, dtype=object))
    values: dict[Cell, object] = dict(zip(dates.index, dates.to_numpy(), strict=True))
    if not values:
        return None
    for cell in column.counts:
        if cell not in values and not is_gap(cell):
            raise column.odd_cell(cell, "date")
    return column.spread(values, "datetime64[us]"), Habit(day_first=day_first)


def naive(times: pd.Series) -> pd.Series:
    return (times.dt.tz_convert(None) if times.dt.tz else times).dt.as_unit("us")


def _are_most(column: Distinct, cells: list[str]) -> bool:
    return 2 * column.rows(cells) > column.rows(c for c in column.counts if not is_gap(c))


def _full_year(year: str) -> str:
    return year if len(year) == 4 else ("19" if year >= "69" else "20") + year


def _is_day_first(column: Distinct, dates: list[re.Match[str]], usual: bool | None) -> bool | None:
    """None where it makes no difference."""
    day_first = next((parts[0] for parts in dates if int(parts[1]) > 12), None)
    month_first = next((parts[0] for parts in dates if int(parts[3]) > 12), None)
    if day_first and month_first:
        raise column.refusal(
            month_first,
            f"has the month first, but {day_first!r} has the day first. "
            "Spell the dates one way, or list the column under `drop`.",
        )
    if day_first or month_first:
        return bool(day_first)
    for parts in dates:
        if int(parts[1]) != int(parts[3]):
            # No country puts the month first in a date with points, though a program may.
            hints = {usual, parts[2] == "." or None} - {None}
            if len(hints) == 1:
                return hints.pop()
            raise column.refusal(
                parts[0],
                "could have the day or the month first. Set `read.day_first` to true or false.",
            )
    return None


def _parse(texts: pd.Series) -> pd.Series:
    """The valid dates among `texts`. The ISO parser goes first, as it is far faster."""
    dates = naive(pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce"))
    # The lenient parser would swap day and month to make sense of 2024-13-01.
    rest = texts[dates.isna() & ~texts.str.match(r"\d{4}\D(1[3-9]|[2-9]\d)")]
    others = naive(pd.to_datetime(rest, format="mixed", utc=True, errors="coerce"))
    return pd.concat([dates, others]).dropna()
