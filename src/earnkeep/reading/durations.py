"""Whether a column holds durations, and how many seconds each is."""

import re

from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.spelling import FEW, Cell, spell

_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = r"\d+(?:\.\d+)?"
_PART = rf"({_AMOUNT}) ?(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z])"
_CLOCK = re.compile(r"(?:(-?\d+) days?,? \+?)?(-?)(\d+):([0-5]\d)(?::([0-5]\d))?(\.\d+)?")
_WORDED = re.compile(rf"(?:{_PART},? ?)+")
_ISO = re.compile(rf"P(?:\d+D)?T(?:{_AMOUNT}[HMS])+")


def learn(column: Distinct) -> Habit | None:
    if not any(_seconds(cell) is not None for cell in column.sample()):
        return None
    cells = [cell for cell in column.counts if _seconds(cell) is not None]
    parts = sorted(set(map(_clock_parts, cells)))
    # With one unit throughout, 5 min is a number like 5 kg. A few times such as 12:30 are slots.
    numbers = [column.quantity(cell) for cell in cells]
    is_one_unit = len({n and n.unit.removesuffix("s") for n in numbers}) == 1 and all(numbers)
    if is_one_unit or (parts == [2] and len(cells) <= FEW) or not column.are_most(cells):
        return None
    return Habit("duration", clock_parts=parts)


def read(column: Distinct, habit: Habit) -> Reading:
    """13:45 may be hours and minutes, so it goes with other forms only where it did before."""
    seconds = {c: _seconds(c) for c in column.counts if _clock_parts(c) in habit.clock_parts}
    return Reading({cell: value for cell, value in seconds.items() if value is not None}, habit)


def _clock_parts(cell: Cell) -> int:
    return 2 if spell(cell).count(":") == 1 else 3


def _seconds(cell: Cell) -> float | None:
    text = spell(cell)
    if clock := _CLOCK.fullmatch(text):
        days, sign, *parts, fraction = clock.groups()
        whole = sum(float(part) * 60**i for i, part in enumerate(filter(None, parts[::-1])))
        return float(days or 0) * 86_400 + (-1 if sign else 1) * (whole + float(fraction or 0))
    if _ISO.fullmatch(text):
        text = text[1:].replace("T", "").lower()
    if _WORDED.fullmatch(text):
        return sum(float(amount) * _SECONDS[unit[0]] for amount, unit in re.findall(_PART, text))
    return None
