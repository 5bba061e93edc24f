"""Whether a column holds dates, and which."""

import re

import numpy as np
import pandas as pd

from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.spelling import Cell, spell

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
# ISO 8601's basic form.
_COMPACT = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(T\d{4}(\d\d(\.\d+)?)?(Z|[-+]\d{2,4})?)?"
)
_FORMS = [_CLEAR, _YEAR_LAST, _SHORT_YEAR, _WHOLE_MONTH, _COMPACT]
_EARLIEST_MIDDLE = 1940  # of a column of two-digit years; the latest is a century on


def may_be_compact(values: np.ndarray) -> bool:
    """Whether plain numbers start like dates, such as 20240131."""
    if values.dtype.kind != "f" or not (first := values[:100][values[:100] > 1e7]).size:
        return False
    return 2 * sum(bool(_COMPACT.fullmatch(spell(v))) for v in first[:9].tolist()) > len(first[:9])


def learn(column: Distinct, may_be_digits: bool) -> Habit | None:
    if not any(map(has_form, column.sample())):
        return None
    cells = column.filled()
    dated = list(filter(has_form, cells))
    others = set(cells).difference(dated)
    if not column.are_most(dated) or (
        others and all(_WHOLE_MONTH.fullmatch(spell(c)) for c in dated)
    ):
        return None
    if all(spell(cell).isdigit() for cell in dated) and not (
        may_be_digits and column.are_few(others)
    ):
        return None
    return Habit("date", first_year=_first_year([spell(cell) for cell in dated]))


def read(column: Distinct, habit: Habit, day_first: bool | None) -> Reading:
    """`day_first` is the configured order. Doubt about the order is refused."""
    cells = {spell(cell): cell for cell in column.counts}
    year_last = list(filter(None, map(_YEAR_LAST.fullmatch, cells)))
    if day_first is None:
        possible = [p for p in year_last if min(int(p[1]), int(p[3])) <= 12]
        day_first = _is_day_first(column, possible, habit.day_first)

    def full(year: str) -> int:
        return (
            int(year) if len(year) == 4 else (int(year) - habit.first_year) % 100 + habit.first_year
        )

    clear = {t: t for t in cells if any(f.fullmatch(t) for f in (_CLEAR, _WHOLE_MONTH, _COMPACT))}
    for parts in filter(None, map(_SHORT_YEAR.fullmatch, cells)):
        clear[parts[0]] = f"{parts[1]}{full(parts[2])}{parts[3]}"
    for parts in year_last:
        day, month = (parts[3], parts[1]) if day_first is False else (parts[1], parts[3])
        clear[parts[0]] = f"{full(parts[4])}-{month:0>2}-{day:0>2}{parts[5]}"
    dates = _parse(pd.Series(clear, dtype=object))
    values = {cells[text]: date for text, date in zip(dates.index, dates.to_numpy(), strict=True)}
    short = [cell for cell in values if len(_year(spell(cell))) == 2]
    return Reading(values, habit._replace(day_first=day_first), short_years=short)


def naive(times: pd.Series) -> pd.Series:
    return (times.dt.tz_convert(None) if times.dt.tz else times).dt.as_unit("us")


def has_form(cell: Cell) -> bool:
    return any(form.fullmatch(spell(cell)) for form in _FORMS)


def _year(date: str) -> str:
    if date[:4].isdigit():
        return date[:4]
    if parts := _YEAR_LAST.fullmatch(date):
        return parts[4]
    parts = _SHORT_YEAR.fullmatch(date)
    return parts[2] if parts else re.findall(r"\d{4}", date)[0]


def _first_year(dates: list[str]) -> int:
    """Of the century around the column's years. Two digits are placed so as to leave no hole."""
    years = sorted(set(map(_year, dates)))
    if whole := [int(year) for year in years if len(year) == 4]:
        return whole[len(whole) // 2] - 50
    digits = np.array(years, dtype=int)
    holes = np.diff(digits, append=digits[0] + 100)
    middle = digits[holes.argmax()] - (100 - holes.max()) // 2
    return int((middle - _EARLIEST_MIDDLE) % 100 + _EARLIEST_MIDDLE - 50)


def _is_day_first(column: Distinct, dates: list[re.Match[str]], usual: bool | None) -> bool | None:
    """None where it makes no difference."""
    day_first = next((parts[0] for parts in dates if int(parts[1]) > 12), None)
    month_first = next((parts[0] for parts in dates if int(parts[3]) > 12), None)
    if day_first and month_first:
        raise column.refusal(
            month_first,
            f"has the month first, but {column.example(day_first)!r} has the day first. "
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
