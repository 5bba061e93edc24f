"""formula.txt: the whole model in the columns' own units, laid out for a person."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from earnkeep.data.column import labels
from earnkeep.data.derived import quote
from earnkeep.model.axes import YEAR, Axis, Knots
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model
from earnkeep.model.listing import (
    ROUNDING,
    date_name,
    holds_dates,
    listed,
    point_names,
    without_rounding,
)

UNDONE = {
    "identity": "sum",
    "root": "max(sum, 0)^2",
    "log": "exp(sum)",
    "logit": "1 / (1 + exp(-sum))",
}
PARTS = {
    "season": f"is the day of the year: the remainder of the days since 1970-01-01 over {YEAR}",
    "hour": "is the time of day, in hours",
}
DIGITS = 8
FAR_FROM_ZERO = 100  # times its range: beyond it, slope × value would need many more digits


def formula(model: Model) -> str:
    intercept, terms, tables = model.intercept, [], []
    for effect in listed(model):
        axis, *others = effect.axes
        if isinstance(axis, Knots) and len(axis.points) == 2 and not others:
            constant, *term = _line(axis, effect.values, holds_dates(axis, model))
            intercept += constant
            terms.append(term)
        else:
            terms.append([f"+ {_title(effect)}", ""])
            tables.append(_table(effect, model))
    total = [f"sum = {_number(intercept)}", *_aligned(terms, indent=4, numbers=False)]
    paragraphs = [[_prediction(model)], total, list(_notes(model)), *tables]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _prediction(model: Model) -> str:
    text = UNDONE[model.link.name] + (f" {_signed(model.lift)}" if model.lift else "")
    if model.floored and (model.link.name == "identity" or model.lift < 0):
        text = f"max({text}, 0)"
    if model.ceiling is not None:
        text = f"min({text}, {_number(model.ceiling)})"
    if model.exposure:
        text += f" × {quote(model.exposure)}"
    if model.outcomes:
        return f"the probability that {quote(model.target)} is {_text(model.outcomes[1])} = {text}"
    return f"{quote(model.target)} = {text}"


def _line(axis: Knots, values: np.ndarray, is_date: bool) -> tuple[float, str, str]:
    """What it adds to the intercept, its term, and a remark on that."""
    name, (low, high) = quote(axis.column), axis.points
    slope = (values[1] - values[0]) / (high - low)
    if abs(values[1] - values[0]) <= ROUNDING * np.abs(values).max():
        return values[0], f"{_signed(values[axis.gap] - values[0])} if {name} is a gap", ""
    ends = _knot_names(axis, is_date)
    if is_date:
        origin = np.floor(low)
        variable = f"days from {date_name(origin)} to {name}"
    else:
        origin = float(ends[0]) if abs(low) > FAR_FROM_ZERO * (high - low) else 0.0
        variable = f"({name} {_signed(-origin, digits=15)})" if origin else name
    constant = values[0] + slope * (origin - low)
    gap = f"a gap adds {_number(values[axis.gap] - constant)}"
    held = "" if axis.goes_on else f"held between {ends[0]} and {ends[1]}; "
    return constant, f"{_signed(slope)} × {variable}", held + gap


def _notes(model: Model) -> Iterator[str]:
    for name, text in model.formulas.items():
        yield f"{quote(name)} = {text}"
    if model.formulas:
        yield "In these a date is the days since 1970-01-01. A result that is not finite is a gap."
    for name in model.noise:
        yield f"{quote(name)} = 0, since new rows have no noise columns"
    for name, codes in model.codes.items():
        yield f"In {quote(name)}, a gap is also written {' or '.join(labels(codes))}."
    axes = (axis for effect in model.effects for axis in effect.axes if axis.part in PARTS)
    yield from dict.fromkeys(f"{_name(axis)} {PARTS[axis.part]}." for axis in axes)


def _table(effect: Effect, model: Model) -> list[str]:
    """A pair has its longer side down the page."""
    sides = [_slot_names(axis, model) for axis in effect.axes]
    values = without_rounding(effect.values[tuple(slice(len(side)) for side in sides)])
    heading, corner = _title(effect), [_name(axis) for axis in effect.axes]
    if knots := [axis for axis in effect.axes if isinstance(axis, Knots)]:
        heading += ": straight between these points, and "
        heading += "straight on beyond them" if knots[0].goes_on else "flat beyond them"
    if len(sides) == 2 and len(sides[0]) < len(sides[1]):
        sides, corner, values = sides[::-1], corner[::-1], values.T
    top = [[" \\ ".join(corner), *sides[1]]] if len(sides) == 2 else []
    rows = [
        [name, *map(_number, np.atleast_1d(row))]
        for name, row in zip(sides[0], values, strict=True)
    ]
    return [heading, *_aligned(top + rows, indent=2, numbers=True)]


def _slot_names(axis: Axis, model: Model) -> list[str]:
    """A user's level stands in quotes, and our own words do not."""
    column, as_dates = model.source_of[axis.column].column, holds_dates(axis, model)
    if isinstance(axis, Knots):
        return [*_knot_names(axis, as_dates), "a gap"]
    points = point_names(axis, column, as_dates)
    points = list(map(_text, points)) if column.levels else points
    return [*points, "a gap", *([] if axis.part == "weekday" else ["any other"])]


def _knot_names(axis: Knots, as_dates: bool) -> list[str]:
    """To the minute, or to as many digits of their range as other numbers have."""
    if as_dates:
        return [date_name(days)[: len("2024-01-31 12:00")] for days in axis.points]
    digits = min(DIGITS + max(int(np.log10(abs(axis.points).max() / np.ptp(axis.points))), 0), 15)
    return [f"{point:.{digits}g}" for point in axis.points]


def _title(effect: Effect) -> str:
    return f"effect({', '.join(map(_name, effect.axes))})"


def _name(axis: Axis) -> str:
    return f"{axis.part} of {quote(axis.column)}" if axis.part else quote(axis.column)


def _aligned(rows: Sequence[Sequence[str]], indent: int, numbers: bool) -> Iterator[str]:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for first, *rest in rows:
        padded = map(str.rjust if numbers else str.ljust, rest, widths[1:], strict=True)
        yield " " * indent + "   ".join([first.ljust(widths[0]), *padded]).rstrip()


def _text(level: str) -> str:
    return json.dumps(level, ensure_ascii=False)


def _number(value: float) -> str:
    return f"{value + 0.0:.{DIGITS}g}"


def _signed(value: float, digits: int = DIGITS) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):.{digits}g}"
