"""How a column spells its cells: learned from the training rows, and applied to every row."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from earnkeep.reading.spelling import Cell


class Habit(NamedTuple):
    kind: Literal["number", "duration", "date", "text"] = "number"
    unit: str = ""
    decimal: str | None = None
    is_fraction: bool = False  # a workbook's percentages, which hold 0.09 for 9%
    odd: Sequence[str] = ()  # words and other units that became gaps
    clock_parts: Sequence[int] = ()  # of durations: 2 for 5:29, and 3 for any other form
    day_first: bool | None = None
    first_year: int = 1969  # of the hundred that two digits can stand for
    labels: Mapping[str, str] | None = None  # of the codes in a Stata or SPSS file

    def to_json(self) -> dict[str, Any]:
        """What differs from the defaults."""
        usual = self._field_defaults
        return {key: v for key, v in self._asdict().items() if v != usual[key] and v != []}


class Reading(NamedTuple):
    """The value of each cell that has one, and the habit with all that these cells settled."""

    values: Mapping[Cell, object]
    habit: Habit
    # The cells whose value is not simply what they say, by the kind of remark.
    limits: Sequence[Cell] = ()
    flags: Sequence[Cell] = ()
    short_years: Sequence[Cell] = ()
