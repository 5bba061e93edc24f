"""The calendar as arithmetic on ISO text, since no two databases share a date function.

Years are counted from March, which puts the leap day last.
"""

from earnkeep.model.axes import YEAR
from earnkeep.model.sql.syntax import Value, double, number

DAYS_TO_1970 = 719_468  # from 1 March of the year 0, a Wednesday


def days(stamp: str) -> str:
    """Since 1970."""
    return f"({_day_number(stamp)} - {DAYS_TO_1970} + {_hours(stamp)} / 24)"


def year(date: Value) -> str:
    return _field(date.stamp, 1, 4) if date.stamp else f"FLOOR({_months(date)} / 12e0)"


def month(date: Value) -> str:
    return _field(date.stamp, 6, 2) if date.stamp else double(f"{_months(date)} % 12 + 1")


def weekday(date: Value) -> str:
    return double(f"(CAST({_whole_days(date)} AS INTEGER) + 2) % 7")


def season(date: Value) -> str:
    return f"({date.text} - {number(YEAR)} * FLOOR({date.text} / {number(YEAR)}))"


def hour(date: Value) -> str:
    return _hours(date.stamp) if date.stamp else f"(({date.text} - FLOOR({date.text})) * 24)"


def _field(stamp: str, start: int, length: int) -> str:
    return double(f"SUBSTR({stamp}, {start}, {length})")


def _day_number(stamp: str) -> str:
    digits = double(f"REPLACE(SUBSTR({stamp}, 1, 7), '-', '')")
    years, centuries = (f"FLOOR(({digits} - 3) / {unit})" for unit in (100, 10_000))
    months = f"((CAST(SUBSTR({stamp}, 6, 2) AS INTEGER) + 9) % 12)"
    return (
        f"FLOOR(365.25e0 * {years}) + FLOOR(-0.75e0 * {centuries})"
        f" + FLOOR(30.6e0 * {months} - 0.5e0) + {_field(stamp, 9, 2)}"
    )


def _hours(stamp: str) -> str:
    """The zero in front stands for a part that is absent. A time zone is passed over."""
    rest = f"SUBSTR({stamp}, 18)"
    hours, minutes, seconds = (
        double(f"'0' || {part}")
        for part in (
            f"SUBSTR({stamp}, 12, 2)",
            f"SUBSTR({stamp}, 15, 2)",
            f"REPLACE({rest}, LTRIM({rest}, '.0123456789'), '')",
        )
    )
    return f"({hours} + {minutes} / 60 + {seconds} / 3600)"


def _whole_days(date: Value) -> str:
    return _day_number(date.stamp) if date.stamp else f"FLOOR({date.text}) + {DAYS_TO_1970}"


def _months(date: Value) -> str:
    """Since January of the year 0, by way of the Julian calendar, which skips no leap day."""
    day = _whole_days(date)
    julian = f"({day} + CEIL(0.75e0 * FLOOR(({day} + 0.75e0) / 36524.25e0)))"
    years = f"FLOOR(({julian} + 0.75e0) / 365.25e0)"
    months = f"FLOOR(({julian} - FLOOR(365.25e0 * {years}) + 0.5e0) / 30.6e0)"
    return f"CAST(12 * {years} + {months} + 2 AS INTEGER)"
